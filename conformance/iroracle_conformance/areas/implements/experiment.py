"""Takes modules through a toolchain, and then through its resolver if it has one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from iroracle import Source
from iroracle.dialect import Dialect
from iroracle.implements import PROPOSAL, rules
from iroracle.implements.examples import Function, module
from iroracle.implements.linking import alive, is_discardable
from iroracle.prediction import Prediction
from iroracle.transforms.implements import resolve
from iroracle_conformance.areas.implements import comparing, planning, reading
from iroracle_conformance.areas.implements.comparing import Result
from iroracle_conformance.areas.implements.planning import O2, RESOLVER, ImplementsFacts, Setting
from iroracle_conformance.case import Case, numbered
from iroracle_conformance.experiment import Answer, Difference, Experiment
from iroracle_conformance.lit import script as lit
from iroracle_conformance.lit.script import Script, Step
from iroracle_conformance.observation import Observation, compiled, observed
from iroracle_grammar.strings import quote
from iroracle_toolchains.bench import MAIN, Bench, Steps, running
from iroracle_toolchains.toolchain import Invocation

Expected = Prediction[ImplementsFacts]
Results = tuple[Result, ...]
_ATTRIBUTE = re.compile(r'"implements"(?:\s*=\s*"[^"]*")?')


def _has_resolver(expected: Expected) -> bool:
    return PROPOSAL in expected.run.dialect.proposals


def _compiling(step: ImplementsFacts) -> Invocation | None:
    if step.action != "apply" or not step.setting.march:
        return None
    return Invocation("llc", step.invocation.files, (f"-march={step.setting.march}",))


def _take(step: ImplementsFacts, bench: Bench) -> Steps[Observation[Results]]:
    output = yield step.invocation
    actual = observed(
        step.invocation,
        output,
        lambda text: reading.read([Source("its output", text)], bench.dialect),
    )
    if actual.facts is None:
        return Observation(output, actual.invocations, unusable=actual.unusable)
    checksum = (yield from bench.execute(output.stdout)) if step.setting.checksum else None
    return Observation(output, actual.invocations, (Result(step, actual.facts, checksum),))


class Implements(Experiment[ImplementsFacts, Results]):
    areas = (PROPOSAL,)
    lit_sees = ("checksum",)

    def answer(self, case: Case, dialect: Dialect) -> Answer:
        before = reading.read(case.inputs, dialect)
        if case.command != "apply":
            is_link = case.command == "link"
            before.check_linking(is_link=is_link)
            kept = reading.after_link(before) if is_link else reading.after_globaldce(before)
            return Answer(
                before.findings.outcome, before.findings.diagnostics, {"kept": tuple(kept)}
            )
        given, limit = before.units[0].module, Setting.read(case.inputs[0]).limit
        applied = resolve(given, before.run.dialect, limit)
        after = reading.read([Source(given.name, applied.text or "")], dialect)
        uses = tuple(reading.used(before, after))
        return Answer(applied.outcome, applied.diagnostics, {"uses": uses})

    def predict(self, case: Case, dialect: Dialect) -> Expected | str:
        facts = planning.plan(case, dialect)
        return facts if isinstance(facts, str) else planning.expecting(facts, dialect)

    def controls(self, case: Case, *, close: bool) -> Iterator[Case]:
        """A close one lacks the attribute. `apply` takes one module through the resolver too."""
        case = case if case.command == "link" else replace(case, command="apply")
        if close:
            yield case.edited(lambda text: _ATTRIBUTE.sub('"other"', text).replace("iroracle:", ""))
        functions = (Function(f"f{n}", implements=f"spec{n}") for n in range(len(case.inputs)))
        yield replace(case, inputs=numbered(map(module, functions)))

    def rules(self, case: Case, expected: Expected) -> set[str]:
        action, before = expected.facts[:2]
        checked = {*case.rules, *(each.rule.id for each in expected.run.reports)}
        if action in ("refuse", "apply"):
            return checked | ({rules.redirect.id} if action == "apply" else set())
        before.check_linking(is_link=action == "link")
        warned = (each.rule for each in before.run.reports if each.rule.severity == "warning")
        checked |= {rules.survives.id, *(each.id for each in warned if action != O2)}
        # On stock LLVM, a link of modules that break a rule shows only that the attribute survives.
        return checked if _has_resolver(expected) else checked - set(reading.errors(before))

    def invocation(self, case: Case, expected: Expected) -> Invocation:
        return expected.facts.invocation

    def action(self, case: Case, expected: Expected) -> str:
        return expected.facts.action

    def obstacle(self, case: Case, expected: Expected, bench: Bench) -> str | None:
        lacking = super().obstacle(case, expected, bench)
        if lacking or not (compiling := _compiling(expected.facts)):
            return lacking
        if lacking := bench.toolchain.lacks(compiling):
            return lacking
        output = bench.alone(bench.once(compiling, running(compiling)))
        is_absent = output.ending == "error" and "invalid target" in output.stderr
        return f"its llc lacks the target {expected.facts.setting.march}" if is_absent else None

    def observe(self, case: Case, expected: Expected, bench: Bench) -> Steps[Observation[Results]]:
        step = expected.facts
        actual = yield from _take(step, bench)
        if not (results := actual.facts):
            return actual
        is_whole = step.action == "link" or (step.action == "apply" and step.setting.limit is None)
        if is_whole and _has_resolver(expected):
            given = results[0].after if step.action == "link" else step.before
            files = (("unresolved.ll", given.units[0].module.index.text),)
            resolving = step._replace(
                action="apply", before=given, invocation=Invocation("opt", files, RESOLVER)
            )
            actual = yield from _take(resolving, bench)
            results += actual.facts or ()
            actual = actual._replace(
                invocations=(step.invocation, resolving.invocation), facts=results
            )
        if actual.output.ending != "ok" or actual.unusable or not (compiling := _compiling(step)):
            return actual
        output = yield from bench.once(compiling, running(compiling))
        return compiled(compiling, output, results)._replace(
            invocations=(*actual.invocations, compiling)
        )

    def differences(self, expected: Expected, facts: Results) -> Iterator[Difference]:
        for result in facts:
            yield from comparing.differences(result, has_resolver=_has_resolver(expected))

    def nearest(
        self,
        built: Expected,
        facts: Results | None,
        differing: Callable[[Expected], list[Difference]],
    ) -> Expected:
        """With a resolver, a link that breaks a rule is refused, by the linker or after it."""
        if built.facts.action != "link" or not _has_resolver(built):
            return built
        refused = facts[0].after if facts else built.facts.before
        return planning.expecting(built.facts, built.run.dialect, refused)

    def expected_text(self, expected: Expected) -> str:
        return _text(comparing.expected_lines(expected.facts), expected.facts.setting.checksum)

    def observed_text(self, expected: Expected, facts: Results) -> str:
        step, after, checksum = facts[-1]
        return _text(comparing.lines(step, after), checksum)

    def script(self, case: Case, expected: Expected) -> Script:
        action, _, setting, invocation = expected.facts
        command, files = lit.command_of(invocation), lit.files_of(invocation)
        if expected.ending == "error":
            return lit.refusal(invocation, (each.rule for each in expected.run.reports))
        lists = [] if action == "apply" else _attribute_checks(expected.facts)
        steps = [Step(command, stdout=[lit.PRINTED_A_MODULE, *each]) for each in lists or [[]]]
        if action == "apply" and setting.checksum:
            files.append(Source(f"run-{files[0].name}", files[0].text + MAIN))
            steps.append(Step(f"lli {files[1].name}", stdout=[f": {{{{^{setting.checksum}$}}}}"]))
        return Script(files, steps)


IMPLEMENTS = Implements()


def _text(lines: list[str], checksum: str | None) -> str:
    return "\n".join([*lines, *([f"@checksum returns {checksum}"] if checksum else [])])


def _attribute_checks(step: ImplementsFacts) -> list[list[str]]:
    """Which names are still implemented, and which no longer. Each list is for a run of its own."""
    before = step.before
    kept = before.linked.kept if step.action == "link" else alive(before.units[0])
    sure = [each for each in before.stated if step.action != O2 or not is_discardable(each)]
    left = dict.fromkeys(each.implements for each in sure if each in kept)
    gone = dict.fromkeys(each.implements for each in sure if each.implements not in left)
    checks = (
        [f"{kind}: " + lit.literal(f'"implements"={quote(name or "")}') for name in names]
        for kind, names in (("-DAG", left), ("-NOT", gone))
    )
    return list(filter(None, checks))
