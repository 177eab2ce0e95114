"""Rids a program of what LLVM 14 lacks. Its pointers stay opaque."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count

from iroracle.transforms.typed_pointers.calls import IntrinsicCalls
from iroracle.transforms.typed_pointers.metadata import KeptMetadata
from iroracle.transforms.typed_pointers.program import Block, Line, Program, Remarks, Symbol
from iroracle.transforms.typed_pointers.stand_ins import StandIns
from iroracle.transforms.typed_pointers.words import for_llvm_14, keeping_elementtypes
from iroracle.types import intrinsics
from iroracle.types.use_rules import accessed
from iroracle_grammar.data_layout import parse_data_layout
from iroracle_grammar.floats import FLOAT_TYPES, in_old_form
from iroracle_grammar.operations import (
    CALLS,
    CASTS,
    Attachment,
    Operand,
    Operation,
    Piece,
    Value,
    Word,
)
from iroracle_grammar.types import Type, integer

_NEWER_OPCODES = {"ptrtoaddr", "ptrauth", "callbr"}
_NEWER_BUNDLES = ('"kcfi"', '"ptrauth"', '"convergencectrl"', '"deactivation-symbol"')
_NEWER_LAYOUT = re.compile(r"(?:^|-)(p[a-z]+\d*|ve)(?![^-:])")


def downgrade(program: Program, remarks: Remarks) -> None:
    _Downgrade(program, remarks).run()


class _Downgrade:
    def __init__(self, program: Program, remarks: Remarks) -> None:
        self._program, self._remarks = program, remarks
        self._calls = IntrinsicCalls(program, remarks)
        self._metadata = KeptMetadata(program, remarks)
        self._stand_ins = StandIns(program, remarks)
        self._groups: set[str] = set()
        text = program.module.index.text
        stem = next(each for at in count() if (each := f"swap{at or ''}.") not in text)
        self._new_values = (Value("local", f"%{stem}{at}") for at in count())

    def run(self) -> None:
        program, remarks, module = self._program, self._remarks, self._program.module
        for start, _ in module.index.entities("target"):
            remarks.at = start
            if "datalayout" in module.index.masked[start : start + 40]:
                for newer in _NEWER_LAYOUT.findall(module.data_layout):
                    remarks.lacks(f"'{newer}' in a data layout")
        for remarks.at, end in module.index.entities("source"):
            if "(" in module.index.masked[remarks.at : end]:
                remarks.lacks("properties of a module's assembly")
        for name, (remarks.at, _) in module.types.spans.items():
            if body := module.types.body(name):
                self._stand_ins.note(body)
        groups = []
        for group, remarks.at in program.groups:
            if words := [kept for each in group.words if (kept := self._word(each, group))]:
                groups.append(Line(group.with_pieces(words), remarks.at))
        program.groups, self._groups = groups, {each.operation.name for each in groups}
        symbols = {
            name: self._symbol(each)
            for name, each in program.symbols.items()
            if each.operation.opcode != "declare" or not intrinsics.is_reserved(name)
        }
        added = {name: self._symbol(each) for name, each in self._calls.needed.items()}
        program.symbols = symbols | added
        program.nodes = self._metadata.nodes(self._piece_of_node)

    def _symbol(self, symbol: Symbol) -> Symbol:
        self._remarks.at = symbol.start
        head = self._operation(symbol.operation)
        blocks = [
            Block(label, [new for each in lines for new in self._line(each)])
            for label, lines in symbol.blocks
        ]
        return Symbol(head, symbol.start, blocks)

    def _line(self, line: Line) -> Iterator[Line]:
        operation, self._remarks.at = line
        if operation.opcode in CALLS:
            if not (call := self._call(operation)):
                return
            operation = call
        operation = self._operation(operation)
        if operation.opcode == "atomicrmw" or operation.word("atomic"):
            value = accessed(operation)
            if value.kind == "vector":
                self._remarks.lacks(f"atomic {operation.opcode} of a vector")
            if value.kind == "pointer" and operation.opcode == "atomicrmw":
                yield from (Line(each, line.start) for each in self._exchange(operation))
                return
        yield Line(operation, line.start)

    def _call(self, call: Operation) -> Operation | None:
        callee = call.callee
        if intrinsics.is_reserved(callee.text):
            return self._calls.translated(call)
        for tag in _NEWER_BUNDLES:
            if tag in call.pieces:
                self._remarks.lacks(f"bundle {tag}")
        return keeping_elementtypes(call) if callee.kind == "asm" else call

    def _exchange(self, exchange: Operation) -> Iterator[Operation]:
        """LLVM 14 exchanges only numbers, so the pointer goes through one."""
        value = exchange.operands[1]
        number = integer(self._pointer_bits(value.type.size))
        new, old = next(self._new_values), next(self._new_values)
        yield Operation.of("ptrtoint", [value, Word("to"), number], new.text)
        pieces = [Operand(number, new) if each is value else each for each in exchange.pieces]
        yield exchange.with_pieces(pieces)._replace(name=old.text)
        yield Operation.of(
            "inttoptr", [Operand(number, old), Word("to"), value.type], exchange.name
        )

    def _pointer_bits(self, space: int) -> int:
        layout = self._program.module.data_layout
        bits = {0: 64}
        for name, number, fields in parse_data_layout(layout) if layout else ():
            if name == "p" and fields and isinstance(fields[0], int):
                bits[number or 0] = fields[0]
            elif name == "ni" and space in fields:
                self._remarks.lacks("atomicrmw of a non-integral pointer")
        return bits.get(space, bits[0])

    def _operation(self, operation: Operation) -> Operation:
        if operation.opcode in _NEWER_OPCODES:
            what = "callbr of this form" if operation.opcode == "callbr" else operation.opcode
            self._remarks.lacks(what)
        if operation.opcode in CASTS and "target" in (
            operation.type.kind,
            operation.operands[0].type.kind,
        ):
            self._remarks.refuse(f"a target type cannot be cast, and this {operation.opcode} does")
        pieces = (self._piece(each, operation) for each in operation.pieces)
        return operation.with_pieces(each for each in pieces if each is not None)

    def _piece(self, piece: Piece, operation: Operation) -> Piece | None:
        match piece:
            case Operand():
                return self._operand(piece, operation)
            case Word():
                is_empty_group = piece.name[0] == "#" and piece.name not in self._groups
                return None if is_empty_group else self._word(piece, operation)
            case Type():
                self._stand_ins.note(piece)
            case Attachment():
                return self._metadata.attachment(piece, operation)
        return piece

    def _piece_of_node(self, operand: Operand) -> Operand:
        return self._operand(operand, Operation.of("node", ()))

    def _operand(self, operand: Operand, operation: Operation) -> Operand:
        self._stand_ins.note(operand.type)
        value = operand.value
        if operand.type.kind == "metadata" and not value.parts:
            self._metadata.argument(value)
        if value.kind == "float" and operand.type.kind in FLOAT_TYPES:
            with self._program.module.index.errors_in(self._remarks.at):
                value = value._replace(text=in_old_form(operand.type.kind, value.text))
            operand = operand._replace(value=value)
        if not (operand.words or value.parts or value.operation):
            return operand
        words = (self._word(each, operation) for each in operand.words)
        value = value._replace(
            parts=tuple([self._operand(each, operation) for each in value.parts]),
            operation=value.operation and self._operation(value.operation),
        )
        return operand._replace(words=tuple(filter(None, words)), value=value)

    def _word(self, word: Word, operation: Operation) -> Word | None:
        if word.type:
            self._stand_ins.note(word.type)
        return for_llvm_14(word, operation, self._remarks)
