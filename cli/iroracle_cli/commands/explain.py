import sys

import click

from iroracle.dialect import Dialect
from iroracle_builds.explaining.files import explain
from iroracle_builds.explaining.keys import BEHAVIORS
from iroracle_builds.explaining.wording import as_text
from iroracle_cli import options
from iroracle_cli.output import say, say_json

_BY_NAME = {name.lower(): number for number, name in BEHAVIORS.items() if number > 0}


def _behaviors(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, int]:
    pairs = [text.rpartition("=") for text in texts]
    if not all(key and name.strip().lower() in _BY_NAME for key, _, name in pairs):
        raise click.BadParameter(f"expected KEY=BEHAVIOR, with one of {', '.join(_BY_NAME)}")
    return {key.strip(): _BY_NAME[name.strip().lower()] for key, _, name in pairs}


@click.command("explain")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.dialect
@options.as_json
@click.option(
    "--require",
    "required",
    metavar="KEY[=VALUE]",
    multiple=True,
    help="Fail unless every input has this flag, switched on or with this value.",
)
@click.option(
    "--what-if",
    "behaviors",
    metavar="KEY=BEHAVIOR",
    multiple=True,
    callback=_behaviors,
    help="Answer as if every input gave this key this behaviour.",
)
@click.option(
    "--deep/--no-deep",
    default=None,
    help="Have LLVM read all of the bitcode, to find damage outside the flags."
    "  [default: up to 4 MiB of it]",
)
@click.option("--all", "everything", is_flag=True, help="Name every input, however many.")
def command(
    files: tuple[str, ...],
    llvm: int,
    proposals: tuple[str, ...],
    strict: bool,
    as_json: bool,
    required: tuple[str, ...],
    behaviors: dict[str, int],
    deep: bool | None,
    everything: bool,
) -> None:
    """Name the inputs that break an LTO link or weaken a flag, and the options behind that.

    Each FILE is text IR, bitcode, an object, archive or bundle that holds some, a folder, or an
    @response file; - is standard input.
    """
    dialect = Dialect(release=llvm, proposals=frozenset(proposals), strict=strict)
    explanation = explain(files, dialect, required=required, behaviors=behaviors, deep=deep)
    if as_json:
        say_json(explanation.as_json())
    else:
        # A line break in a name must not pass for a line of ours.
        lines = as_text(explanation, everything=everything)
        say("\n".join(line.replace("\n", "\\0A") for line in lines))
    sys.exit(explanation.status)
