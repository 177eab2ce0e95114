"""For a caller that asks about the same modules and flags again and again, as a fuzzer does."""

from collections.abc import Hashable
from typing import Any

from iroracle.dialect import Dialect
from iroracle.run import Refused, Run

Memory = dict[Hashable, tuple[Any, ...]]
"""By a step and its arguments, its result and what it added to the run. It is for one dialect."""
_MOST_REMEMBERED = 1 << 14
_REFUSED = object()


class RecallingRun(Run):
    """It comes to what a plain run does, but does not repeat a step that `memory` has."""

    def __init__(self, dialect: Dialect, memory: Memory) -> None:
        super().__init__(dialect)
        self._memory = memory

    def take(self, *call: Any) -> Any:  # type: ignore[override]
        """The step and its arguments stay in one tuple, which is the key."""
        if known := self._memory.get(call):
            result, rules, deviations, departures, reports, place = known
            self.rules |= rules
            self.deviations |= deviations
            self.departures += departures
            self.reports += reports
            self.place = place or self.place
        else:
            result = self._learn(call)
        if result is _REFUSED:
            raise Refused
        return result

    def _learn(self, call: tuple[Any, ...]) -> object:
        step, *args = call
        rules, deviations, place = self.rules, self.deviations, self.place
        departures, reported = self.departures, len(self.reports)
        remarks = len(self.undefined) + len(self.unspecified)
        self.rules, self.deviations = set(), set()
        new_rules, new_deviations = self.rules, self.deviations
        try:
            result = step(self, *args)
        except Refused:
            result = _REFUSED
        finally:
            self.rules, self.deviations = rules, deviations
            rules |= new_rules
            deviations |= new_deviations
        # A remark names the place at which the run was, which is no argument.
        if remarks == len(self.undefined) + len(self.unspecified):
            if len(self._memory) > _MOST_REMEMBERED:
                self._memory.clear()
            self._memory[call] = (
                result,
                new_rules,
                new_deviations,
                self.departures - departures,
                self.reports[reported:],
                None if self.place is place else self.place,
            )
        return result
