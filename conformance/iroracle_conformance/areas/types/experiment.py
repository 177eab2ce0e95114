"""Takes modules through a toolchain, and has it read what it prints."""

import re
from collections.abc import Iterator
from dataclasses import replace

from iroracle import Source
from iroracle.checking import Offset
from iroracle.dialect import Dialect
from iroracle.prediction import Prediction
from iroracle.types import examples
from iroracle.types.prediction import TypeFacts, findings, predict
from iroracle.types.tool_rules import BECOMES_VECTOR, READABLE
from iroracle_conformance.areas.types import reading, scripting, vocabulary
from iroracle_conformance.areas.types.reading import PRINTED, Printed, is_optimised
from iroracle_conformance.case import Case, numbered
from iroracle_conformance.experiment import Answer, Difference, Experiment
from iroracle_conformance.lit.script import Script
from iroracle_conformance.messages import first_error, read_messages
from iroracle_conformance.observation import Observation, compiled, observed
from iroracle_grammar.module import Module
from iroracle_grammar.settings import settings
from iroracle_toolchains.bench import Bench, Steps
from iroracle_toolchains.toolchain import Invocation

Expected = Prediction[TypeFacts]
_HOLDS_STRUCT = re.compile(r"target\(.*(\{|opaque)")


def _printing(case: Case, expected: Expected) -> Invocation | None:
    """What prints the case's modules, if anything does."""
    if case.command == "link":
        return Invocation("llvm-link", case.inputs)
    survey = expected.facts.surveys[0]
    if survey.passes is None or not survey.has_target_types:
        return None
    return Invocation("opt", case.inputs, ("-O2",) * bool(survey.passes))


def _reading(files: tuple[tuple[str, str], ...], bench: Bench) -> Invocation:
    assembling = Invocation("llvm-as", files)
    return assembling._replace(program="opt") if bench.toolchain.lacks(assembling) else assembling


def _read(files: tuple[tuple[str, str], ...], bench: Bench) -> Steps[Observation[Printed]]:
    invocation = _reading(files, bench)
    output = yield invocation
    if invocation.program == "opt":
        return observed(invocation, output, lambda _: Printed())
    return compiled(invocation, output, Printed())


class Types(Experiment[TypeFacts, Printed]):
    areas = ("types",)
    lit_sees = ("printed text", "cast")

    def answer(self, case: Case, dialect: Dialect) -> Answer:
        expected = self.predict(case, dialect)
        types = sorted((expected.facts.types or {}).items())
        parts = {
            "types": tuple(f"{name}: {each}" for name, each in types),
            "printed": tuple(filter(None, [expected.facts.read_back])),
        }
        return Answer(expected.outcome, findings(expected).diagnostics, parts)

    def predict(self, case: Case, dialect: Dialect) -> Expected:
        modules = [Module(text, name=name, release=dialect.release) for name, text in case.inputs]
        return predict(case.command, modules, dialect, wholly=True)

    def controls(self, case: Case, *, close: bool) -> Iterator[Case]:
        """A close one has a valid use of the same target types, or of `elementtype`."""
        text = "".join(each.text for each in case.inputs)
        passes = settings(text).get("passes")
        header = "" if passes is None else examples.OPTIMISED if passes else examples.PRINTED
        uses = [examples.EVENT, "i32"]
        if close and (names := dict.fromkeys(scripting.TARGET_NAME.findall(text))):
            uses.insert(0, ", ".join(f"{each})" for each in names))
        if close and "elementtype" in text:
            call = vocabulary.fill(vocabulary.ELEMENTTYPES["intrinsic-call"], "i32*", "i32")
            yield replace(case, inputs=numbered([call]))
        for use in uses:
            texts = (
                examples.function(parameters=use, name=f"f{n}") for n in range(len(case.inputs))
            )
            yield replace(case, inputs=numbered(header + each for each in texts))

    def may_give(self, built: Expected, other: Expected) -> bool:
        if is_optimised(built.facts):
            # Passes need not fold a zero or split a load, and may delete what is printed wrongly.
            return other.ending == "ok"
        # An error, or a later definition, hides what the linker did to a type.
        is_hidden = built.run.fault and (other.ending == "error" or _is_in_replaceable(built))
        return bool(is_hidden) or super().may_give(built, other)

    def invocation(self, case: Case, expected: Expected) -> Invocation:
        return _printing(case, expected) or Invocation("llvm-as", case.inputs)

    def obstacle(self, case: Case, expected: Expected, bench: Bench) -> str | None:
        needed = filter(None, (_reading(case.inputs, bench), _printing(case, expected)))
        return next(filter(None, map(bench.toolchain.lacks, needed)), None)

    def observe(self, case: Case, expected: Expected, bench: Bench) -> Steps[Observation[Printed]]:
        """A module that is verified is first read, and printed only if it is accepted."""
        printing = _printing(case, expected)
        if case.command != "link":
            given = yield from _read(case.inputs, bench)
            if given.facts is None or not printing:
                return given
        assert printing
        output = yield printing
        actual = observed(printing, output, lambda text: reading.read(text, bench.dialect))
        if actual.facts is None:
            return actual
        again = yield from _read(((PRINTED, output.stdout),), bench)
        both = (printing, *again.invocations)
        refusal = first_error(read_messages(again.output.stderr, self.areas))
        if again.output.ending == "error" and refusal:
            return Observation(
                again.output._replace(ending="ok"), both, actual.facts._replace(refusal=refusal)
            )
        return (again if again.facts is None else actual)._replace(invocations=both)

    def differences(self, expected: Expected, facts: Printed) -> Iterator[Difference]:
        return reading.differences(expected, facts)

    def predictable(
        self, built: Expected, actual: Observation[Printed]
    ) -> tuple[Expected, Observation[Printed]] | None:
        """Some linkers turn a target type that holds a struct into a vector, which is invalid."""
        printed = actual.facts
        if built.run.release not in BECOMES_VECTOR or built.facts.command != "link":
            return None
        if not printed or not reading.has_new_vector(built.facts, printed.text or ""):
            return None
        rest = built.fixing(filter(None, [built.run.undefined_by]))
        types = rest.facts.types or {}
        lost = {name for name, spelt in types.items() if _HOLDS_STRUCT.search(spelt)}
        wanted, found = (
            {name: spelt for name, spelt in each.items() if name not in lost}
            for each in (types, printed.types or {})
        )
        facts = replace(rest.facts, types=wanted, read_back=READABLE)
        return replace(rest, facts=facts), actual._replace(facts=Printed("", found))

    def expected_text(self, expected: Expected) -> str:
        refusal = expected.facts.read_back not in (None, READABLE)
        note = f"; reading it back: error: {expected.facts.read_back}\n" * refusal
        return reading.listed(expected.facts.types) + note

    def observed_text(self, expected: Expected, facts: Printed) -> str:
        return "" if facts.refusal else reading.listed(facts.types)

    def replay(
        self, expected: Expected, actual: Observation[Printed], bench: Bench
    ) -> tuple[list[Source], list[str]]:
        files, (*printing, last) = super().replay(expected, actual, bench)
        prints = [line for each in printing for line in (f"{each} > {PRINTED}", f"cat {PRINTED}")]
        return files[: len(expected.facts.surveys)], [*prints, f"{last} > /dev/null"]

    def script(self, case: Case, expected: Expected) -> Script:
        return scripting.script(case, _printing(case, expected), expected)

    def fails_script(self, built: Expected) -> bool | None:
        """What is up to the passes is certain only for the input that is known to show it."""
        text = built.facts.surveys[0].module.index.text
        is_known = any(text in each.reproducer.inputs for each in built.deviations)
        return (is_optimised(built.facts) and is_known) or super().fails_script(built)


TYPES = Types()


def _is_in_replaceable(built: Expected) -> bool:
    place = built.run.undefined[-1].place
    holder = place.module.global_at(place.at) if isinstance(place, Offset) else None
    return holder is not None and holder.linkage.removesuffix("_odr") in ("weak", "linkonce")
