"""Requirements: those that the inputs state as Require flags, and those that the user states."""

import difflib
from collections.abc import Iterator, Sequence

from iroracle.flags.model import MIN, REQUIRE, Flag
from iroracle_builds.explaining.findings import Finding, Row
from iroracle_builds.explaining.inputs import Input
from iroracle_builds.explaining.keys import about
from iroracle_builds.explaining.remedies import listed, to_match
from iroracle_builds.explaining.survey import Group, Survey, having, names, rows
from iroracle_builds.explaining.trials import as_given, flag_of
from iroracle_grammar.printer import inline
from iroracle_grammar.values import Int, Metadata, Node


def unmet_requires(survey: Survey) -> Iterator[Finding]:
    wanted: dict[tuple[str, Metadata], list[Input]] = {}
    for shape in survey.shapes:
        values = (flag.value for flag in shape.loaded.flags or () if flag.behavior == REQUIRE)
        for pair in dict.fromkeys(each.operands for each in values if isinstance(each, Node)):
            if len(pair) == 2 and isinstance(pair[0], str):
                wanted.setdefault((pair[0], pair[1]), []).extend(shape.inputs)
    results: dict[str, tuple[list[Group], Flag | None]] = {}
    for (key, value), inputs in wanted.items():
        if survey.is_undisputed(key) and survey.flags[key][0].value == value:
            continue
        if key not in results:
            groups = survey.groups(key)
            results[key] = groups, as_given(groups, survey).flag
        groups, merged = results[key]
        if merged.value == value if merged else having(groups):
            continue
        yield Finding(
            kind="conflict",
            severity="error",
            rule="flags.merge.require",
            key=key,
            message=f"required to be {inline(value)}, but the link "
            + (f"makes it {inline(merged.value)}" if merged else "lacks it"),
            rows=(Row.of(inputs, inline(value), behavior="Require"), *rows(key, groups)),
            notes=(about(key).description(),),
            fix=_to_meet(key, groups, value, inputs),
        )


def _to_meet(key: str, groups: list[Group], value: Metadata, requiring: list[Input]) -> str:
    if odd := [group for group in groups if group.flag and group.flag.value != value]:
        return to_match(key, odd, Group(flag_of(REQUIRE, key, value), True, requiring))
    files = listed(each.name for each in requiring)
    return f"Add the input that sets {key}, or rebuild {files} so that it is not required."


def unmet_by_inputs(requirement: str, survey: Survey) -> Iterator[Finding]:
    """Every input has the key, with the value if one is given, and otherwise not switched off."""
    key, is_given, value = (part.strip() for part in requirement.partition("="))
    met = {
        each
        for as_written in (False, True)
        for group in survey.groups(key, as_written=as_written)
        if group.flag and (_matches(key, group.flag, value) if is_given else _is_on(key, group))
        for each in group.inputs
    }
    if len(met) == len(survey.inputs):
        return
    groups = survey.groups(key)
    failing = names([Group(None, True, [each for each in survey.inputs if each not in met])])
    close = [] if having(groups) else difflib.get_close_matches(key, survey.keys, n=1)
    yield Finding(
        kind="required",
        severity="error",
        key=key,
        message=f"--require {requirement} is not met by {_count(len(survey.inputs) - len(met))}",
        rows=rows(key, groups),
        blamed=failing,
        notes=(about(key).description(), *(f"Did you mean '{each}'?" for each in close)),
        fix=f"Rebuild {listed(failing)} with {about(key).clang or 'the option that sets it'}"
        + f", so that it is {value}" * bool(is_given)
        + ".",
    )


def _count(number: int) -> str:
    return f"{number} input" + "s" * (number != 1)


def _is_on(key: str, group: Group) -> bool:
    is_switch = about(key).kind == "hardening" or bool(group.flag and group.flag.behavior == MIN)
    return bool(group.level) or not is_switch


def _matches(key: str, flag: Flag, text: str) -> bool:
    value = flag.value
    spellings: Sequence[object] = [inline(value), value, *about(key).words(value)[:1]]
    if isinstance(value, Int):
        spellings = [
            *spellings,
            inline(value).partition(" ")[2],
            value.width == 1 and str(value.bits),
        ]
    return text in spellings
