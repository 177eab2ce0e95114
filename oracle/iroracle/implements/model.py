"""A module's globals, and which of them say that they implement a name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from iroracle.checking import Offset
from iroracle_grammar.module import Module
from iroracle_grammar.names import symbol_of
from iroracle_grammar.operations import Operation
from iroracle_grammar.statements import Statement
from iroracle_grammar.symbols import Global
from iroracle_grammar.types import OPAQUE_POINTER

KEY = "implements"
# Any letter of a string may be written as an escape.
_KEY = re.compile('"' + "".join(rf"(?:{each}|(?i:\\{ord(each):x}))" for each in KEY) + '"')
_UPGRADES_POINTERS_SINCE = 16


def is_of_interest(module: Module) -> bool:
    """Whether it has the attribute, or defines an intrinsic. Most modules need not be read."""
    index = module.index
    names = (index.masked.find("@", *span) for span in index.entities("define"))
    return bool(_KEY.search(index.text)) or any(index.text.startswith("@llvm.", at) for at in names)


@dataclass(eq=False)
class Entity:
    """A global of one module."""

    unit: Unit
    symbol: Global
    implements: str | None = None

    @property
    def name(self) -> str:
        return self.symbol.name

    @property
    def place(self) -> Offset:
        return Offset(self.unit.module, self.symbol.start)

    @property
    def head(self) -> Operation:
        return self.symbol.unchecked_operation

    def uses(self) -> Iterator[Entity]:
        entities = self.unit.entities
        return (entities[each.name] for each in self.symbol.uses() if each.name in entities)

    def __str__(self) -> str:
        return self.symbol.symbol[:200]


def shown(name: str) -> str:
    return symbol_of("@", name)[:200]


class Unit:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.entities = {each.name: Entity(self, each) for each in module.globals.values()}

    def stated(self) -> Iterator[tuple[Entity, list[str | None], Offset]]:
        """Each function with the attribute, each value that it gives, and where the last is."""
        groups = {each for each in self.module.attribute_groups.values() if _keys_in(each)}
        for function in self.module.functions:
            if not _keys_in(function) and not (groups and groups.intersection(function.groups)):
                continue
            if given := [(word, at) for word, at in function.attributes if word.key == KEY]:
                place = Offset(self.module, _keys_in(given[-1][1])[-1])
                yield self.entities[function.name], [word.string for word, _ in given], place

    @cached_property
    def has_typed_pointers(self) -> bool:
        """Before LLVM 16, the text decides."""
        is_old = self.module.release < _UPGRADES_POINTERS_SINCE
        return is_old and not OPAQUE_POINTER.search(self.module.index.masked)


def _keys_in(statement: Statement) -> list[int]:
    return [each.start() for each in _KEY.finditer(statement.module.index.text, *statement.header)]
