"""Splits a GNU-style command line into options, by the names that lld knows."""

import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Option(NamedTuple):
    name: str
    """Without dashes. Empty for an input."""
    value: str
    text: str
    is_known: bool = True


@cache
def names(table: str, kind: str) -> frozenset[str]:
    tables = tomllib.loads(files(__package__).joinpath("options.toml").read_text("utf-8"))
    return frozenset(tables[table][kind].split())


def gnu_options(words: Iterable[str], table: str = "ld.lld") -> Iterator[Option]:
    """A long name wins over a letter with its value joined on, and takes one dash or two."""
    with_operand, plain = names(table, "with_operand"), names(table, "plain")
    remaining = iter(words)
    for word in remaining:
        name, has_value, value = word.removeprefix("-").removeprefix("-").partition("=")
        if word == "-" or not word.startswith("-"):
            yield Option("", word, word)
        elif name in with_operand and not has_value:
            value = next(remaining, "")
            yield Option(name, value, f"{word} {value}")
        elif name in plain or (name in with_operand and len(name) > 1):
            yield Option(name, value, word)
        elif name.startswith(("lto-O", "lto-CGO")):
            yield Option(name.rstrip("0123456789"), name[-1], word)
        elif word[1] in with_operand:
            yield Option(word[1], word[2:], word)
        else:
            yield Option(name or word, value, word, is_known=False)
