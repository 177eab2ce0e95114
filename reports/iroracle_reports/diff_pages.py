"""A diff for the terminal, as Markdown and as HTML."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from iroracle_conformance.results import CaseRecord, shown_verdict
from iroracle_reports.diff import HEADINGS, Change, Diff
from iroracle_reports.rendering import agreeing, counted, render, static

FORMATS = {"text": ".txt", "markdown": ".md", "html": ".html"}
_MOST_LINES = 6
_WIDEST = 160


def diff_page(diff: Diff, format: str) -> str:
    return render(
        f"diff/page{FORMATS[format]}",
        diff=diff,
        headings=HEADINGS,
        answer=_answer(diff),
        contrast=lambda change: list(_contrast(change)),
        caveats=list(_caveats(diff)),
        marked=_marked,
        shown_verdict=shown_verdict,
        style=static("style.css"),
    )


def _answer(diff: Diff) -> str:
    if diff.incomplete:
        paths = " and ".join(dict.fromkeys(str(run.results.path) for run in diff.incomplete))
        return f"Incomplete: {paths} was cut off, so there may be more than is shown here."
    if diff.outcome == "unchecked":
        return "Nothing was compared: no case ran on both."
    counts = diff.counts
    return (
        f"Of {counted(diff.compared, 'case')} that ran on both,"
        f" {agreeing(counts['regressions'], 'regresses', 'regress')},"
        f" {agreeing(counts['fixes'], 'is', 'are')} fixed,"
        f" {agreeing(counts['changed'], 'behaves', 'behave')} differently and"
        f" {agreeing(counts['wording'], 'differs', 'differ')} only in wording."
    )


def _caveats(diff: Diff) -> Iterator[str]:
    for side, run in (("old", diff.old), ("new", diff.new)):
        if not run.is_whole:
            yield f"The {side} run has {run.extent}."
        if run.waived:
            yield f"The {side} run has {counted(run.waived, 'waived case')}."
        yield from (f"Note on {run.label}: {note}." for note in run.toolchain["notes"])


def _contrast(change: Change) -> Iterator[str]:
    """The lines that only one side has, marked as in a patch."""
    old, new = _lines(change.old), _lines(change.new)
    edits = [each for each in SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal"]
    removed = [line for _, start, end, _, _ in edits for line in old[start:end]]
    added = [line for _, _, _, start, end in edits for line in new[start:end]]
    for sign, lines in (("-", removed), ("+", added)):
        yield from (f"{sign} {each[:_WIDEST]}" for each in lines[:_MOST_LINES])
        if len(lines) > _MOST_LINES:
            yield f"{sign} ..."


def _marked(text: str, other: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is one that `other` lacks at that place."""
    lines = text.splitlines()
    for edit, start, end, _, _ in SequenceMatcher(None, lines, other.splitlines()).get_opcodes():
        yield from ((each, bool(each) and edit != "equal") for each in lines[start:end])


def _lines(case: CaseRecord | None) -> list[str]:
    if not case or "actual" not in case:
        return ["not run"]
    actual = case["actual"]
    said = actual["stderr"] if actual["outcome"] != "crash" else ""
    lines = f"{shown_verdict(case)}, {actual['outcome']}\n{said}\n{actual['ir']}".split("\n")
    return [each for each in lines if each and "module is broken" not in each]
