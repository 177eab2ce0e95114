"""Attachments for a function that is only traced. They differ, so each can be told from another.

None contradicts another on any path, since a pass may do anything with undefined behaviour. The
types form one chain, no `noalias` names a scope that is in use, and every range holds every value.
"""

from collections.abc import Sequence
from functools import lru_cache

from iroracle_conformance.areas.attachments.merging import vocabulary
from iroracle_conformance.areas.attachments.merging.sites import OF_POINTERS
from iroracle_conformance.areas.attachments.merging.vocabulary import VALUES
from iroracle_fuzz.area import Pick
from iroracle_fuzz.areas.attachments.merging.statements import (
    LIMIT,
    READ_ONLY,
    Body,
    Statement,
    walk,
)

Claims = tuple[tuple[int, str], ...]
"""Each is a slot and one attachment, with its comma."""
_ALIASING = ("tbaa", "alias.scope", "noalias")
_OF_MEMORY = (*_ALIASING, "noalias.addrspace", "mmra")
_CHAIN = (vocabulary.ANY, vocabulary.WIDE, vocabulary.NARROW, vocabulary.FIELD)
_NODES: dict[str, Sequence[str]] = {
    **{kind: list(filter(None, each)) for kind, each in VALUES.items()},
    "range": [f"!{{i32 {low}, i32 {LIMIT << n}}}" for n in range(3) for low in (0, -8)],
    "tbaa": [f"!{each}" for each in _CHAIN],
    "tbaa.struct": [vocabulary.fields(a, b) for a in _CHAIN[1:3] for b in _CHAIN[1:3]],
    "callees": [VALUES["callees"].weak, VALUES["callees"].strong],
}
_WRITTEN = {kind: [f", !{kind} {each}" for each in nodes] for kind, nodes in _NODES.items()}


def kinds_for(it: Statement) -> tuple[str, ...]:
    """Those that the verifier allows, and that can be true."""
    of_value = {"i32": ("range",), "float": ("fpmath",)}.get(it.type, ())
    match it.kind:
        case "load":
            is_constant = {*it.at[::2]} <= {READ_ONLY, ""}
            own = {"i32": of_value, "ptr": OF_POINTERS[:-1]}.get(it.type, ())
            return (
                *_OF_MEMORY,
                "noundef",
                *own,
                *("invariant.load", "invariant.group") * is_constant,
            )
        case "store":
            return (*_OF_MEMORY, *("captures",) * (it.type == "ptr"))
        case "rmw":
            return _OF_MEMORY
        case "copy" | "fill":
            return (*_ALIASING, *("tbaa.struct",) * (it.kind == "copy" and it.value == "8"))
        case "read" | "any":
            return (*of_value, *_ALIASING)
        case "inlined":
            return ("range", "alias.scope", "noalias")
        case "indirect":
            return ("range", "callees")
    return of_value if it.kind in ("pure", "fdiv") else ()


@lru_cache(maxsize=64)
def _slots_by_kind(body: Body) -> list[tuple[list[int], list[str]]]:
    slots: dict[str, list[int]] = {}
    for each in walk(body):
        for kind in kinds_for(each):
            slots.setdefault(kind, []).append(each.slot)
    # What is particular to this code is likelier than what any access can have.
    likelihood = {kind: 1 if kind in _OF_MEMORY[1:] else 2 for kind in slots}
    return [(slots[kind], _WRITTEN[kind]) for kind in slots for _ in range(likelihood[kind])]


def claims_for(pick: Pick, body: Body) -> Claims:
    """One or two kinds, each on most of the instructions that can have it."""
    if not (kinds := _slots_by_kind(body)):
        return ()
    chosen = {written[0]: (slots, written) for slots, written in (pick(kinds) for _ in range(2))}
    return tuple(
        (slot, attachment)
        for slots, written in chosen.values()
        for slot in slots
        if (attachment := pick([*written, ""]))
    )
