"""Judges the cases that are about the `implements` attribute."""

from functools import lru_cache

from iroracle import Source
from iroracle.dialect import Dialect
from iroracle.implements import PROPOSAL
from iroracle.transforms.implements import resolve
from iroracle_conformance.areas import Answer, Judging, Trial
from iroracle_conformance.areas.implements import comparing, reading
from iroracle_conformance.areas.implements.experiment import Experiment, Setting
from iroracle_conformance.areas.implements.scripting import script
from iroracle_conformance.case import Case
from iroracle_conformance.execution import unexpected_ending
from iroracle_conformance.results import Verdict
from iroracle_conformance.subject import Subject, in_new_folder
from iroracle_conformance.verdict import Judgement

# One for each toolchain, since it remembers what it has executed.
_experiment = lru_cache(maxsize=16)(Experiment)


def _run(case: Case, subject: Subject) -> Trial | str:
    experiment = _experiment(subject)
    first = experiment.plan(case)
    if isinstance(first, str):
        return first
    judgement, task, actual = comparing.conclude(experiment, first, *experiment.observe([first]))
    if judgement.verdict is Verdict.PASS and first.action == "apply" and first.setting.march:
        compiled = experiment.compile(first)
        if isinstance(compiled, str):
            return compiled
        if wrong := unexpected_ending("ok", compiled):
            judgement = Judgement(wrong.verdict, f"llc: {wrong.reason}")
    # On stock LLVM, a link of modules that break a rule shows only that the attribute survives.
    unchecked = set(reading.errors(first.before)) if task.action == "link" else set()
    return Trial(
        judgement,
        {*case.rules, *comparing.rules_of(first), *comparing.rules_of(task)} - unchecked,
        in_new_folder(*experiment.commands(task.invocation)),
        comparing.predicted_behavior(task),
        comparing.observed_behavior(task, actual),
    )


def _answer(case: Case, dialect: Dialect) -> Answer:
    before = reading.read(case.inputs, dialect)
    if case.command != "apply":
        is_link = case.command == "link"
        before.check_hazards(is_link=is_link)
        kept = reading.after_link(before) if is_link else reading.after_globaldce(before)
        return Answer(before.findings.outcome, before.findings.diagnostics, {"kept": tuple(kept)})
    module, limit = before.units[0].module, Setting.read(case.inputs[0]).limit
    applied = resolve(module, before.run.dialect, limit)
    after = reading.read([Source(module.name, applied.text or "")], dialect)
    return Answer(
        applied.outcome, applied.diagnostics, {"uses": tuple(reading.used(before, after))}
    )


def _read(inputs: list[Source]) -> None:
    Setting.read(inputs[0])
    reading.read(inputs, Dialect())


JUDGING = Judging(
    commands=("verify", "link", "apply"),
    run=_run,
    answer=_answer,
    read=_read,
    script=script,
    parts=("kept", "uses"),
    assumes=PROPOSAL,
)
