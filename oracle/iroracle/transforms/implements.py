"""The reference transformation: uses of each specification go to its implementation."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from iroracle.checking import Applied, Offset
from iroracle.dialect import Dialect
from iroracle.implements import rules
from iroracle.implements.analysis import Analysis, analyse
from iroracle.implements.model import Entity, Unit
from iroracle.run import Run
from iroracle_grammar import limits
from iroracle_grammar.edits import Edit, edited
from iroracle_grammar.errors import InputError
from iroracle_grammar.functions import Function
from iroracle_grammar.module import Module
from iroracle_grammar.symbols import Mention

_NAMES_A_BLOCK = re.compile(r"\b(?:blockaddress\s*+\(|uselistorder_bb)\s*+(?=@)")
_USE_LIST = re.compile(r"(?<![-\w$.%@!])uselistorder\s[^@=]*+(?=@)")
_FOR_INTRINSICS = re.compile(r"(?<![-\w$.%@!])(?:immarg|elementtype|speculatable)(?![-\w$.:])")


class Use(NamedTuple):
    user: Entity | None
    """None in metadata."""
    mention: Mention
    context: str


def resolve(module: Module, dialect: Dialect, limit: int | None = None) -> Applied:
    unit = Unit(module)
    analysis = Analysis([unit], dialect)
    analysis.check_errors()
    run, changes = analysis.run, []
    if not run.reports:
        changes = _changes(run, unit, analysis.implementations, limit)
        _check_obstacles(run, unit, changes)
    if run.reports:
        return Applied(None, analysis.findings.diagnostics)
    text = module.index.text
    edits = (Edit(*use.mention[1:], text[slice(*to.symbol.mention[1:])]) for use, to in changes)
    result = Module(edited(text, edits), name=module.name, release=module.release)
    # An implementation that now has uses is no longer at risk, so the result is what is warned of.
    warnings = analyse([result], dialect, is_link=False).findings.diagnostics
    return Applied(result.index.text, warnings)


def uses(unit: Unit, names: Mapping[str, object]) -> Iterator[Use]:
    """Of the globals with these names, in the order of the text."""
    masked, entities = unit.module.index.masked, list(unit.entities.values())
    starts = [each.symbol.span.start for each in entities]
    of_blocks = {found.end() for found in _NAMES_A_BLOCK.finditer(masked)}
    for mention in unit.symbols.mentions(0, len(masked)):
        if mention.name not in names or mention.name not in unit.entities:
            continue
        before = entities[bisect_right(starts, mention.start) - 1]
        user = (
            before if before.symbol.span.start <= mention.start < before.symbol.span.end else None
        )
        if not user or mention != user.symbol.mention:
            yield Use(user, mention, "block" if mention.start in of_blocks else _context(user))


def _context(user: Entity | None) -> str:
    if user is None:
        return "metadata"
    return "used" if user.name in ("llvm.used", "llvm.compiler.used") else user.symbol.kind


def _changes(
    run: Run, unit: Unit, functions: Sequence[Entity], limit: int | None
) -> list[tuple[Use, Entity]]:
    table = {each.implements or "": each for each in functions}
    found = list(uses(unit, table))
    if limit is not None:
        useful = {each for use in found for each in _chain(run, use, table)}
        chosen = run.ask(rules.first_few, [each for each in functions if each in useful], limit)
        table = {each.implements or "": each for each in chosen or ()}
    return [(use, chain[-1]) for use in found if (chain := _chain(run, use, table))]


def _chain(run: Run, use: Use, table: Mapping[str, Entity]) -> list[Entity]:
    """The implementations that the use goes to, each from the one before."""
    chain: list[Entity] = []
    name = use.mention.name
    while name in table and (following := _next(run, use, table[name])):
        chain.append(following)
        name = following.name
        if len(chain) > limits.NESTING:
            cause = f"a chain of implementations is longer than the limit of {limits.NESTING}"
            raise InputError(following.place.file, following.place.line, cause)
    return chain


def _next(run: Run, use: Use, function: Entity) -> Entity | None:
    stays = run.ask(rules.own_use_stays, use.user, function)
    if stays or run.ask(rules.identity_stays, use.context, function):
        return None
    return run.ask(rules.redirect, function)


def _check_obstacles(run: Run, unit: Unit, changes: Sequence[tuple[Use, Entity]]) -> None:
    module, masked = unit.module, unit.module.index.masked
    changed = {name for use, to in changes for name in (use.mention.name, to.name)}
    for found in _USE_LIST.finditer(masked):
        name = next(unit.symbols.mentions(found.end(), len(masked))).name
        if name in changed and not re.search(r",\s*\{\s*\d", found[0]):
            place = Offset(module, found.start())
            run.check(place, rules.stays_valid, name, "this uselistorder counts them")
    calls: dict[Entity, dict[int, str]] = {}
    for (user, (name, start, _), context), _ in changes:
        if user and context == "function" and name.startswith("llvm."):
            calls.setdefault(user, {})[start] = name
    for user, names in calls.items():
        for at, attribute in _intrinsic_attributes(unit, user):
            for mention in unit.symbols.mentions(*at):
                if mention.start in names:
                    why = f"this call has {attribute}, which only an intrinsic allows"
                    run.check(Offset(module, at[0]), rules.stays_valid, mention.name, why)


def _intrinsic_attributes(unit: Unit, user: Entity) -> Iterator[tuple[tuple[int, int], str]]:
    def first(start: int, end: int) -> str | None:
        spans = [(start, end), *dict.fromkeys(unit.symbols.groups_in(start, end))]
        found = (_FOR_INTRINSICS.search(unit.module.index.masked, *span) for span in spans)
        return next((each[0] for each in found if each), None)

    if first(user.symbol.header.end, user.symbol.span.end):
        for _, (_, _, start, end) in Function(
            unit.module, user.symbol.span
        ).numbered_instructions():
            if attribute := first(start, end):
                yield (start, end), attribute
