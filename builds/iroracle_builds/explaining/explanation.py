"""The answer of `explain`, as data. docs/explain.md describes the fields."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from iroracle.dialect import Dialect
from iroracle.flags.model import TARGET_ID_KEY
from iroracle.result import Diagnostic
from iroracle_builds.explaining.diagnosis import Diagnosis
from iroracle_builds.explaining.findings import Finding, Kind
from iroracle_builds.explaining.keys import about, speaking_of
from iroracle_builds.explaining.verdict import RealLink, Verdict
from iroracle_builds.reading.origin import Skipped

MODEL = "every input is linked, in the order given, as llvm-link does"
_WORST_FIRST = ("undefined", "error", "unspecified", "ok")
Json = dict[str, object]


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation:
    dialect: Dialect
    diagnoses: Sequence[Diagnosis]
    skipped: Sequence[Skipped]
    remarks: Sequence[Diagnostic]
    """On how the inputs were read."""
    real_link: RealLink | None = None

    def __repr__(self) -> str:
        return f"<Explanation {self.verdict or self.outcome}>"

    def __str__(self) -> str:
        from iroracle_builds.explaining.wording import as_text

        return as_text(self)

    @property
    def verdict(self) -> Verdict | None:
        """`links`, `fails` or `may-fail`. None if no linker was named."""
        return self.real_link.verdict if self.real_link else None

    @property
    def outcome(self) -> str:
        if self.verdict == "fails":
            return "error"
        outcomes = [each.result.outcome for each in self.diagnoses]
        return min(outcomes, key=_WORST_FIRST.index, default="error")

    @property
    def status(self) -> int:
        """The command's exit status."""
        if not self.diagnoses or any(each.is_fault for each in self.skipped):
            return 2
        findings = (finding for each in self.diagnoses for finding in each.findings)
        is_sound = self.outcome == "ok" and self.verdict in (None, "links")
        return int(not is_sound or any(each.severity == "error" for each in findings))

    def as_json(self) -> Json:
        releases = [set(each.releases) for each in self.diagnoses]
        is_one_link = len(self.diagnoses) == 1
        return {
            "outcome": self.outcome,
            "model": MODEL,
            "flags": list(self.diagnoses[0].result.flags) if is_one_link else [],
            "oldest_release": min(set.intersection(*releases), default=None) if releases else None,
            "conflicts": self._of_kind("conflict"),
            "lowered": self._of_kind("lowered", culprits="by"),
            "kept": self._of_kind("kept", culprits="lacking"),
            "absent": self._of_kind("absent", culprits="lacking"),
            "order_dependent": self._of_kind("order"),
            "upgraded": self._of_kind("upgraded"),
            "invalid": self._of_kind("invalid", culprits="inputs"),
            "unmet": self._of_kind("required", culprits="inputs"),
            "incompatible": self._of_kind("incompatible", culprits="inputs"),
            "other": self._of_kind("other"),
            "links": list(map(_link, self.diagnoses)),
            "skipped": [
                {"input": input, "reason": reason, "damaged": is_fault}
                for input, reason, is_fault in self.skipped
            ],
            "diagnostics": list(map(asdict, self._diagnostics())),
        } | (self.real_link.as_json() if self.real_link else {})

    def _of_kind(self, kind: Kind, culprits: str | None = None) -> list[Json]:
        with speaking_of(self.dialect):
            return [
                _finding(finding, each) | ({culprits: list(finding.culprits)} if culprits else {})
                for each in self.diagnoses
                for finding in each.findings
                if finding.kind == kind
            ]

    def _diagnostics(self) -> list[Diagnostic]:
        found = [
            Diagnostic(
                each.severity,
                each.rule or f"explain.{each.kind}",
                "\n".join([headline(each), *each.advice, each.remedy]),
                each.culprits[0] if each.culprits else None,
                None,
            )
            for diagnosis in self.diagnoses
            for each in diagnosis.findings
        ]
        faults = [
            Diagnostic("error", "explain.input", reason, input, None)
            for input, reason, is_fault in self.skipped
            if is_fault
        ]
        return [*faults, *found, *self.remarks]


def headline(finding: Finding) -> str:
    return finding.message if finding.key is None else f"{finding.key}: {finding.message}"


def _finding(finding: Finding, diagnosis: Diagnosis) -> Json:
    key = about(finding.key)
    return {
        "key": finding.key,
        "severity": finding.severity,
        "message": finding.message,
        "meaning": key.about or None,
        "option": "--offload-arch" if finding.key == TARGET_ID_KEY else key.clang,
        "rustc_option": key.rustc,
        "groups": [row._asdict() | {"inputs": list(row.inputs)} for row in finding.rows],
        "differences": list(finding.differences),
        "orders": [order._asdict() | {"inputs": list(order.inputs)} for order in finding.orders],
        "only_if": list(finding.conditions),
        "notes": finding.advice,
        "link": diagnosis.link.target,
        "rule": finding.rule,
        "effect": finding.effect,
        "pulled_in": [{"input": name, **why._asdict()} for name, why in finding.pulled_in.items()],
        "fix": finding.remedy,
    }


def _link(diagnosis: Diagnosis) -> Json:
    return {
        "target": diagnosis.link.target,
        "target_id": diagnosis.target_id,
        "inputs": [each.name for each in diagnosis.link.inputs],
        "outcome": diagnosis.result.outcome,
        "flags": list(diagnosis.result.flags),
        "deviations": list(diagnosis.result.deviations),
        "releases": list(diagnosis.releases),
        "older_releases": diagnosis.older_releases,
    }
