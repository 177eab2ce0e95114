"""Generates a shard's candidates, steering towards rules and pairs of rules not yet reached.

Steering looks at nothing outside the shard, so a shard is the same wherever and whenever it runs.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations
from random import Random
from typing import Generic

from iroracle.rule import AnyRule
from iroracle_fuzz.area import Area, Candidate, Pick, S, T
from iroracle_fuzz.observing import Observer

Pair = tuple[str, str]
"""Two rule ids, in order."""
_STEERS = (*[False] * 5, True)
_TRIES_FOR_A_PAIR = 4
_TRIES_FOR_A_CASE = 20


def seeded(seed: str) -> Pick:
    random = Random(seed).random

    def pick(options: Sequence[T], /) -> T:
        return options[int(random() * len(options))]

    return pick


def pairs_of(reached: Iterable[frozenset[AnyRule]]) -> set[Pair]:
    ids = (sorted(rule.id for rule in rules) for rules in set(reached))
    return {pair for each in ids for pair in combinations(each, 2)}


class Steering(Generic[S]):
    def __init__(
        self, area: Area[S], observer: Observer[S], pick: Pick, *, every_crash: bool = False
    ) -> None:
        """Of the costly candidates a shard runs one, or with `every_crash` one of each label."""
        self._every_crash = every_crash
        self._area = area
        self._observer = observer
        self._pick = pick
        self._seen: set[frozenset[AnyRule]] = set()
        self._partners: dict[AnyRule, set[AnyRule]] = {}
        self._rules: list[AnyRule] = []
        self._simplest: dict[AnyRule, Candidate[S]] = {}
        """For each rule, the candidate that reached it along with the fewest others."""

    def candidates(self, count: int, *, relatives: bool = True) -> list[Candidate[S]]:
        """Fewer only if these toolchains can check nothing of the area."""
        candidates: list[Candidate[S]] = []
        costly: dict[str, Candidate[S]] = {}
        predict, family = self._observer.predict, self._area.relatives if relatives else None
        for _ in range(count * _TRIES_FOR_A_CASE):
            scenario = self._scenario()
            first = predict(scenario)
            if first and first.rationed:
                costly.setdefault(first.rationed, first)
            elif first:
                others = map(predict, family(self._pick, scenario)) if family else ()
                for candidate in (first, *others):
                    if candidate and not candidate.rationed:
                        candidates.append(candidate)
                        if candidate.reached not in self._seen:
                            self._learn(candidate)
            if len(candidates) >= count:
                break
        chosen = list(costly.values())
        if chosen and not self._every_crash:
            chosen = [self._pick(chosen)]
        return (chosen[: count // 2] + candidates)[:count]

    def _scenario(self) -> S:
        pick, splice = self._pick, self._area.splice
        if splice and self._rules and pick(_STEERS):
            for _ in range(_TRIES_FOR_A_PAIR):
                one, other = pick(self._rules), pick(self._rules)
                if other not in self._partners[one]:
                    return splice(
                        pick, self._simplest[one].scenario, self._simplest[other].scenario
                    )
        return self._area.generate(pick)

    def _learn(self, candidate: Candidate[S]) -> None:
        self._seen.add(candidate.reached)
        new = [rule for rule in candidate.reached if rule not in self._partners]
        for rule in sorted(new, key=lambda rule: rule.id):
            self._rules.append(rule)
            self._partners[rule], self._simplest[rule] = set(), candidate
        for rule in candidate.reached:
            self._partners[rule] |= candidate.reached
            if len(candidate.reached) < len(self._simplest[rule].reached):
                self._simplest[rule] = candidate


def most_varied(candidates: Sequence[Candidate[S]], count: int) -> list[Candidate[S]]:
    """For when few can run: first those that bring a new rule, then the rest in order."""
    reached: set[AnyRule] = set()
    novel: list[Candidate[S]] = []
    rest: list[Candidate[S]] = []
    for candidate in candidates:
        (rest if candidate.reached <= reached else novel).append(candidate)
        reached |= candidate.reached
    # The common rules come early, and packed cases reach those anyway.
    return (novel[::-1] + rest)[:count]
