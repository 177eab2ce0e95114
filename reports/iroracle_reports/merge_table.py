"""What each toolchain really made of each pair of behaviours, read from the pair cases."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from iroracle.dialect import DEFAULT_RELEASE
from iroracle.flags.model import FLAG_LIST
from iroracle_conformance.areas.flags.vocabulary import BEHAVIORS
from iroracle_conformance.results import CaseRecord, Verdict, shown_verdict
from iroracle_grammar.errors import InputError
from iroracle_grammar.module import Module
from iroracle_grammar.printer import inline
from iroracle_reports.runs import WORST_FIRST, Run

_RELATIONS = ("equal", "lower", "higher")
_VALUE = re.compile(r'i32 \d+|!"[^"]*"')
_WINNERS = {
    ("first", "first"): "first",
    ("second", "second"): "second",
    ("first", "second"): "larger",
    ("second", "first"): "smaller",
    ("both", "both"): "both",
    ("lowered", "lowered"): "lowered",
}


class Entry(NamedTuple):
    word: str
    """Which value is left when the two differ; or `error`, `if equal`, `crash` or `other`.
    An extension's behaviour may be `computed`, or link or not `by value`."""
    warns: bool | None
    """None if the toolchain hides its warnings."""
    verdict: str
    """Of its worst case, unless that is a PASS or UNSUPPORTED."""
    case: str


Table = tuple[tuple[Entry | None, ...], ...]


def behaviors(runs: Sequence[Run]) -> dict[str, str]:
    """The name of each, by its name in the ids of cases. Those of extensions come last."""
    extensions = (each for run in runs for each in run.toolchain.get("extensions", ()))
    added = {b["name"].lower(): b["name"] for each in extensions for b in each["behaviors"]}
    return {each: each.title().replace("-", "") for each in BEHAVIORS} | added


def merge_tables(runs: Sequence[Run]) -> dict[Table, list[Run]]:
    """Each table, with the runs that share it. Rows are the first module's behaviour."""
    tables: dict[Table, list[Run]] = {}
    names = behaviors(runs)
    for run in runs:
        cases = {each["id"]: each for each in run.cases if "actual" in each}
        table = tuple(tuple(_entry(run, cases, f"{a}+{b}") for b in names) for a in names)
        if any(map(any, table)):
            tables.setdefault(table, []).append(run)
    return tables


def _entry(run: Run, cases: dict[str, CaseRecord], pair: str) -> Entry | None:
    ids = [f"flags/pair/{pair}/{relation}" for relation in _RELATIONS]
    if not all(id in cases for id in ids):
        return None
    equal, lower, higher = (cases[id] for id in ids)
    results = (_left(lower), _left(higher))
    word = "crash" if "crash" in results else _WINNERS.get(results, "other")
    if word == "other" and not BEHAVIORS.keys() >= set(pair.split("+")):
        word = "by value" if "error" in results else "computed"
    if results == ("error", "error"):
        word = "if equal" if equal["actual"]["outcome"] == "ok" else "error"
    is_seen = not run.hides_link_warnings
    links = higher["actual"]["outcome"] == "ok"
    warns = links and ("warning:" in higher["actual"]["stderr"] if is_seen else None)
    worst = min((higher, lower, equal), key=lambda each: WORST_FIRST.index(shown_verdict(each)))
    is_plain = worst["verdict"] in (Verdict.PASS, Verdict.UNSUPPORTED)
    return Entry(
        word, warns, "" if is_plain else shown_verdict(worst), (higher if is_plain else worst)["id"]
    )


def _left(case: CaseRecord) -> str:
    """Whose value the key has in the result."""
    if case["actual"]["outcome"] != "ok":
        return case["actual"]["outcome"]
    try:
        first, second = (_values(each["text"]) for each in case["inputs"])
        left = _values(case["actual"]["ir"])
    except (InputError, ValueError):
        return "other"
    named = {first: "first", second: "second", first | second: "both"}
    # A Require is no value for the key, so a Min beside it drops to 0.
    return "lowered" if "i32 0" in left and left not in named else named.get(left, "other")


def _values(text: str) -> frozenset[str]:
    entries = Module(text, name="", release=DEFAULT_RELEASE).named_metadata(FLAG_LIST)
    flags = (each.node.operands for each in entries or ())
    return frozenset(
        value for each in flags if each[1:2] == ("k",) for value in _VALUE.findall(inline(each[-1]))
    )
