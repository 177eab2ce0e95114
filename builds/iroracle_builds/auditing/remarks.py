"""The optimization remarks about marked loops."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import yaml

from iroracle_builds.auditing.marks import Mark, mark_at
from iroracle_grammar.strings import printable

_HEAD = re.compile(
    r"(\w+)\nPass: +'?([\w-]*)'?\nName: +'?(\w*)'?\n(?:DebugLoc:[^}]*?Column: (\d+) \})?"
)
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LATE_PASSES = ("loop-vectorize", "loop-distribute")
_PREAMBLE_OR_ADVICE = re.compile(
    r"^loop not \w+: |\.? Use #pragma .*|\. (?:Compile|Try compiling) with .*|\n.*", re.DOTALL
)


class Reason(NamedTuple):
    name: str
    text: str


class Remark(NamedTuple):
    """What a pass did with one loop, or declined to do."""

    is_passed: bool
    pass_name: str
    name: str
    function: str
    mark: Mark
    arguments: dict[str, str]
    text: str
    reasons: tuple[Reason, ...]
    """The analyses that the pass gave just before. They may be at an inlined instruction."""
    is_late: bool
    """The vectorizer has begun, and so inlining and early full unrolling are over."""


def read_remarks(record: str) -> dict[int, list[Remark]]:
    """By the number of their loop. Only those documents are parsed, since YAML is slow."""
    remarks: dict[int, list[Remark]] = defaultdict(list)
    analyses: list[str] = []
    is_late = False
    for document in f"\n{record}".split("\n--- !")[1:]:
        if not (head := _HEAD.match(document)) or head[1] == "Failure":
            continue
        kind, pass_name, name, column = head.groups()
        is_late = is_late or pass_name in _LATE_PASSES
        mark = mark_at(int(column or 0))
        if not kind.startswith("Analysis"):
            if mark:
                fields = _fields(document)
                reasons = tuple(_reason(each) for each in map(_fields, analyses))
                arguments = {key: text for each in fields["Args"] for key, text in each.items()}
                said = (fields["Function"], mark, arguments, _text(fields), reasons, is_late)
                remarks[mark.number].append(Remark(kind == "Passed", pass_name, name, *said))
            analyses = []
        elif mark and (own := remarks[mark.number]) and _explains(own[-1], document):
            own[-1] = own[-1]._replace(reasons=(_reason(_fields(document)),))
        elif "loop not distributed" not in document:
            analyses.append(document)
    return remarks


def _explains(last: Remark, document: str) -> bool:
    """Distribution gives its reason after its refusal, and the vectorizer before."""
    return last.name == "NotDistributed" and "loop not distributed" in document


def _fields(document: str) -> dict[str, Any]:
    fields: dict[str, Any] = yaml.load(printable(document.partition("\n")[2]), _LOADER)
    return {"Args": [], **fields}


def _reason(fields: dict[str, Any]) -> Reason:
    return Reason(fields["Name"], _text(fields))


def _text(fields: dict[str, Any]) -> str:
    text = "".join(next(iter(each.values())) for each in fields["Args"])
    return _PREAMBLE_OR_ADVICE.sub("", text).rstrip(". ")
