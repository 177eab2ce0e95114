"""What the report says of all its runs together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from iroracle_conformance.results import CaseRecord, Verdict, checked, shown_verdict
from iroracle_conformance.stored import Results
from iroracle_fuzz.area import HARMLESS
from iroracle_reports.runs import WORST_FIRST, Run, catalogue, releases_of, runs_of, unconfirmed

_BY_DEVIATION = (Verdict.XFAIL, Verdict.XPASS)


class Cell(NamedTuple):
    """The worst verdict among some cases."""

    verdict: str
    cases: int
    checked: int

    @classmethod
    def of(cls, counts: Counter[str]) -> "Cell | None":
        worst = next((each for each in WORST_FIRST if counts[each]), None)
        return cls(worst, counts[worst], checked(counts)) if worst else None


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
        self.campaigns = [each for each in files if each.header["kind"] == "fuzz"]
        self.rules = catalogue(files, "rules")
        self.deviations = catalogue(files, "deviations")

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
    def sightings(self) -> dict[tuple[str, int], Cell | None]:
        """For a deviation and a release, the cases that show it, or show that it is fixed."""
        counts: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
        for run in self.runs:
            for case in run.cases:
                for id in case["deviations"]:
                    counts[id, run.toolchain["release"]][shown_verdict(case)] += 1
        return {key: Cell.of(each) for key, each in counts.items()}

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
        return [each for campaign in self.campaigns for each in campaign.of_type("finding")]

    @property
    def unexplained(self) -> list[dict[str, Any]]:
        return [
            each for each in self.findings if not each["known"] and each["kind"] not in HARMLESS
        ]

    @cached_property
    def unconfirmed(self) -> list[dict[str, Any]]:
        return [each for campaign in self.campaigns for each in unconfirmed(campaign)]

    @cached_property
    def fuzzed(self) -> Counter[str]:
        """How many fuzz cases reached each rule."""
        progress = (each for results in self.campaigns for each in results.of_type("progress")[-1:])
        return sum((Counter(each["rules"]) for each in progress), Counter())


def is_erratic(case: CaseRecord) -> bool:
    """A deviation has the tool read the wrong memory, so one value cannot be checked."""
    return "expected" in case and case["expected"]["outcome"] == "undefined"
