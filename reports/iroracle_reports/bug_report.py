"""A draft for LLVM's tracker, from a deviation's reproducer. Nothing is sent anywhere."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from iroracle.dialect import Dialect
from iroracle.rule import AnyDeviation
from iroracle_conformance.areas import experiment_for
from iroracle_conformance.judge import judge
from iroracle_conformance.pasting import portable
from iroracle_conformance.recording import (
    behavior_of,
    observed_behavior,
    predicted_behavior,
    trial_on,
)
from iroracle_conformance.results import Behavior, describe_deviation
from iroracle_conformance.subject import Subject
from iroracle_conformance.suite import reproducer_of
from iroracle_reports.defects import who_meets, without_upstream
from iroracle_reports.rendering import render
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import ToolchainError


class _Run(NamedTuple):
    """What a draft shows. It has no version if nothing ran, and is then a prediction."""

    release: int
    version: str | None
    command: str
    expected: Behavior
    actual: Behavior


def bug_report(deviation: AnyDeviation, releases: Sequence[int]) -> str:
    """Markdown. The reproducer runs on the last of `releases` that is installed and shows it."""
    runs = filter(None, (_real_run(deviation, each) for each in reversed(releases)))
    return render(
        "bug_report.md",
        it=describe_deviation(deviation),
        rules=deviation.rules,
        is_hazard=deviation.is_hazard,
        who_meets=who_meets,
        without_upstream=without_upstream,
        **(next(runs, None) or _predicted_run(deviation, releases[-1]))._asdict(),
    )


def _real_run(deviation: AnyDeviation, release: int) -> _Run | None:
    try:
        toolchain = find_toolchain(str(release))
    except ToolchainError:
        return None
    with closing(toolchain):
        subject = Subject(toolchain, Dialect(release=release), ())
        trial, bench = trial_on(reproducer_of(deviation), subject), subject.bench
        if isinstance(trial, str) or deviation not in bench.alone(judge(trial)).deviations:
            return None
        command = portable(*trial.experiment.replay(trial.built, trial.actual, bench))
        expected = predicted_behavior(trial, trial.built.documented)
        return _Run(release, toolchain.version, command, expected, observed_behavior(trial))


def _predicted_run(deviation: AnyDeviation, release: int) -> _Run:
    case, proposals = reproducer_of(deviation), frozenset(filter(None, [deviation.proposal]))
    experiment = experiment_for(case)
    built = experiment.predict(case, Dialect(release=release, proposals=proposals))
    if isinstance(built, str):
        raise ToolchainError(f"{deviation.id} cannot be shown on LLVM {release}: {built}")
    expected, actual = (
        behavior_of(experiment, each, each.run.reports) for each in (built.documented, built)
    )
    return _Run(release, None, portable(*experiment.replay_unrun(case, built)), expected, actual)
