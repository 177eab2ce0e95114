"""Finds where a module has to do with target types, without parsing the rest of it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from iroracle.checking import Offset
from iroracle.types import OPAQUE_TYPE, TARGET_TYPE, has_target_types
from iroracle_grammar.index import Span
from iroracle_grammar.module import Module
from iroracle_grammar.settings import settings
from iroracle_grammar.symbols import Global
from iroracle_grammar.types import OPAQUE_POINTER, Type, named

_KEYWORD = re.compile(f"{TARGET_TYPE.pattern}|{OPAQUE_TYPE.pattern}")
_MENTION = re.compile(f"[%@]|{_KEYWORD.pattern}")


class Survey:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.types = module.types
        self.has_target_types = has_target_types(module)

    def at(self, offset: int) -> Offset:
        return Offset(self.module, offset)

    @cached_property
    def passes(self) -> str | None:
        """What the module's first comment asks opt for: nothing but printing, or `O2`."""
        return settings(self.module.index.text).get("passes")

    @cached_property
    def holders(self) -> set[str]:
        """The named types that lead to a target type."""
        names = self.types.spans if self.has_target_types else {}
        users: dict[str, list[str]] = {}
        for name, span in names.items():
            for used in self.module.index.mentions("%", *span):
                users.setdefault(used.symbol, []).append(name)
        found = [name for name, span in names.items() if self.has_keyword(span)]
        for name in found:
            found += users.pop(name, ())
        return set(found)

    @cached_property
    def has_opaque_pointers(self) -> bool:
        return bool(OPAQUE_POINTER.search(self.module.index.masked))

    @cached_property
    def has_alloca(self) -> bool:
        return "alloca" in self.module.index.masked

    def has_keyword(self, span: Span) -> bool:
        return self.has_target_types and bool(_KEYWORD.search(self.module.index.masked, *span))

    def mentions_target_type(self, span: Span) -> bool:
        names = self.module.index.mentions("%", *span) if self.holders else ()
        return self.has_keyword(span) or any(each.symbol in self.holders for each in names)

    @cached_property
    def written(self) -> dict[Type, int]:
        """Each target type of the text, and where it first is."""
        found: dict[Type, int] = {}
        for keyword in (TARGET_TYPE, OPAQUE_TYPE) if self.has_target_types else ():
            for each in keyword.finditer(self.module.index.masked):
                found.setdefault(self.types.target_at(each.start()), each.start())
        return found

    def globals_with(self, pattern: re.Pattern[str]) -> list[Global]:
        """Those in whose text the pattern, a target type or a holder of one may be."""
        if self.holders:
            return list(self.module.globals.values())
        return self.module.globals_with(
            pattern, *(TARGET_TYPE, OPAQUE_TYPE) * self.has_target_types
        )

    def uses(self, span: Span) -> Iterator[tuple[Type | str, int]]:
        """The target types, named types and globals in some text, each with its offset."""
        index = self.module.index
        for found in _MENTION.finditer(index.masked, *span):
            at = found.start()
            if found[0] not in "%@":
                yield self.types.target_at(at), at
            elif (symbol := index.mention_at(at).symbol)[0] == "@":
                yield symbol, at
            elif symbol in self.types.spans:
                yield self.types.unaliased(named(symbol)), at

    def linkage(self, symbol: str) -> str:
        """`declaration`, or the linkage of a definition without any `_odr`."""
        found = self.module.globals[symbol]
        return found.linkage.removesuffix("_odr") if found.is_definition else "declaration"
