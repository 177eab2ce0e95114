"""Takes hinted loops through one ordinary pass, and reads back the hints that they still have."""

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from iroracle import InputError
from iroracle.dialect import Dialect
from iroracle.loops.keeping import KeepingFacts, Kept, found_in, predict
from iroracle.loops.nests import LoopModule
from iroracle.loops.shapes import Shape, shaped
from iroracle.prediction import Prediction
from iroracle_conformance.areas.loops.experiment import read_case_input
from iroracle_conformance.areas.loops.running import FILE, NEW_PASSES, ordinary_options
from iroracle_conformance.case import Case, numbered
from iroracle_conformance.experiment import Answer, Difference, Experiment
from iroracle_conformance.observation import Observation, Unusable, observed
from iroracle_grammar.functions import Function
from iroracle_grammar.module import Module
from iroracle_toolchains.bench import Bench, Steps
from iroracle_toolchains.toolchain import Invocation

Expected = Prediction[KeepingFacts]
Found = list[tuple[int, Kept]]


def _predict(case: Case, dialect: Dialect) -> Expected:
    expected = predict(read_case_input(case, dialect), dialect)
    if not (expected.facts.through and expected.facts.before):
        cause = "it needs `; iroracle: through=PASS`, and a loop that calls @mark(i32 77000)"
        raise InputError(case.inputs[0].name, None, cause)
    return expected


def _has_cycle(function: Function) -> bool:
    """A pass may leave of a loop a cycle with two entries, which is no loop and has no hints."""
    try:
        TopologicalSorter({label: b.successors for label, b in function.blocks.items()}).prepare()
    except CycleError:
        return True
    return False


def _lines(loops: Found) -> tuple[str, ...]:
    return tuple(f"{number} {kept.text()}" for number, kept in loops)


class Keeping(Experiment[KeepingFacts, Found]):
    areas = ("loops",)

    def answer(self, case: Case, dialect: Dialect) -> Answer:
        after = _predict(case, dialect).facts.after
        return Answer("ok", (), {"loops": _lines(list(after.items()))})

    def predict(self, case: Case, dialect: Dialect) -> Expected | str:
        expected = _predict(case, dialect)
        name = expected.facts.through
        if dialect.release < NEW_PASSES.get(name, 0):
            return f"LLVM {dialect.release} has no {name}"
        blocks = (b for nest in expected.facts.loops.nests for b in nest.definition.blocks.values())
        if name == "structurizecfg" and any(b.terminator.opcode == "switch" for b in blocks):
            return "structurizecfg takes no switch"
        return expected

    def controls(self, case: Case, *, close: bool) -> Iterator[Case]:
        name = _predict(case, Dialect()).facts.through
        yield replace(case, inputs=numbered([shaped(name, Shape())]))

    def invocation(self, case: Case, expected: Expected) -> Invocation:
        options = ordinary_options(expected.facts.through, expected.run.release)
        return Invocation("opt", ((FILE, expected.facts.loops.module.index.text),), options)

    def action(self, case: Case, expected: Expected) -> str:
        return expected.facts.through.partition("<")[0]

    def observe(self, case: Case, expected: Expected, bench: Bench) -> Steps[Observation[Found]]:
        def read(text: str) -> Found:
            module = Module(text, name="its output", release=bench.dialect.release)
            found = found_in(LoopModule.read(module), bench.dialect)
            if not found and not any(map(_has_cycle, module.functions)):
                raise Unusable("none of the marked loops is in its output")
            return found

        invocation = self.invocation(case, expected)
        return observed(invocation, (yield invocation), read)

    def differences(self, expected: Expected, facts: Found) -> Iterator[Difference]:
        plan, dialect = expected.facts, expected.run.dialect
        # The hazards are those of the release, in either view.
        as_built = replace(dialect, strict=False)
        for number, kept in facts:
            if not plan.allows(number, kept):
                due = plan.after[number]
                what = "hints" if kept.hints != due.hints else "access groups"
                hazards = plan.hazards(as_built, number, of_groups=what != "hints")
                text = f"{plan.through} leaves loop {number} with {kept.text()}, not {due.text()}"
                yield Difference(what, text, f"the {what} are lost", hazards)

    def expected_text(self, expected: Expected) -> str:
        return self.observed_text(expected, list(expected.facts.after.items()))

    def observed_text(self, expected: Expected, facts: Found) -> str:
        return "\n".join(f"; loop {each}" for each in _lines(facts))

    def script(self, case: Case, expected: Expected) -> str:
        return "it takes finding the loops, and their latches, in what the tool prints"


KEEPING = Keeping()
