"""What a proposal's reviewers want to know, gathered in one place."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any, NamedTuple

from iroracle_conformance.results import Verdict
from iroracle_reports.defects import Entry
from iroracle_reports.overview import Overview
from iroracle_reports.runs import Run

_DOCUMENTS = "https://llvm.org/docs/"


class Confirmation(NamedTuple):
    rule: Entry
    runs: list[Run]
    """The toolchains that are bound by the rule, and pass its cases."""
    failing: list[Run]


class Proposal(NamedTuple):
    name: str
    notes: dict[str, Any]
    """Its part of proposals.toml, which a proposal from other results may lack."""
    rules: list[Confirmation]
    differences: list[Entry]
    """Where the patch departs from the prose."""
    on_stock: list[Entry]
    """The hazards and deviations that stock releases have for its IR."""
    having: list[Run]


def notes() -> dict[str, dict[str, Any]]:
    return tomllib.loads((files(__package__) / "proposals.toml").read_text("utf-8"))


def proposals(overview: Overview) -> Iterator[Proposal]:
    noted = notes()
    for name in sorted({each["proposal"] for each in overview.rules.values()} - {None}):
        rules = [each for each in overview.rules.values() if each["proposal"] == name]
        defects = [each for each in overview.defects if each["proposal"] == name]
        on_stock = [each for each in defects if _is_of_stock(each, overview)]
        yield Proposal(
            name,
            noted.get(name, {}),
            [_confirmation(each, overview) for each in rules],
            [each for each in defects if each not in on_stock],
            on_stock,
            [run for run in overview.runs if name in run.toolchain["proposals"]],
        )


def _binds_stock(rule: Entry) -> bool:
    """A rule from LLVM's own documents holds without the proposal too."""
    return bool(rule["source"].startswith(_DOCUMENTS))


def _is_of_stock(defect: Entry, overview: Overview) -> bool:
    broken = (overview.rules[id] for id in defect["rules"] if id in overview.rules)
    return defect["kind"] == "by-design" or any(map(_binds_stock, broken))


def _confirmation(rule: Entry, overview: Overview) -> Confirmation:
    """A pass on a toolchain without the proposal shows nothing about the proposal's own rules."""
    cells = [
        (run, cell.counts)
        for run, cell in zip(overview.runs, overview.matrix[rule["id"]], strict=True)
        if cell and (_binds_stock(rule) or rule["proposal"] in run.toolchain["proposals"])
    ]
    failing = [
        run
        for run, counts in cells
        if any(counts[each] for each in Verdict if each.fails(strict=False))
    ]
    passing = [run for run, counts in cells if counts[Verdict.PASS] and run not in failing]
    return Confirmation(rule, passing, failing)
