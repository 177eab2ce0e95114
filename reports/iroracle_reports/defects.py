"""The deviations as readers meet them: one entry for each cause, the worst first."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from iroracle.catalogue import DEVIATIONS
from iroracle.triage import KINDS, SERIOUS
from iroracle_conformance.results import describe_deviation

Entry = dict[str, Any]
_RANKS: dict[str | None, int] = {kind: rank for rank, kind in enumerate(KINDS)}
_TRIAGE = ("kind", "front_end", "upstream", "symptom_of")


def known_defects() -> list[Entry]:
    return by_cause(map(describe_deviation, DEVIATIONS.values()))


def triaged(entry: Entry) -> Entry:
    """Older results do not say what kind a deviation is, so this release's catalogue does."""
    known = describe_deviation(DEVIATIONS[entry["id"]]) if entry["id"] in DEVIATIONS else {}
    return {field: known.get(field) for field in _TRIAGE} | entry


def by_cause(entries: Iterable[Entry]) -> list[Entry]:
    """A symptom goes into the `symptoms` and `aliases` of its cause."""
    by_id = {each["id"]: each for each in entries}
    causes = {id for id, each in by_id.items() if not each["symptom_of"]}
    symptoms: dict[str, list[Entry]] = {}
    for id, each in by_id.items():
        if each["symptom_of"] in causes:
            symptoms.setdefault(each["symptom_of"], []).append(each)
        else:
            symptoms.setdefault(id, [])
    return sorted((_merged(by_id[id], each) for id, each in symptoms.items()), key=_importance)


def _merged(cause: Entry, symptoms: list[Entry]) -> Entry:
    rules = dict.fromkeys(id for each in (cause, *symptoms) for id in each["rules"])
    aliases = [each["id"] for each in symptoms]
    return cause | {"rules": list(rules), "aliases": aliases, "symptoms": symptoms}


def _importance(entry: Entry) -> tuple[int, bool, bool, int, str]:
    """Within a kind: what a release has, what a front end can meet, and what is still there."""
    rank, last = _RANKS.get(entry["kind"], len(_RANKS)), int(entry["releases"][-2:])
    return rank, bool(entry["proposal"]), not entry["front_end"], -last, entry["id"]


def count_kinds(defects: Iterable[Entry]) -> Counter[str]:
    return Counter(each["kind"] or "unclassified" for each in defects)


def who_meets(entry: Entry) -> str:
    if entry["front_end"]:
        return f"A front end can produce its input: {entry['front_end']}."
    return "No front end is known to produce its input."


def without_upstream(entry: Entry) -> str:
    """What to say in place of a link."""
    return "none was found" if entry["kind"] in SERIOUS else "not searched for"


def how_known(entry: Entry) -> str:
    """Such as `23 read, 24 measured`. It is empty for what does not hold after LLVM 22."""
    return ", ".join(f"{release} {how}" for release, how in entry["evidence"].items())
