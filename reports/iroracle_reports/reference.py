"""The pages of rules and deviations, from the catalogue: `python -m iroracle_reports.reference`."""

import re
from collections.abc import Iterable
from pathlib import Path

from iroracle.catalogue import RULES
from iroracle.triage import KINDS
from iroracle_conformance.results import describe_rule
from iroracle_reports.defects import (
    Entry,
    count_kinds,
    how_known,
    known_defects,
    who_meets,
    without_upstream,
)
from iroracle_reports.rendering import render

_COUNTS = re.compile(r"(?<=<!-- Generated counts -->\n).*?(?=<!-- End of counts -->)", re.DOTALL)


def reference_pages(root: Path) -> dict[Path, str]:
    """What each generated file of the repository should hold."""
    defects = known_defects()
    counts = count_kinds(defects)
    rules = [describe_rule(RULES[id]) for id in sorted(RULES)]
    deviations = render(
        "deviations.md",
        areas=_by_area((each["rules"][0], each) for each in defects),
        defects=defects,
        rules=RULES,
        kinds=KINDS,
        counts=counts,
        how_known=how_known,
        who_meets=who_meets,
        without_upstream=without_upstream,
    )
    table = render("counts.md", kinds=KINDS, counts=counts, defects=defects)
    readme = (root / "README.md").read_text("utf-8")
    return {
        root / "docs/rules.md": render(
            "rules.md", areas=_by_area((r["id"], r) for r in rules), how_known=how_known
        ),
        root / "docs/deviations.md": deviations,
        root / "README.md": _COUNTS.sub(lambda _: table, readme),
    }


def _by_area(entries: Iterable[tuple[str, Entry]]) -> dict[str, list[Entry]]:
    """Each entry comes with the id of a rule of its area."""
    areas: dict[str, list[Entry]] = {}
    for rule, entry in entries:
        areas.setdefault(RULES[rule].area, []).append(entry)
    return dict(sorted(areas.items()))


if __name__ == "__main__":
    for path, text in reference_pages(Path()).items():
        path.write_text(text, encoding="utf-8")
