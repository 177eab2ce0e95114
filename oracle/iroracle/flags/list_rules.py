"""Append and AppendUnique."""

from typing import Literal

from iroracle.dialect import since, until
from iroracle.flags import points
from iroracle.flags.entries import Entries
from iroracle.flags.examples import module
from iroracle.flags.link_rules import requirement_is_met
from iroracle.flags.model import APPEND, APPEND_UNIQUE, MODULE_FLAGS, Operands
from iroracle.rule import Asserts, Crashes, Erratic, deviation, linking, quirk, rule
from iroracle_grammar.values import Node

_IN_PLACE = since(15)
_DOUBLED = linking(module('6, !"k", !{!"a", !"a"}'), module('6, !"k", !{!"b"}'))
_REQUIRED_LIST = module('6, !"k", !{!"a"}', '3, !"r", !{!"k", !{!"a"}}')


@rule("flags.merge.append", on=points.merging_lists(APPEND), source=MODULE_FLAGS)
def append(first: Entries, second: Operands) -> Entries:
    """Append: the first list, then the second."""
    return first + second


@rule("flags.merge.append-unique", on=points.merging_lists(APPEND_UNIQUE), source=MODULE_FLAGS)
def append_unique(first: Entries, second: Operands) -> Entries:
    """AppendUnique: the first list whole, then each entry of the second that is new."""
    return first + (entry for entry in dict.fromkeys(second) if entry not in first)


@deviation(
    "append-unique-thins-first-list",
    of=append_unique,
    releases=until(14),
    kind="documentation",
    reproducer=_DOUBLED,
)
def thins_first_list(merged: Entries, _first: Entries, _second: Operands) -> Entries:
    """AppendUnique drops duplicates from the first list too, where LangRef drops only those of the
    second."""
    return Entries(dict.fromkeys(merged)) if merged.repeats else merged


@deviation(
    "append-unique-loses-entries",
    of=append_unique,
    releases=_IN_PLACE,
    kind="wrong-result",
    reproducer=_DOUBLED,
)
def skips_entries(merged: Entries, first: Entries, _second: Operands) -> Entries:
    """AppendUnique loses entries: for each duplicate within the first list, one new entry of the
    second list is dropped."""
    return first + merged.added[first.repeats :] if first.repeats else merged


@quirk(
    "append-changes-shared-list",
    of=append,
    on=points.storing_list,
    releases=_IN_PLACE,
    kind="wrong-result",
    reproducer=linking(
        module('5, !"k", !9', '1, !"e", !9', after='!9 = distinct !{!"a"}'),
        module('5, !"k", !{!"b"}'),
    ),
)
def appends_in_place(first: Node | None) -> Literal["in place"] | None:
    """A list that is already `distinct` grows in place, which changes every flag that shares it."""
    return "in place" if first and first.distinct and not first.kind else None


@quirk(
    "appended-list-meets-no-require",
    of=requirement_is_met,
    on=points.storing_list,
    releases=_IN_PLACE,
    kind="wrong-result",
    reproducer=linking(_REQUIRED_LIST, _REQUIRED_LIST),
)
def makes_list_distinct(_first: Node | None) -> Literal["distinct"]:
    """A merged list is made `distinct`, so it equals no required value. A valid module then cannot
    be linked with a copy of itself."""
    return "distinct"


@quirk(
    "append-overruns-list",
    of=append,
    on=points.growing_in_place,
    releases=_IN_PLACE,
    kind="crash",
    reproducer=linking(
        module('5, !"k", !{i32* @v}', before="@v = global i32 0"), module('5, !"k", !{!"b"}')
    ),
)
def grows_fixed_list(first: Node, before: Entries, merged: Entries) -> None:
    """A list that LLVM itself made `distinct`, because it held a global or itself, has no room to
    grow. Appending asserts; without assertions, it corrupts the heap if the list had one entry."""
    if not first.was_uniqued or len(merged) == len(before):
        return
    why = "the linker grows a list that was allocated with a fixed size"
    raise Erratic(why) if len(before) == 1 else Asserts(why, None)


@quirk(
    "append-to-debug-node",
    of=append,
    on=points.keeping_list,
    releases=_IN_PLACE,
    kind="crash",
    reproducer=linking(
        module('5, !"k", !9', after='!9 = distinct !DIBasicType(name: "int")'),
        module('5, !"k", !{!"b"}'),
    ),
)
def appends_to_specialised(first: Node, is_touched: bool) -> bool:
    """The verifier accepts a debug-info node as a flag's list, but the linker takes it for a tuple.
    That crashes if the node is `distinct`; if not, only a build with assertions aborts."""
    if not first.kind:
        return False
    if first.distinct and is_touched:
        raise Crashes(f"the linker appends to a distinct !{first.kind}")
    stays_as_it_is = first.distinct
    raise Asserts(f"the linker appends to a !{first.kind}", stays_as_it_is)
