import sys
from pathlib import Path

import click

from iroracle_cli import options
from iroracle_cli.output import format_for, say, say_json, write_text

_FORMATS = {"html": ".html", "junit": ".xml"}


@click.command("report")
@click.argument("results", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.output("Where to write it; - is stdout.  [default: report.html]", "report.html")
@click.option(
    "--format",
    type=click.Choice(list(_FORMATS)),
    help="[default: junit for a .xml file, else html]",
)
@options.as_json
def command(results: tuple[Path, ...], out: str, format: str | None, as_json: bool) -> None:
    """Make one offline HTML page, or JUnit XML, from results.

    Each of RESULTS is a results file of `conformance` or `fuzz`, or a folder with such files below
    it; or else each is an audit. The exit status is 1 if one was cut off, and otherwise 0, whatever
    the runs found.
    """
    from iroracle_conformance.stored import read_results, results_files
    from iroracle_reports.audits.pages import audit_page
    from iroracle_reports.audits.stored import audit_file, read_audit
    from iroracle_reports.html import html_report
    from iroracle_reports.junit import junit_report

    is_junit = (format or format_for(out, _FORMATS)) == "junit"
    audits = list(filter(None, map(audit_file, results)))
    if audits and (is_junit or len(audits) < len(results)):
        raise click.UsageError("audits make an HTML page of their own, without other results")
    paths = audits or list(
        {file.resolve(): file for each in results for file in results_files(each)}.values()
    )
    options.check_output(out, inputs=paths, as_json=as_json)
    files = [] if audits else list(map(read_results, paths))
    if audits:
        write_text(out, audit_page(list(map(read_audit, audits))))
    else:
        write_text(out, junit_report(files) if is_junit else html_report(files))
    incomplete = [str(each.path) for each in files if not each.footer]
    for path in incomplete:
        say(f"warning: {path} is incomplete: its run was cut off", err=True)
    if as_json:
        say_json({"report": out, "results": list(map(str, paths)), "incomplete": incomplete})
    elif out != "-":
        say(f"report: {out}")
    sys.exit(bool(incomplete))
