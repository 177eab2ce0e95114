"""The plan that users see."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass

from iroracle.loops.planner import Planner
from iroracle.loops.prediction import LoopFacts
from iroracle.loops.requests import request_for
from iroracle.loops.setting import TRANSFORMATIONS
from iroracle.loops.tree import Slot
from iroracle.loops.vocabulary import PROPOSAL
from iroracle.prediction import Prediction
from iroracle.result import Diagnostic
from iroracle.run import Run

_DEEPEST_INDENT = 32


@dataclass(frozen=True)
class LoopPlan:
    header: str
    depth: int
    line: int
    """Of its first latch's branch."""
    source: str | None
    attributes: tuple[str, ...]
    requests: dict[str, str]
    """For each transformation: `forced`, `hinted`, `disabled` or `heuristic`."""
    results: tuple[str, ...]
    """The loops that the requests leave. None is left of a fully unrolled loop."""


@dataclass(frozen=True)
class NestPlan:
    function: str
    order: tuple[str, ...]
    final_order: tuple[str, ...]
    loops: tuple[LoopPlan, ...]


@dataclass(frozen=True)
class Plan:
    outcome: str
    nests: tuple[NestPlan, ...]
    diagnostics: tuple[Diagnostic, ...]
    deviations: tuple[str, ...]

    @classmethod
    def of(cls, prediction: Prediction[LoopFacts]) -> Plan:
        facts = prediction.facts
        outcome, diagnostics, deviations = facts.verifier.findings_with(prediction.deviations)
        run = Run(prediction.run.dialect)
        nests = tuple(_nest(run, planner) for planner in facts.nests)
        return cls(outcome, nests, diagnostics, deviations)

    def as_json(self) -> dict[str, object]:
        return asdict(self)

    def as_text(self) -> str:
        return "\n".join(line for nest in self.nests for line in _lines(nest))


def _nest(run: Run, planner: Planner) -> NestPlan:
    tree = planner.tree
    slots = {slot.loop: slot for slot in tree.slots}
    loops = tuple(_loop(run, slots[each], planner.only_when_forced) for each in tree.nest.loops)
    return NestPlan(tree.nest.function, tuple(each.header for each in loops), tree.order, loops)


def _loop(run: Run, slot: Slot, only_when_forced: bool) -> LoopPlan:
    loop = slot.loop
    requests: dict[str, str] = {
        name: request_for(run, name, loop.attributes).mode for name in TRANSFORMATIONS
    }
    if only_when_forced and requests[PROPOSAL] == "heuristic":
        requests[PROPOSAL] = "disabled"
    source = loop.location and str(loop.location)
    results = tuple(each.text() for each in slot.versions)
    return LoopPlan(
        loop.header, loop.depth, loop.place.line, source, loop.attributes.texts(), requests, results
    )


def _lines(nest: NestPlan) -> Iterator[str]:
    swapped = nest.order != nest.final_order
    yield f"@{nest.function}" + (f": interchanged to {', '.join(nest.final_order)}" * swapped)
    for loop in nest.loops:
        indent = "  " * min(loop.depth, _DEEPEST_INDENT)
        own = f"[{', '.join(loop.attributes)}]"
        yield f"{indent}%{loop.header}" + (f" at {loop.source}" if loop.source else "") + f" {own}"
        for mode in ("forced", "hinted", "disabled", "heuristic"):
            names = [name for name, each in loop.requests.items() if each == mode]
            if names:
                listed = "all" if len(names) == len(loop.requests) else ", ".join(names)
                yield f"{indent}  | {mode}: {listed}"
        if loop.results != (f"unchanged {own}",):
            for result in loop.results or ("fully unrolled: no loop is left",):
                yield f"{indent}  > {result}"
