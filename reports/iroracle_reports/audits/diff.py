"""The pragmas whose fate differs between two audits."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from iroracle_builds.auditing.findings import Audit, Pragma

HEADINGS = {
    "regressions": "No longer honoured",
    "fixes": "Now honoured",
    "changed": "Still not honoured, in another way",
    "added": "Only in the new audit",
    "gone": "Only in the old audit",
}
_KEYS: tuple[Callable[[Pragma], Hashable], ...] = (
    lambda each: (each.file, each.pragma, each.macro, each.source, _functions(each)),
    lambda each: (each.file, each.pragma, each.macro, each.source),
    lambda each: (each.file, each.pragma, each.macro, _functions(each)),
    lambda each: (each.file, each.pragma, each.line),
    lambda each: (each.pragma, each.macro or each.file.rpartition("/")[2], each.source),
    lambda each: each.macro and (each.pragma, each.macro),
)
"""Ways to know a pragma again, the surest first. Lines move, and so do checkouts."""


class Change(NamedTuple):
    old: Pragma | None
    new: Pragma | None

    @property
    def pragma(self) -> Pragma:
        either = self.new or self.old
        assert either
        return either

    @property
    def kind(self) -> str | None:
        old, new = self
        if not old or not new:
            return "added" if new else "gone"
        if old.is_honoured != new.is_honoured:
            return "fixes" if new.is_honoured else "regressions"
        return "changed" if old.status != new.status else None


class AuditDiff:
    def __init__(self, old: Audit, new: Audit) -> None:
        self.old, self.new = old, new
        pairs = sorted(_pairs(old, new), key=lambda each: each.pragma.place)
        self.compared = sum(all(each) for each in pairs)
        self.changes = {kind: [each for each in pairs if each.kind == kind] for kind in HEADINGS}

    @property
    def outcome(self) -> str:
        """A file that no longer compiles may hide a regression."""
        if {each.file for each in self.new.failures} - {each.file for each in self.old.failures}:
            return "incomplete"
        if self.changes["regressions"]:
            return "regressed"
        return "unchecked" if self.old.pragmas and not self.compared else "ok"

    @property
    def answer(self) -> str:
        regressions, fixes = (len(self.changes[each]) for each in ("regressions", "fixes"))
        return (
            f"Pragmas in both audits: {self.compared:,}. No longer honoured: {regressions:,}."
            f" Now honoured: {fixes:,}."
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "compared": self.compared,
            **{kind: list(map(_as_json, changes)) for kind, changes in self.changes.items()},
            "failures": [each._asdict() for each in self.new.failures],
        }


def _as_json(change: Change) -> dict[str, Any]:
    old, new = (each and each.as_json() for each in change)
    return {**change.pragma.place._asdict(), "old": old, "new": new}


def _functions(pragma: Pragma) -> frozenset[str]:
    return frozenset(each.symbol for each in pragma.copies)


def _pairs(old: Audit, new: Audit) -> Iterator[Change]:
    before, after = list(old.pragmas), list(new.pragmas)
    for key in _KEYS:
        waiting: dict[Hashable, list[Pragma]] = defaultdict(list)
        for each in reversed(before):
            waiting[key(each)].append(each)
        unpaired = []
        for each in after:
            if key(each) and waiting[key(each)]:
                yield Change(waiting[key(each)].pop(), each)
            else:
                unpaired.append(each)
        before = sorted((p for left in waiting.values() for p in left), key=lambda p: p.place)
        after = unpaired
    yield from (Change(each, None) for each in before)
    yield from (Change(None, each) for each in after)
