"""Visits each operation that may have to do with a target type."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from iroracle.run import Run
from iroracle.types import intrinsics, points
from iroracle.types.layout import Layouts
from iroracle.types.points import Storage
from iroracle.types.survey import Survey
from iroracle.types.use_rules import accessed, is_target
from iroracle_grammar.errors import Malformed
from iroracle_grammar.functions import Function
from iroracle_grammar.instructions import Instruction
from iroracle_grammar.operations import AGGREGATES, CALLS, CASTS, Operand, Operation, Word
from iroracle_grammar.results import demanded_types, result_type
from iroracle_grammar.statements import Statement
from iroracle_grammar.types import ELLIPSIS, Type


class UseChecks:
    def __init__(self, run: Run, survey: Survey) -> None:
        self._run, self._survey = run, survey
        self._layouts = Layouts(survey.types.body, run.release)
        self._held = self._layouts.held
        self._at = survey.at(0)

    def check(self, statement: Statement) -> None:
        self._at, whole = self._survey.at(statement.start), statement.operation
        for each in whole.walk():
            if isinstance(each, Operand):
                self._operand(each)
            else:
                self._operation(each, is_constant=each is not whole)

    def check_values(self, function: Function, body: Sequence[Instruction]) -> None:
        """That each local is used with the type that it was defined with."""
        head = function.operation
        types = {
            name: each.type for name, each in zip(head.parameters, head.arguments, strict=True)
        }
        for operation in (each.operation for each in body if each.result):
            if result := self._result(operation):
                types[operation.name] = result
        for instruction in body:
            self._at, operation = self._survey.at(instruction.start), instruction.operation
            for each in operation.operands:
                if each.value.kind == "local" and each.value.text in types:
                    is_callee = each.is_bare and operation.opcode in CALLS
                    if not is_callee or is_target(types[each.value.text]):
                        self._same(each.value.text, types[each.value.text], each.type)
            if operation.opcode == "ret":
                returned = operation.operands[0].type if operation.operands else operation.type
                self._same("ret", returned, head.type)

    def _result(self, operation: Operation) -> Type | None:
        with suppress(Malformed):
            return result_type(operation, self._layouts.bodies)
        return None

    def _same(self, what: str, given: Type, expected: Type) -> None:
        if self._held(given) or self._held(expected):
            self._run.check(self._at, points.matching, what, given, expected)

    def _operand(self, operand: Operand) -> None:
        type_, value, words, is_bare = operand
        self._attributes(type_, words)
        if value.operation and value.text != "splat":
            if not is_bare and (result := self._result(value.operation)):
                self._same("constant", result, type_)
            return
        is_lanes = value.operation and type_.kind != "target"
        if value.kind not in ("local", "absent") and not is_lanes and self._held(type_):
            self._run.check(self._at, points.on_constant, operand, self._layouts)
        if value.kind in AGGREGATES and type_.kind != "target":
            whole = self._layouts.bodies(type_.typed) or type_
            members = whole.members * (1 if whole.kind == "struct" else len(value.parts))
            for part, member in zip(value.parts, members, strict=False):
                self._same("constant", part.type, member)

    def _attributes(self, type_: Type, words: Sequence[Word]) -> None:
        for word in words:
            if self._held(type_):
                self._run.check(self._at, points.on_attribute, word)
            elif word.type:
                self._stored(word.type, word.name)

    def _stored(self, type_: Type, use: str, symbol: str = "") -> None:
        if layout := self._held(type_):
            storage = Storage(layout, use, symbol)
            self._run.check(self._at, points.storing(use), storage, self._run.release)

    def _operation(self, operation: Operation, *, is_constant: bool) -> None:
        run, at, opcode, layouts = self._run, self._at, operation.opcode, self._layouts
        if opcode in (*CALLS, "declare", "define"):
            self._signature(operation)
        elif opcode == "global":
            for use in ("initializer", "global") if operation.operands else ("global",):
                self._stored(operation.value_type, use, operation.name)
        if not any(map(self._held, [operation.type, *(each.type for each in operation.operands)])):
            return
        if opcode in (*CALLS, *CASTS, "declare", "define", "global", "node", "alias", "ifunc"):
            run.check(at, points.operating(opcode), operation, layouts)
            return
        reported = len(run.reports)
        for position, each in enumerate(operation.operands):
            if not each.is_bare:
                run.check(at, points.on_operand, operation, position, layouts)
        self._stored(accessed(operation), opcode)
        if opcode == "getelementptr":
            self._stored(operation.type, "constant offset" if is_constant else "offset")
        run.check(at, points.operating(opcode), operation, layouts)
        if opcode == "phi":
            run.check(at, points.passing, operation.type, opcode, run.release)
        if len(run.reports) == reported and run.check(at, points.indexing, operation, layouts):
            with suppress(Malformed):
                for operand, demanded in demanded_types(operation, layouts.bodies):
                    self._same(opcode, operand.type, demanded)

    def _signature(self, operation: Operation) -> None:
        run, is_call = self._run, operation.opcode in CALLS
        result, *parameters = (each for each in operation.signature.members if each != ELLIPSIS)
        self._attributes(result, operation.result_words)
        for argument, parameter in zip(operation.arguments, parameters, strict=False):
            self._same("call", argument.type, parameter)
        name = operation.callee.text if is_call else operation.name
        if intrinsics.is_reserved(name):
            return
        for each in parameters:
            use = "argument" if is_call else "parameter"
            run.check(self._at, points.passing, each, use, run.release)
        if not is_call or not self._is_direct(name, operation):
            use = "indirect" if is_call else "result"
            run.check(self._at, points.passing, result, use, run.release)

    def _is_direct(self, name: str, call: Operation) -> bool:
        called = self._survey.module.globals.get(name)
        return bool(called and called.operation.value_type.opaque == call.signature.opaque)
