"""Asks the oracle what becomes of one key, in the order given and in others."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import NamedTuple

from iroracle.dialect import Dialect
from iroracle.flags.model import ERROR, TARGET_ID_KEY, Flag, FlagModule, find
from iroracle.flags.prediction import predict
from iroracle.flags.upgrade_rules import OBJC_GC
from iroracle_builds.explaining.findings import Condition
from iroracle_builds.explaining.keys import behavior_name
from iroracle_builds.explaining.survey import Group, Survey, among
from iroracle_grammar.printer import inline
from iroracle_grammar.values import Int, Metadata, node

# Under a key of no meaning a flag is not upgraded twice, nor checked against its neighbours.
_PLAIN_KEY = "key"
_KEYS_THAT_MERGE_APART = (OBJC_GC, TARGET_ID_KEY)
_MOST_PERMUTED = 5
_CONFLICT_RULES = ("flags.merge.", "target-id.")


def flag_of(behavior: int, key: str, value: Metadata) -> Flag:
    return Flag(node((Int(32, abs(behavior)), key, value)), behavior, key, value)


_FILLER = flag_of(ERROR, "filler", Int(32, 1))


class TrialLink(NamedTuple):
    order: Sequence[Group]
    flag: Flag | None
    """The merged flag, if the link succeeds."""
    error: str | None
    """The rule by which the modules conflict. One that is invalid by itself is no conflict."""
    crashes: bool
    warns: bool

    @property
    def level(self) -> int:
        return Group(self.flag, True, []).level

    @property
    def result(self) -> str:
        if self.flag:
            return f"{behavior_name(self.flag.behavior or 0)} {inline(self.flag.value)}"
        return "a crash" if self.crashes else "an error"


def attempt(order: Sequence[Group], dialect: Dialect) -> TrialLink:
    key = next((group.flag.key for group in order if group.flag), None)
    key = key if key in _KEYS_THAT_MERGE_APART else _PLAIN_KEY
    prediction = predict("link", [_stand_in(group, str(key)) for group in order], dialect)
    run, module = prediction.run, prediction.facts.module
    causes = [report.rule.id for report in run.reports if report.rule.severity == "error"]
    causes += [remark.rule.id for remark in run.undefined]
    return TrialLink(
        order,
        find(module.flags or (), str(key)) if module and prediction.ending == "ok" else None,
        next((id for id in causes if id.startswith(_CONFLICT_RULES)), None),
        bool(run.undefined),
        any(report.rule.severity == "warning" for report in run.reports),
    )


def _stand_in(group: Group, key: str) -> FlagModule:
    if not group.flag:
        return FlagModule("", (_FILLER,) if group.has_flags else None)
    return FlagModule("", (flag_of(group.flag.behavior or 0, key, group.flag.value), _FILLER))


def as_given(groups: Sequence[Group], survey: Survey) -> TrialLink:
    """Only the first and last input of a group can make a difference."""
    ends = {
        pick(survey.position[each] for each in group.inputs): group
        for group in groups
        for pick in (min, max)
    }
    return attempt([ends[position] for position in sorted(ends)], survey.dialect)


def in_any_order(groups: Sequence[Group], dialect: Dialect) -> list[TrialLink]:
    """The lowest and highest value of each behaviour stand for those between them."""
    by_behavior: dict[object, list[Group]] = {}
    for group in sorted(groups, key=_rank):
        by_behavior.setdefault(group.flag and group.flag.behavior, []).append(group)
    chosen = [
        each for alike in by_behavior.values() for each in dict.fromkeys((alike[0], alike[-1]))
    ]
    if len(chosen) <= _MOST_PERMUTED:
        return [attempt(order, dialect) for order in permutations(chosen)]
    turns = [chosen[start:] + chosen[:start] for start in range(len(chosen))]
    return [attempt(order, dialect) for turn in turns for order in (turn, turn[::-1])]


def _rank(group: Group) -> tuple[int, int, bool, str]:
    behavior = (group.flag and group.flag.behavior) or 0
    return behavior, group.level, group.has_flags, min(each.name for each in group.inputs)


def conditions(
    groups: Sequence[Group], holds: Callable[[Sequence[Group]], bool]
) -> tuple[Condition, ...]:
    """How a real linker may escape what holds when every input is merged."""
    found: list[Condition] = []
    if not holds(among(groups, lambda each: not each.origin.is_member)):
        found.append("archive-member")
    if not holds(among(groups, lambda each: not each.origin.is_thin)):
        is_among_thin = holds(among(groups, lambda each: each.origin.is_thin))
        found.append("thinlto-import" if is_among_thin else "llvm-link-only")
    return tuple(found)
