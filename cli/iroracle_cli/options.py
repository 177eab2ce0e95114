"""Options that several commands share."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from iroracle.dialect import DEFAULT_RELEASE, PROPOSALS, RELEASES, Dialect, describe
from iroracle.rule import rules_in
from iroracle_toolchains.toolchain import ROUTES, Limits

F = TypeVar("F", bound=Callable[..., Any])


def _release(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    known = {str(release): release for release in RELEASES}
    if text is None:
        return None
    if text.partition(".")[0] not in known:
        raise click.BadParameter(f"unknown release {text!r}: the rules cover {describe(RELEASES)}")
    return known[text.partition(".")[0]]


def _listed(lists: tuple[str, ...]) -> list[str]:
    """Commas part them, unless they are in the name of a file."""
    parts = (
        [each] if each.lower().endswith(".py") and Path(each).exists() else each.split(",")
        for each in lists
    )
    return list(filter(None, (name.strip() for each in parts for name in each)))


def _proposals(
    _context: click.Context, _option: click.Parameter, lists: tuple[str, ...]
) -> tuple[str, ...]:
    return _known(_listed(lists), "")


def _additions(
    context: click.Context, _option: click.Parameter, lists: tuple[str, ...]
) -> tuple[str, ...]:
    """Gives the proposals, and leaves the extensions as a parameter of their own."""
    files = {Path(e).resolve(): e for e in _listed(lists) if e.lower().endswith(".py")}
    names = [each for each in _listed(lists) if not each.lower().endswith(".py")]
    context.params["extensions"] = ()
    if files and not context.resilient_parsing:
        from iroracle_builds import read_extension

        context.params["extensions"] = extensions = tuple(map(read_extension, files.values()))
        rules_in(Dialect(extensions=extensions))
    return _known(names, ", or name an extension's file, which ends in .py")


def _known(names: list[str], otherwise: str) -> tuple[str, ...]:
    for name in names:
        if name not in PROPOSALS:
            raise click.BadParameter(
                f"unknown proposal {name!r}: choose from {', '.join(PROPOSALS)}{otherwise}"
            )
    return tuple(names)


class _Number(click.Option):
    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        # No comparison with a NaN is true, so it lies outside no range.
        cast = super().type_cast_value(ctx, value)
        if isinstance(cast, float) and math.isnan(cast):
            raise click.BadParameter(f"{value!r} is not a number", ctx, self)
        return cast

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        # The range is for the error message: `[0<x<=86400]` is noise in the help.
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)
        return extra


def number(
    name: str,
    kind: click.IntRange | click.FloatRange,
    metavar: str,
    help: str,
    default: float | None = None,
) -> Callable[[F], F]:
    return click.option(
        name, cls=_Number, type=kind, metavar=metavar, help=help, default=default, show_default=True
    )


def together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return apply


def llvm(help: str, default: int | None = None) -> Callable[[F], F]:
    text = None if default is None else str(default)
    return click.option("--llvm", metavar="N", default=text, callback=_release, help=help)


def proposals(help: str) -> Callable[[F], F]:
    return click.option(
        "--with", "proposals", metavar="PROPOSAL", multiple=True, callback=_proposals, help=help
    )


def additions(help: str) -> Callable[[F], F]:
    """`--with` for the commands that take `extensions` as well as `proposals`."""
    return click.option(
        "--with",
        "proposals",
        metavar="PROPOSAL|FILE.py",
        multiple=True,
        callback=_additions,
        help=f"{help} A file is an extension, and is run.",
    )


def strict(help: str) -> Callable[[F], F]:
    return click.option("--strict", is_flag=True, help=help)


def as_json(function: F) -> F:
    return click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")(function)


def output(help: str, default: str = "-") -> Callable[[F], F]:
    kind = click.Path(dir_okay=False, allow_dash=True)
    return click.option("-o", "--out", type=kind, default=default, help=help)


def check_output(out: str, *, inputs: Iterable[Path] = (), as_json: bool = False) -> None:
    if as_json and out == "-":
        raise click.UsageError("--json takes stdout, so name a file with -o")
    if out != "-" and Path(out).resolve() in (each.resolve() for each in inputs):
        raise click.UsageError("-o would overwrite an input")


def release(function: F) -> F:
    return llvm(
        f"The release, {describe(RELEASES)}.  [default: {DEFAULT_RELEASE}]", DEFAULT_RELEASE
    )(function)


def dialect(function: F, *, adding: Callable[[str], Callable[[F], F]] = proposals) -> F:
    """For the commands that ask the oracle."""
    options: Callable[[F], F] = together(
        release,
        adding(f"Add a proposal: {', '.join(PROPOSALS)}."),
        strict("Answer as the documents require, not as the release is built."),
    )
    return options(function)


def extended_dialect(function: F) -> F:
    return dialect(function, adding=additions)


def area(function: F) -> F:
    from iroracle.catalogue import AREAS  # It imports every rule, which `link` does not need.

    kind = click.Choice(AREAS)
    return click.option("--area", "areas", type=kind, multiple=True, help="Only this area.")(
        function
    )


def selection(function: F) -> F:
    """For the commands that take a part of the suite."""
    options: Callable[[F], F] = together(
        area,
        click.option(
            "--filter",
            "globs",
            metavar="GLOB",
            multiple=True,
            help="Only cases whose id or named rule matches: 'flags/pair/*', 'flags.merge.m*'.",
        ),
        click.option(
            "--cases",
            "folders",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            multiple=True,
            help="Add the documented cases in this folder.",
        ),
    )
    return options(function)


def jobs(function: F) -> F:
    option: Callable[[F], F] = number(
        "--jobs", click.IntRange(1), "J", "How many at once.  [default: all cores]"
    )
    return option(function)


def timeout(help: str, default: float) -> Callable[[F], F]:
    return number("--timeout", click.FloatRange(0, 86400, min_open=True), "SECONDS", help, default)


def route(function: F) -> F:
    help = "What to link through, if the toolchain has several.  [default: the first that it has]"
    return click.option("--route", type=click.Choice(ROUTES), help=help)(function)


def toolchains(*, out: str) -> Callable[[F], F]:
    """For the commands that run LLVM."""
    return together(
        click.option(
            "--toolchain",
            "names",
            metavar="NAME",
            multiple=True,
            help="A release number or range; a folder with llvm-link, or with clang and ld.lld; the"
            " path of zig, rustc, an lld or a libLLVM; llvmlite; or all. Can be repeated."
            "  [default: the LLVM on PATH, else llvmlite]",
        ),
        route,
        llvm("Hold the toolchain to this release, whatever its version says."),
        additions("Warn if the toolchain lacks this proposal. Those that it has are always on."),
        click.option(
            "--out",
            type=click.Path(file_okay=False, path_type=Path),
            default=out,
            show_default=True,
            help="Where to write results.jsonl and report.html.",
        ),
        jobs,
        timeout("For each call into LLVM.", Limits().seconds),
        number(
            "--memory",
            click.IntRange(0),
            "MIB",
            "Address space for each call; 0 for no limit, which a sanitizer build needs.",
            Limits().memory_mib,
        ),
    )
