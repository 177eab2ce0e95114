"""Instructions, and where one ends and the next begins. As in LLVM, line breaks mean nothing."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from iroracle_grammar.calls import Bundle, read_bundles
from iroracle_grammar.index import Index
from iroracle_grammar.names import symbol_of
from iroracle_grammar.operations import CALLS, Operation
from iroracle_grammar.results import result_type
from iroracle_grammar.statements import Statement
from iroracle_grammar.types import Type

if TYPE_CHECKING:
    from iroracle_grammar.module import Module

TERMINATORS = (
    *("br", "ret", "switch", "invoke", "unreachable", "resume", "indirectbr", "callbr"),
    *("catchswitch", "catchret", "cleanupret"),
)
_OTHERS = """fneg add fadd sub fsub mul fmul udiv sdiv fdiv urem srem frem shl lshr ashr and or xor
    extractelement insertelement shufflevector extractvalue insertvalue alloca load store fence
    cmpxchg atomicrmw getelementptr trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp
    ptrtoint ptrtoaddr inttoptr bitcast addrspacecast icmp fcmp phi select freeze call va_arg
    landingpad catchpad cleanuppad uselistorder tail musttail notail"""
_RECORDS = ("value", "declare", "declare_value", "assign", "label")
_OPENERS = frozenset({*TERMINATORS, *_OTHERS.split(), *(f"#dbg_{each}" for each in _RECORDS)})

_TOKEN = re.compile(r"[-\w$.%@!#]++|[][(){}:=]", re.ASCII)
_HEAD = re.compile(
    r"""\s*+(?P<result>%[-\w$.]*+\s*+=\s*+)?(?:(?:must|no)?tail\s++)?(?P<opcode>\#?\w++)
        (?:(?<=atomicrmw)\s++(?:(?:volatile|elementwise)\s++)*+\w++)?""",
    re.ASCII | re.VERBOSE,
)
# What follows the opcode of a constant expression, and never that of an instruction.
_CONSTANT_OPERANDS = re.compile(
    r"(?:\s*+(?:inbounds|inrange|nu?[su]w|exact|eq|ne|ord|uno|[osu](?:eq|ne|[gl][et])))*+\s*+\("
)


class Instruction(Statement):
    """An instruction or debug record. It spans its result and its attachments."""

    def __init__(
        self, module: Module, start: int, end: int, opcode: str, result: str | None, block: str
    ) -> None:
        super().__init__(module, start, end)
        self.opcode = opcode
        self.result = result
        """The name of its value."""
        self.block = block

    @property
    def is_record(self) -> bool:
        """A debug record or `uselistorder`. It does nothing, and has no `operation`."""
        return self.opcode[0] == "#" or self.opcode == "uselistorder"

    @property
    def type(self) -> Type:
        """Of its value; void if it has none."""
        with self.module.index.errors_in(self.start):
            return result_type(self.operation, self.module.types.body)

    @property
    def bundles(self) -> tuple[Bundle, ...]:
        """Of a call, up to the first that is malformed."""
        return self._bundles[0]

    @property
    def bundle_flaw(self) -> str | None:
        """Why LLVM cannot parse its bundles."""
        return self._bundles[1]

    @cached_property
    def _bundles(self) -> tuple[tuple[Bundle, ...], str | None]:
        return read_bundles(self.unchecked_operation) if self.opcode in CALLS else ((), None)

    def _parse(self, start: int, end: int) -> Operation:
        masked = self.module.index.masked
        # Without its result, the text is often one that was parsed before.
        start = masked.index("=", start) + 1 if masked[start] == "%" else start
        operation = super()._parse(start, end)
        return operation._replace(name=symbol_of("%", self.result)) if self.result else operation


def read_instruction(module: Module, block: str, at: int, limit: int) -> Instruction:
    """The first instruction from `at`. It ends at the next instruction or label, or at `limit`."""
    index = module.index
    head = _HEAD.match(index.masked, at, limit)
    if not head or head["opcode"] not in _OPENERS:
        start = limit - len(index.masked[at:limit].lstrip())
        shown = index.text[start : min(start + 40, limit)].partition("\n")[0].rstrip()
        raise index.error(start, f"expected an instruction, found '{shown}'")
    result = index.mention_at(head.start("result")).name if head["result"] else None
    start, end = head.end() - len(head[0].lstrip()), _end(index, head.end(), limit)
    return Instruction(module, start, end, head["opcode"], result, block)


def _end(index: Index, at: int, limit: int) -> int:
    masked, depth, previous = index.masked, 0, at
    for token in _TOKEN.finditer(masked, at, limit):
        word = token[0]
        if word in "([{":
            depth += 1
        elif word in ")]}":
            depth -= 1
        elif depth:
            continue
        elif word == ":":
            is_quoted = index.text[token.start() - 1] == '"'
            return index.text.rfind('"', at, token.start() - 1) if is_quoted else previous
        elif word == "=":
            if masked[previous] == "%":
                return previous
        elif word in _OPENERS and (
            word[0] == "#" or not _CONSTANT_OPERANDS.match(masked, token.end())
        ):
            return token.start()
        previous = token.start()
    return limit
