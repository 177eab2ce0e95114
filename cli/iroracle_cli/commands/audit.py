import json
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from iroracle_builds.auditing.database import Compile, commands_in
from iroracle_builds.auditing.findings import Audit
from iroracle_builds.auditing.project import SECONDS, audit_commands
from iroracle_cli import options
from iroracle_cli.output import say, say_json, write_text
from iroracle_reports.audits import text

_STATUSES = {"ok": 0, "not-honoured": 1, "error": 2}


@click.command("audit")
@click.argument("words", metavar="DATABASE | -- COMMAND...", nargs=-1, required=True)
@click.option(
    "--filter",
    "globs",
    metavar="GLOB",
    multiple=True,
    help="Only the database's files that match, or are in this folder: 'src/dsp', '*.cpp'.",
)
@options.jobs
@options.timeout("For each compile.", SECONDS)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write audit.json, audit.sarif and report.html in this folder.",
)
@click.option(
    "--format", type=click.Choice(["text", "json", "sarif"]), help="Of stdout.  [default: text]"
)
@options.as_json
def command(
    words: tuple[str, ...],
    globs: tuple[str, ...],
    jobs: int | None,
    timeout: float,
    out: Path | None,
    format: str | None,
    as_json: bool,
) -> None:
    """Say what clang did with each loop pragma, and why.

    \b
    iroracle audit -- clang -O2 -c kernel.c
    iroracle audit build/compile_commands.json

    It runs those commands, with their outputs in a scratch folder. The exit status is 1 if a
    pragma is not honoured, and 2 if a compile fails.
    """
    if as_json and format not in (None, "json"):
        raise click.UsageError("give --json or --format, not both")
    commands = commands_in(words, globs)
    if out:
        _claim(out)
    audit = _with_progress(commands, jobs, timeout)
    for each in audit.failures:
        say(f"error: {each.file}: {each.message}", err=True)
    if as_json or format == "json":
        say_json(audit.as_json())
    elif format == "sarif":
        from iroracle_reports.audits.sarif import sarif

        write_text("-", sarif(audit))
    else:
        # A line break in a name must not pass for a line of ours.
        say("\n".join(line.replace("\n", "\\0A") for line in text.lines(audit)))
    if out:
        _store(audit, out)
    sys.exit(_STATUSES[audit.outcome])


def _with_progress(commands: Sequence[Compile], jobs: int | None, seconds: float) -> Audit:
    if len(commands) == 1 or not sys.stderr.isatty():
        return audit_commands(commands, jobs=jobs, seconds=seconds)
    from rich.progress import BarColumn, MofNCompleteColumn, TimeRemainingColumn

    from iroracle_cli.harness import progress_bar

    with progress_bar("files", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()) as bar:
        task = bar.add_task("", total=len(commands))
        return audit_commands(
            commands, jobs=jobs, seconds=seconds, on_done=lambda: bar.advance(task)
        )


def _claim(out: Path) -> None:
    """Before the compiles, so that none is wasted."""
    from iroracle_conformance.stored import FILE_NAME

    if (out / FILE_NAME).exists():
        raise click.UsageError(
            f"{out} has another command's results and report; give another --out"
        )
    out.mkdir(parents=True, exist_ok=True)


def _store(audit: Audit, out: Path) -> None:
    from iroracle_reports.audits.pages import audit_page
    from iroracle_reports.audits.sarif import sarif
    from iroracle_reports.audits.stored import FILE_NAME

    write_text(str(out / FILE_NAME), json.dumps(audit.as_json(), indent=2) + "\n")
    write_text(str(out / "audit.sarif"), sarif(audit))
    write_text(str(out / "report.html"), audit_page([audit]))
    say(f"report: {out / 'report.html'}", err=True)
