"""One application of the rules: asks them, applies the deviations, and keeps what happened."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, Protocol, cast
from weakref import WeakSet

from iroracle.dialect import Dialect
from iroracle.rule import (
    DEVIATIONS,
    RULES,
    AnyDeviation,
    AnyRule,
    Asserts,
    Complaint,
    Crashes,
    Deviation,
    P,
    Rule,
    T,
    Unspecified,
)
from iroracle_grammar.values import Node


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


class _InForce(NamedTuple):
    amendments: dict[AnyRule, tuple[AnyDeviation, ...]]
    """Each rule of the dialect, and the deviations that change its answer."""
    hazards: frozenset[AnyDeviation]
    sound: WeakSet[Node]


@lru_cache(maxsize=256)
def _in_force(dialect: Dialect, _declared: int) -> _InForce:
    """`_declared` keeps the cache from hiding an area that is imported later."""
    active = [each for each in DEVIATIONS.values() if each.applies_to(dialect)]
    amendments = {
        rule: tuple(each for each in active if rule in each.rules and each.kind != "hazard")
        for rule in RULES.values()
        if rule.applies_to(dialect)
    }
    hazards = frozenset(each for each in active if each.kind == "hazard")
    return _InForce(amendments, hazards, WeakSet())


class Run:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.release = dialect.release
        self._amendments, self._hazards, self.sound = _in_force(
            dialect, len(RULES) + len(DEVIATIONS)
        )
        """`sound` holds the nodes that earlier runs in this dialect found well formed."""
        self.place: Place | None = None
        """What is being looked at, for the remarks."""
        self.reports: list[Report] = []
        self.rules: set[AnyRule] = set()
        """The rules that had something to say."""
        self.deviations: set[AnyDeviation] = set()
        """The deviations that were met. They may not have changed the result."""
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

    def ask(self, rule: Rule[P, T | None], /, *args: P.args, **kwargs: P.kwargs) -> T | None:
        """The rule's answer in this dialect; None if the dialect lacks the rule."""
        amendments = self._amendments.get(rule)
        if amendments is None:
            return None
        if amendments and amendments[0].kind == "unimplemented":
            self.deviations.add(amendments[0])
            return None
        try:
            answer = rule.function(*args, **kwargs)
        except Unspecified as gap:
            self.unspecified.append(Remark(rule, str(gap), self.place))
            answer = cast("T", gap.answer)
        if answer is not None:
            self.rules.add(rule)
        for deviation in amendments:
            amended = self._depart(deviation, answer, *args, **kwargs)
            if amended != answer:
                self.deviations.add(deviation)
                answer = amended
        return answer

    def risk(
        self, hazard: Deviation[P, T | None], /, *args: P.args, **kwargs: P.kwargs
    ) -> T | None:
        """What the hazard does here; None if the dialect is free of it."""
        if hazard not in self._hazards:
            return None
        effect = self._depart(hazard, *args, **kwargs)
        if effect:
            self.deviations.add(hazard)
        return effect

    def check(
        self, place: Place, rule: Rule[P, Complaint | None], /, *args: P.args, **kwargs: P.kwargs
    ) -> bool:
        """Report the rule's complaint, if it has one. True if it has none."""
        self.place = place
        complaint = self.ask(rule, *args, **kwargs)
        if complaint:
            self.reports.append(Report(rule, complaint, place))
        return not complaint

    def insist(self, rule: Rule[P, Complaint | None], /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Raise the rule's complaint, if it has one, as a Conflict."""
        if complaint := self.ask(rule, *args, **kwargs):
            raise Conflict(rule, complaint)

    def _depart(self, deviation: Deviation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return deviation.function(*args, **kwargs)
        except (Asserts, Crashes) as fault:
            self.deviations.add(deviation)
            self.undefined_by = deviation
            self.undefined.append(Remark(deviation.rules[0], str(fault), self.place))
            if isinstance(fault, Crashes):
                # Its traceback would tie this run into a cycle.
                self.fault = type(fault)(str(fault), or_hangs=fault.or_hangs, or_says=fault.or_says)
                raise
            return cast("T", fault.answer)
