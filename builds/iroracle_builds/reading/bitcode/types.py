"""Spells the types that flags refer to."""

from iroracle_builds.reading.bitcode.blocks import Block, Record, Table, text_of
from iroracle_builds.reading.errors import Damaged, Unsupported
from iroracle_grammar import limits
from iroracle_grammar.strings import quote

_SIMPLE = {2: "void", 3: "float", 4: "double", 5: "label", 10: "half", 13: "x86_fp80"}
_SIMPLE |= {14: "fp128", 15: "ppc_fp128", 16: "metadata", 17: "x86_mmx", 22: "token"}
_SIMPLE |= {23: "bfloat", 24: "x86_amx"}
_COUNT, _OPAQUE, _INTEGER, _POINTER, ARRAY, VECTOR = 1, 6, 7, 8, 11, 12
_STRUCT, _NAME, _NAMED_STRUCT, _FUNCTION, _OPAQUE_POINTER, _TARGET = 18, 19, 20, 21, 25, 26
_BYTE = _LAST_KNOWN = 27


def bounded(text: str) -> str:
    """Types and constants can share their parts, and so be exponentially long."""
    if len(text) > limits.PARSED_BYTES:
        raise Damaged("a constant in the flags is too long to be real")
    return text


class Types:
    def __init__(self, block: Block | None) -> None:
        self._table = block and Table(block, "type", frozenset({_COUNT, _NAME}), _LAST_KNOWN)
        self._texts: dict[int, str] = {}

    def record(self, number: int) -> Record:
        if not self._table:
            raise Damaged("the module has no types")
        return self._table[number]

    def __getitem__(self, number: int) -> str:
        if number not in self._texts:
            self._texts[number] = bounded(self._spell(number))
        return self._texts[number]

    def _spell(self, number: int) -> str:
        code, operands, _ = self.record(number)
        if code in _SIMPLE:
            return _SIMPLE[code]
        if code in (_INTEGER, _BYTE):
            return f"{'i' if code == _INTEGER else 'b'}{operands[0]}"
        if code == _OPAQUE_POINTER:
            return "ptr" + _address_space(operands[0])
        if code == _POINTER:
            return f"{self[operands[0]]}{_address_space(sum(operands[1:2]))}*"
        if code == ARRAY:
            return f"[{operands[0]} x {self[operands[1]]}]"
        if code == VECTOR:
            return f"<{'vscale x ' * any(operands[2:])}{operands[0]} x {self[operands[1]]}>"
        if code == _FUNCTION:
            parameters = [*(self[each] for each in operands[2:]), *["..."][: operands[0]]]
            return f"{self[operands[1]]} ({', '.join(parameters)})"
        if code == _STRUCT:
            members = ", ".join(self[each] for each in operands[1:])
            return ("<{ %s }>" if operands[0] else "{ %s }") % members
        if code in (_NAMED_STRUCT, _OPAQUE):
            return "%" + self._name(number)
        if code == _TARGET:
            types, integers = operands[1 : operands[0] + 1], operands[operands[0] + 1 :]
            parts = [self._name(number), *(self[each] for each in types), *map(str, integers)]
            return f"target({', '.join(parts)})"
        raise Unsupported("an unusual type")

    def _name(self, number: int) -> str:
        """A name belongs only to the type that follows it."""
        assert self._table
        heading = self._table.heading(number)
        is_used_up = number and self._table.shares_heading(number - 1, number)
        if not heading or heading.code != _NAME or is_used_up:
            raise Unsupported("a struct type without a name")
        return quote(text_of(heading.operands))


def _address_space(number: int) -> str:
    return f" addrspace({number})" if number else ""
