"""One application of the rules: asks them, applies the deviations, and keeps what happened."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any, Concatenate, NamedTuple, Protocol, cast

from iroracle.dialect import Dialect
from iroracle.dispatch import Declared, Step, dispatch_for
from iroracle.point import P, Point, T
from iroracle.rule import (
    AnyDeviation,
    AnyRule,
    Asserts,
    Complaint,
    Crashes,
    Deviation,
    Driver,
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
        self.covers: Callable[..., Callable[[Hashable], bool]] = self._steps.covers
        """Given some points, a quick test of whether anything applies to a key at any of them."""
        self.verified_nodes = self._steps.verified_nodes
        self.verified_layouts = self._steps.verified_layouts
        self._answered_by: Declared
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
        self.reaches_unreachable = False
        """A build without assertions may crash too."""
        self.unspecified: list[Remark] = []

    @property
    def met(self) -> list[AnyDeviation]:
        """`deviations`, in the order of their ids."""
        return sorted(self.deviations, key=lambda each: each.id)

    def fixing(self, deviations: Iterable[AnyDeviation]) -> Dialect:
        """Its dialect, for a toolchain that has fixed these."""
        return replace(self.dialect, fixed=self.dialect.fixed | {each.id for each in deviations})

    def has_rules(self, point: Point[Any, Any]) -> bool:
        return bool(self._steps[point])

    def take(self, step: Callable[Concatenate[Run, P], T], /, *args: P.args, **_: P.kwargs) -> T:
        """A part of a traversal that depends on its arguments alone, and changes only the run.

        A `RecallingRun` takes it once for equal arguments.
        """
        return step(self, *args, **_)

    def ask(self, point: Point[P, T], /, *args: P.args, **_: P.kwargs) -> T | None:
        """The first answer. Later rules are not asked."""
        steps = self._steps[point]
        answer: T | None = self._next_answer(steps, args) if steps else None
        return answer

    def answers(
        self, point: Point[P, T], /, *args: P.args, **_: P.kwargs
    ) -> list[tuple[Declared, T]]:
        """Every answer, with the rule or deviation that gave it."""
        if not (applying := self._steps[point]):
            return []
        steps, given = iter(applying), []
        while (answer := self._next_answer(steps, args)) is not None:
            given.append((self._answered_by, answer))
        return given

    def rewrite(self, point: Point[P, T], /, *args: P.args, **_: P.kwargs) -> T:
        """The first argument, after each rule in turn has replaced it by its answer."""
        steps = iter(self._steps[point])
        current: tuple[Any, ...] = args
        while (answer := self._next_answer(steps, current)) is not None:
            current = (answer, *args[1:])
        value: T = current[0]
        return value

    def check(self, place: Place, point: Point[P, Any], /, *args: P.args, **_: P.kwargs) -> bool:
        """Report each complaint; true if there is none.

        A rule may answer with a list of one or more complaints. Any other answer ends the check.
        """
        self.place = place
        if not (applying := self._steps[point]):
            return True
        steps, reported = iter(applying), len(self.reports)
        while (answer := self._next_answer(steps, args)) is not None:
            complaints = answer if type(answer) is list else [answer]
            if type(complaints[0]) is not Complaint:
                break
            rule = _rule_of(self._answered_by)
            self.reports += [Report(rule, each, each.place or place) for each in complaints]
            self.ask(when_broken(rule), *args)
            if point.stops:
                break
        return len(self.reports) == reported

    def insist(
        self, point: Point[P, T | Complaint] | Point[P, Complaint], /, *args: P.args, **_: P.kwargs
    ) -> T | None:
        """The first answer that is no complaint. Before it, a warning is reported, and an error is
        raised as a Conflict."""
        if not (applying := self._steps[point]):
            return None
        steps = iter(applying)
        while type(answer := self._next_answer(steps, args)) is Complaint:
            rule = _rule_of(self._answered_by)
            if rule.severity == "error":
                raise Conflict(rule, answer)
            self.reports.append(Report(rule, answer, cast("Place", self.place), self.other))
        result: T | None = answer
        return result

    def _next_answer(self, steps: Iterable[Step], args: tuple[object, ...]) -> Any:
        """Takes steps until one answers. Fuzzing spends much of its time here."""
        for step in steps:
            declared: Any = step.declared
            if step.is_rule:
                try:
                    answer = declared.function(*args)
                except Unspecified as gap:
                    self.unspecified.append(Remark(declared, str(gap), self.place))
                    self.departures += 1
                    answer = gap.answer
                if answer is not None:
                    self.rules.add(declared)
                for deviation in step.amendments:
                    amended = self._depart(deviation, (answer, *args))
                    if amended is not answer and amended != answer:
                        self._meet(deviation)
                        answer = amended
            elif step.lacking:
                self.deviations.add(step.lacking)
                self.departures += 1
                continue
            elif type(declared) is Driver:
                answer = declared.function(self, *args)
            elif answer := self._depart(declared, args) or None:
                self._meet(declared)
            if answer is not None:
                self._answered_by = declared
                return answer
        return None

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
            self.reaches_unreachable |= fault.is_unreachable
            return fault.answer


def _rule_of(declared: Declared) -> AnyRule:
    """A quirk complains in the name of its rule."""
    return declared.rules[0] if isinstance(declared, Deviation) else cast("AnyRule", declared)
