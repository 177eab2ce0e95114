"""Hinted nests of varied control flow, each for one pass that should leave its hints alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from iroracle import Source
from iroracle.loops.setting import ORDINARY_PASSES
from iroracle.loops.shapes import BODIES, LATCHES, OUTER_LATCHES, PARALLEL_BODIES, Shape, shaped
from iroracle_conformance.areas.loops.running import FILE
from iroracle_conformance.case import Case, generated
from iroracle_fuzz.area import Pick

# A pass of the code generator needs a target, which libLLVM's passes are not given.
_PASSES = tuple(each for each in ORDINARY_PASSES if each != "codegenprepare")


class Flow(NamedTuple):
    name: str
    shapes: tuple[Shape, ...]

    def text(self) -> str:
        return shaped(self.name, *self.shapes)

    def case(self) -> Case:
        return generated("loops/fuzz", "hints", [Source(FILE, self.text())])

    def smaller(self) -> Iterator[Flow]:
        shapes = self.shapes
        for at, shape in enumerate(shapes):
            before, after = shapes[:at], shapes[at + 1 :]
            simpler = [(), (Shape(),), (shape._replace(body="plain"),)]
            for nest in ((*before, *each, *after) for each in simpler):
                if nest and nest != shapes and nest[-1].latch in LATCHES:
                    yield self._replace(shapes=nest)


def generate(pick: Pick) -> Flow:
    outer = [
        Shape(pick([*LATCHES, *OUTER_LATCHES] if is_last else [*LATCHES]), pick([*BODIES]))
        for is_last in pick(((), (), (True,), (True,), (False, True)))
    ]
    latch = pick([*LATCHES, "counted", "counted"])
    bodies = [*BODIES, *PARALLEL_BODIES] if latch == "counted" else [*BODIES]
    return Flow(pick(_PASSES), (*outer, Shape(latch, pick(bodies))))
