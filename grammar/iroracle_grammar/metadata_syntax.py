"""Parses one top-level entity with metadata.lark. References and constants stay as written."""

from __future__ import annotations

import re
from typing import NamedTuple, TypeAlias

from lark import Token

from iroracle_grammar.errors import Malformed
from iroracle_grammar.operand_syntax import OperandTransformer
from iroracle_grammar.operations import Operand, Value
from iroracle_grammar.parsers import Grammar
from iroracle_grammar.strings import quote, unescape
from iroracle_grammar.types import integer
from iroracle_grammar.values import OPERAND_LIST, Word


class Reference(NamedTuple):
    number: int


class Written(NamedTuple):
    """A node as written."""

    operands: tuple[Element, ...]
    distinct: bool = False
    kind: str = ""
    labels: tuple[str, ...] = ()


Element: TypeAlias = Reference | Written | Operand | Word | str | None


class _Entities(OperandTransformer):
    """One method for each rule of metadata.lark."""

    def named(self, children: tuple[Token, *tuple[Element, ...]]) -> Written:
        return Written(tuple(children[1:]))

    def numbered(self, children: tuple[*tuple[object, ...], Written]) -> Written:
        return children[-1]._replace(distinct=len(children) == 3)

    def target(self, children: tuple[Token, Token]) -> tuple[str, str]:
        return str(children[0]), unescape(children[1][1:-1])

    def reference(self, children: list[Token]) -> Reference:
        (digits,) = children
        if not digits.isdigit():
            raise Malformed(f"unexpected '!{digits[:20]}'", digits.start_pos or 0)
        return Reference(int(digits))

    def string(self, children: list[Token]) -> str:
        return unescape(children[0][1:-1])

    def null(self, _children: list[Token]) -> None:
        return None

    def plain_node(self, children: list[Element]) -> Written:
        return Written(tuple(children))

    def operand_list(self, children: list[Element]) -> Written:
        return Written(tuple(children), kind=OPERAND_LIST)

    def specialised(self, children: tuple[Token, *tuple[tuple[str, Element], ...]]) -> Written:
        fields = children[1:]
        labels = tuple(label for label, _ in fields)
        return Written(tuple(value for _, value in fields), kind=children[0][1:], labels=labels)

    def field(self, children: tuple[*tuple[Token, ...], Element]) -> tuple[str, Element]:
        return "".join(children[:-1]).rstrip(":"), children[-1]

    def words(self, children: list[Token]) -> Word:
        if children[0].type == "STRING":
            return Word(quote(unescape(children[0][1:-1])))
        return Word(" | ".join(children))


_GRAMMAR = Grammar("metadata", _Entities(), using="operands")
# Most flags and targets are written in these forms, and building the parser slows the start.
_SIMPLE_TARGET = re.compile(r'target (triple|datalayout) = "([^"]*)"(?:\s|;[^\r\n]*+)*', re.ASCII)
_SIMPLE = re.compile(r'!(\d{1,20})|!"([^"]*)"|i([1-9]\d?) (-?\d{1,20}|zeroinitializer)', re.ASCII)
_SIMPLE_LIST = re.compile(r"!(?:\d{1,20} = (distinct )?|([a-z][-a-z.]*) = )!\{(.*)\}\s*", re.ASCII)


def parse_definition(text: str) -> Written:
    """The right-hand side of `!N = ...` or `!name = ...`."""
    if listed := _SIMPLE_LIST.fullmatch(text):
        distinct, name, inside = listed.groups()
        parts = [_SIMPLE.fullmatch(each) for each in inside.split(", ")] if inside else []
        simple = [each for each in parts if each and (each[1] or not name)]
        if len(simple) == len(parts):
            return Written(tuple(map(_simple_element, simple)), bool(distinct))
    written: Written = _GRAMMAR.parse(text)
    return written


def _simple_element(found: re.Match[str]) -> Element:
    number, string, width, digits = found.groups()
    if width:
        # The outline of bitcode spells every zero as `zeroinitializer`.
        value = Value("integer", "0" if digits == "zeroinitializer" else digits)
        return Operand(integer(int(width)), value)
    return Reference(int(number)) if number else unescape(string)


def parse_target(text: str) -> tuple[str, str]:
    """`target triple = "x"` gives `("triple", "x")`."""
    if simple := _SIMPLE_TARGET.fullmatch(text):
        return simple[1], unescape(simple[2])
    pair: tuple[str, str] = _GRAMMAR.parse(text)
    return pair
