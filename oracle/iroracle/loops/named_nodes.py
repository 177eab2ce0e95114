"""Finds the nodes that start with a string, wherever they are, and says which are in use."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property

from iroracle_grammar.attachments import PlacedNode
from iroracle_grammar.module import Module
from iroracle_grammar.strings import unescape

_NAMED_NODE = re.compile(r'!\s*\{\s*!\s*"([^"]*)"')


class NamedNodes:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._index = module.index

    def named(self, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, PlacedNode]]:
        for found in _NAMED_NODE.finditer(self._index.text):
            is_code = self._index.masked[found.start()] == "!"
            if is_code and is_wanted(name := unescape(found[1])):
                node = self._module.nodes.node_at(found.start())
                yield from [(name, node)] if node else []

    def is_used(self, node: PlacedNode) -> bool:
        """Whether the verifier comes to it, from a function or from named metadata."""
        before = bisect_right(self._not_roots, node.offset, key=lambda each: each[0]) - 1
        _, end, number = self._not_roots[before] if before >= 0 else (0, 0, None)
        return node.offset >= end or number in self._reached

    @cached_property
    def _not_roots(self) -> list[tuple[int, int, int | None]]:
        """Numbered definitions, and variables, whose attachments the verifier does not enter."""
        index = self._index
        spans: list[tuple[int, int, int | None]]
        spans = [(*index.definition(each), each) for each in index.numbered]
        return sorted(spans + [(*each, None) for each in index.entities("global")])

    @cached_property
    def _reached(self) -> set[int]:
        index, pending, at = self._index, list[int](), 0
        for start, end, _ in self._not_roots:
            pending += index.references(at, start)
            at = end
        pending += index.references(at, len(index.text))
        reached = set()
        while pending:
            if (number := pending.pop()) not in reached:
                reached.add(number)
                pending += index.references(*index.definition(number))
        return reached
