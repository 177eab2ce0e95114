"""Audits and their diffs, through templates."""

from collections.abc import Sequence

from iroracle_builds.auditing.findings import STATUSES, Audit
from iroracle_reports.audits.diff import HEADINGS, AuditDiff
from iroracle_reports.audits.text import listed, summary
from iroracle_reports.diff_pages import FORMATS
from iroracle_reports.rendering import render, static


def audit_page(audits: Sequence[Audit]) -> str:
    return render(
        "audit/page.html",
        audits=audits,
        statuses=STATUSES,
        listed=listed,
        summary=summary,
        style=_style(),
    )


def audit_diff_page(diff: AuditDiff, format: str) -> str:
    return render(f"audit/diff{FORMATS[format]}", diff=diff, headings=HEADINGS, style=_style())


def _style() -> str:
    return static("style.css", "audit.css")
