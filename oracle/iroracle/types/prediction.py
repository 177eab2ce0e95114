"""What verifying or linking gives in one dialect, as far as types go."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from iroracle.dialect import DEFAULT_RELEASE, Dialect
from iroracle.prediction import Prediction
from iroracle.result import Findings, diagnostic, notes
from iroracle.rule import Command, Crashes
from iroracle.run import Refused, Remark, Run
from iroracle.types import points, tool_rules
from iroracle.types.layout import Layouts
from iroracle.types.linker import Linker, used_structs
from iroracle.types.points import Printed
from iroracle.types.properties import Property
from iroracle.types.survey import Survey
from iroracle.types.use_rules import accessed
from iroracle.types.verifier import Verifier
from iroracle_grammar.functions import Function
from iroracle_grammar.module import Module
from iroracle_grammar.operations import Operand
from iroracle_grammar.statements import Statement
from iroracle_grammar.types import Type

_ZERO = re.compile(r"zeroinitializer|\bnull\b|(?<![-\w$.%@!#])0(?![\w.])|@(?:calloc|llvm\.memset)")


@dataclass(eq=False)
class TypeFacts:
    command: Command
    surveys: Sequence[Survey]
    wholly: bool
    types: Mapping[str, str] | None = None
    """Of the external symbols that the tool prints. None if it prints none, or nobody asked."""
    read_back: str | None = None
    """`readable`, or what the release says of what its tool printed."""
    advice: list[Remark] = field(default_factory=list)

    def again(self, dialect: Dialect) -> Prediction[TypeFacts]:
        return _predict(TypeFacts(self.command, self.surveys, self.wholly), dialect)

    def effect(self, prediction: Prediction[TypeFacts]) -> Hashable:
        return tuple(sorted((self.types or {}).items())), self.read_back


def findings(prediction: Prediction[TypeFacts]) -> Findings:
    run, deviations = prediction.run, prediction.deviations
    said = [diagnostic("error", r.rule.id, r.complaint.message, r.place) for r in run.reports]
    said += [diagnostic("note", rule.id, why, at) for rule, why, at in prediction.facts.advice]
    if tool_rules.names_are_ignored in deviations:
        message = "the linker replaces a target type by another"
        said.append(diagnostic("note", tool_rules.are_distinct.id, message, None))
    said += notes(run, prediction.outcome, deviations)
    ids = tuple(each.id for each in deviations)
    return Findings(prediction.outcome, tuple(dict.fromkeys(said)), ids)


def predict(
    command: Command, modules: Sequence[Module], dialect: Dialect, *, wholly: bool = False
) -> Prediction[TypeFacts]:
    """With `wholly`, a link's prediction always has its types."""
    return _predict(TypeFacts(command, list(map(Survey, modules)), wholly), dialect)


def _predict(made: TypeFacts, dialect: Dialect) -> Prediction[TypeFacts]:
    run = Run(dialect)
    try:
        (_link if made.command == "link" else _verify)(run, made)
    except Refused:
        made.read_back = run.ask(points.printing, Printed(is_valid=False))
        return Prediction(run, "error", made)
    except Crashes as crash:
        return Prediction(run, crash.ending, made)
    return Prediction(run, "ok", made)


def _verify(run: Run, made: TypeFacts) -> None:
    (survey,) = made.surveys
    verifier = Verifier(run, survey)
    if verifier.check_spelling():
        verifier.check_all()
    if run.reports:
        raise Refused
    if survey.passes is None or not survey.has_target_types:
        return
    index = survey.module.index
    spans = [each.span for each in survey.module.globals.values()]
    spans += map(index.definition, index.numbered)
    written = [each for span in spans for each, _ in survey.uses(span)]
    types = [each for each in written if isinstance(each, Type)]
    types += filter(None, map(survey.types.body, used_structs(survey)))
    may_fold = bool(survey.passes) and _optimise(run, survey)
    made.types = run.ask(points.after_passes, survey)
    made.read_back = run.ask(
        points.printing, _printed(types, _has_name)._replace(may_fold_to_zero=may_fold)
    )


def _link(run: Run, made: TypeFacts) -> None:
    linker = Linker(run, made.surveys)
    made.advice = linker.advice
    linker.link(wholly=made.wholly)
    if run.reports:
        raise Refused
    made.types = linker.types
    if made.wholly:
        types = linker.printed
        for each in types:
            bodies = (
                linker.mapper.body(part.typed) for part in each.walk() if part.kind == "named"
            )
            types += [body for body in bodies if body and body not in types]
        made.read_back = run.ask(points.printing, _printed(types, linker.mapper.has_name))


def _has_name(struct: Type) -> bool:
    return not struct.typed[1:].isdecimal()


def _printed(types: Iterable[Type], has_name: Callable[[Type], bool]) -> Printed:
    targets = [part for each in types for part in each.walk() if part.kind == "target"]
    structs = (part for each in targets for part in each.walk() if part.kind == "named")
    return Printed(
        is_valid=True,
        has_struct_parameter=any(
            member.kind == "named" for each in targets for member in each.members
        ),
        has_unnamed_parameter=not all(map(has_name, structs)),
    )


def _statements(survey: Survey) -> Iterator[Statement]:
    for each in survey.module.globals.values():
        if survey.mentions_target_type(each.span):
            yield each
            yield from each.instructions() if isinstance(each, Function) else ()


def _optimise(run: Run, survey: Survey) -> bool:
    """Whether a zero may be folded. That, like each crash here, is up to the passes."""
    own, newest = (Layouts(survey.types.body, each) for each in (run.release, DEFAULT_RELEASE))
    has_zero = loads = False
    for statement in _statements(survey):
        operation, run.place = statement.operation, survey.at(statement.start)
        if operation.opcode in ("load", "store") and (moved := newest.held(accessed(operation))):
            run.ask(points.accessing, moved, survey)
        loads |= operation.opcode == "load" and Property.ZERO in own.of(operation.type).lacks
        operands = (each for each in operation.walk() if isinstance(each, Operand))
        zeros = (each for each in operands if each.value.text == "zeroinitializer")
        has_zero |= any(Property.ZERO in own.of(each.type).lacks for each in zeros)
    return has_zero or (loads and bool(_ZERO.search(survey.module.index.masked)))
