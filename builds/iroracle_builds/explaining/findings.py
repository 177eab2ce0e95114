"""What a diagnosis consists of."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from iroracle.rule import Severity
from iroracle_builds.explaining.inputs import Input
from iroracle_builds.reading.origin import Reason

Kind = Literal[
    "conflict",
    "lowered",
    "kept",
    "absent",
    "order",
    "upgraded",
    "invalid",
    "required",
    "incompatible",
    "other",
]
Effect = Literal["fails", "may-fail"]
Condition = Literal["archive-member", "thinlto-import", "llvm-link-only"]
CONDITIONS: dict[Condition, str] = {
    "archive-member": "Holds only if the linker pulls in the archive members named.",
    "thinlto-import": "Under ThinLTO, holds only if a function is imported from one side to the"
    " other.",
    "llvm-link-only": "lld never merges a full-LTO module with a ThinLTO one, so this alone does"
    " not stop its link.",
}


class Row(NamedTuple):
    """Inputs that are alike in one respect."""

    behavior: str | None
    value: str | None
    """As LLVM prints it. None if they lack the key."""
    meaning: str | None
    inputs: tuple[str, ...]

    @classmethod
    def of(
        cls,
        inputs: Iterable[Input],
        value: str | None = None,
        meaning: str | None = None,
        behavior: str | None = None,
    ) -> Row:
        return cls(behavior, value, meaning, tuple(sorted(each.name for each in inputs)))


def minority_first(rows: Iterable[Row]) -> tuple[Row, ...]:
    """In an order that does not depend on that of the inputs."""
    return tuple(
        sorted(rows, key=lambda r: (len(r.inputs), r.behavior or "", r.value or "", r.inputs))
    )


class Order(NamedTuple):
    inputs: tuple[str, ...]
    result: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    kind: Kind
    severity: Severity
    """An error fails the run."""
    effect: Effect | None = None
    """On the link of a real linker."""
    rule: str | None = None
    key: str | None = None
    message: str
    rows: tuple[Row, ...] = ()
    blamed: tuple[str, ...] = ()
    """The inputs to look at, if they are not simply the first row."""
    differences: tuple[str, ...] = ()
    orders: tuple[Order, ...] = ()
    conditions: tuple[Condition, ...] = ()
    notes: tuple[str | None, ...] = ()
    pulled_in: Mapping[str, Reason] = field(default_factory=dict)
    """Why each member that is to blame is in the link."""
    fix: str | None = None

    @property
    def culprits(self) -> tuple[str, ...]:
        return self.blamed or (self.rows[0].inputs if self.rows else ())

    @property
    def remedy(self) -> str:
        """What to do."""
        if self.fix or self.severity == "note" or not self.culprits:
            return self.fix or "Nothing needs rebuilding for this alone."
        return f"Rebuild {self.culprits[0]} with the compiler and options of the other inputs."

    @property
    def advice(self) -> list[str]:
        return [*filter(None, self.notes), *(CONDITIONS[each] for each in self.conditions)]
