"""One conformance run, for both `iroracle conformance` and the pytest plugin."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import Any

from rich.progress import BarColumn, MofNCompleteColumn, TimeRemainingColumn

from iroracle_cli.conformance_summary import summary_json, summary_lines
from iroracle_cli.harness import Harness, progress_bar
from iroracle_cli.output import Failure, say, say_json, write_text
from iroracle_conformance.case import Case
from iroracle_conformance.expectations import Expectations
from iroracle_conformance.output_folder import locked, set_aside
from iroracle_conformance.results import CaseRecord, header
from iroracle_conformance.stored import Results
from iroracle_conformance.suite import Check, all_cases, run_suite, select
from iroracle_reports.junit import junit_report
from iroracle_reports.runs import runs_in

_SECONDS_BETWEEN_LINES = 10
_MOST_PROGRESS_LINES = 5


@dataclass(kw_only=True)
class ConformanceRun(Harness):
    areas: Sequence[str]
    globs: Sequence[str]
    folders: Sequence[Path]
    expectations_file: Path | None
    updates: bool
    reason: str | None
    junit: str | None
    records: list[CaseRecord] = field(default_factory=list)
    written: Results | None = None
    """The results, once the run has ended or been interrupted."""

    @cached_property
    def cases(self) -> list[Case]:
        return all_cases(self.folders, self.extensions)

    @contextmanager
    def claim_output(self) -> Iterator[None]:
        """Whatever goes wrong inside, no earlier run's file is left to pass for this one's."""
        if self.updates and not self.expectations_file:
            raise Failure("--update-expectations needs --expectations FILE")
        if self.reason is not None and not (self.updates and self.reason.strip()):
            raise Failure("--reason takes some text, and needs --update-expectations")
        junit = [Path(self.junit)] if self.junit else []
        with locked(self.out):
            set_aside(self.results, [self.report, *junit])
            yield

    def plan(self) -> list[Check]:
        checks = select(self.cases, self.subjects, areas=self.areas, globs=self.globs)
        if not checks:
            raise Failure("nothing was checked: no case matches --area and --filter")
        return checks

    def execute(self, checks: Sequence[Check]) -> None:
        expectations = self._expectations(checks)
        try:
            with _progress(len(checks)) as advance:
                self.records = run_suite(
                    checks,
                    self.results,
                    header=self._header(),
                    jobs=self.jobs,
                    expectations=expectations,
                    on_record=lambda _: advance(),
                )
        except KeyboardInterrupt:
            if self.results.exists():
                self._write_reports()
            raise
        finally:
            for subject in self.subjects:
                subject.toolchain.close()
        if expectations and self.updates:
            say(expectations.rewrite(self.records, self.reason, strict=self.strict), err=True)
        self._write_reports()

    def _header(self) -> dict[str, Any]:
        toolchains = [each.record() for each in self.subjects]
        for toolchain, subject in zip(toolchains, self.subjects, strict=True):
            toolchain["suite_cases"] = len(select(self.cases, [subject]))
        return header(
            "conformance", self.words, toolchains, strict=self.strict, extensions=self.extensions
        )

    def _write_reports(self) -> None:
        results = self.write_report()
        if self.junit:
            write_text(self.junit, junit_report([results]))
        self.written = results

    def _expectations(self, checks: Sequence[Check]) -> Expectations | None:
        if not self.expectations_file:
            return None
        applicable = {each.case.id for each in select(self.cases, self.subjects)}
        return Expectations(
            self.expectations_file,
            known={case.id for case in self.cases},
            left_out=applicable - {each.case.id for each in checks},
            may_be_new=self.updates,
        )

    def summarise(self) -> None:
        if self.written and self.as_json:
            say_json(summary_json(self.written, self.report))
        elif self.written:
            say("\n".join(summary_lines(self.written, self.report)))

    def exit_status(self) -> int:
        assert self.written
        runs = runs_in(self.written)
        if any(run.failures for run in runs):
            return 1
        for run in (run for run in runs if not run.checked):
            raise Failure(f"nothing was checked on {run.label}: every case is UNSUPPORTED")
        return 0


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    """A bar on a terminal, and a few lines in a log."""
    with progress_bar(BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()) as bar:
        task = bar.add_task("", total=total)
        done, shown, shown_at = 0, 0, monotonic()

        def advance() -> None:
            nonlocal done, shown, shown_at
            done += 1
            bar.advance(task)
            is_due = monotonic() > shown_at + _SECONDS_BETWEEN_LINES
            if bar.disable and is_due and done - shown >= total / _MOST_PROGRESS_LINES:
                shown, shown_at = done, monotonic()
                say(f"[{'#' * (20 * done // total):20}] {done:,}/{total:,}", err=True)

        yield advance
