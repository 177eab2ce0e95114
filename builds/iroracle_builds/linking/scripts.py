"""The commands of a linker script that name inputs or symbols."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from iroracle_builds.reading.errors import Damaged

_COMMENT = re.compile(r'("[^"]*")|/\*.*?\*/|#[^\n]*', re.DOTALL)
_TOKEN = re.compile(r'"[^"]*"|[(){};,]|[^\s(){};,"]+')
_NAME = re.compile(r'"([^"]*)"|(?<![\w.$])([A-Za-z_.$][\w.$]*+)(?!\s*\()')
_OF_A_SECTION = re.compile(
    r"\b(ADDR|LOADADDR|SIZEOF|ALIGNOF|ORIGIN|LENGTH|DEFINED|CONSTANT)\s*\([^)]*\)"
)
_ASSIGNMENT = re.compile(
    r"(PROVIDE(?:_HIDDEN)?\s*\(\s*)?(?<![\w.$])([\w.$]++)\"?\s*[-+|&]?=(?!=)([^;{}]*+);"
)
_LISTS = ("INPUT", "GROUP", "EXTERN", "ENTRY", "SEARCH_DIR", "STARTUP")
_FIRST = re.compile(r"\s*(?:[A-Z_]+\s*[({]|INCLUDE\s|[\w.$\"]+\s*[-+|&]?=|;|\Z)")


class Script(NamedTuple):
    commands: list[tuple[str, str]]
    """Each command, once for each of its operands."""
    assignments: list[tuple[str | None, list[str]]]
    """The name, if it is only provided, and the names that the value takes."""


def read_script(text: str) -> Script:
    """Raises Damaged if this is no script."""
    text = _COMMENT.sub(lambda found: found[1] or " ", text)
    if "\0" in text or not _FIRST.match(text) or text.count("(") != text.count(")"):
        raise Damaged("not an object, archive, bitcode or linker script")
    assignments = [
        (name if p else None, names_in(value)) for p, name, value in _ASSIGNMENT.findall(text)
    ]
    return Script(list(_commands(iter(_TOKEN.findall(text)))), assignments)


def names_in(expression: str) -> list[str]:
    found = _NAME.findall(_OF_A_SECTION.sub("0", expression))
    return [quoted or plain for quoted, plain in found if plain != "."]


def _commands(tokens: Iterator[str]) -> Iterator[tuple[str, str]]:
    for command in tokens:
        if command == "INCLUDE":
            yield command, next(tokens, "").strip('"')
        elif command in _LISTS and next(tokens, "") == "(":
            depth = 1
            while depth and (token := next(tokens, None)):
                depth += (token == "(") - (token == ")")
                if token not in ("(", ")", ",", "AS_NEEDED"):
                    yield command, token.strip('"')
