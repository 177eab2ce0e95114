"""Makes the swaps that a nest asks for under the interchange proposal."""

from collections.abc import Hashable

from iroracle.loops import points
from iroracle.loops.interchange_rules import MOST_SWAPS, Reading
from iroracle.loops.model import Attributes, Request
from iroracle.loops.tree import Tree
from iroracle.rule import Crashes
from iroracle.run import Run


class _Swapper:
    def __init__(self, run: Run, tree: Tree, reading: Reading) -> None:
        self._run, self._tree, self._reading = run, tree, reading
        self._passed_over: set[str] = set()
        self.dropped = False

    def swap_all(self) -> None:
        run, tree = self._run, self._tree
        seen: set[Hashable] = set()
        place = tree.nest.loops[0].place
        for _ in range(MOST_SWAPS + len(tree.slots) + 1):
            state = self.state()
            if not run.check(place, points.swap_round, tree, state, seen):
                return None
            seen.add(state)
            modes = [self._request(position).mode for position in range(len(tree.slots))]
            enabled = [position for position, mode in enumerate(modes) if mode == "forced"]
            if not run.check(place, points.enabled_loops, tree, enabled):
                return self._refuse(enabled, "the order of the swaps is ambiguous")
            waiting = [p for p in enabled if tree.slots[p].loop.header not in self._passed_over]
            if not waiting:
                return None
            outer = waiting[-1 if self._reading.innermost_first else 0]
            if why := self._obstacle(outer):
                self._refuse([outer], why)
                if self._reading.failure_stops_all:
                    return self._refuse(waiting, "a request that failed stopped the pass")
            elif modes[outer + 1] == "disabled":
                self._refuse([outer], f"%{tree.slots[outer + 1].loop.header} disables it")
            else:
                self._swap(outer)
        return None

    def state(self) -> Hashable:
        slots = self._tree.slots
        loops = tuple((slot.loop.header, slot.versions[0].attributes) for slot in slots)
        return loops, frozenset(self._passed_over)

    def _attributes(self, position: int) -> Attributes:
        return self._tree.slots[position].versions[0].attributes

    def _request(self, position: int) -> Request:
        asked = self._run.ask(points.requesting("interchange"), self._attributes(position))
        return asked or Request("heuristic")

    def _obstacle(self, outer: int) -> str | None:
        tree = self._tree
        if len(tree.children[outer]) != 1:
            return f"it has {len(tree.children[outer])} loops directly inside, and needs one"
        pair = [slot.versions[0] for slot in tree.slots[outer : outer + 2]]
        return "the swap is not legal" if self._run.ask(points.refusing_to_swap, *pair) else None

    def _refuse(self, positions: list[int], why: str) -> None:
        for position in positions:
            slot, request = self._tree.slots[position], self._request(position).because
            if slot.loop.header not in self._passed_over:
                self._passed_over.add(slot.loop.header)
                slot.versions = [slot.versions[0].refusing("interchange", request, why)]

    def _swap(self, outer: int) -> None:
        run, tree, reading = self._run, self._tree, self._reading
        asked = self._attributes(outer)
        kept = run.rewrite(points.after_request, asked), self._attributes(outer + 1)
        roles = ("outer", "inner") if reading.names_before_swap else ("inner", "outer")
        for position, role, own in zip((outer, outer + 1), roles, kept, strict=True):
            self._give(position, run.rewrite(points.swapped_loop, own, asked, role))
        if not reading.all_reaches_next_outer:
            asked = asked.without("interchange.followup_all")
        if (around := tree.parents[outer]) is None:
            lost = asked.without("interchange.followup_all").followup("interchange", "next_outer")
            self.dropped |= bool(lost)
        elif followup := asked.followup("interchange", "next_outer"):
            own = self._attributes(around)
            self._give(around, run.rewrite(points.loop_around_swap, own, followup))
        tree.swap(outer)
        # The swap may have moved what stood in the way of another.
        self._passed_over.clear()

    def _give(self, position: int, attributes: Attributes) -> None:
        slot = self._tree.slots[position]
        slot.versions = [slot.versions[0]._replace(attributes=attributes, refusals=())]


def swap_as_requested(run: Run, tree: Tree) -> bool:
    """False if the pass would never end."""
    if not any(loop.attributes.has_any("interchange.") for loop in tree.written):
        return True

    def outcome(reading: Reading) -> Hashable:
        other = Tree(tree.nest, tree.written)
        swapper = _Swapper(Run(run.dialect), other, reading)
        swapper.swap_all()
        texts = tuple(frozenset(slot.versions[0].attributes.texts()) for slot in other.slots)
        return other.order, texts, swapper.dropped and not reading.drops_without_next_outer

    try:
        _Swapper(run, tree, Reading()).swap_all()
    except Crashes:
        return False
    run.place = tree.nest.loops[0].place
    if run.dialect.strict:
        run.ask(points.after_swaps, outcome)
    return True
