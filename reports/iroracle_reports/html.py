"""The report: one page that needs no network, made from results alone."""

from collections import Counter
from collections.abc import Sequence

from iroracle.triage import KINDS
from iroracle_conformance.results import WAIVED, Verdict
from iroracle_conformance.stored import Results
from iroracle_reports.case_data import packed_cases
from iroracle_reports.defects import count_kinds, who_meets, without_upstream
from iroracle_reports.merge_table import behaviors, merge_tables
from iroracle_reports.overview import Overview
from iroracle_reports.proposals import proposals
from iroracle_reports.rendering import digest, render, static
from iroracle_reports.runs import area_of, releases_of

_SCRIPTS = ("elements.js", "data.js", "cases.js", "places.js", "views.js")


def html_report(files: Sequence[Results]) -> str:
    overview = Overview(files)
    script = static(*_SCRIPTS)
    progress = (each.progress for each in overview.campaigns if each.progress)
    pairs = {tuple(pair) for each in progress for pair in each["pairs"]}
    return render(
        "report/page.html",
        overview=overview,
        runs=overview.runs,
        areas=sorted({area_of(id) for id in overview.rules}),
        verdicts=[*map(str, Verdict), *[WAIVED] * any(run.waived for run in overview.runs)],
        behaviors=list(behaviors(overview.runs).values()),
        merge_tables=merge_tables(overview.runs),
        partners=Counter(id for pair in pairs for id in pair),
        proposals=list(proposals(overview)),
        kinds=KINDS,
        count_kinds=count_kinds,
        who_meets=who_meets,
        without_upstream=without_upstream,
        area_of=area_of,
        releases_of=releases_of,
        data=packed_cases(overview),
        style=static("style.css"),
        script=script,
        script_digest=digest(script),
    )
