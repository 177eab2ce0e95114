"""Types. A pointer may be typed, at any place in another type."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lark import Token, Transformer

from iroracle_grammar import limits
from iroracle_grammar.errors import Malformed
from iroracle_grammar.numbers import parse_integer
from iroracle_grammar.strings import quote, symbol, unescape

OPAQUE_POINTER = re.compile(r"ptr(?<![-\w$.@%!]ptr)(?![-\w$.:])", re.ASCII)
"""Finds the keyword in masked text."""
_ADDRESS_SPACES = 1 << 24


class Type(NamedTuple):
    kind: str
    """`integer`, `byte`, `pointer`, `function`, `array`, `vector`, `struct`, `named`, `target`, or
    the keyword."""
    typed: str
    """The spelling with pointee types."""
    opaque: str
    """The spelling with every pointer as `ptr`."""
    members: tuple[Type, ...] = ()
    """A typed pointer's pointee; a function's result and parameters; a target type's name and
    parameters; or the elements."""
    size: int = 0
    """The bits of an integer or byte, the length of an array or vector, or an address space."""
    depth: int = 0

    @property
    def is_scalable_vector(self) -> bool:
        return self.typed.startswith("<vscale") and self.kind == "vector"

    @property
    def is_packed(self) -> bool:
        return self.kind == "struct" and self.typed[0] == "<"

    @property
    def outline(self) -> tuple[object, ...]:
        """Two types are equal if their outlines and their members are."""
        if not self.members:
            return (self.typed,)
        return self.kind, self.size, len(self.members), self.is_packed, self.is_scalable_vector

    @property
    def element(self) -> Type:
        """Of a vector. Any other type is its own."""
        return self.members[0] if self.kind == "vector" else self

    def with_element(self, element: Type) -> Type:
        """A vector of as many of those, or the element alone if this is no vector."""
        return self.with_members([element]) if self.kind == "vector" else element

    def position_of(self, index: int | None) -> int:
        """Which of `members` an index leads to. The index is None if it is not constant."""
        if self.kind in ("array", "vector"):
            return 0
        if self.kind != "struct" or index is None or not 0 <= index < len(self.members):
            raise Malformed(f"{self.typed[:80]} has no such member")
        return index

    def with_members(self, members: Iterable[Type]) -> Type:
        """The same kind of type, made of other members."""
        members = tuple(members)
        match self.kind:
            case "pointer" if members:
                return pointer_to(members[0], self.size)
            case "function":
                return function_of(*members)
            case "array":
                return _compound("array", f"[{self.size} x %s]", members, self.size)
            case "vector":
                return vector_of(members[0], self.size, scalable=self.is_scalable_vector)
            case "struct":
                return struct_of(members, packed=self.is_packed)
            case "target":
                return _compound("target", "target(%s)", members)
        return self

    def walk(self) -> Iterator[Type]:
        """This type and every one that is written inside it."""
        pending = [self]
        while pending:
            yield (each := pending.pop())
            pending += reversed(each.members)


def integer(width: int) -> Type:
    return Type("integer", f"i{width}", f"i{width}", size=width)


def _byte(width: int) -> Type:
    """From LLVM 23: raw memory, which may hold a pointer."""
    return Type("byte", f"b{width}", f"b{width}", size=width)


def named(name: str) -> Type:
    return _word("named", name)


def opaque_pointer(space: int = 0) -> Type:
    return Type("pointer", f"ptr{_in_space(space)}", f"ptr{_in_space(space)}", size=space)


def pointer_to(pointee: Type, space: int = 0) -> Type:
    typed, opaque = f"{pointee.typed}{_in_space(space)}*", f"ptr{_in_space(space)}"
    return Type("pointer", typed, opaque, (pointee,), space, pointee.depth + 1)


def function_of(result: Type, *parameters: Type) -> Type:
    listed = _compound("function", " (%s)", parameters)
    typed, opaque = result.typed + listed.typed, result.opaque + listed.opaque
    depth = max(listed.depth, result.depth + 1)
    return Type("function", typed, opaque, (result, *parameters), depth=depth)


def vector_of(element: Type, lanes: int, *, scalable: bool = False) -> Type:
    return _compound("vector", f"<{'vscale x ' * scalable}{lanes} x %s>", [element], lanes)


def struct_of(members: Sequence[Type], *, packed: bool = False) -> Type:
    layout = "{ %s }" if members else "{%s}"
    return _compound("struct", f"<{layout}>" if packed else layout, members)


def _in_space(space: int) -> str:
    return f" addrspace({space})" if space else ""


def _compound(kind: str, layout: str, members: Iterable[Type], size: int = 0) -> Type:
    """`layout` holds one `%s`, for the members."""
    members = tuple(members)
    before, _, after = layout.rpartition("%s")
    return Type(
        kind,
        before + ", ".join(member.typed for member in members) + after,
        before + ", ".join(member.opaque for member in members) + after,
        members,
        size,
        1 + max((member.depth for member in members), default=0),
    )


def _within_limit(type_: Type) -> Type:
    if type_.depth > limits.NESTING:
        raise Malformed(f"a type nests deeper than the limit of {limits.NESTING}")
    return type_


def _word(kind: str, text: str) -> Type:
    return Type(kind, text, text)


VOID = _word("void", "void")
LABEL = _word("label", "label")
TOKEN = _word("token", "token")
ELLIPSIS = _word("word", "...")


class TypeTransformer(Transformer[Token, object]):
    """One method for each kind of `type` in operands.lark."""

    def simple_type(self, children: list[Token]) -> Type:
        (word,) = children
        if not word[1:].isdigit():
            return _word(str(word), str(word))
        width = parse_integer(word[1:])
        if not 1 <= width <= limits.INTEGER_WIDTH:
            raise Malformed(f"the width of {word[:20]} is out of range", word.start_pos or 0)
        return integer(width) if word[0] == "i" else _byte(width)

    def named_type(self, children: list[Token]) -> Type:
        return named(symbol(str(children[0])))

    def address_space(self, children: list[Token]) -> int:
        space = parse_integer(children[0])
        if not 0 <= space < _ADDRESS_SPACES:
            raise Malformed("an address space is out of range", children[0].start_pos or 0)
        return space

    def opaque_pointer_type(self, children: list[int]) -> Type:
        return opaque_pointer(*children)

    def pointer_type(self, children: tuple[Type, *tuple[int, ...]]) -> Type:
        return _within_limit(pointer_to(children[0], *children[1:]))

    def function_type(self, children: list[Type | Token]) -> Type:
        return _within_limit(function_of(*map(_as_type, children)))

    def array_type(self, children: tuple[Token, Type]) -> Type:
        count, element = children
        layout = f"[{count} x %s]"
        return _within_limit(_compound("array", layout, [element], _count(count)))

    def vector_type(self, children: tuple[*tuple[Token, ...], Type]) -> Type:
        counts = children[:-1]
        return _within_limit(vector_of(children[-1], _count(counts[-1]), scalable=len(counts) > 1))

    def struct_type(self, children: list[Type]) -> Type:
        return _within_limit(struct_of(children))

    def packed_struct_type(self, children: list[Type]) -> Type:
        return _within_limit(struct_of(children, packed=True))

    def target_type(self, children: tuple[Token, *tuple[Type | Token, ...]]) -> Type:
        name = _word("name", quote(unescape(children[0][1:-1])))
        members = [name, *map(_as_type, children[1:])]
        return _within_limit(_compound("target", "target(%s)", members))


def _count(literal: Token) -> int:
    count = parse_integer(literal)
    if not 0 <= count < 1 << 64:
        raise Malformed("a number of elements is out of range", literal.start_pos or 0)
    return count


def _as_type(parameter: Type | Token) -> Type:
    """An integer parameter is a `word`, in decimal unless it has a sign or is far too large."""
    if isinstance(parameter, Type):
        return parameter
    is_plain = parameter[0] not in "-s." and len(parameter) < 40
    return _word("word", str(parse_integer(parameter) if is_plain else parameter))
