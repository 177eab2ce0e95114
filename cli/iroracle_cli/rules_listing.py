"""The catalogue for the terminal: an overview, or a list."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from iroracle.triage import KINDS, SERIOUS
from iroracle_cli.output import table
from iroracle_reports.defects import Entry, count_kinds, how_known, who_meets, without_upstream

_WIDTH = 96
_MOST_NAMED = 15
_NEXT = """\
iroracle rules ID               a rule, a deviation, a kind (crash) or a group (flags.merge)
iroracle rules --all            every rule and deviation
iroracle rules ID --bug-report  a draft for LLVM's tracker"""


def overview(rules: list[Entry], defects: list[Entry]) -> str:
    groups: dict[str, Counter[str]] = {}
    for rule in rules:
        area, group, *rest = rule["id"].split(".")
        groups.setdefault(area, Counter())[group if rest else ""] += 1
    areas = [(area, each.total(), _largest(each)) for area, each in groups.items()]
    counts = count_kinds(defects)
    kinds = [(kind, counts[kind], meaning) for kind, meaning in KINDS.items() if counts[kind]]
    worst = [each for each in defects if each["kind"] in SERIOUS and each["front_end"]]
    named = [(each["kind"], each["id"], _scope(each)) for each in worst[:_MOST_NAMED]]
    sections: dict[str, Sequence[Sequence[object]]] = {
        "Rules, by area, with the largest groups": areas,
        "Known deviations, by kind. Those with one cause count once": kinds,
        "The worst of those whose input a front end can produce": named,
    }
    shown = (f"{title}:\n{textwrap.indent(table(rows), '  ')}" for title, rows in sections.items())
    return "\n\n".join([*shown, _NEXT])


def _largest(groups: Counter[str]) -> str:
    return ", ".join([name for name, _ in groups.most_common() if name][:5])


def listing(rules: list[Entry], defects: list[Entry], *, in_detail: bool) -> str:
    entries = [_entry("rule", each, [f"source: {each['source']}"] * in_detail) for each in rules]
    for each in defects:
        details = list(_details(each)) if in_detail else []
        aliases = [f"also: {', '.join(each['aliases'])}"] if each["aliases"] else []
        entries.append(_entry("deviation", each, [f"kind: {each['kind']}", *aliases, *details]))
    return "\n".join(entries)


def _details(defect: Entry) -> Iterator[str]:
    yield who_meets(defect)
    yield f"upstream report: {defect['upstream'] or without_upstream(defect)}"
    yield f"breaks: {', '.join(defect['rules'])}"
    yield _reproducer(defect)
    for each in defect["symptoms"]:
        yield _entry("with the same cause,", each, [_reproducer(each)])


def _reproducer(deviation: Entry) -> str:
    reproducer = deviation["reproducer"]
    files = [f"; m{n}.ll\n{text.rstrip()}" for n, text in enumerate(reproducer["inputs"])]
    return f"to reproduce, {reproducer['command']}:\n" + textwrap.indent("\n".join(files), "  ")


def _entry(label: str, entry: Entry, details: list[str]) -> str:
    evidence = [f"after 22: {how_known(entry)}"] if entry["evidence"] else []
    text = "\n".join([textwrap.fill(entry["summary"], _WIDTH), *evidence, *details])
    return f"{label} {entry['id']} ({_scope(entry)})\n{textwrap.indent(text, '    ')}"


def _scope(entry: Entry) -> str:
    added_by = entry["proposal"] or entry.get("extension")
    return f"--with {added_by}" if added_by else f"LLVM {entry['releases']}"
