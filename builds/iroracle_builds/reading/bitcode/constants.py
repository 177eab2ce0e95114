"""Spells the globals and constants that flags refer to."""

import struct
from typing import NamedTuple

from iroracle_builds.reading.bitcode.blocks import Block, Record, Table, text_of
from iroracle_builds.reading.bitcode.expressions import expression, signed
from iroracle_builds.reading.bitcode.types import ARRAY, VECTOR, Types, bounded
from iroracle_builds.reading.errors import Damaged, Unsupported
from iroracle_grammar.printer import leaf
from iroracle_grammar.strings import from_bytes, quote
from iroracle_grammar.values import Int

_SET_TYPE, _NULL, _INTEGER, _WIDE_INTEGER, _FLOAT, _AGGREGATE = 1, 2, 4, 5, 6, 7
STRING, C_STRING, _DATA, _BYTE, _WIDE_BYTE, _LAST_KNOWN = 8, 9, 22, 35, 36, 36
_SCALARS = (_INTEGER, _WIDE_INTEGER, _BYTE, _WIDE_BYTE, _FLOAT)
_WORDS = {_NULL: "zeroinitializer", 3: "undef", 26: "poison"}
_FLOATS = {
    "half": "0xH{:04X}",
    "bfloat": "0xR{:04X}",
    "double": "0x{:016X}",
    "x86_fp80": "0xK{:016X}{:04X}",
    "fp128": "0xL{:016X}{:016X}",
    "ppc_fp128": "0xM{:016X}{:016X}",
}
_FUNCTION = 8
_LOCAL_LINKAGES = (3, 9)


class Globals(NamedTuple):
    module: Block
    positions: list[int]
    """Of the record of each variable, function, alias and ifunc."""
    names: range | None
    """Where the string table is. Bitcode older than LLVM 5 has none."""
    unknown_code: int | None
    """Of a record among them that may be a new kind of global."""


class Constants:
    """Values are numbered: first the globals, then the constants."""

    def __init__(self, globals: Globals, types: Types, block: Block | None) -> None:
        self.types = types
        self._globals = globals
        self._table = block and Table(block, "constant", frozenset({_SET_TYPE}), _LAST_KNOWN)
        self._texts: dict[int, str] = {}
        self.declarations: list[str] = []
        """Of the globals that were spelt."""

    def typed(self, type: int | None, number: int) -> str:
        """`type` may be left out for a value that cannot be a global."""
        type = self._type_of(number) if type is None else type
        return f"{self.types[type]} {self.value(type, number)}"

    def value(self, type: int, number: int) -> str:
        if number not in self._texts:
            self._texts[number] = bounded(self._spell(type, number))
        return self._texts[number]

    def _record(self, number: int) -> Record:
        if not self._table or number < len(self._globals.positions):
            raise Damaged("a constant is missing")
        return self._table[number - len(self._globals.positions)]

    def _type_of(self, number: int) -> int:
        self._record(number)
        heading = self._table and self._table.heading(number - len(self._globals.positions))
        if not heading:
            raise Damaged("a constant has no type")
        return heading.operands[0]

    def _spell(self, type: int, number: int) -> str:
        module, positions, _, unknown_code = self._globals
        if unknown_code is not None:
            raise Unsupported(f"a module record with the unknown code {unknown_code}")
        if number < len(positions):
            return self._global(module.record(positions[number]))
        code, operands, _ = self._record(number)
        if code in _WORDS:
            return "none" if (code, self.types[type]) == (_NULL, "token") else _WORDS[code]
        if code in (STRING, C_STRING):
            return "c" + quote(text_of(operands) + "\0" * (code == C_STRING))
        if code in _SCALARS:
            return self._scalar(type, code, operands)
        if code in (_AGGREGATE, _DATA):
            return self._aggregate(type, code, operands)
        return expression(self, type, code, operands)

    def _scalar(self, type: int, code: int, operands: list[int]) -> str:
        """From LLVM 23 its type may be a vector, which has it in every lane."""
        kind, shape, _ = self.types.record(type)
        if kind == VECTOR:
            return f"splat ({self.types[shape[1]]} {self._scalar(shape[1], code, operands)})"
        if code == _FLOAT:
            return self._number(type, *operands)
        if code in (_INTEGER, _BYTE):
            return str(signed(operands[0]))
        # The words that are left out are zero.
        words = b"".join(signed(each).to_bytes(8, "little", signed=True) for each in operands)
        return leaf(Int(8 * len(words) + 1, int.from_bytes(words, "little"))).partition(" ")[2]

    def _aggregate(self, type: int, code: int, operands: list[int]) -> str:
        kind, shape, _ = self.types.record(type)
        if kind in (ARRAY, VECTOR):
            layout, members = "[%s]" if kind == ARRAY else "<%s>", shape[1:2] * len(operands)
        else:
            layout, members = "<{ %s }>" if shape[0] else "{ %s }", shape[1:]
        return layout % ", ".join(
            f"{self.types[member]} {self._number(member, each)}"
            if code == _DATA
            else self.typed(member, each)
            for member, each in zip(members, operands, strict=True)
        )

    def _number(self, type: int, *words: int) -> str:
        name, bits = self.types[type], words[0]
        if name in _FLOATS:
            return _FLOATS[name].format(*words)
        if name != "float":
            return str(bits)
        # Text IR writes a float as a double. Python would not keep the payload of a NaN.
        if bits >> 23 & 0xFF == 0xFF:
            return f"0x{bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29:016X}"
        return "0x" + struct.pack(">d", *struct.unpack(">f", bits.to_bytes(4))).hex()

    def _global(self, record: Record) -> str:
        if self._globals.names is None:
            raise Unsupported("a global from before LLVM 5")
        offset, size, _, _, _, linkage = record.operands[:6]
        place = self._globals.names[offset : offset + size]
        if not place:
            raise Unsupported("a global without a name")
        name = "@" + quote(from_bytes(self._globals.module.data[place.start : place.stop]))
        local = "internal " * (linkage in _LOCAL_LINKAGES)
        is_function = record.code == _FUNCTION
        self.declarations.append(
            f"define {local}void {name}() {{ ret void }}"
            if is_function
            else f"{name} = {local}global i8 0"
        )
        return name
