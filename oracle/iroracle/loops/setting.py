"""What metadata cannot say: which passes run, and facts about each loop.

A module may state them in a comment: `; iroracle: passes=unroll i.trips=3 i.cannot=vectorize`.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from iroracle.loops.model import Attributes, Trips, Version
from iroracle_grammar.errors import Malformed
from iroracle_grammar.module import Module
from iroracle_grammar.settings import settings, settings_start

TRANSFORMATIONS = (
    *("interchange", "licm-versioning", "distribute", "vectorize", "unroll-and-jam", "unroll"),
)
"""In the order of the default pipeline."""
O2 = "O2"
ONLY_WHEN_FORCED = "interchange-only-when-forced"
SIMPLIFYING_PASSES = (
    *("loop-simplify", "loop-rotate", "loop-simplifycfg", "licm", "indvars", "loop-flatten"),
    "simple-loop-unswitch",
)
"""Each first gives every loop one latch."""
ORDINARY_PASSES = (
    *("simplifycfg", "simplifycfg<no-keep-loops>", "simplifycfg<switch-range-to-icmp>"),
    *("instcombine", "sccp", "ipsccp", "correlated-propagation", "jump-threading", "gvn"),
    *("memcpyopt", "adce", "tailcallelim", "callsite-splitting", "inline", "break-crit-edges"),
    *("lower-switch", "structurizecfg", "codegenprepare", *SIMPLIFYING_PASSES),
)
"""No hint asks for these."""
TRAITS = ("aliases", "strict-sum")


class Setting(NamedTuple):
    passes: tuple[str, ...] | None
    """None for the default pipeline, with its optional passes."""
    facts: dict[str, Version]
    has_remarks: bool = False
    through: str = ""
    """The ordinary pass that a case of the command `hints` goes through."""

    @classmethod
    def read(cls, module: Module) -> Setting:
        text, setting = module.index.text, cls(None, {})
        with module.index.errors_in(settings_start(text) or 0):
            for key, value in settings(text).items():
                setting = setting._with(key, value)
        return setting

    def version(self, header: str, attributes: Attributes) -> Version:
        known = self.facts.get(header)
        return known._replace(attributes=attributes) if known else Version(attributes)

    def _with(self, key: str, value: str) -> Setting:
        if key == "passes":
            allowed = (O2,) if value == O2 else (*TRANSFORMATIONS, ONLY_WHEN_FORCED)
            return self._replace(passes=_names(value, allowed))
        if key == "remarks":
            return self._replace(has_remarks=_names(value, ("on", "off")) == ("on",))
        if key == "through":
            return self._replace(through=_one_of(value, ORDINARY_PASSES))
        header, _, fact = key.rpartition(".")
        known = self.version(header, Attributes())
        if fact == "trips":
            known = known._replace(trips=_trips(value))
        elif fact == "cannot":
            known = known._replace(cannot=frozenset(_names(value, TRANSFORMATIONS)))
        elif fact == "has":
            known = known._replace(traits=frozenset(_names(value, TRAITS)))
        else:
            keys = "passes, through, remarks, LOOP.trips, LOOP.cannot or LOOP.has"
            raise Malformed(f"expected {keys}, not '{key}'")
        return self._replace(facts={**self.facts, header: known})


def _names(value: str, allowed: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(filter(None, value.split(",")))
    for name in names:
        if name not in allowed:
            raise Malformed(f"unknown name '{name}': choose from {', '.join(allowed)}")
        if names.count(name) > 1:
            raise Malformed(f"'{name}' is named twice")
    return names


def _one_of(value: str, allowed: tuple[str, ...]) -> str:
    if len(_names(value, allowed)) != 1:
        raise Malformed(f"expected one name, not '{value}'")
    return value


def _trips(value: str) -> Trips:
    if value == "runtime":
        return "runtime"
    if not re.fullmatch(r"[1-9][0-9]{0,18}", value):
        raise Malformed(f"trips are a positive number or 'runtime', not '{value}'")
    return int(value)
