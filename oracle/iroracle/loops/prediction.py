"""What the passes make of a module's loops."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from iroracle.dialect import Dialect
from iroracle.loops import pipeline_rules, points
from iroracle.loops.model import Choices
from iroracle.loops.nests import LoopModule
from iroracle.loops.planner import Planner
from iroracle.loops.requests import still_forced
from iroracle.loops.setting import O2, ONLY_WHEN_FORCED
from iroracle.loops.tree import Slot, Tree
from iroracle.loops.verifier import Verifier
from iroracle.prediction import Prediction
from iroracle.run import Run

Taken = frozenset[tuple[object, ...]]


@dataclass(frozen=True)
class LoopFacts:
    loops: LoopModule
    verifier: Verifier
    nests: list[Planner]
    choices: Choices
    only_when_forced: bool

    @property
    def keeps_result(self) -> bool:
        return all(planner.keeps_result for planner in self.nests)

    @property
    def slots(self) -> list[Slot]:
        return [slot for planner in self.nests for slot in planner.tree.slots]

    @property
    def warnings(self) -> dict[str, bool]:
        """The transformations that give a warning, and whether that is certain."""
        due = [each for planner in self.nests for each in planner.warnings.items()]
        return dict(sorted(due))

    def again(self, dialect: Dialect) -> Prediction[LoopFacts]:
        return predict(
            self.loops, dialect, taken=self.choices.taken, only_when_forced=self.only_when_forced
        )

    def choosing(self, choice: tuple[object, ...]) -> Prediction[LoopFacts]:
        """The prediction if a pass makes this choice too."""
        dialect, taken = self.verifier.run.dialect, self.choices.taken | {choice}
        return predict(self.loops, dialect, taken=taken, only_when_forced=self.only_when_forced)

    def alternatives(self, settled: Taken = frozenset()) -> Iterator[Prediction[LoopFacts]]:
        """One for each other combination of the passes' choices. There may be very many."""
        for choice in self.choices.offered:
            if choice not in settled and choice not in self.choices.taken:
                settled |= {choice}
                other = self.choosing(choice)
                yield other
                yield from other.facts.alternatives(settled)

    def effect(self, prediction: Prediction[LoopFacts]) -> Hashable:
        nests = tuple(
            (
                planner.keeps_result,
                frozenset(planner.warnings),
                tuple(
                    (slot.loop, each.roles, each.copies, frozenset(each.attributes.texts()))
                    for slot in planner.tree.slots
                    for each in slot.versions
                ),
            )
            for planner in self.nests
        )
        return len(prediction.run.undefined), nests, tuple(self.choices.offered)


def predict(
    loops: LoopModule,
    dialect: Dialect,
    *,
    taken: Taken = frozenset(),
    only_when_forced: bool = False,
) -> Prediction[LoopFacts]:
    """`taken` says where a pass does not go the usual way; by default no heuristic acts."""
    run, setting, choices = Run(dialect), loops.setting, Choices(taken)
    verifier = Verifier(run, loops)
    verifier.check()
    only_when_forced = only_when_forced or ONLY_WHEN_FORCED in (setting.passes or ())
    trees = (Tree.read(run, nest, verifier.context) for nest in loops.nests)
    planners = [
        Planner(run, tree, setting, choices, only_when_forced=only_when_forced) for tree in trees
    ]
    for planner in planners:
        planner.plan()
    if setting.passes in (None, (O2,)):
        nests = (each.tree.nest for each in planners if not each.is_optnone)
        for loop in (loop for nest in nests for loop in nest.loops if loop.attributes):
            run.place = loop.place
            names = pipeline_rules.PARTICIPLES
            forced = [name for name in names if still_forced(run, name, loop.attributes)]
            run.ask(points.forced_together, forced)
    ending = verifier.ending
    if ending == "ok" and not all(each.ends for each in planners):
        ending = "crash"
    return Prediction(run, ending, LoopFacts(loops, verifier, planners, choices, only_when_forced))
