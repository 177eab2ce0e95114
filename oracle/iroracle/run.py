"""One application of the rules: asks them, applies the deviations, and keeps what happened."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple, Protocol, cast

from iroracle.dialect import Dialect
from iroracle.dispatch import Declared, Step, dispatch_for
from iroracle.point import P, Point, T
from iroracle.rule import (
    AnyDeviation,
    AnyPoint,
    AnyRule,
    Asserts,
    Complaint,
    Crashes,
    Deviation,
    Rule,
    Unspecified,
    when_broken,
)


class Place(Protocol):
    @property
    def file(self) -> str: ...
    @property
    def line(self) -> int | None: ...


class Report(NamedTuple):
    """A diagnostic that the tool prints. `other` is where the other side of a conflict is from."""

    rule: AnyRule
    complaint: Complaint
    place: Place
    other: Place | None = None


class Remark(NamedTuple):
    """Why a result is undefined or unspecified."""

    rule: AnyRule
    why: str
    place: Place | None


class Refused(Exception):
    """The tool reports its errors and stops."""


class Conflict(Exception):
    """Two things cannot be merged."""

    def __init__(self, rule: AnyRule, complaint: Complaint) -> None:
        super().__init__(complaint.message)
        self.rule = rule
        self.complaint = complaint


class Run:
    """A driver asks at a point in one of five ways: `ask`, `answers`, `rewrite`, `check` and
    `insist`. Only the rules and deviations of the dialect take part."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.release = dialect.release
        self._steps = dispatch_for(dialect)
        self.verified_nodes = self._steps.verified_nodes
        self.verified_layouts = self._steps.verified_layouts
        self.place: Place | None = None
        """What is being looked at, for the remarks."""
        self.other: Place | None = None
        """What it is being merged with, for the warnings of `insist`."""
        self.reports: list[Report] = []
        self.rules: set[AnyRule] = set()
        """The rules that had something to say."""
        self.deviations: set[AnyDeviation] = set()
        """The deviations that were met. They may not have changed the result."""
        self.departures = 0
        """How often a deviation or a gap in the documents was met."""
        self.undefined: list[Remark] = []
        self.undefined_by: AnyDeviation | None = None
        """The last deviation that made the result undefined."""
        self.fault: Crashes | None = None
        """How that deviation stops the tool, unless it only fails an assertion."""
        self.unspecified: list[Remark] = []

    @property
    def met(self) -> list[AnyDeviation]:
        """`deviations`, in the order of their ids."""
        return sorted(self.deviations, key=lambda each: each.id)

    def fixing(self, deviations: Iterable[AnyDeviation]) -> Dialect:
        """Its dialect, for a toolchain that has fixed these."""
        return replace(self.dialect, fixed=self.dialect.fixed | {each.id for each in deviations})

    def covers(self, *points: AnyPoint) -> Callable[[Hashable], bool]:
        """A quick test of whether anything applies to a key at any of these points."""
        return self._steps.covers(points)

    def ask(self, point: Point[P, T], /, *args: P.args, **_: P.kwargs) -> T | None:
        """The first answer. Later rules are not asked."""
        for step in self._steps[point]:
            answer: T | None = self._answer(step, args)
            if answer is not None:
                return answer
        return None

    def answers(
        self, point: Point[P, T], /, *args: P.args, **_: P.kwargs
    ) -> list[tuple[Declared, T]]:
        """Every answer, with the rule or deviation that gave it."""
        given = [(step.declared, self._answer(step, args)) for step in self._steps[point]]
        return [each for each in given if each[1] is not None]

    def rewrite(self, point: Point[P, T], /, *args: P.args, **_: P.kwargs) -> T:
        """The first argument, after each rule in turn has replaced it by its answer."""
        value, *others = args
        for step in self._steps[point]:
            if (answer := self._answer(step, (value, *others))) is not None:
                value = answer
        return cast("T", value)

    def check(
        self,
        place: Place,
        point: Point[P, Any],
        /,
        *args: P.args,
        **_: P.kwargs,
    ) -> bool:
        """Report each complaint; true if there is none.

        A rule may answer with a list of one or more complaints. Any other answer ends the check.
        """
        self.place = place
        reported = len(self.reports)
        for step in self._steps[point]:
            if (answer := self._answer(step, args)) is None:
                continue
            complaints = answer if type(answer) is list else [answer]
            if type(complaints[0]) is not Complaint:
                break
            rule = _rule_of(step)
            self.reports += [Report(rule, each, each.place or place) for each in complaints]
            self.ask(when_broken(rule), *args)
            if point.stops:
                break
        return len(self.reports) == reported

    def insist(
        self,
        point: Point[P, T | Complaint] | Point[P, Complaint],
        /,
        *args: P.args,
        **_: P.kwargs,
    ) -> T | None:
        """The first answer that is no complaint. Before it, a warning is reported, and an error is
        raised as a Conflict."""
        for step in self._steps[point]:
            answer: T | Complaint | None = self._answer(step, args)
            if answer is None:
                continue
            if not isinstance(answer, Complaint):
                return answer
            rule = _rule_of(step)
            if rule.severity == "error":
                raise Conflict(rule, answer)
            self.reports.append(Report(rule, answer, cast("Place", self.place), self.other))
        return None

    def _answer(self, step: Step, args: tuple[object, ...]) -> Any:
        declared, amendments, lacking = step
        if not isinstance(declared, Rule):
            if not isinstance(declared, Deviation):
                return declared.function(self, *args)
            if effect := self._depart(declared, args):
                self._meet(declared)
            return effect or None
        if lacking:
            self._meet(lacking)
            return None
        try:
            answer = declared.function(*args)
        except Unspecified as gap:
            self.unspecified.append(Remark(declared, str(gap), self.place))
            self.departures += 1
            answer = gap.answer
        if answer is not None:
            self.rules.add(declared)
        for deviation in amendments:
            amended = self._depart(deviation, (answer, *args))
            if amended is not answer and amended != answer:
                self._meet(deviation)
                answer = amended
        return answer

    def _meet(self, deviation: AnyDeviation) -> None:
        self.deviations.add(deviation)
        self.departures += 1

    def _depart(self, deviation: AnyDeviation, args: tuple[object, ...]) -> object:
        try:
            return deviation.function(*args)
        except (Asserts, Crashes) as fault:
            self._meet(deviation)
            self.undefined_by = deviation
            self.undefined.append(Remark(deviation.rules[0], str(fault), self.place))
            if isinstance(fault, Crashes):
                # Its traceback would tie this run into a cycle.
                self.fault = type(fault)(str(fault), or_hangs=fault.or_hangs)
                raise
            return fault.answer


def _rule_of(step: Step) -> AnyRule:
    """A quirk complains in the name of its rule."""
    declared = step.declared
    return declared.rules[0] if isinstance(declared, Deviation) else cast("AnyRule", declared)
