import sys
from pathlib import Path

import click

from iroracle_cli import options
from iroracle_cli.output import format_for, say, say_json, write_text

_PATH = click.Path(path_type=Path)


@click.command("diff")
@click.argument("old", type=_PATH)
@click.argument("new", type=_PATH)
@click.option("--from", "old_name", metavar="NAME", help="The toolchain, if OLD has several.")
@click.option("--to", "new_name", metavar="NAME", help="The toolchain, if NEW has several.")
@options.output("Where to write it.  [default: stdout]")
@click.option(
    "--format",
    type=click.Choice(["text", "markdown", "html"]),
    help="[default: by the file's .md or .html, else text]",
)
@options.as_json
def command(
    old: Path,
    new: Path,
    old_name: str | None,
    new_name: str | None,
    out: str,
    format: str | None,
    as_json: bool,
) -> None:
    """Show regressions, fixes and changed behaviour between two runs.

    OLD and NEW are results files of `conformance`, or two audits, or their folders. The exit status
    is 1 if a case or a pragma regresses, or a run was cut off.
    """
    from iroracle_reports.audits.diff import AuditDiff
    from iroracle_reports.audits.pages import audit_diff_page
    from iroracle_reports.audits.stored import audit_file, read_audit
    from iroracle_reports.diff import Diff
    from iroracle_reports.diff_pages import FORMATS, diff_page
    from iroracle_reports.runs import read_run

    diff: Diff | AuditDiff
    format = format or format_for(out, FORMATS)
    if inputs := list(filter(None, map(audit_file, (old, new)))):
        diff = AuditDiff(read_audit(old), read_audit(new))
    else:
        diff = Diff(read_run(old, old_name, "--from"), read_run(new, new_name, "--to"))
        inputs = [diff.old.results.path, diff.new.results.path]
    options.check_output(out, inputs=inputs)
    if out != "-" or not as_json:
        page = diff_page(diff, format) if isinstance(diff, Diff) else audit_diff_page(diff, format)
        write_text(out, page)
    if as_json:
        say_json(diff.as_json())
    elif out != "-":
        say(f"{diff.outcome}: {out}")
    sys.exit({"ok": 0, "unchecked": 2}.get(diff.outcome, 1))
