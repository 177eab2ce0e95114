"""Visits the parts of a module that have to do with these rules, and parses no others."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

from iroracle.run import Run
from iroracle.types import OPAQUE_TYPE, PROPOSAL, TARGET_TYPE, points
from iroracle.types.elementtype_checks import check_elementtypes
from iroracle.types.properties import FIRST_RELEASE
from iroracle.types.survey import Survey
from iroracle.types.use_checks import UseChecks
from iroracle_grammar.functions import Function
from iroracle_grammar.index import Span
from iroracle_grammar.operations import CALLS, Operation
from iroracle_grammar.statements import Statement
from iroracle_grammar.symbols import Global
from iroracle_grammar.types import OPAQUE_POINTER

_ELEMENTTYPE = re.compile(r"elementtype\s*\(")
_ABOUT_CALLS = re.compile(
    r"elementtype\s*\(|asm\b"
    r"|@llvm\.(?:preserve|a(?:arch64|rm)\.(?:ld|st)\w*x|\w+\.gc\.(?:statepoint|result))"
)


class Verifier:
    def __init__(self, run: Run, survey: Survey) -> None:
        self._run, self._survey, self._module = run, survey, survey.module
        self._masked = survey.module.index.masked
        self._uses = UseChecks(run, survey)

    def check_spelling(self) -> bool:
        """False if the release cannot read the module's target types at all."""
        run, survey = self._run, self._survey
        for keyword, pattern in (("target", TARGET_TYPE), ("opaque", OPAQUE_TYPE)):
            found = pattern.search(self._masked) if survey.has_target_types else None
            point = points.spelling(keyword)
            if found and not run.check(survey.at(found.start()), point, keyword, run.release):
                return False
        for target, start in survey.written.items():
            survey.types.require_defined(target, start)
            run.check(survey.at(start), points.on_target_type, target)
        for name, span in survey.types.spans.items():
            is_wanted = name in survey.holders or self._has_stray_pointer(span)
            if is_wanted and (body := survey.types.body(name)):
                run.check(survey.at(span.start), points.on_types, [body], survey)
        run.check(survey.at(0), points.on_structs, survey)
        return True

    def check_all(self) -> None:
        module, index = self._module, self._module.index
        for each in module.globals.values():
            self._check_whole(each)
        for group in module.attribute_groups.values():
            if group.has(_ELEMENTTYPE):
                self._check(group, {})
        has_any = self._survey.has_target_types or self._has_stray_pointer(Span(0, len(index.text)))
        for node in map(module.plain_node, index.numbered) if has_any else ():
            if node and self._has_types_to_check(node.span):
                self._check(node, {})

    def heads_to_check(self) -> list[Global]:
        """Any whose head may break a rule."""
        if self._looks_for_typed_pointers:
            return list(self._module.globals.values())
        return self._survey.globals_with(_ELEMENTTYPE)

    def check_head(self, head: Global) -> None:
        """A global, or a function less its body."""
        if self._has_types_to_check(head.header) or _ELEMENTTYPE.search(self._masked, *head.header):
            self._check(head, {})

    def _check_whole(self, symbol: Global) -> None:
        if not (isinstance(symbol, Function) and symbol.is_definition):
            self.check_head(symbol)
        elif self._has_types_to_check(symbol.span):
            body = list(symbol.instructions())
            self._check_body([symbol, *body])
            self._uses.check_values(symbol, body)
        else:
            self.check_head(symbol)
            if symbol.has(_ABOUT_CALLS):
                self._check_body([each for each in symbol.instructions() if each.has(_ABOUT_CALLS)])

    def _check_body(self, statements: list[Statement]) -> None:
        operations = (each.operation for each in statements)
        calls = {each.name: each for each in operations if each.opcode in CALLS}
        for each in statements:
            self._check(each, calls)

    def _check(self, statement: Statement, calls: Mapping[str, Operation]) -> None:
        run, survey, operation = self._run, self._survey, statement.operation
        at = survey.at(statement.start)
        if operation.opcode in (*CALLS, "declare", "define", "attributes"):
            check_elementtypes(run, at, operation, calls, is_typed=self._is_typed)
        if survey.has_target_types or self._looks_for_typed_pointers:
            run.check(at, points.on_types, operation.written_types(), survey)
        if survey.has_target_types:
            self._uses.check(statement)

    def _has_types_to_check(self, span: Span) -> bool:
        return self._survey.mentions_target_type(span) or self._has_stray_pointer(span)

    def _has_stray_pointer(self, span: Span) -> bool:
        return self._looks_for_typed_pointers and self._masked.find("*", *span) >= 0

    @cached_property
    def _looks_for_typed_pointers(self) -> bool:
        return PROPOSAL in self._run.dialect.proposals and self._survey.has_opaque_pointers

    @cached_property
    def _is_typed(self) -> bool:
        """LLVM 15 goes by the first pointer that it meets."""
        if self._run.release != FIRST_RELEASE - 1:
            return self._run.release < FIRST_RELEASE
        first = OPAQUE_POINTER.search(self._masked)
        return not first or "*" in self._masked[: first.start()]
