"""Takes a module through opt, reads its loops back, and executes it before and after."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from iroracle import Source
from iroracle.api import verify_in
from iroracle.dialect import Dialect
from iroracle.loops.examples import Level, nest
from iroracle.loops.nests import LoopModule
from iroracle.loops.plan import Plan
from iroracle.loops.prediction import LoopFacts, predict
from iroracle.loops.respelling import respelt
from iroracle.loops.setting import O2, ONLY_WHEN_FORCED
from iroracle.loops.vocabulary import PROPOSAL
from iroracle.prediction import Prediction
from iroracle.run import Report
from iroracle_conformance.areas.loops import comparing, running, scripting
from iroracle_conformance.areas.loops.reading import Transformed, transformed
from iroracle_conformance.case import Case, numbered
from iroracle_conformance.experiment import ABSENT, Answer, Difference, Experiment
from iroracle_conformance.lit.script import Script
from iroracle_conformance.observation import Observation, observed
from iroracle_grammar.module import Module
from iroracle_toolchains.bench import MAIN, Bench, Steps
from iroracle_toolchains.toolchain import Invocation

Expected = Prediction[LoopFacts]
_ATTACHMENT = re.compile(r", !llvm\.(?:loop|access\.group) !\d+")


def _input(case: Case, dialect: Dialect) -> Source:
    """With its switches as the release spells them, unless the case is about their spelling."""
    name, text = case.inputs[0]
    is_as_written = any(id.startswith("loops.switch.") for id in case.rules)
    return Source(name, text if is_as_written else respelt(text, dialect.release))


def read_case_input(case: Case, dialect: Dialect) -> LoopModule:
    name, text = _input(case, dialect)
    return LoopModule.read(Module(text, name=name, release=dialect.release))


def _invocation(expected: Expected, *, warns: bool = True) -> Invocation:
    loops = expected.facts.loops
    options = running.opt_options(loops.setting.passes or (), expected.run.release, warns=warns)
    return Invocation("opt", ((running.FILE, loops.module.index.text),), options)


def _warns(expected: Expected, bench: Bench) -> bool:
    """llvmlite has the pass that warns of leftovers only inside `-O2`."""
    return not bench.toolchain.lacks(_invocation(expected))


class Loops(Experiment[LoopFacts, Transformed]):
    areas = ("loops",)
    lit_sees = ("result",)

    def answer(self, case: Case, dialect: Dialect) -> Answer:
        if case.command == "verify":
            result = verify_in(_input(case, dialect), dialect)
            return Answer(result.outcome, result.diagnostics, {"loops": (), "final_order": ()})
        prediction = predict(read_case_input(case, dialect), dialect)
        plan = Plan.of(prediction)
        planned = [loop for each in plan.nests for loop in each.loops]
        parts = {
            "loops": tuple(f"{loop.header} {each}" for loop in planned for each in loop.results),
            "final_order": tuple(header for each in plan.nests for header in each.final_order),
            "disabled": tuple(
                f"{loop.header} {name}"
                for loop in planned
                for name, mode in loop.requests.items()
                if mode == "disabled"
            ),
            "result": ("the same",) if prediction.facts.keeps_result else ("another",),
        }
        return Answer(plan.outcome, plan.diagnostics, parts)

    def restated(self, case: Case, bench: Bench) -> Case:
        return replace(case, inputs=(_input(case, bench.dialect),))

    def predict(self, case: Case, dialect: Dialect) -> Expected | str:
        """A module that names no passes goes through `-O2`. The passes are asked for remarks."""
        loops = read_case_input(case, dialect)
        loops.setting = loops.setting._replace(has_remarks=True)
        if loops.setting.passes is None:
            loops.setting = loops.setting._replace(passes=(O2,))
        if ONLY_WHEN_FORCED in (loops.setting.passes or ()) and PROPOSAL not in dialect.proposals:
            return ABSENT.format(PROPOSAL)
        return predict(loops, dialect)

    def controls(self, case: Case, *, close: bool) -> Iterator[Case]:
        """A close one has the same text, but attaches none of it to a loop."""
        if close:
            yield case.edited(lambda text: _ATTACHMENT.sub("", text))
        passes = read_case_input(case, Dialect()).setting.passes
        yield replace(
            case, inputs=numbered([nest(",".join((O2,) if passes is None else passes), Level())])
        )

    def due(self, expected: Expected, bench: Bench) -> list[Report]:
        """The other reports are of faults that LLVM overlooks."""
        return [each for each in expected.run.reports if each.rule.recognised_by]

    def invocation(self, case: Case, expected: Expected) -> Invocation:
        return _invocation(expected)

    def action(self, case: Case, expected: Expected) -> str:
        return "opt"

    def obstacle(self, case: Case, expected: Expected, bench: Bench) -> str | None:
        return bench.toolchain.lacks(_invocation(expected, warns=False))

    def observe(
        self, case: Case, expected: Expected, bench: Bench
    ) -> Steps[Observation[Transformed]]:
        loops, warns = expected.facts.loops, _warns(expected, bench)
        invocation = _invocation(expected, warns=warns)
        output = yield invocation
        actual = observed(
            invocation, output, lambda text: transformed(loops, text, output.stderr, warns=warns)
        )
        text = loops.module.index.text
        if actual.facts is None or not (driver := running.driver(text)):
            return actual
        before = yield from bench.execute(running.execution(text, driver))
        after = yield from bench.execute(running.execution(output.stdout, driver))
        return actual._replace(facts=actual.facts._replace(results=(before, after)))

    def unseen(self, case: Case, expected: Expected, bench: Bench) -> str | None:
        is_due = expected.ending == "ok" and not expected.run.undefined and expected.facts.warnings
        is_unseen = is_due and not _warns(expected, bench)
        return f"{bench.toolchain.name} warns of leftovers only at -O2" if is_unseen else None

    def differences(self, expected: Expected, facts: Transformed) -> Iterator[Difference]:
        return comparing.differences(expected, facts)

    def nearest(
        self,
        built: Expected,
        facts: Transformed | None,
        differing: Callable[[Expected], list[Difference]],
    ) -> Expected:
        return comparing.nearest(built, facts, differing) if facts else built

    def predictable(
        self, built: Expected, actual: Observation[Transformed]
    ) -> tuple[Expected, Observation[Transformed]] | None:
        """A pass that misreads a hint may make any loops of the nest, but not wrong code."""
        if built.ending != "erratic" or not actual.facts:
            return None
        facts = actual.facts._replace(loops=None, remarks=frozenset(), warnings=None)
        return replace(built, ending="ok"), actual._replace(facts=facts)

    def expected_text(self, expected: Expected) -> str:
        slots = expected.facts.slots
        lines = [f"; {slot.loop.header} {each.text()}" for slot in slots for each in slot.versions]
        result = "the same result" if expected.facts.keeps_result else "perhaps another result"
        return "\n".join([*lines, f"; {result}"])

    def observed_text(self, expected: Expected, facts: Transformed) -> str:
        lines = [f"; {each.text()}" for each in dict.fromkeys(facts.loops or ())]
        if facts.results:
            lines.append("; the result before: {}, and after: {}".format(*facts.results))
        return "\n".join(lines)

    def replay(
        self, expected: Expected, actual: Observation[Transformed], bench: Bench
    ) -> tuple[list[Source], list[str]]:
        """If the results differ, it prints both."""
        files, commands = super().replay(expected, actual, bench)
        if not actual.facts or len(set(actual.facts.results or ())) < 2:
            return files, commands
        lli = bench.shell(Invocation("lli", (("run.ll", ""),)))
        runs = [f"cat {name} driver.ll > run.ll && {lli}" for name in (running.FILE, "after.ll")]
        driver = Source("driver.ll", f"{running.driver(files[0].text)}{MAIN}")
        return [*files, driver], [f"{commands[0]} > after.ll", *runs]

    def script(self, case: Case, expected: Expected) -> Script:
        return scripting.script(_invocation(expected), expected)

    def fails_script(self, built: Expected) -> bool | None:
        return scripting.fails_script(built)


LOOPS = Loops()
