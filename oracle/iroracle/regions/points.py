"""The points at which the rules of regions apply. An `int` among the arguments is the release."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from iroracle.point import Point
from iroracle.regions.body import Site
from iroracle.regions.model import Clause, Exit, Region
from iroracle.regions.vocabulary import Role
from iroracle.rule import Complaint
from iroracle_grammar.operations import Operand, Operation

AREA = "regions"


class MarkerUse(NamedTuple):
    name: str
    how: str
    """`define`, `address`, or the opcode of the instruction that calls it."""
    is_declared: bool


class Tagged(NamedTuple):
    """One bundle of a call."""

    tag: str
    operands: Sequence[Operand]
    site: Site
    earlier: int
    """How many bundles of the call have this tag and come before it."""


class Paths(NamedTuple):
    """Where control can go from an entry without passing its exit. Each names a block, or none."""

    leaves: str | None = None
    """It returns or unwinds there, or joins code that comes after the region."""
    enters_again: str | None = None
    """It branches back to the entry from there."""
    comes_back: str | None = None
    """That block of the region is also reached from after the exit."""
    dead_end: str | None = None
    """It ends in `unreachable` there."""


class Change(NamedTuple):
    """What was seen of a module before and after a pass or a link. By default, nothing changed."""

    guards: frozenset[str]
    """The attributes that every marker had."""
    markers: tuple[Counter[Any], Counter[Any]] = (Counter(), Counter())
    """How many calls there are of each."""
    traces: tuple[str, str] = ("", "")
    """A hash of the markers that ran, and of their operands."""


class Promise(NamedTuple):
    what: str
    breach: str | None
    """How the change breaks it, if it does."""


class Damage(NamedTuple):
    """What a pass did to a module whose regions it left ill formed."""

    by: str
    effect: Literal["deletes", "duplicates", "fuses"]
    guards: frozenset[str]
    """The attributes that every marker had."""
    release: int


# What every LLVM checks.
on_operation: Point[[Operation], Complaint] = Point(AREA)
"""An instruction, global or type definition that may have the type `token` in it."""
on_signature: Point[[str | None, Operation, int], Complaint] = Point(AREA)
"""A function with a token or metadata in its type, and its name; or an indirect call, and None."""
mentioning_marker: Point[[MarkerUse, int], Complaint] = Point(AREA)
calling: Point[[Site], Complaint] = Point(AREA)
"""A call of a marker, or one that has tokens, metadata or bundles."""
on_bundle: Point[[Tagged, int], Complaint] = Point(AREA)
"""Narrowed by the tag."""
using: Point[[Operand, Site], Complaint] = Point(AREA)
"""A token that is an argument, any argument of a marker, or an operand of a bundle."""

# What the proposal adds. Only markers that can run are looked at.
on_marker: Point[[Site], Complaint] = Point(AREA)
"""After a complaint here, the marker is not read."""
naming: Point[[Operand, Site], Complaint] = Point(AREA)
"""An argument that stands where the name of a directive or clause does."""
on_clause: Point[[Clause, Role], Complaint] = Point(AREA)
"""A directive or a clause of the intrinsic form, and the role of its marker, which narrows it."""
on_non_pod: Point[[Sequence[Operand]], Complaint] = Point(AREA)
"""What follows the mark of a non-POD variable, up to three operands."""
qualifying: Point[[str, Region | None], Complaint] = Point(AREA)
"""A qualifier's name, and the region that began last with no effect since, in this block."""
ending: Point[[Operand | str, Region | None], Complaint] = Point(AREA)
"""An exit's token or an end directive's name, and the region that it was paired with."""
on_region: Point[[Region], Complaint] = Point(AREA)
on_exit: Point[[Region, Exit], Complaint] = Point(AREA)
on_paths: Point[[Region, Paths], Complaint] = Point(AREA, stops=True)
"""A region whose entry dominates its one exit."""
closing: Point[[Region, Region], Complaint] = Point(AREA)
"""A region, and the innermost one that is open as control reaches its exit."""
stripping: Point[[Site], Complaint] = Point(AREA)
"""Each instruction of a function that is to lose its markers."""

# What passes do. The suite and the fuzzer ask these about a real tool's output.
after_pass: Point[[Change], Promise] = Point(AREA)
on_damage: Point[[Damage], bool] = Point(AREA)
