"""What the report says of one fuzz campaign."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from iroracle_conformance.stored import Results
from iroracle_fuzz.findings import portable_command


@dataclass(frozen=True)
class Campaign:
    results: Results

    @cached_property
    def progress(self) -> dict[str, Any] | None:
        return next(reversed(self.results.of_type("progress")), None)

    @property
    def cases(self) -> int:
        return int(self.progress["cases"]) if self.progress else 0

    @property
    def sightings(self) -> list[dict[str, Any]]:
        return list(self.progress["sightings"]) if self.progress else []

    @cached_property
    def findings(self) -> list[dict[str, Any]]:
        """Those that no deviation explains come first."""
        return [
            each | {"portable_command": portable_command(each), "cases": self._times(each["id"])}
            for each in sorted(self.results.of_type("finding"), key=lambda f: bool(f["known"]))
        ]

    def _times(self, finding: str) -> int:
        return sum(each["count"] for each in self.sightings if each["finding"] == finding)

    @cached_property
    def reached(self) -> Counter[str]:
        """How many cases reached each rule, at the least.

        A campaign counts the rules that had something to say. Where a tool deviates, the rule that
        it breaks may have had no say, but the case reached it all the same.
        """
        header = self.results.header
        rules = {each["id"] for each in header["rules"]}
        breaks = {each["id"]: each["rules"] for each in header["deviations"]}
        reached: Counter[str] = Counter(self.progress["rules"] if self.progress else {})
        for each in self.sightings:
            for id in rules.intersection([each["cause"], *breaks.get(each["known"], ())]):
                reached[id] = max(reached[id], each["count"])
        return reached
