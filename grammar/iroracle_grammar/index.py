"""Finds a module's top-level entities without parsing them, so that large modules stay cheap."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from iroracle_grammar.errors import InputError, Malformed
from iroracle_grammar.names import NAME, Mention
from iroracle_grammar.strings import symbol

_STRING_OR_COMMENT = re.compile(r'("[^"]*"|;[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_NAME = r"[-\w$.\\]"
_HEAD = rf"""
    (?P<numbered>!\s*\d++\s*=)
  | (?P<named>!{_NAME}++\s*=)
  | (?P<global>@{_NAME}*+\s*=)
  | (?P<type>%{_NAME}*+\s*=)
  | (?P<other>(?<!{_NAME})(?:[$^]{_NAME}*+\s*=))
  | (?<![-\w$.@%!])
    (?: (?P<define>define) | (?P<declare>declare) | (?P<target>target(?=\s+(?:triple|datalayout)))
      | (?P<source>source_filename|module\s+asm) | (?P<attributes>attributes(?=\s*\#))
      | (?P<rest>uselistorder(?:_bb)?|deplibs)
    )(?!{_NAME})
"""
_ENTITY = re.compile(rf"\s*+(?:{_HEAD})", re.VERBOSE | re.ASCII)
# The first character rules out most places before any alternative is tried.
_HEAD_OR_BRACKET = re.compile(
    rf"(?=[][(){{}}!@%$^adtsmu])(?:{_HEAD}|(?P<bracket>[][(){{}}]))", re.VERBOSE | re.ASCII
)
_NODE_OPENS = re.compile(r"\s*+(?:distinct\s*+)?!\w*+\s*+[({]", re.ASCII)
_NUMBERED_NODE = re.compile(rf"\s*+(!\s*(\d{{1,20}}))\s*={_NODE_OPENS.pattern}", re.ASCII)
_TUPLE = re.compile(r"[^=]*+=\s*+(?:distinct\s*+)?!\s*+\{")
_FOREIGN = re.compile(r"[^\0-\x7f]|\x1b")
_SPACE = " \t\r\n\f\v"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_COMPLETE = {
    "define": (re.compile(r"\}\s*+\Z"), "a function without a whole body"),
    "declare": (re.compile(rf"@{_NAME}*+\s*\(", re.ASCII), "a declaration without parameters"),
    "global": (
        re.compile(r"\b(?:global|constant|alias|ifunc)\b\s*+\S"),
        "a global without a type",
    ),
    "type": (re.compile(r"=\s*type\b\s*\S"), "an instruction outside a function, or a cut type"),
    "attributes": (re.compile(r"\}\s*\Z"), "an attribute group without a body"),
    "source": (
        re.compile(r"(?:filename\s*=|asm(?:\s*\([^()]*\))?)\s*\Z"),
        "unexpected text around a string",
    ),
}
_REFERENCE = re.compile(r"!\s*+(\d{1,21})", re.ASCII)
_SYMBOL = re.compile(rf"[@%]{NAME}", re.ASCII)
# References are checked a piece at a time, which keeps the work within the processor's caches.
_PIECE = 1 << 20
_BLOCK = 2048


class Span(NamedTuple):
    start: int
    end: int


class Index:
    """Where each entity lies. `masked` is the text with its strings and comments blanked out."""

    def __init__(self, text: str, file: str) -> None:
        self.text = text
        self.file = file
        self.masked = _mask(text, file)
        self.numbered: dict[int, int] = {}
        """Where the definition of each `!N` starts."""
        self._entities: dict[str, list[Span]] = {}
        self._first_lines = [1]
        """The line on which each block of the text starts, as far as anyone has asked."""
        self._check_characters()
        self._scan()
        self._check_references()

    def entities(self, kind: str) -> list[Span]:
        """The entities of one kind, such as `named`, `define` or `target`, in order."""
        return self._entities.get(kind, [])

    def line(self, offset: int) -> int:
        block, firsts = offset // _BLOCK, self._first_lines
        while len(firsts) <= block:
            end = len(firsts) * _BLOCK
            firsts.append(firsts[-1] + self.text.count("\n", end - _BLOCK, end))
        return firsts[block] + self.text.count("\n", block * _BLOCK, offset)

    def error(self, offset: int, cause: str) -> InputError:
        return InputError(self.file, self.line(offset), cause)

    @contextmanager
    def errors_in(self, start: int) -> Iterator[None]:
        """Gives a fault in the text from `start` its file and line."""
        try:
            yield
        except Malformed as error:
            raise self.error(start + error.offset, str(error)) from None

    def mention_at(self, at: int) -> Mention:
        """The symbol whose sigil is at this offset."""
        found = _SYMBOL.match(self.text, at)
        if not found:
            raise self.error(at, f"expected a name after '{self.text[at]}'")
        return Mention(symbol(found[0]), at, found.end())

    def mentions(self, sigil: str, start: int, end: int) -> Iterator[Mention]:
        """Each symbol with that sigil in that part of the text, outside strings and comments."""
        while (start := self.masked.find(sigil, start, end)) >= 0:
            yield (mention := self.mention_at(start))
            start = mention.end

    def first_mention(self, sigil: str, entity: Span) -> Mention:
        """The symbol that an entity defines. Only a function can be found without one."""
        if (at := self.masked.find(sigil, *entity)) < 0:
            raise self.error(entity.start, "a function without a name")
        return self.mention_at(at)

    def by_symbol(self, sigil: str, entities: Iterable[Span]) -> dict[str, Span]:
        found: dict[str, Span] = {}
        for span in entities:
            name = self.first_mention(sigil, span).symbol
            if found.setdefault(name, span) is not span:
                raise self.error(span.start, f"{name[:80]} is defined twice")
        return found

    def references(self, start: int, end: int) -> Iterator[int]:
        return map(int, _REFERENCE.findall(self.masked, start, end))

    def definition(self, number: int) -> Span:
        start = self.numbered[number]
        head = _NUMBERED_NODE.match(self.masked, start)
        assert head
        return Span(start, self.after_group(head.end() - 1))

    def is_tuple(self, number: int) -> bool:
        """Whether `!number` is a plain node, and not a specialised one such as debug info."""
        return bool(_TUPLE.match(self.masked, self.numbered[number]))

    def _check_characters(self) -> None:
        """Bodies are searched, not parsed, so a pasted no-break space would hide a branch."""
        masked = self.masked
        if (at := masked.find('"')) >= 0:
            cause = "this string is never closed; is the file truncated?"
        elif (not masked.isascii() or "\x1b" in masked) and (found := _FOREIGN.search(masked)):
            at, cause = found.start(), f"{_described(found[0])} outside a string or comment"
        else:
            return
        raise self.error(at, cause) if _ENTITY.match(masked) else self._not_an_entity(0)

    def _scan(self) -> None:
        masked, at, end = self.masked, 0, len(self.masked.rstrip(_SPACE))
        while at < end:
            # Most entities of a large module are numbered nodes, so they are tried first.
            if found := _NUMBERED_NODE.match(masked, at):
                at = self.after_group(found.end() - 1)
                start = found.start(1)
                if self.numbered.setdefault(int(found[2]), start) != start:
                    raise self.error(start, f"!{found[2]} is defined twice")
            else:
                at = self._scan_entity(at)

    def _scan_entity(self, at: int) -> int:
        head = _ENTITY.match(self.masked, at)
        if not head or not head.lastgroup:
            raise self._not_an_entity(at)
        kind = head.lastgroup
        start = head.start(kind)
        if kind in ("named", "numbered"):
            opens = _NODE_OPENS.match(self.masked, head.end())
            if not opens:
                raise self.error(start, "expected a node such as !{...} after '='")
            end = self.after_group(opens.end() - 1)
        else:
            end = self._next_head(head.end())
        if kind in _COMPLETE and not self._is_complete(kind, start, end):
            raise self.error(start, f"{_COMPLETE[kind][1]}; is the file truncated?")
        self._entities.setdefault(kind, []).append(Span(start, end))
        return end

    def _is_complete(self, kind: str, start: int, end: int) -> bool:
        if kind == "source" and '"' not in self.text[start:end]:
            return False
        return bool(_COMPLETE[kind][0].search(self.masked, start, end))

    def _next_head(self, at: int) -> int:
        while found := _HEAD_OR_BRACKET.search(self.masked, at):
            if found.lastgroup != "bracket":
                return found.start()
            if found[0] not in _CLOSERS:
                raise self.error(found.start(), f"this '{found[0]}' closes nothing")
            at = self.after_group(found.start())
        return len(self.masked)

    def after_group(self, opened: int) -> int:
        """The end of the brackets that open at this offset."""
        masked = self.masked
        opener = masked[opened]
        closer = _CLOSERS[opener]
        depth, at = 1, opened + 1
        while depth:
            closed = masked.find(closer, at)
            if closed < 0:
                raise self.error(opened, f"this '{opener}' is never closed; is the file truncated?")
            depth += masked.count(opener, at, closed) - 1
            at = closed + 1
        return at

    def _not_an_entity(self, at: int) -> InputError:
        start = len(self.masked) - len(self.masked[at:].lstrip(_SPACE))
        shown = self.text[start : start + 40].partition("\n")[0].rstrip(_SPACE)
        return self.error(start, f"not LLVM IR: expected a top-level entity, found '{shown}'")

    def _check_references(self) -> None:
        """A file that is cut between two lines shows only here, so the whole file is checked."""
        start = 0
        while start < len(self.masked):
            end = self.masked.find("!", start + _PIECE)
            end = len(self.masked) if end < 0 else end
            if not all(map(self.numbered.__contains__, self.references(start, end))):
                uses = _REFERENCE.finditer(self.masked, start)
                first = next(use for use in uses if int(use[1]) not in self.numbered)
                raise self.error(first.start(), f"use of undefined metadata !{first[1]}")
            start = end


def _described(character: str) -> str:
    if character == "\x1b":
        return "a terminal's colour code"
    name = unicodedata.name(character, "").lower()
    return f"U+{ord(character):04X} ({name})" if name else "a byte that is not ASCII"


def _mask(text: str, file: str) -> str:
    pieces = _STRING_OR_COMMENT.split(text)
    last = pieces[-2] if len(pieces) > 1 else ""
    if last.startswith("/*") and not last.endswith("*/"):
        line = text.count("\n", 0, len(text) - len(last)) + 1
        raise InputError(file, line, "this comment is never closed; is the file truncated?")
    pieces[1::2] = map(" ".__mul__, map(len, pieces[1::2]))
    return "".join(pieces)
