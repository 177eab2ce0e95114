"""Takes an access tag through its points, and then each step of its path."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property

from iroracle.attachments import points
from iroracle.attachments.shortcuts import Shortcuts
from iroracle.attachments.type_graph import Scalars, Step, Tag, is_root
from iroracle.rule import Complaint, Crashes
from iroracle.run import Place, Run
from iroracle_grammar.values import Int, Node

LONG_PATH = 32
"""The steps that a path takes one by one, before it looks for a shortcut."""
_MOST_STEPS_NEAR_CYCLES = 200_000


class TagChecks:
    def __init__(self, run: Run, scalars: Scalars | None = None) -> None:
        self._run = run
        self._scalars = Scalars() if scalars is None else scalars
        self._checked: set[Node] = set()
        self._is_sound: dict[tuple[Node, bool], bool] = {}
        self._steps_near_cycles = 0

    def check(self, place: Place, node: Node) -> None:
        if node in self._checked:
            return
        self._checked.add(node)
        tag = Tag(node, self._scalars)
        if not self._run.check(place, points.on_tag, tag):
            return
        match node.operands:
            case [Node() as base, Node() as access, Int() as offset, *_]:
                first = Step.to(base, offset, tag.is_new, self._scalars)
                if (passed := self._walk(place, first, access)) is not None:
                    self._run.check(place, points.ending, tag, passed)

    def _walk(self, place: Place, first: Step, access: Node) -> set[Node] | None:
        """The types on the path. None if it is given up before its end."""
        run, passed = self._run, set[Node]()
        step: Step | None = first
        while step and not is_root(step.type):
            if len(passed) >= LONG_PATH and not (step := self._skipping(step, access)):
                return None
            if not run.check(place, points.revisiting, step, passed) or step.type in passed:
                return None
            passed.add(step.type)
            if not (self._enter(place, step) and run.check(place, points.on_step, step, access)):
                return None
            if step.is_new and step.type is access:
                break
            step = self._descend(place, step)
        return passed

    def _enter(self, place: Place, step: Step) -> bool:
        """Whether the type node is sound. Its faults are reported once."""
        run, known = self._run, self._is_sound
        if (step.type, step.is_new) in known:
            return known[step.type, step.is_new]
        was_sound = known.get((step.type, not step.is_new))
        is_reused = was_sound is not None and len(step.type.operands) > 2
        if is_reused and run.ask(points.reusing, step, bool(was_sound)):
            return False
        answers = run.answers(points.on_type, step)
        if any(isinstance(answer, Complaint) for _, answer in answers):
            run.check(place, points.on_type, step)
        fields = [run.check(place, points.on_field, e) for e in (() if answers else step.fields())]
        known[step.type, step.is_new] = is_sound = not answers and all(fields)
        return is_sound

    def _descend(self, place: Place, step: Step) -> Step | None:
        """To the field that holds the offset, or from a scalar type to its parent."""
        if not self._run.check(place, points.descending, step):
            return None
        (width, offset), start = step.offset, 1
        if len(step.type.operands) > 2:
            starts = step.field_starts
            passed = bisect_right(starts, offset, key=lambda each: step.offset_at(each).bits)
            # In a type without fields, LLVM takes the parent and the size for one.
            start = starts[passed - 1] if starts else 0
            offset -= step.offset_at(start).bits
        inner = step.type.operands[start]
        if not isinstance(inner, Node):
            return None
        return Step.to(inner, Int.of(offset, width), step.is_new, self._scalars)

    def _skipping(self, step: Step, access: Node) -> Step | None:
        """The next step that can matter. None if the module is refused already, and walking the
        same long cycle for one tag after another would take too long."""
        if not self._shortcuts.reaches_cycle(step.type):
            return self._shortcuts.skip(step, access)
        self._steps_near_cycles += 1
        is_spent = self._steps_near_cycles > _MOST_STEPS_NEAR_CYCLES and self._run.reports
        return None if is_spent else step

    @cached_property
    def _shortcuts(self) -> Shortcuts:
        # It looks ahead in a run of its own, since a tag's path may end before a fault.
        return Shortcuts(TagChecks(Run(self._run.dialect), self._scalars)._after)

    def _after(self, step: Step) -> Step | None:
        """None too if a deviation shows here, so that no path skips this step."""
        run, nowhere, departures = self._run, _Nowhere(), self._run.departures
        try:
            is_sound = self._enter(nowhere, step) and run.check(nowhere, points.on_step, step, None)
            following = self._descend(nowhere, step) if is_sound else None
        except Crashes:
            return None
        goes_on = following and not is_root(following.type) and run.departures == departures
        return following if goes_on else None


class _Nowhere:
    file = ""
    line = None
