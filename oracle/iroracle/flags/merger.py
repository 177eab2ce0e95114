"""Merges one flag into the destination's flag of the same key, in LLVM's order."""

from collections.abc import Callable, Sequence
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
        is_outranked = first.behavior == WARNING != second.behavior
        warnings = tuple(self._later_warnings.get(first.key, ())) if is_outranked else ()
        outcome = run.take(_outcome, first, second, warnings) or self._keep(position, first, second)
        if type(outcome) is Flag:
            if outcome != first:
                self._destination.replace(position, outcome)
        elif type(outcome) is Report and not run.ask(points.excusing_conflict, first, is_to_come):
            run.reports.append(outcome)
            raise Refused

    def _keep(self, position: int, first: Flag, second: Flag) -> Report | None:
        """The first flag stays, although its list may grow."""
        run, behavior = self._run, _deciding(first, second)
        if behavior == WARNING:
            self._later_warnings.setdefault(first.key, []).append(second)
        elif run.covers(points.merging_lists)(behavior):
            try:
                self._merge_lists(position, first, second)
            except Conflict as conflict:
                return Report(conflict.rule, conflict.complaint, second, first)
        elif behavior in run.dialect.added_behaviors:
            # An extension has no answer for a value of the wrong type.
            refuse_invalid(run, second if is_well_formed(Run(run.dialect), first) else first)
        return None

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


def _outcome(run: Run, first: Flag, second: Flag, warnings: Sequence[Flag]) -> Flag | Report | None:
    """The merged flag, or the conflict. `warnings` are those that lost to the first flag."""
    try:
        return _merged(run, first, second, warnings)
    except Conflict as conflict:
        return Report(conflict.rule, conflict.complaint, second, first)


def _merged(run: Run, first: Flag, second: Flag, warnings: Sequence[Flag]) -> Flag | None:
    release = run.release
    if first.behavior == second.behavior == OVERRIDE:
        _need_values(run, first, second)
    meeting = points.meeting(first.key, first.behavior, second.behavior)
    if winner := run.insist(meeting, first, second, release):
        return winner
    if first.value is None or second.value is None:
        _need_values(run, first, second)

    behavior = _deciding(first, second)
    if first.behavior != second.behavior:
        run.insist(points.merging(WARNING), first, second, release)
    merged = run.insist(points.merging(behavior), first, second, release)
    if merged or behavior is None or not run.covers(points.merging_integers)(behavior):
        return merged
    return _merged_integers(run, behavior, first, second, warnings)


def _deciding(first: Flag, second: Flag) -> int | None:
    """Warning is the one behaviour that may meet another, which then decides."""
    return second.behavior if first.behavior == WARNING else first.behavior


def _need_values(run: Run, first: Flag, second: Flag) -> None:
    for flag in (first, second):
        if len(flag.node.operands) < 3:
            refuse_invalid(run, flag)


def _merged_integers(
    run: Run, behavior: int, first: Flag, second: Flag, warnings: Sequence[Flag]
) -> Flag:
    point = points.merging_integers(behavior)
    recalled = (warnings and run.ask(points.recalling_warnings, first, warnings)) or ()
    value = _integer(run, first, behavior)
    for flag in (*recalled, second):
        value = run.insist(point, value, _integer(run, flag, behavior)) or value
    origin = first if value == first.value else second
    # The behaviour keeps the width in which it was first written.
    written = (first if first.behavior == behavior else second).node.operands[0]
    operands = (written, first.key, value)
    if operands == origin.node.operands and not origin.node.distinct:
        return origin
    return Flag(node(operands), behavior, first.key, value, origin.file, origin.line)


def _integer(run: Run, flag: Flag, behavior: int) -> Int:
    if flag.behavior == WARNING:
        run.insist(points.warning_as_integer(behavior), flag, behavior)
    if not isinstance(flag.value, Int):
        refuse_invalid(run, flag)
    return flag.value
