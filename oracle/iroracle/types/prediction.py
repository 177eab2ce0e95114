"""What verifying or linking gives in one dialect, as far as types go."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from iroracle.dialect import NEWEST, Dialect
from iroracle.prediction import Prediction
from iroracle.result import Findings, diagnostic, notes
from iroracle.rule import Command, Crashes
from iroracle.run import Refused, Remark, Run
from iroracle.types import tool_rules
from iroracle.types.layout import Layouts
from iroracle.types.linker import Linker, used_structs
from iroracle.types.properties import Property
from iroracle.types.signatures import external_types
from iroracle.types.survey import Survey
from iroracle.types.tool_rules import Printed
from iroracle.types.verifier import Verifier
from iroracle_grammar.code.model import Operand, Statement
from iroracle_grammar.module import Module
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
    code = survey.code
    nodes = map(code.index.definition, code.index.numbered)
    written = [each for span in (*code.symbols.values(), *nodes) for each, _ in survey.uses(span)]
    types = [each for each in written if isinstance(each, Type)]
    types += filter(None, map(code.struct, used_structs(survey)))
    may_fold = bool(survey.passes) and _optimise(run, survey)
    made.types = run.ask(tool_rules.survives_passes, external_types(survey))
    made.read_back = run.ask(
        tool_rules.is_read_back, _printed(types, _has_name)._replace(may_fold_to_zero=may_fold)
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
        made.read_back = run.ask(tool_rules.is_read_back, _printed(types, linker.mapper.has_name))


def _has_name(struct: Type) -> bool:
    return not struct.typed[1:].isdecimal()


def _printed(types: Iterable[Type], has_name: Callable[[Type], bool]) -> Printed:
    targets = [part for each in types for part in each.walk() if part.kind == "target"]
    structs = (part for each in targets for part in each.walk() if part.kind == "named")
    return Printed(
        any(member.kind == "named" for each in targets for member in each.members),
        not all(map(has_name, structs)),
    )


def _statements(survey: Survey) -> Iterator[Statement]:
    code = survey.code
    for span in filter(survey.mentions_target_type, code.symbols.values()):
        yield code.entity(span)
        for block in code.blocks(span) if code.is_definition(span) else ():
            yield from block.statements


def _optimise(run: Run, survey: Survey) -> bool:
    """Whether a zero may be folded. That, like each crash here, is up to the passes."""
    layout, whole = (Layouts(survey.code.struct, each).of for each in (run.release, NEWEST))
    has_zero = loads = False
    has_alloca = "alloca" in survey.module.index.masked
    for operation, start in _statements(survey):
        is_load, run.place = operation.opcode == "load", survey.at(start)
        if is_load or operation.opcode == "store":
            accessed = whole(operation.type if is_load else operation.operands[0].type)
            for hazard in (tool_rules.casts_vector, tool_rules.splits_scalable):
                if accessed.holds_target:
                    run.risk(hazard, accessed)
            run.risk(tool_rules.retypes_alloca, accessed, has_alloca)
        loads |= is_load and Property.ZERO in layout(operation.type).lacks
        operands = (each for each in operation.walk() if isinstance(each, Operand))
        zeros = (each for each in operands if each.value.text == "zeroinitializer")
        has_zero |= any(Property.ZERO in layout(each.type).lacks for each in zeros)
    return has_zero or (loads and bool(_ZERO.search(survey.module.index.masked)))
