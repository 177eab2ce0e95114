"""A loop case as a lit test. It checks what FileCheck can see without finding the loops."""

from collections import Counter
from typing import NamedTuple

from iroracle import Source
from iroracle.loops.examples import FIRST_MARKER, HEADERS
from iroracle.loops.pipeline_rules import PARTICIPLES
from iroracle.loops.prediction import LoopFacts
from iroracle.loops.vocabulary import PREFIX
from iroracle.prediction import Prediction
from iroracle_conformance.areas.loops import running
from iroracle_conformance.areas.loops.comparing import is_open
from iroracle_conformance.lit.script import (
    A_NUMBER,
    PRINTED_A_MODULE,
    Script,
    Step,
    command_of,
    files_of,
    literal,
    refusal,
)
from iroracle_toolchains.bench import MAIN
from iroracle_toolchains.toolchain import Invocation

_OUTPUT = "%t.ll"
_MOST_ALTERNATIVES = 500
_ADDED = ("isvectorized", "isdistributed", "unroll.disable", "unroll.runtime.disable")


class Sight(NamedTuple):
    """What the text of opt's output shows of a prediction."""

    ending: str
    names: frozenset[str] = frozenset()
    """Of the attributes that some loop has."""
    absent: frozenset[str] = frozenset()
    """The names that passes add, and that can stand nowhere in the text."""
    copies: frozenset[tuple[int, int]] = frozenset()
    """Each marker, with the least number of times that it stands."""
    warned: frozenset[str] = frozenset()
    unwarned: frozenset[str] = frozenset()
    keeps_result: bool = False

    @classmethod
    def of(cls, prediction: Prediction[LoopFacts]) -> "Sight":
        if prediction.ending != "ok":
            return cls(prediction.ending)
        keeps_result = prediction.facts.keeps_result
        if is_open(prediction):
            return cls("ok", keeps_result=keeps_result)
        names: set[str] = set()
        copies: Counter[int] = Counter()
        for slot in prediction.facts.slots:
            for version in (each for each in slot.versions if each.is_certain):
                names.update(each.written_name for each in version.attributes)
                if slot.loop.header in HEADERS and version.part != "coincident":
                    copies[FIRST_MARKER + 10 * HEADERS.index(slot.loop.header)] += version.copies
        text = prediction.facts.loops.module.index.text
        due = prediction.facts.warnings
        return cls(
            "ok",
            frozenset(names),
            frozenset(name for name in _ADDED if not _may_stand(name, prediction)),
            frozenset(each for each in copies.items() if str(each[0]) in text),
            frozenset(name for name, is_certain in due.items() if is_certain),
            frozenset(PARTICIPLES.keys() - due.keys()),
            keeps_result,
        )

    def shared_with(self, other: "Sight") -> "Sight":
        """What holds whichever of the two a pass chooses."""
        theirs = dict(other.copies)
        return Sight(
            self.ending,
            self.names & other.names,
            self.absent & other.absent,
            frozenset((at, min(n, theirs[at])) for at, n in self.copies if at in theirs),
            self.warned & other.warned,
            self.unwarned & other.unwarned,
            self.keeps_result and other.keeps_result,
        )


def _may_stand(name: str, prediction: Prediction[LoopFacts]) -> bool:
    """What the input has may stay behind, in a followup or off the latch."""
    slots = prediction.facts.slots
    texts = [text for slot in slots for each in slot.versions for text in each.attributes.texts()]
    return any(name in text for text in (*texts, prediction.facts.loops.module.index.text))


def script(invocation: Invocation, expected: Prediction[LoopFacts]) -> Script:
    wanted, files = _certain(expected), files_of(invocation)
    if wanted.ending != "ok":
        reports = (each for each in expected.run.reports if each.rule.severity == "error")
        return refusal(invocation, (each.rule for each in reports if each.rule.recognised_by))
    steps = _steps(command_of(invocation), wanted)
    if wanted.keeps_result and (driver := running.driver(files[0].text)):
        files.append(Source("driver.ll", driver + MAIN))
        for name, module in (("before", running.FILE), ("after", _OUTPUT)):
            steps.append(Step(f"cat {module} driver.ll | lli > %t.{name}"))
        steps += [Step("cat %t.before", stdout=[A_NUMBER]), Step("diff %t.before %t.after")]
    return Script(files, steps)


def fails_script(built: Prediction[LoopFacts]) -> bool | None:
    wanted = _certain(built.documented)
    if built.ending != wanted.ending:
        return None if built.ending == "erratic" else True
    seen = _certain(built)
    if not built.run.undefined and wanted.shared_with(seen) == wanted:
        return False
    names = (wanted.names & seen.absent, wanted.absent & seen.names)
    return any((*names, wanted.warned & seen.unwarned, wanted.unwarned & seen.warned)) or None


def _certain(prediction: Prediction[LoopFacts]) -> Sight:
    sight = Sight.of(prediction)
    for tried, other in enumerate(prediction.facts.alternatives()):
        if tried == _MOST_ALTERNATIVES:
            return Sight(sight.ending, keeps_result=sight.keeps_result)
        sight = sight.shared_with(Sight.of(other))
    return sight


def _spelt(name: str) -> str:
    """An attribute's name as opt prints it."""
    return literal(f"!{name}" if name[0] == '"' else f'!"{PREFIX}{name}"')


def _steps(opt: str, sight: Sight) -> list[Step]:
    printed = [PRINTED_A_MODULE, *(f"-DAG: {_spelt(each)}" for each in sorted(sight.names))]
    printed += [f"-DAG: {at}" for at, times in sorted(sight.copies) for _ in range(times)]
    steps = [Step(f"{opt} > {_OUTPUT} 2> %t.said"), Step(f"cat {_OUTPUT}", stdout=printed)]
    absent = [f"-NOT: {_spelt(each)}" for each in sorted(sight.absent)]
    steps.append(Step(f"cat {_OUTPUT}", stdout=absent))
    for directive, warnings in (("-DAG", sight.warned), ("-NOT", sight.unwarned)):
        said = [
            f"{directive}: warning: {{{{.*}}}}loop not {_participle(n)}" for n in sorted(warnings)
        ]
        steps.append(Step("cat %t.said", stdout=said))
    return [each for each in steps if each.stdout or each is steps[0]]


def _participle(name: str) -> str:
    return "{{vectorized|interleaved}}" if name == "vectorize" else PARTICIPLES[name]
