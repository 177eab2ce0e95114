"""The behaviours and pairs of a dialect, and the modules that each is tried on."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from hypothesis import strategies as st

from iroracle.dialect import Dialect
from iroracle.extending.model import Values
from iroracle.extending.plain import metadata
from iroracle.extending.samples import values_under
from iroracle.flags.model import (
    APPEND,
    APPEND_UNIQUE,
    ERROR,
    MERGE_TARGET_ID,
    MIN,
    MIN_SINCE,
    NAMES,
    OVERRIDE,
    REQUIRE,
    TARGET_ID_KEY,
    WARNING,
    Flag,
    FlagModule,
)
from iroracle.flags.prediction import predict
from iroracle.target_id.rules import PROPOSAL
from iroracle_grammar.values import Int, Metadata, Node, node

Member = tuple[Node, ...] | None
"""The flags of one module. None if it has no flag list."""

_WITHOUT_KEY: tuple[Member, ...] = ((node((Int(32, ERROR), "other", Int(32, 1))),), None, ())
_GFX = "amdgcn-amd-amdhsa--gfx90"
_INTEGERS = Values(int, (*map(metadata, (1, 2, 0, 256)), Int.of(-1, 8), Int(64, 1)), False)
_LISTS = Values(list, tuple(map(metadata, map(list, ("a", "b", "", "ab", "ba", "aa")))), False)
_IDS = (f"{_GFX}a", f"{_GFX}a:xnack+", "", f"{_GFX}a:xnack-", f"{_GFX}a:sramecc+", f"{_GFX}8")
_STOCK = {APPEND: _LISTS, APPEND_UNIQUE: _LISTS, MERGE_TARGET_ID: Values(str, _IDS, True)}
# These take any value, so in a pair they have those of the other behaviour.
_TAKE_ANY = (ERROR, WARNING, REQUIRE, OVERRIDE)
_VALUES_IN_THREES = 4
_VALUES_IN_THREES_OF_A_PAIR = 2


class Subject(NamedTuple):
    """One behaviour or two, under one key."""

    name: str
    behaviors: tuple[int, ...]
    key: str
    values: Values

    def member(self, behavior: int, value: Metadata) -> Member:
        if behavior != REQUIRE:
            written = MIN if behavior == MERGE_TARGET_ID else behavior
            return (node((Int(32, written), self.key, value)),)
        # A valid module has the flag that it requires.
        other = next((each for each in self.behaviors if each != REQUIRE), ERROR)
        require = node((Int(32, REQUIRE), "r", node((self.key, value))))
        return (*(self.member(other, value) or ()), require)

    def small_links(self, dialect: Dialect) -> Iterator[tuple[Member, ...]]:
        """Each of one or two modules, and each of three over the first few values."""
        is_pair = len(self.behaviors) > 1
        few = _VALUES_IN_THREES_OF_A_PAIR if is_pair else _VALUES_IN_THREES
        valid = [
            [m for v in self.values.samples if is_valid(m := self.member(behavior, v), dialect)]
            for behavior in self.behaviors
        ]
        # A module with a Require has both behaviours already.
        needed = [valid[self.behaviors.index(REQUIRE)]] if REQUIRE in self.behaviors else valid
        for count, most in ((1, None), (2, None), (3, few)):
            members = [member for each in valid for member in each[:most]]
            for link in product([*members, *_WITHOUT_KEY], repeat=count):
                if all(any(member in each for member in link) for each in needed):
                    yield link

    def links(self) -> st.SearchStrategy[tuple[Member, ...]]:
        """Of up to five modules, over any values."""
        values = _any_of(self.values)
        each_once = [st.builds(self.member, st.just(each), values) for each in self.behaviors]
        more = st.lists(st.one_of(*each_once, st.sampled_from(_WITHOUT_KEY)), max_size=3)
        parts = st.tuples(st.tuples(*each_once), more)
        return parts.flatmap(lambda both: st.permutations([*both[0], *both[1]])).map(tuple)


def _any_of(values: Values) -> st.SearchStrategy[Metadata]:
    samples = st.sampled_from(values.samples)
    if values.are_all:
        return samples
    if values.type is int:
        return samples | st.integers(0, 2**31 - 1).map(metadata)
    if values.type is str:
        return samples | st.text(sorted(set("".join(map(str, values.samples)))), max_size=5)
    return samples | st.lists(st.sampled_from("abcd"), max_size=4).map(metadata)


def as_module(member: Member, dialect: Dialect) -> FlagModule:
    flags = None if member is None else tuple(Flag.read(each, dialect) for each in member)
    return FlagModule("", flags)


def is_valid(member: Member, dialect: Dialect) -> bool:
    return predict("verify", [as_module(member, dialect)], dialect).outcome == "ok"


def subjects(dialect: Dialect) -> Iterator[Subject]:
    """A name comes again for each key that an extension gives that behaviour."""
    added = dialect.added_behaviors
    has = {MIN: dialect.release >= MIN_SINCE, MERGE_TARGET_ID: dialect.has(PROPOSAL)}
    names = {number: name for number, name in NAMES.items() if has.get(number, True)}
    names |= {number: each.name for number, each in added.items()}

    def subject(*behaviors: int) -> Subject:
        decides = next((each for each in behaviors if each not in _TAKE_ANY), ERROR)
        values = added[decides].values if decides in added else _STOCK.get(decides, _INTEGERS)
        key = TARGET_ID_KEY if MERGE_TARGET_ID in behaviors else "k"
        return Subject("+".join(map(names.__getitem__, behaviors)), behaviors, key, values)

    for behavior in names:
        yield (plain := subject(behavior))
        for key in (key for each in dialect.extensions for key in each.keys):
            if behavior in key.behaviors:
                yield plain._replace(key=key.name, values=values_under(key, behavior, dialect))
    for pair in combinations(names, 2):
        if pair != (ERROR, REQUIRE) and _may_meet(both := subject(*pair), dialect):
            yield both


def _may_meet(pair: Subject, dialect: Dialect) -> bool:
    if REQUIRE in pair.behaviors:
        return True
    members: Sequence[Member] = [pair.member(b, pair.values.samples[0]) for b in pair.behaviors]
    if not all(is_valid(each, dialect) for each in members):
        return False
    linked = predict("link", [as_module(each, dialect) for each in members], dialect)
    return linked.outcome == "ok"
