"""What an audit finds, as users and stored results see it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

FORMAT = 1
Status = Literal[
    "lost",
    "unattached",
    "invalid",
    "refused",
    "other-factor",
    "not-attempted",
    "unknown",
    "removed",
    "honoured",
]
STATUSES: dict[Status, str] = {
    "lost": "The hint was lost before its pass could act on it.",
    "unattached": "clang did not put the hint on the loop.",
    "invalid": "The pass ignores the value that was asked for.",
    "refused": "The pass saw the hint and did not follow it.",
    "other-factor": "The loop was transformed, but with another factor.",
    "not-attempted": "The pass does not run on this loop.",
    "unknown": "Neither the final IR nor a remark shows what happened.",
    "removed": "The loop was gone before the hint's pass ran.",
    "honoured": "The final IR or a remark shows that it was done.",
}
"""The worst comes first."""
_RANKS = {status: rank for rank, status in enumerate(STATUSES)}


class Fate(NamedTuple):
    status: Status
    pass_name: str | None
    reason: str
    advice: str = ""


def rank(status: Status) -> int:
    return _RANKS[status]


def together(fates: Iterable[Fate]) -> Fate:
    """The fate of several requests, in the order of their passes. The first failure is the cause
    of the later ones, so it gives the status."""
    all_fates = list(fates)
    failed = [each for each in all_fates if each.status != "honoured"]
    first = (failed or all_fates)[0]
    return first._replace(reason="; ".join(dict.fromkeys(each.reason for each in all_fates)))


class Place(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Copy:
    """One instance of a pragma's loop: in a function, a template's instance or a macro's use."""

    function: str
    symbol: str
    unit: str
    """The source file that was compiled."""
    line: int
    """Of the loop."""
    status: Status
    pass_name: str | None
    reason: str
    advice: str


@dataclass(frozen=True)
class Pragma:
    """Its status, pass, reason and advice are those of its worst copy."""

    file: str
    line: int
    column: int
    pragma: str
    """As the preprocessor gave it, without `#pragma`."""
    macro: str | None
    """The macro that holds both the pragma and its loop."""
    source: tuple[str, ...]
    """A few lines, of which the first is `line`."""
    status: Status
    pass_name: str | None
    reason: str
    advice: str
    copies: tuple[Copy, ...]

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.column)

    @property
    def name(self) -> str:
        is_attribute = self.pragma.startswith("opencl_")
        return self.pragma if is_attribute else f"#pragma {self.pragma}"

    @property
    def fate(self) -> str:
        """Such as `refused [loop-vectorize]: not vectorized: ...`."""
        return _fate_text(self)

    @property
    def copies_by_fate(self) -> dict[str, list[str]]:
        """Where the copies are that had each fate."""
        places: dict[str, list[str]] = {}
        for each in self.copies:
            at = f" at line {each.line}" if self.macro else ""
            places.setdefault(_fate_text(each), []).append(each.function + at)
        return places

    @property
    def is_honoured(self) -> bool:
        return self.status == "honoured"

    def as_json(self) -> dict[str, Any]:
        return asdict(self, dict_factory=_with_json_names)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Pragma:
        copies = tuple(Copy(**_fields(Copy, each)) for each in stored["copies"])
        fields = _fields(cls, stored)
        fields.update(source=tuple(stored["source"]), copies=copies)
        return cls(**fields)


def _fate_text(it: Copy | Pragma) -> str:
    return it.status + (f" [{it.pass_name}]" if it.pass_name else "") + f": {it.reason}"


def _with_json_names(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """`pass` is a keyword of Python's."""
    return {
        name.removesuffix("_name"): list(value) if isinstance(value, tuple) else value
        for name, value in fields
    }


def _fields(kind: type[Copy | Pragma], stored: Mapping[str, Any]) -> dict[str, Any]:
    return {name: stored[name.removesuffix("_name")] for name in kind.__dataclass_fields__}


class Failure(NamedTuple):
    """A file that could not be audited."""

    file: str
    message: str


@dataclass(frozen=True)
class Audit:
    pragmas: tuple[Pragma, ...]
    unused: tuple[Place, ...]
    """The pragmas on loops that no compile made code for, as in a template that nothing uses."""
    failures: tuple[Failure, ...]
    notes: tuple[str, ...]
    compilers: tuple[str, ...]
    files: int
    """How many compile commands were audited, or failed."""

    @property
    def outcome(self) -> Literal["ok", "not-honoured", "error"]:
        if self.failures:
            return "error"
        return "ok" if all(each.is_honoured for each in self.pragmas) else "not-honoured"

    @property
    def counts(self) -> dict[Status, int]:
        counts = Counter(each.status for each in self.pragmas)
        return {status: counts[status] for status in reversed(STATUSES) if counts[status]}

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "outcome": self.outcome,
            "counts": self.counts,
            "pragmas": [each.as_json() for each in self.pragmas],
            "unused": [each._asdict() for each in self.unused],
            "failures": [each._asdict() for each in self.failures],
            "notes": list(self.notes),
            "compilers": list(self.compilers),
            "files": self.files,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Audit:
        return cls(
            tuple(map(Pragma.from_json, stored["pragmas"])),
            tuple(Place(each["file"], each["line"], each["column"]) for each in stored["unused"]),
            tuple(Failure(each["file"], each["message"]) for each in stored["failures"]),
            tuple(stored["notes"]),
            tuple(stored["compilers"]),
            stored["files"],
        )
