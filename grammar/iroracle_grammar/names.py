"""Names of values, types and blocks.

A *symbol* is a name with its sigil, in the one spelling that LLVM prints: `@f`, `%"a b"`.
Operations and types hold symbols. A *name* is what users see: `f`, `a b`.
"""

from typing import NamedTuple

from iroracle_grammar.strings import quote, symbol, unescape

NAME = r'(?:[-\w$.]++|"[^"]*+")'
"""A pattern for what follows the sigil. Compile it with `re.ASCII`."""


class Mention(NamedTuple):
    symbol: str
    start: int
    end: int

    @property
    def name(self) -> str:
        return plain_name(self.symbol[1:])


def plain_name(written: str) -> str:
    """A name without its quotes. One of digits keeps them, since it is not the number."""
    if written[0] != '"':
        return written.lstrip("0") or "0" if written.isdecimal() else written
    name = unescape(written[1:-1])
    return written if name.isdecimal() else name


def symbol_of(sigil: str, name: str) -> str:
    if name.isdecimal() or (name[:1] == '"' and name[1:-1].isdecimal()):
        return sigil + name
    return symbol(sigil + quote(name))
