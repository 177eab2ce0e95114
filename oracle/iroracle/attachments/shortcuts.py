"""Skips along long paths of type nodes, so that many tags can share one at little cost each."""

from __future__ import annotations

from collections.abc import Callable

from iroracle.attachments.type_graph import Step, is_root
from iroracle_grammar.values import Node


class _Link:
    """A step in a forest of paths. `far` lets a search cover any distance in logarithmic time."""

    def __init__(self, step: Step, following: _Link | None) -> None:
        self.step = step
        self.following: _Link = following or self
        self.last: _Link = following.last if following else self
        self.distance: int = following.distance + 1 if following else 0
        self.far: _Link = self.following
        if following:
            far = following.far
            if following.distance - far.distance == far.distance - far.far.distance:
                self.far = far.far

    def leads_to(self, other: _Link) -> bool:
        link = self
        while link.distance > other.distance:
            link = link.far if link.far.distance >= other.distance else link.following
        return link is other


class Shortcuts:
    def __init__(self, after: Callable[[Step], Step | None]) -> None:
        """`after` gives the step that follows one, unless the path ends there or is at fault."""
        self._after = after
        self._links: dict[Step, _Link] = {}
        self._by_type: dict[Node, list[_Link]] = {}
        self._reaches_cycle: dict[Node, bool] = {}

    def skip(self, step: Step, access: Node) -> Step:
        """The first step from this one that is to the access type, or else the last of the path.

        The step's type must not reach a cycle.
        """
        start = self._link(step)
        met = (each for each in self._by_type.get(access, ()) if start.leads_to(each))
        return next(met, start.last).step

    def reaches_cycle(self, type: Node) -> bool:
        known, pending = self._reaches_cycle, [(type, False)]
        while pending:
            node, is_left = pending.pop()
            if not is_left and node in known:
                continue
            inner = [e for e in node.operands if isinstance(e, Node) and not is_root(e)]
            # Until a node is left it counts as cyclic, since only a cycle leads back to it.
            known[node] = not is_left or any(known[each] for each in inner)
            if not is_left:
                pending += [(node, True), *((each, False) for each in inner)]
        return known[type]

    def _link(self, start: Step) -> _Link:
        new: list[Step] = []
        step: Step | None = start
        while step and step not in self._links:
            new.append(step)
            step = self._after(step)
        link = self._links[step] if step else None
        for each in reversed(new):
            link = self._links[each] = _Link(each, link)
            self._by_type.setdefault(each.type, []).append(link)
        return self._links[start]
