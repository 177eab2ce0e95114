"""Holds the oracle to the CHECK lines of a case that came from a lit test."""

import re
from dataclasses import replace
from typing import NamedTuple

from iroracle import Result, Source
from iroracle.api import link_in, verify_in
from iroracle.dialect import Dialect
from iroracle_conformance.case import Case, LitChecks
from iroracle_toolchains.file_check import FileCheck, default_file_check

_PLAIN_OPTION = re.compile(
    r"--(allow-empty|match-full-lines|strict-whitespace|ignore-case|enable-var-scope"
    r"|allow-unused-prefixes|allow-deprecated-dag-overlap|(check-prefixes|implicit-check-not)=.*)"
    r"|-D.+"
)


class Mismatch(NamedTuple):
    why: str
    directive: str | None
    """The one that fails. None if the outcome is another."""


def check_option(option: str) -> str:
    """A case must not make FileCheck read or write other files."""
    if not _PLAIN_OPTION.fullmatch(option):
        raise ValueError(f"FileCheck's option {option} is not supported")
    return option


def answer(case: Case, dialect: Dialect) -> Result:
    """As built, since that is what a lit test describes."""
    assert case.lit
    paths = case.lit.paths or [each.name for each in case.inputs]
    inputs = [Source(path, each.text) for path, each in zip(paths, case.inputs, strict=True)]
    dialect = replace(dialect, strict=False)
    return link_in(inputs, dialect) if case.command == "link" else verify_in(inputs[0], dialect)


def mismatch(case: Case, result: Result, file_check: FileCheck | None = None) -> Mismatch | None:
    assert case.lit
    assert case.expect
    said = [each for each in result.diagnostics if each.severity != "note"]
    if result.outcome != case.expect.outcome:
        cause = "".join(f": {each.message.splitlines()[0]}" for each in said[:1])
        return Mismatch(f"the outcome is {result.outcome}, not {case.expect.outcome}{cause}", None)
    stderr = "".join(f"{each.severity}: {each.message}\n" for each in said)
    failure = failing_check(case.lit, file_check, stdout=result.ir, stderr=stderr)
    return Mismatch(f"its output does not pass `{failure}`", failure) if failure else None


def failing_check(
    lit: LitChecks, file_check: FileCheck | None = None, **streams: str
) -> str | None:
    if not lit.checks:
        return None
    lines = "".join(streams[each] for each in lit.reads).split("\n")[:-1]
    text = "".join(f"{each}\n" for each in (sorted(lines) if lit.is_sorted else lines))
    # A tool that succeeds prints more than the oracle does, so its output is never empty.
    options = tuple(dict.fromkeys((*lit.options, "--allow-empty")))
    return (file_check or default_file_check()).run(lit.checks, options, text)
