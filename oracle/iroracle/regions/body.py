"""One function, as far as the rules of regions look at it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from iroracle.checking import Offset
from iroracle.regions.vocabulary import Role, role_of
from iroracle_grammar.control_flow import ControlFlow
from iroracle_grammar.functions import Function
from iroracle_grammar.instructions import Instruction
from iroracle_grammar.names import plain_name
from iroracle_grammar.operations import CALLS, Operand, Operation
from iroracle_grammar.statements import Statement

HAVE_EFFECTS = {*CALLS, "load", "store", "fence", "cmpxchg", "atomicrmw", "va_arg", "alloca"}
# Strings are blank in the masked text, so a list of bundles starts with a parenthesis or is empty.
_BUNDLES = re.compile(r"\)[^()\[\]=]*+\[\s*+(?:[(\],]|[A-Za-z_][\w.]*+\s*+[(\]])", re.ASCII)
_MARKER = re.compile(r'@"?llvm\.(?:directive|experimental\.dir)')


@dataclass(eq=False)
class Site:
    """An instruction in its place."""

    body: Body
    position: int
    """Among the instructions of the function."""
    instruction: Instruction

    @property
    def block(self) -> str:
        return self.instruction.block

    @property
    def place(self) -> Offset:
        return Offset(self.body.module, self.instruction.start)

    @property
    def has_effect(self) -> bool:
        """It touches memory or calls, and is no debug info."""
        instruction, masked = self.instruction, self.body.module.index.masked
        is_debug_info = masked.find("@llvm.dbg.", instruction.start, instruction.end) >= 0
        return instruction.opcode in HAVE_EFFECTS and not is_debug_info

    @cached_property
    def call(self) -> Operation | None:
        """Only calls of markers, and those with tokens, metadata or bundles, are read.

        It has a flaw only if a rule will report that.
        """
        instruction = self.instruction
        if instruction.opcode not in CALLS or not self.has_effect:
            return None
        if not _concerns(instruction, "token", "metadata"):
            return None
        call = instruction.unchecked_operation
        if call.flaw and not (instruction.bundle_flaw or role_of(_callee(call) or "")):
            return instruction.operation
        return call

    @property
    def callee(self) -> str | None:
        """The name of the function that it calls directly."""
        return _callee(self.call) if self.call else None

    @cached_property
    def role(self) -> Role | None:
        return role_of(self.callee or "")

    @cached_property
    def attributes(self) -> set[str]:
        """The keywords of a call and of its callee, such as `convergent`."""
        callee = self.body.module.globals.get(self.call.callee.text) if self.call else None
        stated = [self.instruction, *([callee] if isinstance(callee, Function) else [])]
        return {word.name for each in stated for word, _ in each.attributes}


def _callee(call: Operation) -> str | None:
    return call.callee.name if call.callee.kind == "global" else None


def is_of_interest(function: Function) -> bool:
    """Whether it has markers, tokens or bundles. Most functions need not be read at all."""
    return function.is_definition and _concerns(function, "token")


def _concerns(statement: Statement, *types: str) -> bool:
    index = statement.module.index
    return (
        bool(_MARKER.search(index.text, statement.start, statement.end))
        or statement.has(_BUNDLES)
        or statement.module.types.may_be_in(statement.span, *types)
    )


class Body:
    def __init__(self, function: Function) -> None:
        self.module = function.module
        self.function = function
        self.flow = ControlFlow.of(function)
        instructions = function.instructions(with_records=True)
        self.sites = [Site(self, position, each) for position, each in enumerate(instructions)]
        self.definitions = {
            each.instruction.result: each for each in self.sites if each.instruction.result
        }

    def definition(self, operand: Operand) -> Site | None:
        return self.definitions.get(operand.local or "")

    @cached_property
    def voids(self) -> set[str]:
        """The blocks that do nothing on their way to `unreachable`, and so are never entered."""
        blocks = self.function.blocks
        busy = {each.block for each in self.sites if each.instruction.opcode in HAVE_EFFECTS}
        # For each idle block, how many of its successors are not yet known to be such.
        left = {
            label: len(set(block.successors))
            for label, block in blocks.items()
            if label not in busy and block.terminator.opcode in ("br", "switch", "unreachable")
        }
        found = [label for label, count in left.items() if not count]
        for label in found:
            for before in filter(left.__contains__, self.flow.predecessors.get(label, ())):
                left[before] -= 1
                found += [] if left[before] else [before]
        return set(found)

    def is_defined(self, name: str) -> bool:
        return name in self.definitions or name in self.function.blocks or name in self._parameters

    def is_live(self, site: Site) -> bool:
        return self.flow.is_reachable(site.block)

    def dominates(self, first: Site, second: Site) -> bool:
        """Whether `first` has run whenever `second` does. That is so if `second` never runs."""
        if not (self.is_live(first) and self.is_live(second)):
            return not self.is_live(second)
        if first.block == second.block:
            return first.position < second.position
        if first.instruction.opcode == "invoke":
            return self._has_returned(first.block, second.block)
        return self.flow.dominates(first.block, second.block)

    def _has_returned(self, invoking: str, block: str) -> bool:
        """An invoke has its value only on the edge to its first successor."""
        normal = self.function.blocks[invoking].successors[0]
        others = (each for each in self.flow.predecessors[normal] if each != invoking)
        is_only_way = all(self.flow.dominates(normal, each) for each in others)
        return is_only_way and self.flow.dominates(normal, block)

    @cached_property
    def _parameters(self) -> set[str]:
        return {plain_name(each[1:]) for each in self.function.unchecked_operation.parameters}
