"""What the rules of form may know besides the metadata that they look at."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from iroracle.dialect import Dialect
from iroracle.flags import debug_info
from iroracle.flags.model import FlagModule, find
from iroracle.loops.model import Attributes
from iroracle.loops.vocabulary import ADDED_UNASKED, BOOKKEEPING, known_in
from iroracle_grammar.attachments import Placed, PlacedNode
from iroracle_grammar.module import Module
from iroracle_grammar.values import Int


class Holder(NamedTuple):
    """A loop ID or a followup."""

    node: PlacedNode
    name: str
    may_be_versioned: bool


class Context:
    def __init__(self, module: Module, dialect: Dialect) -> None:
        self.module = module
        self.dialect = dialect
        self.known = known_in(dialect)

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
