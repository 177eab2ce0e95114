"""The typing rule of each opcode: what it wants of its operands, and what it gives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

from iroracle.transforms.typed_pointers.terms import BYTE, Shape, Shapes, pointer
from iroracle_grammar.errors import Malformed
from iroracle_grammar.operations import CASTS, Operand, Operation
from iroracle_grammar.types import VOID, Type, integer, struct_of

_BIT = integer(1)


class Evidence(IntEnum):
    """How surely a use shows a pointee, the surest first."""

    UNCASTABLE = 0
    """Structs and arrays cannot be cast, so theirs are equated while nothing can conflict."""
    DECLARED = 1
    FIELD = 2
    """A GEP into a struct or an array."""
    STEP = 3
    """A GEP over anything else but bytes."""
    FLOW = 4
    """A pointer passes through a phi, a select or memory."""
    ACCESS = 5
    RETURN = 6
    CALL = 7
    WEAK = 8
    """A comparison, an offset in bytes, or what an intrinsic takes."""


class Want(NamedTuple):
    shape: Shape
    evidence: Evidence = Evidence.FLOW
    is_access: bool = False
    """A pointer to a struct or array serves too, and then it is about the first member."""


class Typing(NamedTuple):
    result: Shape
    wants: Sequence[Want]
    """One for each operand."""
    type: Shape | None = None
    """Of the type that stands alone."""
    doubt: Evidence = Evidence.UNCASTABLE
    """No use of the result counts for more than this."""


class Rules:
    """Raises Malformed for an operation that is not valid. Calls and returns are not here."""

    def __init__(self, shapes: Shapes, body: Callable[[str], Shape | None]) -> None:
        self._fresh = shapes.fresh
        self._body = body

    def typing(self, operation: Operation) -> Typing:
        wants = [Want(self._fresh(each.type)) for each in operation.operands]
        if operation.opcode in CASTS:
            return self._cast(operation, wants[0])
        rule = getattr(self, f"_on_{operation.opcode}", self._other)
        typing: Typing = rule(operation, wants)
        return typing

    def members(self, shape: Shape) -> Shape:
        """The shape itself, or the body of a named struct."""
        return (shape.type.kind == "named" and self._body(shape.type.typed)) or shape

    def member(self, shape: Shape, index: int | None) -> Shape:
        whole = self.members(shape)
        return whole.parts[whole.type.position_of(index)]

    def _other(self, operation: Operation, wants: list[Want]) -> Typing:
        """Arithmetic and its like give their first operand's type, if they give anything."""
        type_ = self._fresh(operation.type)
        is_token = operation.opcode.startswith(("catch", "cleanup"))
        result = wants[0].shape if wants and (is_token or operation.type is VOID) else type_
        return Typing(result, wants, type_)

    def _cast(self, operation: Operation, source: Want) -> Typing:
        result = self._fresh(operation.type)
        one, other = (_scalar(each) for each in (source.shape, result))
        if one.type.kind == other.type.kind == "pointer":
            wanted = _like(source.shape, pointer(other.members[0], one.type.size))
            is_moved = operation.opcode == "addrspacecast"
            source = Want(wanted, Evidence.FLOW) if is_moved else source
        return Typing(result, [source], result)

    def _on_alloca(self, operation: Operation, wants: list[Want]) -> Typing:
        held = self._fresh(operation.type)
        return Typing(pointer(held, operation.address_space), wants, held)

    def _on_load(self, operation: Operation, wants: list[Want]) -> Typing:
        loaded = self._fresh(operation.type)
        return Typing(loaded, [_access(loaded, operation.operands[0])], loaded)

    def _on_store(self, operation: Operation, wants: list[Want]) -> Typing:
        stored = wants[0]
        return Typing(stored.shape, [stored, _access(stored.shape, operation.operands[1])])

    def _on_atomicrmw(self, operation: Operation, wants: list[Want]) -> Typing:
        value = wants[1]
        return Typing(value.shape, [_access(value.shape, operation.operands[0]), value])

    def _on_cmpxchg(self, operation: Operation, wants: list[Want]) -> Typing:
        value = wants[1]
        pair = Shape(struct_of([value.shape.type, _BIT]), (value.shape, self._fresh(_BIT)))
        return Typing(pair, [_access(value.shape, operation.operands[0]), value, value])

    def _on_getelementptr(self, operation: Operation, wants: list[Want]) -> Typing:
        source = reached = self._fresh(operation.type)
        base, *indices = operation.operands
        for index in indices[1:]:
            reached = self.member(reached, index.constant)
        space = _space(base.type)
        result = pointer(reached, space)
        for lanes in (each.type for each in operation.operands if each.type.kind == "vector"):
            result = _like(Shape(lanes), pointer(reached, space))
        is_whole = source.type.kind in ("named", "struct", "array") and len(indices) > 1
        evidence = Evidence.FIELD if is_whole else Evidence.STEP
        doubt = Evidence.WEAK if _is_bytes(source.type, len(indices)) else Evidence.UNCASTABLE
        wanted = Want(_like(wants[0].shape, pointer(source, space)), max(evidence, doubt))
        return Typing(result, [wanted, *wants[1:]], source, doubt)

    def _on_phi(self, operation: Operation, wants: list[Want]) -> Typing:
        merged = self._fresh(operation.type)
        wants[::2] = [Want(merged)] * len(wants[::2])
        return Typing(merged, wants, merged)

    def _on_select(self, _operation: Operation, wants: list[Want]) -> Typing:
        return Typing(wants[1].shape, [wants[0], wants[1], wants[1]])

    def _on_icmp(self, _operation: Operation, wants: list[Want]) -> Typing:
        compared = Want(wants[0].shape, Evidence.WEAK)
        return Typing(_like(compared.shape, self._fresh(_BIT)), [compared, compared])

    _on_fcmp = _on_icmp

    def _on_extractvalue(self, operation: Operation, wants: list[Want]) -> Typing:
        return Typing(self._at(wants[0].shape, operation.indices), wants)

    def _on_insertvalue(self, operation: Operation, wants: list[Want]) -> Typing:
        whole = wants[0]
        return Typing(whole.shape, [whole, Want(self._at(whole.shape, operation.indices))])

    def _on_extractelement(self, _operation: Operation, wants: list[Want]) -> Typing:
        return Typing(_scalar(wants[0].shape), wants)

    def _on_insertelement(self, _operation: Operation, wants: list[Want]) -> Typing:
        return Typing(wants[0].shape, [wants[0], Want(_scalar(wants[0].shape)), wants[2]])

    def _on_shufflevector(self, _operation: Operation, wants: list[Want]) -> Typing:
        return Typing(
            _like(wants[2].shape, _scalar(wants[0].shape)), [wants[0], wants[0], wants[2]]
        )

    def _at(self, shape: Shape, indices: list[int]) -> Shape:
        for index in indices:
            shape = self.member(shape, index)
        return shape


def _access(value: Shape, address: Operand) -> Want:
    is_flow = value.type.kind == "pointer"
    wanted = pointer(value, _space(address.type))
    return Want(wanted, Evidence.FLOW if is_flow else Evidence.ACCESS, is_access=True)


def _space(type_: Type) -> int:
    if type_.element.kind != "pointer":
        raise Malformed(f"expected a pointer, found {type_.typed[:80]}")
    return type_.element.size


def _scalar(shape: Shape) -> Shape:
    return shape.parts[0] if shape.type.kind == "vector" else shape


def _like(model: Shape, element: Shape) -> Shape:
    """The element, or a vector of it if the model is a vector."""
    is_vector = model.type.kind == "vector"
    return Shape(model.type.with_element(element.type), (element,)) if is_vector else element


def _is_bytes(source: Type, indices: int) -> bool:
    """Optimisers restate any offset over `i8` or `[N x i8]`, whatever lies there."""
    return source == BYTE or (source.kind == "array" and source.members[0] == BYTE and indices == 1)
