"""Links modules one after another into an empty destination, as llvm-link does."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter

from iroracle.flags import points
from iroracle.flags.absences import Absences
from iroracle.flags.destination import Destination
from iroracle.flags.load import load, upgrade
from iroracle.flags.merger import Merger, refuse_invalid
from iroracle.flags.model import DESTINATION, NO_TARGET, REQUIRE, Exempt, Flag, FlagModule
from iroracle.flags.requirements import Requirements
from iroracle.run import Refused, Run
from iroracle_grammar.values import Node

_ORDINARY = frozenset(range(1, 9)) - {REQUIRE}
_NAMES_GLOBAL = attrgetter("node.names_global")


def link_flags(run: Run, modules: Sequence[FlagModule]) -> FlagModule:
    """The linked module, not yet verified. Raises Refused or Crashes where the tool stops."""
    return _Linker(run, modules).link()


def _admitted(run: Run, written: FlagModule) -> FlagModule:
    module = load(run, written)
    if module is not written:
        run.ask(points.upgraded_input, module)
    if run.ask(points.refusing_input, module, run):
        raise Refused
    return module


class _Linker:
    def __init__(self, run: Run, modules: Sequence[FlagModule]) -> None:
        self._run = run
        self._modules = modules
        self._linked = 0
        self._triple = self._layout = NO_TARGET
        self._unchecked: Sequence[Flag] = ()
        """Flags that were copied into the empty destination, which no merge has looked at."""
        self._requirements_are_due = False
        self._destination = destination = Destination(run.dialect)
        self._merger = Merger(run, destination)
        self._absences = Absences(run, destination)

    @cached_property
    def _requirements(self) -> Requirements:
        return Requirements(self._run, self._destination)

    def link(self) -> FlagModule:
        run, destination = self._run, self._destination
        has_linker_options = False
        for written in self._modules:
            module = run.take(_admitted, written)
            if self._layout.text or module.triple.text or module.data_layout.text:
                self._merge_targets(module)
            self._add(module)
            self._linked += 1
            has_linker_options |= module.has_linker_options
        if self._requirements_are_due:
            self._requirements.check()
        keys = (
            [*filter(run.covers(points.linked), destination.positions)] if self._linked > 1 else ()
        )
        if keys and not run.check(self._modules[-1], points.linked(*keys), destination):
            raise Refused
        flags = tuple(destination.finished()) if destination.has_list else None
        return FlagModule(DESTINATION, flags, self._triple, self._layout, False, has_linker_options)

    def _merge_targets(self, module: FlagModule) -> None:
        run, release = self._run, self._run.release
        self._triple = triple = self._triple if self._triple.text else module.triple
        self._layout = layout = self._layout if self._layout.text else module.data_layout
        exempt = run.ask(points.exempting_targets, triple.text, module, release) or Exempt()
        if layout.text != module.data_layout.text and not exempt.data_layout:
            theirs = module.data_layout._replace(file=module.file)
            run.check(theirs, points.other_layout, layout.text, theirs, release)
        if (theirs := module.triple).text not in ("", triple.text):
            if not exempt.triple:
                run.check(theirs, points.other_triple, triple.text, theirs, release)
            self._triple = run.ask(points.choosing_triple, triple.text, theirs, release) or triple

    def _is_to_come(self, key: str | None, behavior: int) -> bool:
        return self._last_modules.get((key, behavior), 0) > self._linked

    @cached_property
    def _last_modules(self) -> dict[tuple[str | None, int | None], int]:
        # In a run of its own, since nothing may be reported before its turn.
        ahead = Run(replace(self._run.dialect, strict=True))
        return {
            (flag.key, flag.behavior): position
            for position, module in enumerate(self._modules)
            for flag in upgrade(ahead, module).flags or ()
        }

    def _add(self, module: FlagModule) -> None:
        run, destination = self._run, self._destination
        if self._linked and not run.check(module, points.joining, destination, module):
            raise Refused
        if module.flags is None:
            self._replace(self._absences.after_flagless())
            return
        destination.has_list = True
        changes_before = len(destination.changes)
        if destination.flags:
            self._merge(module.flags)
        else:
            self._unchecked = module.flags
            for flag in module.flags:
                destination.add(flag)
            if self._linked:
                self._replace(self._absences.after_flagless())
        if any(map(_NAMES_GLOBAL, module.flags)) and run.has_rules(points.freeing_input):
            destination.edit_globals(
                changes_before, lambda nodes: run.ask(points.freeing_input, nodes, run.release)
            )

    def _merge(self, flags: Sequence[Flag]) -> None:
        run, destination, is_to_come = self._run, self._destination, self._is_to_come
        for flag in self._unchecked:
            if flag.key is None or flag.behavior not in _ORDINARY:
                self._need_shape(flag)
        self._unchecked = ()
        merged: set[str | None] = set()
        masked: set[str | None] = set()
        positions, destination.incoming = destination.positions, list(flags)
        for number, flag in enumerate(destination.incoming):
            if destination.edited_lists:
                flag = destination.up_to_date(number)
            key = flag.key
            if key is None or flag.behavior not in _ORDINARY:
                self._need_shape(flag)
            if flag.behavior == REQUIRE:
                masked.add(key)
                keys_of_pair = destination.requirements.get(flag.value, ())
                if added := run.ask(points.adding_require, flag, keys_of_pair):
                    destination.add(added)
            elif key in positions:
                merged.add(key)
                self._merger.merge(positions[key], flag, is_to_come)
            elif added := run.ask(points.adding_flag, flag, positions):
                masked.discard(key)
                destination.add(added)
        destination.incoming = []

        lacked = self._absences.after_merge(merged, masked)
        if destination.requirements:
            self._replace_and_check(lacked)
        elif lacked:
            self._replace(lacked)

    def _replace_and_check(self, lacked: dict[int, Flag]) -> None:
        run, to_come = self._run, len(self._modules) - self._linked - 1
        checks_now = run.ask(points.hastening_requirements, to_come) or not to_come
        self._requirements_are_due = not checks_now
        if checks_now and run.ask(points.delaying_absences, list(lacked.values())):
            self._requirements.check()
            checks_now = False
        self._replace(lacked)
        if checks_now:
            self._requirements.check()

    def _replace(self, flags: dict[int, Flag]) -> None:
        for position, flag in flags.items():
            self._destination.replace(position, flag)

    def _need_shape(self, flag: Flag) -> None:
        is_listed = flag.behavior != REQUIRE or isinstance(flag.value, Node)
        if flag.behavior is None or flag.behavior >= 2**64 or flag.key is None or not is_listed:
            refuse_invalid(self._run, flag)
