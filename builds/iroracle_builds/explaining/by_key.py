"""What goes wrong with one key: a conflict, a loss, or a result that depends on the order."""

from collections.abc import Iterator, Sequence

from iroracle.flags.model import APPEND, APPEND_UNIQUE, ERROR, MAX, MIN, OVERRIDE, Flag
from iroracle_builds.explaining.differences import differences, shortened
from iroracle_builds.explaining.findings import Finding, Order
from iroracle_builds.explaining.keys import about, behavior_name
from iroracle_builds.explaining.remedies import to_agree, to_match, weight
from iroracle_builds.explaining.survey import Group, Survey, having, names, rows
from iroracle_builds.explaining.trials import (
    TrialLink,
    as_given,
    attempt,
    conditions,
    flag_of,
    in_any_order,
)
from iroracle_grammar.printer import inline
from iroracle_grammar.values import Int

_MOST_COMPARED = 3
_FLAGLESS = (
    "A module with no flag list does not lower Min, although one that only lacks the key does"
    " (deviation min-ignores-flagless-module)."
)


def examine_key(key: str, survey: Survey) -> Iterator[Finding]:
    flags = survey.flags[key]
    if {flag.behavior for flag in flags} in ({APPEND}, {APPEND_UNIQUE}):
        return
    # Grouping takes a pass over the inputs, and each input may have a key of its own.
    if survey.is_undisputed(key) and flags[0].behavior != ERROR and not about(key).kind:
        return
    groups = survey.groups(key)
    if len(groups) > 1:
        yield from _Examination(key, groups, survey).findings()


def _flags(groups: Sequence[Group]) -> list[Flag]:
    return [group.flag for group in groups if group.flag]


class _Examination:
    def __init__(self, key: str, groups: list[Group], survey: Survey) -> None:
        self._key, self._groups, self._dialect = key, groups, survey.dialect
        self._about = about(key)
        self._flags = _flags(groups)
        self._given = as_given(groups, survey)
        self._others = in_any_order(groups, survey.dialect)
        self._trials = [*self._others, self._given]
        self._highest = max(group.level for group in groups)

    def findings(self) -> Iterator[Finding]:
        fails = any(trial.error for trial in self._trials)
        if fails or any(trial.warns for trial in self._trials):
            yield self._conflict(fails)
        if order := self._order():
            yield order
        if lowered := self._lowered():
            yield lowered
        elif self._about.kind == "hardening":
            yield from self._kept()
        elif not fails:
            yield from self._overridden()
        if not lowered and self._about.kind != "hardening":
            yield from self._absent()

    def _conflict(self, fails: bool) -> Finding:
        def holds(groups: Sequence[Group]) -> bool:
            trials = in_any_order(groups, self._dialect) if len(groups) > 1 else []
            return any(trial.error or (trial.warns and not fails) for trial in trials)

        behaviors = {flag.behavior for flag in self._flags}
        values = {flag.value for flag in self._flags}
        rule = next((trial.error for trial in self._trials if trial.error), "flags.merge.warning")
        if rule == "flags.merge.behaviors":
            listed = " against ".join(
                behavior_name(each or 0) for each in sorted(behaviors, key=str)
            )
            message = f"conflicting behaviours, {listed}" + ", with equal values" * (
                len(values) == 1
            )
        else:
            message = "conflicting values"
        if any(trial.crashes for trial in self._trials):
            message += ", on which llvm-link can crash"
        elif self._given.flag:
            message += f"; in this order the result is {shortened(self._given.result)}"
        return Finding(
            kind="conflict",
            severity="error" if fails else "warning",
            rule=rule,
            key=self._key,
            message=message,
            rows=rows(self._key, having(self._groups)),
            differences=tuple(self._differences()),
            conditions=conditions(self._groups, holds),
            notes=(
                self._about.description(),
                self._about.remark,
                self._frontends(behaviors),
                self._what_if() if fails and self._about.kind != "abi" else None,
            ),
            fix=to_agree(self._key, having(self._groups)),
        )

    def _frontends(self, behaviors: set[int | None]) -> str | None:
        if not self._about.about and ERROR in behaviors:
            return (
                "This key is not one that iroracle knows. If the option behind it may differ from"
                " file to file, it cannot be an Error key."
            )
        usual = self._about.behaviors[:3]
        is_news = len(behaviors) > 1 or {behavior_name(b or 0) for b in behaviors} != set(usual)
        return self._about.frontends() if is_news else None

    def _differences(self) -> Iterator[str]:
        ranked = sorted(having(self._groups), key=lambda group: (len(group.inputs), names([group])))
        *minority, (usual, value) = zip(ranked, (f.value for f in _flags(ranked)), strict=True)
        for group, other in minority[:_MOST_COMPARED]:
            sides = f"{names([group])[0]} against {names([usual])[0]}"
            yield from (f"{sides}: {each}" for each in differences(other, value))

    def _what_if(self) -> str | None:
        if len({flag.value for flag in self._flags}) == 1:
            return None
        results = []
        for behavior in (MAX, MIN):
            changed = [
                Group(each.flag and flag_of(behavior, "", each.flag.value), each.has_flags, [])
                for each in self._groups
            ]
            if merged := attempt(changed, self._dialect).flag:
                results.append(f"as {behavior_name(behavior)} it would be {inline(merged.value)}")
        return f"With another behaviour (--what-if): {'; '.join(results)}." if results else None

    def _order(self) -> Finding | None:
        by_result: dict[str, TrialLink] = {}
        for trial in self._others:
            by_result.setdefault(trial.result if trial.flag else "", trial)
        if len(by_result) < 2:
            return None
        return Finding(
            kind="order",
            severity="warning",
            rule="flags.merge.warning" if "" not in by_result else by_result[""].error,
            key=self._key,
            message="the result depends on the link order",
            orders=tuple(
                Order(tuple(names([group])[0] for group in trial.order), trial.result)
                for trial in list(by_result.values())[:2]
            ),
            fix=to_agree(self._key, self._groups),
        )

    def _lowering(self, trials: Sequence[TrialLink], highest: int) -> list[TrialLink]:
        return [t for t in trials if t.flag and t.flag.behavior == MIN and t.level < highest]

    def _lowered(self) -> Finding | None:
        def holds(groups: Sequence[Group]) -> bool:
            if len(groups) < 2:
                return False
            highest = max(group.level for group in groups)
            return bool(self._lowering(in_any_order(groups, self._dialect), highest))

        lowering = self._lowering(self._trials, self._highest)
        if not lowering:
            return None
        lowest = min(trial.level for trial in lowering)
        counts_flagless = self._dialect.strict
        below = [g for g in self._groups if g.level < self._highest]
        is_always = len(lowering) == len(self._trials)
        return Finding(
            kind="lowered",
            severity="error" if self._about.kind == "hardening" else "note",
            rule="flags.merge.min" if all(g.flag for g in below) else "flags.merge.min-absent",
            key=self._key,
            message=f"lowered from {_number(self._highest)} to {_number(lowest)}"
            + " in some link orders" * (not is_always),
            rows=rows(self._key, self._groups),
            blamed=names(group for group in below if group.has_flags or counts_flagless),
            conditions=conditions(self._groups, holds),
            notes=(self._about.description(), self._about.remark),
            fix=self._raising(below),
        )

    def _kept(self) -> Iterator[Finding]:
        lacking = [group for group in self._groups if not group.level]
        kept = next((trial.flag for trial in self._trials if trial.level), None)
        if not (lacking and kept):
            return
        yield Finding(
            kind="kept",
            severity="error",
            rule="flags.merge.min-absent" if kept.behavior == MIN else "flags.merge.union",
            key=self._key,
            message="stays on, although some inputs were built without it",
            rows=rows(self._key, self._groups),
            blamed=names(lacking),
            conditions=conditions(self._groups, lambda some: len({not g.level for g in some}) > 1),
            notes=(
                self._about.description(),
                _FLAGLESS if kept.behavior == MIN else self._truth_table(kept),
                self._about.remark,
                self._about.frontends() if kept.behavior == OVERRIDE else None,
            ),
            fix=self._raising(lacking),
        )

    def _raising(self, lower: Sequence[Group]) -> str:
        highest = max(having(self._groups), key=lambda group: (group.level, weight(group)))
        return to_match(self._key, lower, highest)

    def _overridden(self) -> Iterator[Finding]:
        winner = self._given.flag
        if not winner or winner.behavior != OVERRIDE:
            return
        if losers := [g for g in self._groups if g.flag and g.flag.value != winner.value]:
            yield Finding(
                kind="other",
                severity="warning" if self._about.kind else "note",
                rule="flags.merge.override",
                key=self._key,
                message=f"an Override silently makes it {shortened(inline(winner.value))}",
                rows=rows(self._key, having(self._groups)),
                blamed=names(losers),
                notes=(self._about.description(),),
                fix=to_agree(self._key, having(self._groups)),
            )

    def _absent(self) -> Iterator[Finding]:
        lacking = [group for group in self._groups if not group.flag]
        must_agree = not self._about.about and self._flags[0].behavior == ERROR
        if lacking and (self._about.kind == "abi" or must_agree):
            yield Finding(
                kind="absent",
                severity="note",
                rule="flags.merge.union",
                key=self._key,
                message=f"some inputs lack this {'Error' if must_agree else 'ABI'} key, so nothing"
                " checks that they agree",
                rows=rows(self._key, self._groups),
                blamed=names(lacking),
                notes=(
                    self._about.description(),
                    self._about.remark,
                    self._about.frontends(),
                    self._truth_table(self._flags[0]),
                ),
                fix=f"If they must agree, r{self._raising(lacking)[1:]}",
            )

    def _truth_table(self, flag: Flag) -> str | None:
        behavior = flag.behavior or 0
        one, two = (Group(flag_of(behavior, "", Int(32, n)), True, []) for n in (1, 2))
        pairs = {
            "equal values": one,
            "different ones": two,
            "a value and none": Group(None, True, []),
        }
        cells = []
        for label, other in pairs.items():
            trial = attempt([one, other], self._dialect)
            cells.append(f"{label} {'warn' if trial.warns else 'link' if trial.flag else 'fail'}")
        is_valid = attempt([one], self._dialect).flag
        return f"Under {behavior_name(behavior)}: {', '.join(cells)}." if is_valid else None


def _number(level: int) -> str:
    return shortened(inline(Int(level.bit_length() + 2, level)).partition(" ")[2])
