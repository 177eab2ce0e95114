"""How what opt made of a nest differs from a prediction, and which choices its passes made."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations, count

from iroracle.loops.model import Version
from iroracle.loops.pipeline_rules import PARTICIPLES, one_at_a_time
from iroracle.loops.prediction import LoopFacts
from iroracle.prediction import Prediction
from iroracle_conformance.areas.loops.reading import Seen, Transformed
from iroracle_conformance.experiment import Difference
from iroracle_toolchains.bench import is_result

# In 90,000 generated nests on LLVM 15 and 22, no match took more than 48.
_MOST_TRIED = 300
# A prediction with a fix starts from the choices that came closest without it.
_MOST_TRIED_FOR_A_FIX = 12


def differences(expected: Prediction[LoopFacts], actual: Transformed) -> Iterator[Difference]:
    before, after = actual.results or ("0", "0")
    if not is_result(before):
        yield Difference("result", f"the input itself gives {before}")
    elif before != after and (expected.facts.keeps_result or not is_result(after)):
        yield Difference("result", f"wrong code: the nest gives {after}, and gave {before}")
    if is_open(expected):
        return
    if actual.loops is not None:
        yield from _loop_differences(expected.facts, actual.loops, actual.is_ordered)
    yield from _message_differences(expected.facts, actual)


def is_open(expected: Prediction[LoopFacts]) -> bool:
    """Several transformations are forced at once, and no document says what comes of that."""
    return any(remark.rule is one_at_a_time for remark in expected.run.unspecified)


def _loop_differences(
    expected: LoopFacts, loops: tuple[Seen, ...], is_ordered: bool
) -> Iterator[Difference]:
    slots = expected.slots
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


def _message_differences(expected: LoopFacts, actual: Transformed) -> Iterator[Difference]:
    made = {name for planner in expected.nests for name in planner.made}
    for name in sorted(actual.remarks - made):
        yield Difference("remarks", f"a remark says that {name} was made")
    if actual.warnings is None:
        return
    due = expected.warnings
    for name in sorted({name for name, is_certain in due.items() if is_certain} - actual.warnings):
        yield Difference("warnings", f"no warning that a loop was not {PARTICIPLES[name]}")
    for name in sorted(actual.warnings - due.keys()):
        yield Difference("warnings", f"a warning that {name} was not made")


def nearest(
    built: Prediction[LoopFacts],
    actual: Transformed,
    differing: Callable[[Prediction[LoopFacts]], list[Difference]],
) -> Prediction[LoopFacts]:
    """Among all that the documents leave to the passes, what is nearest to the observation."""
    has_fix = built.run.dialect.fixed or built.run.dialect.strict
    most = _MOST_TRIED_FOR_A_FIX if has_fix else _MOST_TRIED
    best, fewest = built, differing(built)
    serial = count()
    frontier = [(len(fewest), next(serial), built)] if built.ending == "ok" else []
    tried = {built.facts.choices.taken}
    repeats = Counter([tuple(fewest)])
    while frontier and fewest:
        current = heapq.heappop(frontier)[-1].facts
        # Only a transformation that left a remark is likely to have been a heuristic's choice.
        for choice in sorted(current.choices.offered, key=lambda c: c[0] not in actual.remarks):
            if (taken := current.choices.taken | {choice}) in tried:
                continue
            tried.add(taken)
            other = current.choosing(choice)
            miss = differing(other)
            if len(miss) < len(fewest):
                best, fewest = other, miss
            if not fewest or len(tried) > most:
                return best
            # Choices that change nothing multiply, and would use up the tries on one near miss.
            heapq.heappush(frontier, (len(miss) + repeats[tuple(miss)], next(serial), other))
            repeats[tuple(miss)] += 1
    return best
