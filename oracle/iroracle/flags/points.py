"""The points at which the rules of module flags apply, in the order in which LLVM comes to them.

An `int` at the end of the arguments is the release, unless the point says otherwise.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Literal, NamedTuple

from iroracle.point import Point

if TYPE_CHECKING:
    from iroracle.flags.destination import Destination
    from iroracle.flags.entries import Entries
    from iroracle.flags.model import Absence, Exempt, Flag, FlagModule, Operands, Target
    from iroracle.rule import Complaint
    from iroracle.run import Run
    from iroracle_grammar.values import Int, Metadata, Node

    Seen = Mapping[Metadata, Flag]
    """The flags so far by their keys, without any Require."""

_AREA = "flags"


class Has(Enum):
    """What a module holds besides flags. It narrows a point as the key of a flag does."""

    DATA_LAYOUT = 1
    DEBUG_INFO = 2

    # Enum's own is slow.
    __hash__ = object.__hash__


class HasTriple(NamedTuple):
    """The same for a triple."""

    text: str


# Loading a module. Each point is narrowed by keys, `Has` and `HasTriple`.

parsing: Point[[FlagModule], Complaint] = Point(_AREA, stops=True)
"""A complaint here ends the tool."""
loading: Point[[FlagModule], Complaint] = Point(_AREA)
upgrading_flag: Point[[Flag, int], Flag] = Point(_AREA)
"""The flag that replaces this one."""
adding_flags: Point[[Sequence[Flag]], Sequence[Flag]] = Point(_AREA)
"""Given the flags as written, those that are added after them."""
upgrading_flags: Point[[Sequence[Flag]], Sequence[Flag]] = Point(_AREA)
"""Given the flags so far, those that replace them."""
after_upgrading_flag: Point[[Flag, Flag], Flag] = Point(_AREA)
"""Given a flag as upgraded and as written, the one that is kept. Narrowed by the old behaviour."""
after_upgrading: Point[[FlagModule, FlagModule, Run], FlagModule] = Point(_AREA)
"""Given a module as upgraded and as written, the one that is kept."""

# Verifying a module.

flag_shape: Point[[Flag, int], Complaint] = Point(_AREA, stops=True)
flag_value: Point[[Flag, int], Complaint] = Point(_AREA, stops=True)
"""A flag of sound shape. Narrowed by its behaviour."""
repeated_key: Point[[Flag, Seen], Complaint] = Point(_AREA, stops=True)
"""A well-formed flag, which is no Require, has the key of an earlier one."""
require_with_key: Point[[Flag], str] = Point(_AREA)
"""The key under which a Require is checked at `flag_with_key`, if any."""
flag_with_key: Point[[Flag, FlagModule], Complaint] = Point(_AREA)
"""A flag that has passed the points above. Narrowed by its key."""
finished_flag: Point[[Flag], Complaint] = Point(_AREA)
"""The same, once nothing more is to be linked. Narrowed by its behaviour."""
listed_flag: Point[[Flag], Complaint] = Point(_AREA)
"""A flag of three operands, whatever the points above made of it. Narrowed by its key."""
flags_together: Point[[Sequence[Flag]], Complaint] = Point(_AREA, stops=True)
"""As the next point, but a complaint here ends the verifying of flags."""
all_flags: Point[[Sequence[Flag]], Complaint] = Point(_AREA)
"""Every flag of a module, valid or not. Narrowed by their keys."""
require_in_module: Point[[Operands, Seen], Complaint] = Point(_AREA)
"""The pair of a Require, once nothing more is to be linked."""

# Linking one more module.

upgraded_input: Point[[FlagModule], None] = Point(_AREA)
"""An input that loading has changed."""
refusing_input: Point[[FlagModule, Run], bool] = Point(_AREA)
exempting_targets: Point[[str, FlagModule, int], Exempt] = Point(_AREA)
"""Given the triple so far, which of the next two points a module is spared."""
other_layout: Point[[str, Target, int], Complaint] = Point(_AREA)
other_triple: Point[[str, Target, int], Complaint] = Point(_AREA)
choosing_triple: Point[[str, Target, int], Target] = Point(_AREA)
joining: Point[[Destination, FlagModule], Complaint] = Point(_AREA, stops=True)
"""Each module after the first. A complaint here ends the link."""
adding_flag: Point[[Flag, Collection[str | None]], Flag] = Point(_AREA)
"""Given a flag that is no Require, and the keys so far, the flag to add."""
adding_require: Point[[Flag, Collection[str | None]], Flag] = Point(_AREA)
"""The same for a Require, given the keys of those that have its pair."""
using_invalid_flag: Point[[Flag], None] = Point(_AREA)
"""The linker needs an operand that this unverified flag does not have."""

# Merging two flags with one key. The first is linked so far, and the second joins it.

meeting: Point[[Flag, Flag, int], Flag | Complaint] = Point(_AREA)
"""A flag that wins outright, or why the two cannot merge. Narrowed by key and behaviours."""
merging: Point[[Flag, Flag, int], Flag | Complaint] = Point(_AREA)
"""The merged flag; the first stays if none is given. Narrowed by behaviour, as the next are."""
merging_integers: Point[[Int, Int], Int | Complaint] = Point(_AREA)
merging_lists: Point[[Entries, Operands], Entries | Complaint] = Point(_AREA)
warning_as_integer: Point[[Flag, int], Complaint] = Point(_AREA)
"""A Warning meets this behaviour, which merges integers."""
recalling_warnings: Point[[Flag, Sequence[Flag]], Sequence[Flag]] = Point(_AREA)
"""Given the Warning that was kept and the others that met it, those that are merged too."""
keeping_list: Point[[Node, bool], bool] = Point(_AREA)
"""Whether the first list stays as it is, given whether the second would touch it."""
storing_list: Point[[Node | None], Literal["in place", "distinct"]] = Point(_AREA)
"""Given the first list, or None if the linker made it, how the merged one is stored."""
growing_in_place: Point[[Node, Entries, Entries], None] = Point(_AREA)
"""The first list, and its entries before and after."""
excusing_conflict: Point[[Flag, Callable[[str | None, int], bool]], bool] = Point(_AREA)
"""Given the first flag, and a test of whether a later module has a key with a behaviour."""

# After each module, and after the last.

lacking_flag: Point[[Int, Absence], Int] = Point(_AREA)
"""The value of a flag once some module has lacked it. Narrowed by its behaviour."""
hastening_requirements: Point[[int], bool] = Point(_AREA)
"""Whether they are checked already, given how many modules are to come."""
delaying_absences: Point[[Sequence[Flag]], bool] = Point(_AREA)
"""Whether requirements are checked before these flags take their value from `lacking_flag`."""
require_in_link: Point[[str, Metadata, Flag | None], Complaint] = Point(_AREA, stops=True)
"""The key and value that a Require names, and the flag that has the key."""
freeing_input: Point[[Sequence[Node], int], Mapping[Node, list[Metadata]]] = Point(_AREA)
"""Given what a module has brought that names a global, the nodes that get new operands."""
linked: Point[[Destination], Complaint] = Point(_AREA, stops=True)
"""The flags of several modules. Narrowed by their keys. A complaint here ends the link."""
