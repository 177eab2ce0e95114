"""A scenario is one module to verify, or some to link, as graphs that can be cut down."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from iroracle.attachments.examples import DEBUG_INFO_VERSION
from iroracle.rule import Command
from iroracle_conformance.areas.attachments.verifying import vocabulary
from iroracle_conformance.case import Case, generated

T = TypeVar("T")
Operand = int | str
"""The number of a node, or any other operand as it is written."""


class Definition(NamedTuple):
    operands: tuple[Operand, ...]
    distinct: bool = False


class Holder(NamedTuple):
    instruction: str
    attachments: tuple[tuple[str, int], ...]


class Sketch(NamedTuple):
    """A module. It is printed without the nodes that nothing reaches."""

    nodes: tuple[Definition, ...]
    holders: tuple[Holder, ...] = ()
    named: tuple[tuple[str, tuple[int, ...]], ...] = ()
    profiles: tuple[int, ...] = ()
    """Of the function."""
    is_reversed: bool = False
    """The nodes are written last first, so that most references point forward."""
    has_debug_info: bool = False

    def reached(self) -> list[int]:
        found = [number for each in self.holders for _, number in each.attachments]
        found += [*self.profiles, *(number for _, each in self.named for number in each)]
        for number in (found := list(dict.fromkeys(found))):
            for each in self.nodes[number].operands:
                found += [each] if isinstance(each, int) and each not in found else []
        return sorted(found, reverse=self.is_reversed)

    def text(self) -> str:
        after = [f"!{name} = {_listed(entries)}\n" for name, entries in self.named]
        for number in self.reached():
            operands, distinct = self.nodes[number]
            after.append(f"!{number} = {'distinct ' * distinct}{_listed(operands)}\n")
        after += [DEBUG_INFO_VERSION] * self.has_debug_info
        uses = [
            vocabulary.Use(instruction, tuple((kind, f"!{number}") for kind, number in attached))
            for instruction, attached in self.holders
        ]
        profiles = "".join(f" !prof !{number}" for number in self.profiles)
        return vocabulary.module(uses, "".join(after), on_function=profiles)

    def with_node(self, number: int, definition: Definition) -> Sketch:
        return self._replace(nodes=replaced(self.nodes, number, definition))


class Verified(NamedTuple):
    command: Command
    modules: tuple[Sketch, ...]

    def case(self) -> Case:
        return generated("attachments/fuzz", self.command, [each.text() for each in self.modules])


def _listed(operands: tuple[Operand, ...]) -> str:
    return f"!{{{', '.join(f'!{e}' if isinstance(e, int) else e for e in operands)}}}"


def replaced(items: tuple[T, ...], at: int, *new: T) -> tuple[T, ...]:
    return (*items[:at], *new, *items[at + 1 :])


def _each_without_one(items: tuple[T, ...]) -> Iterator[tuple[T, ...]]:
    return (replaced(items, at) for at in range(len(items)))


def size(scenario: Verified) -> int:
    return sum(len(each.text()) + 1 for each in scenario.modules)


def smaller(scenario: Verified) -> Iterator[Verified]:
    modules = scenario.modules
    for fewer in _each_without_one(modules) if len(modules) > 1 else ():
        yield scenario._replace(modules=fewer)
    for at, sketch in enumerate(modules):
        for simpler in _simpler(sketch):
            yield scenario._replace(modules=replaced(modules, at, simpler))


def _simpler(sketch: Sketch) -> Iterator[Sketch]:
    yield from (sketch._replace(holders=each) for each in _each_without_one(sketch.holders))
    yield from (sketch._replace(named=each) for each in _each_without_one(sketch.named))
    yield from (sketch._replace(profiles=each) for each in _each_without_one(sketch.profiles))
    if sketch.has_debug_info:
        yield sketch._replace(has_debug_info=False)
    for at, holder in enumerate(sketch.holders):
        for fewer in _each_without_one(holder.attachments):
            holders = replaced(sketch.holders, at, holder._replace(attachments=fewer))
            yield sketch._replace(holders=holders)
    for at, (name, entries) in enumerate(sketch.named):
        for kept in _each_without_one(entries):
            yield sketch._replace(named=replaced(sketch.named, at, (name, kept)))
    for number in sketch.reached():
        for simpler in _simpler_nodes(sketch.nodes[number]):
            yield sketch.with_node(number, simpler)


def _simpler_nodes(node: Definition) -> Iterator[Definition]:
    """Fields and intervals take two or three operands, so runs of them go together."""
    operands = node.operands
    for length in (len(operands), 3, 2, 1) if operands else ():
        for at in range(len(operands) - length + 1):
            yield node._replace(operands=operands[:at] + operands[at + length :])
    if node.distinct:
        yield node._replace(distinct=False)
