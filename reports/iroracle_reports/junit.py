"""Results as JUnit XML: a suite for each run or campaign."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from iroracle_conformance.results import Behavior, CaseRecord, Verdict, fails
from iroracle_conformance.stored import Results
from iroracle_fuzz.area import HARMLESS
from iroracle_reports.rendering import render
from iroracle_reports.runs import Run, runs_of, unconfirmed


class _Test(NamedTuple):
    group: str
    name: str
    element: str = ""
    """`failure`, `error` or `skipped`; empty for a pass."""
    type: str = ""
    message: str = ""
    details: str = ""


def junit_report(files: Sequence[Results]) -> str:
    suites = [(run.label, _properties(run), list(_run(run))) for run in runs_of(files)]
    suites += [
        (f"fuzz {' '.join(t['name'] for t in each.header['toolchains'])}", [], [*_campaign(each)])
        for each in files
        if each.header["kind"] == "fuzz"
    ]
    return render("junit.xml", suites=suites)


def _properties(run: Run) -> list[tuple[str, str]]:
    return [("ran", run.extent), *(("note", each) for each in run.toolchain["notes"])]


def _run(run: Run) -> Iterator[_Test]:
    yield from _faults(run.results, run.checked)
    for case in run.cases:
        verdict, waiver = case["verdict"], case.get("waiver")
        test = _Test(f"{run.label}.{case['area']}", case["id"], "", verdict, case["reason"])
        if fails(case, strict=run.results.header["strict"]):
            is_error = verdict in (Verdict.CRASH, Verdict.TIMEOUT)
            yield test._replace(element="error" if is_error else "failure", details=_details(case))
        elif verdict in (Verdict.XFAIL, Verdict.UNSUPPORTED):
            why = f"{verdict}: {', '.join(case['deviations']) or case['reason']}"
            message = f"waived: {waiver['reason']}" if waiver else why
            yield test._replace(element="skipped", message=message)
        else:
            yield test


def _campaign(results: Results) -> Iterator[_Test]:
    yield from _faults(results, sum(each["cases"] for each in results.of_type("progress")))
    findings: list[dict[str, Any]] = [
        f for f in results.of_type("finding") if f["kind"] not in HARMLESS
    ]
    for each in findings:
        group = f"fuzz.{each['area']}"
        yield _Test(group, each["id"], "failure", each["kind"], each["summary"], each["command"])
    doubts = [each for each in unconfirmed(results) if each["kind"] not in HARMLESS]
    for each in doubts:
        name = f"unconfirmed {each['kind']} on {each['toolchain']} ({each['cause']})"
        # A crash that does not repeat still happened. Anything else may be a false alarm.
        element = "error" if each["kind"] == "crash" else "skipped"
        kept = f"Its inputs are in {each['kept']}" if each.get("kept") else ""
        message = f"{name}: the programs did not repeat it"
        yield _Test("fuzz.unconfirmed", name, element, each["kind"], message, kept)
    if results.footer and not findings and not doubts:
        yield _Test("fuzz", "no findings")


def _faults(results: Results, checked: int) -> Iterator[_Test]:
    if not results.footer:
        yield _Test("run", "complete", "error", "incomplete", "incomplete: the run was cut off")
    elif not checked:
        yield _Test("run", "complete", "error", "unchecked", "nothing was checked")


def _details(case: CaseRecord) -> str:
    def shown(heading: str, it: Behavior) -> str:
        return "\n".join(filter(None, (f"{heading}: {it['outcome']}", it["stderr"], it["ir"])))

    parts = [f"rules: {', '.join(case['rules'])}"]
    if "actual" in case:
        expected = case.get("documented") if case["verdict"] == Verdict.XFAIL else None
        parts += [shown("expected", expected or case["expected"]), shown("actual", case["actual"])]
        parts.append(case["command"])
    return "\n\n".join(parts)
