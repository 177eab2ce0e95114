"""A shape, read into steps that can be taken many times."""

from functools import lru_cache
from typing import NamedTuple

from iroracle.dialect import NEWEST_KNOWN
from iroracle_conformance.areas.attachments.merging.arithmetic import (
    Compute,
    Untraceable,
    computing,
    constant,
)
from iroracle_grammar.functions import Function
from iroracle_grammar.instructions import Instruction
from iroracle_grammar.module import Module
from iroracle_grammar.operations import Operand, Operation
from iroracle_grammar.results import result_type
from iroracle_grammar.types import VOID, Type

ENTRY = ".0"
_OWN_STEPS = ("load", "store", "atomicrmw", "alloca", "select", "phi", "br", "switch", "ret")
_MEMORY_INTRINSICS = {"memcpy": "copy", "memmove": "copy", "memset": "fill"}
_IDLE = ("assume", "lifetime", "experimental", "dbg", "invariant")


class Action(NamedTuple):
    opcode: str
    """Also `copy`, `fill`, `idle`, or `compute` for one that has `compute` and no claims."""
    operands: tuple[str | int, ...]
    """The name of a local value or a label, or the bits of a constant."""
    types: tuple[Type, ...]
    type: Type
    callee: str = ""
    compute: Compute | None = None


class Step(NamedTuple):
    line: int
    result: str
    action: Action


class Routine(NamedTuple):
    parameters: tuple[tuple[str, Type], ...]
    blocks: dict[str, list[Step]]


def read_code(shape: str) -> dict[str, Routine]:
    """By name. Raises Untraceable."""
    module = Module(shape, name="a function", release=NEWEST_KNOWN)
    return {each.name: _routine(each) for each in module.functions}


def _routine(function: Function) -> Routine:
    blocks: dict[str, list[Step]] = {}
    masked = function.module.index.masked
    for each in function.instructions():
        end = each.start + len(masked[each.start : each.end].rstrip())
        step = Step(function.module.line(end - 1), each.result or "", _action_of(each))
        blocks.setdefault(each.block, []).append(step)
    given = enumerate(function.operation.arguments)
    return Routine(tuple((each.local or str(at), each.type) for at, each in given), blocks)


def _action_of(instruction: Instruction) -> Action:
    return _action(instruction.operation._replace(name=""))


@lru_cache(maxsize=1 << 14)
def _action(operation: Operation) -> Action:
    opcode, given, name = operation.opcode, operation.operands, ""
    is_void = opcode in ("store", "br", "switch", "ret", "unreachable")
    type_ = VOID if is_void else result_type(operation, lambda _: None)
    callee = (given[0].value.name or "") if opcode == "call" and not given[0].local else ""
    if callee.startswith("llvm."):
        name, given = callee.split(".")[1], given[1:]
        if name in _IDLE:
            return Action("idle", (), (), VOID)
        opcode = _MEMORY_INTRINSICS.get(name, name)
    if opcode == "atomicrmw" and not operation.word("xchg"):
        raise Untraceable("an atomicrmw other than xchg")
    if opcode == "select" and given[0].type.kind == "vector":
        raise Untraceable("a select by lanes")
    operands, types = tuple(map(_operand, given)), tuple(each.type for each in given)
    if opcode in (*_OWN_STEPS, "call", "copy", "fill", "unreachable"):
        return Action(opcode, operands, types, type_, callee)
    if not given or is_void or type_ == VOID:
        raise Untraceable(f"the instruction {opcode}")
    return Action(opcode, operands, types, type_, compute=computing(operation, type_, name))


def _operand(operand: Operand) -> str | int:
    return operand.local or constant(operand)
