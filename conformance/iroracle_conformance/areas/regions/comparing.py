"""How the regions that a tool left differ from those that it was given."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from iroracle.prediction import Prediction
from iroracle.regions import PROPOSAL, pass_rules
from iroracle.regions.analysis import Analysis
from iroracle.run import Run
from iroracle_conformance.areas.regions import reading
from iroracle_conformance.areas.regions.planning import CONVERT, STRIP, RegionFacts
from iroracle_conformance.bench import is_result
from iroracle_conformance.experiment import Difference


class Left(NamedTuple):
    after: Analysis
    traces: tuple[str, str] | None = None
    """A hash of the markers that ran, before and after."""


def promises(before: Sequence[Analysis]) -> dict[str, str]:
    """What stock LLVM promises for these modules, by rule."""
    run = Run(replace(before[0].run.dialect, strict=True))
    said = {
        pass_rules.same_trace.id: run.ask(pass_rules.same_trace),
        pass_rules.not_duplicated.id: run.ask(pass_rules.not_duplicated, reading.guards(before)),
    }
    return {id: promise for id, promise in said.items() if promise}


def differences(expected: Prediction[RegionFacts], left: Left) -> Iterator[Difference]:
    _, action, before, _ = expected.facts
    if broken := _broken_promise(expected.facts, left):
        yield Difference("regions", broken, broken.partition(":")[0])
    elif errors := reading.errors(left.after):
        text = f"{action} leaves regions that break {', '.join(errors)}"
        # A toolchain that has the proposal promises to keep regions whole.
        is_stock = PROPOSAL not in expected.run.dialect.proposals
        hazards = pass_rules.explaining(reading.damage(action, before, left.after)) * is_stock
        yield Difference("damage", text + ", and no hazard explains it" * is_stock, "", hazards)


def _broken_promise(facts: RegionFacts, left: Left) -> str | None:
    (_, action, before, _), after = facts, left.after
    promised = promises(before)
    old, new = reading.shapes(before), reading.shapes([after])
    if action == STRIP:
        return "markers are left" if reading.markers([after]) else other_trace(left)
    if action in ("verify", CONVERT) and old != new:
        return "the regions are not the same"
    # A pass may remove a region that is dead, and the linker one in a function that is.
    if not reading.errors(after) and not set(new) <= set(old):
        return "a region has other bundles than it had"
    more = reading.markers([after]) - reading.markers(before)
    if more and action != CONVERT and pass_rules.not_duplicated.id in promised:
        return "a noduplicate marker is duplicated"
    return other_trace(left) if pass_rules.same_trace.id in promised else None


def other_trace(left: Left) -> str | None:
    before, after = left.traces or ("0", "0")
    if not is_result(before):
        return f"the program cannot be executed: {before}"
    return (
        None
        if before == after
        else "when it is executed, other markers run, or with other operands"
    )


def blamed(name: str, had: Analysis, left: Analysis) -> Difference:
    """`name` is as opt prints it, such as `JumpThreadingPass` or `Simplify the CFG`."""
    letters = name.lower().replace(" ", "").replace("the", "").replace("full", "")
    known = ("jump-threading", "simplifycfg", "instcombine", "loop-unroll")
    by = next((each for each in known if letters.startswith(each.replace("-", ""))), name)
    hazards = pass_rules.explaining(reading.damage(by, [had], left))
    return Difference("damage", f"Here it is {by}.", "", hazards)
