"""The type that each operation gives, and the types that its operands must have."""

from collections.abc import Callable, Iterable, Iterator

from iroracle_grammar.errors import Malformed
from iroracle_grammar.operations import CALLS, Operand, Operation
from iroracle_grammar.types import TOKEN, VOID, Type, integer, opaque_pointer, struct_of

Bodies = Callable[[str], Type | None]
"""Gives the body of a named struct."""
_BIT = integer(1)
_TOKENS = ("catchswitch", "catchpad", "cleanuppad")
_NOTHING = ("store", "br", "switch", "indirectbr", "ret", "resume", "catchret", "cleanupret")
# The operands that have the type of the one before them.
_TWINS = {"select": 2, "cmpxchg": 2, "shufflevector": 1}


def result_type(operation: Operation, bodies: Bodies) -> Type:
    """Void if it gives nothing, and `ptr` for any address. Raises Malformed for a wrong index."""
    types = [each.type for each in operation.operands]
    match operation.opcode:
        case opcode if opcode in CALLS:
            return operation.signature.members[0]
        case opcode if opcode in _TOKENS or opcode in _NOTHING:
            return TOKEN if opcode in _TOKENS else VOID
        case "alloca":
            return opaque_pointer(operation.address_space)
        case "getelementptr":
            member_type(operation.type, [e.constant for e in operation.operands[2:]], bodies)
            lanes = next((each for each in types if each.kind == "vector"), VOID)
            return lanes.with_element(opaque_pointer(types[0].element.size))
        case "atomicrmw" | "select":
            return types[1]
        case "cmpxchg":
            return struct_of([types[1], _BIT])
        case "icmp" | "fcmp":
            return types[0].with_element(_BIT)
        case "extractvalue":
            return member_type(types[0], operation.indices, bodies)
        case "extractelement":
            return types[0].element
        case "shufflevector":
            return types[2].with_element(types[0].element)
    return types[0] if types and operation.type is VOID else operation.type


def demanded_types(operation: Operation, bodies: Bodies) -> Iterator[tuple[Operand, Type]]:
    """Each operand whose type follows from the others, with that type. Raises Malformed."""
    opcode, operands = operation.opcode, operation.operands
    if opcode in _TWINS:
        yield operands[_TWINS[opcode]], operands[_TWINS[opcode] - 1].type
    elif opcode == "insertelement":
        yield operands[1], operands[0].type.element
    elif opcode == "insertvalue":
        yield operands[1], member_type(operands[0].type, operation.indices, bodies)


def body_of(type_: Type, bodies: Bodies) -> Type:
    """The type itself, unless it is a named struct that has a body."""
    return (type_.kind == "named" and bodies(type_.typed)) or type_


def member_type(whole: Type, indices: Iterable[int | None], bodies: Bodies) -> Type:
    """An index is None if it is not constant. Raises Malformed."""
    for index in indices:
        body = body_of(whole, bodies)
        whole = body.members[body.position_of(index)]
    return whole


def is_indexed_soundly(operation: Operation, bodies: Bodies) -> bool:
    try:
        result_type(operation, bodies)
        list(demanded_types(operation, bodies))
    except Malformed:
        return False
    return True
