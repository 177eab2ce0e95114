import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import NoReturn

import click

from iroracle.dialect import DEFAULT_RELEASE, RELEASES, Dialect, describe
from iroracle.target_id.advice import advise
from iroracle.target_id.amdgpu import Question
from iroracle_cli import options
from iroracle_cli.output import say, say_json


def _options(function: options.F) -> options.F:
    shared: Callable[[options.F], options.F] = options.together(
        options.llvm(
            f"The release, {describe(RELEASES)}.  [default: {DEFAULT_RELEASE}]", DEFAULT_RELEASE
        ),
        options.strict("Answer as the documents require, not as the release is built."),
        options.as_json,
    )
    return shared(function)


@click.group("target-id")
def command() -> None:
    """Check AMDGPU target IDs, such as gfx90a:xnack+. An ID may start with its triple."""


@command.command()
@click.argument("id")
@_options
def parse(id: str, llvm: int, strict: bool, as_json: bool) -> None:
    """Print the canonical form of an ID."""
    _finish(Question("parse", (id,)), llvm, strict, as_json)


@command.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@_options
def merge(ids: tuple[str, ...], llvm: int, strict: bool, as_json: bool) -> None:
    """Print the ID that linking code for these IDs gives."""
    _finish(Question("merge", ids), llvm, strict, as_json)


@command.command()
@click.argument("code")
@click.argument("device")
@_options
def compatible(code: str, device: str, llvm: int, strict: bool, as_json: bool) -> None:
    """Check that code built for one ID suits a device with the other."""
    _finish(Question("compatible", (code, device)), llvm, strict, as_json)


@command.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@_options
def bundle(ids: tuple[str, ...], llvm: int, strict: bool, as_json: bool) -> None:
    """Check that one offload bundle may hold code for each of these IDs."""
    _finish(Question("bundle", ids), llvm, strict, as_json)


def _finish(question: Question, llvm: int, strict: bool, as_json: bool) -> NoReturn:
    outcome, id, diagnostics = advise(question, Dialect(release=llvm, strict=strict))
    if as_json:
        say_json({"outcome": outcome, "id": id, "diagnostics": list(map(asdict, diagnostics))})
    else:
        for each in diagnostics:
            say(f"{each.severity}: {each.message}", err=True)
        if outcome == "ok":
            say(id or "compatible")
    sys.exit(int(outcome != "ok"))
