"""Gives each constant the one spelling that a release prints, so that equal text means equal."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from iroracle_grammar.errors import Malformed
from iroracle_grammar.floats import FLOAT_TYPES, float_zero, is_float_zero, spell_float
from iroracle_grammar.numbers import parse_integer
from iroracle_grammar.operations import AGGREGATES, Operand, Operation, Word, join_expression
from iroracle_grammar.printer import leaf
from iroracle_grammar.strings import from_bytes, quote, to_bytes, unescape
from iroracle_grammar.types import Type
from iroracle_grammar.values import Constant, Int

OPAQUE_POINTERS_SINCE = 16
SPLATS_SINCE = 20
_NULL_SPLATS_SINCE = 23
EMPTY_ARRAY_IS_POISON_SINCE = 20
_AGGREGATE_TYPES = {
    "array": ("array",),
    "vector": ("vector",),
    "struct": ("struct", "named"),
    "packed_struct": ("struct", "named"),
}
_POINTER_CASTS = ("bitcast", "addrspacecast")
# `splat` lets a short text ask for a very long one.
_MOST_LANES_SPELT = 1024


class Symbol(NamedTuple):
    is_function: bool
    is_local: bool


@dataclass(frozen=True)
class Speller:
    """Spells the constants of one module."""

    release: int
    find_symbol: Callable[[str], Symbol]
    scope: Hashable

    def constant(self, operand: Operand) -> Int | Constant:
        type_, value, _, _ = operand
        if value.text == "zeroinitializer":
            return self._zero(type_)
        if value.text in ("undef", "poison"):
            return self._make(type_, value.text)
        match value.kind, type_.kind:
            case "integer", "integer":
                return Int.of(parse_integer(value.text), type_.size)
            case "integer", "byte":
                return self._byte(type_, parse_integer(value.text))
            case "literal", "integer" if type_.size == 1 and value.text in ("true", "false"):
                return Int(1, int(value.text == "true"))
            case "literal", "token" if value.text == "none":
                return self._make(type_, "none")
            case "float", kind if kind in FLOAT_TYPES:
                return self._make(type_, spell_float(kind, value.text, self.release))
            case "literal", "pointer" if value.text == "null":
                return self._make(type_, "null")
            case "global", "pointer":
                return self._global(type_, value.text)
            case "bytes", "array":
                raw = to_bytes(unescape(value.text[2:-1]))
                of = type_.members[0]
                octets = [self._byte(of, n) if of.typed == "b8" else Int(8, n) for n in raw]
                return self._aggregate(type_, "array", octets)
            case "array", "array" if not value.parts:
                is_poison = self.release >= EMPTY_ARRAY_IS_POISON_SINCE
                return self._make(type_, "poison" if is_poison else "undef")
            case kind, of if of in _AGGREGATE_TYPES.get(kind, ()):
                elements = list(map(self.constant, value.parts))
                return self._aggregate(type_, value.kind, elements)
            case "wrapped", _:
                function = self._global(type_, value.parts[0].value.text)
                return self._make(type_, str(value), function)
            case "block_address", _:
                return self._make(type_, str(value), self._global(type_, value.text))
            case "expression", _ if value.operation:
                return self._expression(type_, value.operation)
        raise Malformed(
            f"{value.text[:40] or value.kind} is not a value of type {type_.typed[:80]}"
        )

    def _name(self, type_: Type) -> str:
        return type_.opaque if self.release >= OPAQUE_POINTERS_SINCE else type_.typed

    def _make(self, type_: Type, text: str, *parts: Int | Constant) -> Constant:
        name = self._name(type_)
        inner = [part for part in parts if isinstance(part, Constant)]
        is_scoped = "%" in name or any(part.scope for part in inner)
        names_global = any(part.names_global for part in inner)
        return Constant(name, text, names_global, scope=self.scope if is_scoped else None)

    def _zero(self, type_: Type) -> Int | Constant:
        if type_.kind == "integer":
            return Int(type_.size, 0)
        if type_.kind == "byte":
            return self._byte(type_, 0)
        if type_.kind in FLOAT_TYPES:
            return self._make(type_, float_zero(type_.kind, self.release))
        is_of_pointers = type_.kind == "vector" and type_.members[0].kind == "pointer"
        if is_of_pointers and self.release >= _NULL_SPLATS_SINCE:
            return self._make(type_, f"splat ({leaf(self._zero(type_.members[0]))})")
        zero = self._make(type_, "null" if type_.kind == "pointer" else "zeroinitializer")
        if type_.kind == "vector" and type_.members[0].kind == "integer":
            return zero._replace(splat=Int(type_.members[0].size, 0))
        return zero

    def _byte(self, type_: Type, value: int) -> Constant:
        return self._make(type_, str(Decimal(Int.of(value, type_.size).signed)))

    def _global(self, type_: Type, name: str) -> Constant:
        found = self.find_symbol(name)
        made = self._make(type_, name)._replace(names_global=True, is_function=found.is_function)
        return made._replace(scope=self.scope) if found.is_local else made

    def _aggregate(self, type_: Type, kind: str, elements: list[Int | Constant]) -> Int | Constant:
        self._check_elements(type_, elements)
        if all(map(_is_zero, elements)):
            return self._zero(type_)
        for filler in ("undef", "poison"):
            if all(isinstance(each, Constant) and each.text == filler for each in elements):
                return self._make(type_, filler)
        octets = [octet for octet in map(_octet, elements) if octet is not None]
        if kind == "array" and len(octets) == len(elements):
            return self._make(type_, "c" + quote(from_bytes(bytes(octets))))
        if kind == "vector" and len(set(elements)) == 1:
            return self._splat(type_, elements[0])
        return self._make(type_, AGGREGATES[kind] % ", ".join(map(leaf, elements)), *elements)

    def _check_elements(self, type_: Type, elements: list[Int | Constant]) -> None:
        if type_.kind == "named":
            return
        names = [self._name(member) for member in type_.members]
        if type_.kind != "struct" and type_.size == len(elements):
            names *= type_.size
        count = len(names) if type_.kind == "struct" else type_.size
        if count != len(elements) or names != [_type_of(each) for each in elements]:
            raise Malformed(f"the elements do not make a value of type {type_.typed[:80]}")

    def _splat(self, type_: Type, lane: Int | Constant) -> Int | Constant:
        if _is_zero(lane):
            return self._zero(type_)
        is_byte = type_.element.kind == "byte"
        is_number = isinstance(lane, Int) or lane.type in FLOAT_TYPES or is_byte
        if (is_number and self.release >= SPLATS_SINCE) or type_.size > _MOST_LANES_SPELT:
            made = self._make(type_, f"splat ({leaf(lane)})", lane)
        else:
            made = self._make(type_, f"<{', '.join([leaf(lane)] * type_.size)}>", lane)
        return made._replace(splat=lane) if isinstance(lane, Int) else made

    def _expression(self, type_: Type, operation: Operation) -> Int | Constant:
        """Kept as written, but for splats and casts to the same type. Nothing else is folded."""
        opcode, operands = operation.opcode, list(map(self.constant, operation.operands))
        first = operands[0] if operands else None
        if first and opcode == "splat" and type_.kind == "vector":
            return self._splat(type_, first)
        if first and opcode == "bitcast" and _type_of(first) == self._name(type_):
            return first
        spelt, texts = map(leaf, operands), list[str]()
        for piece in operation.pieces:
            if isinstance(piece, Operand | Type):
                texts.append(self._name(piece) if isinstance(piece, Type) else next(spelt))
            else:
                texts.append(piece.text if isinstance(piece, Word) else str(piece))
        made = self._make(type_, join_expression(opcode, texts), *operands)
        casts_function = isinstance(first, Constant) and first.is_function
        return made._replace(is_function=casts_function and opcode in _POINTER_CASTS)


def _octet(constant: Int | Constant) -> int | None:
    if isinstance(constant, Int):
        return constant.bits if constant.width == 8 else None
    is_octet = constant.type == "b8" and constant.text.lstrip("-").isdecimal()
    return int(constant.text) % 256 if is_octet else None


def _type_of(constant: Int | Constant) -> str:
    return f"i{constant.width}" if isinstance(constant, Int) else constant.type


def _is_zero(constant: Int | Constant) -> bool:
    if isinstance(constant, Int):
        return constant.bits == 0
    text = constant.text
    is_null_splat = text.startswith("splat (") and text.endswith(" null)")
    return text in ("null", "zeroinitializer", "0") or is_null_splat or is_float_zero(text)
