"""Laws that any linker should keep, checked by comparing the tool with itself.

A law says where it applies by looking at the inputs, and never asks the oracle.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple

from iroracle import Source
from iroracle.dialect import Dialect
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
from iroracle_conformance.areas.flags.reading import AREAS, read
from iroracle_conformance.messages import read_messages
from iroracle_conformance.observation import Observation
from iroracle_grammar.graph import walk
from iroracle_grammar.printer import inline
from iroracle_grammar.values import Int, Metadata, Node
from iroracle_toolchains.bench import Steps
from iroracle_toolchains.toolchain import Invocation

SUMMARIES = {
    "order": "The result depends on the order of the modules.",
    "grouping": "Linking in two steps gives another result than linking in one.",
    "own-copy": "A valid module cannot be linked with a copy of its own flags.",
    "valid-output": "Valid inputs give an invalid output.",
    "bitcode": "Text and bitcode give different results.",
}


Linked = Observation[FlagModule]


class Breach(NamedTuple):
    law: str
    observations: Sequence[Linked]


def check_laws(
    files: Sequence[Source], dialect: Dialect, *, has_assembler: bool
) -> Steps[list[Breach]]:
    seen: dict[Invocation, Linked] = {}
    breaches: list[Breach] = []

    def run(program: str, *inputs: Source) -> Steps[Linked]:
        if (invocation := Invocation(program, inputs)) not in seen:
            seen[invocation] = read(invocation, (yield invocation), dialect)
        return seen[invocation]

    link = partial(run, "llvm-link")
    inputs = []
    for file in files:
        if not (module := (yield from run("opt", file)).facts):
            return []
        inputs.append(module)
    flags = [flag for module in inputs for flag in module.flags or ()]

    whole = yield from link(*files)
    if in_any_order := _order_free_part(flags):
        backwards = yield from link(*files[::-1])
        if in_any_order(whole) != in_any_order(backwards):
            breaches.append(Breach("order", [whole, backwards]))
    if _links_with_itself(inputs[0]):
        own_copy = yield from link(files[0], Source("copy.ll", files[0].text))
        if own_copy.output.ending != "ok":
            breaches.append(Breach("own-copy", [own_copy]))
    said = read_messages(whole.output.stderr, AREAS)
    if any(rule.startswith("flags.verify.") for each in said for rule in each.rules):
        breaches.append(Breach("valid-output", [whole]))
    if len(files) > 2 and _groups_freely(flags) and (tail := (yield from link(*files[1:]))).facts:
        grouped = yield from link(files[0], Source("rest.ll", tail.output.stdout))
        if _content(whole) != _content(grouped):
            breaches.append(Breach("grouping", [whole, tail, grouped]))
    if has_assembler:
        assembled, bitcode = [], []
        for file in files:
            invocation = Invocation("llvm-as", (file,))
            assembled.append(Linked((yield invocation), (invocation,)))
            bitcode.append(Source(bitcode_name(file.name), assembled[-1].output.stdout))
        from_bitcode = yield from link(*bitcode)
        if _content(whole) != _content(from_bitcode):
            breaches.append(Breach("bitcode", [whole, *assembled, from_bitcode]))
    return breaches


def bitcode_name(name: str) -> str:
    return f"{name.removesuffix('.ll')}.bc"


def _spelling(value: Metadata) -> str:
    return inline(value).replace("distinct ", "")


def _content(result: Linked) -> Hashable:
    if not result.facts:
        return result.output.ending
    return tuple(_spelling(flag.node) for flag in result.facts.flags or ())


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
        return flag.value.bits if isinstance(flag.value, Int) else _spelling(flag.value)

    def part(result: Linked) -> Hashable:
        if not result.facts:
            return result.output.ending
        kept = (flag for flag in result.facts.flags or () if flag.key not in first_wins)
        return frozenset((flag.behavior, flag.key, value_of(flag)) for flag in kept)

    return part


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


def _links_with_itself(module: FlagModule) -> bool:
    """A distinct node or a cycle equals nothing in the copy, and Append doubles a required list."""
    flags = module.flags or ()
    appended = {flag.key for flag in flags if flag.behavior == APPEND}
    nodes = [flag.node for flag in flags]
    is_unique = any(each.distinct for each in walk(nodes)) or any("^" in inline(n) for n in nodes)
    return not is_unique and not appended & _required_keys(flags)
