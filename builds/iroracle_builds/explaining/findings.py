"""What a diagnosis consists of."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from iroracle.rule import Severity
from iroracle_builds.explaining.inputs import Input

Kind = Literal[
    "conflict", "lowered", "kept", "absent", "order", "upgraded", "invalid", "required", "other"
]
Condition = Literal["archive-member", "thinlto-import", "llvm-link-only"]
CONDITIONS: dict[Condition, str] = {
    "archive-member": "Holds only if the linker pulls in the archive members named.",
    "thinlto-import": "Under ThinLTO, holds only if a function is imported from one side to the"
    " other.",
    "llvm-link-only": "lld never merges a full-LTO module with a ThinLTO one, so it links these as"
    " they are.",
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

    @property
    def culprits(self) -> tuple[str, ...]:
        return self.blamed or (self.rows[0].inputs if self.rows else ())

    @property
    def advice(self) -> list[str]:
        return [*filter(None, self.notes), *(CONDITIONS[each] for each in self.conditions)]
