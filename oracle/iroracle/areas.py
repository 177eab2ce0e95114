"""How an area other than the flags joins `verify` and `link`: by what its package exports.

`check(module, dialect)` joins `verify`, and `check_link(modules, dialect)` joins `link`. Each gives
Findings, or None. With `check_link` come `PROPOSAL`, under which it needs the code of bitcode too,
and `matters_to_link(module, dialect)`, so that the text of other modules need not be kept.

An area that needs only some named metadata for `link` exports those names as `NAMED_METADATA`, and
`link_named(lists, dialect)`, which is asked if an input has one of them.
"""

from collections.abc import Sequence
from functools import cache
from types import ModuleType

from iroracle.dialect import Dialect
from iroracle.named_lists import NamedLists
from iroracle.packages import packages
from iroracle.result import Findings
from iroracle_grammar.module import Module


def verify_findings(module: Module, dialect: Dialect) -> list[Findings]:
    return [found for area in _exporting("check") if (found := area.check(module, dialect))]


def link_findings(modules: Sequence[Module], dialect: Dialect) -> list[Findings]:
    areas = _exporting("check_link")
    return [found for area in areas if (found := area.check_link(modules, dialect))]


def names_for_link() -> frozenset[str]:
    return frozenset(name for area in _exporting("link_named") for name in area.NAMED_METADATA)


def named_findings(inputs: Sequence[NamedLists], dialect: Dialect) -> list[Findings]:
    present = {name for each in inputs for name in each.lists}
    areas = (each for each in _exporting("link_named") if present & set(each.NAMED_METADATA))
    return [area.link_named(inputs, dialect) for area in areas]


def matters_to_link(module: Module, dialect: Dialect) -> bool:
    return any(area.matters_to_link(module, dialect) for area in _exporting("check_link"))


def link_needs_code(dialect: Dialect) -> bool:
    return any(area.PROPOSAL in dialect.proposals for area in _exporting("check_link"))


@cache
def _exporting(name: str) -> list[ModuleType]:
    return [area for area in packages().values() if hasattr(area, name)]
