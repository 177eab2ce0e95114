"""Turns each declaration of an extension into rules on the points of the flags.

Each raises Misuse for a declaration that is wrong.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from iroracle.dialect import RELEASES
from iroracle.extending.calling import Function, Merged
from iroracle.extending.model import Behavior, Extension, Key, Values
from iroracle.extending.plain import NOUNS, is_of
from iroracle.flags import points
from iroracle.flags.destination import Destination
from iroracle.flags.entries import Entries
from iroracle.flags.merge_rules import about
from iroracle.flags.model import DESTINATION, NAMES, REQUIRE, Flag, FlagModule, Operands
from iroracle.flags.specialised import entries
from iroracle.rule import DEVIATIONS, RULES, AnyPoint, AnyRule, Complaint, Origin, Rule
from iroracle_grammar.values import Int, node

_NAME = re.compile(r"[A-Za-z][-\w]{0,39}", re.ASCII)
_VALUE_WORDS = tuple(f"flags.verify.{each}-value" for each in ("max", "min", "append"))
_MERGE_WORDS = ("flags.merge.error", "flags.merge.warning", "flags.merge.override-conflict")


class Misuse(Exception):
    pass


def stock(catalogue: dict[str, Any], id: object, noun: str) -> Any:
    if isinstance(id, str) and id in catalogue:
        return catalogue[id]
    close = "".join(f"; did you mean {c}?" for c in get_close_matches(str(id), catalogue, n=1))
    raise Misuse(f"there is no {noun} {id!r}{close}")


def add_behavior(
    extension: Extension, function: Function, number: int, name: str, values: Values
) -> None:
    if type(number) is not int or not 0 < number < 2**31:
        raise Misuse(f"a behaviour's number is an int from 9 to {2**31 - 1}, not {number!r}")
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise Misuse(f"a behaviour's name is one word, such as 'Or', not {name!r}")
    for other, taken in (NAMES | {each.number: each.name for each in extension.behaviors}).items():
        if number == other or name.lower() == taken.lower():
            what = f"number {number}" if number == other else f"name {name}"
            raise Misuse(f"the {what} is in use, by {taken}")
    id, kind = f"flags.merge.{name.lower()}", values.type
    extension.behaviors.append(Behavior(number, name, values, id, function.line))

    def has_type(flag: Flag, _release: int) -> Complaint | None:
        if is_of(flag.value, kind):
            return None
        message = f"invalid value for '{name.lower()}' module flag (expected {NOUNS[kind]})"
        return Complaint(message, (flag.value,))

    def merge(first: Flag, second: Flag, _release: int) -> Merged | None:
        is_sound = is_of(first.value, kind) and is_of(second.value, kind)
        return function.merge(kind, first.value, second.value) if is_sound else None

    checking = _rule(extension, function, f"flags.verify.{name.lower()}-value", has_type)
    summary = f"The value of a flag of behaviour {name} ({number}) is {_article(kind)}."
    on = (points.flag_value(number),)
    _add(extension, replace(checking, summary=summary, on=on, borrows=_VALUE_WORDS))
    merging = replace(_rule(extension, function, id, merge), on=(points.merging(number),))
    merging.summary = function.summary or f"The behaviour {name}."
    for each in _merge_rules(extension, merging, "result", _as_flag):
        _add(extension, each)


def add_key(
    extension: Extension, function: Function, key: Key, *, in_all_or_none: bool = False
) -> None:
    names = NAMES | {each.number: each.name for each in extension.behaviors}
    allowed = " or ".join(f"'{names[each]}'" for each in key.behaviors)

    def is_valid(flag: Flag, _module: FlagModule) -> Complaint | None:
        if flag.behavior == REQUIRE:
            return None
        if key.behaviors and flag.behavior not in key.behaviors:
            return Complaint(f"'{key.name}' module flag must use {allowed} merge behavior")
        if not is_of(flag.value, key.values.type):
            expected = NOUNS[key.values.type]
            return Complaint(f"invalid value for '{key.name}' module flag (expected {expected})")
        said = function.complaint(flag.value)
        return Complaint(said) if said else None

    def is_everywhere(first: Destination, second: FlagModule) -> Complaint | None:
        has = any(each.key == key.name and each.behavior != REQUIRE for each in second.flags or ())
        if has == (key.name in first.positions):
            return None
        return about(key.name, f"it is missing from '{DESTINATION if has else second.file}'")

    extension.keys.append(key)
    rule = _rule(extension, function, key.rule, is_valid)
    summary = function.summary or f"The value of `{key.name}` is valid."
    on = (points.flag_with_key(key.name),)
    _add(extension, replace(rule, summary=summary, on=on, borrows=_VALUE_WORDS))
    if in_all_or_none:
        id = f"{key.rule.replace('.verify.', '.merge.', 1)}.presence"
        summary = f"Every module of a link has `{key.name}`, or none has."
        rule = _rule(extension, function, id, is_everywhere)
        _add(extension, replace(rule, summary=summary, on=(points.joining,)))


def behavior_numbers(extension: Extension, given: Sequence[object]) -> tuple[int, ...]:
    names = NAMES | {each.number: each.name for each in extension.behaviors}
    usable = {name: number for number, name in names.items() if number > 0 and number != REQUIRE}
    for each in given:
        if each not in [*usable, *usable.values()]:
            raise Misuse(f"no behaviour {each!r} so far: choose from {', '.join(usable)}")
    return tuple(number for name, number in usable.items() if name in given or number in given)


def replace_rule(extension: Extension, function: Function, old: AnyRule, of: type | None) -> None:
    point = old.on[0].narrows if old.area == "flags" and not old.proposal else None
    new = replace(_rule(extension, function, old.id, old.function), on=old.on)
    new.summary, new.releases = function.summary or old.summary, old.releases

    def integers(first: Int, second: Int) -> Merged:
        return function.merge(int, first, second)

    def lists(first: Entries, second: Operands) -> Merged:
        return function.merge(list, node(first), node(second))

    def differing(first: Flag, second: Flag, release: int) -> Merged | None:
        if first.value == second.value:
            return None
        if not of or (is_of(first.value, of) and is_of(second.value, of)):
            return function.merge(of, first.value, second.value)
        why = old.function(first, second, release).message.removeprefix(
            about(first.key, "").message
        )
        return Merged(refusal=why) if old.severity == "error" else Merged(first.value, warning=why)

    def lacked(value: Int, _absence: object) -> Int:
        return function.value(value)

    def checked(flag: Flag, context: object) -> Any:
        if of and not is_of(flag.value, of):
            return old.function(flag, context)
        said = function.complaint(flag.value)
        # A deviation may look at the operand that is at fault.
        return Complaint(said, (flag.value,)) if said else None

    merges: dict[AnyPoint | None, tuple[Callable[..., Any], str, Callable[..., Any]]] = {
        points.merging_integers: (integers, "result", lambda value, *_: value),
        points.merging_lists: (lists, "result", _as_entries),
        points.merging: (differing, "conflict" if old.severity == "error" else "warning", _as_flag),
    }
    if point in merges:
        new.function, role, result = merges[point]
        rules = _merge_rules(extension, new, role, result)
    elif point is points.lacking_flag:
        rules = [replace(new, function=lacked)]
    elif point in (points.flag_value, points.flag_with_key):
        rules = [replace(new, function=checked, origin=old.origin)]
    else:
        raise Misuse(f"{old.id} is not about plain values, so it can be dropped but not replaced")
    for each in rules:
        _add(extension, each, replaces=each.id == old.id)


def drop_rule(extension: Extension, old: AnyRule, line: int | None) -> None:
    dropped = replace(
        old,
        summary=f"Dropped: {old.summary}",
        source=f"{extension.file}:{line}",
        function=lambda *_: None,
        extension=extension.file,
    )
    _add(extension, dropped, replaces=True)
    extension.fixed |= {id for id, each in DEVIATIONS.items() if each.rules == (old,)}


def _merge_rules(
    extension: Extension, merging: AnyRule, own_role: str, result: Callable[..., Any]
) -> list[AnyRule]:
    """A rule has one kind of answer, so a function that may also refuse or warn makes three."""

    def saying(part: str) -> Callable[..., Complaint | None]:
        def complain(*arguments: Any) -> Complaint | None:
            if (why := getattr(merging.function(*arguments), part, None)) is None:
                return None
            first = arguments[0]
            return about(first.key, why) if isinstance(first, Flag) else Complaint(why)

        return complain

    def merge(*arguments: Any) -> Any:
        merged = merging.function(*arguments)
        return merged and result(merged.value, *arguments)

    roles = {
        "conflict": (saying("refusal"), "Refuse", "The pairs that `{}` refuses."),
        "warning": (saying("warning"), "Warn", "The pairs that `{}` warns of."),
        "result": (merge, "", "The value that `{}` leaves."),
    }
    return [
        replace(
            merging,
            id=merging.id if role == own_role else f"{merging.id}.{role}",
            summary=merging.summary if role == own_role else summary.format(merging.id),
            severity="warning" if role == "warning" else "error",
            function=function,
            origin=Origin(extension.file, turn),
            borrows=_MERGE_WORDS,
        )
        for turn, (role, (function, needed_word, summary)) in enumerate(roles.items())
        # A rule that could never apply would stand in every report as untested.
        if role == own_role or re.search(rf"\b{needed_word}\b", extension.text)
    ]


def _as_flag(value: Any, first: Flag, second: Flag, _release: int) -> Flag:
    if value == first.value:
        return first
    return first.with_value(value)._replace(file=second.file, line=second.line)


def _as_entries(value: Any, first: Entries, _second: Operands) -> Entries:
    merged, count = entries(value, RELEASES[-1]), len(first)
    return first + merged[count:] if merged[:count] == tuple(first) else Entries(merged)


def _rule(extension: Extension, stated: Function, id: str, function: Callable[..., Any]) -> AnyRule:
    scope = f"{extension.file}:{stated.line}", RELEASES, None
    origin = Origin(extension.file, len(extension.rules))
    return Rule(id, "", *scope, "error", None, function, (), origin, extension=extension.file)


def _add(extension: Extension, rule: AnyRule, *, replaces: bool = False) -> None:
    if rule.id in extension.rules:
        raise Misuse(f"the rule {rule.id} is already declared at {extension.rules[rule.id].source}")
    if rule.id in RULES and not replaces:
        raise Misuse(f"{rule.id} is a stock rule: use @replace or drop to change it")
    extension.rules[rule.id] = rule


def _article(kind: type) -> str:
    return {int: "an integer", str: "a string", list: "a list"}[kind]
