"""The reference transformation: uses of each specification go to its implementation."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from iroracle.checking import Applied, Offset
from iroracle.dialect import Dialect
from iroracle.implements import points
from iroracle.implements.analysis import Analysis, analyse
from iroracle.implements.model import Entity, Unit
from iroracle.implements.points import Use
from iroracle.run import Run
from iroracle_grammar import limits
from iroracle_grammar.edits import Edit, edited
from iroracle_grammar.errors import InputError
from iroracle_grammar.module import Module
from iroracle_grammar.statements import Statement

_NAMES_A_BLOCK = re.compile(r"\b(?:blockaddress\s*+\(|uselistorder_bb)\s*+(?=@)")
_USE_LIST = re.compile(r"(?<![-\w$.%@!])uselistorder\s[^@=]*+(?=@)")
_ORDER = re.compile(r",\s*\{\s*\d")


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
    module, masked = unit.module, unit.module.index.masked
    of_blocks = {found.end() for found in _NAMES_A_BLOCK.finditer(masked)}
    for mention in module.index.mentions("@", 0, len(masked)):
        if mention.name not in names or mention.name not in unit.entities:
            continue
        holder = module.global_at(mention.start)
        user = unit.entities[holder.name] if holder else None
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
        chosen = run.ask(points.limiting, functions, useful, limit)
        table = {each.implements or "": each for each in chosen or ()}
    return [(use, chain[-1]) for use in found if (chain := _chain(run, use, table))]


def _chain(run: Run, use: Use, table: Mapping[str, Entity]) -> list[Entity]:
    """The implementations that the use goes to, each from the one before."""
    chain: list[Entity] = []
    name = use.mention.name
    while following := run.ask(points.redirecting, name, table):
        if run.ask(points.sparing, use, following):
            break
        chain.append(following)
        name = following.name
        if len(chain) > limits.NESTING:
            cause = f"a chain of implementations is longer than the limit of {limits.NESTING}"
            raise InputError(following.place.file, following.place.line, cause)
    return chain


def _check_obstacles(run: Run, unit: Unit, changes: Sequence[tuple[Use, Entity]]) -> None:
    module = unit.module
    changed = {name for use, to in changes for name in (use.mention.name, to.name)}
    for found in _USE_LIST.finditer(module.index.masked):
        name = module.index.mention_at(found.end()).name
        # If the order has begun, this `uselistorder` is about a local, and the name comes after it.
        if name in changed and not _ORDER.search(found[0]):
            directive = Statement(module, *found.span())
            run.check(Offset(module, directive.start), points.changing, name, directive)
    mentions = {use.mention for use, _ in changes}
    users = {use.user.symbol for use, _ in changes if use.user}
    for function in (each for each in module.functions if each in users):
        for instruction in function.instructions():
            for mention in filter(mentions.__contains__, instruction.mentions("@")):
                place = Offset(module, instruction.start)
                run.check(place, points.changing, mention.name, instruction)
