"""A module's implementations and uses, as lines that can be compared."""

import re
from collections.abc import Iterable, Mapping, Sequence

from iroracle import Source
from iroracle.dialect import Dialect
from iroracle.implements import PROPOSAL, points
from iroracle.implements.analysis import Analysis
from iroracle.implements.linking import alive
from iroracle.implements.model import Entity, Unit
from iroracle.transforms.implements import uses
from iroracle_grammar.module import Module

_RETURNED = re.compile(r"\bret i\d+ (\d{1,9})\b")
_SUFFIX = re.compile(r"(\.\d+)+$")


def read(sources: Sequence[Source], dialect: Dialect) -> Analysis:
    units = [Unit(Module(text, name=name, release=dialect.release)) for name, text in sources]
    analysis = Analysis(units, dialect.adding(PROPOSAL))
    analysis.check_errors()
    return analysis


def errors(analysis: Analysis) -> list[str]:
    broken = (each.rule for each in analysis.run.reports if each.rule.severity == "error")
    return list(dict.fromkeys(each.id for each in broken))


def after_link(analysis: Analysis) -> list[str]:
    return _lines(analysis, analysis.linked.kept, analysis.linked.holders)


def after_globaldce(analysis: Analysis) -> list[str]:
    kept = alive(analysis.units[0])
    return _lines(analysis, kept, {each.name: each for each in kept})


def as_it_is(analysis: Analysis) -> list[str]:
    entities = analysis.units[0].entities
    return _lines(analysis, entities.values(), entities)


def _lines(analysis: Analysis, kept: Iterable[Entity], holders: Mapping[str, Entity]) -> list[str]:
    """Each implementation that is kept, and the function that its string then names."""
    remaining, lines = set(kept), []
    for each in analysis.stated:
        if name := analysis.run.ask(points.keeping, each, remaining):
            named = _label(holders[name]) if name in holders else f"{name}, which is absent"
            lines.append(f"{_label(each)} implements {named}")
    return sorted(lines)


def _label(function: Entity) -> str:
    """Functions of one name are told apart by the constant that they return."""
    symbol = function.symbol
    name = _SUFFIX.sub("", symbol.name) if symbol.is_local else symbol.name
    returned = _RETURNED.search(function.unit.module.index.masked, *symbol.span)
    return f"{name} (returns {returned[1]})" if returned else name


def used(before: Analysis, after: Analysis) -> list[str]:
    """Each use in `after` of a specification or implementation of `before`."""
    names = dict.fromkeys(n or "" for each in before.stated for n in (each.name, each.implements))
    found = (each for each in uses(after.units[0], names) if each.user and each.context != "used")
    return sorted(f"{each.user} uses @{each.mention.name}" for each in found)
