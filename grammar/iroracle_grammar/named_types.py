"""A module's named types: its structs, and the aliases that stand for any other type."""

from __future__ import annotations

import re
from functools import cache, cached_property
from typing import Any, TypeVar

from iroracle_grammar import limits
from iroracle_grammar.code_syntax import parse_code, parse_type
from iroracle_grammar.index import Index, Span
from iroracle_grammar.operations import Operand, Operation, Word
from iroracle_grammar.types import Type

_NOT_A_STRUCT = re.compile(r"=\s*+type\b\s*+(?!(?:<\s*)?\{|opaque\b(?!\s*\())")
_LONGEST_ALIAS = 1 << 16
T = TypeVar("T")


class NamedTypes:
    """Raises InputError for a definition that is asked for and cannot be read."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._bodies: dict[str, Type | None] = {}

    @cached_property
    def spans(self) -> dict[str, Span]:
        """Where each is defined, by its symbol."""
        return self._index.by_symbol("%", self._index.entities("type"))

    def body(self, symbol: str) -> Type | None:
        """None if the type is opaque, or not defined."""
        if symbol not in self._bodies and symbol in self.spans:
            self._bodies[symbol] = self.unaliased(self._parse(*self.spans[symbol]))
        return self._bodies.get(symbol)

    def require_defined(self, type_: Type, start: int) -> None:
        for symbol in (each.typed for each in type_.walk() if each.kind == "named"):
            if symbol not in self.spans:
                raise self._index.error(start, f"use of undefined type {symbol[:80]}")

    def may_be_in(self, span: Span, *keywords: str) -> bool:
        """Whether that text may have one of these types, such as `token`. Nothing is parsed but the
        aliases, so a value with the name of an alias counts too."""
        index = self._index
        if _keywords(keywords).search(index.masked, *span):
            return True
        used = (each.symbol for each in index.mentions("%", *span)) if self.aliases else ()
        meant = filter(None, map(self.aliases.get, used))
        return any(part.kind in keywords for each in meant for part in each.walk())

    def target_at(self, start: int) -> Type:
        """The target type whose keyword is at this offset."""
        index = self._index
        end = index.after_group(index.masked.index("(", start))
        with index.errors_in(start):
            return self.unaliased(parse_type(index.text[start:end]))

    @cached_property
    def aliases(self) -> dict[str, Type]:
        """What each stands for. Unlike a struct, an alias is no type of its own."""
        index, aliases = self._index, dict[str, Type]()
        spans = [s for s in index.entities("type") if _NOT_A_STRUCT.search(index.masked, *s)]
        for symbol, span in index.by_symbol("%", spans).items():
            aliases[symbol] = meant = _replaced(self._parse(*span), aliases)
            if meant.depth > limits.CODE_NESTING or len(meant.typed) > _LONGEST_ALIAS:
                raise index.error(span.start, f"{symbol} stands for too large a type")
        return aliases

    def unaliased(self, written: T) -> T:
        """A type, operand or operation, with each alias in it replaced by what it stands for."""
        return _replaced(written, self.aliases) if self.aliases else written

    def _parse(self, start: int, end: int) -> Any:
        index = self._index
        with index.errors_in(start):
            return parse_code(index.text[start:end].rstrip(), index.masked[start:end])


@cache
def _keywords(keywords: tuple[str, ...]) -> re.Pattern[str]:
    # Each starts with its keyword, which makes the search quick.
    each = (rf"{word}(?<![-\w$.%@!#]{word})(?![-\w$.:])" for word in keywords)
    return re.compile("|".join(each), re.ASCII)


def _replaced(written: Any, aliases: dict[str, Type]) -> Any:
    match written:
        case Type(kind="named"):
            return aliases.get(written.typed, written)
        case Type() if "%" in written.typed:
            return written.with_members([_replaced(each, aliases) for each in written.members])
        case Word(type=Type() as type_):
            return written._replace(type=_replaced(type_, aliases))
        case Operation():
            return written.with_pieces([_replaced(each, aliases) for each in written.pieces])
        case Operand(type_, value, words, is_bare):
            value = value._replace(
                parts=tuple([_replaced(each, aliases) for each in value.parts]),
                operation=_replaced(value.operation, aliases),
            )
            words = tuple([_replaced(each, aliases) for each in words])
            return Operand(_replaced(type_, aliases), value, words, is_bare)
    return written
