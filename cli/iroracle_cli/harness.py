"""What the commands that run toolchains share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, ProgressColumn

from iroracle.extending.model import Extension
from iroracle_cli.output import say, write_text
from iroracle_conformance.results import ToolchainRecord
from iroracle_conformance.stored import FILE_NAME, Results, read_results
from iroracle_conformance.subject import Subject, examine
from iroracle_reports.html import html_report
from iroracle_toolchains.discovery import expand_names, find_toolchain
from iroracle_toolchains.toolchain import Limits


@dataclass(kw_only=True)
class Harness:
    """The fields are the options of `options.toolchains`."""

    names: Sequence[str]
    route: str | None
    llvm: int | None
    proposals: Sequence[str]
    extensions: tuple[Extension, ...]
    out: Path
    jobs: int | None
    timeout: float
    memory: int
    strict: bool
    as_json: bool
    words: Sequence[str]
    """The command line, for the record."""

    @property
    def results(self) -> Path:
        return self.out / FILE_NAME

    @property
    def report(self) -> Path:
        return self.out / "report.html"

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.memory)

    @cached_property
    def subjects(self) -> list[Subject]:
        names: Sequence[str | None] = expand_names(self.names) or [None]
        toolchains = [find_toolchain(name, self.limits, self.route) for name in names]
        subjects = [
            examine(each, self.llvm, self.proposals, self.extensions) for each in toolchains
        ]
        say_notes(each.record() for each in subjects)
        return subjects

    def write_report(self) -> Results:
        """Gives what it was made from."""
        results = read_results(self.results)
        write_text(str(self.report), html_report([results]))
        return results


def say_notes(toolchains: Iterable[ToolchainRecord]) -> None:
    for toolchain in toolchains:
        for note in toolchain["notes"]:
            say(f"note on {toolchain['name']}: {note}", err=True)


def progress_bar(*columns: str | ProgressColumn) -> Progress:
    console = Console(stderr=True)
    return Progress(
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        refresh_per_second=4,
        redirect_stdout=False,
    )
