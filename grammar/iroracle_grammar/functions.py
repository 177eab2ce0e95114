"""Functions. Their blocks are found by their terminators, without reading other instructions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from iroracle_grammar.index import Span
from iroracle_grammar.instructions import TERMINATORS, Instruction, read_instruction
from iroracle_grammar.names import NAME, plain_name
from iroracle_grammar.operations import CALLS
from iroracle_grammar.symbols import Global

_TERMINATOR = re.compile(
    rf"(?<![-\w$.%@!#])(?:{'|'.join(TERMINATORS)})(?![-\w$.:])",
    re.ASCII,
)
_LABEL = re.compile(rf"(?:\s++|;[^\r\n]*+|/\*.*?\*/)*+({NAME}):", re.ASCII | re.DOTALL)
_SUCCESSOR = re.compile(r"(?<![-\w$.%@])label\s*+%", re.ASCII)
_RESULT = re.compile(r"%[-\w$.]*+\s*+=\s*+", re.ASCII)
_NO_MORE_BLOCKS = re.compile(r"\s*+(?:\Z|uselistorder\b)")
_PARAMETER_TOKEN = re.compile(r"[][(){}<>,]|%[-\w$.]*+|[\w.]++", re.ASCII)
_RETURNS_VOID = re.compile(r"(?:\s*+(?!void\b)\w++(?:\(\d+\))?)*+\s*+void\b(?!\s*\([^()]*\)\s*\*)")
# Unlike `add` or `select`, none of these can stand inside an instruction.
_SURE_START = re.compile(
    r"[ \t]*+(?:%[-\w$.]++ = |(?:store|br|switch|invoke|(?:tail )?call|fence|ret) )", re.ASCII
)
_MOST_LINES_BACK = 2
_WITHOUT_VALUE = {*TERMINATORS, "store", "fence"} - {"catchswitch"}


class Block(NamedTuple):
    label: str
    """Without `%` or quotes. A block that has none gets its number."""
    start: int
    """Where its first instruction may start."""
    terminator: Instruction
    successors: tuple[str, ...]


class Function(Global):
    """A declaration or a definition. Its `operation` is its head."""

    @property
    def kind(self) -> str:
        return "function"

    @property
    def is_definition(self) -> bool:
        return self.module.index.masked.startswith("define", self.start)

    @cached_property
    def header(self) -> Span:
        return Span(self.start, self._body.start - 1) if self.is_definition else self.span

    @cached_property
    def blocks(self) -> dict[str, Block]:
        """By label, in the order of the text. The first is the entry."""
        if not self.is_definition:
            return {}
        index, (at, end) = self.module.index, self._body
        blocks: dict[str, Block] = {}
        while not blocks or not _NO_MORE_BLOCKS.match(index.masked, at, end):
            named = _LABEL.match(index.text, at, end)
            label = plain_name(named[1]) if named else self._next_number(blocks)
            block = self._block(label, named.end() if named else at)
            if blocks.setdefault(label, block) is not block:
                raise index.error(block.start, f"the label %{label} is defined twice")
            at = block.terminator.end
        self._check_successors(blocks)
        return blocks

    def instructions(self, *, with_records: bool = False) -> Iterator[Instruction]:
        """In the order of the text. One that has a value but no name gets its number as `result`.

        They are not kept, so that a large module need not be held in memory twice.
        """
        number = str(self.numbered_parameters)
        for block in self.blocks.values():
            number = _after(block.label, 0) if block.label.isdecimal() else number
            for instruction in self._written_in(block):
                if instruction.result is None and _has_value(instruction):
                    instruction.result = number
                if instruction.result and instruction.result.isdecimal():
                    number = _after(instruction.result, 0)
                if with_records or not instruction.is_record:
                    yield instruction

    def instructions_with(self, pattern: re.Pattern[str]) -> list[Instruction]:
        """Those in whose masked text the pattern is found. Do not rely on their `block`, or on a
        `result` that is not written, since most are found without reading those before them."""
        if not self.is_definition:
            return []
        (at, end), found = self._body, []
        while match := pattern.search(self.module.index.masked, at, end):
            holder = self._instruction_around(match.start(), at)
            if not holder:
                return [each for each in self.instructions() if each.has(pattern)]
            found.append(holder)
            at = holder.end
        return found

    def _instruction_around(self, offset: int, earliest: int) -> Instruction | None:
        """None unless it starts a line nearby, as in the text that LLVM prints."""
        masked, before = self.module.index.masked, offset
        # The cases of a switch have a line each, and are passed over as one.
        for _ in range(_MOST_LINES_BACK + 1):
            line = max(masked.rfind("\n", earliest, before) + 1, earliest)
            if _SURE_START.match(masked, line):
                found = read_instruction(self.module, "", line, self._body.end)
                return found if offset < found.end else None
            if masked[line:before].lstrip().startswith("]"):
                before = max(masked.rfind("[", earliest, line), earliest)
            else:
                before = max(line - 1, earliest)
        return None

    def _written_in(self, block: Block) -> Iterator[Instruction]:
        at, index = block.start, self.module.index
        while at < block.terminator.end:
            if label := _LABEL.match(index.text, at):
                raise index.error(label.start(1), f"%{block.label} has no terminator")
            instruction = read_instruction(self.module, block.label, at, block.terminator.end)
            yield instruction
            at = instruction.end

    @property
    def _linkage_end(self) -> int:
        return self.mention.start

    @cached_property
    def _body(self) -> Span:
        """Found from its end, since types and prefix data before it have braces too."""
        masked = self.module.index.masked
        end = at = masked.rindex("}", *self.span)
        depth = 1
        while depth:
            opened = masked.rindex("{", self.start, at)
            depth += masked.count("}", opened, at) - 1
            at = opened
        return Span(at + 1, end)

    def _block(self, label: str, start: int) -> Block:
        index, end = self.module.index, self._body.end
        found = _TERMINATOR.search(index.masked, start, end)
        if not found:
            raise index.error(start, f"%{label} has no terminator")
        at = found.start()
        if found[0] in ("invoke", "callbr", "catchswitch"):
            sigil = index.masked.rfind("%", start, at)
            at = sigil if sigil >= 0 and _RESULT.fullmatch(index.masked, sigil, at) else at
        terminator = read_instruction(self.module, label, at, end)
        uses = _SUCCESSOR.finditer(index.masked, at, terminator.end)
        successors = tuple([index.mention_at(each.end() - 1).name for each in uses])
        return Block(label, start, terminator, successors)

    def _check_successors(self, blocks: dict[str, Block]) -> None:
        for block in blocks.values():
            for label in block.successors:
                if label not in blocks:
                    # A missing terminator hides the next label, and is then the better message.
                    for each in blocks.values():
                        list(self._written_in(each))
                    cause = f"use of undefined label %{label}"
                    raise self.module.index.error(block.terminator.start, cause)

    def _next_number(self, before: dict[str, Block]) -> str:
        """Values and blocks without a name are numbered in one sequence, parameters first."""
        unnumbered = 0
        for block in reversed(before.values()):
            for instruction in reversed(list(self._written_in(block))):
                if instruction.result is None:
                    unnumbered += _has_value(instruction)
                elif instruction.result.isdecimal():
                    return _after(instruction.result, unnumbered)
            if block.label.isdecimal():
                return _after(block.label, unnumbered)
        return str(self.numbered_parameters + unnumbered)

    @cached_property
    def numbered_parameters(self) -> int:
        """The first number that no parameter takes."""
        depth = count = 0
        words: list[str] = []
        for token in _PARAMETER_TOKEN.finditer(self.module.index.masked, self.mention.end):
            depth += (token[0] in "([{<") - (token[0] in ")]}>")
            if depth and (depth, token[0]) != (1, ","):
                words.append(token[0])
                continue
            # After the bracket or comma that opens it, a parameter has a type and perhaps a name.
            last = words[-1] if len(words) > 2 and words[-1][0] == "%" else ""
            if last[1:].isdecimal():
                count = int(_after(last[1:], 0))
            elif not last and words[1:] not in ([], ["..."]):
                count += 1
            if not depth:
                break
            words = [","]
        return count


def _after(number: str, skipped: int) -> str:
    return str(int(number[:20]) + skipped + 1)


def _has_value(instruction: Instruction) -> bool:
    if instruction.opcode in CALLS:
        return not _RETURNS_VOID.match(instruction.module.index.masked, *instruction.span)
    return instruction.opcode not in _WITHOUT_VALUE and not instruction.is_record
