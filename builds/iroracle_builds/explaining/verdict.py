"""What `explain` adds when it answers for a real linker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from iroracle_builds.reading.origin import Reason

Verdict = Literal["links", "fails", "may-fail"]
SCOPE = (
    "The verdict covers module flags, targets, LTO modes and bitcode versions. It does not cover"
    " undefined or duplicate symbols."
)


@dataclass(frozen=True, kw_only=True)
class RealLink:
    verdict: Verdict
    linker: str
    release: int
    program: str | None
    members: Mapping[str, Reason]
    """Those that are pulled in."""
    left_out: Sequence[str]
    """The members with bitcode that are not."""
    merged: Sequence[str]
    thin: Sequence[str]
    unseen: Sequence[str]
    """What keeps the verdict from being `links`, other than a finding."""
    assumptions: Sequence[str]

    @property
    def title(self) -> str:
        return f"{self.linker} {self.release}"

    def as_json(self) -> dict[str, object]:
        return {
            "verdict": self.verdict,
            "model": f"{self.title}. {SCOPE}",
            "linker": {"name": self.linker, "release": self.release, "program": self.program},
            "members": [{"input": name, **why._asdict()} for name, why in self.members.items()],
            "left_out": list(self.left_out),
            "full_lto": list(self.merged),
            "thin_lto": list(self.thin),
            "unseen": list(self.unseen),
            "assumptions": list(self.assumptions),
        }
