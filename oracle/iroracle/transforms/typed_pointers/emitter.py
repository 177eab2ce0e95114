"""Prints the solved module, with a bitcast wherever a use disagrees with its value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count, groupby

from iroracle.transforms.typed_pointers.edges import Edges
from iroracle.transforms.typed_pointers.inference import Inference, Step, Use
from iroracle.transforms.typed_pointers.program import Program, Remarks, Symbol
from iroracle.transforms.typed_pointers.terms import Solution
from iroracle.transforms.typed_pointers.words import NEEDED
from iroracle.types.elementtypes import SPELLINGS
from iroracle_grammar.operations import (
    AGGREGATES,
    Attachment,
    Operand,
    Value,
    Word,
    join,
    join_expression,
)
from iroracle_grammar.strings import quote
from iroracle_grammar.types import Type

_MOST_LANES = 1 << 16
_TRAILER = re.compile(r'(?:[^";]++|"[^"]*+")*+')
_STRING = re.compile(r'"[^"]*"')
_EQUIVALENT = "dso_local_equivalent"
_PARAMETERS = ("local", "absent")


class Emitter:
    def __init__(self, program: Program, inference: Inference, remarks: Remarks) -> None:
        self._program, self._inference, self._remarks = program, inference, remarks
        self._type_of = Solution(program.stand_ins).type_of
        self._numbers = {name: _numbers(each) for name, each in inference.heads.items()}
        for name, symbol in program.symbols.items():
            _number_body(symbol, self._numbers[name])
        self._function = ""
        self._printed: set[str] = set()
        self._new_names: Iterator[str] = iter(())
        self._casts: list[str] = []
        """Those that the instruction being printed needs before it."""

    def text(self) -> str:
        program = self._program
        symbols = sorted(program.symbols.values(), key=_must_follow_functions)
        runs = groupby(symbols, lambda each: each.operation.name if _is_function(each) else "")
        sections = [
            list(self._preamble()),
            list(self._types()),
            list(self._verbatim("other", "$")),
            *([line for each in run for line in self._symbol(each)] for _, run in runs),
            [
                f"attributes {group.name} = {{ {' '.join(each.text for each in group.words)} }}"
                for group, _ in program.groups
            ],
            [
                f"{node.name} = {'distinct ' * node.is_distinct}{self._value(use)}"
                for (node, _), use in zip(program.nodes, self._inference.nodes, strict=True)
            ],
        ]
        return "\n".join("\n".join(lines) + "\n" for lines in sections if lines)

    def _preamble(self) -> Iterator[str]:
        module = self._program.module
        yield from self._verbatim("source", "source_filename")
        for what, value in (("datalayout", module.data_layout), ("triple", module.triple)):
            yield from [f"target {what} = {quote(value)}"] * bool(value)
        # From LLVM 23, one `module asm` has all the lines.
        for text in self._verbatim("source", "module"):
            yield from (f"module asm {each}" for each in _STRING.findall(text))

    def _verbatim(self, kind: str, opening: str) -> Iterator[str]:
        index = self._program.module.index
        for start, end in index.entities(kind):
            if index.text.startswith(opening, start) and (
                found := _TRAILER.match(index.text, start, end)
            ):
                yield found[0].rstrip()

    def _types(self) -> Iterator[str]:
        for name in self._program.module.types.spans:
            body = self._inference.body(name)
            if not body or body.type.kind == "struct":
                yield f"{name} = type {self._type_of(body).typed if body else 'opaque'}"
        for stand_in in self._program.stand_ins.values():
            yield f"{stand_in.members[0].typed} = type opaque"

    def _symbol(self, symbol: Symbol) -> Iterator[str]:
        self._function = name = symbol.operation.name
        self._remarks.at = symbol.start
        self._printed.add(name)
        head = self._pieces(self._inference.heads[name])
        if not _is_function(symbol):
            yield f"{name} = {head}"
        elif not symbol.blocks:
            yield f"declare {head}"
        else:
            yield f"define {head} {{"
            yield from self._body(symbol, self._inference.blocks[name])
            yield "}"

    def _body(self, symbol: Symbol, steps: list[list[Step]]) -> Iterator[str]:
        labels = [block.label for block in symbol.blocks]
        taken = {*labels, *(each.operation.name for each in symbol.lines())}
        taken.update(each.value.text for each in symbol.operation.arguments)
        self._new_names = (name for at in count() if (name := f"%cast.{at}") not in taken)
        last = {label: block[-1] for label, block in zip(labels, steps, strict=True)}
        edges = Edges(last, self._new_names)
        phis = {
            id(step): self._phi(step, label, edges)
            for label, block in zip(labels, steps, strict=True)
            for step in block
            if step.operation.opcode == "phi"
        }
        for label, block in zip(labels, steps, strict=True):
            is_implied = label == labels[0] and label[1:].isdecimal()
            yield from [f"{self._local(label)[1:]}:"] * (not is_implied)
            for step in block:
                self._casts, self._remarks.at = [], step.start
                if step is block[-1]:
                    self._casts += edges.casts_in(label)
                pieces = self._pieces(edges.rerouted(phis.get(id(step), step), label))
                operation = step.operation
                result = f"{self._local(operation.name)} = " if operation.name else ""
                line = f"{result}{operation.prefix}{operation.opcode} {pieces}".rstrip()
                yield from (f"  {each}" for each in (*self._casts, line))
            if detour := edges.detours.get(label):
                yield f"{detour[0][1:]}:"
                yield from (f"  {each}" for each in edges.casts_in(detour[0]))
                yield f"  br label {self._local(detour[1])}"

    def _phi(self, step: Step, label: str, edges: Edges) -> Step:
        """A phi's operand is cast in the block that it comes from."""
        uses = list(step.uses)
        self._remarks.at = step.start
        for at, (use, source) in enumerate(zip(uses[::2], uses[1::2], strict=True)):
            value, origin = use.operand.value, source.operand.value.text
            if origin not in edges.terminators:
                raise self._program.module.index.error(
                    step.start, f"use of undefined label {origin}"
                )
            if value.kind == "local" and (cast := self._conversion(use, self._local(value.text))):
                if edges.terminators[origin].operation.opcode == "catchswitch":
                    self._remarks.refuse(
                        "a catchswitch leaves no place for the cast that this needs"
                    )
                uses[2 * at] = use.named(edges.cast(value.text, cast, origin, label))
        return step._replace(uses=uses)

    def _pieces(self, step: Step) -> str:
        return join(self._texts(step))

    def _texts(self, step: Step) -> list[str]:
        uses, texts = iter(step.uses), []
        is_declaration = step.operation.opcode == "declare"
        for piece in step.operation.pieces:
            if isinstance(piece, Operand):
                texts.append(self._operand(next(uses), is_nameless=is_declaration))
            elif isinstance(piece, Type):
                texts.append(self._type_of(step.typing.type or step.typing.result).typed)
            elif isinstance(piece, Attachment):
                texts.append(str(piece))
            elif isinstance(piece, Word):
                texts.append(piece.text * (piece.name not in SPELLINGS))
            else:
                texts.append(piece)
        return texts

    def _operand(self, use: Use, *, is_nameless: bool = False) -> str:
        value = "" if is_nameless and use.operand.value.kind in _PARAMETERS else self._value(use)
        if use.operand.is_bare:
            return value
        type_ = self._type_of(use.wanted)
        words = [_attribute(each, type_) for each in use.operand.words]
        return " ".join(filter(None, [type_.typed, *words, value]))

    def _value(self, use: Use) -> str:
        value = use.operand.value
        if use.step:
            text = join_expression(value.text, self._texts(use.step))
        elif value.kind in ("local", "absent"):
            text = self._local(value.text)
        elif value.kind == "wrapped":
            text = f"{value.text} {value.parts[0].value.text}"
            if value.text == _EQUIVALENT and value.parts[0].value.text not in self._printed:
                self._remarks.lacks(f"{text} ahead of that function")
        elif value.kind == "block_address":
            block = value.parts[0].value.text
            text = (
                f"blockaddress({value.text}, {self._numbers.get(value.text, {}).get(block, block)})"
            )
        else:
            text = self._constant(value, use)
        if not (conversion := self._conversion(use, text)):
            return text
        if value.kind != "local":
            return f"bitcast ({conversion})"
        name = next(self._new_names)
        self._casts.append(f"{name} = bitcast {conversion}")
        return name

    def _constant(self, value: Value, use: Use) -> str:
        parts = [self._operand(each) for each in use.parts]
        if value.text == "splat":
            lanes = use.wanted.type
            if lanes.is_scalable_vector or lanes.size > _MOST_LANES:
                self._remarks.lacks(f"splat for {lanes.typed}")
                return ""
            return f"<{', '.join(parts * lanes.size)}>"
        if value.kind in AGGREGATES:
            return AGGREGATES[value.kind] % ", ".join(parts)
        return f"!{{{', '.join(parts)}}}" if value.kind == "tuple" else value.text or parts[0]

    def _conversion(self, use: Use, text: str) -> str | None:
        """`T v to U`, if the value is not of the type that is wanted."""
        if not use.given or use.given is use.wanted or not use.given.members:
            return None
        given, wanted = self._type_of(use.given), self._type_of(use.wanted)
        if given.typed == wanted.typed:
            return None
        if given.kind not in ("pointer", "vector"):
            self._remarks.refuse(f"{given.typed[:80]} cannot be cast to {wanted.typed[:80]}")
        return f"{given.typed} {text} to {wanted.typed}"

    def _local(self, name: str) -> str:
        return self._numbers[self._function].get(name, name) if self._function else name


def _is_function(symbol: Symbol) -> bool:
    return symbol.operation.opcode in ("define", "declare")


def _must_follow_functions(symbol: Symbol) -> bool:
    """LLVM 14 crashes on a `dso_local_equivalent` of a function that it has not read yet."""
    operands = () if _is_function(symbol) else symbol.operation.walk()
    return any(isinstance(each, Operand) and each.value.text == _EQUIVALENT for each in operands)


def _attribute(word: Word, type_: Type) -> str:
    """The pointee says what a declaration did."""
    if word.name in SPELLINGS and word.rest != NEEDED:
        return ""
    return f"{word.name}({type_.members[0].typed})" if word.type and type_.members else word.text


def _numbers(head: Step) -> dict[str, str]:
    """LLVM 14 allows no gaps between numbered values."""
    names = (
        each.operand.value.text for each in head.uses if each.operand.value.kind in _PARAMETERS
    )
    return {name: f"%{at}" for at, name in enumerate(n for n in names if n[1:].isdecimal())}


def _number_body(symbol: Symbol, numbers: dict[str, str]) -> None:
    for block in symbol.blocks:
        for name in (block.label, *(each.operation.name for each in block.lines)):
            if name[1:].isdecimal():
                numbers[name] = f"%{len(numbers)}"
