"""A module's loop nests, with the metadata on them and the metadata that belongs to none."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from iroracle.checking import Offset
from iroracle.loops.model import Attributes, is_loop_id
from iroracle.loops.setting import Setting
from iroracle_grammar.attachments import Attached, PlacedNode
from iroracle_grammar.control_flow import ControlFlow, Loop
from iroracle_grammar.functions import Block, Function
from iroracle_grammar.locations import Location, source_location
from iroracle_grammar.module import Module

_OPTNONE = re.compile(r"(?<![-\w$.%@])optnone\b")


def is_optnone(function: Function) -> bool:
    is_in_head = _OPTNONE.search(function.module.index.masked, *function.header)
    return bool(is_in_head) or any(each.has(_OPTNONE) for each in function.groups)


class Latch(NamedTuple):
    label: str
    place: Offset
    id: PlacedNode | None


@dataclass(eq=False)
class WrittenLoop:
    header: str
    depth: int
    latches: list[Latch]
    own_blocks: list[Block]

    @cached_property
    def id(self) -> PlacedNode | None:
        """As LLVM finds it: the same on every latch, and referring to itself."""
        first = self.latches[0].id
        is_agreed = all(latch.id is first for latch in self.latches)
        return first if is_agreed and is_loop_id(first) else None

    @cached_property
    def attributes(self) -> Attributes:
        return Attributes.read(self.id.operands[1:] if self.id else ())

    @property
    def place(self) -> Offset:
        return self.latches[0].place

    @cached_property
    def location(self) -> Location | None:
        """From the loop ID, else from the header's terminator."""
        attached = self.own_blocks[0].terminator.attachment("dbg")
        candidates = [*(self.id.operands if self.id else ()), attached]
        return next(filter(None, map(source_location, candidates)), None)


class Nest(NamedTuple):
    definition: Function
    loops: list[WrittenLoop]
    """Each before its inner loops."""

    @property
    def function(self) -> str:
        return self.definition.name


class Stray(NamedTuple):
    """`!llvm.loop` on an instruction that is no latch's terminator."""

    place: Offset
    id: PlacedNode
    around: WrittenLoop | None


@dataclass
class LoopModule:
    module: Module
    setting: Setting
    nests: list[Nest]
    ids: list[PlacedNode]
    """Whatever is attached as `!llvm.loop`, once each."""
    strays: list[Stray]
    access_groups: list[PlacedNode]
    """Whatever an instruction has as `!llvm.access.group`, once each."""
    ids_by_function: list[tuple[Function, PlacedNode]]
    seen_by_passes: set[PlacedNode]
    """The IDs and groups that some function without `optnone` has."""

    @classmethod
    def read(cls, module: Module, *, only_hinted: bool = False) -> LoopModule:
        """With `only_hinted`, a function without loop metadata is not looked into."""
        nodes = module.nodes
        read = cls(module, Setting.read(module), [], [], [], [], [], set())
        for function in (each for each in module.functions if each.is_definition):
            # What is attached to the function itself means nothing to loops.
            body = function.header.end, function.end
            groups = list(nodes.attached("llvm.access.group", *body))
            attached = list(nodes.attached("llvm.loop", *body))
            read.access_groups += [each.node for each in groups]
            if (attached or groups) and not is_optnone(function):
                read.seen_by_passes.update(each.node for each in (*attached, *groups))
            read.ids_by_function += dict.fromkeys((function, each.node) for each in attached)
            if attached or not only_hinted:
                read._add(function, attached)
        read.access_groups = list(dict.fromkeys(read.access_groups))
        read.ids = list(dict.fromkeys(read.ids))
        return read

    def _add(self, function: Function, attached: list[Attached]) -> None:
        flow, blocks = ControlFlow.of(function), function.blocks
        latches = {label for loop in _loops(flow) for label in loop.latches}
        in_order = list(blocks.values())
        ends = [block.terminator.end for block in in_order]
        on_latch: dict[str, PlacedNode] = {}
        elsewhere = []
        for _, node, offset in attached:
            self.ids.append(node)
            block = in_order[min(bisect_left(ends, offset), len(ends) - 1)]
            if block.label in latches and offset > block.terminator.start:
                on_latch[block.label] = node
            elif flow.is_reachable(block.label):
                elsewhere.append(
                    (Offset(self.module, offset), node, flow.innermost_loop.get(block.label))
                )

        @cache
        def written(loop: Loop) -> WrittenLoop:
            its_latches = [
                Latch(
                    each.label, Offset(self.module, each.terminator.start), on_latch.get(each.label)
                )
                for each in sorted((blocks[label] for label in loop.latches), key=lambda b: b.start)
            ]
            own = [blocks[label] for label in loop.own_blocks]
            return WrittenLoop(loop.header, loop.depth, its_latches, own)

        self.nests += [Nest(function, list(map(written, root.nest()))) for root in flow.nests]
        self.strays += [
            Stray(at, id, written(loop) if loop else None) for at, id, loop in elsewhere
        ]


def _loops(flow: ControlFlow) -> Iterator[Loop]:
    return (loop for root in flow.nests for loop in root.nest())
