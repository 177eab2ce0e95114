"""The answer of `explain`, as text that stays short however many inputs there are."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from iroracle.dialect import describe
from iroracle_builds.explaining.diagnosis import Diagnosis
from iroracle_builds.explaining.differences import shortened
from iroracle_builds.explaining.explanation import MODEL, Explanation, headline
from iroracle_builds.explaining.findings import Finding, Row
from iroracle_builds.reading.origin import Skipped

_WIDTH = 100
_MOST_ROWS, _MOST_BLAMED, _MOST_OTHERS = 8, 12, 3
_OUTCOMES = {
    "ok": "the flags link",
    "error": "the link fails",
    "undefined": "llvm-link crashes, or its result depends on how it was built",
    "unspecified": "the documents do not say what the link gives",
}


def as_text(explanation: Explanation, *, everything: bool = False) -> Iterator[str]:
    """Lines. Each may hold any character that a name or key does, a line break too."""
    for diagnosis in explanation.diagnoses:
        if diagnosis.link.target:
            yield f"== {diagnosis.link.target} =="
        for finding in diagnosis.findings:
            yield from _finding(finding, everything)
            yield ""
        yield from _summary(diagnosis, explanation.dialect.release)
        if diagnosis.link.target:
            yield ""
    yield from _skipped(explanation.skipped, everything)
    for each in explanation.remarks:
        yield f"{each.severity}: {each.file + ': ' if each.file else ''}{each.message}"
    yield f"Model: {MODEL}." if explanation.diagnoses else "error: no input could be inspected"


def _finding(finding: Finding, everything: bool) -> Iterator[str]:
    yield f"{finding.severity}: {shortened(headline(finding), 400)}"
    rows = finding.rows
    if len(rows) > _MOST_ROWS and not everything:
        rows = (*rows[: _MOST_ROWS - 1], rows[-1])
    labels = list(map(_label, rows))
    width = max(map(len, labels), default=0)
    culprits = set(finding.culprits)
    for label, row in zip(labels, rows, strict=True):
        most = _MOST_BLAMED if row.inputs[0] in culprits else _MOST_OTHERS
        yield f"  {label:<{width}}{'  ' * bool(width)}{_listed(row.inputs, most, everything)}"
    if len(rows) < len(finding.rows):
        yield f"  and {len(finding.rows) - len(rows)} more groups (--all)"
    for order in finding.orders:
        yield f"  {' '.join(order.inputs)} gives {shortened(order.result)}"
    yield from (f"  {each}" for each in finding.differences)
    for note in finding.advice:
        yield from textwrap.wrap(
            note, _WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
        )


def _label(row: Row) -> str:
    meaning = f"({row.meaning})" if row.value and row.meaning else row.meaning
    return " ".join(filter(None, (row.behavior, row.value and shortened(row.value, 40), meaning)))


def _listed(names: Sequence[str], most: int, everything: bool) -> str:
    if everything or len(names) <= most:
        return " ".join(names)
    return f"{' '.join(names[:most])} and {len(names) - most} more"


def _summary(diagnosis: Diagnosis, release: int) -> Iterator[str]:
    count = len(diagnosis.link.inputs)
    target = f" for {diagnosis.target_id}" if diagnosis.target_id else ""
    errors = sum(each.severity == "error" for each in diagnosis.findings)
    outcome = _OUTCOMES[diagnosis.result.outcome]
    if errors and diagnosis.result.outcome == "ok":
        outcome += ", but see the error" + "s" * (errors > 1) + " above"
    yield f"{count} module{'s' * (count > 1)}{target}, LLVM {release}: {outcome}."
    if releases := diagnosis.releases:
        runs = groupby(enumerate(releases), lambda each: each[1] - each[0])
        spans = [[release for _, release in run] for _, run in runs]
        listed = ", ".join(describe(range(span[0], span[-1] + 1)) for span in spans)
        yield f"Oldest release that accepts these flags: {releases[0]} (they link in {listed})."
    else:
        yield "No release links these flags."
    if diagnosis.older_releases:
        yield diagnosis.older_releases


def _skipped(skipped: Sequence[Skipped], everything: bool) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for each in skipped:
        if each.is_fault:
            yield f"error: {each.input}: {each.reason}"
        else:
            by_reason.setdefault(each.reason, []).append(each.input)
    for reason, names in by_reason.items():
        yield f"skipped {_listed(names, _MOST_OTHERS, everything)}: {shortened(reason, 200)}"
