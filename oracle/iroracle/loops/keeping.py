"""What a pass that is no loop transformation should leave of the hints on marked loops."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple

from iroracle.dialect import Dialect
from iroracle.loops import points
from iroracle.loops.code import PlacedLoop, placed_loops
from iroracle.loops.examples import FIRST_MARKER
from iroracle.loops.model import Attributes
from iroracle.loops.nests import LoopModule
from iroracle.loops.setting import SIMPLIFYING_PASSES
from iroracle.prediction import Prediction
from iroracle.rule import AnyDeviation
from iroracle.run import Run

_MARK = re.compile(r"call void @mark\(i32 (\d{1,9})\)")
_ACCESS = re.compile(r"@llvm\.mem(?:set|cpy|move)\.")


class Kept(NamedTuple):
    hints: frozenset[str]
    is_parallel: bool
    """It has `parallel_accesses`, and each of its loads and stores is in a group."""

    def text(self) -> str:
        return f"[{', '.join(sorted(self.hints))}]" + ", parallel" * self.is_parallel


@dataclass(frozen=True)
class KeepingFacts:
    loops: LoopModule
    through: str
    before: dict[int, PlacedLoop]
    after: dict[int, Kept]
    """Both are by the number of the loop's mark."""

    def again(self, dialect: Dialect) -> Prediction[KeepingFacts]:
        return predict(self.loops, dialect)

    def effect(self, _prediction: Prediction[KeepingFacts]) -> Hashable:
        return frozenset(self.after.items())

    def allows(self, number: int, kept: Kept) -> bool:
        """A loop that shares a latch gets the inner loop's hints if its other latches go. So does
        one whose latch is in the inner loop, if that becomes the inner loop's latch too."""
        if number not in self.after or kept == self.after[number]:
            return True
        loop = self.before[number]
        if self.after[number].hints:
            return False
        if any(loop.latch_labels & each.latch_labels for each in loop.children):
            return len(loop.latch_labels) > 1
        inner = (self.after[n].hints for n, each in self.before.items() if each.parent is loop)
        return not loop.latch_labels <= loop.own_labels and kept.hints in inner

    def hazards(self, dialect: Dialect, number: int, *, of_groups: bool) -> list[AnyDeviation]:
        """Those that may cost this loop its hints, or else its access groups."""
        run, point = Run(dialect), points.losing_groups if of_groups else points.losing_hints
        run.answers(point(self.through.partition("<")[0]), self.before[number])
        return run.met


def predict(loops: LoopModule, dialect: Dialect) -> Prediction[KeepingFacts]:
    run, through = Run(dialect), loops.setting.through or ""
    # Only a pass that first simplifies each loop can move the ID of a shared latch.
    reading = run if through in SIMPLIFYING_PASSES else _as_documented(dialect)
    before, after = dict(_marked(loops)), {}
    for number, loop in before.items():
        held = reading.ask(points.owning_id, loop) or Attributes()
        is_parallel = run.ask(points.keeping_groups, _is_parallel(loop, held))
        after[number] = Kept(_hints(run, held), bool(is_parallel))
    return Prediction(run, "ok", KeepingFacts(loops, through, before, after))


def found_in(loops: LoopModule, dialect: Dialect) -> list[tuple[int, Kept]]:
    """The marked loops of a pass's output. A pass may have copied or removed one."""
    run, found = _as_documented(dialect), []
    for number, loop in _marked(loops):
        held = run.ask(points.owning_id, loop) or Attributes()
        found.append((number, Kept(_hints(run, held), _is_parallel(loop, held))))
    return found


def _as_documented(dialect: Dialect) -> Run:
    return Run(replace(dialect, strict=True))


def _marked(loops: LoopModule) -> list[tuple[int, PlacedLoop]]:
    """Rotation leaves a copy of an inner loop's mark in the loop around it, which is not its."""
    text, found = loops.module.index.masked, []
    inside: dict[PlacedLoop, set[int]] = {}
    for loop in reversed(placed_loops(loops.nests).values()):
        spans = ((block.start, block.terminator.end) for block in loop.written.own_blocks)
        own = {int(each) - FIRST_MARKER for span in spans for each in _MARK.findall(text, *span)}
        deeper = {number for child in loop.children for number in inside[child]}
        inside[loop] = own | deeper
        found += [(number, loop) for number in own - deeper]
    return sorted(found, key=lambda each: each[0])


def _hints(run: Run, held: Attributes) -> frozenset[str]:
    return run.ask(points.keeping_hints, held) or frozenset()


def _is_parallel(loop: PlacedLoop, held: Attributes) -> bool:
    if not held.first("parallel_accesses"):
        return False
    accesses = (i for i in loop.instructions if i.opcode in ("load", "store") or i.has(_ACCESS))
    return all(each.attachment("llvm.access.group") for each in accesses)
