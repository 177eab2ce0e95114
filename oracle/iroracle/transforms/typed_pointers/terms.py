"""Types whose pointees may be unknown, and their unification."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from iroracle_grammar.types import Type, integer, opaque_pointer, pointer_to

BYTE = integer(8)
# A pointee beyond these becomes i8. Without them a chain of n loads would print n * n stars, and
# function types that take each other would double in length at each step.
DEEPEST = 200
LONGEST = 4000


class Unknown:
    """A pointee. Those that are equated form a tree, whose root holds what is known of them."""

    __slots__ = ("known", "parent", "rank")

    def __init__(self) -> None:
        self.parent: Unknown | None = None
        self.rank = 0
        self.known: Shape | None = None

    def root(self) -> Unknown:
        each = self
        while each.parent:
            each = each.parent
        return each


class Shape(NamedTuple):
    """A written type, with a term for each member. A pointer's one member is its pointee."""

    type: Type
    members: tuple[Term, ...] = ()

    @property
    def parts(self) -> tuple[Shape, ...]:
        """The members of anything but a pointer."""
        return self.members  # type: ignore[return-value]


Term: TypeAlias = Shape | Unknown


def pointer(pointee: Term, space: int = 0) -> Shape:
    return Shape(opaque_pointer(space), (pointee,))


def known(term: Term) -> Shape | None:
    return term.root().known if isinstance(term, Unknown) else term


class Shapes:
    """Makes shapes of written types. One without a `ptr` is made once."""

    def __init__(self) -> None:
        self._complete: dict[str, Shape] = {}

    def fresh(self, type_: Type) -> Shape:
        if type_.kind == "pointer" and not type_.members:
            return Shape(type_, (Unknown(),))
        if shape := self._complete.get(type_.typed):
            return shape
        members = () if type_.kind == "target" else type_.members
        shape = Shape(type_, tuple([self.fresh(each) for each in members]))
        if all(each.typed in self._complete for each in members):
            self._complete[type_.typed] = shape
        return shape


def unify(first: Term, second: Term) -> bool:
    """Make the two the same, or change nothing. A pointee may come to hold itself."""
    trail: list[tuple[Unknown, int, Shape | None]] = []
    pending = [(first, second, 0)]
    while pending:
        one, other, depth = pending.pop()
        left, right = known(one), known(other)
        if not _join(one, other, trail) or not left or not right or left is right:
            continue
        if left.type.opaque != right.type.opaque or depth > DEEPEST:
            for each, rank, shape in reversed(trail):
                each.parent, each.rank, each.known = None, rank, shape
            return False
        depth += left.type.kind == "pointer"
        pending += [(a, b, depth) for a, b in zip(left.members, right.members, strict=True)]
    return True


def _join(one: Term, other: Term, trail: list[tuple[Unknown, int, Shape | None]]) -> bool:
    """False if they are one already."""
    roots = [each.root() for each in (one, other) if isinstance(each, Unknown)]
    shape = known(one) or known(other)
    trail += [(each, each.rank, each.known) for each in roots]
    if len(roots) == 2:
        low, high = roots if roots[0].rank < roots[1].rank else roots[::-1]
        if low is high:
            return False
        low.parent, high.known = high, shape
        high.rank += low.rank == high.rank
    elif roots and not roots[0].known:
        roots[0].known = shape
    return True


class Solution:
    """Turns terms into types, once nothing more is unified."""

    def __init__(self, stand_ins: dict[str, Type]) -> None:
        """`stand_ins` gives the type that is printed for each target type."""
        self._stand_ins = stand_ins
        self._pointees: dict[Unknown, Type] = {}
        self._shapes: dict[int, tuple[Shape, Type]] = {}

    def type_of(self, term: Term) -> Type:
        if isinstance(term, Unknown):
            root = term.root()
            if root not in self._pointees:
                self._solve(root)
            return self._pointees[root]
        if not term.members:
            return self._stand_ins.get(term.type.typed, term.type)
        if term.type.kind == "pointer":
            return pointer_to(self.type_of(term.members[0]), term.type.size)
        if id(term) not in self._shapes:
            members = [self.type_of(each) for each in term.members]
            self._shapes[id(term)] = term, term.type.with_members(members)
        return self._shapes[id(term)][1]

    def _solve(self, start: Unknown) -> None:
        """Depth first, without recursion. A cycle is cut by making one of its pointees i8."""
        solved, open_ = self._pointees, {start}
        path = [(start, _unknowns(start.known))]
        while path:
            current, needed = path[-1]
            following = next((each for each in needed if each not in solved), None)
            if following in open_:
                solved[following] = BYTE
            elif following:
                open_.add(following)
                path.append((following, _unknowns(following.known)))
            else:
                path.pop()
                if current not in solved:
                    type_ = self.type_of(current.known) if current.known else BYTE
                    is_modest = type_.depth <= DEEPEST and len(type_.typed) <= LONGEST
                    solved[current] = type_ if is_modest else BYTE


def _unknowns(shape: Shape | None) -> Iterator[Unknown]:
    pending: list[Term] = [shape] if shape else []
    while pending:
        each = pending.pop()
        if isinstance(each, Unknown):
            yield each.root()
        else:
            pending += each.members
