"""Programs whose claims are true by construction, so that any other result is wrong code.

The arguments are fixed, and pointers may alias. An instruction that runs claims only what is true
of the object that it then touches. One that never runs claims what is false of it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from iroracle_conformance.areas.attachments.merging import vocabulary
from iroracle_fuzz.area import Pick
from iroracle_fuzz.areas.attachments.merging.claims import Claims, kinds_for
from iroracle_fuzz.areas.attachments.merging.generator import is_writing
from iroracle_fuzz.areas.attachments.merging.statements import (
    CONDITIONS,
    LIMIT,
    READ_ONLY,
    Address,
    Body,
    Statement,
    walk,
)

_TAGS = {"p": vocabulary.NARROW, "q": vocabulary.OTHER, "m": vocabulary.NARROW}
_SCOPES = {"p": vocabulary.SCOPES[0], "q": vocabulary.SCOPES[1]}


class World(NamedTuple):
    conditions: tuple[bool, ...]
    has_alias: bool
    """`q` points to the same object as `p`."""

    def object_at(self, at: Address) -> str:
        base = at.other if at.other and not self.conditions[0] else at.base
        return "p" if base == "q" and self.has_alias else base

    def holds(self, condition: str) -> bool:
        return self.conditions[CONDITIONS.index(condition)]


def world_for(pick: Pick, body: Body) -> World:
    # A copy between `p` and `q` must not overlap.
    copies = any(each.kind == "copy" for each in walk(body))
    conditions = tuple(pick((False, True)) for _ in CONDITIONS)
    return World(conditions, not copies and pick((True, False, True)))


def _running(body: Body, world: World) -> Iterator[Statement | None]:
    """Those that may run. None marks a return."""
    for each in body:
        yield each
        inner = (*each.otherwise, *each.body)
        if each.kind == "if":
            inner = each.body if world.holds(each.value) else each.otherwise
        elif each.kind == "exit" and not world.holds(each.value):
            continue
        found = list(_running(inner, world))
        # A loop may end before it reaches a return, and a callee returns only to here.
        yield from filter(None, found)
        if each.kind == "exit" or (each.kind == "if" and None in found):
            yield None
            return


def true_claims(pick: Pick, body: Body, world: World) -> Claims:
    running = set(filter(None, _running(body, world)))
    written = {world.object_at(each.at) for each in running if is_writing(each)}
    has_only_words = all(each.type == "i32" for each in running if each.kind == "store")
    return tuple(
        (each.slot, f", !{kind} {node}")
        for each in walk(body)
        for kind, node in _claims(pick, each, world, each in running, written, has_only_words)
        if kind in kinds_for(each._replace(at=Address(READ_ONLY))) and pick((True, True, False))
    )


def _claims(
    pick: Pick, it: Statement, world: World, runs: bool, written: set[str], has_only_words: bool
) -> Iterator[tuple[str, str]]:
    objects = {world.object_at(each) for each in (it.at, it.source)[: 1 + (it.kind == "copy")]}
    tags = {_TAGS.get(each, vocabulary.OTHER) for each in objects}
    scopes = {_SCOPES.get(each, vocabulary.FOREIGN_SCOPES[0]) for each in objects}
    others = {*_SCOPES.values(), vocabulary.FOREIGN_SCOPES[0]} - scopes
    if not runs:
        tags, scopes, others = {vocabulary.NARROW, vocabulary.OTHER} - tags, others, scopes
    if it.kind != "inlined":
        exact = [tags.pop()] * 3 if len(tags) == 1 else []
        yield "tbaa", f"!{pick([*exact, vocabulary.WIDE])}"
        for kind, listed in (("alias.scope", scopes), ("noalias", others)):
            yield kind, "!{" + ", ".join(f"!{each}" for each in sorted(listed)) + "}"
    if not runs or objects.isdisjoint((*written, "m", "n")):
        yield pick(("invariant.load", "invariant.group")), "!{}"
    # A false range only makes poison, which is harmless if it is frozen and ignored.
    if not runs or it.use == "drop":
        yield "range", f"!{{i32 {LIMIT}, i32 {2 * LIMIT}}}"
    elif has_only_words:
        yield "range", f"!{{i32 0, i32 {LIMIT << pick(range(3))}}}"
    if not runs or it.use != "drop":
        yield "noundef", "!{}"
