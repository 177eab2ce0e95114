"""What the rules of form may know besides the metadata that they look at."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from iroracle.dialect import Dialect
from iroracle.flags import debug_info
from iroracle.flags.model import FlagModule, find
from iroracle.loops.code import PlacedLoop, placed_loops
from iroracle.loops.counting import trips_of
from iroracle.loops.model import Attributes, Trips
from iroracle.loops.nests import LoopModule, WrittenLoop
from iroracle.loops.vocabulary import ADDED_UNASKED, BOOKKEEPING, known_in
from iroracle_grammar.attachments import Placed, PlacedNode
from iroracle_grammar.values import Int


class Holder(NamedTuple):
    """A loop ID or a followup."""

    node: PlacedNode
    name: str
    may_be_versioned: bool
    is_seen_by_passes: bool


class Context:
    """`is_seen_by_passes` is false for metadata that only `optnone` functions have."""

    def __init__(self, loops: LoopModule, dialect: Dialect, *, is_seen_by_passes: bool) -> None:
        self.module = loops.module
        self.setting = loops.setting
        self.dialect = dialect
        self.known = known_in(dialect)
        self.is_seen_by_passes = is_seen_by_passes
        self._loops = loops
        self._trips: dict[PlacedLoop, Trips] = {}

    @cached_property
    def placed(self) -> dict[WrittenLoop, PlacedLoop]:
        return placed_loops(self._loops.nests)

    @cached_property
    def on_latches(self) -> set[PlacedNode | None]:
        return {latch.id for loop in self.placed for latch in loop.latches}

    def trips(self, loop: PlacedLoop) -> Trips:
        """As the module's comment states them, or else as its code shows."""
        stated = self.setting.version(loop.written.header, Attributes()).trips
        if loop not in self._trips:
            self._trips[loop] = trips_of(loop) if stated == "unknown" else stated
        return self._trips[loop]

    @property
    def is_compiled(self) -> bool:
        return "llvm.ident" in self.module.metadata_names

    @cached_property
    def keeps_debug_info(self) -> bool:
        flag = find(FlagModule.read(self.module, self.dialect).flags or (), debug_info.KEY)
        return bool(flag and isinstance(flag.value, Int) and flag.value.bits == debug_info.CURRENT)

    def hints(self, ids: Iterable[Placed]) -> Attributes:
        """What would be missed of these loop IDs. Passes leave stale ones behind all the time."""
        unmissed = BOOKKEEPING | ADDED_UNASKED if self.is_compiled else BOOKKEEPING
        held = (each for id in ids if isinstance(id, PlacedNode) for each in id.operands)
        return Attributes(
            each
            for each in Attributes.read(held)
            if each.name in self.known and each.name not in unmissed
        )
