"""Blocks, abbreviations and records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from iroracle_builds.reading.bitcode.bits import Cursor
from iroracle_builds.reading.errors import Damaged, Unsupported
from iroracle_grammar.strings import from_bytes

_END, _SUBBLOCK, _DEFINITION, _UNABBREVIATED = range(4)
_LITERAL, _FIXED, _VARIABLE, _ARRAY, _CHAR6, _BLOB = range(6)
_CHAR6_ALPHABET = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
_SET_BLOCK_ID = 1
_WINDOW_BYTES = 72
_CONTINUED = [sum(32 << (6 * chunk) for chunk in range(count)) for count in range(32)]

Field = tuple[int, int]
"""An encoding, and its width or literal value."""
Abbreviation = tuple[Field, ...]
_ABBREVIATIONS: dict[int, list[tuple[int, int, Abbreviation]]] = {}
"""By its first bits: the length and the bits of each definition that has been read."""
_MOST_ALIKE = 16


class Record(NamedTuple):
    code: int
    operands: list[int]
    blob: range = range(0)
    """Where its bytes are."""


def text_of(characters: Sequence[int]) -> str:
    return from_bytes(bytes(characters))


class Block:
    def __init__(self, cursor: Cursor) -> None:
        """`cursor` is at the block's id, and is left behind the block."""
        self.id = cursor.variable(8)
        self.width = cursor.variable(4)
        cursor.align()
        length = cursor.fixed(32) * 32
        self.data, self.start, self.end = cursor.data, cursor.at, cursor.at + length
        if self.end > cursor.end:
            raise Damaged("a block is longer than what holds it; is the file truncated?")
        if not 2 <= self.width <= 32:
            raise Damaged("a block has an impossible header")
        cursor.at = self.end
        self.abbreviations: list[Abbreviation] = []
        self._defined_until = 0
        self.children: list[Block] = []
        """The blocks that `scan` has passed."""

    def cursor(self, at: int) -> Cursor:
        if not self.start <= at <= self.end:
            raise Damaged("an offset points outside its block")
        return Cursor(self.data, at, self.end)

    def scan(self, cursor: Cursor | None = None) -> Iterator[tuple[int, int]]:
        """The code and position of each record. Move `cursor` to go on from somewhere else."""
        cursor = cursor or self.cursor(self.start)
        data, width, mask = self.data, self.width, (1 << self.width) - 1
        while (at := cursor.at) < self.end:
            window = int.from_bytes(data[at >> 3 : (at >> 3) + _WINDOW_BYTES], "little") >> (at & 7)
            kind = window & mask
            if kind == _UNABBREVIATED and not window >> width & _CONTINUED[2]:
                # Most records are short and plain, and this skips them four times as fast.
                used, count = width + 12, window >> (width + 6) & 31
                while count:
                    used, count = used + 6 * count, (window >> used & _CONTINUED[count]).bit_count()
                if used <= 8 * (_WINDOW_BYTES - 1):
                    cursor.at = at + used
                    yield window >> width & 31, at
                    continue
            cursor.at = at + width
            if kind == _END:
                cursor.align()
                if cursor.at != self.end:
                    raise Damaged("a block ends early")
                return
            if kind == _SUBBLOCK:
                self.children.append(Block(cursor))
            elif kind == _DEFINITION:
                self._define(cursor)
            else:
                yield self._skip(cursor, kind), at
        raise Damaged("a block has no end")

    def record(self, at: int) -> Record:
        cursor = self.cursor(at)
        kind = cursor.fixed(self.width)
        if kind == _UNABBREVIATED:
            code = cursor.variable(6)
            return Record(code, cursor.variables(cursor.variable(6)))
        fields, blob = self._fields(kind), range(0)
        values: list[int] = []
        for field in fields:
            if field[0] == _ARRAY:
                values += _array(cursor, fields[-1])
                break
            if field[0] == _BLOB:
                blob = _blob(cursor)
            else:
                values.append(_scalar(cursor, field))
        return Record(values[0], values[1:], blob)

    def first_record(self) -> Record:
        for _, at in self.scan():
            return self.record(at)
        raise Damaged("a block is empty")

    def lone_array(self, at: int) -> tuple[Cursor, int]:
        """The start and length of a record that is one array of numbers in chunks of six."""
        cursor = self.cursor(at)
        if self._fields(cursor.fixed(self.width))[1:] != ((_ARRAY, 0), (_VARIABLE, 6)):
            raise Damaged("the metadata index is not a list of offsets")
        return cursor, cursor.variable(6)

    def _define(self, cursor: Cursor) -> None:
        abbreviation = _remembered_abbreviation(cursor)
        # A block can be scanned more than once.
        if cursor.at > self._defined_until:
            self.abbreviations.append(abbreviation)
            self._defined_until = cursor.at

    def _fields(self, kind: int) -> Abbreviation:
        if not 4 <= kind < len(self.abbreviations) + 4:
            raise Damaged("a record uses an abbreviation that is not defined")
        return self.abbreviations[kind - 4]

    def _skip(self, cursor: Cursor, kind: int) -> int:
        if kind == _UNABBREVIATED:
            code = cursor.variable(6)
            cursor.skip_variables(6, cursor.variable(6))
            return code
        fields = self._fields(kind)
        code = _scalar(cursor, fields[0])
        for encoding, width in fields[1:]:
            if encoding == _VARIABLE:
                cursor.variable(width)
            elif encoding == _ARRAY:
                count, (element, width) = cursor.variable(6), fields[-1]
                if element == _VARIABLE:
                    cursor.skip_variables(width, count)
                else:
                    cursor.skip(width * count)
                break
            elif encoding == _BLOB:
                _blob(cursor)
            elif encoding != _LITERAL:
                cursor.at += width
        return code


def shared_abbreviations(info: Block) -> dict[int, list[Abbreviation]]:
    """What a BLOCKINFO block defines for the blocks of each id."""
    return _shared(info.data[info.start >> 3 : info.end >> 3], info.width)


@lru_cache(maxsize=64)
def _shared(data: bytes, width: int) -> dict[int, list[Abbreviation]]:
    cursor = Cursor(data, 0, 8 * len(data))
    shared: dict[int, list[Abbreviation]] = {}
    current: list[Abbreviation] = []
    while (kind := cursor.fixed(width)) != _END:
        if kind == _DEFINITION:
            current.append(_abbreviation(cursor))
        elif kind == _UNABBREVIATED:
            code = cursor.variable(6)
            operands = [cursor.variable(6) for _ in range(cursor.variable(6))]
            if code == _SET_BLOCK_ID and operands:
                current = shared.setdefault(operands[0], [])
        else:
            raise Damaged("the shared abbreviations are malformed")
    return shared


def _remembered_abbreviation(cursor: Cursor) -> Abbreviation:
    """Every object of a build defines the same ones, and spells them alike."""
    start = cursor.at
    window = int.from_bytes(cursor.data[start >> 3 : (start >> 3) + _WINDOW_BYTES], "little")
    window >>= start & 7
    alike = _ABBREVIATIONS.setdefault(window & 0x3FFF, [])
    for length, bits, abbreviation in alike:
        if window & ((1 << length) - 1) == bits:
            cursor.skip(length)
            return abbreviation
    abbreviation = _abbreviation(cursor)
    if (length := cursor.at - start) < 8 * (_WINDOW_BYTES - 1) and len(alike) < _MOST_ALIKE:
        alike.append((length, window & ((1 << length) - 1), abbreviation))
    return abbreviation


def _abbreviation(cursor: Cursor) -> Abbreviation:
    fields: list[Field] = []
    for _ in range(cursor.variable(5)):
        if cursor.fixed(1):
            fields.append((_LITERAL, cursor.variable(8)))
        elif (encoding := cursor.fixed(3)) in (_FIXED, _VARIABLE):
            width = cursor.variable(5)
            if width > 32 or (encoding, width) == (_VARIABLE, 1):
                raise Damaged("an abbreviation has an impossible width")
            fields.append((encoding, width) if width else (_LITERAL, 0))
        elif encoding in (_ARRAY, _CHAR6, _BLOB):
            fields.append((encoding, 6 if encoding == _CHAR6 else 0))
        else:
            raise Damaged("an abbreviation has an unknown encoding")
    encodings = [encoding for encoding, _ in fields]
    is_array = encodings[-2:-1] == [_ARRAY] and encodings[-1] in (_FIXED, _VARIABLE, _CHAR6)
    if not fields or encodings[0] in (_ARRAY, _BLOB) or encodings.count(_ARRAY) != is_array:
        raise Damaged("an abbreviation is malformed")
    return tuple(fields)


def _scalar(cursor: Cursor, field: Field) -> int:
    encoding, width = field
    if encoding == _LITERAL:
        return width
    if encoding == _VARIABLE:
        return cursor.variable(width)
    return _CHAR6_ALPHABET[cursor.fixed(6)] if encoding == _CHAR6 else cursor.fixed(width)


def _array(cursor: Cursor, element: Field) -> list[int]:
    count = cursor.variable(6)
    if element == (_FIXED, 8):
        return list(cursor.fixed(8 * count).to_bytes(count, "little"))
    return [_scalar(cursor, element) for _ in range(count)]


def _blob(cursor: Cursor) -> range:
    length = cursor.variable(6)
    cursor.align()
    start = cursor.at >> 3
    cursor.skip(8 * length)
    cursor.align()
    return range(start, start + length)


class Table:
    """The records of a block that are numbered in order, scanned only as far as is needed."""

    def __init__(self, block: Block, kind: str, unnumbered: frozenset[int], last_code: int) -> None:
        """A record whose code is past `last_code` may or may not take a number."""
        self._block, self._kind = block, kind
        self._records = block.scan()
        self._unnumbered, self._last_code = unnumbered, last_code
        self._positions: list[tuple[int, int | None]] = []
        self._heading: int | None = None
        self._unknown_code: int | None = None

    def __getitem__(self, number: int) -> Record:
        while len(self._positions) <= number:
            if self._unknown_code:
                raise Unsupported(f"a {self._kind} with the unknown code {self._unknown_code}")
            code, at = next(self._records, (None, 0))
            if code is None:
                raise Damaged("a reference points outside its table")
            if code > self._last_code:
                self._unknown_code = code
            elif code in self._unnumbered:
                self._heading = at
            else:
                self._positions.append((at, self._heading))
        return self._block.record(self._positions[number][0])

    def heading(self, number: int) -> Record | None:
        """The last unnumbered record before one that has been read."""
        at = self._positions[number][1]
        return None if at is None else self._block.record(at)

    def shares_heading(self, first: int, second: int) -> bool:
        return self._positions[first][1] == self._positions[second][1]
