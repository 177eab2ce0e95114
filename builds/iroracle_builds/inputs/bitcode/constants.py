"""Spells the types and constants that flags refer to."""

import struct
from collections.abc import Sequence

from iroracle_builds.inputs.bitcode.blocks import Block, Record, Table
from iroracle_builds.inputs.errors import Damaged, Unsupported
from iroracle_grammar import limits
from iroracle_grammar.printer import leaf
from iroracle_grammar.strings import from_bytes, quote
from iroracle_grammar.values import Int

_SIMPLE_TYPES = {2: "void", 3: "float", 4: "double", 10: "half", 13: "x86_fp80", 14: "fp128"}
_TYPE_COUNT, _OPAQUE, _INTEGER_TYPE, _POINTER, _ARRAY, _VECTOR = 1, 6, 7, 8, 11, 12
_STRUCT, _STRUCT_NAME, _NAMED_STRUCT, _FUNCTION_TYPE, _OPAQUE_POINTER = 18, 19, 20, 21, 25
_SET_TYPE, _INTEGER, _WIDE_INTEGER, _FLOAT, _AGGREGATE = 1, 4, 5, 6, 7
STRING, C_STRING, _CAST, _DATA = 8, 9, 11, 22
_WORDS = {2: "zeroinitializer", 3: "undef", 26: "poison"}
_CASTS = {11: "bitcast", 12: "addrspacecast"}
_FUNCTION = 8
_LOCAL_LINKAGES = (3, 9)


def text_of(characters: Sequence[int]) -> str:
    return from_bytes(bytes(characters))


def _bounded(text: str) -> str:
    """Types and constants can share their parts, and so be exponentially long."""
    if len(text) > limits.PARSED_BYTES:
        raise Damaged("a constant in the flags is too long to be real")
    return text


class Types:
    def __init__(self, block: Block | None) -> None:
        self._table = block and Table(block, frozenset({_TYPE_COUNT, _STRUCT_NAME}))
        self._texts: dict[int, str] = {}

    def record(self, number: int) -> Record:
        if not self._table:
            raise Damaged("the module has no types")
        return self._table[number]

    def __getitem__(self, number: int) -> str:
        if number not in self._texts:
            self._texts[number] = _bounded(self._spell(number))
        return self._texts[number]

    def _spell(self, number: int) -> str:
        code, operands, _ = self.record(number)
        if code == _INTEGER_TYPE:
            return f"i{operands[0]}"
        if code == _OPAQUE_POINTER:
            return "ptr" + _address_space(operands[0])
        if code == _POINTER:
            return f"{self[operands[0]]}{_address_space(operands[1])}*"
        if code in (_ARRAY, _VECTOR) and not any(operands[2:]):
            return ("[%s]" if code == _ARRAY else "<%s>") % f"{operands[0]} x {self[operands[1]]}"
        if code == _FUNCTION_TYPE:
            parameters = [*(self[each] for each in operands[2:]), *["..."][: operands[0]]]
            return f"{self[operands[1]]} ({', '.join(parameters)})"
        if code == _STRUCT:
            members = ", ".join(self[each] for each in operands[1:])
            return ("<{ %s }>" if operands[0] else "{ %s }") % members
        heading = self._table and self._table.heading(number)
        if code in (_NAMED_STRUCT, _OPAQUE) and heading and heading.code == _STRUCT_NAME:
            return "%" + quote(text_of(heading.operands))
        if code in _SIMPLE_TYPES:
            return _SIMPLE_TYPES[code]
        raise Unsupported("an unusual type")


def _address_space(number: int) -> str:
    return f" addrspace({number})" if number else ""


class Constants:
    """Values are numbered: first the globals, then the constants."""

    def __init__(
        self, module: Block, symbols: list[int], names: range, types: Types, block: Block | None
    ) -> None:
        self._module, self._symbols, self._names, self._types = module, symbols, names, types
        self._table = block and Table(block, frozenset({_SET_TYPE}))
        self._texts: dict[int, str] = {}
        self.declarations: list[str] = []
        """Of the globals that were spelt."""

    def typed(self, type: int, number: int) -> str:
        if number not in self._texts:
            self._texts[number] = _bounded(self._spell(type, number))
        return f"{self._types[type]} {self._texts[number]}"

    def _spell(self, type: int, number: int) -> str:
        if number < len(self._symbols):
            return self._global(self._module.record(self._symbols[number]))
        if not self._table:
            raise Damaged("the module has no constants")
        code, operands, _ = self._table[number - len(self._symbols)]
        if code in _WORDS:
            return _WORDS[code]
        if code == _INTEGER:
            return str(_signed(operands[0]))
        if code in (STRING, C_STRING):
            return "c" + quote(text_of(operands) + "\0" * (code == C_STRING))
        if code == _CAST and operands[0] in _CASTS:
            return f"{_CASTS[operands[0]]} ({self.typed(*operands[1:3])} to {self._types[type]})"
        if code == _WIDE_INTEGER:
            words = b"".join(_signed(each).to_bytes(8, "little", signed=True) for each in operands)
            bits = int.from_bytes(words, "little")
            return leaf(Int(8 * len(words), bits)).partition(" ")[2]
        if code == _FLOAT:
            return self._number(type, operands[0])
        if code in (_AGGREGATE, _DATA):
            return self._aggregate(type, code, operands)
        raise Unsupported("a constant expression")

    def _aggregate(self, type: int, code: int, operands: list[int]) -> str:
        kind, shape, _ = self._types.record(type)
        if kind in (_ARRAY, _VECTOR):
            layout, members = "[%s]" if kind == _ARRAY else "<%s>", shape[1:2] * len(operands)
        else:
            layout, members = "<{ %s }>" if shape[0] else "{ %s }", shape[1:]
        return layout % ", ".join(
            f"{self._types[member]} {self._number(member, each)}"
            if code == _DATA
            else self.typed(member, each)
            for member, each in zip(members, operands, strict=True)
        )

    def _number(self, type: int, bits: int) -> str:
        name = self._types[type]
        if name.startswith("i"):
            return str(bits)
        if name == "float" and bits >> 23 & 0xFF != 0xFF:
            return "0x" + struct.pack(">d", *struct.unpack(">f", bits.to_bytes(4))).hex()
        if name == "double":
            return f"0x{bits:016X}"
        raise Unsupported("an unusual floating-point value")

    def _global(self, record: Record) -> str:
        offset, size, _, _, _, linkage = record.operands[:6]
        place = self._names[offset : offset + size]
        if not place:
            raise Unsupported("a global without a name")
        name = "@" + quote(from_bytes(self._module.data[place.start : place.stop]))
        local = "internal " * (linkage in _LOCAL_LINKAGES)
        is_function = record.code == _FUNCTION
        self.declarations.append(
            f"define {local}void {name}() {{ ret void }}"
            if is_function
            else f"{name} = {local}global i8 0"
        )
        return name


def _signed(folded: int) -> int:
    """The sign is the lowest bit, and minus zero is the most negative number."""
    return -(folded >> 1 or 1 << 63) if folded & 1 else folded >> 1
