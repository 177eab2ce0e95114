"""Results as each report sees them: one run for each toolchain of each file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from iroracle import InputError
from iroracle_conformance.results import (
    WAIVED,
    CaseRecord,
    ToolchainRecord,
    Verdict,
    checked,
    fails,
    shown_verdict,
    shows_hazard,
)
from iroracle_conformance.stored import FILE_NAME, Results, read_results, results_files
from iroracle_reports.rendering import counted

WORST_FIRST = (
    Verdict.FAIL,
    Verdict.CRASH,
    Verdict.TIMEOUT,
    Verdict.XPASS,
    WAIVED,
    Verdict.XFAIL,
    Verdict.PASS,
    Verdict.UNSUPPORTED,
)
Standing = Literal["incomplete", "fails", "unchecked", "waived", "conforms"]


@dataclass(frozen=True, eq=False)
class Run:
    label: str
    """The toolchain's name, made unique among the runs."""
    toolchain: ToolchainRecord
    results: Results

    @cached_property
    def cases(self) -> list[CaseRecord]:
        return self.results.cases_of(self.toolchain["name"])

    @cached_property
    def counts(self) -> Counter[str]:
        """By verdict, with the waived cases apart."""
        return Counter(map(shown_verdict, self.cases))

    @cached_property
    def failures(self) -> list[CaseRecord]:
        return [each for each in self.cases if fails(each, strict=self.results.header["strict"])]

    @property
    def checked(self) -> int:
        return checked(self.counts)

    @property
    def waived(self) -> int:
        return self.counts[WAIVED]

    @cached_property
    def hazards(self) -> int:
        return sum(map(shows_hazard, self.cases))

    @property
    def not_run(self) -> int | None:
        """How many cases a filter or an interruption left out. None if the results do not say."""
        suite = self.toolchain.get("suite_cases")
        return None if suite is None else suite - len(self.cases)

    @property
    def is_whole(self) -> bool:
        return self.not_run == 0

    @property
    def extent(self) -> str:
        """How much of the suite ran, such as `12 of 5,149 cases`."""
        ran = len(self.cases)
        if self.not_run:
            return f"{ran:,} of {counted(ran + self.not_run, 'case')}"
        cases = counted(ran, "case")
        if not self.is_whole:
            return f"{cases} (perhaps not the whole suite)"
        return cases if ran == 1 else f"all {cases}"

    @property
    def hides_link_warnings(self) -> bool:
        return any("hides link warnings" in each for each in self.toolchain["notes"])

    @property
    def standing(self) -> Standing:
        if not self.results.footer:
            return "incomplete"
        if self.failures:
            return "fails"
        if self.waived:
            return "waived"
        return "conforms" if self.checked else "unchecked"

    def has(self, entry: dict[str, Any]) -> bool:
        """Whether a rule or deviation of the catalogue holds for this toolchain's release."""
        return self.toolchain["release"] in releases_of(entry)


def runs_in(results: Results) -> list[Run]:
    """The runs of one file, in the order in which their toolchains were given."""
    return [Run(each["name"], each, results) for each in results.header["toolchains"]]


def runs_of(files: Sequence[Results]) -> list[Run]:
    """The conformance runs, oldest release first."""
    suites = (each for each in files if each.header["kind"] == "conformance")
    found = [run for each in suites for run in runs_in(each)]
    seen: Counter[str] = Counter()
    runs = []
    for run in sorted(found, key=lambda each: each.toolchain["release"]):
        seen[run.label] += 1
        is_first = seen[run.label] == 1
        runs.append(run if is_first else replace(run, label=f"{run.label} #{seen[run.label]}"))
    return runs


def read_run(path: Path, name: str | None, option: str) -> Run:
    """The one run of a file or folder, or that of the toolchain which `option` names."""
    own = path / FILE_NAME
    runs = runs_of([read_results(each) for each in results_files(own if own.exists() else path)])
    chosen = [run for run in runs if name in (None, run.label)]
    if not runs:
        raise InputError(str(path), None, "these are a fuzz campaign's results, not a suite's")
    if len(chosen) != 1:
        names = ", ".join(run.label for run in runs)
        raise InputError(str(path), None, f"choose a toolchain with {option}: it has {names}")
    return chosen[0]


def unconfirmed(campaign: Results) -> list[dict[str, Any]]:
    """The conflicts that a campaign saw, and that the real programs did not repeat."""
    return [
        each
        for progress in campaign.of_type("progress")[-1:]
        for each in progress["sightings"]
        if each["unconfirmed"] and not each["finding"]
    ]


def catalogue(files: Iterable[Results], part: str) -> dict[str, dict[str, Any]]:
    """The `rules` or `deviations` of all the files, by id."""
    entries = {each["id"]: each for results in files for each in results.header[part]}
    return dict(sorted(entries.items()))


def releases_of(entry: dict[str, Any]) -> range:
    first, _, last = entry["releases"].partition("-")
    return range(int(first), int(last or first) + 1)


def area_of(rule_id: str) -> str:
    return rule_id.partition(".")[0]
