"""A call's operand bundles, and why LLVM cannot parse a call, in its words."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from iroracle_grammar.operations import Operand, Operation, Piece, Word
from iroracle_grammar.strings import unescape


class Bundle(NamedTuple):
    tag: str
    operands: tuple[Operand, ...]


def read_bundles(call: Operation) -> tuple[tuple[Bundle, ...], str | None]:
    """The bundles up to the first that is malformed, and what is wrong with that one."""
    rest = call.after_arguments
    # What follows `to` is where a callbr goes on.
    if "[" not in rest or Word("to") in rest[: rest.index("[")]:
        return (), None
    rest = (*rest[rest.index("[") + 1 :], "", "")
    bundles: list[Bundle] = []
    flaw = "operand bundle set must not be empty" if rest[0] == "]" else None
    at = 0
    while not flaw:
        tag = rest[at]
        if not (isinstance(tag, str) and tag.startswith('"')):
            is_tag = isinstance(tag, Word) and tag.name.startswith('"')
            flaw = "expected '(' in operand bundle" if is_tag else "expected string constant"
            break
        closed = rest.index(")", at)
        listed = rest[at + 1 : closed + 1]
        operands = tuple(each for each in listed if isinstance(each, Operand))
        has_words = any(each.words for each in operands)
        flaw = "expected type" if "..." in listed else _list_flaw(listed)
        if flaw := flaw or ("expected value token" if has_words else None):
            break
        bundles.append(Bundle(unescape(tag[1:-1]), operands))
        if rest[closed + 1] == "]":
            break
        flaw = None if rest[closed + 1] == "," else "expected ',' in input list"
        at = closed + 2
    return tuple(bundles), flaw


def argument_flaw(call: Operation) -> str | None:
    return _list_flaw(call.pieces[call.pieces.index("(") : call.pieces.index(")") + 1])


def call_flaw(call: Operation) -> str | None:
    strays = (each.value.text for each in call.operands if each.value.kind == "stray")
    unexpected = next((f"unexpected '{each[:30]}'" for each in strays), None)
    return argument_flaw(call) or read_bundles(call)[1] or unexpected


def _list_flaw(listed: Sequence[Piece]) -> str | None:
    """Of operands with the parentheses and commas around them."""
    kinds = {each.value.kind for each in listed if isinstance(each, Operand)}
    has_gap = any(pair in (("(", ","), (",", ","), (",", ")")) for pair in pairwise(listed))
    if has_gap or "stray" in kinds:
        return "expected type"
    return "expected value token" if "absent" in kinds else None
