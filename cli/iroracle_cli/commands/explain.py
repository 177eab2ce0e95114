import sys

import click

from iroracle.dialect import Dialect
from iroracle.extending.model import Extension
from iroracle.flags.model import NAMES
from iroracle_builds.explaining.diagnosis import Question
from iroracle_builds.explaining.forms import LINKERS, explain_words
from iroracle_builds.explaining.wording import as_text
from iroracle_cli import options
from iroracle_cli.output import say_json

_AFTER_DASHES = "words after --"
_BY_NAME = {name.lower(): number for number, name in NAMES.items() if number > 0}


def _behaviors(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, int]:
    pairs = [text.rpartition("=") for text in texts]
    if not all(key and name.strip().lower() in _BY_NAME for key, _, name in pairs):
        raise click.BadParameter(f"expected KEY=BEHAVIOR, with one of {', '.join(_BY_NAME)}")
    return {key.strip(): _BY_NAME[name.strip().lower()] for key, _, name in pairs}


class _WithCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click drops the `--` that sets a link command apart from files.
        ctx.meta[_AFTER_DASHES] = len(args) - args.index("--") - 1 if "--" in args else 0
        return super().parse_args(ctx, args)


@click.command("explain", cls=_WithCommand)
@click.argument("files", metavar="FILE... | -- LINK COMMAND", nargs=-1, required=True)
@click.option(
    "--linker",
    type=click.Choice(LINKERS),
    help="Answer as this linker would for the files; --llvm gives its release.",
)
@options.extended_dialect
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
    linker: str | None,
    llvm: int,
    proposals: tuple[str, ...],
    extensions: tuple[Extension, ...],
    strict: bool,
    as_json: bool,
    required: tuple[str, ...],
    behaviors: dict[str, int],
    deep: bool | None,
    everything: bool,
) -> None:
    """Say why an LTO link fails or loses a flag, and which files to rebuild with which option.

    \b
      iroracle explain -- clang++ -flto=thin -fuse-ld=lld main.o -L. -lfoo -o app
      iroracle explain --linker lld main.o libfoo.a
      iroracle explain a.bc b.ll lib.a

    The first two answer for lld, and never run the link. The last merges every input, as llvm-link
    does. Each FILE is text IR, bitcode, an object, archive or bundle that holds some, a folder, or
    an @response file; - is standard input.
    """
    context = click.get_current_context()
    is_given = context.get_parameter_source("llvm") != click.core.ParameterSource.DEFAULT
    dialect = Dialect(
        release=llvm, proposals=frozenset(proposals), strict=strict, extensions=extensions
    )
    explanation = explain_words(
        files,
        Question(dialect, required, behaviors, deep),
        may_be_command=context.meta[_AFTER_DASHES] == len(files),
        linker=linker,
        release=llvm if is_given else None,
    )
    if as_json:
        say_json(explanation.as_json())
    else:
        click.echo(as_text(explanation, everything=everything))
    sys.exit(explanation.status)
