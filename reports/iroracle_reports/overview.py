"""What the report says of all its runs together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from iroracle_conformance.results import WAIVED, CaseRecord, Verdict, checked, shown_verdict
from iroracle_conformance.stored import Results
from iroracle_fuzz.area import HARMLESS
from iroracle_reports.campaigns import Campaign
from iroracle_reports.defects import Entry, by_cause, triaged
from iroracle_reports.runs import WORST_FIRST, Run, catalogue, releases_of, runs_of, unconfirmed

_BY_DEVIATION = (Verdict.XFAIL, Verdict.XPASS)


class Cell(NamedTuple):
    """Some cases, by verdict."""

    counts: Counter[str]

    @classmethod
    def of(cls, counts: Counter[str]) -> "Cell | None":
        return cls(counts) if counts.total() else None

    @property
    def verdicts(self) -> list[str]:
        """The worst first."""
        return [each for each in WORST_FIRST if self.counts[each]]

    @property
    def checked(self) -> int:
        return checked(self.counts)


class AreaSummary(NamedTuple):
    """One area on one toolchain."""

    area: str
    cases: int
    checked: int
    failures: Counter[str]
    """By verdict."""
    waived: int
    defects: list[Entry]
    """Those that showed, the worst first."""


class Surprise(NamedTuple):
    """Unexpected cases of one run that have a rule or a deviation in common."""

    run: Run
    kind: str
    cause: str
    cases: list[CaseRecord]


class Overview:
    def __init__(self, files: Sequence[Results]) -> None:
        self.files = files
        self.runs = runs_of(files)
        self.campaigns = [Campaign(each) for each in files if each.header["kind"] == "fuzz"]
        self.rules = catalogue(files, "rules")
        self.deviations = {id: triaged(each) for id, each in catalogue(files, "deviations").items()}
        self.defects = by_cause(self.deviations.values())
        self._causes = {alias: each["id"] for each in self.defects for alias in each["aliases"]}

    def verdict_for(self, case: CaseRecord, rule: str) -> str:
        """A deviation counts against the rules that it breaks, and no other that the case meets."""
        known = [self.deviations[id] for id in case["deviations"] if id in self.deviations]
        is_spared = known and all(rule not in each["rules"] for each in known)
        verdict = shown_verdict(case)
        return Verdict.PASS if is_spared and verdict in _BY_DEVIATION else verdict

    @cached_property
    def matrix(self) -> dict[str, list[Cell | None]]:
        """For each rule, a cell for each run."""
        columns = self._by_rule.values()
        return {id: [Cell.of(column[id]) for column in columns] for id in self.rules}

    @cached_property
    def _by_rule(self) -> dict[Run, dict[str, Counter[str]]]:
        counts: dict[Run, dict[str, Counter[str]]] = {
            run: defaultdict(Counter) for run in self.runs
        }
        for run in self.runs:
            for case in run.cases:
                for rule in case["rules"]:
                    counts[run][rule][self.verdict_for(case, rule)] += 1
        return counts

    @cached_property
    def releases(self) -> list[int]:
        listed = {each for rule in self.rules.values() for each in releases_of(rule)}
        return sorted(listed | {run.toolchain["release"] for run in self.runs})

    @cached_property
    def sightings(self) -> dict[tuple[str, int], dict[str, list[Run]]]:
        """For a defect and a release: each verdict of its cases, with the runs that gave it.

        A fork may have fixed what the stock release still shows, so no verdict hides another.
        """
        seen: dict[tuple[str, int], dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
        for run in self.runs:
            for id, verdict in sorted(self._met(run.cases)):
                seen[id, run.toolchain["release"]][verdict].append(run)
        return dict(seen)

    def _met(self, cases: Iterable[CaseRecord]) -> set[tuple[str, str]]:
        """Each defect that these cases name, with each verdict that they have."""
        return {
            (self._causes.get(id, id), shown_verdict(case))
            for case in cases
            for id in case["deviations"]
        }

    def shown_by(self, cases: Iterable[CaseRecord]) -> list[Entry]:
        """The defects that these cases show, the worst first."""
        ids = {id for id, verdict in self._met(cases) if verdict != Verdict.XPASS}
        return [each for each in self.defects if each["id"] in ids]

    @cached_property
    def shown(self) -> list[Entry]:
        return self.shown_by(case for run in self.runs for case in run.cases)

    def by_area(self, run: Run) -> Iterator[AreaSummary]:
        areas: dict[str, list[CaseRecord]] = defaultdict(list)
        for case in run.cases:
            areas[case["area"]].append(case)
        for area, cases in sorted(areas.items()):
            counts = Counter(map(shown_verdict, cases))
            failures = Counter(each["verdict"] for each in run.failures if each["area"] == area)
            yield AreaSummary(
                area, len(cases), checked(counts), failures, counts[WAIVED], self.shown_by(cases)
            )

    @cached_property
    def surprises(self) -> list[Surprise]:
        """Failures first, then fixed deviations."""
        found = [each for run in self.runs for each in self._surprises(run)]
        return sorted(found, key=lambda each: each.cases[0]["verdict"] == Verdict.XPASS)

    def _surprises(self, run: Run) -> Iterator[Surprise]:
        unexpected = [*run.failures, *(c for c in run.cases if c["verdict"] == Verdict.XPASS)]
        by_rule = self._by_rule[run]
        failing = Counter(rule for case in run.failures for rule in case["rules"])
        groups: dict[tuple[str, str, str], list[CaseRecord]] = defaultdict(list)

        def suspicion(rule: str) -> float:
            """The likeliest culprit is in many of the failures, and in few other cases."""
            return failing[rule] ** 2 / (by_rule[rule].total() or 1)

        for case in unexpected:
            if case["deviations"]:
                cause = "deviation", case["deviations"][0]
            else:
                rules = case["rules"] or [""]
                cause = "rule", max(rules, key=suspicion)
            groups[case["verdict"], *cause].append(case)
        for (_, kind, id), cases in sorted(groups.items(), key=lambda each: -len(each[1])):
            yield Surprise(run, kind, id, cases)

    @cached_property
    def unsupported(self) -> dict[str, Counter[Run]]:
        """For each reason, how many cases of each run."""
        reasons: dict[str, Counter[Run]] = defaultdict(Counter)
        for run in self.runs:
            for case in run.cases:
                if case["verdict"] == Verdict.UNSUPPORTED:
                    reasons[case["reason"]][run] += 1
        return dict(sorted(reasons.items()))

    @cached_property
    def unchecked_rules(self) -> dict[Run, list[dict[str, Any]]]:
        """The rules of each run's release for which no case ran."""
        return {
            run: [
                rule
                for id, rule in self.rules.items()
                if run.has(rule) and not ((cell := self.matrix[id][column]) and cell.checked)
            ]
            for column, run in enumerate(self.runs)
        }

    @cached_property
    def erratic(self) -> Counter[Run]:
        return Counter(run for run in self.runs for case in run.cases if is_erratic(case))

    @cached_property
    def findings(self) -> list[dict[str, Any]]:
        return [each for campaign in self.campaigns for each in campaign.findings]

    @property
    def unexplained(self) -> list[dict[str, Any]]:
        return [
            each for each in self.findings if not each["known"] and each["kind"] not in HARMLESS
        ]

    @cached_property
    def unconfirmed(self) -> list[dict[str, Any]]:
        return [each for campaign in self.campaigns for each in unconfirmed(campaign.results)]

    @cached_property
    def fuzzed(self) -> Counter[str]:
        """How many fuzz cases reached each rule."""
        return sum((each.reached for each in self.campaigns), Counter())


def is_erratic(case: CaseRecord) -> bool:
    """A deviation has the tool read the wrong memory, so one value cannot be checked."""
    return "expected" in case and case["expected"]["outcome"] == "undefined"
