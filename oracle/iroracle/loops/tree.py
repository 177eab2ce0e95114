"""A nest while it is being transformed."""

from collections.abc import Iterator
from dataclasses import dataclass

from iroracle.loops import points
from iroracle.loops.context import Context
from iroracle.loops.model import Attributes, Version
from iroracle.loops.nests import Nest, WrittenLoop
from iroracle.loops.vocabulary import ADDED_UNASKED, BOOKKEEPING
from iroracle.run import Run

_ASK_NOTHING = BOOKKEEPING | ADDED_UNASKED


@dataclass
class Slot:
    loop: WrittenLoop
    versions: list[Version]
    """The loops that it has become. None is left of one that is fully unrolled."""
    may_move_outwards: bool = False
    is_bulky: bool = False
    """Transformations have made it, or loops inside it, many times as long."""
    is_unrolled_unasked: bool = False


class Tree:
    """Positions are in preorder. An interchange swaps two slots and leaves the shape."""

    def __init__(self, nest: Nest, written: list[Version]) -> None:
        self.nest = nest
        self.written = written
        """Each loop before any pass."""
        self.slots = [Slot(loop, [it]) for loop, it in zip(nest.loops, written, strict=True)]
        self.parents: list[int | None] = []
        self.children: list[list[int]] = [[] for _ in nest.loops]
        path: list[int] = []
        for position, loop in enumerate(nest.loops):
            del path[loop.depth - 1 :]
            self.parents.append(path[-1] if path else None)
            if path:
                self.children[path[-1]].append(position)
            path.append(position)

    @classmethod
    def read(cls, run: Run, nest: Nest, context: Context) -> "Tree":
        placed = [context.placed[each] for each in nest.loops]
        held = [run.ask(points.owning_id, each) or Attributes() for each in placed]
        written = list(map(context.setting.version, (each.header for each in nest.loops), held))
        # Reading instructions is slow, and most nests ask for nothing.
        if any(each.name not in _ASK_NOTHING for own in held for each in own):
            counted = zip(written, map(context.trips, placed), strict=True)
            written = [each._replace(trips=trips) for each, trips in counted]
        return cls(nest, written)

    @property
    def order(self) -> tuple[str, ...]:
        return tuple(slot.loop.header for slot in self.slots)

    def pairs(self) -> Iterator[int]:
        """The loops with just one loop directly inside. That one has the next position."""
        return (position for position, inner in enumerate(self.children) if len(inner) == 1)

    def swap(self, outer: int) -> None:
        self.slots[outer : outer + 2] = self.slots[outer + 1], self.slots[outer]
        self.slots[outer].may_move_outwards = True
