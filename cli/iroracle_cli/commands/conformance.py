import sys
from pathlib import Path
from typing import Any

import click

from iroracle_cli import options


@click.command("conformance")
@options.toolchains(out="iroracle-out")
@options.selection
@click.option(
    "--expectations",
    "expectations_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Waive the deliberate differences that this TOML file lists.",
)
@click.option(
    "--update-expectations",
    "updates",
    is_flag=True,
    help="Rewrite that file: add what fails now, and drop what is stale.",
)
@click.option("--reason", metavar="TEXT", help="The reason for the entries that this adds.")
@click.option(
    "--junit", type=click.Path(dir_okay=False), help="Write JUnit XML to this file as well."
)
@options.strict("Let known deviations fail the run.")
@options.as_json
def command(**given: Any) -> None:
    """Hold toolchains to the rules, and write the results and an HTML report."""
    from iroracle_cli.conformance_run import ConformanceRun  # Heavy, and --help imports this file.

    run = ConformanceRun(**given, words=["iroracle", *sys.argv[1:]])
    with run.claim_output():
        checks = run.plan()
        try:
            run.execute(checks)
        finally:
            run.summarise()
    sys.exit(run.exit_status())
