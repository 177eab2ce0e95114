"""Where the marked loops are in a module, after some passes or all."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from iroracle.loops.model import Attributes
from iroracle.loops.nests import is_optnone
from iroracle_builds.auditing import marks
from iroracle_grammar.attachments import PlacedNode
from iroracle_grammar.control_flow import ControlFlow, Loop
from iroracle_grammar.functions import Function
from iroracle_grammar.module import Module

_UNGROUPED_ACCESS = re.compile(
    r"^ +(?:%\S+ = )?(load|store|(?:tail )?call void @llvm\.(mem(?:set|cpy|move)))\b"
    r"(?!.*!llvm\.access\.group)",
    re.MULTILINE,
)
_MASKING = re.compile(r"@llvm\.(?:masked|vp|get\.active\.lane\.mask)\.|%pred\.(?:load|store)")
_VECTOR_BODY = re.compile(r"vector\.body")


class Sighting(NamedTuple):
    """A loop that came from a marked one."""

    function: Function
    loop: Loop
    attributes: Attributes | None
    """None if the marked loop ID is no longer the loop's."""
    is_bare: bool
    """It has no loop ID at all, or its latches have different ones."""
    is_anothers: bool = False
    """It has the ID of another loop of the source."""

    @property
    def is_remainder(self) -> bool:
        """It is the scalar loop that the vectorizer leaves."""
        is_vectorized = self.attributes and self.attributes.bit("isvectorized")
        return bool(is_vectorized) and not _VECTOR_BODY.match(self.loop.header)

    @property
    def is_optnone(self) -> bool:
        return is_optnone(self.function)

    @property
    def is_masked(self) -> bool:
        return self._search(_MASKING) is not None

    @property
    def ungrouped_access(self) -> str | None:
        """`load`, `store` or the like, if one of them is in no access group."""
        found = self._search(_UNGROUPED_ACCESS)
        return found and (found[2] or found[1])

    def _search(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        text = self.function.module.index.masked
        blocks = (self.function.blocks[label] for label in self.loop.own_blocks)
        found = (pattern.search(text, each.start, each.terminator.end) for each in blocks)
        return next(filter(None, found), None)


class Snapshot:
    """With `only`, just the functions that hold code of those loops are read."""

    def __init__(self, module: Module, only: frozenset[int] | None = None) -> None:
        self.sightings: dict[int, list[Sighting]] = defaultdict(list)
        self.with_code: set[int] = set()
        """The loops of which some instruction is left."""
        self._masked = module.index.masked
        self._locations = marks.marked_locations(module.index.text)
        for function in module.functions:
            numbers = set(self._numbers(*function.span))
            self.with_code |= numbers
            if numbers & (only or numbers):
                for nest in ControlFlow.of(function).nests:
                    for loop in nest.nest():
                        self._add(function, loop)

    def _numbers(self, start: int, end: int) -> Iterator[int]:
        nodes = marks.DEBUG_LOCATION.findall(self._masked, start, end)
        return (self._locations[each] for each in nodes if each in self._locations)

    def _add(self, function: Function, loop: Loop) -> None:
        branches = [function.blocks[label].terminator for label in loop.latches]
        ids = list(filter(None, dict.fromkeys(each.attachment("llvm.loop") for each in branches)))
        held = {marks.number_in(each): each for each in (Attributes.read(i.operands) for i in ids)}
        for number, attributes in held.items():
            if number is not None:
                is_agreed = len(held) == 1
                seen = Sighting(function, loop, attributes if is_agreed else None, not is_agreed)
                self.sightings[number].append(seen)
        if (origin := self._origin(function, loop)) is not None and origin not in held:
            is_anothers = any(map(_has_location, ids)) or any(n is not None for n in held)
            self.sightings[origin].append(Sighting(function, loop, None, not ids, is_anothers))

    def _origin(self, function: Function, loop: Loop) -> int | None:
        """Going by the first of its branches that has a location, a latch's if possible."""
        for label in (*loop.latches, *loop.own_blocks):
            span = function.blocks[label].terminator.span
            if marks.DEBUG_LOCATION.search(self._masked, *span):
                return next(self._numbers(*span), None)
        return None


def _has_location(id: PlacedNode) -> bool:
    return any(isinstance(each, PlacedNode) and each.kind for each in id.operands)
