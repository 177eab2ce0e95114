"""Reading modules and showing the oracle's answer, for the commands that ask it."""

import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace
from typing import NoReturn

import click

from iroracle import InputError, Result, Source
from iroracle.areas import link_needs_code, names_for_link
from iroracle.dialect import DEFAULT_RELEASE, Dialect
from iroracle_builds.explaining.inputs import Input, InputParser
from iroracle_builds.reading.found import Found
from iroracle_builds.reading.modules import read_modules
from iroracle_cli.output import say, say_json


def read_source(path: str, release: int = DEFAULT_RELEASE) -> Source:
    """The whole text of the one module in a file. `-` is standard input."""
    first, *others = read_whole(path, release)
    if others:
        names = ", ".join(each.origin.name for each in (first, *others)[:3])
        raise InputError(path, None, f"it holds {len(others) + 1} modules, such as {names}")
    return Source(first.origin.name, first.text("verify", release))


def read_whole(path: str, release: int) -> Iterator[Found]:
    """Each module in a file, folder or response file, with its code."""
    return read_modules([path], _note, whole_for=release)


def read_inputs(paths: tuple[str, ...], dialect: Dialect) -> list[Input]:
    """Each module of a link, with just what linking needs."""
    whole_for = dialect.release if link_needs_code(dialect) else None
    found = read_modules(paths, _note, whole_for=whole_for, names=names_for_link())
    parser = InputParser(dialect, names_for_link())
    inputs = [
        parser.parse(each.origin, each.text("link", dialect.release), each.code) for each in found
    ]
    targets: dict[str, str | None] = {}
    for origin in (each.origin for each in inputs):
        if origin.bundle and targets.setdefault(origin.bundle, origin.target) != origin.target:
            cause = "its parts are for different targets, and so different links; try `explain`"
            raise InputError(origin.bundle, None, cause)
    return inputs


def _note(text: str) -> None:
    say(f"note: {text}", err=True)


def finish(
    results: Sequence[Result], *, as_json: bool, show_ir: bool, bitcode: Collection[str] = ()
) -> NoReturn:
    """The first result that is not ok speaks for all. The files in `bitcode` have no lines."""
    shown = next((each for each in results if each.outcome != "ok"), results[0])
    diagnostics = [
        replace(each, line=None) if each.file in bitcode else each
        for result in results
        for each in result.diagnostics
    ]
    if as_json:
        say_json(shown.as_json() | {"diagnostics": list(map(asdict, diagnostics))})
    else:
        for each in diagnostics:
            place = ":".join(str(part) for part in (each.file, each.line) if part)
            prefix = f"{place}: " if place else ""
            if each.severity == "note":
                say(f"note: {prefix}{each.message}", err=True)
            else:
                # The first line is the tool's own, so that FileCheck tests hold.
                say(f"{each.severity}: {each.message}\nnote: {prefix}rule {each.rule}", err=True)
        if show_ir:
            click.echo(shown.ir, nl=False)
    sys.exit(0 if shown.outcome == "ok" else 1)
