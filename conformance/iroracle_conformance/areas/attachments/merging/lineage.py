"""Which instructions from before a pass each one after it stands for. It knows nothing of passes.

Both shapes run down the same paths. A survivor stands for whatever touched the same bytes on a
path, or gave the same value there.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from iroracle.attachments.merging.model import (
    ANY_BYTE,
    Bearer,
    Original,
    Relation,
    Stand,
    Subject,
    Survivor,
)
from iroracle_conformance.areas.attachments.merging.code import read_code
from iroracle_conformance.areas.attachments.merging.layout import Untraceable
from iroracle_conformance.areas.attachments.merging.tracing import (
    CONTROL,
    Access,
    Event,
    Path,
    Trace,
    paths,
    slot_of,
    trace,
)

Matched = dict[int, int]
"""Events from before the pass, each with the offset in it of the byte in question."""
_COPIES = ("copy", "fill")
# A copy may claim something else of each field, so it is looked at every so many bytes.
_FIELD = 4


class Lineage(NamedTuple):
    survivors: Sequence[Survivor]
    has_fired: bool
    """The pass merged, moved or replaced an instruction that can have claims."""
    has_same_effect: bool


class _Part(NamedTuple):
    """A Stand, before its relation is known."""

    ran: tuple[Original, ...]
    used: tuple[Original, ...]
    offset: int
    is_on_stack: bool
    is_one_of_several: bool
    """Other bytes or lanes of the survivor stand for other instructions."""


@lru_cache(maxsize=512)
def lineage(before: str, after: str) -> Lineage | str:
    """Text says what cannot be followed."""
    try:
        ways, old, old_counts = _traced(before)
        code = read_code(after) if after != before else None
        new = [trace(code, each, is_after=True) for each in ways] if code else old
    except Untraceable as what:
        return str(what)
    parts: dict[tuple[int, str, str], dict[Subject, dict[_Part, None]]] = {}
    # Many paths differ only in a condition that they never reach.
    for was, now in {
        (_course(a), _course(b)): (a, b) for a, b in zip(old, new, strict=True)
    }.values():
        for number, event in enumerate(now.events):
            found = parts.setdefault(event[:3], {"access": {}, "value": {}, "use": {}})
            for subject, part in _parts(number, was, now):
                found[subject][part] = None
    survivors = [
        _survivor(line, _bearer(opcode, name, before, after), found)
        for (line, opcode, name), found in parts.items()
    ]
    has_same_effect = all(was.effect == now.effect for was, now in zip(old, new, strict=True))
    return Lineage(survivors, _counts(new) != old_counts, has_same_effect)


@lru_cache(maxsize=64)
def _traced(shape: str) -> tuple[list[Path], list[Trace], object]:
    code = read_code(shape)
    ways = list(paths(code))
    traces = [trace(code, each) for each in ways]
    return ways, traces, _counts(traces)


def _course(traced: Trace) -> Hashable:
    return *(
        (each.line, each.accesses, each.values) for each in traced.events
    ), *traced.uses.items()


def _counts(traces: Sequence[Trace]) -> object:
    """How many instructions there are, and what runs on each path."""

    def outline(event: Event) -> object:
        spans = [each[:2] for each in event.accesses]
        return event.opcode, len(event.callers), *(each.opaque for each in event.types), *spans

    lines = {event.line for each in traces for event in each.events}
    return len(lines), [Counter(map(outline, each.events)) for each in traces]


def _parts(number: int, was: Trace, now: Trace) -> Iterator[tuple[Subject, _Part]]:
    event = now.events[number]
    touched, valued = _matches(event, was)
    is_on_stack = event.opcode != "call" and any(slot_of(each.start) for each in event.accesses)
    uses = {was.uses.get(key) for key, sources in now.uses.items() if number in sources}

    def originals(matched: Matched) -> tuple[Original, ...]:
        return tuple({Original(was.events[n].line, at): 0 for n, at in matched.items()})

    for matched, offset in touched:
        # Unless the survivor is still in the callee, it has what the calls around it claimed.
        depth = len(event.callers)
        calls = {line: 0 for each in matched for line in was.events[each].callers[depth:]}
        is_inlined = all(was.events[each].callers[depth:] for each in matched)
        ran = (*originals(matched), *(Original(each, 0, is_inlined) for each in calls))
        is_wide = any(matched.keys().isdisjoint(other) for other, _ in touched if other)
        yield "access", _Part(ran, (), offset, is_on_stack, is_wide)
    for matched in valued:
        is_wide = any(matched.keys().isdisjoint(other) for other in valued if other)
        yield "value", _Part(ran := originals(matched), (), 0, is_on_stack, is_wide)
        # A branch on poison is undefined behaviour, which excuses any use.
        for sources in {each | was.uses[CONTROL] for each in uses if each is not None}:
            # If none reached the use, then only other lanes of the survivor do.
            if used := originals({each: 0 for each in matched if each in sources}):
                yield "use", _Part(ran, used, 0, False, is_wide)


def _matches(event: Event, was: Trace) -> tuple[list[tuple[Matched, int]], list[Matched]]:
    """For each stretch of bytes, what touched it. For each of those or each lane, what had the
    same value."""
    same = [
        {number: 0 for number, other in enumerate(was.events) if value in other.values}
        for value in event.values
    ]
    if event.opcode == "call" or not event.accesses:
        calls = [{n: 0 for n in each if was.events[n].opcode == event.opcode} for each in same]
        given = [each for access in event.accesses for each in _cells(event, access, was)]
        return [*((each, 0) for each in calls), *((each, 0) for each, _, _ in given)], same
    touched, valued = [], []
    for access in event.accesses:
        for matched, alike, at in _cells(event, access, was):
            touched.append((matched, at))
            lane = same[at * len(same) // (access.end - access.start)] if same else {}
            valued.append(alike | lane)
    return touched, valued


def _cells(event: Event, access: Access, was: Trace) -> Iterator[tuple[Matched, Matched, int]]:
    """What touched the first byte of each stretch, which of those saw the same there, and the
    byte's offset. Only a write speaks for a write, and a call only for a call."""
    start, end, is_write, content = access
    others = [
        (number, other.opcode in _COPIES, each)
        for number, other in enumerate(was.events)
        for each in other.accesses
        if content is None or (each.is_write >= is_write and each.content is not None)
    ]
    if (slot := slot_of(start)) and slot not in was.slots:
        # A slot that the pass made may be a part of any other.
        anywhere = {number: ANY_BYTE for number, _, each in others if slot_of(each.start)}
        yield anywhere, anywhere, 0
        return
    others = [each for each in others if each[2].start < end and start < each[2].end]
    cuts = {start, *(at for _, _, each in others for at in each[:2] if start < at < end)}
    if event.opcode in _COPIES or len(event.values) > 1 or any(each[1] for each in others):
        cuts.update(range(start, end, _FIELD))
    for at in sorted(cuts):
        here = [(n, each) for n, _, each in others if each.start <= at < each.end]
        alike = {n: 0 for n, each in here if _byte(each, at) == _byte(access, at)}
        yield {n: at - each.start for n, each in here}, alike, at - start


def _byte(access: Access, at: int) -> int:
    return (access.content or 0) >> (at - access.start) * 8 & 255


def _bearer(opcode: str, name: str, before: str, after: str) -> Bearer:
    is_new = name.isdecimal() or f"%{name} =" not in before
    return Bearer("copy" if opcode in _COPIES else opcode, is_new, " = phi " in after)


def _survivor(line: int, bearer: Bearer, parts: dict[Subject, dict[_Part, None]]) -> Survivor:
    stands = {
        subject: [Stand(_relation(each, found), *each[:4]) for each in found]
        for subject, found in parts.items()
    }
    everywhere = [
        {o.instruction for o in each.used or each.ran if o.offset == each.offset}
        for found in parts.values()
        for each in found
    ]
    always = sorted(set.intersection(*everywhere), key=lambda each: abs(each - line))
    return Survivor(line, bearer, stands, tuple(always))


def _relation(part: _Part, all_parts: dict[_Part, None]) -> Relation:
    here = {each.instruction for each in part.ran}
    if not here:
        return "speculated"
    if any(each.is_caller for each in part.ran):
        return "inlined"
    if part.used and len(here) > 1:
        return "dominates"
    if part.is_one_of_several:
        return "widened"
    if any(each.instruction not in here for other in all_parts for each in other.ran):
        return "either-path"
    return "dominates" if len(here) > 1 else "moved"
