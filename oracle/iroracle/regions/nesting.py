"""Follows control flow with the stack of open regions, which gives their extents and nesting.

The regions are sound just when every path to a point has the same stack, each exit closes the
innermost region, and none is open at a return. That takes one pass. Only when it fails are the
paths of the suspects searched, to say which rule is broken; then it starts again without them.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from iroracle.checking import Offset
from iroracle.regions import points
from iroracle.regions.body import Body, Site
from iroracle.regions.model import Region
from iroracle.regions.points import Paths
from iroracle.run import Run

MOST_RESTARTS = 20
"""In one function. Each costs a pass over it."""


class _Conflict(NamedTuple):
    inner: Region
    """It is open where it should not be."""
    outer: Region | None = None
    """The region whose exit met `inner` open."""


def check_structure(run: Run, body: Body, regions: Collection[Region]) -> None:
    """Also gives each region its parent and blocks."""
    for region in regions:
        _check_exits(run, body, region)
    walk = _Walk(body, regions)
    for _ in range(MOST_RESTARTS):
        if not (conflict := walk.first_conflict()):
            for region in (each for each in regions if each.is_sound):
                _check_sound(run, region, walk.dead_ends.get(region))
            return
        _explain(run, body, conflict)
    for region in regions:
        region.is_sound, region.parent = False, None


def _check_exits(run: Run, body: Body, region: Region) -> None:
    exits = region.exits = sorted(region.exits, key=lambda each: each.site.position)
    run.check(region.entry.place, points.on_region, region)
    for each in exits:
        run.check(each.site.place, points.on_exit, region, each)
    region.is_sound = len(exits) == 1 and body.dominates(region.entry, region.exit)


def _check_sound(run: Run, region: Region, dead_end: str | None) -> None:
    body, place = region.entry.body, region.entry.place
    if dead_end:
        place = Offset(body.module, body.function.blocks[dead_end].terminator.start)
    run.check(place, points.on_paths, region, Paths(dead_end=dead_end))
    run.check(region.exit.place, points.closing, region, region)


def _explain(run: Run, body: Body, conflict: _Conflict) -> None:
    inner, outer = conflict
    for region in filter(None, conflict):
        paths = _paths(body, region)
        if any(paths):
            region.is_sound = False
            run.check(region.entry.place, points.on_paths, region, paths)
            return
    assert outer
    inner.is_sound = False
    run.check(outer.exit.place, points.closing, outer, inner)


class _Walk:
    def __init__(self, body: Body, regions: Collection[Region]) -> None:
        self._body, self._regions = body, regions
        self._markers: dict[str, list[tuple[Site, Region]]] = {}
        markers = [(each.entry, each) for each in regions]
        markers += [(each.exit, each) for each in regions if each.is_sound]
        for site, region in sorted(markers, key=lambda each: each[0].position):
            self._markers.setdefault(site.block, []).append((site, region))
        self._depth: dict[Region | None, int] = {None: 0}
        self.dead_ends: dict[Region, str] = {}

    def first_conflict(self) -> _Conflict | None:
        for region in self._regions:
            region.parent, region.own_blocks = None, set()
        self.dead_ends = {}
        blocks = self._body.function.blocks
        innermost: dict[str, Region | None] = {next(iter(blocks)): None}
        pending = list(innermost)
        for label in pending:
            top = self._through(label, innermost[label])
            if isinstance(top, _Conflict):
                return top
            if top and _leaves_function(self._body, label):
                return _Conflict(top)
            if top and not blocks[label].successors:
                self.dead_ends.setdefault(top, label)
            for successor in _successors(self._body, label):
                if successor not in innermost:
                    innermost[successor] = top
                    pending.append(successor)
                elif (other := innermost[successor]) is not top:
                    deeper = max(top, other, key=self._depth.__getitem__)
                    assert deeper
                    return _Conflict(deeper)
        return None

    def _through(self, label: str, top: Region | None) -> Region | _Conflict | None:
        """The innermost open region at the end of the block."""
        if top:
            top.own_blocks.add(label)
        for site, region in self._markers.get(label, ()):
            if site is region.entry:
                region.parent, self._depth[region] = top, self._depth[top] + 1
                if region.is_sound:
                    top = region
                    top.own_blocks.add(label)
            elif region.is_sound:
                # Its entry dominates this exit, so it is open, if perhaps not innermost.
                assert top
                if top is not region:
                    return _Conflict(top, region)
                top = region.parent
        return top


def _successors(body: Body, label: str) -> Iterable[str]:
    """Without those that are never entered, which regions may share."""
    return (each for each in body.function.blocks[label].successors if each not in body.voids)


def _leaves_function(body: Body, label: str) -> bool:
    terminator = body.function.blocks[label].terminator
    if terminator.opcode in ("cleanupret", "catchswitch"):
        return terminator.operation.word("caller") is not None
    return terminator.opcode in ("ret", "resume")


def _paths(body: Body, region: Region) -> Paths:
    first, last = region.entry.block, region.exit.block
    if first == last:
        return Paths()
    # The blocks whose end is inside the region, and those that are entered from them.
    inside, entered, enters_again = [first], set(), None
    for label in inside:
        if _leaves_function(body, label):
            return Paths(leaves=label)
        for successor in _successors(body, label):
            if successor == first:
                enters_again = enters_again or label
            elif successor not in entered:
                entered.add(successor)
                inside += [successor] if successor != last else []
    open_at_end, reaches_exit = set(inside), [last]
    unseen = open_at_end - {first}
    for label in reaches_exit:
        new = [each for each in body.flow.predecessors[label] if each in unseen]
        unseen.difference_update(new)
        reaches_exit += new
    for label in (*inside[1:], last):
        if not open_at_end.issuperset(body.flow.predecessors[label]):
            return Paths(leaves=label) if label in unseen else Paths(comes_back=label)
    return Paths(enters_again=enters_again)
