"""Spells constant expressions, those that later releases have dropped too."""

from __future__ import annotations

from typing import TYPE_CHECKING

from iroracle_builds.reading.errors import Unsupported

if TYPE_CHECKING:
    from iroracle_builds.reading.bitcode.constants import Constants

_BINARY, _CAST, _SELECT, _EXTRACT, _INSERT, _SHUFFLE, _COMPARE = 10, 11, 13, 14, 15, 16, 17
_RESIZING_SHUFFLE, _NEGATE = 19, 25
_OLD_GEP, _INBOUNDS_GEP, _GEP_WITH_INDEX, _GEP_WITH_RANGE, _GEP = 12, 20, 24, 31, 32
_WRAPPERS = {27: "dso_local_equivalent", 29: "no_cfi"}
_SIGNED_POINTERS = (33, 34)
_CASTS = (
    "trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast"  # noqa: SIM905
    " addrspacecast ptrtoaddr".split()
)
_OPERATORS = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor".split()  # noqa: SIM905
_FLOAT_OPERATORS = {0: "fadd", 1: "fsub", 2: "fmul", 4: "fdiv", 6: "frem"}
_FLOAT_TESTS = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split()  # noqa: SIM905
_INTEGER_TESTS = "eq ne ugt uge ult ule sgt sge slt sle".split()  # noqa: SIM905
_FIRST_INTEGER_TEST = 32


def signed(folded: int) -> int:
    """The sign is the lowest bit, and minus zero is the most negative number."""
    return -(folded >> 1 or 1 << 63) if folded & 1 else folded >> 1


def expression(constants: Constants, type: int, code: int, operands: list[int]) -> str:
    def call(opcode: str, *arguments: tuple[int | None, int]) -> str:
        return f"{opcode} ({', '.join(constants.typed(*each) for each in arguments)})"

    first, second, third, fourth = (*operands, 0, 0, 0)[:4]
    if code == _CAST:
        return f"{_CASTS[first]} ({constants.typed(second, third)} to {constants.types[type]})"
    if code == _BINARY:
        return call(_operator(first, fourth, constants.types[type]), (type, second), (type, third))
    if code == _NEGATE:
        return call("fneg", (type, second))
    if code == _COMPARE:
        position = fourth - _FIRST_INTEGER_TEST
        test = (
            f"fcmp {_FLOAT_TESTS[fourth]}" if position < 0 else f"icmp {_INTEGER_TESTS[position]}"
        )
        return call(test, (first, second), (first, third))
    if code == _SELECT:
        return call("select", (None, first), (type, second), (type, third))
    if code == _EXTRACT:
        return call("extractelement", (first, second), (third, fourth))
    if code == _INSERT:
        element = constants.types.record(type).operands[1]
        return call("insertelement", (type, first), (element, second), (third, fourth))
    if code in (_SHUFFLE, _RESIZING_SHUFFLE):
        return call("shufflevector", *((None, each) for each in operands[-3:]))
    if code in _WRAPPERS:
        return f"{_WRAPPERS[code]} {constants.value(first, second)}"
    if code in _SIGNED_POINTERS:
        types = (type, None, None, type, type)
        parts = [constants.typed(*each) for each in zip(types, operands, strict=False)]
        while len(parts) > 2 and parts[-1].endswith((" zeroinitializer", " 0")):
            parts.pop()
        return f"ptrauth ({', '.join(parts)})"
    if code in (_OLD_GEP, _INBOUNDS_GEP, _GEP_WITH_INDEX, _GEP_WITH_RANGE, _GEP):
        return _address(constants, code, operands)
    raise Unsupported("a block's address, or another unusual constant")


def _operator(opcode: int, flags: int, type: str) -> str:
    if not type.rpartition(" ")[2].startswith("i"):
        return _FLOAT_OPERATORS[opcode]
    name = _OPERATORS[opcode]
    words = ("nuw", "nsw") if name in ("add", "sub", "mul", "shl") else ("exact",)
    return " ".join([name, *(word for bit, word in enumerate(words) if flags >> bit & 1)])


def _address(constants: Constants, code: int, operands: list[int]) -> str:
    source, *rest = operands
    words, marked = ["getelementptr"], None
    if code in (_OLD_GEP, _INBOUNDS_GEP):
        if len(rest) % 2:
            raise Unsupported("a getelementptr from before LLVM 3.7")
        words += ["inbounds"] * (code == _INBOUNDS_GEP)
    elif code == _GEP_WITH_INDEX:
        flags, *rest = rest
        words, marked = words + ["inbounds"] * (flags & 1), (flags >> 1) + 1
    else:
        flags, *rest = rest
        words += ["inbounds"] if flags & 1 else ["nusw"] * (flags >> 1 & 1)
        words += ["nuw"] * (flags >> 2 & 1)
    if code == _GEP_WITH_RANGE:
        width, low, high, *rest = rest
        if width > 64:
            raise Unsupported("an inrange that is wider than 64 bits")
        words.append(f"inrange({signed(low)}, {signed(high)})")
    arguments = (
        "inrange " * (position == marked) + constants.typed(*pair)
        for position, pair in enumerate(zip(rest[::2], rest[1::2], strict=True))
    )
    return f"{' '.join(words)} ({', '.join([constants.types[source], *arguments])})"
