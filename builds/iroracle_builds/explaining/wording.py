"""The answer of `explain`, as text that stays short however many inputs there are."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from iroracle.dialect import describe
from iroracle.flags.bitcode import producer_release
from iroracle.flags.model import MIN_SINCE
from iroracle_builds.explaining.diagnosis import Diagnosis
from iroracle_builds.explaining.differences import shortened
from iroracle_builds.explaining.explanation import MODEL, Explanation, headline
from iroracle_builds.explaining.findings import Finding, Row
from iroracle_builds.explaining.verdict import SCOPE, RealLink
from iroracle_builds.reading.origin import Reason, Skipped
from iroracle_grammar.strings import printable

_WIDTH = 100
_MOST_ROWS, _MOST_BLAMED, _MOST_OTHERS = 8, 12, 3
_OUTCOMES = {
    "ok": "the flags link",
    "error": "llvm-link would fail",
    "undefined": "llvm-link crashes, or its result depends on how it was built",
    "unspecified": "the documents do not say what the link gives",
}
_POINTER = "For a real linker, use `explain -- LINK COMMAND` or `explain --linker lld FILE...`."


def as_text(explanation: Explanation, *, everything: bool = False) -> str:
    # A line break in a name must not pass for a line of ours.
    lines = _lines(explanation, everything)
    return printable("\n".join(line.replace("\n", "\\0A") for line in lines))


def _lines(explanation: Explanation, everything: bool) -> Iterator[str]:
    real = explanation.real_link
    for diagnosis in explanation.diagnoses:
        if diagnosis.link.target:
            yield f"== {diagnosis.link.target} =="
        for finding in diagnosis.findings:
            yield from _finding(finding, everything)
            yield ""
        if not real:
            yield from _summary(diagnosis, explanation.dialect.release)
        if diagnosis.link.target:
            yield ""
    yield from _skipped(explanation.skipped, everything)
    for each in explanation.remarks:
        yield f"{each.severity}: {each.file + ': ' if each.file else ''}{each.message}"
    if real:
        yield from _verdict(real, everything)
    elif explanation.diagnoses:
        yield from (f"Model: {MODEL}.", _POINTER)
    else:
        yield "error: no input could be inspected"


def _verdict(real: RealLink, everything: bool) -> Iterator[str]:
    if everything:
        yield from (_pulled_in(name, reason) for name, reason in real.members.items())
    counts = [
        f"{_count(len(real.merged), 'module')} under full LTO" * bool(real.merged),
        f"{_count(len(real.thin), 'module')} under ThinLTO" * bool(real.thin),
    ]
    left_out = f"; nothing pulls in {_count(len(real.left_out), 'other')}" * bool(real.left_out)
    yield f"{real.title}: {' and '.join(filter(None, counts)) or 'no bitcode is linked'}{left_out}."
    yield from (f"Assumed: {each}." for each in real.assumptions)
    yield from (f"Not seen: {each}." for each in real.unseen)
    yield from textwrap.wrap(SCOPE, _WIDTH)
    yield f"verdict: {real.verdict}"


def _pulled_in(name: str, reason: Reason) -> str:
    place = "from" if reason.by.startswith(("-", "the ")) else "in"
    return f"In the link: {name}, for `{reason.symbol}` {place} {reason.by}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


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
    reasons = list(finding.pulled_in.items())
    yield from (
        f"  {_pulled_in(*each)}" for each in reasons[: None if everything else _MOST_OTHERS]
    )
    for note in (*finding.advice, f"Fix: {finding.remedy}"):
        yield from textwrap.wrap(
            note,
            _WIDTH,
            initial_indent="  ",
            subsequent_indent="  ",
            break_on_hyphens=False,
            break_long_words=False,
        )


def _label(row: Row) -> str:
    meaning = f"({row.meaning})" if row.value and row.meaning else row.meaning
    return " ".join(filter(None, (row.behavior, row.value and shortened(row.value, 40), meaning)))


def _listed(names: Sequence[str], most: int, everything: bool) -> str:
    if everything or len(names) <= most:
        return " ".join(names)
    return f"{' '.join(names[:most])} and {len(names) - most} more"


def _summary(diagnosis: Diagnosis, release: int) -> Iterator[str]:
    target = f" for {diagnosis.target_id}" if diagnosis.target_id else ""
    errors = sum(each.severity == "error" for each in diagnosis.findings)
    outcome = _OUTCOMES[diagnosis.result.outcome]
    if errors and diagnosis.result.outcome == "ok":
        outcome += ", but see the error" + "s" * (errors > 1) + " above"
    yield f"{_count(len(diagnosis.link.inputs), 'module')}{target}, LLVM {release}: {outcome}."
    # A release cannot be relied on to read bitcode from a later one.
    newest = max(producer_release(each.origin.producer) or 0 for each in diagnosis.link.inputs)
    if releases := [each for each in diagnosis.releases if each >= newest]:
        runs = groupby(enumerate(releases), lambda each: each[1] - each[0])
        spans = [[release for _, release in run] for _, run in runs]
        listed = ", ".join(describe(range(span[0], span[-1] + 1)) for span in spans)
        what = "reads these inputs and accepts their flags" if newest else "accepts these flags"
        yield f"Oldest release that {what}: {releases[0]} (they link in {listed})."
    elif not diagnosis.releases:
        yield "No release of llvm-link accepts these flags together."
    if diagnosis.older_releases and min(newest, release) < MIN_SINCE:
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
