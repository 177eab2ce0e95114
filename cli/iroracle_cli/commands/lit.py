import sys
from pathlib import Path

import click

from iroracle.dialect import Dialect
from iroracle.extending.model import Extension
from iroracle_cli import options
from iroracle_cli.output import Failure, say, say_json

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group("lit")
def command() -> None:
    """Export the suite as lit tests, or import lit tests as cases."""


@command.command("export")
@click.option("-o", "--out", type=_FOLDER, required=True, help="A new or empty folder.")
@options.release
@options.additions("The toolchain has this proposal.")
@options.selection
@options.as_json
def export_command(
    out: Path,
    llvm: int,
    proposals: tuple[str, ...],
    extensions: tuple[Extension, ...],
    areas: tuple[str, ...],
    globs: tuple[str, ...],
    folders: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Write the suite as tests that need only lit and FileCheck.

    Each checks what the documents require, and is XFAIL where the release is known to deviate.
    """
    from iroracle_conformance.lit.export import export
    from iroracle_conformance.suite import all_cases, chosen
    from iroracle_reports.rendering import counted

    _refuse_used(out)
    cases = chosen(all_cases(folders, extensions), areas=areas, globs=globs)
    done = export(
        cases, Dialect(release=llvm, proposals=frozenset(proposals), extensions=extensions), out
    )
    for id in done.at_odds:
        say(f"note: the oracle disagrees with {id}, whose test checks what it states", err=True)
    if not as_json or not done.tests:
        for reason, number in done.left_out.most_common():
            say(f"left out {number}: {reason}", err=True)
    if not done.tests:
        raise Failure("nothing was exported: no case is left by --area, --filter and --with")
    if as_json:
        counts = {"tests": len(done.tests), "xfail": done.expected_failures}
        say_json({**counts, "left_out": done.left_out, "out": str(out)})
    else:
        tests = counted(len(done.tests), "test")
        say(f"{tests}, {done.expected_failures} of them XFAIL. Run: lit -s {out}")


@command.command("import")
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--out", type=_FOLDER, help="Write the cases to this new or empty folder.")
@options.release
@options.additions("The tests are of this proposal.")
@click.option(
    "--filecheck",
    metavar="PROGRAM",
    help="`filecheck` is the Python port.  [default: the FileCheck on PATH, else the port]",
)
@options.as_json
def import_command(
    folder: Path,
    out: Path | None,
    llvm: int,
    proposals: tuple[str, ...],
    extensions: tuple[Extension, ...],
    filecheck: str | None,
    as_json: bool,
) -> None:
    """Check the oracle against lit tests of llvm-link and the verifier.

    FOLDER holds the tests, or is one. No RUN line is executed. What cannot be modelled is listed
    with the reason. `conformance --cases` runs the cases that --out gets.
    """
    from iroracle_conformance.lit.importing import import_folder, write_cases
    from iroracle_reports.rendering import counted
    from iroracle_toolchains.file_check import default_file_check, find_file_check

    if out:
        _refuse_used(out)
    check = find_file_check(filecheck) if filecheck else default_file_check()
    dialect = Dialect(release=llvm, proposals=frozenset(proposals), extensions=extensions)
    entries = import_folder(folder, dialect, check)
    files = write_cases(entries, out) if out else [None] * len(entries)
    counts = {
        v: sum(each.verdict == v for each in entries) for v in ("PASS", "FAIL", "UNSUPPORTED")
    }
    if as_json:
        listed = [
            {**each._asdict(), "case": file} for each, file in zip(entries, files, strict=True)
        ]
        say_json({"counts": counts, "filecheck": check.name, "tests": listed})
    else:
        for each in sorted(entries, key=lambda each: each.verdict == "FAIL"):
            if each.verdict != "PASS":
                say(f"{each.verdict} {each.test}{f':{each.line}' * bool(each.line)}: {each.reason}")
        say(
            f"{counted(counts['PASS'] + counts['FAIL'], 'case')}: the oracle passes"
            f" {counts['PASS']} and fails {counts['FAIL']}, by {check.name}."
            f" Not modelled: {counts['UNSUPPORTED']}."
        )
    if not counts["PASS"] + counts["FAIL"]:
        raise Failure(f"nothing was checked: {folder} has no test that can be modelled")
    sys.exit(bool(counts["FAIL"]))


def _refuse_used(out: Path) -> None:
    if out.exists() and any(out.iterdir()):
        raise Failure(f"{out} is not empty; name a new folder, or remove it first")
