"""Pairs each pragma with its loops in the IR that clang makes before any pass has run."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from iroracle.loops.model import Attributes
from iroracle.loops.nests import is_optnone
from iroracle.loops.vocabulary import ADDED_UNASKED
from iroracle_builds.auditing import marks
from iroracle_builds.auditing.compiler import CompileError, Job
from iroracle_builds.auditing.database import absolute
from iroracle_builds.auditing.findings import Place
from iroracle_builds.auditing.pragmas import Family, Site
from iroracle_builds.auditing.requests import Ask, asks_of
from iroracle_grammar.attachments import Placed, PlacedNode
from iroracle_grammar.control_flow import ControlFlow, Loop
from iroracle_grammar.edits import Edit, edited
from iroracle_grammar.functions import Function
from iroracle_grammar.locations import file_of, text_in
from iroracle_grammar.module import Module

_LINE = re.compile(r"[^(]*\(line: (\d+)(?:, column: (\d+))?")


@dataclass(frozen=True)
class HintedLoop:
    number: int
    site: Site
    symbol: str
    """Of the function that it is written in."""
    place: Place
    asks: dict[Family, Ask]
    is_on_latch: bool
    is_parallel: bool
    is_optnone: bool


class _Candidate(NamedTuple):
    place: Place
    id: PlacedNode
    loop: Loop | None
    """The one that has the ID on a latch, or else the one that it stands in."""
    is_on_latch: bool
    start: int
    """Of that loop's header. clang makes those in the order of the source."""
    attributes: Attributes
    asks: dict[Family, Ask]


class FrontEnd:
    """The module as clang made it."""

    def __init__(self, module: Module, sites: list[Site], job: Job) -> None:
        self.loops: list[HintedLoop] = []
        self._module, self._job = module, job
        self._edits: list[Edit] = []
        self._sites: dict[int, list[Site]] = defaultdict(list)
        for site in sites:
            last = min(max(site.next_line, site.loop_line + 1), site.loop_line + 200)
            for line in range(min(site.pragmas[0].line, site.loop_line), last):
                self._sites[line].append(site)
        for function in module.functions:
            self._add(function)

    @property
    def marked_text(self) -> str:
        return edited(self._module.index.text, self._edits)

    def source_name(self, symbol: str) -> str:
        """A function's name as the source has it, if it has one."""
        function = self._functions.get(symbol)
        subprogram = function.attachment("dbg") if function else None
        return text_in(subprogram, "name") or symbol

    @cached_property
    def _functions(self) -> dict[str, Function]:
        return {each.name: each for each in self._module.functions}

    def _add(self, function: Function) -> None:
        if not (ids := list(self._ids_near_pragmas(function))):
            return
        flow, blocks = ControlFlow.of(function), list(function.blocks.values())
        by_sites: dict[tuple[Site, ...], list[_Candidate]] = defaultdict(list)
        for sites, place, id, offset in ids:
            block = blocks[bisect_left(blocks, offset, key=lambda each: each.terminator.end)]
            around = flow.innermost_loop.get(block.label)
            own = _loop_with(id, function, around)
            loop = own or around
            start = function.blocks[loop.header].start if loop else offset
            attributes = Attributes.read(id.operands[1:])
            asks = asks_of(attributes, self._job.release)
            by_sites[sites].append(_Candidate(place, id, loop, bool(own), start, attributes, asks))
        numbers: dict[Loop, int] = {}
        for sites, candidates in by_sites.items():
            for site, found in _paired(sites, candidates):
                if found.loop and (found.is_on_latch or found.loop not in numbers):
                    numbers[found.loop] = len(self.loops)
                self._add_loop(function, site, found)
        self._edits += marks.marking_instructions(function, flow, numbers)

    def _add_loop(self, function: Function, site: Site, found: _Candidate) -> None:
        if (number := len(self.loops)) == marks.MOST_LOOPS:
            raise CompileError(f"it has more than {number:,} loops with pragmas")
        self._edits.append(marks.marking_id(self._module, found.id, number))
        self.loops.append(
            HintedLoop(
                number,
                site,
                function.name,
                found.place,
                found.asks,
                is_on_latch=found.is_on_latch,
                is_parallel=found.attributes.has_any("parallel_accesses"),
                is_optnone=is_optnone(function),
            )
        )

    def _ids_near_pragmas(
        self, function: Function
    ) -> Iterator[tuple[tuple[Site, ...], Place, PlacedNode, int]]:
        """Each with the offset of its last use."""
        attached = self._module.nodes.attached("llvm.loop", *function.span)
        for id, offset in {each.node: each.offset for each in attached}.items():
            nodes = (each for each in id.operands if isinstance(each, PlacedNode))
            location = next((each for each in nodes if each.kind == "DILocation"), None)
            found = location and _LINE.match(self._module.index.text, location.offset)
            if not found or int(found[1]) not in self._sites:
                continue
            place = Place(self._file(location), int(found[1]), int(found[2] or 0))
            if sites := tuple(each for each in self._sites[place.line] if each.file == place.file):
                yield sites, place, id, offset

    def _file(self, location: Placed) -> str:
        file = file_of(location)
        folder = self._job.folder / text_in(file, "directory")
        return absolute(text_in(file, "filename"), folder)


def _paired(sites: tuple[Site, ...], loops: list[_Candidate]) -> Iterator[tuple[Site, _Candidate]]:
    """One line, or one use of a macro, may have several pragmas and loops with or without any."""
    families = {family for site in sites for family in site.families}
    hinted = [each for each in loops if families & each.asks.keys()]
    # With -O1 or -fno-unroll-loops, clang puts `unroll.disable` on every loop.
    explicit = [each for each in hinted if _has_own_hint(each)]
    chosen = next((each for each in (explicit, hinted) if len(each) >= len(sites)), hinted or loops)
    chosen = sorted(chosen, key=lambda each: (each.place, each.start))
    if len(chosen) != len(sites):
        chosen = [each for each in chosen if len(sites) > 1 or each.place == chosen[0].place]
    remaining = list(sites)
    for each in chosen:
        fitting = [site for site in remaining or sites if site.families <= each.asks.keys()]
        site = (fitting or remaining or sites)[0]
        remaining = [other for other in remaining if other is not site]
        yield site, each


def _has_own_hint(loop: _Candidate) -> bool:
    return any(each.name not in (*ADDED_UNASKED, "mustprogress") for each in loop.attributes)


def _loop_with(id: PlacedNode, function: Function, around: Loop | None) -> Loop | None:
    """The loop that has this ID on a latch."""
    while around:
        branches = (function.blocks[label].terminator for label in around.latches)
        if any(each.attachment("llvm.loop") is id for each in branches):
            return around
        around = around.parent
    return None
