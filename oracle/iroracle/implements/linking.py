"""Which globals llvm-link keeps, and which of them ends up with each name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain

from iroracle.implements.model import Entity, Unit

_LINKONCE = ("linkonce", "linkonce_odr")
_WEAK = ("weak", "weak_odr")
_REPLACEABLE = (*_LINKONCE, *_WEAK, "common", "extern_weak")


def is_discardable(entity: Entity) -> bool:
    """Whether it is kept only while something uses it."""
    symbol = entity.symbol
    return symbol.is_local or symbol.linkage in _LINKONCE or _is_only_declared(entity)


class Linked:
    """The modules, linked in this order. Two strong definitions are not ours to report."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.holders: dict[str, Entity] = {}
        self.renamed: dict[str, list[Entity]] = {}
        """Local globals that are kept under another name, by the name that they had."""
        self._comdats: set[str] = set()
        for unit in units:
            self._link(unit)
        self.kept = {*self.holders.values(), *chain(*self.renamed.values())}

    def _link(self, unit: Unit) -> None:
        pending = [each for each in unit.entities.values() if self._is_root(each)]
        seen, members = set(pending), _members(e for e in unit.entities.values() if _is_lazy(e))
        taken: list[Entity] = []
        for entity in pending:
            if self._is_taken(entity):
                taken.append(entity)
                needed = (*entity.uses(), *members.pop(entity.symbol.comdat, ()))
                pending += (each for each in dict.fromkeys(needed) if each not in seen)
                seen.update(needed)
        for entity in taken:
            self._name(entity)
        self._comdats.update(each.symbol.comdat for each in taken if each.symbol.comdat)

    def holder_of(self, entity: Entity) -> Entity | None:
        """What has its name so far, if the two are one symbol."""
        holder = self.holders.get(entity.name)
        is_apart = entity.symbol.is_local or entity.name.isdecimal()
        return None if is_apart or not holder or holder.symbol.is_local else holder

    def _is_root(self, entity: Entity) -> bool:
        """Whether it is considered even if nothing in its module uses it."""
        if not entity.symbol.is_definition or not is_discardable(entity):
            return entity.symbol.is_definition
        rival = self.holder_of(entity)
        return rival is not None and not (_is_only_declared(entity) and rival.symbol.is_definition)

    def _is_taken(self, entity: Entity) -> bool:
        rival, linkage = self.holder_of(entity), entity.symbol.linkage
        if entity.symbol.comdat in self._comdats and not entity.symbol.is_local:
            return False
        if rival is None or linkage == "appending":
            return True
        if _is_only_declared(entity):
            return entity.symbol.is_definition and _is_only_declared(rival)
        if _is_only_declared(rival):
            return True
        if linkage in _REPLACEABLE:
            return linkage in _WEAK and rival.symbol.linkage in _LINKONCE
        return rival.symbol.linkage in _REPLACEABLE

    def _name(self, entity: Entity) -> None:
        holder = self.holders.get(entity.name)
        if holder and (entity.symbol.is_local or entity.name.isdecimal()):
            self.renamed.setdefault(entity.name, []).append(entity)
            return
        if holder and holder.symbol.is_local:
            self.renamed.setdefault(holder.name, []).append(holder)
        self.holders[entity.name] = entity


def alive(unit: Unit) -> set[Entity]:
    """What globaldce keeps. Unlike the linker, it keeps the local members of a comdat too."""
    pending = [each for each in unit.entities.values() if not is_discardable(each)]
    seen, members = set(pending), _members(unit.entities.values())
    for entity in pending:
        needed = (*entity.uses(), *members.pop(entity.symbol.comdat, ()))
        pending += (each for each in dict.fromkeys(needed) if each not in seen)
        seen.update(needed)
    return seen


def _is_only_declared(entity: Entity) -> bool:
    return not entity.symbol.is_definition or entity.symbol.linkage == "available_externally"


def _is_lazy(entity: Entity) -> bool:
    return entity.symbol.linkage in _LINKONCE


def _members(entities: Iterable[Entity]) -> dict[str | None, list[Entity]]:
    comdats: dict[str | None, list[Entity]] = {}
    for each in entities:
        if each.symbol.comdat is not None:
            comdats.setdefault(each.symbol.comdat, []).append(each)
    return comdats
