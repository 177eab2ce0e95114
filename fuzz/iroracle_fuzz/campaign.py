"""Hands out shards and takes their results in order, so the number of jobs changes nothing."""

from collections import deque
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from time import time

from iroracle_fuzz.executors import Executor
from iroracle_fuzz.findings import save, save_unconfirmed
from iroracle_fuzz.state import Sighting, State
from iroracle_fuzz.tasks import Conflict, ShardResult, investigate, run_shard

_SECONDS_BETWEEN_SAVES = 1
_SECONDS_TO_FINISH_SHRINKING = 5
_TRIES_TO_CONFIRM = 3
# A badly broken toolchain has no end of signatures. Beyond these they are only counted.
MOST_FINDINGS = 200


class Campaign:
    def __init__(self, state: State, results: Path, executor: Executor) -> None:
        self._state = state
        self._results = results
        self._executor = executor
        self._began = time() - state.seconds
        self._deadline = state.wanted_seconds and self._began + state.wanted_seconds
        self._saved = 0.0

    def run(self, on_progress: Callable[[], None] = lambda: None) -> None:
        state = self._state
        cases_left = None if state.wanted_cases is None else state.wanted_cases - state.cases
        shards = state.plan.shards(state.next_shard, cases_left)
        running: deque[Callable[[], ShardResult]] = deque()
        while True:
            room = 0 if self._is_out_of_time() else 2 * self._executor.jobs - len(running)
            for shard in islice(shards, room):
                running.append(self._executor.start(run_shard, state.plan, shard, self._deadline))
            if not running:
                break
            self._take(running.popleft()())
            on_progress()
            if time() > self._saved + _SECONDS_BETWEEN_SAVES:
                self._save()
        self._save(finished=True)

    def _is_out_of_time(self) -> bool:
        return self._deadline is not None and time() > self._deadline

    def _take(self, result: ShardResult) -> None:
        """A shard counts only once its findings are saved, so an interrupted one runs again."""
        state = self._state
        self._investigate(result.conflicts)
        for conflict in result.conflicts:
            state.sightings.setdefault(conflict.signature, Sighting()).count += conflict.times
        state.next_shard += 1
        state.cases += result.cases
        state.through_programs += result.through_programs
        state.rules += result.rules
        state.waived += result.waived
        state.pairs |= result.pairs

    def _investigate(self, conflicts: list[Conflict]) -> None:
        state = self._state
        sightings = (state.sightings.get(each.signature, Sighting()) for each in conflicts)
        new = [
            conflict
            for conflict, seen in zip(conflicts, sightings, strict=True)
            if not seen.finding and seen.unconfirmed < _TRIES_TO_CONFIRM
        ][: MOST_FINDINGS - len(state.findings)]
        deadline = self._deadline and self._deadline + _SECONDS_TO_FINISH_SHRINKING
        waits = [self._executor.start(investigate, state.plan, each, deadline) for each in new]
        for conflict, wait in zip(new, waits, strict=True):
            signature, evidence = wait()
            seen = state.sightings.setdefault(conflict.signature, Sighting())
            if not signature:
                seen.unconfirmed += 1
                seen.kept = seen.kept or save_unconfirmed(
                    self._results.with_name("unconfirmed"),
                    conflict.area,
                    conflict.signature,
                    evidence,
                )
                continue
            settled = state.sightings.setdefault(signature, Sighting())
            if not settled.finding:
                finding = save(
                    self._results.with_name("findings"), conflict.area, signature, evidence
                )
                settled.finding = state.findings.setdefault(finding["id"], finding)["id"]
            seen.finding = settled.finding
            self._save()

    def _save(self, *, finished: bool = False) -> None:
        self._saved = time()
        self._state.seconds = round(self._saved - self._began, 2)
        self._state.write(self._results, finished=finished)
