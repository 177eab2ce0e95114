"""Runs a shape down one path, and notes what each instruction touches and where its value goes.

Memory, arguments and the results of unknown functions hold made-up words, and no two pointer
arguments alias. So equal bits mean the same value, whichever instructions a pass has put there.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from iroracle_conformance.areas.attachments.merging.arithmetic import (
    INEXACT,
    joined,
    lanes,
    made_up,
    number_for,
)
from iroracle_conformance.areas.attachments.merging.code import ENTRY, Routine, Step
from iroracle_conformance.areas.attachments.merging.layout import Untraceable, bits_in, bytes_in
from iroracle_grammar.types import VOID, Type

Datum = tuple[int, frozenset[int]]
"""Bits, and the events that they were computed from."""
CONTROL = "control"
"""The use that all branches make of their conditions."""
_FROM_NOTHING: frozenset[int] = frozenset()
_STACK = 1 << 56
_SLOT_BITS = 16
_MOST_STEPS, _MOST_CONDITIONS, _MOST_DEPTH, _MOST_BYTES = 5000, 6, 20, 1024
_ANSWERS = ((), (1,), (1, 1), (1, 0, 1))


class Path(NamedTuple):
    conditions: dict[int, int]
    """For the arguments of type i1, by position."""
    answers: tuple[int, ...]
    """What calls of unknown functions that give an i1 return in turn, before they return false."""


class Access(NamedTuple):
    start: int
    end: int
    is_write: bool
    content: int | None
    """None if a call is only given the address."""


class Event(NamedTuple):
    """One execution of an instruction that can have claims."""

    line: int
    opcode: str
    result: str
    types: tuple[Type, ...]
    callers: tuple[int, ...]
    accesses: tuple[Access, ...]
    values: tuple[object, ...]
    """What it gives, by lane. A call that gives nothing is known by its callee and its turn."""


class Trace(NamedTuple):
    events: list[Event]
    uses: dict[object, frozenset[int]]
    """For each thing that the caller or an unknown function sees, the events that it came from."""
    slots: set[int]
    """Of the stack."""
    effect: object
    """What the caller and unknown functions can see."""


def slot_of(address: int) -> int | None:
    return address >> _SLOT_BITS if address >= _STACK else None


def paths(code: dict[str, Routine]) -> Iterator[Path]:
    steps = [s for each in code.values() for block in each.blocks.values() for s in block]
    used = {operand for step in steps for operand in step.action.operands}
    parameters = enumerate(code[ENTRY].parameters)
    varied = [at for at, (name, type_) in parameters if type_.typed == "i1" and name in used]
    if len(varied) > _MOST_CONDITIONS:
        raise Untraceable(f"more than {_MOST_CONDITIONS} conditions")
    asks = any(_is_question(each, code) for each in steps)
    for values in product((1, 0), repeat=len(varied)):
        for answers in _ANSWERS if asks else _ANSWERS[:1]:
            yield Path(dict(zip(varied, values, strict=True)), answers)


def trace(code: dict[str, Routine], path: Path, *, is_after: bool = False) -> Trace:
    """A value's sources are not kept by byte or lane. So that no use is blamed on another part of
    a value, the code that `is_after` the pass forgets the sources that only a part has."""
    machine = _Machine(code, path.answers, is_after)
    arguments = [
        path.conditions.get(at, 0) if type_.typed == "i1" else _argument(at, type_)
        for at, (_, type_) in enumerate(code[ENTRY].parameters)
    ]
    result = machine.call(code[ENTRY], [(each, _FROM_NOTHING) for each in arguments], ())
    machine.uses |= {at: byte[1] for at, byte in machine.memory.items() if at < _STACK}
    changed = {
        at: byte
        for at, (byte, _) in machine.memory.items()
        if at < _STACK and byte != _initial_byte(at)
    }
    effect = result[0], changed, machine.calls
    return Trace(machine.events, machine.uses | {"result": result[1]}, machine.slots, effect)


def _initial_byte(at: int) -> int:
    return made_up(at >> 2) >> at % 4 * 8 & 255


def _argument(position: int, type_: Type) -> int:
    return position + 1 << 32 if type_.kind == "pointer" else _unknown(type_, position)


def _unknown(type_: Type, *causes: int) -> int:
    words = [made_up(at, *causes) for at in range(0, bits_in(type_), 32)]
    return joined(words, 32) & (1 << bits_in(type_)) - 1


def _is_question(step: Step, code: dict[str, Routine]) -> bool:
    action = step.action
    return action.opcode == "call" and action.type.typed == "i1" and action.callee not in code


def _sources(data: Sequence[Datum]) -> frozenset[int]:
    return _FROM_NOTHING.union(*[each[1] for each in data])


class _Machine:
    def __init__(self, code: dict[str, Routine], answers: tuple[int, ...], is_after: bool) -> None:
        self._is_after = is_after
        self._code = code
        self._answers = iter(answers)
        self._turns: Counter[int] = Counter()
        self._steps = 0
        self._allocated: set[int] = set()
        self.memory: dict[int, Datum] = {}
        self.events: list[Event] = []
        self.uses: dict[object, frozenset[int]] = {CONTROL: _FROM_NOTHING}
        self.slots: set[int] = set()
        self.calls: list[tuple[int, ...]] = []

    def call(self, routine: Routine, arguments: Sequence[Datum], callers: tuple[int, ...]) -> Datum:
        local = {name: each for (name, _), each in zip(routine.parameters, arguments, strict=False)}

        def value(operand: str | int) -> Datum:
            return local[operand] if isinstance(operand, str) else (operand, _FROM_NOTHING)

        previous, label = "", next(iter(routine.blocks))
        while True:
            *steps, last = routine.blocks[label]
            self._steps += len(steps) + 1
            if self._steps > _MOST_STEPS or len(callers) > _MOST_DEPTH:
                raise Untraceable(f"a path of more than {_MOST_STEPS:,} steps")
            entering = {}
            for step in steps:
                operands = step.action.operands
                if step.action.opcode == "phi":
                    entering[step.result] = value(operands[operands[1::2].index(previous) * 2])
                    continue
                local |= entering
                entering = {}
                bits, sources = self._take(step, list(map(value, operands)), callers)
                is_packed = step.action.type.kind == "vector" and step.action.opcode != "bitcast"
                if self._is_after and is_packed:
                    sources = frozenset(n for n in sources if len(self.events[n].values) > 1)
                local[step.result] = bits, sources
            local |= entering
            opcode, operands = last.action[:2]
            if opcode not in ("br", "switch"):
                return value(operands[0] if operands else 0)
            chosen = 0
            if len(operands) > 1:
                bits, sources = value(operands[0])
                self.uses[CONTROL] |= sources
                cases = operands[2::2] if opcode == "switch" else ()
                chosen = 2 * cases.index(bits) + 3 if bits in cases else 1
                chosen += opcode == "br" and not bits
            previous, label = label, str(operands[chosen])

    def _take(self, step: Step, given: list[Datum], callers: tuple[int, ...]) -> Datum:
        action = step.action
        if action.compute:
            result = action.compute([each[0] for each in given]), _sources(given)
            return self._note(step, callers, (), result) if action.opcode in INEXACT else result
        match action.opcode:
            case "select":
                chosen = given[1 if given[0][0] else 2]
                return chosen[0], chosen[1] | given[0][1]
            case "alloca":
                address = _STACK | number_for(step.result) << _SLOT_BITS
                # A callee's slot may have the name of its caller's.
                while address in self._allocated:
                    address += 1 << _SLOT_BITS
                self._allocated.add(address)
                # A pass numbers the values anew, so a number does not tell which slot it is.
                if not step.result.isdecimal():
                    self.slots.add(address >> _SLOT_BITS)
                return address, _FROM_NOTHING
            case "load":
                access, result = self._read(given[0][0], bytes_in(action.type))
                return self._note(step, callers, (access,), result)
            case "store":
                self._note(step, callers, (self._write(given[1][0], given[0], action.types[0]),))
            case "atomicrmw":
                _, old = self._read(given[0][0], bytes_in(action.type))
                access = self._write(given[0][0], given[1], action.type)
                return self._note(step, callers, (access,), old)
            case "copy" | "fill":
                self._note(step, callers, self._copy(action.opcode, given))
            case "call":
                return self._call(step, given, callers)
        return 0, _FROM_NOTHING

    def _note(
        self,
        step: Step,
        callers: tuple[int, ...],
        accesses: tuple[Access, ...],
        result: Datum = (0, _FROM_NOTHING),
        identity: tuple[object, ...] = (),
    ) -> Datum:
        type_ = step.action.type
        values = identity or (() if type_ == VOID else tuple(lanes(result[0], type_)))
        line, name, action = step
        types = (type_, *action.types[:1])
        self.events.append(Event(line, action.opcode, name, types, callers, accesses, values))
        return result[0], result[1] | {len(self.events) - 1}

    def _call(self, step: Step, given: list[Datum], callers: tuple[int, ...]) -> Datum:
        action, (callee, _), arguments = step.action, given[0], given[1:]
        if action.callee in self._code:
            result = self.call(self._code[action.callee], arguments, (*callers, step.line))
            return self._note(step, callers, (), result, ("callee",) * (action.type == VOID))
        typed = list(zip(arguments, action.types[1:], strict=True))
        pointers = [bits for (bits, _), type_ in typed if type_.kind == "pointer"]
        accesses = tuple(Access(each, each + 1, True, None) for each in pointers)
        # A pass may pass on another slot with the same content.
        causes = [min(bits, _STACK) for bits, _ in arguments]
        if action.type != VOID and not _is_question(step, self._code):
            result = _unknown(action.type, callee, *causes), _sources(given)
            return self._note(step, callers, accesses, result)
        self.calls.append((callee, *causes))
        self._turns[callee] += 1
        turn = callee, self._turns[callee]
        self.uses |= {(turn, at): each[1] for at, each in enumerate(arguments)}
        answer = next(self._answers, 0) if action.type != VOID else 0
        return self._note(step, callers, accesses, (answer, _FROM_NOTHING), (turn,))

    def _bytes(self, start: int, size: int) -> list[Datum]:
        if size > _MOST_BYTES:
            raise Untraceable(f"an access of more than {_MOST_BYTES:,} bytes")
        memory, span = self.memory, range(start, start + size)
        return [memory.get(at) or (_initial_byte(at), _FROM_NOTHING) for at in span]

    def _read(self, start: int, size: int) -> tuple[Access, Datum]:
        found = self._bytes(start, size)
        bits = int.from_bytes([each[0] for each in found], "little")
        combined = frozenset.intersection if self._is_after else frozenset.union
        sources: frozenset[int] = combined(*[each[1] for each in found])
        return Access(start, start + size, False, bits), (bits, sources)

    def _write(self, start: int, datum: Datum, type_: Type) -> Access:
        size, (bits, sources) = bytes_in(type_), datum
        for at, byte in enumerate(bits.to_bytes(size, "little"), start):
            self.memory[at] = byte, sources
        return Access(start, start + size, True, bits)

    def _copy(self, opcode: str, given: list[Datum]) -> tuple[Access, ...]:
        (to, _), what, (size, _), *_ = given
        found = self._bytes(what[0], size)
        found = found if opcode == "copy" else [what] * size
        self.memory |= enumerate(found, to)
        bits = int.from_bytes([each[0] for each in found], "little")
        read = [Access(what[0], what[0] + size, False, bits)] * (opcode == "copy")
        return Access(to, to + size, True, bits), *read
