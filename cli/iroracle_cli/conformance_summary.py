"""What a conformance run prints at its end."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from iroracle_cli.output import table
from iroracle_conformance.results import WAIVED, CaseRecord, Verdict, count, fails
from iroracle_conformance.stored import Results
from iroracle_reports.runs import Run, runs_in

_MOST_LISTED = 15


def summary_json(results: Results, report: Path) -> dict[str, Any]:
    runs, cases = runs_in(results), results.of_type("case")
    return {
        "counts": count(cases),
        "not_run": sum(run.not_run or 0 for run in runs),
        "results": str(results.path),
        "report": str(report),
        "deviations": sorted(_deviations(cases, Verdict.XFAIL)),
        "waived": sum(run.waived for run in runs),
        "stale": results.stale,
        "toolchains": [
            {**run.toolchain, "counts": count(run.cases), "not_run": run.not_run} for run in runs
        ],
    }


def summary_lines(results: Results, report: Path) -> Iterator[str]:
    for run in runs_in(results):
        version, release = run.toolchain["version"], run.toolchain["release"]
        yield f"{run.label} (LLVM {version}, held to the rules of {release})"
        yield from _unexpected(run)
        yield from _causes(run)
        yield from (f"  note: {note}" for note in run.toolchain["notes"])
        noted = [each for each in run.cases if "note" in each and each not in run.failures]
        yield from (f"  note: {each['id']}: {each['note']}" for each in noted[:_MOST_LISTED])
        yield f"  {_totals(run)}"
    for each in results.stale:
        yield f"stale waiver for {each['case']}: {each['why']}"
    if not results.footer:
        yield "incomplete: the run was interrupted"
    yield f"results: {results.path}\nreport:  {report}"


def _unexpected(run: Run) -> Iterator[str]:
    unexpected = [each for each in run.cases if fails(each, strict=False)]
    for each in unexpected[:_MOST_LISTED]:
        rules = ", ".join(each["rules"])
        yield f"  {each['verdict']} {each['id']} [{rules}]\n    {each['reason']}"
    if len(unexpected) > _MOST_LISTED:
        yield f"  ... and {len(unexpected) - _MOST_LISTED} more in the report"


def _causes(run: Run) -> Iterator[str]:
    unsupported = (each for each in run.cases if each["verdict"] == Verdict.UNSUPPORTED)
    causes = {
        Verdict.XFAIL: _deviations(run.failures, Verdict.XFAIL),
        Verdict.XPASS: _deviations(run.cases, Verdict.XPASS),
        Verdict.UNSUPPORTED: Counter(each["reason"] for each in unsupported),
    }
    rows = [
        (f"  {verdict}", f"{number:4}", cause)
        for verdict, counted in causes.items()
        for cause, number in sorted(counted.items())
    ]
    if rows:
        yield table(rows)


def _totals(run: Run) -> str:
    totals = [f"{run.counts[each]} {each}" for each in Verdict if run.counts[each]]
    totals += [f"{run.waived} {WAIVED.lower()}"] * bool(run.waived)
    hazards = f"; {run.hazards} of the PASS show a hazard" if run.hazards else ""
    return f"{run.extent}: {', '.join(totals) or 'nothing ran'}{hazards}"


def _deviations(cases: Iterable[CaseRecord], verdict: Verdict) -> Counter[str]:
    return Counter(id for each in cases if each["verdict"] == verdict for id in each["deviations"])
