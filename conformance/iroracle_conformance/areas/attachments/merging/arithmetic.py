"""The instructions that only compute. A value is its bits, with the first lane in the lowest."""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from zlib import crc32

from iroracle_conformance.areas.attachments.merging.layout import (
    POINTER_BITS,
    Untraceable,
    bits_in,
    strides,
)
from iroracle_grammar.floats import FLOAT_TYPES, float_bits
from iroracle_grammar.operations import Operand, Operation
from iroracle_grammar.results import Bodies
from iroracle_grammar.types import Type
from iroracle_grammar.values import Int

Compute = Callable[[Sequence[int]], int]
WINDOW = range(1 << 10, 1 << 20)
"""Each made-up word lies in it, so that a `range` can be chosen that is true of all of them."""
_UNSIGNED: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda a, b: a << b % 256,
    "lshr": operator.rshift,
    "udiv": lambda a, b: a // (b or 1),
    "urem": lambda a, b: a % (b or 1),
    "expect": lambda value, _likely: value,
    "umin": min,
    "umax": max,
    "eq": operator.eq,
    "ne": operator.ne,
    "ult": operator.lt,
    "ule": operator.le,
    "ugt": operator.gt,
    "uge": operator.ge,
}
_SIGNED: dict[str, Callable[[int, int], int]] = {
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
    "sdiv": lambda a, b: int(Fraction(a, b or 1)),
    "srem": lambda a, b: a - b * int(Fraction(a, b or 1)),
    "smin": min,
    "smax": max,
    "ashr": lambda a, b: a >> b % 256,
}
INEXACT = ("fadd", "fsub", "fmul", "fdiv", "frem")
_SAME_BITS = ("zext", "trunc", "ptrtoint", "inttoptr", "addrspacecast", "freeze")


def made_up(*causes: int) -> int:
    """A word that is the same for the same causes, and seldom for others."""
    return WINDOW[hash(causes) % len(WINDOW)]


def number_for(name: str) -> int:
    return crc32(ascii(name).encode())


def lanes(bits: int, type_: Type) -> list[int]:
    width = bits_in(type_.element)
    return [bits >> at & (1 << width) - 1 for at in range(0, bits_in(type_), width)]


def joined(parts: Sequence[int], width: int) -> int:
    return sum((each & (1 << width) - 1) << at * width for at, each in enumerate(parts))


def constant(operand: Operand, bodies: Bodies) -> int:
    """Undef and poison are zero. A global has an address that its name decides."""
    type_, value = operand.type, operand.value
    if value.kind == "global":
        return (1 << 32 | number_for(value.text)) << 16
    given = value.operation.operands if value.operation else value.parts
    parts = [constant(each, bodies) for each in given]
    if value.operation and value.text == "splat":
        return joined(parts * type_.size, bits_in(type_.element))
    if value.operation:
        return computing(value.operation, type_, bodies)(parts)
    if parts:
        return joined(parts, bits_in(type_) // len(parts))
    if value.kind == "literal" or type_.kind == "metadata":
        return int(value.text == "true")
    if type_.kind in FLOAT_TYPES:
        return float_bits(type_.kind, value.text)
    if operand.constant is None:
        raise Untraceable(f"the constant {str(value)[:40]}")
    return Int.of(operand.constant, bits_in(type_)).bits


def computing(operation: Operation, result: Type, bodies: Bodies, name: str = "") -> Compute:
    """`name` is that of an intrinsic such as `umin`, whose operands follow the callee."""
    operands = operation.operands[bool(name) :]
    name = operation.words[-1].name if operation.opcode == "icmp" else name or operation.opcode
    if name == "getelementptr" and result.kind == "pointer":
        return _addressing(operation, bodies)
    first, width = operands[0].type, bits_in(result.element)
    given = bits_in(first.element)

    def signed(bits: int) -> int:
        return Int(given, bits).signed

    def by_lane(lane: Callable[..., int]) -> Compute:
        if result.kind != "vector":
            return lambda values: lane(*values) & (1 << width) - 1
        return lambda values: joined([*map(lane, *(lanes(v, first) for v in values))], width)

    if name in _UNSIGNED:
        return by_lane(_UNSIGNED[name])
    if name in _SIGNED:
        return by_lane(lambda a, b: _SIGNED[name](signed(a), signed(b)))
    if name in INEXACT:
        # The two operands of a commutative operation may be swapped.
        order = sorted if name in ("fadd", "fmul") else list
        return by_lane(lambda *values: made_up(number_for(name), *order(values)))
    if name == "bitcast":
        return operator.itemgetter(0)
    if name in _SAME_BITS or name == "sext":
        return by_lane(signed if name == "sext" else int)
    return _rearranging(operation, name, first, width)


def _rearranging(operation: Operation, name: str, whole: Type, width: int) -> Compute:
    def shuffled(values: Sequence[int]) -> int:
        both = [*lanes(values[0], whole), *lanes(values[1], whole)]
        return joined([both[at] for at in lanes(values[2], operation.operands[2].type)], width)

    def inserted(values: Sequence[int]) -> int:
        old = lanes(values[0], whole)
        return joined([values[1] if at == values[2] else v for at, v in enumerate(old)], width)

    def extracted(values: Sequence[int]) -> int:
        return values[0] >> values[1] % whole.size * width & (1 << width) - 1

    known = {"shufflevector": shuffled, "insertelement": inserted, "extractelement": extracted}
    if name not in known:
        raise Untraceable(f"the instruction {name}")
    return known[name]


def _addressing(operation: Operation, bodies: Bodies) -> Compute:
    indices = operation.operands[1:]
    steps = list(strides(operation.type, [each.constant for each in indices], bodies))
    widths = [bits_in(each.type) for each in indices]

    def address(values: Sequence[int]) -> int:
        given = zip(steps, map(Int, widths, values[1:]), strict=False)
        moved = sum(size * index.signed + offset for (size, offset), index in given)
        return values[0] + moved & (1 << POINTER_BITS) - 1

    return address
