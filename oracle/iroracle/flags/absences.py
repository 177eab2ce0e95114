"""Tells the rules about each flag that some module lacks."""

from collections.abc import Collection

from iroracle.flags import points
from iroracle.flags.destination import Destination
from iroracle.flags.merger import refuse_invalid
from iroracle.flags.model import WARNING, Absence, Flag
from iroracle.run import Run
from iroracle_grammar.values import Int

_FLAGLESS = Absence(has_no_flags=True)
_MASKED = Absence(is_masked=True)
_ABSENT = Absence()


class Absences:
    """A second absence of one kind adds nothing, so a flag waits for the first after each change.

    Each method gives the new flags, by their positions.
    """

    def __init__(self, run: Run, destination: Destination) -> None:
        self._run = run
        self._destination = destination
        self._is_affected = run.covers(points.lacking_flag)
        self._read = 0
        self._waiting: set[int] = set()
        self._waiting_for_flagless: set[int] = set()
        self._of_warnings: dict[str | None, set[Absence]] = {}
        """These count if the key later gets another behaviour."""

    def after_flagless(self) -> dict[int, Flag]:
        self._read_changes()
        lacking = [(position, _FLAGLESS) for position in sorted(self._waiting_for_flagless)]
        self._waiting_for_flagless.clear()
        return self._lacked(lacking)

    def after_merge(
        self, merged: Collection[str | None], masked: Collection[str | None]
    ) -> dict[int, Flag]:
        """Both the module and those before it had the `merged` keys."""
        self._read_changes()
        if not (self._waiting or masked):
            return {}
        flags, positions = self._destination.flags, self._destination.positions
        if masked:
            self._waiting.update(positions[key] for key in masked if key in positions)
        lacking = []
        for position in sorted(self._waiting):
            flag = flags[position]
            if flag.key not in merged:
                lacking.append((position, _MASKED if flag.key in masked else _ABSENT))
                if flag.key not in masked:
                    self._waiting.remove(position)
            if flag.key in self._of_warnings and self._is_affected(flag.behavior):
                lacking += [(position, each) for each in self._of_warnings.pop(flag.key)]
        return self._lacked(lacking) if lacking else {}

    def _read_changes(self) -> None:
        flags, changes = self._destination.flags, self._destination.changes
        for position in changes[self._read :]:
            behavior = flags[position].behavior
            if behavior == WARNING or self._is_affected(behavior):
                self._waiting.add(position)
                self._waiting_for_flagless.add(position)
        self._read = len(changes)

    def _lacked(self, lacking: list[tuple[int, Absence]]) -> dict[int, Flag]:
        changed = {}
        for position, absence in lacking:
            flag = self._destination.flags[position]
            if flag.behavior == WARNING:
                earlier = Absence(absence.has_no_flags, absence.is_masked, was_warning=True)
                self._of_warnings.setdefault(flag.key, set()).add(earlier)
                continue
            old = flag.value if isinstance(flag.value, Int) else Int(32, 0)
            if new := self._run.ask(points.lacking_flag(flag.behavior), old, absence):
                if old is not flag.value:
                    refuse_invalid(self._run, flag)
                if new != old or flag.node.distinct or len(flag.node.operands) != 3:
                    changed[position] = flag.with_value(new)
        return changed
