"""A region, whichever form it is written in."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from iroracle.regions.body import Site
from iroracle_grammar.operations import Operand
from iroracle_grammar.strings import quote


class NonPod(NamedTuple):
    """A variable that must be constructed and destroyed."""

    variable: Operand
    constructor: Operand
    destructor: Operand


class Clause(NamedTuple):
    name: str
    items: tuple[Operand | NonPod, ...] = ()

    @property
    def operands(self) -> list[Operand]:
        return [
            operand
            for item in self.items
            for operand in (item if isinstance(item, NonPod) else (item,))
        ]


class Exit(NamedTuple):
    site: Site
    name: str | None
    """None if it does not say what it ends."""


@dataclass(eq=False)
class Region:
    entry: Site
    directive: Clause
    """Its name is empty if the entry has none. Only in the token form has it operands."""
    clauses: list[Clause] = field(default_factory=list)
    qualifiers: list[Site] = field(default_factory=list)
    """In the intrinsic form, the calls that hold the clauses."""
    exits: list[Exit] = field(default_factory=list)
    is_sound: bool = True
    """If not, it has no extent: no blocks, and no regions inside it."""
    parent: Region | None = None
    own_blocks: set[str] = field(default_factory=set)
    """The blocks in which it is the innermost open region at some point."""

    @property
    def form(self) -> str:
        return "token" if self.entry.role == "entry" else "intrinsic"

    @property
    def exit(self) -> Site:
        return self.exits[0].site

    def __str__(self) -> str:
        name = self.directive.name
        return f"the region {quote(name[:80]) + ' ' if name else ''}of line {self.entry.place.line}"


def joined(clauses: Iterable[Clause]) -> list[Clause]:
    """The token form gives each non-POD variable a bundle of its own. This puts them together."""
    groups: list[tuple[str, list[Operand | NonPod]]] = []
    for name, items in clauses:
        last = groups[-1][1] if groups and groups[-1][0] == name else []
        if last and items and (isinstance(last[-1], NonPod) or isinstance(items[0], NonPod)):
            last += items
        else:
            groups.append((name, list(items)))
    return [Clause(name, tuple(items)) for name, items in groups]
