"""The two jobs that a campaign hands out: running a shard, and investigating a conflict."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from time import time
from typing import Any, NamedTuple

from iroracle_fuzz.area import HAZARD, Area, Candidate, Evidence, S, Signature
from iroracle_fuzz.observing import Observer, observer_for
from iroracle_fuzz.plan import Plan, Shard
from iroracle_fuzz.runner import Runner
from iroracle_fuzz.steering import Pair, Steering, most_varied, pairs_of, seeded

# With a library, one case in this many also goes through the real programs.
_THROUGH_PROGRAMS = 3000
# Without one, a shard that packs runs this many alone, which takes about half of its time.
_UNPACKED = 24
_GENERATED_FOR_EACH_UNPACKED = 12
_MOST_SHRINK_STEPS = 1000


class Conflict(NamedTuple):
    area: str
    signature: Signature
    scenario: Any
    times: int


class ShardResult(NamedTuple):
    cases: int
    through_programs: int
    rules: Counter[str]
    pairs: set[Pair]
    conflicts: list[Conflict]
    """The smallest for each signature."""
    waived: Counter[str]
    """How many conflicts, by the reason of their waiver."""


class _Workspace(threading.local):
    """Toolchains and warm caches, kept from one task to the next. Dask runs tasks in threads."""

    plan: Plan | None = None
    runners: Sequence[Runner] = ()

    def observer(self, plan: Plan, area: Area[S]) -> Observer[S]:
        if plan != self.plan:
            for runner in self.runners:
                runner.close()
            self.runners = [
                entrant.runner(plan.limits, plan.extensions) for entrant in plan.entrants
            ]
            self.plan = plan
            self._observers: dict[str, Observer[Any]] = {}
        if area.name not in self._observers:
            self._observers[area.name] = observer_for(area, self.runners, plan.strict)
            self._observers[area.name].waivers = plan.waivers
        return self._observers[area.name]


_workspace = _Workspace()


def run_shard(plan: Plan, shard: Shard, deadline: float | None) -> ShardResult:
    """It stops early once the clock passes `deadline`."""
    area = plan.area(shard.area)
    observer = _workspace.observer(plan, area)
    checked: list[Candidate[Any]] = []
    through_programs = 0
    found: dict[Signature, list[Any]] = {}
    waived: Counter[str] = Counter()
    is_late = deadline and time() > deadline and shard.number
    for candidates, programs, is_repeat in () if is_late else _batches(plan, shard, area, observer):
        for signature, scenario in _conflicts(observer, candidates, programs):
            if reason := plan.waivers and _why_waived(observer, signature, scenario):
                waived[reason] += not is_repeat
            elif signature.kind != HAZARD or plan.wants_hazards:
                found.setdefault(signature, []).append(scenario)
        checked += () if is_repeat else candidates
        through_programs += sum(candidate.cases for candidate in candidates) if programs else 0
        if deadline and time() > deadline:
            break
    rules: Counter[str] = Counter()
    for reached, times in Counter(candidate.reached for candidate in checked).items():
        rules.update({rule.id: times for rule in reached})
    return ShardResult(
        sum(candidate.cases for candidate in checked),
        through_programs,
        rules,
        # The cases in a pack do not meet, so its rules are no pairs.
        pairs_of(candidate.reached for candidate in checked if candidate.cases == 1),
        [
            Conflict(area.name, signature, min(scenarios, key=area.size), len(scenarios))
            for signature, scenarios in found.items()
        ],
        waived,
    )


def _why_waived(observer: Observer[S], signature: Signature, scenario: S) -> str | None:
    candidate = observer.predict(scenario)
    waivers = (each for each in observer.waivers if candidate and each.covers(signature, candidate))
    return next((each.reason for each in waivers), None)


def _conflicts(
    observer: Observer[S], candidates: Sequence[Candidate[S]], programs: bool
) -> list[tuple[Signature, S]]:
    """A pack's conflict is narrowed to one of its cases, unless it takes more than one."""
    found = list(observer.check(candidates, programs=programs))
    if found and candidates[0].halves:
        for half in candidates[0].halves():
            if narrower := _conflicts(observer, [half], programs):
                return narrower
    return found


def _batches(
    plan: Plan, shard: Shard, area: Area[S], observer: Observer[S]
) -> Iterator[tuple[list[Candidate[S]], bool, bool]]:
    """The candidates, whether they go through the programs, and whether they have run before."""
    pick = seeded(f"{plan.seed}/{shard.number}")
    steering = Steering(area, observer, pick, every_crash=plan.strict)
    if all(entrant.library for entrant in plan.entrants):
        candidates = list(steering.candidates(shard.cases))
        yield candidates, False, False
        yield candidates[_THROUGH_PROGRAMS // 2 :: _THROUGH_PROGRAMS] or candidates[-1:], True, True
        return
    if area.shares_processes:
        yield steering.candidates(shard.cases), True, False
        return
    alone = min(shard.cases, _UNPACKED) if area.pack else shard.cases
    generated = list(steering.candidates(alone * _GENERATED_FOR_EACH_UNPACKED, relatives=False))
    packs = area.pack(pick, observer, shard.cases - alone) if area.pack else ()
    for candidate in chain(most_varied(generated, alone), packs):
        yield [candidate], True, False


def investigate(
    plan: Plan, conflict: Conflict, deadline: float | None
) -> tuple[Signature | None, Evidence]:
    """Shrink the conflict. It has no signature if the real programs do not show it."""
    area = plan.area(conflict.area)
    observer = _workspace.observer(plan, area)
    original = observer.predict(conflict.scenario)

    def signatures(scenario: Any, programs: bool) -> list[Signature]:
        candidate = observer.predict(scenario)
        # A cut that brings in undefined behaviour makes a poor reproducer, and LLVM may hang on it.
        if not candidate or (candidate.rationed and original and not original.rationed):
            return []
        return [each for each, _ in observer.check([candidate], programs=programs)]

    def shown_by(scenario: Any, *, programs: bool, exactly: bool = False) -> Signature | None:
        matches = conflict.signature.__eq__ if exactly else conflict.signature.covers
        return next(filter(matches, signatures(scenario, programs)), None)

    # The library is quicker, but the fault may be in the programs alone.
    for programs in (False, True):
        shows = partial(shown_by, programs=programs)
        if shows(conflict.scenario):
            scenario = shrunk(area, conflict.scenario, partial(shows, exactly=True), deadline)
            if conflict.signature.is_guess:
                scenario = shrunk(area, scenario, shows, deadline)
            if signature := shown_by(scenario, programs=True):
                return observer.named(signature, scenario), observer.evidence(scenario, signature)
    # The programs may show it in another way, such as a crash where the library has an error.
    others = [] if conflict.signature.known else signatures(conflict.scenario, True)
    if not (other := next((s for s in others if not s.known and s.kind != HAZARD), None)):
        return None, observer.evidence(conflict.scenario, conflict.signature)
    scenario = shrunk(area, conflict.scenario, lambda s: other in signatures(s, True), deadline)
    return observer.named(other, scenario), observer.evidence(scenario, other)


def shrunk(area: Area[S], scenario: S, shows: Callable[[S], object], deadline: float | None) -> S:
    tried = {scenario}
    while True:
        for smaller in area.smaller(scenario):
            if len(tried) > _MOST_SHRINK_STEPS or (deadline and time() > deadline):
                return scenario
            if smaller not in tried:
                tried.add(smaller)
                if shows(smaller):
                    scenario = smaller
                    break
        else:
            return scenario
