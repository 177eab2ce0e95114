"""Reads the pointee that attributes declare."""

from collections.abc import Iterable

from iroracle_grammar.code_syntax import parse_type
from iroracle_grammar.errors import Malformed
from iroracle_grammar.operations import CALLS, Operation, Word
from iroracle_grammar.types import Type

SPELLINGS = ("elementtype", '"elementtype"')
"""The string attribute `"elementtype"="i32"` gets the proposal through the tools of any release."""


def elements_of(words: Iterable[Word]) -> list[Type]:
    return [each.type for each in words if each.type and each.name == "elementtype"]


def callee_of(operation: Operation) -> str:
    """Of a call: `asm`, or the symbol that it calls. Of a function, its own."""
    if operation.opcode not in CALLS:
        return operation.name
    return "asm" if operation.callee.kind == "asm" else operation.callee.text


def declared_pointee(words: Iterable[Word]) -> Type | None:
    """That of `byval` or its like, or else of `elementtype`. Raises Malformed."""
    declared = None
    for word in words:
        if word.type and word.name not in SPELLINGS:
            return word.type
        if word.name == SPELLINGS[1]:
            try:
                declared = parse_type(word.string or "")
            except Malformed:
                raise Malformed(f"{word.text[:80]} does not name a type") from None
        declared = word.type or declared
    return declared
