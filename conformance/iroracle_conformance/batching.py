"""Runs cases that can share a process together, and splits a batch that fails."""

from collections.abc import Hashable, Sequence
from typing import Any

from iroracle.prediction import Prediction
from iroracle_conformance.areas import experiment_for
from iroracle_conformance.case import Case
from iroracle_conformance.judge import Trial
from iroracle_toolchains.bench import Bench, Steps

_MOST_CASES = 256


def batch_key(case: Case) -> Hashable | None:
    key = experiment_for(case).batch(case)
    return None if key is None else (case.area, key)


def batches(keys: Sequence[Hashable | None]) -> list[list[int]]:
    """The positions of those that can run together. One without a key is alone."""
    found: list[list[int]] = []
    filling: dict[Hashable, list[int]] = {}
    for at, key in enumerate(keys):
        batch = None if key is None else filling.get(key)
        if batch is None or len(batch) == _MOST_CASES:
            found.append(batch := [])
            filling[key] = batch
        batch.append(at)
    return found


def trials(
    batch: Sequence[tuple[Case, Prediction[Any]]], bench: Bench
) -> Steps[list[Trial[Any, Any]]]:
    """A case is only ever blamed for what happens when it runs alone."""
    experiment = experiment_for(batch[0][0])
    observations = yield from experiment.observe_all(batch, bench)
    if len(batch) > 1 and any(each.facts is None for each in observations):
        half = len(batch) // 2
        return [
            *(yield from trials(batch[:half], bench)),
            *(yield from trials(batch[half:], bench)),
        ]
    return [
        Trial(case, experiment, bench, built, actual)
        for (case, built), actual in zip(batch, observations, strict=True)
    ]
