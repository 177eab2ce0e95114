"""How far a campaign has come. Its results file holds all of it, so that is what resumes."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from iroracle import InputError
from iroracle_conformance import results
from iroracle_conformance.files import write_whole
from iroracle_conformance.stored import read_results
from iroracle_fuzz.area import Signature
from iroracle_fuzz.findings import FindingRecord
from iroracle_fuzz.plan import Plan
from iroracle_fuzz.steering import Pair


@dataclass
class Sighting:
    count: int = 0
    finding: str | None = None
    unconfirmed: int = 0
    """How often the real programs did not show it."""
    kept: str | None = None
    """The folder with the inputs of the first such time."""


@dataclass(kw_only=True)
class State:
    header: dict[str, Any]
    plan: Plan
    wanted_cases: int | None
    wanted_seconds: float | None
    next_shard: int = 0
    cases: int = 0
    through_programs: int = 0
    seconds: float = 0
    rules: Counter[str] = field(default_factory=Counter)
    waived: Counter[str] = field(default_factory=Counter)
    pairs: set[Pair] = field(default_factory=set)
    sightings: dict[Signature, Sighting] = field(default_factory=dict)
    findings: dict[str, FindingRecord] = field(default_factory=dict)

    @property
    def unconfirmed(self) -> list[Signature]:
        return [
            key for key, each in self.sightings.items() if each.unconfirmed and not each.finding
        ]

    def write(self, path: Path, *, finished: bool = False) -> None:
        progress = {
            "type": "progress",
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
            "rules": dict(sorted(self.rules.items())),
            "waived": dict(self.waived),
            "pairs": sorted(self.pairs),
            "sightings": [key._asdict() | vars(each) for key, each in self.sightings.items()],
        }
        records = [self.header | {"plan": self.plan.as_json()}, *self.findings.values(), progress]
        if finished:
            records.append({"type": "footer", "cases": self.cases, "seconds": self.seconds})
        write_whole(path, "".join(map(results.line, records)).encode())

    @classmethod
    def read(cls, path: Path) -> State:
        saved = read_results(path)
        if saved.header.get("kind") != "fuzz" or not saved.of_type("progress"):
            raise InputError(str(path), None, "these are not the results of a fuzz campaign")
        progress = saved.of_type("progress")[-1]
        return cls(
            header=saved.header,
            plan=Plan.from_json(saved.header["plan"]),
            **{name: progress[name] for name in _PLAIN_FIELDS},
            rules=Counter(progress["rules"]),
            waived=Counter(progress.get("waived", {})),
            pairs={(one, other) for one, other in progress["pairs"]},
            sightings={
                Signature._make(map(each.pop, Signature._fields)): Sighting(**each)
                for each in progress["sightings"]
            },
            findings={each["id"]: each for each in saved.of_type("finding")},
        )


_PLAIN_FIELDS = (
    "wanted_cases",
    "wanted_seconds",
    "next_shard",
    "cases",
    "through_programs",
    "seconds",
)
