"""Laws that any linker should keep. Each compares a linker with itself, and never asks the oracle.

The fuzzer holds toolchains to them, and `iroracle laws` the rules. A law is checked `exactly`, or
else without what LangRef gives up on purpose, which it tells from the inputs alone.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any, NamedTuple

from iroracle.flags.model import (
    APPEND,
    APPEND_UNIQUE,
    MAX,
    MIN,
    OVERRIDE,
    REQUIRE,
    WARNING,
    Flag,
    FlagModule,
)
from iroracle.flags.upgrade_rules import HARDENING
from iroracle_grammar.graph import walk
from iroracle_grammar.printer import inline
from iroracle_grammar.values import Int, Metadata, Node
from iroracle_toolchains.bench import Steps


class Linked(NamedTuple):
    """A valid input, or the result of a link."""

    ending: str
    module: FlagModule | None
    """None unless it ended well."""
    is_invalid: bool
    """The verifier refused the result."""
    made: Any
    """For the linker's own use."""


Link = Callable[..., Steps[Linked]]
Shown = Steps[Sequence[Linked] | None]
"""The links that show a breach. Empty if the law is kept, and None if it does not apply."""


def order(link: Link, inputs: Sequence[Linked], exactly: bool) -> Shown:
    part = _values if exactly else _order_free_part(_flags(inputs))
    if len(inputs) < 2 or not part:
        return None
    whole, backwards = (yield from link(*inputs)), (yield from link(*inputs[::-1]))
    return [whole, backwards] if part(whole) != part(backwards) else []


def grouping(link: Link, inputs: Sequence[Linked], exactly: bool) -> Shown:
    if len(inputs) < 3 or not (exactly or _groups_freely(_flags(inputs))):
        return None
    whole, tail = (yield from link(*inputs)), (yield from link(*inputs[1:]))
    if not tail.module:
        # The first module may settle a conflict, or bring what the others need.
        may_mend = tail.is_invalid or any(f.behavior in (OVERRIDE, REQUIRE) for f in _flags(inputs))
        return [whole, tail] if whole.module and (exactly or not may_mend) else []
    grouped, part = (yield from link(inputs[0], tail)), _values if exactly else content
    return [whole, tail, grouped] if part(whole) != part(grouped) else []


def own_copy(link: Link, inputs: Sequence[Linked], exactly: bool) -> Shown:
    """Of several inputs, it is their result that meets its copy."""
    flags = _flags(inputs)
    if not (exactly or _links_with_itself(flags)):
        return None
    if not (whole := (yield from link(*inputs))).module:
        return None
    one = whole if len(inputs) > 1 else inputs[0]
    doubled = () if exactly else {flag.key for flag in flags if flag.behavior == APPEND}
    twice = yield from link(one, one)
    return [whole, twice] if _values(whole, doubled) != _values(twice, doubled) else []


def valid_output(link: Link, inputs: Sequence[Linked], _exactly: bool) -> Shown:
    whole = yield from link(*inputs)
    return [whole] if whole.is_invalid else []


class Law(NamedTuple):
    check: Callable[[Link, Sequence[Linked], bool], Shown]
    breach: str
    """What it means that it is broken."""


LAWS = {
    "order": Law(order, "The result depends on the order of the modules."),
    "grouping": Law(grouping, "Linking in two steps gives another result than linking in one."),
    "own-copy": Law(own_copy, "Linking a module with a copy of its flags fails, or changes them."),
    "valid-output": Law(valid_output, "Valid inputs give an invalid output."),
}


def content(result: Linked) -> Hashable:
    if not result.module:
        return result.ending
    return tuple(_spelling(flag.node) for flag in result.module.flags or ())


def _spelling(value: Metadata) -> str:
    return inline(value).replace("distinct ", "")


def _value(flag: Flag) -> Hashable:
    """An integer's width is left out, since a tie keeps that of the first."""
    return flag.value.bits if isinstance(flag.value, Int) else _spelling(flag.value)


def _values(
    result: Linked, but: Collection[Metadata] = (), value_of: Callable[[Flag], Hashable] = _value
) -> Hashable:
    """In whatever order the keys come."""
    if not result.module:
        return result.ending
    kept = (flag for flag in result.module.flags or () if flag.key not in but)
    return frozenset((flag.behavior, flag.key, value_of(flag)) for flag in kept)


def _flags(inputs: Sequence[Linked]) -> list[Flag]:
    return [flag for each in inputs if each.module for flag in each.module.flags or ()]


def _by_key(flags: Sequence[Flag]) -> dict[Metadata, list[Flag]]:
    grouped: dict[Metadata, list[Flag]] = {}
    for flag in flags:
        if flag.behavior != REQUIRE:
            grouped.setdefault(flag.key, []).append(flag)
    return grouped


def _have_one_width(flags: Sequence[Flag]) -> bool:
    return len({flag.value.width for flag in flags if isinstance(flag.value, Int)}) < 2


def _required_keys(flags: Sequence[Flag]) -> set[Metadata]:
    pairs = (flag.value for flag in flags if flag.behavior == REQUIRE)
    return {pair.operands[0] for pair in pairs if isinstance(pair, Node)}


def _order_free_part(flags: Sequence[Flag]) -> Callable[[Linked], Hashable] | None:
    """Order may decide between Warnings, the width in a tie, and the order within a list.

    None if a Require looks at one of those, since then order may decide success too.
    """
    first_wins, exact = set(), set()
    for key, group in _by_key(flags).items():
        behaviors = {flag.behavior for flag in group}
        if behaviors == {WARNING}:
            first_wins.add(key)
        elif OVERRIDE in behaviors or (
            _have_one_width(group) and not behaviors & {APPEND, APPEND_UNIQUE}
        ):
            exact.add(key)
    if _required_keys(flags) - exact:
        return None

    def value_of(flag: Flag) -> Hashable:
        if flag.behavior in (APPEND, APPEND_UNIQUE) and isinstance(flag.value, Node):
            entries = Counter(map(_spelling, flag.value.operands))
            return frozenset(entries.items() if flag.behavior == APPEND else entries)
        return _value(flag)

    return lambda result: _values(result, first_wins, value_of)


def _groups_freely(flags: Sequence[Flag]) -> bool:
    """A first step may lose to Warnings what Max or Min needs, or decide the width of a zero; and
    its result is upgraded again."""
    for key, group in _by_key(flags).items():
        behaviors = {flag.behavior for flag in group}
        if key in HARDENING or (WARNING in behaviors and behaviors & {MAX, MIN}):
            return False
        if MIN in behaviors and not _have_one_width(group):
            return False
    return True


def _links_with_itself(flags: Sequence[Flag]) -> bool:
    """A distinct node or a cycle equals nothing in the copy, and Append doubles a required list."""
    appended = {flag.key for flag in flags if flag.behavior == APPEND}
    nodes = [flag.node for flag in flags]
    is_unique = any(each.distinct for each in walk(nodes)) or any("^" in inline(n) for n in nodes)
    return not is_unique and not appended & _required_keys(flags)
