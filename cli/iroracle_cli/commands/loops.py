import sys

import click

import iroracle
from iroracle_cli import options
from iroracle_cli.oracle_io import read_source
from iroracle_cli.output import say, say_diagnostics, say_json


@click.command("loops")
@click.argument("file")
@options.dialect
@click.option(
    "--only-when-forced",
    is_flag=True,
    help="With --with interchange: no swaps but the requested ones.",
)
@options.as_json
def command(
    file: str,
    llvm: int,
    proposals: tuple[str, ...],
    strict: bool,
    only_when_forced: bool,
    as_json: bool,
) -> None:
    """Show each loop nest, and what its metadata asks of the passes.

    The plan takes each requested transformation to be legal, and no other pass to interfere;
    `iroracle audit` shows what clang really does. FILE holds one module, as text or bitcode; - is
    standard input.
    """
    if only_when_forced and "interchange" not in proposals:
        raise click.UsageError("--only-when-forced needs --with interchange")
    plan = iroracle.plan_loops(
        read_source(file, llvm),
        llvm=llvm,
        proposals=proposals,
        strict=strict,
        only_when_forced=only_when_forced,
    )
    if as_json:
        say_json(plan.as_json())
    else:
        say(plan.as_text() or "no loops")
        say_diagnostics(plan.diagnostics)
    sys.exit(0 if plan.outcome == "ok" else 1)
