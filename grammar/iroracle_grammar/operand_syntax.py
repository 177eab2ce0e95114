"""Makes values and operations of what operands.lark parses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from lark import Token

from iroracle_grammar.errors import Malformed
from iroracle_grammar.operations import CALLS, CASTS, Operand, Operation, Piece, Value, Word
from iroracle_grammar.strings import symbol
from iroracle_grammar.types import LABEL, TOKEN, VOID, Type, TypeTransformer, opaque_pointer

# How many operands each opcode has at least, and whether it has a type that stands alone.
_SHAPES = {
    **dict.fromkeys(("fneg", "freeze", "resume", "br", "extractvalue", "splat"), (1, False)),
    **dict.fromkeys(("store", "atomicrmw", "extractelement", "insertvalue"), (2, False)),
    **dict.fromkeys(("select", "cmpxchg", "insertelement", "shufflevector"), (3, False)),
    **dict.fromkeys(("alloca", "landingpad"), (0, True)),
    **dict.fromkeys(("load", "getelementptr", "va_arg", "alias", "ifunc", *CASTS), (1, True)),
}
_FLAG = re.compile(r"(\w+)(\s*\([^()]*\))?")


def make_operation(opcode: str, children: list[Any], name: str = "", prefix: str = "") -> Operation:
    made = Operation.of(opcode, _pieces(opcode, children), name, prefix)
    operands, has_type = _SHAPES.get(opcode, (0, False))
    if len(made.operands) < operands or (has_type and made.type is VOID):
        raise Malformed(f"this {opcode} lacks an operand or a type")
    return made


def _pieces(opcode: str, children: list[Any]) -> Iterator[Piece]:
    """A value that is written without a type gets the one that it has."""
    last, is_label = opaque_pointer(), False
    for child in children:
        if isinstance(child, Value):
            type_ = LABEL if is_label else last
            if opcode in CALLS or opcode in ("alias", "ifunc"):
                type_ = opaque_pointer()
            is_pad = opcode.startswith(("catch", "cleanup"))
            yield Operand(TOKEN if is_pad else type_, child, is_bare=True)
            is_label = opcode == "phi" and not is_label
        elif isinstance(child, list):
            yield from _pieces(opcode, child)
        elif isinstance(child, Token):
            yield Word(str(child)) if child.type == "WORD" else str(child)
        else:
            last = child.type if isinstance(child, Operand) else last
            last = child if isinstance(child, Type) else last
            yield child


class OperandTransformer(TypeTransformer):
    """One method for each kind of `value`."""

    def operand(self, children: list[Any]) -> Operand:
        return Operand(*children)

    def scalar(self, children: list[Token]) -> Value:
        return Value(children[0].type.lower(), str(children[0]))

    def name(self, children: list[Token]) -> Value:
        return Value(children[0].type.lower(), symbol(str(children[0])))

    def array(self, children: list[Operand]) -> Value:
        return Value("array", parts=tuple(children))

    def vector(self, children: list[Operand]) -> Value:
        return Value("vector", parts=tuple(children))

    def struct(self, children: list[Operand]) -> Value:
        return Value("struct", parts=tuple(children))

    def packed_struct(self, children: list[Operand]) -> Value:
        return Value("packed_struct", parts=tuple(children))

    def wrapped(self, children: list[Token]) -> Value:
        function = Operand(opaque_pointer(), self.name(children[1:]), is_bare=True)
        return Value("wrapped", str(children[0]), (function,))

    def block_address(self, children: list[Token]) -> Value:
        block = Operand(LABEL, Value("block", symbol(str(children[1]))), is_bare=True)
        return Value("block_address", symbol(str(children[0])), (block,))

    def expression(self, children: list[Any]) -> Value:
        (opcode, _), *flags = _FLAG.findall(children[0].rstrip("("))
        operation = make_operation(opcode, [*(Word(*each) for each in flags), "(", *children[1:]])
        return Value("expression", opcode, operation=operation)
