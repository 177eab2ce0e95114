"""The plan that users see."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass

from iroracle.loops.model import Trips, Version
from iroracle.loops.planner import Planner, may_be_unrolled_early
from iroracle.loops.prediction import LoopFacts
from iroracle.loops.requests import request_for
from iroracle.loops.setting import TRANSFORMATIONS, Setting
from iroracle.loops.tree import Slot
from iroracle.loops.vocabulary import PROPOSAL
from iroracle.prediction import Prediction
from iroracle.result import Diagnostic
from iroracle.run import Run

_DEEPEST_INDENT = 32
_SEE_AUDIT = "To see what clang really does: iroracle audit -- COMPILE COMMAND"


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
    """The loops that the requests leave, if the plan's assumptions hold. None is left of a fully
    unrolled loop."""
    trips: Trips = "unknown"
    """A number, `runtime` or `unknown`. It is looked for only in a nest that asks for something."""
    caveats: tuple[str, ...] = ()
    """What else the results of this loop depend on."""


@dataclass(frozen=True)
class NestPlan:
    function: str
    order: tuple[str, ...]
    final_order: tuple[str, ...]
    loops: tuple[LoopPlan, ...]
    optnone: bool = False


@dataclass(frozen=True)
class Plan:
    outcome: str
    nests: tuple[NestPlan, ...]
    diagnostics: tuple[Diagnostic, ...]
    deviations: tuple[str, ...]
    assumptions: tuple[str, ...] = ()

    @classmethod
    def of(cls, prediction: Prediction[LoopFacts]) -> Plan:
        facts = prediction.facts
        outcome, diagnostics, deviations, _ = facts.verifier.findings_with(prediction.deviations)
        run = Run(prediction.run.dialect)
        nests = tuple(_nest(run, planner) for planner in facts.nests)
        return cls(outcome, nests, diagnostics, deviations, _assumptions(facts.loops.setting))

    def as_json(self) -> dict[str, object]:
        return asdict(self)

    def as_text(self) -> str:
        lines = [line for nest in self.nests for line in _lines(nest)]
        assumed = [f"  - {each}" for each in self.assumptions]
        return "\n".join([*lines, "This plan assumes that:", *assumed, _SEE_AUDIT] if lines else [])


def _assumptions(setting: Setting) -> tuple[str, ...]:
    passes = "those of the default pipeline, with its optional ones"
    if setting.passes is not None:
        passes = ", ".join(setting.passes) or "none"
    return (
        "each requested transformation is legal, and no heuristic acts unasked",
        "no other pass inlines or removes a loop, changes its trip count or loses its hints",
        f"the loop passes are {passes}",
    )


def _nest(run: Run, planner: Planner) -> NestPlan:
    tree = planner.tree
    slots = {slot.loop: slot for slot in tree.slots}
    written = zip(tree.nest.loops, tree.written, strict=True)
    loops = tuple(_loop(run, slots[loop], before, planner) for loop, before in written)
    order = tuple(each.header for each in loops)
    return NestPlan(tree.nest.function, order, tree.order, loops, planner.is_optnone)


def _loop(run: Run, slot: Slot, before: Version, planner: Planner) -> LoopPlan:
    loop, held = slot.loop, before.attributes
    requests: dict[str, str] = {name: request_for(run, name, held).mode for name in TRANSFORMATIONS}
    if planner.only_when_forced and requests[PROPOSAL] == "heuristic":
        requests[PROPOSAL] = "disabled"
    source = loop.location and str(loop.location)
    results = tuple(each.text() for each in slot.versions)
    caveats = tuple(_caveats(run, slot, before, planner))
    where = loop.header, loop.depth, loop.place.line, source
    return LoopPlan(*where, held.texts(), requests, results, before.trips, caveats)


def _caveats(run: Run, slot: Slot, before: Version, planner: Planner) -> Iterator[str]:
    is_changed = any(each.roles for each in slot.versions)
    if slot.is_unrolled_unasked:
        yield f"with {before.trips} iterations, a heuristic unrolls it unless its body is large"
    elif not slot.versions and not isinstance(before.trips, int):
        yield "that takes a constant trip count, which the plan cannot see; else a loop is left"
    elif is_changed and planner.unrolls_early and may_be_unrolled_early(run, before):
        yield f"with {before.trips} iterations, a heuristic may unroll it fully before that"


def _lines(nest: NestPlan) -> Iterator[str]:
    swapped = nest.order != nest.final_order
    head = f"@{nest.function}" + ": optnone, so no pass runs" * nest.optnone
    yield head + f": interchanged to {', '.join(nest.final_order)}" * swapped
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
            yield f"{indent}  | if the assumptions below hold, it becomes:"
            gone = "fully unrolled" + ": no loop is left" * (not loop.caveats)
            yield from (f"{indent}  > {each}" for each in loop.results or (gone,))
            yield from (f"{indent}  ? {each}" for each in loop.caveats)
