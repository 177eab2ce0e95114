import sys
from pathlib import Path
from typing import Any

import click

from iroracle_cli import options


@click.command("fuzz")
@options.toolchains(out="iroracle-out/fuzz")
@options.area
@options.number(
    "--seconds",
    click.FloatRange(0, 1e9, min_open=True),
    "N",
    "Stop after this long.  [default: 60]",
)
@options.number("--cases", click.IntRange(1), "N", "Stop after this many cases.")
@click.option(
    "--seed",
    type=int,
    metavar="S",
    help="With --cases, the same seed gives the same findings.  [default: a random one]",
)
@click.option("--resume", is_flag=True, help="Go on with the campaign that is saved in --out.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the shards on this Dask cluster.")
@click.option("--no-library", is_flag=True, help="Use the programs even if there is a libLLVM.")
@click.option(
    "--expectations",
    "expectations_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Waive the conflicts that are like the suite's cases which this TOML file waives.",
)
@options.strict("Report the known deviations from the documents too.")
@options.as_json
def command(**given: Any) -> None:
    """Look for conflicts between toolchains, the oracle and the laws of linking.

    Each finding is shrunk, confirmed on the real programs, and saved under --out.
    """
    from iroracle_cli.fuzz_run import FuzzRun  # Heavy, and --help imports this file.

    sys.exit(FuzzRun(**given, words=["iroracle", *sys.argv[1:]]).execute())
