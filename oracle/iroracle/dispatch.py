"""Which declarations apply at each point in a dialect. It is worked out once, on first use."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakSet

from iroracle.dialect import Dialect
from iroracle.packages import import_area
from iroracle.point import Point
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
)
from iroracle_grammar.values import Node

Declared = AnyRule | AnyDeviation | Driver
# Keys come from the user's modules, so the points that they narrow are not all kept.
_MOST_KEPT = 4096


class Step(NamedTuple):
    declared: Declared
    amendments: tuple[AnyDeviation, ...] = ()
    """The deviations that change a rule's answer, in turn."""
    lacking: AnyDeviation | None = None
    """The deviation which says that the tool does not have the rule."""


class Dispatch(dict[AnyPoint | AnyRule | AnyDeviation, tuple[Step, ...]]):
    """The steps at each point, in order."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._declared_on: dict[AnyPoint, list[Step]] = {}
        self._covers: dict[tuple[AnyPoint, ...], Callable[[Hashable], bool]] = {}
        self.verified_nodes: WeakSet[Node] = WeakSet()

    def __missing__(self, at: AnyPoint | AnyRule | AnyDeviation) -> tuple[Step, ...]:
        if len(self) > _MOST_KEPT:
            self.clear()
        if isinstance(at, Point):
            self[at] = steps = self._steps_at(at)
        else:
            self[at] = steps = (self._step(at),) if at.applies_to(self._dialect) else ()
        return steps

    def covers(self, points: tuple[AnyPoint, ...]) -> Callable[[Hashable], bool]:
        if points not in self._covers:
            self._covers[points] = lru_cache(_MOST_KEPT)(
                lambda key: any(self._steps_at(each, key) for each in points)
            )
        return self._covers[points]

    def _steps_at(self, point: AnyPoint, *keys: Hashable) -> tuple[Step, ...]:
        whole = point.narrows or point
        if whole not in self._declared_on:
            self._declared_on[whole] = self._steps_on(whole)
        asked = Point(point.area, keys=keys, narrows=whole) if keys else point
        candidates = self._declared_on[whole]
        return tuple(s for s in candidates if any(on.includes(asked) for on in s.declared.on))

    def _steps_on(self, point: AnyPoint) -> list[Step]:
        import_area(point.area)
        everything: list[Declared] = [*DEVIATIONS.values(), *RULES.values(), *DRIVERS]
        here = [
            each
            for each in everything
            if any((on.narrows or on) is point for on in each.on) and each.applies_to(self._dialect)
        ]
        here.sort(key=lambda each: _order(each, point.area))
        return list(map(self._step, here))

    def _step(self, declared: Declared) -> Step:
        if not isinstance(declared, Rule):
            return Step(declared)
        own = [
            d for d in DEVIATIONS.values() if declared in d.rules and d.applies_to(self._dialect)
        ]
        own.sort(key=lambda each: _order(each, declared.origin.area))
        amendments = tuple(each for each in own if each.kind == "deviation")
        lacking = next((each for each in own if each.kind == "unimplemented"), None)
        return Step(declared, amendments, lacking)


def _order(declared: Declared, area: str) -> tuple[Any, ...]:
    """Deviations before rules. Then the area's own files by name, each from top to bottom, and
    then other files. The order of imports plays no part."""
    return not isinstance(declared, Deviation), declared.origin.area != area, declared.origin


def dispatch_for(dialect: Dialect) -> Dispatch:
    return _dispatch(dialect, len(RULES) + len(DEVIATIONS) + len(DRIVERS))


@lru_cache(maxsize=256)
def _dispatch(dialect: Dialect, _declarations: int) -> Dispatch:
    """The count keeps the cache from hiding a declaration that is made later."""
    return Dispatch(dialect)
