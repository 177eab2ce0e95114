"""The model of a module, which every area reads. Only what is asked for gets parsed."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from typing import NamedTuple

from iroracle_grammar import limits
from iroracle_grammar.attachments import Nodes
from iroracle_grammar.constants import Speller, Symbol
from iroracle_grammar.errors import InputError, Malformed
from iroracle_grammar.functions import Function
from iroracle_grammar.graph import Draft, build, unique_as_parsed
from iroracle_grammar.index import Index, Span
from iroracle_grammar.metadata_syntax import (
    Element,
    Reference,
    Written,
    parse_definition,
    parse_target,
)
from iroracle_grammar.named_types import NamedTypes
from iroracle_grammar.operations import Operand
from iroracle_grammar.parsers import check_nesting
from iroracle_grammar.statements import Statement
from iroracle_grammar.strings import unescape
from iroracle_grammar.symbols import Global
from iroracle_grammar.values import Metadata, Node

_METADATA_NAME = re.compile(r"!([^\s=]+)")
_GROUP = re.compile(r"#(\d{1,20})", re.ASCII)
_BITCODE_MAGICS = ("BC\udcc0\udcde", "\udcde\udcc0\x17\x0b")
_CACHED_LENGTH = 400
# The same short definitions come up in module after module.
_parse_short_definition = lru_cache(maxsize=4096)(parse_definition)


class Entry(NamedTuple):
    """One operand of named metadata, and the line that defines it."""

    node: Node
    line: int | None


class Module:
    """Text IR as `release` reads it. Raises InputError for text that is not a whole module."""

    def __init__(self, text: str, *, name: str, release: int) -> None:
        self.name = name
        self.release = release
        _refuse_other_formats(text, name)
        self.index = Index(text.removeprefix("\ufeff"), name)
        self.types = NamedTypes(self.index)
        self._targets: dict[str, tuple[str, Span]] = {}
        for span in self.index.entities("target"):
            with self.index.errors_in(span.start):
                what, value = parse_target(self.index.text[span.start : span.end])
            self._targets[what] = value, span

    @property
    def triple(self) -> str:
        return self._targets.get("triple", ("",))[0]

    @property
    def data_layout(self) -> str:
        return self._targets.get("datalayout", ("",))[0]

    def target_line(self, what: str) -> int | None:
        """The line of `target triple` or `target datalayout`."""
        return self.index.line(self._targets[what][1].start) if what in self._targets else None

    def line(self, offset: int) -> int:
        return self.index.line(offset)

    @cached_property
    def globals(self) -> dict[str, Global]:
        """Variables, aliases and functions by symbol, in the order of the text."""
        return dict(zip(self._symbol_spans, self._globals, strict=True))

    @property
    def functions(self) -> list[Function]:
        """Declarations too, which have no blocks."""
        return [each for each in self._globals if isinstance(each, Function)]

    def global_at(self, offset: int) -> Global | None:
        """The one whose text holds this offset."""
        before = bisect_right(self._globals, offset, key=lambda each: each.start)
        found = self._globals[before - 1] if before else None
        return found if found and offset < found.end else None

    def globals_with(self, *patterns: re.Pattern[str]) -> list[Global]:
        """Those in whose masked text one of the patterns is found, in the order of the text."""
        chosen: set[Global] = set()
        for pattern in patterns:
            at = 0
            while found := pattern.search(self.index.masked, at):
                holder = self.global_at(found.start())
                chosen.update([holder] if holder else [])
                at = max(holder.end if holder else 0, found.end())
        return sorted(chosen, key=lambda each: each.start)

    @cached_property
    def attribute_groups(self) -> dict[int, Statement]:
        spans = self.index.entities("attributes")
        numbers = (_GROUP.search(self.index.masked, *span) for span in spans)
        return {int(n[1]): Statement(self, *s) for n, s in zip(numbers, spans, strict=True) if n}

    @cached_property
    def nodes(self) -> Nodes:
        return Nodes(self)

    def plain_node(self, number: int) -> Statement | None:
        """The definition of `!number` as code; None if it is specialised, as debug info is."""
        index = self.index
        return Statement(self, *index.definition(number)) if index.is_tuple(number) else None

    @cached_property
    def metadata_names(self) -> dict[str, list[Span]]:
        """Named metadata. Defining a name again adds to it."""
        names: dict[str, list[Span]] = {}
        for span in self.index.entities("named"):
            head = _METADATA_NAME.match(self.index.masked, span.start)
            assert head
            names.setdefault(unescape(head[1]), []).append(span)
        return names

    def has_attachment(self, kind: str) -> bool:
        """Whether any global, function or instruction carries `!kind`."""
        return bool(re.search(rf"!{re.escape(kind)}\s*!", self.index.masked))

    def named_metadata(self, name: str) -> tuple[Entry, ...] | None:
        """The operands of `!name`, or None if the module has no such metadata."""
        spans = self.metadata_names.get(name)
        if spans is None:
            return None
        needed = self._reachable(spans, name)
        numbered = {number: Draft([]) for number in needed}
        reader = _DraftReader(numbered, self.speller(), self.types)
        for number, (start, end) in sorted(needed.items(), key=lambda item: item[1]):
            with self.index.errors_in(start):
                reader.fill(numbered[number], self.definition(start, end))

        roots, offsets = [], []
        for start, end in spans:
            with self.index.errors_in(start):
                for operand in self.definition(start, end).operands:
                    root = reader.read(operand)
                    assert isinstance(root, Draft)
                    roots.append(root)
                    place = needed[operand.number] if isinstance(operand, Reference) else None
                    offsets.append(place.start if place else start)
        nodes = build(unique_as_parsed(reader.in_text_order, roots))
        return tuple(map(Entry, nodes, map(self.line, offsets)))

    def _reachable(self, spans: list[Span], name: str) -> dict[int, Span]:
        found: dict[int, Span] = {}
        pending = list(spans)
        size = 0
        while pending:
            start, end = pending.pop()
            size += end - start
            if size > limits.PARSED_BYTES:
                limit = limits.PARSED_BYTES >> 20
                raise self.index.error(
                    spans[0].start, f"!{name} reaches more metadata than the limit of {limit} MiB"
                )
            for number in self.index.references(start, end):
                if number not in found:
                    found[number] = self.index.definition(number)
                    pending.append(found[number])
        return found

    def speller(self) -> Speller:
        return Speller(self.release, self._find_symbol, object())

    def definition(self, start: int, end: int, head: str = "") -> Written:
        """Parse one definition. `head` makes one of a node that is written in place."""
        text = head + self.index.text[start:end]
        if len(text) <= _CACHED_LENGTH:
            return _parse_short_definition(text)
        check_nesting(self.index.masked[start:end], limits.NESTING)
        return parse_definition(text)

    @cached_property
    def _globals(self) -> list[Global]:
        return list(map(self._global, self._global_spans))

    @cached_property
    def _global_spans(self) -> list[Span]:
        kinds = ("global", "declare", "define")
        return sorted(span for kind in kinds for span in self.index.entities(kind))

    @cached_property
    def _symbol_spans(self) -> dict[str, Span]:
        return self.index.by_symbol("@", self._global_spans)

    def _global(self, span: Span) -> Global:
        return (Global if self.index.masked[span.start] == "@" else Function)(self, *span)

    def _find_symbol(self, name: str) -> Symbol:
        """This keeps no Global, since that would tie the module into a cycle, and a link would then
        hold the text of inputs that it is done with."""
        if name not in self._symbol_spans:
            raise Malformed(f"use of undefined value {name}")
        found = self._global(self._symbol_spans[name])
        return Symbol(found.kind == "function", found.is_local)


class _DraftReader:
    """Resolves the references and constants of nodes as written."""

    def __init__(self, numbered: dict[int, Draft], speller: Speller, types: NamedTypes) -> None:
        self._types = types
        self._numbered = numbered
        self._speller = speller
        self.in_text_order: list[Draft] = []

    def fill(self, draft: Draft, written: Written) -> Draft:
        draft.operands = list(map(self.read, written.operands))
        draft.distinct, draft.kind, draft.labels = written.distinct, written.kind, written.labels
        self.in_text_order.append(draft)
        return draft

    def read(self, operand: Element) -> Metadata | Draft:
        if isinstance(operand, Reference):
            return self._numbered[operand.number]
        if isinstance(operand, Written):
            return self.fill(Draft([]), operand)
        if isinstance(operand, Operand):
            return self._speller.constant(self._types.unaliased(operand))
        return operand


def _refuse_other_formats(text: str, name: str) -> None:
    if len(text) > limits.FILE_BYTES:
        raise InputError(name, None, limits.FILE_TOO_LARGE)
    if text.startswith(_BITCODE_MAGICS):
        raise InputError(name, 1, "this is bitcode, not text IR; convert it with llvm-dis")
    if "\0" in text[:64]:
        raise InputError(name, 1, "not LLVM IR: the file is binary, or UTF-16 rather than UTF-8")
