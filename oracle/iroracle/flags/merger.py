"""Merges one flag into the destination's flag of the same key, in LLVM's order."""

from collections.abc import Callable
from typing import NoReturn

from iroracle.flags import points
from iroracle.flags.destination import Destination
from iroracle.flags.model import APPEND_UNIQUE, ERROR, OVERRIDE, WARNING, Flag
from iroracle.flags.specialised import entries
from iroracle.flags.verifier import is_well_formed
from iroracle.run import Conflict, Refused, Report, Run
from iroracle_grammar.values import Int, Node, node


def refuse_invalid(run: Run, flag: Flag) -> NoReturn:
    """The merge needs something that this unverified flag does not have."""
    run.place = flag
    run.ask(points.using_invalid_flag, flag)
    is_well_formed(run, flag)
    raise Refused


class Merger:
    def __init__(self, run: Run, destination: Destination) -> None:
        self._run = run
        self._destination = destination
        self._later_warnings: dict[str | None, list[Flag]] = {}

    def merge(
        self, position: int, second: Flag, is_to_come: Callable[[str | None, int], bool]
    ) -> None:
        run, first = self._run, self._destination.flags[position]
        if first.node is second.node and first.behavior in (ERROR, WARNING):
            return
        run.place, run.other = second, first
        try:
            merged = self._merged(position, first, second)
        except Conflict as conflict:
            if run.ask(points.excusing_conflict, first, is_to_come):
                return
            run.reports.append(Report(conflict.rule, conflict.complaint, second, first))
            raise Refused from None
        if merged and merged is not first:
            self._destination.replace(position, merged)

    def _merged(self, position: int, first: Flag, second: Flag) -> Flag | None:
        run, release = self._run, self._run.release
        if first.behavior == second.behavior == OVERRIDE:
            self._need_values(first, second)
        meeting = points.meeting(first.key, first.behavior, second.behavior)
        if winner := run.insist(meeting, first, second, release):
            return winner
        if first.value is None or second.value is None:
            self._need_values(first, second)

        # Warning is the one behaviour that may meet another, which then decides.
        behavior = second.behavior if first.behavior == WARNING else first.behavior
        if first.behavior != second.behavior:
            run.insist(points.merging(WARNING), first, second, release)
        elif behavior == WARNING:
            self._later_warnings.setdefault(first.key, []).append(second)
        merged = run.insist(points.merging(behavior), first, second, release)
        if merged or behavior is None:
            return merged
        if run.covers(points.merging_integers)(behavior):
            return self._merge_integers(behavior, first, second)
        if run.covers(points.merging_lists)(behavior):
            self._merge_lists(position, first, second)
        elif behavior in run.dialect.added_behaviors:
            # An extension has no answer for a value of the wrong type.
            refuse_invalid(run, second if is_well_formed(Run(run.dialect), first) else first)
        return None

    def _need_values(self, first: Flag, second: Flag) -> None:
        for flag in (first, second):
            if len(flag.node.operands) < 3:
                refuse_invalid(self._run, flag)

    def _merge_integers(self, behavior: int, first: Flag, second: Flag) -> Flag:
        run, point = self._run, points.merging_integers(behavior)
        warnings = self._later_warnings.pop(first.key, None)
        recalled = (warnings and run.ask(points.recalling_warnings, first, warnings)) or ()
        value = self._integer(first, behavior)
        for flag in (*recalled, second):
            value = run.insist(point, value, self._integer(flag, behavior)) or value
        origin = first if value == first.value else second
        # The behaviour keeps the width in which it was first written.
        written = (first if first.behavior == behavior else second).node.operands[0]
        operands = (written, first.key, value)
        if operands == origin.node.operands and not origin.node.distinct:
            return origin
        return Flag(node(operands), behavior, first.key, value, origin.file, origin.line)

    def _integer(self, flag: Flag, behavior: int) -> Int:
        if flag.behavior == WARNING:
            self._run.insist(points.warning_as_integer(behavior), flag, behavior)
        if not isinstance(flag.value, Int):
            refuse_invalid(self._run, flag)
        return flag.value

    def _merge_lists(self, position: int, first: Flag, second: Flag) -> None:
        run, destination = self._run, self._destination
        for flag in (first, second):
            if not isinstance(flag.value, Node):
                refuse_invalid(run, flag)
        brought, before = destination.list_at(position)
        added = entries(second.value, run.release)
        is_touched = bool(added) or first.behavior == APPEND_UNIQUE
        if brought and run.ask(points.keeping_list, brought, is_touched):
            return
        after = run.insist(points.merging_lists(first.behavior), before, added)
        after = before if after is None else after
        storage = run.ask(points.storing_list, brought)
        if brought and storage == "in place":
            run.ask(points.growing_in_place, brought, before, after)
            destination.grow_in_place(position, after)
        else:
            destination.make_list(position, after, distinct=storage == "distinct")
