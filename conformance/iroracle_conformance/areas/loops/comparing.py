"""From a prediction about a nest and what opt made of it, to a verdict."""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, count
from typing import NamedTuple

from iroracle.loops.model import Version
from iroracle.loops.pipeline_rules import PARTICIPLES, one_at_a_time
from iroracle.loops.prediction import LoopFacts
from iroracle.prediction import Prediction
from iroracle_conformance.areas.loops.reading import Observation, Seen
from iroracle_conformance.execution import NO_RESULT
from iroracle_conformance.results import Behavior, Verdict
from iroracle_conformance.verdict import Judgement

# In 90,000 generated nests on LLVM 15 and 22, no match took more than 48.
_MOST_TRIED = 300
_MOST_TRIED_FOR_A_FIX = 12
_MOST_SHOWN = 4000


class Difference(NamedTuple):
    kind: str
    """`outcome`, `result`, `order`, `loops`, `warnings` or `remarks`."""
    text: str


class Match(NamedTuple):
    prediction: Prediction[LoopFacts]
    differences: list[Difference]


def differences(expected: Prediction[LoopFacts], actual: Observation) -> Iterator[Difference]:
    ending = actual.output.ending
    # Where anything can happen, what is left to compare is a pass that ignores the fault.
    wanted = "ok" if expected.ending == "erratic" else expected.ending
    if ending != wanted:
        yield Difference("outcome", f"expected the outcome {wanted}, not {ending}")
        return
    if ending != "ok":
        return
    if actual.unreadable:
        yield Difference("outcome", f"cannot read {actual.unreadable}")
        return
    if actual.results and actual.results[0].startswith(NO_RESULT):
        yield Difference("result", f"the input itself gives {actual.results[0]}")
    elif actual.results and actual.has_other_result and expected.facts.keeps_result:
        before, after = actual.results
        yield Difference("result", f"wrong code: the nest gives {after}, and gave {before}")
    if any(remark.rule is one_at_a_time for remark in expected.run.unspecified):
        return
    if actual.loops is not None:
        yield from _loop_differences(expected, actual.loops, actual.is_ordered)
    yield from _message_differences(expected, actual)


def _loop_differences(
    expected: Prediction[LoopFacts], loops: tuple[Seen, ...], is_ordered: bool
) -> Iterator[Difference]:
    slots = expected.facts.slots
    if is_ordered:
        wanted, found = [slot.loop.header for slot in slots], [each.header for each in loops]
        text = f"expected the order {wanted}, not {found}"
        # One for each pair that is the wrong way round, which leads the search to the right swaps.
        wrong = set(combinations(wanted, 2)) - set(combinations(found, 2))
        yield from [Difference("order", text)] * len(wrong)
    versions = [(slot.loop.header, version) for slot in slots for version in slot.versions]
    unexplained = dict.fromkeys(loops)
    for header, version in versions:
        attributes = frozenset(version.attributes.texts())
        matching = [
            each
            for each in loops
            if (each.header, each.attributes) == (header, attributes) and _fits(each, version)
        ]
        if version.is_certain and not matching:
            yield Difference("loops", f"missing: {header} {version.text()}")
        for each in matching:
            unexplained.pop(each, None)
    yield from (Difference("loops", f"unexpected: {each.text()}") for each in unexplained)


def _fits(seen: Seen, version: Version) -> bool:
    factor, rest = divmod(seen.copies, version.copies)
    has_copies = not rest and (factor == 1 or version.is_multiplied)
    return has_copies and seen.part == version.part and version.width in (None, seen.width)


def _message_differences(
    expected: Prediction[LoopFacts], actual: Observation
) -> Iterator[Difference]:
    made = {name for planner in expected.facts.nests for name in planner.made}
    for name in sorted(actual.remarks - made):
        yield Difference("remarks", f"a remark says that {name} was made")
    if actual.warnings is None:
        return
    due = expected.facts.warnings
    for name in sorted({name for name, is_certain in due.items() if is_certain} - actual.warnings):
        yield Difference("warnings", f"no warning that a loop was not {PARTICIPLES[name]}")
    for name in sorted(actual.warnings - due.keys()):
        yield Difference("warnings", f"a warning that {name} was not made")


def closest(built: Prediction[LoopFacts], actual: Observation, most: int = _MOST_TRIED) -> Match:
    """Among all that the documents leave to the passes, what is nearest to the observation."""
    best = Match(built, list(differences(built, actual)))
    serial = count()
    frontier = [(len(best.differences), next(serial), built)]
    tried = {built.facts.choices.taken}
    repeats = Counter([tuple(best.differences)])
    while frontier and best.differences and best.differences[0].kind != "outcome":
        current = heapq.heappop(frontier)[-1]
        # Only a transformation that left a remark is likely to have been a heuristic's choice.
        for choice in sorted(
            current.facts.choices.offered, key=lambda c: c[0] not in actual.remarks
        ):
            if (taken := current.facts.choices.taken | {choice}) in tried:
                continue
            tried.add(taken)
            other = current.facts.choosing(choice)
            match = Match(other, list(differences(other, actual)))
            best = min(best, match, key=lambda each: len(each.differences))
            if not best.differences or len(tried) > most:
                return best
            # Choices that change nothing multiply, and would use up the tries on one near miss.
            miss = tuple(match.differences)
            heapq.heappush(frontier, (len(miss) + repeats[miss], next(serial), other))
            repeats[miss] += 1
    return best


def compare(built: Prediction[LoopFacts], actual: Observation) -> tuple[Judgement, Match]:
    match = closest(built, actual)
    is_crash = actual.output.ending == "crash"
    if (built.run.undefined and is_crash) or (built.ending == "erratic" and match.differences):
        hazards = [each for each in built.deviations if each.kind == "quirk"]
        return Judgement(Verdict.XFAIL, " ".join(d.summary for d in hazards), hazards), match
    met = [
        each for each in match.prediction.run.met if each.kind != "quirk" or built.ending == "crash"
    ]
    if not match.differences:
        if not met or not any(differences(match.prediction.documented, actual)):
            return Judgement(Verdict.PASS), match
        shown = [d for d in met if any(differences(match.prediction.fixing([d]), actual))] or met
        return Judgement.expected(shown), match

    for fixed in dict.fromkeys([*combinations(met, 1), *combinations(met, 2), tuple(met)]):
        other = match.prediction.fixing(fixed)
        if fixed and not closest(other, actual, _MOST_TRIED_FOR_A_FIX).differences:
            return Judgement.fixed(fixed), match
    reason = "; ".join(list(dict.fromkeys(each.text for each in match.differences))[:4])
    return Judgement.unexpected(actual.output.ending, reason), match


def predicted_behavior(prediction: Prediction[LoopFacts]) -> Behavior:
    run = prediction.run
    said = [each for each in run.reports if each.rule.recognised_by]
    lines = [f"{each.rule.severity}: {each.complaint.message}" for each in said]
    lines += [f"undefined: {remark.why}" for remark in run.undefined]
    loops = [
        f"; {slot.loop.header} {version.text()}"
        for slot in prediction.facts.slots
        for version in slot.versions
    ]
    loops.append(
        "; the same result" if prediction.facts.keeps_result else "; perhaps another result"
    )
    return {
        "outcome": "undefined" if prediction.ending == "erratic" else prediction.ending,
        "ir": "\n".join(loops) if prediction.ending == "ok" else "",
        "stderr": "\n".join(lines),
    }


def observed_behavior(actual: Observation) -> Behavior:
    lines = [f"; {each.text()}" for each in dict.fromkeys(actual.loops or ())]
    if actual.results:
        lines.append("; the result before: {}, and after: {}".format(*actual.results))
    return {
        "outcome": actual.output.ending,
        "ir": "\n".join(lines),
        "stderr": actual.output.stderr.strip()[:_MOST_SHOWN],
    }
