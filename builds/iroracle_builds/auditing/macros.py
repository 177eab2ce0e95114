"""Tells which macro's definition holds a pragma together with its loop."""

import re
from collections.abc import Iterator
from functools import cached_property

_DEFINITION = re.compile(r"\n#define (\w+)(.*)")
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\w+')
_LOOPS = ("for", "while", "do")
_PRAGMAS = ("_Pragma", "__pragma")
_MOST_WORDS = 10_000


class Macros:
    """The definitions that `-dD` leaves in preprocessed text."""

    def __init__(self, preprocessed: str) -> None:
        self._text = preprocessed

    def loops_of(self, name: str, offset: int) -> list[tuple[str, int]]:
        """For each loop with a pragma that this macro gives, in order: the definition that has
        the loop, and where in it. `offset` is that of the macro's use."""
        loops, has_pragma = [], False
        words = self._words(name, offset, frozenset())
        for _, (word, definition, position) in zip(range(_MOST_WORDS), words, strict=False):
            if word in _LOOPS and has_pragma:
                loops.append((definition, position))
            has_pragma = word in _PRAGMAS or (has_pragma and word not in _LOOPS)
        return loops

    def _words(
        self, name: str, offset: int, within: frozenset[str]
    ) -> Iterator[tuple[str, str, int]]:
        earlier = [body for at, body in self._definitions.get(name, ()) if at < offset]
        if not earlier or name in within or len(within) > 50:
            return
        for word in _WORD.finditer(earlier[-1]):
            yield word[0], name + earlier[-1], word.start()
            yield from self._words(word[0], offset, within | {name})

    @cached_property
    def _definitions(self) -> dict[str, list[tuple[int, str]]]:
        definitions: dict[str, list[tuple[int, str]]] = {}
        for found in _DEFINITION.finditer(self._text):
            definitions.setdefault(found[1], []).append((found.start(), found[2]))
        return definitions
