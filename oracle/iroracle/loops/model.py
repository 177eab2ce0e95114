"""Loop attributes, and the loops that transformations leave."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from iroracle.loops.vocabulary import BARE_SWITCHES_SINCE, PREFIX, SWITCHES
from iroracle.sources import langref, transform_metadata
from iroracle_grammar.attachments import Placed, PlacedNode
from iroracle_grammar.printer import integer_text, leaf
from iroracle_grammar.strings import quote
from iroracle_grammar.values import Int

LOOP = langref("llvm-loop")
STRUCTURE = transform_metadata("transformation-metadata-structure")
# Followups may share and contain each other, so their text is cut.
_DEEPEST_SPELT = 3
_MOST_SPELT = 12
_BARE_SWITCHES = {
    f"{PREFIX}{name}.{word}": (f"{name}.enable", (Int(1, bit),))
    for name in SWITCHES
    for bit, word in enumerate(("disable", "enable"))
}


class Attribute(NamedTuple):
    name: str
    """Without `llvm.loop.`. A name that lacks that prefix is in quotes."""
    operands: tuple[Placed, ...] = ()
    node: PlacedNode | None = None
    """None if a pass added it."""

    @classmethod
    def read(cls, value: Placed) -> Attribute | None:
        """A bare switch of LLVM 24 is read as the `.enable` with an i1 that it stands for."""
        if not isinstance(value, PlacedNode) or value.kind or not value.operands:
            return None
        name, operands = value.operands[0], value.operands[1:]
        if not isinstance(name, str):
            return None
        if not operands and name in _BARE_SWITCHES and value.release >= BARE_SWITCHES_SINCE:
            return cls(*_BARE_SWITCHES[name], value)
        return cls(_short(name), operands, value)

    @property
    def written_name(self) -> str:
        return _short(str(self.node.operands[0])) if self.node else self.name

    @property
    def is_bare_disable(self) -> bool:
        return self.name.endswith(".enable") and self.written_name != self.name

    @property
    def number(self) -> int | None:
        """The first operand as passes read it: its low 32 bits."""
        first = self.operands[0] if self.operands else None
        return first.bits & 0xFFFFFFFF if isinstance(first, Int) else None

    def text(self, depth: int = _DEEPEST_SPELT) -> str:
        if ".followup" not in self.name:
            written = self.node.operands[1:] if self.node else self.operands
            return " ".join([self.written_name, *map(_operand_text, written[:_MOST_SPELT])])
        if not depth:
            return f"{self.name}(...)"
        inside = [each.text(depth - 1) for each in Attributes.read(self.operands[:_MOST_SPELT])]
        return f"{self.name}({', '.join(inside + ['...'] * (len(self.operands) > _MOST_SPELT))})"


@lru_cache(maxsize=1024)
def _short(name: str) -> str:
    return quote(name[len(PREFIX) :])[1:-1] if name.startswith(PREFIX) else quote(name)


def _operand_text(value: Placed) -> str:
    if isinstance(value, PlacedNode):
        return "!{...}" if value.kind or value.operands else "!{}"
    return integer_text(value) if isinstance(value, Int) else leaf(value)


class Attributes(tuple[Attribute, ...]):
    """In order. Where a name is repeated, the first counts unless a rule says otherwise."""

    @classmethod
    def read(cls, values: Iterable[Placed]) -> Attributes:
        return cls(filter(None, map(Attribute.read, values)))

    def first(self, name: str) -> Attribute | None:
        return next((each for each in self if each.name == name), None)

    def number(self, name: str) -> int | None:
        found = self.first(name)
        return found.number if found else None

    def bit(self, name: str) -> bool | None:
        """None if it is absent. Without an operand it is true."""
        found = self.first(name)
        return None if found is None else len(found.operands) != 1 or found.number != 0

    def has_any(self, prefix: str) -> bool:
        return any(each.name.startswith(prefix) for each in self)

    def without(self, *prefixes: str) -> Attributes:
        return Attributes(each for each in self if not each.name.startswith(prefixes))

    def plus(self, *added: Attribute) -> Attributes:
        return Attributes((*self, *added))

    def followup(self, transformation: str, role: str) -> Attributes | None:
        """`followup_all`, then the role's own. None if there is neither; an empty one counts."""
        names = [f"{transformation}.followup_{each}" for each in dict.fromkeys(("all", role))]
        lists = list(filter(None, map(self.first, names)))
        return Attributes.read(v for each in lists for v in each.operands) if lists else None

    def texts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.text() for each in self))


def is_loop_id(value: Placed) -> bool:
    return isinstance(value, PlacedNode) and not value.kind and value.operands[:1] == (value,)


def either(followup: Attributes | None, default: Attributes) -> Attributes:
    return default if followup is None else followup


class Request(NamedTuple):
    """What a loop's attributes ask of one transformation."""

    mode: Literal["forced", "hinted", "disabled", "heuristic"]
    """A hinted transformation is made where it can be, but gives no warning otherwise."""
    because: Attribute | None = None

    @property
    def is_asked(self) -> bool:
        return self.mode in ("forced", "hinted")


Trips = int | Literal["runtime", "unknown"]
Part = Literal["whole", "sequential", "coincident"]
Amount = int | Literal["fully", "some", "not"]
"""Of unrolling. `some` is a factor that a heuristic picks."""


class Duties(NamedTuple):
    """What a pass must keep so that a loop's result stays the same, and what it fails to keep."""

    owed: frozenset[str]
    broken: frozenset[str] = frozenset()

    def breaking(self, duty: str) -> Duties:
        return self._replace(broken=self.broken | (self.owed & {duty}))


class Version(NamedTuple):
    """A loop as written, or one of those that transformations made of it."""

    attributes: Attributes
    trips: Trips = "unknown"
    cannot: frozenset[str] = frozenset()
    """The transformations that would be illegal."""
    traits: frozenset[str] = frozenset()
    roles: tuple[str, ...] = ()
    """How it came about, such as `vectorized` and then `remainder`."""
    copies: int = 1
    """Of the body."""
    is_multiplied: bool = False
    """A heuristic picks a further factor for `copies`."""
    width: int | None = 1
    """None if a heuristic picks it."""
    part: Part = "whole"
    is_certain: bool = True
    """Otherwise the pass may not need this loop."""
    done: frozenset[str] = frozenset()
    """The transformations that made it and left their request on it."""
    refusals: tuple[tuple[str, Attribute, str], ...] = ()
    """Each transformation that was not made, with the request for it and the reason."""

    def becomes(
        self,
        role: str,
        attributes: Attributes | None,
        *,
        times: int | None = 1,
        is_certain: bool = True,
        trips: Trips | None = None,
    ) -> Version:
        return self._replace(
            attributes=attributes or Attributes(),
            roles=(*self.roles, role),
            copies=self.copies * (times or 1),
            is_multiplied=self.is_multiplied or times is None,
            is_certain=self.is_certain and is_certain,
            trips=trips or ("runtime" if self.trips == "runtime" else "unknown"),
            # An earlier pass refused an inherited request, but never saw one from a followup.
            refusals=tuple(each for each in self.refusals if each[1] in (attributes or ())),
        )

    def refusing(self, transformation: str, request: Attribute | None, why: str) -> Version:
        if not request:
            return self
        return self._replace(refusals=(*self.refusals, (transformation, request, why)))

    def text(self) -> str:
        """Such as `vectorized, unrolled: 8 copies, width 4 [unroll.disable]`."""
        factors = [str(self.copies)] * (self.copies > 1) + ["N"] * self.is_multiplied
        facts = [
            f"{' x '.join(factors)} copies" if factors else "",
            f"width {self.width or 'N'}" if self.width != 1 else "",
        ]
        head = ", ".join(self.roles) or "unchanged"
        head += "" if self.is_certain else " (if needed)"
        head += ": " + ", ".join(filter(None, facts)) if any(facts) else ""
        return f"{head} [{', '.join(self.attributes.texts())}]"


class Choices:
    """The points where the documents leave it to a pass. Those not in `taken` go the usual way."""

    def __init__(self, taken: frozenset[tuple[object, ...]] = frozenset()) -> None:
        self.taken = taken
        self.offered: list[tuple[object, ...]] = []
        self.at: tuple[object, ...] = ()
        """The transformation and loop that are being planned."""

    def take(self, what: str) -> bool:
        self.offered.append((*self.at, what))
        return self.offered[-1] in self.taken
