"""The points at which the rules of types apply. An `int` at the end is the release."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from iroracle.point import Point
from iroracle.rule import Complaint
from iroracle.types.layout import Layout, Layouts
from iroracle.types.survey import Survey
from iroracle_grammar.operations import Operand, Operation, Word
from iroracle_grammar.symbols import Global
from iroracle_grammar.types import Type

AREA = "types"


class Storage(NamedTuple):
    """A type that holds a target type, and that is laid out in memory."""

    layout: Layout
    use: str
    """An opcode such as `load`; an attribute such as `byval`; `global` or `initializer`; or, for
    the steps of a GEP, `offset` or `constant offset`."""
    symbol: str = ""
    """Of a global."""


class Marked(NamedTuple):
    """One `elementtype` attribute."""

    element: Type
    position: str
    """`functions`, `return values` or `parameters`, as LLVM's messages have it."""
    operand: Operand
    """What it is on, with its other attributes. For a function, this is void."""
    callee: str
    """`@name`, `asm`, or for an indirect call anything else."""
    is_call: bool
    is_variadic: bool
    """It is beyond the parameters of the function's type."""
    is_typed: bool
    """The release reads the module's pointers as typed ones."""
    release: int


class Printed(NamedTuple):
    """What a tool is asked to print."""

    is_valid: bool
    has_struct_parameter: bool = False
    """A target type has a named struct as a parameter."""
    has_unnamed_parameter: bool = False
    """One has a struct such as `%0` anywhere in its parameters."""
    may_fold_to_zero: bool = False
    """It was optimised, and reads a target type without `zeroinitializer` from a zero."""


# How types are written. Where an answer may be true, that lets it pass without further checks.
spelling: Point[[str, int], Complaint | bool] = Point(AREA, stops=True)
"""A keyword that the module has, which narrows it: `target`, `opaque` or `elementtype`."""
on_target_type: Point[[Type], Complaint] = Point(AREA, stops=True)
"""Each one that the module has, once."""
on_structs: Point[[Survey], Complaint] = Point(AREA)
on_types: Point[[Sequence[Type], Survey], Complaint] = Point(AREA)
"""All that are written in one statement, or the body of a struct."""

# What is done with them. These are asked about what mentions a target type.
on_constant: Point[[Operand, Layouts], Complaint] = Point(AREA)
"""One that is no constant expression, and whose type holds a target type."""
on_attribute: Point[[Word], Complaint] = Point(AREA)
"""Of a parameter, argument or result whose type holds a target type."""
storing: Point[[Storage, int], Complaint] = Point(AREA, stops=True)
"""Narrowed by the use."""
on_operand: Point[[Operation, int, Layouts], Complaint] = Point(AREA)
"""An operation and the position of one operand. Casts, calls and globals do not come here."""
operating: Point[[Operation, Layouts], Complaint] = Point(AREA)
"""Narrowed by the opcode."""
indexing: Point[[Operation, Layouts], Complaint] = Point(AREA)
"""An operation that has had no complaint."""
matching: Point[[str, Type, Type], Complaint] = Point(AREA)
"""An opcode or a local, the type that is given there, and the one that is expected."""
passing: Point[[Type, str, int], Complaint] = Point(AREA)
"""A type in a `phi`; or as the `parameter`, `argument`, `result` or `indirect` result of a function
that is no intrinsic."""

# `elementtype`, in this order.
positioning: Point[[Marked], Complaint | bool] = Point(AREA, stops=True)
permitting: Point[[Marked], Complaint | bool] = Point(AREA, stops=True)
marking: Point[[Marked], Complaint] = Point(AREA, stops=True)
on_argument: Point[[Operation, int, int], Complaint] = Point(AREA)
"""A call and the position of one argument, with or without the attribute."""
calling: Point[[Operation, Mapping[str, Operation], int], Complaint] = Point(AREA)
"""A call, and the calls of its function that were read, by the symbols of their results."""

# What the tools owe.
comparing: Point[[Global, Global], Complaint] = Point(AREA)
"""A declaration in a link, and the definition or the declaration that says the most."""
remapping: Point[[Type, Callable[[Type], Type], int], Type] = Point(AREA)
"""A target type of an input, and what gives the linked module's type for any other."""
distinguishing: Point[[Type, Type], bool] = Point(AREA)
"""Whether two target types keep the structs that hold them from merging."""
accessing: Point[[Layout, Survey], None] = Point(AREA)
"""What a load or a store moves, in a module that is optimised."""
after_passes: Point[[Survey], Mapping[str, str]] = Point(AREA)
"""The type of each external symbol that has a target type."""
printing: Point[[Printed], str] = Point(AREA)
"""What the same release says as it reads that."""

OF_THE_PARSER = (spelling, on_types, on_constant, positioning)
"""LLVM checks these in every input of a link. Its verifier sees only what is linked."""
