"""How the regions that a tool left differ from those that it was given."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from iroracle.prediction import Prediction
from iroracle.regions import PROPOSAL, pass_rules
from iroracle.regions.analysis import Analysis
from iroracle.regions.points import Change, Promise, after_pass
from iroracle.rule import Rule
from iroracle.run import Run
from iroracle_conformance.areas.regions import reading
from iroracle_conformance.areas.regions.planning import CONVERT, STRIP, RegionFacts
from iroracle_conformance.experiment import Difference
from iroracle_toolchains.bench import is_result


class Left(NamedTuple):
    after: Analysis
    traces: tuple[str, str] | None = None
    """A hash of the markers that ran, before and after."""

    @property
    def runs_otherwise(self) -> bool:
        return self.traces is not None and self.traces[0] != self.traces[1]


def promises(before: Sequence[Analysis], change: Change | None = None) -> dict[str, Promise]:
    """What stock LLVM promises for these modules, by rule, and whether the change keeps to it."""
    run = Run(replace(before[0].run.dialect, strict=True))
    said = run.answers(after_pass, change or Change(reading.guards(before)))
    return {rule.id: promise for rule, promise in said if isinstance(rule, Rule)}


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
    old, new = reading.shapes(before), reading.shapes([after])
    if action == STRIP:
        return "markers are left" if reading.markers([after]) else _breach(facts, left)
    if action in ("verify", CONVERT) and old != new:
        return "the regions are not the same"
    # A pass may remove a region that is dead, and the linker one in a function that is.
    if not reading.errors(after) and not set(new) <= set(old):
        return "a region has other bundles than it had"
    return _breach(facts, left)


def _breach(facts: RegionFacts, left: Left) -> str | None:
    _, action, before, _ = facts
    traces = left.traces or ("0", "0")
    if not is_result(traces[0]):
        return f"the program cannot be executed: {traces[0]}"
    change = Change(reading.guards(before), traces=traces)
    # Converting replaces each marker by one of the other form.
    if action != CONVERT:
        change = change._replace(markers=(reading.markers(before), reading.markers([left.after])))
    breaches = [each.breach for each in promises(before, change).values() if each.breach]
    return breaches[-1] if breaches else None


def blamed(name: str, had: Analysis, left: Analysis) -> Difference:
    """`name` is as opt prints it, such as `JumpThreadingPass` or `Simplify the CFG`."""
    letters = name.lower().replace(" ", "").replace("the", "").replace("full", "")
    known = ("jump-threading", "simplifycfg", "instcombine", "loop-unroll")
    by = next((each for each in known if letters.startswith(each.replace("-", ""))), name)
    hazards = pass_rules.explaining(reading.damage(by, [had], left))
    return Difference("damage", f"Here it is {by}.", "", hazards)
