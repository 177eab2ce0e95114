"""The points at which the verifier's rules for attachments and named metadata apply.

A complaint's `subjects` are the operands at fault, which tells a deviation whether one is null.
"""

from collections.abc import Sequence
from typing import NamedTuple

from iroracle.attachments.type_graph import Field, Step, Tag
from iroracle.dialect import Dialect
from iroracle.point import Point
from iroracle.rule import Complaint
from iroracle_grammar.module import Module
from iroracle_grammar.types import VOID, Type
from iroracle_grammar.values import Int, Metadata, Node

AREA = "attachments"


class Shape(NamedTuple):
    """What the rules of one kind need to know of an instruction. The rest has its default."""

    opcode: str
    type: Type = VOID
    """Of its value, or of the value that it stores."""
    successors: int = 0
    may_access_memory: bool = True
    """False for a call whose attributes rule that out."""


class Site(NamedTuple):
    """An attachment. Equal sites get the same answers, so each is checked once."""

    kind: str
    node: Node
    shape: Shape
    release: int

    @property
    def operands(self) -> tuple[Metadata, ...]:
        return self.node.operands


class Interval(NamedTuple):
    """From `low` up to but without `high`. It may wrap."""

    low: Int
    high: Int


parsing: Point[[Node, int], Node] = Point(AREA)
"""An attached node as it is written, and the release. Narrowed by the kind."""

# Each of these is narrowed by the kind.
placing: Point[[Site], Complaint] = Point(AREA, stops=True)
"""After a complaint here, LLVM looks at no more of the instruction's attachments."""
on_site: Point[[Site], Complaint] = Point(AREA, stops=True)
on_limits: Point[[Metadata, Metadata, Site], Complaint] = Point(AREA, stops=True)
"""Each pair of operands in a list of intervals."""
on_interval: Point[[Interval], Complaint] = Point(AREA, stops=True)
beside_interval: Point[[Interval, Interval, bool], Complaint] = Point(AREA, stops=True)
"""An interval, one that comes before it, and whether that is the one just before it."""
in_scope_list: Point[[Metadata], Complaint] = Point(AREA, stops=True)
on_scope: Point[[Node], Complaint] = Point(AREA, stops=True)
on_domain: Point[[Node], Complaint] = Point(AREA, stops=True)

on_profile: Point[[Site], Complaint] = Point(AREA, stops=True)
"""Narrowed by the profile's name."""
on_function_profiles: Point[[Sequence[Node], bool], Complaint] = Point(AREA, stops=True)
"""The `!prof` nodes of a function, and whether it is a definition."""
on_function_profile: Point[[Node, int], Complaint] = Point(AREA, stops=True)
"""One of those, and the release."""

# An access tag, and then the path from its base type to its access type.
on_tag: Point[[Tag], Complaint] = Point(AREA, stops=True)
on_type: Point[[Step], Complaint | bool] = Point(AREA, stops=True)
"""A type node on the path. If the answer is true, the path is not followed any further."""
on_field: Point[[Field], Complaint] = Point(AREA, stops=True)
on_step: Point[[Step, Node | None], Complaint] = Point(AREA, stops=True)
"""A step to a sound type node, and the tag's access type."""
descending: Point[[Step], Complaint] = Point(AREA, stops=True)
revisiting: Point[[Step, set[Node]], Complaint] = Point(AREA, stops=True)
"""A step, and the type nodes that the path has been through."""
reusing: Point[[Step, bool], bool] = Point(AREA)
"""A step to a type node that was first met under a tag of the other format, and whether it was
sound then."""
ending: Point[[Tag, set[Node]], Complaint] = Point(AREA, stops=True)
"""A tag, and the type nodes on its whole path."""

refusing: Point[[Module, Dialect], None] = Point(AREA)
"""A module in which the verifier has found a fault."""

# Named metadata, narrowed by the name.
on_list: Point[[Sequence[Node]], Complaint] = Point(AREA, stops=True)
on_entry: Point[[Node, str], Complaint] = Point(AREA, stops=True)
joining: Point[[Sequence[Node], Sequence[Sequence[Node]]], Sequence[Node]] = Point(AREA)
"""The linked module's entries as the rules before have left them, and those of each input."""
