"""The points at which the rules of the attribute apply."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from iroracle.implements.linking import Linked
from iroracle.implements.model import Entity
from iroracle.point import Point
from iroracle.rule import Complaint
from iroracle_grammar.names import Mention
from iroracle_grammar.statements import Statement

AREA = "implements"


class Use(NamedTuple):
    user: Entity | None
    """None in metadata."""
    mention: Mention
    context: str
    """`block`, `used`, `metadata`, or the kind of its user."""


# What is well formed.
on_global: Point[[Entity], Complaint] = Point(AREA)
on_attribute: Point[[Entity, Sequence[str | None]], Complaint] = Point(AREA)
"""A function, and each value that it gives the attribute. None is one that is not a string."""
stating: Point[[Entity], Complaint] = Point(AREA)
"""A function whose attribute is sound. After a complaint, it is not compared."""
comparing: Point[[Entity, Entity | None], Complaint] = Point(AREA, stops=True)
"""A function, and its specification in its own module or in the link, if there is one."""
on_implementation: Point[[Entity, Entity], Complaint] = Point(AREA)
"""An implementation, and the first one of its name. Copies of a function count once."""
on_chain: Point[[Sequence[Entity]], Complaint] = Point(AREA)
"""Functions that each implement the next. The chain ends, or comes to one that was seen."""

# What the linker and the passes do.
linking_attribute: Point[[Entity, Linked], Complaint] = Point(AREA)
"""Each declaration and definition that has the attribute."""
linking: Point[[Entity, Linked, bool], Complaint] = Point(AREA)
"""Each implementation, and whether this is a whole link. If not, any module may yet join."""
keeping: Point[[Entity, Container[Entity]], str] = Point(AREA)
"""Which name a function implements, after a tool has kept only those."""
optimizing: Point[[Entity, Entity | None], bool] = Point(AREA)
"""A function and its specification, in a module that -O2 left with signatures that differ."""

# The reference transformation.
limiting: Point[[Sequence[Entity], Container[Entity], int], Sequence[Entity]] = Point(AREA)
"""The implementations, those that have a use to take, and the limit."""
redirecting: Point[[str, Mapping[str, Entity]], Entity] = Point(AREA)
"""Where a use of this name goes, given the implementation of each."""
sparing: Point[[Use, Entity], bool] = Point(AREA)
"""Whether a use stays, although it could go to this implementation."""
changing: Point[[str, Statement], Complaint] = Point(AREA)
"""A name whose uses change, and an instruction or `uselistorder` that has it."""
