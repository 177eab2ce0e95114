"""The results stream: JSON Lines with a header, records and a footer. See docs/formats.md."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum
from importlib.metadata import version
from typing import Any, NotRequired, TypedDict

from iroracle.catalogue import DEVIATIONS, RULES
from iroracle.dialect import Dialect, describe
from iroracle.evidence import evidence_for
from iroracle.extending.model import Extension
from iroracle.rule import AnyDeviation, AnyRule, rules_in

FORMAT = 1
WAIVED = "WAIVED"
"""How a waived case is shown. It is stored as an XFAIL with a `waiver`."""


class Verdict(StrEnum):
    PASS = "PASS"
    XFAIL = "XFAIL"
    XPASS = "XPASS"
    UNSUPPORTED = "UNSUPPORTED"
    FAIL = "FAIL"
    CRASH = "CRASH"
    TIMEOUT = "TIMEOUT"

    def fails(self, *, strict: bool) -> bool:
        unexpected = (Verdict.FAIL, Verdict.CRASH, Verdict.TIMEOUT)
        return self in unexpected or (strict and self is Verdict.XFAIL)


class Behavior(TypedDict):
    """What a tool should do, or did."""

    outcome: str
    ir: str
    stderr: str


class File(TypedDict):
    name: str
    text: str


class Waiver(TypedDict):
    verdict: str
    """What it would be otherwise."""
    reason: str


class CaseRecord(TypedDict):
    type: str
    id: str
    area: str
    title: str
    source: str
    toolchain: str
    verdict: str
    reason: str
    rules: list[str]
    deviations: list[str]
    inputs: list[File]
    command: NotRequired[str]
    route: NotRequired[str]
    expected: NotRequired[Behavior]
    """As the release is known to be built."""
    documented: NotRequired[Behavior]
    """What the documents require, if that is something else."""
    actual: NotRequired[Behavior]
    reworded: NotRequired[list[str]]
    note: NotRequired[str]
    """For a user's own case, how the oracle disagrees with it."""
    waiver: NotRequired[Waiver]


class ToolchainRecord(TypedDict):
    name: str
    version: str
    location: str
    release: int
    """Whose rules it was held to."""
    routes: NotRequired[list[str]]
    """The first is the one that links."""
    proposals: list[str]
    notes: list[str]
    extensions: NotRequired[list[dict[str, Any]]]
    suite_cases: NotRequired[int]
    """How many cases the whole suite has for it. Campaigns and older results lack this."""


def describe_rule(rule: AnyRule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "summary": rule.summary,
        "source": rule.source,
        "releases": describe(rule.releases),
        "evidence": {} if rule.extension else _evidence(rule),
        "proposal": rule.proposal,
        "extension": rule.extension,
        "deviations": [each.id for each in DEVIATIONS.values() if RULES.get(rule.id) in each.rules],
    }


def describe_extension(extension: Extension) -> dict[str, Any]:
    """Nothing is ever loaded from this."""
    return {
        "file": extension.file,
        "sha256": extension.digest,
        "behaviors": [{"name": each.name, "number": each.number} for each in extension.behaviors],
        "fixed": sorted(extension.fixed),
    }


def describe_deviation(deviation: AnyDeviation) -> dict[str, Any]:
    return {
        "id": deviation.id,
        "summary": deviation.summary,
        "rules": [rule.id for rule in deviation.rules],
        "releases": describe(deviation.releases),
        "evidence": _evidence(deviation),
        "proposal": deviation.proposal,
        "front_end": None,
        "upstream": None,
        "symptom_of": None,
        **deviation.triage,
        "reproducer": {
            "command": deviation.reproducer.command,
            "inputs": list(deviation.reproducer.inputs),
        },
    }


def _evidence(declared: AnyRule | AnyDeviation) -> dict[str, str]:
    return {str(release): how for release, how in evidence_for(declared).items()}


def header(
    kind: str,
    command: Iterable[str],
    toolchains: Iterable[ToolchainRecord],
    *,
    strict: bool,
    extensions: tuple[Extension, ...] = (),
) -> dict[str, Any]:
    """It carries the catalogue, so that a report needs nothing but the results."""
    rules = rules_in(Dialect(extensions=extensions))
    return {
        "type": "header",
        "format": FORMAT,
        "kind": kind,
        "iroracle": version("iroracle"),
        "command": list(command),
        "strict": strict,
        "toolchains": list(toolchains),
        "rules": [describe_rule(rules[id]) for id in sorted(rules)],
        "deviations": [describe_deviation(DEVIATIONS[id]) for id in sorted(DEVIATIONS)],
    }


def line(record: Mapping[str, Any]) -> str:
    return json.dumps(record) + "\n"


def count(records: Iterable[CaseRecord]) -> dict[str, int]:
    counted = Counter(record["verdict"] for record in records)
    return {verdict.value: counted[verdict] for verdict in Verdict}


def checked(counts: Mapping[str, int]) -> int:
    return sum(number for verdict, number in counts.items() if verdict != Verdict.UNSUPPORTED)


def shown_verdict(record: CaseRecord) -> str:
    return WAIVED if "waiver" in record else str(record["verdict"])


def fails(record: CaseRecord, *, strict: bool) -> bool:
    return "waiver" not in record and Verdict(record["verdict"]).fails(strict=strict)


def shows_hazard(record: CaseRecord) -> bool:
    """It passes although a pass did harm, since no document forbids that."""
    return record["verdict"] == Verdict.PASS and bool(record["reason"])
