"""The flags linked so far. Linking a module costs what that module holds, whatever is here.

So a list that modules append to is not rebuilt each time. Its entries wait beside its flag, and
become a node when something reads the flag's value.
"""

from collections.abc import Callable, Mapping, Sequence

from iroracle.dialect import Dialect
from iroracle.flags.entries import Entries
from iroracle.flags.model import APPEND, APPEND_UNIQUE, REQUIRE, Flag
from iroracle.flags.specialised import operands
from iroracle_grammar.graph import rewrite
from iroracle_grammar.values import Metadata, Node, names_global, node

Edits = Mapping[Node, Sequence[Metadata]]


class Destination:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.has_list = False
        self.flags: list[Flag] = []
        """The value of one whose list is growing is out of date. `get` and `finished` mend that."""
        self.positions: dict[str | None, int] = {}
        self.requirements: dict[Metadata, dict[str | None, int]] = {}
        """The positions of Require flags by their pair, then by their own key."""
        self.changes: list[int] = []
        """The position of each flag that was added or replaced, in turn."""
        self._searched: dict[int, int] = {}
        self.incoming: list[Flag] = []
        """The flags of the module that is being merged."""
        self._made_lists: dict[int, tuple[Entries, bool]] = {}
        """By position, the entries of a list that the linker makes, and whether it is distinct."""
        self.edited_lists: dict[Metadata, Entries] = {}
        """The entries of each node that grows in place."""
        self._holds_globals = False
        """The settled part of some growing list may name a global."""

    def get(self, key: str | None) -> Flag | None:
        position = self.positions.get(key)
        return None if position is None else self.at(position)

    def at(self, position: int) -> Flag:
        if position in self._made_lists:
            entries, distinct = self._made_lists.pop(position)
            value = node(entries, distinct=distinct)
            self.flags[position] = self.flags[position].with_value(value, distinct=distinct)
        elif self.edited_lists and self.flags[position].value in self.edited_lists:
            self.finished()
        return self.flags[position]

    def finished(self) -> list[Flag]:
        """Every flag, up to date."""
        for position in [*self._made_lists]:
            self.at(position)
        if self.edited_lists:
            edits = {old: list(new) for old, new in self.edited_lists.items() if type(old) is Node}
            self.edited_lists = {}
            count = len(self.flags)
            nodes = rewrite([flag.node for flag in self.flags + self.incoming], edits)
            self.incoming[:] = map(self._reread, self.incoming, nodes[count:])
            self._rewritten(range(count), nodes[:count])
        self._holds_globals = False
        return self.flags

    def has_behavior(self, behavior: int) -> bool:
        """Whether some flag has it. A flag that had another when last asked is passed over."""
        position = self._searched.get(behavior, 0)
        while position < len(self.flags) and self.flags[position].behavior != behavior:
            position += 1
        self._searched[behavior] = position
        return position < len(self.flags)

    def add(self, flag: Flag) -> None:
        position = len(self.flags)
        if flag.behavior == REQUIRE:
            self.requirements.setdefault(flag.value, {}).setdefault(flag.key, position)
        else:
            self.positions[flag.key] = position
        self.flags.append(flag)
        self.changes.append(position)

    def replace(self, position: int, flag: Flag) -> None:
        self._made_lists.pop(position, None)
        self.flags[position] = flag
        self.changes.append(position)

    def up_to_date(self, number: int) -> Flag:
        """One of `incoming`, which may share a list that grows in place, or meet one that does."""
        flag = self.incoming[number]
        if flag.value in self.edited_lists:
            self.finished()
        elif flag.behavior not in (APPEND, APPEND_UNIQUE):
            self.get(flag.key)
        return self.incoming[number]

    def list_at(self, position: int) -> tuple[Node | None, Entries]:
        """The list that an input brought, or None if the linker has made another; its entries."""
        flag = self.flags[position]
        assert isinstance(flag.value, Node)
        brought: Node | None = None if flag.owns_list else flag.value
        if position in self._made_lists:
            brought, entries = None, self._made_lists[position][0]
        elif flag.value in self.edited_lists:
            entries = self.edited_lists[flag.value]
        else:
            self._holds_globals |= flag.value.names_global
            return brought, Entries(operands(flag.value, self._dialect.release))
        self._holds_globals |= any(map(names_global, entries.added))
        entries.settle()
        return brought, entries

    def make_list(self, position: int, entries: Entries, *, distinct: bool) -> None:
        self._made_lists[position] = entries, distinct
        self.changes.append(position)

    def grow_in_place(self, position: int, entries: Entries) -> None:
        """As in LLVM, every flag that reaches the list sees the change."""
        self.edited_lists[self.flags[position].value] = entries
        self.changes.append(position)

    def edit_globals(self, since: int, edits_of: Callable[[list[Node]], Edits | None]) -> None:
        """Edit the nodes that name a global, in what `changes` has listed since then."""
        positions = list(dict.fromkeys(self.changes[since:]))
        for position, (entries, distinct) in self._made_at(positions):
            # A list that holds a global itself becomes distinct, so it must be a node first.
            if not distinct and any(type(e) is not Node and names_global(e) for e in entries.added):
                self.at(position)
        if self._holds_globals:
            self.finished()
        made = dict(self._made_at(positions))
        kept = [position for position in positions if position not in made]
        values = dict.fromkeys(self.flags[position].value for position in kept)
        growing = [entries for entries, _ in made.values()]
        growing += [self.edited_lists[each] for each in values if each in self.edited_lists]
        roots = [self.flags[position].node for position in kept]
        roots += [node(entries.added, distinct=True) for entries in growing]
        if edits := edits_of(roots):
            nodes = rewrite(roots, edits, names_global)
            self._rewritten(kept, nodes[: len(kept)])
            for entries, added in zip(growing, nodes[len(kept) :], strict=True):
                entries.added = added.operands

    def _made_at(self, positions: list[int]) -> list[tuple[int, tuple[Entries, bool]]]:
        return [(each, self._made_lists[each]) for each in positions if each in self._made_lists]

    def _rewritten(self, positions: Sequence[int], nodes: Sequence[Node]) -> None:
        for position, new in zip(positions, nodes, strict=True):
            old = self.flags[position]
            if new is not old.node:
                self.replace(position, flag := self._reread(old, new))
                if old.behavior == REQUIRE and old.value in self.requirements:
                    keys = self.requirements.pop(old.value)
                    self.requirements[flag.value] = keys | self.requirements.get(flag.value, {})

    def _reread(self, flag: Flag, new: Node) -> Flag:
        if new is flag.node:
            return flag
        read = Flag.read(new, self._dialect, flag.file, flag.line)
        return read._replace(owns_list=flag.owns_list)
