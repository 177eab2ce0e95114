"""Metadata in its place, and attachments. A node is parsed when it is first looked into.

Unlike `Module.named_metadata`, this keeps where each node is written, and never reads more than
it is asked for: a loop ID reaches all of a module's debug info.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from iroracle_grammar import limits
from iroracle_grammar.errors import Malformed
from iroracle_grammar.metadata_syntax import Element, Reference, Written
from iroracle_grammar.operations import Operand
from iroracle_grammar.strings import unescape
from iroracle_grammar.values import Constant, Int, Word

if TYPE_CHECKING:
    from iroracle_grammar.module import Module

_HEAD = re.compile(r"!\s*\d+\s*=\s*(distinct\s*)?!(\w*)", re.ASCII)
_REFERENCES_ONLY = re.compile(r"\{(?:!\d{1,20}(?:, (?=!)|(?=\})))*+\}", re.ASCII)
_VALUE = re.compile(r"\s*+!\s*+(?:(\d{1,21})|\w*+\s*+([({]))", re.ASCII)
_KIND = re.compile(r"!([-A-Za-z$._\\][-\w$.\\]*+)", re.ASCII)
_BRACKET = re.compile(r"[(){}]")


class PlacedNode:
    """A node, and the definition that holds it. There is one object for each `!N`."""

    def __init__(
        self, reader: Nodes, offset: int, kind: str, distinct: bool, source: int | Written
    ) -> None:
        self._reader = reader
        self._source = source
        self.offset = offset
        self.kind = kind
        """Empty for a tuple, else a name such as `DILocation`."""
        self.distinct = distinct

    @property
    def file(self) -> str:
        return self._reader.module.name

    @property
    def release(self) -> int:
        return self._reader.module.release

    @property
    def line(self) -> int:
        return self._reader.module.line(self.offset)

    @cached_property
    def operands(self) -> tuple[Placed, ...]:
        return tuple([self._reader.resolve(each, self.offset) for each in self._written.operands])

    def field(self, label: str) -> Placed:
        """One field of a specialised node; None if it is left out."""
        written = self._written
        if label not in written.labels:
            return None
        return self._reader.resolve(written.operands[written.labels.index(label)], self.offset)

    def reference(self, label: str) -> PlacedNode | None:
        """The node in one field. This is quicker than `field`, since it seldom parses the rest."""
        if isinstance(self._source, int):
            index = self._reader.module.index
            masked = index.masked[slice(*index.definition(self._source))]
            if masked.count("(") == 1:
                field = re.search(rf"\b{label}:", masked)
                return field and self._reader.node_at(self.offset + field.end())
        value = self.field(label)
        return value if isinstance(value, PlacedNode) else None

    @cached_property
    def _written(self) -> Written:
        source = self._source
        return self._reader.parse(source) if isinstance(source, int) else source


Placed: TypeAlias = PlacedNode | Int | Constant | Word | str | None


class Attached(NamedTuple):
    kind: str
    """Such as `tbaa`."""
    node: PlacedNode
    offset: int


class Nodes:
    """The metadata of one module."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self._index = module.index
        self._speller = module.speller()
        self._numbered: dict[int, PlacedNode] = {}

    def attachments(self, start: int, end: int) -> Iterator[Attached]:
        """Each `!kind NODE` in that part of the text."""
        for name in _KIND.finditer(self._index.masked, start, end):
            if node := self.node_at(name.end()):
                yield Attached(unescape(name[1]), node, name.start())

    def attached(self, kind: str, start: int = 0, end: int | None = None) -> Iterator[Attached]:
        """Those of one kind. This is quick even for a whole module."""
        masked, name = self._index.masked, f"!{kind}"
        while (start := masked.find(name, start, end)) >= 0:
            if node := self.node_at(start + len(name)):
                yield Attached(kind, node, start)
            start += len(name)

    def node(self, number: int) -> PlacedNode:
        if number not in self._numbered:
            start = self._index.numbered[number]
            head = _HEAD.match(self._index.masked, start)
            assert head
            self._numbered[number] = PlacedNode(self, start, head[2], bool(head[1]), number)
        return self._numbered[number]

    def parse(self, number: int) -> Written:
        start, end = self._index.definition(number)
        text = self._index.text
        # Most loop IDs are such a list, and each is another, so caching would not spare the parser.
        if _REFERENCES_ONLY.fullmatch(text, text.find("{", start, end), end):
            _, *used = self._index.references(start, end)
            if self._index.masked.count("!", start, end) == len(used) + 2:
                return Written(tuple(map(Reference, used)))
        return self._parse(start, end)

    def resolve(self, operand: Element, offset: int) -> Placed:
        if isinstance(operand, Reference):
            return self.node(operand.number)
        if isinstance(operand, Written):
            return PlacedNode(self, offset, operand.kind, False, operand)
        if isinstance(operand, Operand):
            with self._index.errors_in(offset):
                return self._speller.constant(self.module.types.unaliased(operand))
        return operand

    def node_at(self, at: int) -> PlacedNode | None:
        """The node that is named or written in place from this offset on."""
        if not (value := _VALUE.match(self._index.masked, at)):
            return None
        return self.node(int(value[1])) if value[1] else self._in_place(value)

    def _in_place(self, value: re.Match[str]) -> PlacedNode:
        depth, end = 0, value.end()
        for bracket in _BRACKET.finditer(self._index.masked, value.start(2)):
            depth += 1 if bracket[0] in "({" else -1
            end = bracket.end()
            if not depth:
                break
        written = self._parse(value.start(), end, "!0=")
        return PlacedNode(self, value.start(2), written.kind, False, written)

    def _parse(self, start: int, end: int, head: str = "") -> Written:
        with self._index.errors_in(start - len(head)):
            if end - start > limits.PARSED_BYTES:
                limit = limits.PARSED_BYTES >> 20
                raise Malformed(f"this node is longer than the limit of {limit} MiB", len(head))
            return self.module.definition(start, end, head)
