"""The entries of a list that many modules append to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from iroracle_grammar.values import Metadata


class Entries:
    """Like a tuple, but `+` shares what is there and does not copy it, so a link stays linear."""

    __slots__ = ("_kept", "_unique", "added")

    def __init__(self, entries: Iterable[Metadata]) -> None:
        self._kept = list(entries)
        self._unique = set(self._kept)
        self.added: tuple[Metadata, ...] = ()
        """What `+` has put at the end since `settle`."""

    def __add__(self, more: Iterable[Metadata]) -> Entries:
        longer = Entries.__new__(Entries)
        longer._kept, longer._unique, longer.added = self._kept, self._unique, (*self.added, *more)
        return longer

    def __iter__(self) -> Iterator[Metadata]:
        return chain(self._kept, self.added)

    def __len__(self) -> int:
        return len(self._kept) + len(self.added)

    def __contains__(self, entry: object) -> bool:
        return entry in self._unique or entry in self.added

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Entries):
            return NotImplemented
        return self.added == other.added if self._kept is other._kept else [*self] == [*other]

    @property
    def repeats(self) -> int:
        """How many entries are the same as an earlier one."""
        return len(self) - len(self._unique) - len(set(self.added) - self._unique)

    def settle(self) -> None:
        """Take `added` into the shared part. No other list that shares it may be used again."""
        self._kept += self.added
        self._unique.update(self.added)
        self.added = ()
