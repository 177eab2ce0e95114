"""Writes a module's flags as bitcode, just as they are.

Any LLVM would upgrade them on the way, or refuse the invalid ones. The format is
https://llvm.org/docs/BitCodeFormat.html, without abbreviations.
"""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from iroracle.flags.model import FLAG_LIST
from iroracle_grammar.graph import walk
from iroracle_grammar.strings import to_bytes
from iroracle_grammar.values import Constant, Int, Metadata, Node

PRODUCER = "iroracle"
_MODULE, _CONSTANTS, _IDENTIFICATION, _METADATA, _TYPES = 8, 11, 13, 15, 17
_WIDTH = 2
_FLOATS = {"float": (3, "<f"), "double": (4, "<d")}
_INTEGERS = re.compile(r"([\[<])(\d+) x i(\d+)[\]>]")
_ELEMENT = re.compile(r"i\d+ (-?\d+)")
Record = tuple[int, Sequence[int]]


class Unwritable(Exception):
    """The flags hold something other than tuples, strings, numbers and arrays of integers."""


def assemble(flags: Sequence[Node] | None, *, name: str, triple: str, layout: str) -> bytes:
    nodes = list(walk(flags or ()))
    if any(each.kind for each in nodes):
        raise Unwritable
    leaves = (each for node in nodes for each in node.operands if not isinstance(each, Node))
    constants = _Constants()
    numbers: dict[Metadata, int] = {None: 0}
    metadata: list[Record] = []
    for leaf in dict.fromkeys(each for each in leaves if each is not None):
        numbers[leaf] = len(numbers)
        metadata.append((1, to_bytes(leaf)) if isinstance(leaf, str) else (2, constants.add(leaf)))
    numbers |= {node: number for number, node in enumerate(nodes, len(numbers))}
    metadata += (
        (5 if n.distinct and not n.was_uniqued else 3, [numbers[each] for each in n.operands])
        for n in nodes
    )
    if flags is not None:
        metadata += [(4, to_bytes(FLAG_LIST)), (10, [numbers[each] - 1 for each in flags])]

    stream = _Stream()
    with stream.block(_IDENTIFICATION):
        stream.records([(1, PRODUCER.encode()), (2, [0])])
    with stream.block(_MODULE):
        stream.records([(1, [2])])
        with stream.block(_TYPES):
            stream.records([(1, [len(constants.types)]), *constants.types])
        stream.records([(2, to_bytes(triple)), (3, to_bytes(layout)), (16, to_bytes(name))])
        for id, records in ((_CONSTANTS, constants.records), (_METADATA, metadata)):
            with stream.block(id):
                stream.records(records)
    return bytes(stream.written)


class _Constants:
    def __init__(self) -> None:
        self.types: dict[tuple[int, tuple[int, ...]], int] = {}
        self.records: list[Record] = []

    def add(self, value: Metadata) -> tuple[int, int]:
        """The number of its type, and its own."""
        type_, record = self._spell(value)
        number = self.types.setdefault(type_, len(self.types))
        self.records += [(1, [number]), record]
        return number, len(self.records) // 2 - 1

    def _spell(self, value: Metadata) -> tuple[tuple[int, tuple[int, ...]], Record]:
        if isinstance(value, Int):
            words = [Int.of(value.signed >> at, 64).signed for at in range(0, value.width, 64)]
            # The sign goes in the lowest bit.
            rotated = [(abs(each) << 1 | (each < 0)) % 2**64 for each in words]
            return (7, (value.width,)), (5 if value.width > 64 else 4, rotated)
        if not isinstance(value, Constant):
            raise Unwritable
        if value.text == "undef" and re.fullmatch(r"i\d+", value.type):
            return (7, (int(value.type[1:]),)), (3, [])
        if value.type in _FLOATS and re.fullmatch(r"-?\d+\.\d+(e[-+]\d+)?", value.text):
            code, form = _FLOATS[value.type]
            return (code, ()), (6, [int.from_bytes(struct.pack(form, float(value.text)), "little")])
        shape, elements = _INTEGERS.fullmatch(value.type), _ELEMENT.findall(value.text)
        if not shape or not elements or len(elements) != int(shape[2]):
            raise Unwritable
        added = [self.add(Int.of(int(each), int(shape[3]))) for each in elements]
        code = 11 if shape[1] == "[" else 12
        return (code, (len(added), added[0][0])), (7, [number for _, number in added])


class _Stream:
    def __init__(self) -> None:
        self.written = bytearray(b"BC\xc0\xde")
        self._bits = self._count = 0

    @contextmanager
    def block(self, id: int) -> Iterator[None]:
        self._put(1, _WIDTH)
        self._vary(id, 8)
        self._vary(_WIDTH, 4)
        self._put(0, -self._count % 32 + 32)
        start = len(self.written)
        yield
        self._put(0, _WIDTH)
        self._put(0, -self._count % 32)
        self.written[start - 4 : start] = ((len(self.written) - start) // 4).to_bytes(4, "little")

    def records(self, records: Iterable[Record]) -> None:
        for code, operands in records:
            self._put(3, _WIDTH)
            for number in (code, len(operands), *operands):
                self._vary(number, 6)

    def _vary(self, number: int, width: int) -> None:
        more = 1 << width - 1
        while number >= more:
            self._put(number % more | more, width)
            number //= more
        self._put(number, width)

    def _put(self, number: int, width: int) -> None:
        self._bits |= number << self._count
        self._count += width
        while self._count >= 32:
            self.written += (self._bits & 0xFFFFFFFF).to_bytes(4, "little")
            self._bits >>= 32
            self._count -= 32
