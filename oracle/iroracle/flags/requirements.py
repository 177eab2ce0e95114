"""Takes the Require flags of a link to the rules."""

from iroracle.flags import points
from iroracle.flags.destination import Destination
from iroracle.flags.merger import refuse_invalid
from iroracle.flags.model import REQUIRE
from iroracle.flags.specialised import entries
from iroracle.run import Refused, Run


class Requirements:
    """One that has been met is checked again only if it, or the flag that it names, changes."""

    def __init__(self, run: Run, destination: Destination) -> None:
        self._run = run
        self._destination = destination
        self._read = 0
        self._naming: dict[str | None, set[int]] = {}

    def check(self) -> None:
        """Raises Refused."""
        destination = self._destination
        due: set[int] = set()
        for position in set(destination.changes[self._read :]):
            flag = destination.flags[position]
            if flag.behavior == REQUIRE:
                due.add(next(iter(destination.requirements[flag.value].values())))
            else:
                due.update(self._naming.get(flag.key, ()))
        self._read = len(destination.changes)
        for position in sorted(due):
            self._check(position)

    def _check(self, position: int) -> None:
        run, destination = self._run, self._destination
        key, *required = entries(destination.at(position).value, run.release)[:2] or (None,)
        if not isinstance(key, str) or not required:
            refuse_invalid(run, destination.flags[position])
        self._naming.setdefault(key, set()).add(position)
        found = destination.get(key)
        if found and len(found.node.operands) < 3:
            refuse_invalid(run, found)
        # Bringing `found` up to date may have rewritten the pair too.
        flag = destination.flags[position]
        if not run.check(
            flag, points.require_in_link, key, entries(flag.value, run.release)[1], found
        ):
            raise Refused
