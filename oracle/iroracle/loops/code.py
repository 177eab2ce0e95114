"""The instructions in and around a loop. They are read only when a rule asks about them."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from iroracle.loops.nests import Nest, WrittenLoop, is_optnone
from iroracle_grammar.functions import Function
from iroracle_grammar.instructions import Instruction


def names_in(instruction: Instruction) -> list[str]:
    """The values, labels and named types that it mentions, without its result."""
    names = [each.name for each in instruction.mentions("%")]
    return names[1:] if names[:1] == [instruction.result] else names


class Code:
    """Of one function."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.is_optnone = is_optnone(function)

    @cached_property
    def by_block(self) -> dict[str, list[Instruction]]:
        blocks: dict[str, list[Instruction]] = defaultdict(list)
        for each in self.function.instructions():
            blocks[each.block].append(each)
        return blocks

    @cached_property
    def definitions(self) -> dict[str, Instruction]:
        """A name that is not among them is a parameter's."""
        return {i.result: i for block in self.by_block.values() for i in block if i.result}

    @cached_property
    def users(self) -> dict[str, list[Instruction]]:
        users: dict[str, list[Instruction]] = defaultdict(list)
        for instruction in (each for block in self.by_block.values() for each in block):
            for name in dict.fromkeys(names_in(instruction)):
                users[name].append(instruction)
        return users


class PlacedLoop:
    """A loop, with the code that it is in and the loops around and inside it."""

    def __init__(self, written: WrittenLoop, code: Code, parent: PlacedLoop | None) -> None:
        self.written, self.code, self.parent = written, code, parent
        self.children: list[PlacedLoop] = []

    @cached_property
    def own_labels(self) -> frozenset[str]:
        return frozenset(each.label for each in self.written.own_blocks)

    @cached_property
    def latch_labels(self) -> frozenset[str]:
        return frozenset(each.label for each in self.written.latches)

    @property
    def instructions(self) -> list[Instruction]:
        """Less those of its inner loops."""
        return [i for block in self.written.own_blocks for i in self.code.by_block[block.label]]

    @property
    def branches(self) -> list[Instruction]:
        """The terminators of its latches."""
        return [self.code.function.blocks[each.label].terminator for each in self.written.latches]


def placed_loops(nests: list[Nest]) -> dict[WrittenLoop, PlacedLoop]:
    placed: dict[WrittenLoop, PlacedLoop] = {}
    codes: dict[Function, Code] = {}
    for nest in nests:
        code = codes[nest.definition] = codes.get(nest.definition) or Code(nest.definition)
        path: list[PlacedLoop] = []
        for written in nest.loops:
            del path[written.depth - 1 :]
            placed[written] = loop = PlacedLoop(written, code, path[-1] if path else None)
            if loop.parent:
                loop.parent.children.append(loop)
            path.append(loop)
    return placed
