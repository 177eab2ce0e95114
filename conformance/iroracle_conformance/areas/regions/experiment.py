"""Takes a module with regions through a toolchain, and executes its markers before and after."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from iroracle import InputError, Source
from iroracle.dialect import Dialect
from iroracle.prediction import Prediction
from iroracle.regions import PROPOSAL
from iroracle.regions.examples import program, region, work
from iroracle.regions.pass_rules import O2
from iroracle.regions.tree import RegionTree
from iroracle.transforms import regions as rewriting
from iroracle_conformance.areas.regions import comparing, planning, reading
from iroracle_conformance.areas.regions.comparing import Left
from iroracle_conformance.areas.regions.planning import CONVERT, STRIP, RegionFacts
from iroracle_conformance.areas.regions.tracing import Marks, can_run, executable
from iroracle_conformance.case import Case, numbered
from iroracle_conformance.experiment import ABSENT, REFUSED, Answer, Difference, Experiment
from iroracle_conformance.lit import script as lit
from iroracle_conformance.lit.script import Script, Step
from iroracle_conformance.observation import Observation, compiled, observed
from iroracle_grammar.settings import settings
from iroracle_toolchains.bench import Bench, Steps
from iroracle_toolchains.toolchain import Invocation

Expected = Prediction[RegionFacts]
_PLAIN_NAME = re.compile(r"[\w. ]+", re.ASCII)


class Regions(Experiment[RegionFacts, Left]):
    areas = (PROPOSAL,)

    def answer(self, case: Case, dialect: Dialect) -> Answer:
        modules = [reading.read(each, dialect) for each in case.inputs]
        trees = list(map(RegionTree.of, modules))
        parts = {
            "tree": tuple(line for tree in trees for line in _outline(tree)),
            "promised": tuple(each.what for each in comparing.promises(modules).values()),
        }
        if case.command != "apply":
            outcome = next((each.outcome for each in trees if each.outcome != "ok"), "ok")
            return Answer(outcome, [each for tree in trees for each in tree.diagnostics], parts)
        is_stripped = STRIP in settings(case.inputs[0].text)
        applied = (rewriting.stripped if is_stripped else rewriting.to_token_form)(modules[0])
        lines = (" ".join(each.split()) for each in (applied.text or "").splitlines())
        parts["calls"] = tuple(each for each in lines if "call " in each)
        return Answer(applied.outcome, applied.diagnostics, parts)

    def predict(self, case: Case, dialect: Dialect) -> Expected | str:
        expected = planning.predict(case, dialect)
        if expected.ending == "ok":
            return expected
        if case.command == "apply":
            return REFUSED
        is_enforced = any(each.refused_by for each in expected.facts.before)
        return expected if is_enforced or PROPOSAL in dialect.proposals else ABSENT.format(PROPOSAL)

    def controls(self, case: Case, *, close: bool) -> Iterator[Case]:
        """No edit mends every broken region, so it is always one sound region in each module."""
        names = (f"f{number}" for number in range(len(case.inputs)))
        yield replace(case, inputs=numbered(program(region(work()), name=each) for each in names))

    def rules(self, case: Case, expected: Expected) -> set[str]:
        if expected.ending == "error" or expected.facts.action == "verify":
            return {*case.rules, *(each.rule.id for each in expected.run.reports)}
        return {*case.rules, *comparing.promises(expected.facts.before)}

    def invocation(self, case: Case, expected: Expected) -> Invocation:
        return expected.facts.invocation

    def action(self, case: Case, expected: Expected) -> str:
        """The ways of running simplifycfg have their hazards in common."""
        return re.sub("-(hoist|sink)ing", "", expected.facts.action)

    def observe(self, case: Case, expected: Expected, bench: Bench) -> Steps[Observation[Left]]:
        _, action, before, invocation = expected.facts
        actual = observed(
            invocation,
            (yield invocation),
            lambda text: Left(reading.read(Source("its output", text), bench.dialect)),
        )
        if actual.facts is None or action == "verify":
            return actual
        left = actual.facts
        if not left.after.refused_by and can_run(before):
            marks: Marks = "none" if action == STRIP else "names" if action == CONVERT else "all"
            first = yield from bench.execute(executable(before, marks))
            left = Left(
                left.after, (first, (yield from bench.execute(executable([left.after], marks))))
            )
        compiling = invocation._replace(program="llc")
        if action != STRIP or bench.toolchain.lacks(compiling):
            return actual._replace(facts=left)
        return compiled(compiling, (yield compiling), left)._replace(
            invocations=(invocation, compiling)
        )

    def differences(self, expected: Expected, facts: Left) -> Iterator[Difference]:
        return comparing.differences(expected, facts)

    def culprit(self, expected: Expected, bench: Bench) -> Steps[Difference | None]:
        _, action, before, invocation = expected.facts
        options = ("-print-after-all", "-print-module-scope", *invocation.options)
        # Only the program prints between passes.
        if action == O2 and bench.toolchain.route_for(invocation).name == "tools":
            dumps = (yield invocation._replace(options=options)).stderr
            with suppress(InputError):
                if found := reading.culprit(dumps, bench.dialect):
                    return comparing.blamed(found[0], found[1] or before[0], found[2])
        return None

    def expected_text(self, expected: Expected) -> str:
        is_stripped = expected.facts.action == STRIP
        return "" if is_stripped else "\n".join(reading.shapes(expected.facts.before))

    def observed_text(self, expected: Expected, facts: Left) -> str:
        lines = reading.shapes([facts.after])
        lines += (f"; breaks {id}" for id in reading.errors(facts.after))
        return "\n".join([*lines, *["; runs other markers"] * facts.runs_otherwise])

    def script(self, case: Case, expected: Expected) -> Script | str:
        _, action, before, invocation = expected.facts
        if expected.ending == "error":
            return lit.refusal(invocation, (each.rule for each in expected.run.reports))
        if action not in ("verify", CONVERT, STRIP):
            return "it takes executing the markers, and the dominators of what the tool prints"
        stated = (c.name for m in before for r in m.regions for c in (r.directive, *r.clauses))
        names = filter(_PLAIN_NAME.fullmatch, dict.fromkeys(stated)) if action != STRIP else ()
        checks = [lit.PRINTED_A_MODULE, *(f'-DAG: "{lit.literal(name)}' for name in names)]
        steps = [Step(lit.command_of(invocation), stdout=checks)]
        if action == STRIP:
            steps.append(Step(f"llc {invocation.files[0][0]} -o -", stdout=[": .text"]))
        return Script(lit.files_of(invocation), steps)


REGIONS = Regions()


def _outline(tree: RegionTree) -> Iterator[str]:
    for depth, each in tree.walk():
        stated = [(each.directive, each.operands)]
        stated += ((clause.name, clause.operands) for clause in each.clauses)
        words = (
            f"{name}({', '.join(operands)})" if operands else name for name, operands in stated
        )
        yield "  " * (depth - 1) + " | ".join(words)
