"""Every case and result, packed for the report's script. `static/data.js` unpacks it."""

import base64
import gzip
import json
from collections.abc import Hashable
from typing import Any

from iroracle_conformance.results import Behavior, CaseRecord, shown_verdict
from iroracle_grammar.strings import printable
from iroracle_reports.overview import Overview

# A command is mostly the writing of its inputs, which every toolchain shares.
_BETWEEN_STEPS = " &&\n"


class _Pool:
    """Each distinct value is stored once. A tuple is stored as the positions of its parts."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._positions: dict[Hashable, int] = {}

    def add(self, value: Hashable) -> int:
        if value not in self._positions:
            if isinstance(value, tuple):
                stored: object = [self.add(each) for each in value]
            else:
                stored = printable(value) if isinstance(value, str) else value
            self._positions[value] = len(self.values)
            self.values.append(stored)
        return self._positions[value]


def packed_cases(overview: Overview) -> str:
    """JSON, compressed and in base64, so that no text of a case can end the element."""
    pool = _Pool()
    columns = [
        [pool.add(part) for case in run.cases for part in (_case(case), _result(case))]
        for run in overview.runs
    ]
    data = {"pool": pool.values, "columns": columns, "betweenSteps": _BETWEEN_STEPS}
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _case(case: CaseRecord) -> Hashable:
    inputs = tuple((each["name"], each["text"]) for each in case["inputs"])
    return case["id"], case["area"], case["title"], case["source"], inputs


def _result(case: CaseRecord) -> Hashable:
    waiver = case.get("waiver")
    return (
        shown_verdict(case),
        case["reason"],
        tuple(case["rules"]),
        tuple(case["deviations"]),
        tuple(case.get("command", "").split(_BETWEEN_STEPS)),
        *(_behavior(each) for each in (case.get("documented"), case.get("expected"))),
        _behavior(case.get("actual")),
        tuple(case.get("reworded", ())),
        (str(waiver["verdict"]), waiver["reason"]) if waiver else None,
    )


def _behavior(behavior: Behavior | None) -> Hashable:
    return (behavior["outcome"], behavior["ir"], behavior["stderr"]) if behavior else None
