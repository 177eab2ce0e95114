"""Which declarations apply at each point in a dialect. It is worked out once, on first use."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any
from weakref import WeakSet

from iroracle.dialect import Dialect
from iroracle.extending.model import Extension
from iroracle.packages import import_area
from iroracle.rule import (
    DEVIATIONS,
    DRIVERS,
    RULES,
    AnyDeviation,
    AnyPoint,
    AnyRule,
    Deviation,
    Driver,
    Rule,
    rules_in,
)
from iroracle_grammar.values import Node

Declared = AnyRule | AnyDeviation | Driver
# Keys come from the user's modules, so the points that they narrow are not all kept.
_MOST_KEPT = 4096


@dataclass(frozen=True, slots=True)
class Step:
    declared: Declared
    is_rule: bool = False
    """It is a rule that the tool has."""
    amendments: tuple[AnyDeviation, ...] = ()
    """The deviations that change a rule's answer, in turn."""
    lacking: AnyDeviation | None = None
    """The deviation which says that the tool does not have the rule."""


class _StepsByKey:
    """The steps at one point, and the keys that their declarations name."""

    def __init__(self, point: AnyPoint, steps: list[Step]) -> None:
        self._steps = [
            (step, [on for on in step.declared.on if (on.narrows or on) is point]) for step in steps
        ]
        named = [key for _, places in self._steps for on in places for key in on.keys]
        self.tests: list[Callable[[Hashable], object]] = [key for key in named if callable(key)]
        self.keys = frozenset(key for key in named if not callable(key))
        self.for_any_key = self._matching(())

    def steps_for(self, keys: tuple[Hashable, ...]) -> tuple[Step, ...]:
        return (
            self._matching(keys) if self.tests or self.keys.intersection(keys) else self.for_any_key
        )

    def _matching(self, keys: tuple[Hashable, ...]) -> tuple[Step, ...]:
        return tuple(step for step, places in self._steps if any(on.takes(keys) for on in places))


class Dispatch(dict[AnyPoint, tuple[Step, ...]]):
    """The steps at each point, in order."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._by_point: dict[AnyPoint, _StepsByKey] = {}
        self.covers = cache(self._covers)
        self.verified_nodes: WeakSet[Node] = WeakSet()
        self.verified_layouts: set[str] = set()

    def __missing__(self, at: AnyPoint) -> tuple[Step, ...]:
        if len(self) > _MOST_KEPT:
            self.clear()
        self[at] = steps = self._by_key(at.narrows or at).steps_for(at.keys)
        return steps

    def _covers(self, *points: AnyPoint) -> Callable[[Hashable], bool]:
        tables = [self._by_key(each) for each in points]
        is_total = any(each.for_any_key for each in tables)
        keys = frozenset(key for each in tables for key in each.keys)
        tests = [test for each in tables for test in each.tests]

        @lru_cache(_MOST_KEPT)
        def is_covered(key: Hashable) -> bool:
            return is_total or key in keys or any(test(key) for test in tests)

        return is_covered if is_total or tests else keys.__contains__

    def _by_key(self, point: AnyPoint) -> _StepsByKey:
        if point not in self._by_point:
            self._by_point[point] = _StepsByKey(point, self._steps_on(point))
        return self._by_point[point]

    def _steps_on(self, point: AnyPoint) -> list[Step]:
        import_area(point.area)
        declared = _declared_by_point(self._dialect.extensions, _declarations()).get(point, ())
        here = [each for each in declared if each.applies_to(self._dialect)]
        here.sort(key=lambda each: _order(each, point.area))
        return list(map(self._step, here))

    def _step(self, declared: Declared) -> Step:
        if not isinstance(declared, Rule):
            return Step(declared)
        # A rule that an extension replaces keeps the deviations of the stock one.
        deviations = _deviations_by_rule(_declarations()).get(declared.id, ())
        own = [each for each in deviations if each.applies_to(self._dialect)]
        own.sort(key=lambda each: _order(each, declared.origin.area))
        amendments = tuple(each for each in own if each.form == "deviation")
        lacking = next((each for each in own if each.form == "unimplemented"), None)
        return Step(declared, not lacking, amendments, lacking)


def _order(declared: Declared, area: str) -> tuple[Any, ...]:
    """Deviations before rules. Then the area's own files by name, each from top to bottom, and
    then other files. The order of imports plays no part."""
    return not isinstance(declared, Deviation), declared.origin.area != area, declared.origin


def dispatch_for(dialect: Dialect) -> Dispatch:
    return _dispatch(dialect, _declarations())


def _declarations() -> int:
    """This count keeps the caches below from hiding a declaration that is made later."""
    return len(RULES) + len(DEVIATIONS) + len(DRIVERS)


@lru_cache(maxsize=256)
def _dispatch(dialect: Dialect, _declarations: int) -> Dispatch:
    return Dispatch(dialect)


@lru_cache(maxsize=16)
def _declared_by_point(
    extensions: tuple[Extension, ...], _declarations: int
) -> dict[AnyPoint, list[Declared]]:
    """Dialects share this, since each set of fixed deviations that is tried makes a new one."""
    rules = rules_in(Dialect(extensions=extensions)).values()
    everything: list[Declared] = [*DEVIATIONS.values(), *rules, *DRIVERS]
    found: dict[AnyPoint, list[Declared]] = {}
    for each in everything:
        for point in {on.narrows or on for on in each.on}:
            found.setdefault(point, []).append(each)
    return found


@lru_cache(maxsize=1)
def _deviations_by_rule(_declarations: int) -> dict[str, list[AnyDeviation]]:
    found: dict[str, list[AnyDeviation]] = {}
    for each in DEVIATIONS.values():
        for rule in each.rules:
            found.setdefault(rule.id, []).append(each)
    return found
