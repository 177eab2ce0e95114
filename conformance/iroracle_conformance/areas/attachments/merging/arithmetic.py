"""The instructions that only compute. A value is its bits, with the first lane in the lowest."""

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from zlib import crc32

from iroracle_grammar.floats import FLOAT_TYPES, float_bits
from iroracle_grammar.operations import Operand, Operation
from iroracle_grammar.types import Type
from iroracle_grammar.values import Int

Compute = Callable[[Sequence[int]], int]
POINTER_BITS = 64
WINDOW = range(1 << 10, 1 << 20)
"""Each made-up word lies in it, so that a `range` can be chosen that is true of all of them."""
_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "pointer": POINTER_BITS}
_UNSIGNED: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda a, b: a << b % 256,
    "lshr": operator.rshift,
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
    "smin": min,
    "smax": max,
    "ashr": lambda a, b: a >> b % 256,
}
INEXACT = ("fadd", "fsub", "fmul", "fdiv", "frem")
_SAME_BITS = ("zext", "trunc", "ptrtoint", "inttoptr", "addrspacecast", "freeze")


class Untraceable(Exception):
    """The function has something that we cannot follow."""


def made_up(*causes: int) -> int:
    """A word that is the same for the same causes, and seldom for others."""
    return WINDOW[hash(causes) % len(WINDOW)]


def number_for(name: str) -> int:
    return crc32(ascii(name).encode())


@lru_cache(maxsize=256)
def bits_in(type_: Type) -> int:
    if type_.kind in ("vector", "array") and not type_.is_scalable_vector:
        return type_.size * bits_in(type_.members[0])
    if type_.kind != "integer" and type_.kind not in _BITS:
        raise Untraceable(f"the type {type_.opaque[:40]}")
    return _BITS.get(type_.kind, type_.size)


def bytes_in(type_: Type) -> int:
    return -(-bits_in(type_) // 8)


def lanes(bits: int, type_: Type) -> list[int]:
    width = bits_in(type_.element)
    return [bits >> at & (1 << width) - 1 for at in range(0, bits_in(type_), width)]


def joined(parts: Sequence[int], width: int) -> int:
    return sum((each & (1 << width) - 1) << at * width for at, each in enumerate(parts))


def constant(operand: Operand) -> int:
    """Undef and poison are zero. A global has an address that its name decides."""
    type_, value = operand.type, operand.value
    if value.kind == "global":
        return (1 << 32 | number_for(value.text)) << 16
    if value.operation and value.text == "splat":
        return joined([constant(value.operation.operands[0])] * type_.size, bits_in(type_.element))
    if value.operation:
        return computing(value.operation, type_)(list(map(constant, value.operation.operands)))
    if value.parts:
        return joined(list(map(constant, value.parts)), bits_in(value.parts[0].type))
    if value.kind == "literal" or type_.kind == "metadata":
        return int(value.text == "true")
    if type_.kind in FLOAT_TYPES:
        return float_bits(type_.kind, value.text)
    if operand.constant is None:
        raise Untraceable(f"the constant {str(value)[:40]}")
    return Int.of(operand.constant, bits_in(type_)).bits


def computing(operation: Operation, result: Type, name: str = "") -> Compute:
    """`name` is that of an intrinsic such as `umin`, whose operands follow the callee."""
    operands = operation.operands[bool(name) :]
    name = operation.words[-1].name if operation.opcode == "icmp" else name or operation.opcode
    if name == "getelementptr" and result.kind == "pointer":
        return _addressing(operation)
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


def _addressing(operation: Operation) -> Compute:
    steps, type_ = [], operation.type
    for index in operation.operands[1:]:
        steps.append((bytes_in(type_), bits_in(index.type)))
        type_ = type_.members[0] if type_.members else type_

    def address(values: Sequence[int]) -> int:
        offsets = zip(steps, values[1:], strict=True)
        moved = sum(size * Int(width, bits).signed for (size, width), bits in offsets)
        return values[0] + moved & (1 << POINTER_BITS) - 1

    return address
