"""Parses one instruction or entity with code.lark."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from lark import Token

from iroracle_grammar import limits
from iroracle_grammar.calls import call_flaw
from iroracle_grammar.errors import Malformed
from iroracle_grammar.operand_syntax import OperandTransformer, make_operation
from iroracle_grammar.operations import CALLS, Attachment, Operand, Operation, Piece, Value, Word
from iroracle_grammar.parsers import Grammar, check_nesting
from iroracle_grammar.strings import symbol
from iroracle_grammar.types import LABEL, VOID, Type

_NAME = re.compile(r"#?\w+")
_KINDS_OF_GLOBAL = {"global": "global", "constant": "global", "alias": "alias", "ifunc": "ifunc"}
_ABSENT = Value("absent")
_CACHED_LENGTH = 200


def _word(text: str) -> Word:
    name = _NAME.match(text)
    assert name
    if text.startswith("cc") and text[2:].strip().isdigit():
        return Word("cc", " " + text[2:].strip())
    return Word(name[0], text[name.end() :])


def _with_flaw(operation: Operation) -> Operation:
    words = [*operation.words, *(word for each in operation.operands for word in each.words)]
    flaw = call_flaw(operation) if operation.opcode in CALLS else None
    if not flaw and any(each.name[0] == '"' and each.string is None for each in words):
        flaw = "expected string constant"
    return operation._replace(flaw=flaw) if flaw else operation


class _Code(OperandTransformer):
    """One method for each rule of code.lark."""

    def operation(self, children: list[Any]) -> Operation:
        *prefix, opcode = children[0].split()
        made = make_operation(opcode, children[1:], prefix="".join(f"{each} " for each in prefix))
        return _with_flaw(made) if opcode in CALLS else made

    def head(self, children: list[Any]) -> Operation:
        name = next(each for each in children if getattr(each, "type", None) == "GLOBAL")
        pieces = [symbol(str(name)) if each is name else each for each in children[1:]]
        return _with_flaw(make_operation(str(children[0]), pieces, symbol(str(name))))

    def variable(self, children: list[Any]) -> Operation:
        words = (each.name for each in children if isinstance(each, Word))
        kind = next(filter(None, map(_KINDS_OF_GLOBAL.get, words)), None)
        made = make_operation(kind or "", children[2:], symbol(str(children[0])))
        if not kind or made.value_type is VOID:
            raise Malformed("a global without a type")
        return _with_flaw(made)

    def group(self, children: list[Any]) -> Operation:
        return _with_flaw(Operation.of("attributes", children[1:], str(children[0])))

    def type_definition(self, children: list[Any]) -> Type | None:
        return children[1] if len(children) > 1 else None

    def lone_type(self, children: list[Type]) -> Type:
        return children[0]

    def node_definition(self, children: list[Any]) -> Operation:
        name, *distinct, node = children
        pieces: list[Piece] = [*map(_word, distinct), Operand(VOID, node, is_bare=True)]
        return Operation.of("node", pieces, "".join(name.split()))

    def bundle(self, children: list[Any]) -> list[Any]:
        return children

    def parameter(self, children: list[Any]) -> Operand:
        if isinstance(children[-1], Token):
            return Operand(children[0], self.name(children[-1:]), tuple(children[1:-1]))
        return Operand(children[0], _ABSENT, tuple(children[1:]))

    def argument(self, children: list[Any]) -> Operand:
        if isinstance(children[0], Operand):
            return children[0]
        return Operand(children[0], children[-1], tuple(children[1:-1]))

    def stray(self, children: list[Token]) -> Operand:
        return Operand(VOID, self.scalar(children), is_bare=True)

    def label(self, children: tuple[Token, Value]) -> Operand:
        return Operand(LABEL, children[1])

    def metadata_argument(self, children: tuple[Token, Operand | Value]) -> Operand:
        held = children[1]
        value = held if isinstance(held, Value) else Value("metadata", parts=(held,))
        return Operand(self.simple_type([children[0]]), value)

    def word(self, children: list[Token]) -> Word:
        return _word(str(children[0]))

    def string_word(self, children: list[Token]) -> Word:
        return Word(str(children[0]), "".join(map(str, children[1:])))

    def typed_word(self, children: tuple[Token, Type]) -> Word:
        return Word(_word(children[0]).name, type=children[1])

    def attachment(self, children: tuple[Token, Value]) -> Attachment:
        return Attachment(children[0][1:], children[1])

    def node(self, children: list[Operand | Value]) -> Value:
        parts = (
            each if isinstance(each, Operand) else Operand(VOID, each, is_bare=True)
            for each in children
        )
        return Value("tuple", parts=tuple(parts))


_GRAMMAR = Grammar("code", _Code(), using="operands")
# Most instructions differ from an earlier one only in the name of their result.
_parse_short = lru_cache(maxsize=1 << 14)(_GRAMMAR.parse)


def parse_code(text: str, masked: str) -> Any:
    """An Operation; or for `%name = type ...` the body, which is None if it is opaque."""
    if len(text) <= _CACHED_LENGTH:
        return _parse_short(text)
    check_nesting(masked, limits.CODE_NESTING)
    return _GRAMMAR.parse(text)


def parse_type(text: str) -> Type:
    """Raises Malformed. Names stay as they are, even those of aliases."""
    type_: Type = parse_code(f"type {text}", text)
    return type_
