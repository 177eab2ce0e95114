"""What changed between two runs, case by case, grouped by the likeliest cause."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from iroracle.catalogue import AREAS
from iroracle_conformance.messages import Message, read_messages
from iroracle_conformance.results import Behavior, CaseRecord, File, Verdict
from iroracle_reports.overview import is_erratic
from iroracle_reports.runs import Run, catalogue, releases_of

Kind = Literal[
    "regressions", "fixes", "waived", "changed", "wording", "rejudged", "unchecked", "checked"
]
HEADINGS: dict[Kind, str] = {
    "regressions": "Regressions",
    "fixes": "Fixes",
    "waived": "Waived",
    "changed": "Changed behaviour",
    "wording": "Wording only",
    "rejudged": "The same behaviour, under other rules",
    "unchecked": "No longer checked",
    "checked": "Newly checked",
}
_TRIPLE = re.compile(r"\Atarget triple = .*\n+")
_FILE_PLACE = re.compile(r"^\S*?(?=\w+\.ll:\d+:\d+)|^\S+: (?=\w+\.ll: )")


class Change(NamedTuple):
    """A side is None if it lacks the case."""

    kind: Kind
    id: str
    old: CaseRecord | None
    new: CaseRecord | None
    causes: tuple[str, ...]
    """Deviations, rules or reasons that could be behind it."""


class Group(NamedTuple):
    cause: str
    remark: str
    """Such as `new in 15`."""
    summary: str
    changes: list[Change]
    """The simplest first."""


@dataclass(frozen=True)
class Diff:
    old: Run
    new: Run

    @property
    def incomplete(self) -> list[Run]:
        return [each for each in (self.old, self.new) if each.standing == "incomplete"]

    @cached_property
    def compared(self) -> int:
        ran = (
            {each["id"] for each in run.cases if "actual" in each} for run in (self.old, self.new)
        )
        return len(set.intersection(*ran))

    @property
    def outcome(self) -> str:
        if self.incomplete:
            return "incomplete"
        if self.groups["regressions"]:
            return "regressed"
        return "ok" if self.compared else "unchecked"

    @cached_property
    def groups(self) -> dict[Kind, list[Group]]:
        changes = list(self._changes())
        return {kind: self._grouped([c for c in changes if c.kind == kind]) for kind in HEADINGS}

    @property
    def counts(self) -> dict[Kind, int]:
        return {k: sum(len(each.changes) for each in groups) for k, groups in self.groups.items()}

    def as_json(self) -> dict[str, Any]:
        sides = {
            name: {
                **run.toolchain,
                "complete": run.standing != "incomplete",
                "not_run": run.not_run,
            }
            for name, run in (("old", self.old), ("new", self.new))
        }
        listed = {
            kind: [
                {"cause": cause, "summary": summary, "cases": list(map(_as_json, changes))}
                for cause, _, summary, changes in groups
            ]
            for kind, groups in self.groups.items()
        }
        return {
            "outcome": self.outcome,
            **sides,
            "compared": self.compared,
            "counts": self.counts,
            **{str(kind): groups for kind, groups in listed.items()},
        }

    @cached_property
    def _catalogue(self) -> dict[str, dict[str, Any]]:
        files = (self.old.results, self.new.results)
        return catalogue(files, "rules") | catalogue(files, "deviations")

    def _changes(self) -> Iterator[Change]:
        olds, news = ({each["id"]: each for each in run.cases} for run in (self.old, self.new))
        for id in {**olds, **news}:
            old, new = olds.get(id), news.get(id)
            ran = [bool(each and "actual" in each) for each in (old, new)]
            if old and new and all(ran) and old["inputs"] == new["inputs"]:
                if kind := _kind(old, new):
                    yield Change(kind, id, old, new, self._causes(kind, old, new))
            elif new and _standing(new) == _FAILING:
                yield Change("regressions", id, old, new, tuple(new["rules"]) or (id,))
            elif new and "waiver" in new:
                yield Change("waived", id, old, new, (new["waiver"]["reason"],))
            elif all(ran):
                yield Change("unchecked", id, old, new, ("the case's inputs have changed",))
            elif any(ran):
                idle = new if ran[0] else old
                why = idle["reason"] if idle else "the other run does not have the case"
                yield Change("unchecked" if ran[0] else "checked", id, old, new, (why,))

    def _causes(self, kind: Kind, old: CaseRecord, new: CaseRecord) -> tuple[str, ...]:
        if kind == "waived":
            return (new["waiver"]["reason"],)
        worse, better = (old, new) if kind == "fixes" else (new, old)
        deviations = sorted(_shown(worse) - _shown(better))
        if kind in ("regressions", "fixes"):
            return tuple(deviations or worse["rules"] or [new["id"]])
        rules = sorted({*old["rules"], *new["rules"]})
        said = {id for each in _messages(new["actual"]) for id in each.rules}
        shared = set(old["rules"]) & set(new["rules"])
        # Where one side refuses, the rules that it never reached are not to blame.
        refusing = [each for each in (old, new) if each["actual"]["outcome"] != "ok"]
        own = {id for each in refusing or (old, new) for id in each["rules"]}
        candidates = (
            [id for id in rules if id in said and kind == "wording"],
            [id for id in rules if self._remark(id) and kind == "changed"],
            sorted(_shown(old) | _shown(new)) if kind != "wording" else [],
            sorted(own - shared),
            sorted(shared),
            rules,
        )
        return tuple(next(filter(None, candidates), [new["area"]]))

    def _remark(self, id: str) -> str:
        entry = self._catalogue.get(id)
        if not entry or self.old.has(entry) == self.new.has(entry):
            return ""
        releases = releases_of(entry)
        if self.new.toolchain["release"] > self.old.toolchain["release"]:
            return f"new in {releases[0]}" if self.new.has(entry) else f"gone in {releases[-1] + 1}"
        return f"only until {releases[-1]}" if self.new.has(entry) else f"only from {releases[0]}"

    def _grouped(self, changes: list[Change]) -> list[Group]:
        """Each cause in turn takes the changes that are left, the one with the most first."""
        having: dict[str, list[Change]] = defaultdict(list)
        for change in changes:
            for cause in change.causes:
                having[cause].append(change)
        queue = sorted((-len(each), cause) for cause, each in having.items())
        taken: set[str] = set()
        groups = []
        while queue:
            size, cause = heapq.heappop(queue)
            left = having[cause] = [each for each in having[cause] if each.id not in taken]
            if len(left) == -size:
                taken.update(each.id for each in left)
                summary = self._catalogue.get(cause, {}).get("summary", "")
                groups.append(Group(cause, self._remark(cause), summary, sorted(left, key=_size)))
            elif left:
                heapq.heappush(queue, (-len(left), cause))
        return groups


_SOUND, _DEVIATING, _FAILING = range(3)


def _standing(case: CaseRecord) -> int:
    if case["verdict"] == Verdict.XFAIL:
        return _DEVIATING
    return _FAILING if Verdict(case["verdict"]).fails(strict=False) else _SOUND


def _shown(case: CaseRecord) -> set[str]:
    return set(case["deviations"]) if case["verdict"] == Verdict.XFAIL else set()


def _kind(old: CaseRecord, new: CaseRecord) -> Kind | None:
    before, after = _standing(old), _standing(new)
    if is_erratic(old) and is_erratic(new) and _FAILING not in (before, after):
        # Two runs of one build may differ here.
        return None
    # Results from before there were routes came from LLVM's tools or from llvmlite.
    is_same_route = not {old.get("route"), new.get("route")} & {"lld", "clang"} or (
        old.get("route") == new.get("route")
    )
    sides = [each["actual"] for each in (old, new)]
    if not is_same_route:
        sides = [_without_route(each, old["inputs"]) for each in sides]
    is_same = _has_same_effect(*sides)
    if not is_same_route and _FAILING not in (before, after) and is_same:
        return None
    if "waiver" in new and not (is_same and "waiver" in old):
        return "waived"
    if "waiver" in old and old["waiver"]["verdict"] != Verdict.XFAIL and not is_same:
        return "regressions" if after == _FAILING else "fixes"
    if before != after and is_same and _FAILING not in (before, after):
        return "rejudged"
    if before != after:
        return "regressions" if after > before else "fixes"
    if not is_same:
        if _shown(new) - _shown(old):
            return "regressions"
        return "fixes" if _shown(old) - _shown(new) else "changed"
    return "wording" if _words(old["actual"]) != _words(new["actual"]) else None


def _without_route(behavior: Behavior, inputs: list[File]) -> Behavior:
    """lld and clang are given a triple where a case has none."""
    if any("target triple" in each["text"] for each in inputs):
        return behavior
    return {**behavior, "ir": _TRIPLE.sub("", behavior["ir"])}


def _has_same_effect(old: Behavior, new: Behavior) -> bool:
    if (old["outcome"], old["ir"]) != (new["outcome"], new["ir"]):
        return False
    before, after = _messages(old), _messages(new)
    warnings = [[each for each in side if each.severity == "warning"] for side in (before, after)]
    if len(warnings[0]) != len(warnings[1]):
        return False
    # A message in unknown words may be that of any rule.
    if not all(each.rules for each in (*before, *after)) or not (before and after):
        return True
    return len(before) == len(after) and all(
        one.rules & other.rules for one, other in zip(before, after, strict=True)
    )


def _messages(behavior: Behavior) -> list[Message]:
    """The diagnostics, without chatter, remarks and stack dumps."""
    if behavior["outcome"] not in ("ok", "error"):
        return []
    messages = read_messages(behavior["stderr"], AREAS)
    marked = [each for each in messages if each.rules or each.is_marked]
    return marked or list(messages[:1] if behavior["outcome"] == "error" else ())


def _words(behavior: Behavior) -> list[str]:
    return [_FILE_PLACE.sub("", each.text) for each in _messages(behavior)]


def _size(change: Change) -> tuple[bool, int]:
    """A deviation's own reproducer, or else the shortest case, is the best example."""
    case = change.new or change.old
    assert case
    is_reproducer = change.id.rpartition("/")[2] in change.causes
    return not is_reproducer, sum(len(each["text"]) for each in case["inputs"])


def _as_json(change: Change) -> dict[str, Any]:
    def side(case: CaseRecord | None) -> dict[str, Any] | None:
        return case and {key: case.get(key) for key in ("verdict", "actual", "waiver")}

    return {"id": change.id, "old": side(change.old), "new": side(change.new)}
