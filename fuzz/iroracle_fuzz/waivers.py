"""Carries the suite's waivers over to a campaign. They name cases, which it does not have.

So each case that they name is run. If it is waived, a conflict is waived whose scenario reaches
every rule that the case does. The same fault in a scenario that does not is still a finding.
"""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from iroracle_conformance.areas import experiment_for
from iroracle_conformance.case import Case
from iroracle_conformance.expectations import Expectations
from iroracle_conformance.judge import judge
from iroracle_conformance.recording import planned, run_case, trial_on
from iroracle_conformance.results import CaseRecord, Verdict
from iroracle_conformance.subject import Subject
from iroracle_conformance.suite import all_cases, select
from iroracle_fuzz.area import HARMLESS, Candidate, Signature, cause_of

_FAULTS = ("crash", "timeout")


class Waiver(NamedTuple):
    toolchain: str
    reason: str
    ending: str
    """How the case ended. A crash or a hang is waived only by another."""
    rules: tuple[str, ...] = ()
    cause: str | None = None
    """For a case that reaches no rule, how it differs."""
    deviations: tuple[str, ...] = ()
    """For a case that is an XFAIL, which only a strict run fails."""

    @classmethod
    def from_json(cls, saved: list[Any]) -> "Waiver":
        return cls._make(tuple(each) if isinstance(each, list) else each for each in saved)

    def is_reached_by(self, candidate: Candidate[Any]) -> bool:
        return bool(self.rules) and {rule.id for rule in candidate.reached}.issuperset(self.rules)

    def covers(self, signature: Signature, candidate: Candidate[Any]) -> bool:
        kind, toolchain, cause, known = signature
        sides = toolchain.split(" and ") if kind == "difference" else [toolchain]
        if kind in HARMLESS or self.toolchain not in sides:
            return False
        if known:
            return known in self.deviations
        is_alike = self.is_reached_by(candidate) or cause == self.cause
        return is_alike and (kind not in _FAULTS or kind == self.ending)


def read_waivers(
    path: Path, subject: Subject, *, areas: Collection[str], strict: bool, jobs: int
) -> Iterator[Waiver]:
    cases = all_cases((), subject.dialect.extensions)
    expectations = Expectations(path, known={each.id for each in cases}, left_out=set())
    checks = select([each for each in cases if expectations.names(each.id)], [subject])
    named = [case for case, _ in checks if case.area in areas]
    with ThreadPoolExecutor(jobs) as pool:
        for case, run in zip(named, pool.map(lambda c: run_case(c, subject), named), strict=True):
            if "waiver" in (record := expectations.waive(run, strict=strict)):
                yield _waiver(case, record, subject)


def _waiver(case: Case, record: CaseRecord, subject: Subject) -> Waiver:
    waiver = Waiver(record["toolchain"], record["waiver"]["reason"], record["actual"]["outcome"])
    if record["waiver"]["verdict"] == Verdict.XFAIL:
        return waiver._replace(deviations=tuple(record["deviations"]))
    plan, experiment = planned(replace(case, rules=()), subject), experiment_for(case)
    if not isinstance(plan, str) and (rules := experiment.rules(*plan)):
        return waiver._replace(rules=tuple(sorted(rules)))
    trial = trial_on(case, subject)
    assert not isinstance(trial, str)
    differences = trial.bench.alone(judge(trial)).differences
    return waiver._replace(cause=cause_of(trial, differences[0]) if differences else None)
