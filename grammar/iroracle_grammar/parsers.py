"""Loads the .lark files, and puts their errors into words."""

import re
from importlib.resources import files
from itertools import accumulate
from typing import Any

from lark import Lark, Transformer, UnexpectedInput, UnexpectedToken

from iroracle_grammar.errors import Malformed

_BRACKET = re.compile(r"[][(){}<>]")


class Grammar:
    """One LALR grammar with its transformer. The tables are built on first use."""

    def __init__(
        self, name: str, transformer: Transformer[Any, Any], *, using: str | None = None
    ) -> None:
        """`using` names a second file, whose rules and terminals the first may use."""
        self._names = (name, using) if using else (name,)
        self._transformer = transformer
        self._lark: Lark | None = None

    def parse(self, text: str) -> Any:
        if self._lark is None:
            paths = (files(__package__).joinpath(f"{each}.lark") for each in self._names)
            source = "\n".join(each.read_text("utf-8") for each in paths)
            self._lark = Lark(
                source, parser="lalr", transformer=self._transformer, maybe_placeholders=False
            )
        try:
            return self._lark.parse(text)
        except UnexpectedInput as error:
            offset = error.pos_in_stream or 0
            if isinstance(error, UnexpectedToken) and error.token.type == "$END":
                raise Malformed("this ends too early", offset) from None
            found = text[offset : offset + 30].partition("\n")[0].rstrip()
            raise Malformed(f"unexpected '{found}'", offset) from None


def check_nesting(masked: str, limit: int) -> None:
    """What is parsed is walked by recursion, so its depth is checked first."""
    depths = accumulate(1 if each in "[({<" else -1 for each in _BRACKET.findall(masked))
    if max(depths, default=0) > limit:
        raise Malformed(f"brackets nest deeper than the limit of {limit}")
