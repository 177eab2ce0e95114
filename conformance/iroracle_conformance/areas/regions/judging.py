"""Judges the cases that are about regions."""

from collections.abc import Iterator
from functools import lru_cache

from iroracle import Source
from iroracle.dialect import Dialect
from iroracle.regions import PROPOSAL
from iroracle.regions.tree import RegionTree
from iroracle.transforms import regions as rewriting
from iroracle_conformance.areas import Answer, Judging, Trial, rules_met
from iroracle_conformance.areas.regions import comparing, reading
from iroracle_conformance.areas.regions.experiment import (
    STRIP,
    Experiment,
    Observation,
    Task,
    read_pass,
)
from iroracle_conformance.areas.regions.scripting import script
from iroracle_conformance.case import Case
from iroracle_conformance.execution import unexpected_ending
from iroracle_conformance.results import Verdict
from iroracle_conformance.subject import Subject, in_new_folder
from iroracle_conformance.verdict import Judgement
from iroracle_grammar.settings import settings

# One for each toolchain, since it remembers what it has executed.
_experiment = lru_cache(maxsize=16)(Experiment)


def examine(experiment: Experiment, task: Task) -> tuple[Judgement, Observation]:
    """One task, with the steps that are too slow for a campaign."""
    (actual,) = experiment.observe([task])
    judgement = comparing.compare(task, actual, experiment.dialect)
    if judgement.verdict is not Verdict.PASS:
        return judgement, actual
    if (compiled := experiment.compile(task)) and (wrong := unexpected_ending("ok", compiled)):
        return wrong._replace(reason=f"llc: {wrong.reason}"), actual
    if judgement.deviations and (found := experiment.culprit(task)):
        name, had, left = found
        judgement = comparing.with_culprit(judgement, name, had or task.before[0], left)
    return judgement, actual


def _run(case: Case, subject: Subject) -> Trial | str:
    experiment = _experiment(subject)
    task = experiment.plan(case)
    if isinstance(task, str):
        return task
    judgement, actual = examine(experiment, task)
    return Trial(
        judgement,
        rules_met(case, judgement) | comparing.rules_of(task),
        in_new_folder(*experiment.commands(*task.steps)),
        comparing.predicted_behavior(task),
        comparing.observed_behavior(actual),
        {"outcome": "error", "ir": "", "stderr": ""} if task.deviations else None,
    )


def _answer(case: Case, dialect: Dialect) -> Answer:
    modules = [reading.read(each, dialect) for each in case.inputs]
    trees = list(map(RegionTree.of, modules))
    parts = {
        "tree": tuple(line for tree in trees for line in _outline(tree)),
        "promised": tuple(comparing.promises(modules).values()),
    }
    if case.command != "apply":
        outcome = next((each.outcome for each in trees if each.outcome != "ok"), "ok")
        return Answer(outcome, [each for tree in trees for each in tree.diagnostics], parts)
    is_stripped = STRIP in settings(case.inputs[0].text)
    applied = (rewriting.stripped if is_stripped else rewriting.to_token_form)(modules[0])
    lines = (" ".join(each.split()) for each in (applied.text or "").splitlines())
    parts["calls"] = tuple(each for each in lines if "call " in each)
    return Answer(applied.outcome, applied.diagnostics, parts)


def _outline(tree: RegionTree) -> Iterator[str]:
    for depth, region in tree.walk():
        stated = [(region.directive, region.operands)]
        stated += ((each.name, each.operands) for each in region.clauses)
        words = (
            f"{name}({', '.join(operands)})" if operands else name for name, operands in stated
        )
        yield "  " * (depth - 1) + " | ".join(words)


def _read(inputs: list[Source]) -> None:
    for each in inputs:
        read_pass(each)
        RegionTree.of(reading.read(each, Dialect()))


JUDGING = Judging(
    commands=("regions", "verify", "link", "apply"),
    run=_run,
    answer=_answer,
    read=_read,
    script=script,
    parts=("tree", "calls", "promised"),
    assumes=PROPOSAL,
)
