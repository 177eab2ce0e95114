"""Applies the rules of target types to each operation."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from iroracle.run import Run
from iroracle.transforms.typed_pointers.operations import Rules
from iroracle.transforms.typed_pointers.terms import Shape, Shapes
from iroracle.types import intrinsics, type_rules, use_rules
from iroracle.types.layout import Layout, Layouts
from iroracle.types.survey import Survey
from iroracle.types.use_rules import is_target
from iroracle_grammar.code.model import CASTS, Operand, Operation, Statement, Word
from iroracle_grammar.constants import AGGREGATES
from iroracle_grammar.errors import Malformed
from iroracle_grammar.instructions import CALLS
from iroracle_grammar.types import ELLIPSIS, Type

_SIZED_ATTRIBUTES = ("byval", "byref", "inalloca", "preallocated")
_SIZED_INITIALIZER_SINCE = 21


class UseChecks:
    def __init__(self, run: Run, survey: Survey) -> None:
        self._run, self._survey = run, survey
        self._layout = Layouts(survey.code.struct, run.release).of
        self._shapes = Shapes()
        self._typing = Rules(self._shapes, cache(self._body))
        self._at = survey.at(0)

    def check_type(self, start: int, type_: Type) -> None:
        for each in type_.walk() if "target(" in type_.typed else ():
            if each.kind == "vector" and is_target(each):
                at = self._survey.at(start)
                self._run.check(at, type_rules.may_be_element, each.members[0], self._run.release)

    def check(self, statement: Statement) -> None:
        self._at = self._survey.at(statement.start)
        for each in statement.operation.walk():
            for type_ in each.types:
                self.check_type(statement.start, type_)
            if isinstance(each, Operand):
                self._operand(each)
            else:
                self._operation(each, is_constant=each is not statement.operation)

    def check_values(self, head: Operation, body: Sequence[Statement]) -> None:
        """That each local is used with the type that it was defined with."""
        types = {
            name: each.type for name, each in zip(head.parameters, head.arguments, strict=True)
        }
        for operation, _ in body:
            if operation.name and (result := self._result(operation)):
                types[operation.name] = result
        for operation, start in body:
            self._at = self._survey.at(start)
            for each in operation.operands:
                if each.value.kind == "local" and each.value.text in types:
                    is_callee = each.is_bare and operation.opcode in CALLS
                    if not is_callee or is_target(types[each.value.text]):
                        self._same(each.value.text, types[each.value.text], each.type)
            if operation.opcode == "ret":
                returned = operation.operands[0].type if operation.operands else operation.type
                self._same("ret", returned, head.type)

    def _result(self, operation: Operation) -> Type | None:
        if operation.opcode in CALLS:
            return operation.signature.members[0]
        try:
            return self._typing.typing(operation).result.type
        except Malformed:
            return None

    def _body(self, name: str) -> Shape | None:
        body = self._survey.code.struct(name)
        return body and self._shapes.fresh(body)

    def _held(self, type_: Type) -> Layout | None:
        """None if no target type is in it."""
        if "target(" not in type_.typed and "%" not in type_.typed:
            return None
        layout = self._layout(type_)
        return layout if layout.holds_target else None

    def _same(self, what: str, given: Type, expected: Type) -> None:
        if self._held(given) or self._held(expected):
            self._run.check(self._at, use_rules.is_same_type, what, given, expected)

    def _operand(self, operand: Operand) -> None:
        run, (type_, value, words, _) = self._run, operand
        self._attributes(type_, words)
        if value.operation and value.text != "splat":
            if not operand.is_bare and (result := self._result(value.operation)):
                self._same("constant", result, type_)
        elif type_.kind == "target" and value.kind not in ("local", "absent"):
            run.check(self._at, type_rules.is_allowed_constant, value)
            if value.text == "zeroinitializer":
                run.check(self._at, type_rules.may_be_zero, self._layout(type_))
        elif value.kind in AGGREGATES:
            whole = self._typing.members(self._shapes.fresh(type_)).type
            members = whole.members * (1 if whole.kind == "struct" else len(value.parts))
            for part, member in zip(value.parts, members, strict=False):
                self._same("constant", part.type, member)
        elif value.kind not in ("local", "absent") and not value.operation and self._held(type_):
            run.check(self._at, type_rules.is_allowed_constant, value)

    def _attributes(self, type_: Type, words: Sequence[Word]) -> None:
        for word in words:
            if self._held(type_):
                self._run.check(self._at, use_rules.attribute_fits, word)
            elif word.type and word.name in _SIZED_ATTRIBUTES:
                self._stored(word.type, word.name)

    def _stored(self, type_: Type, use: str) -> None:
        layout, run = self._held(type_), self._run
        is_sized = layout and run.check(self._at, type_rules.is_sized, layout, use)
        if layout and is_sized and use in ("alloca", "byval"):
            run.check(self._at, type_rules.may_be_local, layout, use)

    def _operation(self, operation: Operation, *, is_constant: bool) -> None:
        run, at, opcode = self._run, self._at, operation.opcode
        if opcode in (*CALLS, "declare", "define"):
            return self._signature(operation)
        if opcode == "global":
            return self._global(operation)
        if opcode in CASTS:
            source = operation.operands[0].type
            if self._held(source) or self._held(operation.type):
                run.check(at, use_rules.is_not_cast, opcode, source, operation.type)
            return None
        reported = len(run.reports)
        for position, each in enumerate(operation.operands):
            if self._held(each.type) and not each.is_bare:
                run.check(at, use_rules.is_not_inspected, opcode, position, each.type)
        self._memory(operation, is_constant=is_constant)
        if opcode == "phi":
            run.check(at, use_rules.is_not_token_like, operation.type, opcode, run.release)
        if len(run.reports) == reported and opcode not in ("node", "alias", "ifunc"):
            self._agreement(operation)
        return None

    def _memory(self, operation: Operation, *, is_constant: bool) -> None:
        run, opcode, operands = self._run, operation.opcode, operation.operands
        type_ = operation.type
        if opcode in ("store", "atomicrmw", "cmpxchg"):
            type_ = operands[opcode != "store"].type
        if not (layout := self._held(type_)):
            return
        if opcode in ("alloca", "load", "store", "getelementptr"):
            self._stored(type_, opcode)
        if opcode == "getelementptr" and is_constant:
            run.check(self._at, type_rules.has_fixed_size, layout, opcode, run.release)
        elif opcode == "getelementptr" and layout.is_sized and type_.kind in ("struct", "named"):
            run.check(self._at, type_rules.has_fixed_size, layout, "struct", run.release)
        if opcode in ("atomicrmw", "cmpxchg") or operation.word("atomic"):
            run.check(self._at, use_rules.is_not_atomic, operation, run.release)
            # The size of an array is scalable even where the release's checks do not see that.
            while type_.kind == "array":
                type_ = type_.members[0]
            run.risk(use_rules.cmpxchg_needs_size, operation, self._layout(type_))

    def _agreement(self, operation: Operation) -> None:
        if not any(map(self._held, [operation.type, *(each.type for each in operation.operands)])):
            return
        try:
            wants = self._typing.typing(operation).wants
        except Malformed:
            self._run.check(self._at, use_rules.has_no_members, operation.opcode)
            return
        for operand, want in zip(operation.operands, wants, strict=False):
            self._same(operation.opcode, operand.type, want.shape.type)

    def _global(self, variable: Operation) -> None:
        run, at = self._run, self._at
        if not (layout := self._held(variable.value_type)):
            return
        if variable.operands and run.release >= _SIZED_INITIALIZER_SINCE:
            run.check(at, type_rules.is_sized, layout, "initializer")
        if run.check(at, type_rules.has_fixed_size, layout, "global", run.release):
            run.check(at, type_rules.may_be_global, layout, variable.name)

    def _signature(self, operation: Operation) -> None:
        run, is_call = self._run, operation.opcode in CALLS
        result, *parameters = (each for each in operation.signature.members if each != ELLIPSIS)
        self._attributes(result, operation.result_words)
        for argument, parameter in zip(operation.arguments, parameters, strict=False):
            self._same("call", argument.type, parameter)
        name = operation.operands[0].value.text if is_call else operation.name
        if intrinsics.is_reserved(name):
            return
        for each in parameters:
            use = "argument" if is_call else "parameter"
            run.check(self._at, use_rules.is_not_token_like, each, use, run.release)
        if not is_call or not self._is_direct(name, operation):
            use = "indirect" if is_call else "result"
            run.check(self._at, use_rules.is_not_token_like, result, use, run.release)

    def _is_direct(self, name: str, call: Operation) -> bool:
        span = self._survey.code.symbols.get(name)
        called = span and self._survey.code.entity(span).operation.value_type
        return bool(called and called.opaque == call.signature.opaque)
