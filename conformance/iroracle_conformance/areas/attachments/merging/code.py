"""A shape, read into steps that can be taken many times."""

from functools import lru_cache
from typing import NamedTuple

from iroracle.dialect import NEWEST_KNOWN
from iroracle_conformance.areas.attachments.merging.arithmetic import (
    Compute,
    computing,
    constant,
)
from iroracle_conformance.areas.attachments.merging.layout import Untraceable
from iroracle_grammar.functions import Function
from iroracle_grammar.module import Module
from iroracle_grammar.operations import Operation
from iroracle_grammar.results import Bodies, result_type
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
    masked, types = function.module.index.masked, function.module.types
    # Most shapes name no type, and those can share their actions.
    bodies = types.body if types.spans else _no_body
    for each in function.instructions():
        end = each.start + len(masked[each.start : each.end].rstrip())
        action = _action(each.operation._replace(name=""), bodies)
        step = Step(function.module.line(end - 1), each.result or "", action)
        blocks.setdefault(each.block, []).append(step)
    given = enumerate(function.operation.arguments)
    return Routine(tuple((each.local or str(at), each.type) for at, each in given), blocks)


def _no_body(_symbol: str) -> None:
    return None


@lru_cache(maxsize=1 << 14)
def _action(operation: Operation, bodies: Bodies) -> Action:
    opcode, given, name = operation.opcode, operation.operands, ""
    is_void = opcode in ("store", "br", "switch", "ret", "unreachable")
    type_ = VOID if is_void else result_type(operation, bodies)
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
    operands = tuple(each.local or constant(each, bodies) for each in given)
    types = tuple(each.type for each in given)
    if opcode in (*_OWN_STEPS, "call", "copy", "fill", "unreachable"):
        return Action(opcode, operands, types, type_, callee)
    if not given or is_void or type_ == VOID:
        raise Untraceable(f"the instruction {opcode}")
    return Action(opcode, operands, types, type_, compute=computing(operation, type_, bodies, name))
