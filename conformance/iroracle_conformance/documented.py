"""Documented cases, from TOML and to it. docs/formats.md describes the format."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from typing import Any

import tomli_w

from iroracle import InputError, Source
from iroracle.catalogue import RULES
from iroracle.dialect import NEWEST_KNOWN, OLDEST, RELEASES, Dialect, describe
from iroracle.rule import AnyRule
from iroracle_conformance.areas import areas
from iroracle_conformance.case import Case, Expectation, LitChecks
from iroracle_conformance.lit.checks import check_option
from iroracle_conformance.tables import (
    check_format,
    read_choice,
    read_field,
    read_strings,
    refuse_unknown,
)

Known = dict[str, AnyRule]
FORMAT = 1
_CASE_KEYS = {"format", "title", "source", "rules", "command", "releases", "inputs", "expect"}
_CASE_KEYS |= {"lit"}
_EXPECT_KEYS = ("outcome", "errors", "warnings", "message")
_LIT_KEYS = ("with", "paths", "reads", "sorted", "options", "checks")
_FILE_NAME = re.compile(r"\w[-\w.+]{0,99}", re.ASCII)


def read_folder(folder: Traversable, prefix: str, known: Known = RULES) -> Iterator[Case]:
    """Each `.toml` below the folder. Its id is its first rule's area, `prefix` and its path."""
    for each in sorted(folder.iterdir(), key=lambda each: each.name):
        if each.is_dir():
            yield from read_folder(each, f"{prefix}{each.name}/", known)
        elif each.name.lower().endswith(".toml"):
            yield read_case(each, prefix + each.name[: -len(".toml")], known)


def read_case(file: Traversable, name: str, known: Known = RULES) -> Case:
    try:
        return _case(tomllib.loads(file.read_text("utf-8-sig")), name, known)
    except ValueError as error:
        raise InputError(str(file), None, str(error)) from None


def as_toml(case: Case) -> str:
    expect, lit = case.expect, case.lit
    assert expect
    stated = {key: expect.stated(key) for key in (*_EXPECT_KEYS, *dict(expect.parts))}
    table: dict[str, Any] = {
        "title": case.title,
        "source": case.source,
        "rules": case.rules,
        "command": case.command,
        "releases": describe(case.releases),
        "inputs": dict(case.inputs),
        "expect": {key: value for key, value in stated.items() if value is not None},
    }
    if lit:
        values = (lit.proposals, lit.paths, lit.reads, lit.is_sorted, lit.options, lit.checks)
        table["lit"] = {key: each for key, each in zip(_LIT_KEYS, values, strict=True) if each}
    return tomli_w.dumps(table, multiline_strings=True)


def _case(table: dict[str, Any], name: str, known: Known) -> Case:
    check_format(table, FORMAT)
    rules = _rules(table, "rules", known)
    if not rules:
        refuse_unknown(table, _CASE_KEYS)
        raise ValueError("'rules' must name at least one rule")
    area = areas()[known[rules[0]].area]
    keys = _CASE_KEYS
    if area.shorthand and (key := area.shorthand[0]) in table and "inputs" not in table:
        text = area.shorthand[1](read_field(table, key, dict))
        keys, table = keys | {key}, table | {"inputs": {f"{key}.ll": text}}
    refuse_unknown(table, keys)
    inputs = _inputs(read_field(table, "inputs", dict))
    command = read_choice(table, "command", *area.experiments)
    if not inputs or (len(inputs) > 1 and command != "link"):
        raise ValueError("link takes one or more inputs, and any other command one")
    return Case(
        id=f"{area.name}/{name}",
        title=read_field(table, "title", str),
        source=read_field(table, "source", str),
        rules=rules,
        command=command,
        releases=_releases(read_field(table, "releases", str)) if "releases" in table else RELEASES,
        inputs=inputs,
        expect=_expectation(read_field(table, "expect", dict), area.parts, known),
        lit=_lit(read_field(table, "lit", dict), command, inputs) if "lit" in table else None,
    )


def _lit(table: dict[str, Any], command: str, inputs: tuple[Source, ...]) -> LitChecks:
    refuse_unknown(table, set(_LIT_KEYS))
    proposals, paths, reads, options = (
        read_strings(table, key) or () for key in ("with", "paths", "reads", "options")
    )
    Dialect(proposals=frozenset(proposals))
    if command not in ("link", "verify") or len(paths) not in (0, len(inputs)):
        raise ValueError("'lit' is for link and verify, with one of 'paths' for each input")
    if not {"stdout", "stderr"}.issuperset(reads):
        raise ValueError("'reads' lists stderr, stdout or both")
    return LitChecks(
        proposals=proposals,
        paths=paths,
        reads=reads,
        is_sorted="sorted" in table and read_field(table, "sorted", bool),
        options=tuple(map(check_option, options)),
        checks=read_field(table, "checks", str) if "checks" in table else "",
    )


def _expectation(table: dict[str, Any], parts: tuple[str, ...], known: Known) -> Expectation:
    refuse_unknown(table, {*_EXPECT_KEYS, *parts})
    return Expectation(
        outcome=read_choice(table, "outcome", "ok", "error", "unspecified"),
        errors=_rules(table, "errors", known),
        warnings=_rules(table, "warnings", known),
        message=read_field(table, "message", str) if "message" in table else None,
        parts=tuple((part, read_strings(table, part) or ()) for part in parts if part in table),
    )


def _inputs(table: dict[str, Any]) -> tuple[Source, ...]:
    for name in table:
        if not _FILE_NAME.fullmatch(name):
            raise ValueError(f"an input's name is a plain file name, not {name!r}")
    return tuple(Source(name, read_field(table, name, str)) for name in table)


def _releases(text: str) -> range:
    span = re.fullmatch(r"(\d\d)(-(\d\d)?)?", text)
    if not span or int(span[1]) < OLDEST:
        raise ValueError(f"'releases' is like '15', '11-14' or '15-', not {text!r}")
    return range(int(span[1]), int(span[3] or (NEWEST_KNOWN if span[2] else span[1])) + 1)


def _rules(table: dict[str, Any], key: str, known: Known) -> tuple[str, ...] | None:
    ids = read_strings(table, key)
    for id in ids or ():
        if id not in known:
            raise ValueError(
                f"no rule {id!r}; see `iroracle rules`, and give any extension in --with"
            )
    return ids
