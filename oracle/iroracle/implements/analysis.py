"""Applies the rules of the attribute to one module, or to the modules of a link."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from iroracle.checking import findings_of
from iroracle.dialect import Dialect
from iroracle.implements import points
from iroracle.implements.linking import Linked
from iroracle.implements.model import Entity, Unit, is_of_interest
from iroracle.result import Findings
from iroracle.run import Run
from iroracle_grammar.module import Module


class Analysis:
    def __init__(self, units: Sequence[Unit], dialect: Dialect) -> None:
        self.run = Run(dialect)
        self.units = units
        self.stated = [each for unit in units for each in self._read(unit)]
        """Each function with a sound attribute, in order."""

    @cached_property
    def findings(self) -> Findings:
        return findings_of(self.run)

    @cached_property
    def linked(self) -> Linked:
        return Linked(self.units)

    @cached_property
    def implementations(self) -> list[Entity]:
        """Declarations and copies of a function count once, and not if the linker's has no say."""
        distinct: dict[object, Entity] = {}
        for each in self.stated:
            chosen = self.linked.holder_of(each) or each
            if chosen.implements == each.implements:
                identity = each if each.symbol.is_local else (each.name, each.implements)
                distinct.setdefault(identity, chosen)
        return list(distinct.values())

    def check_errors(self) -> None:
        run, first = self.run, dict[str | None, Entity]()
        for each in (each for unit in self.units for each in unit.entities.values()):
            run.check(each.place, points.on_global, each)
        for each in self.stated:
            if run.check(each.place, points.stating, each):
                self._check_against(each)
        for each in self.implementations:
            if each.implements != each.name:
                run.check(
                    each.place,
                    points.on_implementation,
                    each,
                    first.setdefault(each.implements, each),
                )
        for chain in self._chains():
            run.check(chain[0].place, points.on_chain, chain)

    def check_linking(self, *, is_link: bool) -> None:
        for each in self.stated:
            self.run.check(each.place, points.linking_attribute, each, self.linked)
        for each in self.implementations:
            self.run.check(each.place, points.linking, each, self.linked, is_link)

    def _read(self, unit: Unit) -> Iterator[Entity]:
        for entity, given, place in unit.stated():
            if self.run.check(place, points.on_attribute, entity, given) and (name := given[-1]):
                # Such a name keeps its quotes, since it is not the number.
                entity.implements = f'"{name}"' if name.isdecimal() else name
                yield entity

    def _check_against(self, function: Entity) -> None:
        for specification in self._specifications(function) or [None]:
            if not self.run.check(function.place, points.comparing, function, specification):
                return

    def _specifications(self, function: Entity) -> Sequence[Entity | None]:
        """The one in its own module, and unless that is local, the one in the link."""
        name = function.implements or ""
        own = function.unit.entities.get(name)
        if own and own.symbol.is_local:
            return [own]
        found = (own, self.linked.holders.get(name) or self._shared.get(name))
        return [each for each in dict.fromkeys(found) if each]

    @cached_property
    def _shared(self) -> dict[str, Entity]:
        """The first of each name that is not local, even if the linker drops it."""
        entities = (each for unit in reversed(self.units) for each in unit.entities.values())
        return {each.name: each for each in entities if not each.symbol.is_local}

    def _chains(self) -> Iterator[list[Entity]]:
        """A function implements one name, so following the names visits each function once."""
        shared = {each.name: each for each in self.implementations if not each.symbol.is_local}
        visited: set[Entity] = set()
        for start in self.implementations:
            path: list[Entity] = []
            at: Entity | None = start
            while at and at not in visited:
                visited.add(at)
                path.append(at)
                own = at.unit.entities.get(at.implements or "")
                at = own if own and own.symbol.is_local else shared.get(at.implements or "")
            if path:
                yield [*path, at] if at else path


def analyse(modules: Sequence[Module], dialect: Dialect, *, is_link: bool) -> Analysis:
    units = list(map(Unit, modules)) if any(map(is_of_interest, modules)) else []
    analysis = Analysis(units, dialect)
    analysis.check_errors()
    analysis.check_linking(is_link=is_link)
    return analysis
