"""The trip count of a loop that steps one counter to a bound, before or after mem2reg."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from iroracle.loops.code import PlacedLoop
from iroracle.loops.model import Trips
from iroracle_grammar.instructions import Instruction
from iroracle_grammar.operations import Operand

_PREDICATE = re.compile(r"[su]?(eq|ne|lt|le|gt|ge)")
_LIFETIME = re.compile(r"@llvm\.(?:lifetime|dbg)\.")
_LOCAL = re.compile("internal|private|linkonce|available_externally")
_NEGATED = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_DEEPEST = 8
Fixed = int | Literal["parameter"]


class _Counter(NamedTuple):
    start: Fixed
    step: int


def trips_of(loop: PlacedLoop) -> Trips:
    """`runtime` if it depends on a parameter, and `unknown` for any loop of another form."""
    written = loop.written
    inside = loop.own_labels | {each.written.header for each in loop.children}
    exiting = [each for each in written.own_blocks if not inside.issuperset(each.successors)]
    if len(exiting) != 1 or len(written.latches) != 1 or exiting[0].terminator.opcode != "br":
        return "unknown"
    (block,), is_at_end = exiting, exiting[0].label in loop.latch_labels
    test = loop.code.definitions.get(block.terminator.operation.operands[0].local or "")
    if not test or test.opcode != "icmp" or not (is_at_end or block.label == written.header):
        return "unknown"
    word = next(w.name for w in test.operation.words if _PREDICATE.fullmatch(w.name))
    relation = word[-2:] if block.successors[0] in inside else _NEGATED[word[-2:]]
    counter, bound = (_value(loop, each, _DEEPEST) for each in test.operation.operands)
    if isinstance(bound, _Counter):
        counter, bound, relation = bound, counter, _MIRRORED.get(relation, relation)
    if not isinstance(counter, _Counter) or bound is None or isinstance(bound, _Counter):
        return "unknown"
    if bound == "parameter" or counter.start == "parameter":
        # A function that is only for this module is likely to be inlined, perhaps with a constant.
        return "unknown" if _LOCAL.match(loop.code.function.linkage) else "runtime"
    passed = _tests_passed(counter.start, counter.step, relation, bound)
    may_wrap = word[0] == "u" and min(counter.start, bound, bound + counter.step) < 0
    return "unknown" if passed is None or may_wrap else (passed + is_at_end or "unknown")


def _tests_passed(start: int, step: int, relation: str, bound: int) -> int | None:
    if relation == "ne":
        count, rest = divmod(bound - start, step)
        return None if rest or count < 0 else count
    if relation not in (("lt", "le") if step > 0 else ("gt", "ge")):
        return None
    distance = (bound - start if step > 0 else start - bound) + (relation in ("le", "ge"))
    return max(0, -(-distance // abs(step)))


def _value(loop: PlacedLoop, operand: Operand, depth: int) -> Fixed | _Counter | None:
    if not operand.local or not depth:
        return operand.constant if operand.value.kind == "integer" else None
    if not (made := loop.code.definitions.get(operand.local)):
        return "parameter"
    if made.opcode in ("zext", "sext"):
        return _value(loop, made.operation.operands[0], depth - 1)
    if added := _constant_added(made):
        value = _value(loop, made.operation.operands[0], depth - 1)
        if isinstance(value, _Counter) and isinstance(value.start, int):
            return value._replace(start=value.start + added)
        return value + added if isinstance(value, int) else value
    if made.opcode == "phi" and made.block == loop.written.header:
        values = [each for each in made.operation.operands if each.value.kind != "absent"]
        return _counter(loop, _without_labels(loop, values), {operand.local}, depth)
    return _variable(loop, made, depth) if made.opcode == "load" else None


def _without_labels(loop: PlacedLoop, operands: list[Operand]) -> list[Operand]:
    return [each for each in operands if each.local not in loop.code.function.blocks]


def _variable(loop: PlacedLoop, load: Instruction, depth: int) -> Fixed | _Counter | None:
    """One in an `alloca` whose address goes nowhere."""
    name, code = load.operation.operands[0].local or "", loop.code
    if name not in code.definitions or code.definitions[name].opcode != "alloca":
        return None
    users = [each for each in code.users[name] if not each.has(_LIFETIME)]
    stores = [each for each in users if each.opcode == "store"]
    loads = {each.result or "" for each in users if each.opcode == "load"}
    values = [each.operation.operands[0] for each in stores]
    if len(stores) + len(loads) < len(users) or any(each.local == name for each in values):
        return None
    own = [each for each in stores if each.block in loop.own_labels]
    if len(stores) == 1 and not own:
        value = _value(loop, values[0], depth - 1)
        return None if isinstance(value, _Counter) else value
    # The step must come once in each iteration, and after this load.
    is_last = len(own) == 1 and own[0].block in loop.latch_labels and own[0].start > load.start
    return _counter(loop, values, loads, depth) if is_last else None


def _counter(
    loop: PlacedLoop, values: list[Operand], itself: set[str], depth: int
) -> _Counter | None:
    """Of the two values that it takes, one adds a constant to `itself`."""
    for first, second in (values, values[::-1]) if len(values) == 2 else ():
        made = loop.code.definitions.get(second.local or "")
        if made and (step := _constant_added(made)) and made.operation.operands[0].local in itself:
            start = _value(loop, first, depth - 1)
            return None if start is None or isinstance(start, _Counter) else _Counter(start, step)
    return None


def _constant_added(made: Instruction) -> int | None:
    if made.opcode not in ("add", "sub"):
        return None
    amount = made.operation.operands[1].constant
    return amount and (amount if made.opcode == "add" else -amount)
