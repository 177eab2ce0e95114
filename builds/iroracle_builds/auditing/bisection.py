"""Finds the pass after which something about a loop stopped being true."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
from sys import intern
from typing import NamedTuple

from iroracle_builds.auditing.compiler import Stages
from iroracle_builds.auditing.snapshot import Sighting, Snapshot
from iroracle_grammar.module import Module

_STEP = re.compile(r"BISECT: running pass \((\d+)\) (\S+?)(?:<.*>)? on (.*)")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PIPELINE_NAMES = {
    "CallSiteSplitting": "callsite-splitting",
    "CorrelatedValuePropagation": "correlated-propagation",
    "GlobalDCE": "globaldce",
    "GlobalOpt": "globalopt",
    "IndVarSimplify": "indvars",
    "Inliner": "inline",
    "InstCombine": "instcombine",
    "AggressiveInstCombine": "aggressive-instcombine",
    "InstSimplify": "instsimplify",
    "LoopFullUnroll": "loop-unroll-full",
    "LoopIdiomRecognize": "loop-idiom",
    "LoopInstSimplify": "loop-instsimplify",
    "LoopLoadElimination": "loop-load-elim",
    "LoopSimplifyCFG": "loop-simplifycfg",
    "MemCpyOpt": "memcpyopt",
    "MergedLoadStoreMotion": "mldst-motion",
    "Promote": "mem2reg",
    "SimplifyCFG": "simplifycfg",
    "SLPVectorizer": "slp-vectorizer",
    "TailCallElim": "tailcallelim",
    "WarnMissedTransformations": "transform-warning",
}
"""Older releases print a pass's class. Any other is named by its words, with hyphens."""


class Step(NamedTuple):
    name: str
    function: str
    """Empty for a pass on the whole module, or on several functions."""


class State(NamedTuple):
    """One marked loop, between two passes."""

    has_loop: bool = False
    has_hint: bool = False
    """Some copy has its loop ID, and none has been stripped of it."""
    ungrouped_access: str | None = None

    @classmethod
    def of(cls, sightings: list[Sighting]) -> "State":
        held = [each for each in sightings if each.attributes]
        has_hint = bool(held) and not any(each.is_bare for each in sightings)
        accesses = (each.ungrouped_access for each in held if not each.is_remainder)
        return cls(bool(sightings), has_hint, next(filter(None, accesses), None))


class Culprit(NamedTuple):
    pass_name: str
    after: State


class Bisection:
    """Each compile tells of all the loops in `suspects`, so their searches share compiles."""

    def __init__(self, stages: Stages, read: Callable[[str], Module]) -> None:
        self.suspects: frozenset[int] = frozenset()
        self._stages, self._read = stages, read
        self._states: dict[int, dict[int, State]] = {}

    def find(
        self,
        number: int,
        is_broken: Callable[[State], bool],
        functions: Collection[str],
        *,
        before: str | None = None,
    ) -> Culprit | None:
        """The passes on `functions` are tried first. `before` is a pass at which to give up."""
        steps = self._steps
        likely = [n for n, step in enumerate(steps, 1) if step.function in functions]
        ends = [n for n in likely if steps[n - 1].name == before]
        last = ends[-1] - 1 if ends else len(steps)

        def first_broken(limits: Sequence[int]) -> int:
            return bisect_left(limits, True, key=lambda n: is_broken(self._state(n, number)))

        limits = [*(each for each in likely if each < last), last]
        if (at := first_broken(limits)) == len(limits):
            return None
        limit = limits[at]
        between = range(limits[at - 1] + 1 if at else 0, limit)
        if between and first_broken(between[-1:]) == 0:
            limit = between[first_broken(between[:-1])]
        return Culprit(steps[limit - 1].name, self._state(limit, number)) if limit else None

    def _state(self, limit: int, number: int) -> State:
        if limit not in self._states:
            seen = Snapshot(self._read(self._stages.after(limit)), self.suspects).sightings
            self._states[limit] = {each: State.of(seen[each]) for each in self.suspects}
        return self._states[limit][number]

    @cached_property
    def _steps(self) -> list[Step]:
        return list(_steps(self._stages.log_of_passes()))


def _steps(log: Iterator[str]) -> Iterator[Step]:
    function = ""
    for found in filter(None, map(_STEP.match, log)):
        # A loop pass follows a pass on its function, which older releases do not name again.
        if not found[3].lower().startswith(("loop ", "parallel loop ")):
            function = "" if found[3] == "[module]" else intern(found[3].strip("()"))
        yield Step(_pipeline_name(found[2]), function)


@cache
def _pipeline_name(printed: str) -> str:
    name = printed.removesuffix("Pass")
    return _PIPELINE_NAMES.get(name) or _WORD_START.sub("-", name).lower()
