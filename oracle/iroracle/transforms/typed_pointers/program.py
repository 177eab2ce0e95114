"""A whole module as values, and what the pass has to say about it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from iroracle.result import Diagnostic
from iroracle_grammar.code.model import Block, Operation, Statement
from iroracle_grammar.code.reader import Code
from iroracle_grammar.code.syntax import Node
from iroracle_grammar.index import Span
from iroracle_grammar.module import Module
from iroracle_grammar.types import Type


class Symbol(NamedTuple):
    """A global, a declaration, or a definition with its blocks."""

    operation: Operation
    start: int
    blocks: list[Block]

    def statements(self) -> Iterator[Statement]:
        yield Statement(self.operation, self.start)
        for block in self.blocks:
            yield from block.statements


@dataclass
class Program:
    code: Code
    symbols: dict[str, Symbol]
    groups: list[Statement]
    stand_ins: dict[str, Type] = field(default_factory=dict)
    """For each target type, a pointer to an opaque struct."""
    nodes: list[tuple[Node, int]] = field(default_factory=list)
    """The metadata that is kept, each with its offset."""

    @classmethod
    def read(cls, module: Module) -> Program:
        code = Code(module)
        groups = list(map(code.entity, module.index.entities("attributes")))
        return cls(code, read_symbols(code), groups)

    def plain_node(self, name: str) -> Span | None:
        """Where `!N` is defined, unless it is debug info."""
        index, number = self.code.index, int(name[1:])
        return index.definition(number) if index.is_tuple(number) else None


def read_symbols(code: Code) -> dict[str, Symbol]:
    symbols = {}
    for name, span in code.symbols.items():
        blocks = code.blocks(span) if code.is_definition(span) else []
        symbols[name] = Symbol(*code.entity(span), blocks)
    return symbols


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
