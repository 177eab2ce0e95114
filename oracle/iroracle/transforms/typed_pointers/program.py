"""A copy of a module that the pass can rewrite, and what the pass has to say about it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from iroracle.result import Diagnostic
from iroracle_grammar.functions import Function
from iroracle_grammar.module import Module
from iroracle_grammar.names import symbol_of
from iroracle_grammar.operations import Operation, Value
from iroracle_grammar.statements import Statement
from iroracle_grammar.types import Type


class Line(NamedTuple):
    """An operation, and the offset of the statement that it comes from."""

    operation: Operation
    start: int

    @classmethod
    def of(cls, statement: Statement) -> Line:
        return cls(statement.operation, statement.start)


class Block(NamedTuple):
    label: str
    """With `%`."""
    lines: list[Line]


class Node(NamedTuple):
    """The definition of plain metadata."""

    name: str
    is_distinct: bool
    value: Value

    @classmethod
    def of(cls, definition: Statement) -> Node:
        operation = definition.operation
        return cls(operation.name, bool(operation.word("distinct")), operation.operands[0].value)


class Symbol(NamedTuple):
    """A global, a declaration, or a definition with its blocks."""

    operation: Operation
    start: int
    blocks: list[Block]

    def lines(self) -> Iterator[Line]:
        yield Line(self.operation, self.start)
        for block in self.blocks:
            yield from block.lines


@dataclass
class Program:
    module: Module
    symbols: dict[str, Symbol]
    groups: list[Line]
    stand_ins: dict[str, Type] = field(default_factory=dict)
    """For each target type, a pointer to an opaque struct."""
    nodes: list[tuple[Node, int]] = field(default_factory=list)
    """The metadata that is kept, each with its offset."""

    @classmethod
    def read(cls, module: Module) -> Program:
        groups = list(map(Line.of, module.attribute_groups.values()))
        return cls(module, read_symbols(module), groups)


def read_symbols(module: Module) -> dict[str, Symbol]:
    return {
        symbol: Symbol(*Line.of(each), _blocks(each) if isinstance(each, Function) else [])
        for symbol, each in module.globals.items()
    }


def _blocks(function: Function) -> list[Block]:
    blocks = {label: Block(symbol_of("%", label), []) for label in function.blocks}
    for each in function.instructions():
        blocks[each.block].lines.append(Line.of(each))
    return list(blocks.values())


class Remarks:
    """Each thing is named once, where it is first met."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self.at = 0
        """The offset of what is being looked at."""
        self._refused: dict[str, int] = {}
        self._unchecked: dict[str, int] = {}
        self._dropped: set[str] = set()

    @property
    def has_refusal(self) -> bool:
        return bool(self._refused)

    def refuse(self, why: str) -> None:
        self._refused.setdefault(why, self.at)

    def lacks(self, what: str) -> None:
        self.refuse(f"LLVM 14 has no {what}, and nothing that is sure to mean the same")

    def unchecked(self, name: str) -> None:
        self._unchecked.setdefault(
            f"{name} is kept, but whether LLVM 14 knows it is not checked", self.at
        )

    def drop(self, name: str) -> None:
        self._dropped.add(name)

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        file, line = self._module.name, self._module.line
        if self._refused:
            refused = sorted(self._refused.items(), key=lambda each: each[1])
            return tuple(
                Diagnostic("error", "apply.refused", w, file, line(at)) for w, at in refused
            )
        said = [
            Diagnostic("warning", "apply.unchecked", why, file, line(at))
            for why, at in self._unchecked.items()
        ]
        if self._dropped:
            message = f"left out for LLVM 14: {', '.join(sorted(self._dropped))}"
            said.append(Diagnostic("note", "apply.dropped", message, file, None))
        return tuple(said)
