"""An audit for the terminal. This needs no template engine, so that the command starts quickly."""

from collections.abc import Iterator

from iroracle_builds.auditing.findings import Audit, Pragma

_MOST_PLACES = 3


def lines(audit: Audit) -> Iterator[str]:
    for each in audit.pragmas:
        yield f"{each.place}: {message(each)}"
        if len(by_fate := each.copies_by_fate) > 1:
            yield from (f"    in {listed(places)}: {fate}" for fate, places in by_fate.items())
    yield from (f"note: {each}" for each in audit.notes)
    yield summary(audit)


def message(pragma: Pragma) -> str:
    origin = f" from {pragma.macro}" if pragma.macro else ""
    copies = f" ({len(pragma.copies):,} copies)" * (len(pragma.copies) > 1)
    advice = f". Try: {pragma.advice}" if pragma.advice else ""
    return f"{pragma.name}{origin}{copies}: {pragma.fate}{advice}"


def listed(places: list[str]) -> str:
    distinct = list(dict.fromkeys(places))
    more = len(distinct) - _MOST_PLACES
    return ", ".join(distinct[:_MOST_PLACES]) + f" and {more:,} more" * (more > 0)


def summary(audit: Audit) -> str:
    counts = ", ".join(f"{number:,} {status}" for status, number in audit.counts.items())
    text = f"Loop pragmas: {len(audit.pragmas):,} ({counts})." if counts else "Loop pragmas: none."
    if audit.unused:
        text += f" In code that is never compiled or used: {len(audit.unused):,} more."
    text += f" Files: {audit.files:,}"
    return text + (f", of which {len(audit.failures):,} failed." if audit.failures else ".")
