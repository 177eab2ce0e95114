"""Judges links of target IDs as flags, and questions by clang, lld and the offload bundler."""

from dataclasses import replace

from iroracle import InputError, Source
from iroracle.dialect import Dialect
from iroracle.target_id import amdgpu
from iroracle.target_id.advice import errors
from iroracle.target_id.amdgpu import Question
from iroracle_conformance.areas import Answer, Judging, Trial
from iroracle_conformance.areas.flags.judging import JUDGING as FLAGS
from iroracle_conformance.areas.target_id.comparing import (
    compare,
    observed_behavior,
    predicted_behavior,
    too_old,
    why_not,
)
from iroracle_conformance.areas.target_id.scripting import lit_steps
from iroracle_conformance.case import Case
from iroracle_conformance.lit.script import Script
from iroracle_conformance.subject import Subject, in_new_folder
from iroracle_toolchains.amdgpu import commands, put

COMMAND = "target-id"


def _question(source: Source) -> Question:
    try:
        return Question.read(source.text)
    except ValueError as error:
        raise InputError(source.name, None, str(error)) from None


def _run(case: Case, subject: Subject) -> Trial | str:
    if case.command != COMMAND:
        return FLAGS.run(case, subject)
    question = _question(case.inputs[0])
    if reason := why_not(question, subject):
        return reason
    built, reply = amdgpu.answer(question, subject.dialect), put(subject.toolchain, question)
    rules = {rule.id for each in (built, built.documented) for rule in each.run.rules}
    return Trial(
        compare(built, reply),
        {*case.rules, *rules},
        in_new_folder([], [commands(subject.toolchain, question)]),
        predicted_behavior(built),
        observed_behavior(reply),
        predicted_behavior(built.documented) if built.deviations else None,
    )


def _answer(case: Case, dialect: Dialect) -> Answer:
    if case.command != COMMAND:
        return FLAGS.answer(case, dialect)
    given = amdgpu.answer(_question(case.inputs[0]), dialect)
    return Answer(given.outcome, errors(given), {"id": (given.facts.id,) if given.facts.id else ()})


def _script(case: Case, dialect: Dialect) -> Script | str:
    if case.command != COMMAND:
        return FLAGS.script(case, dialect)
    if why := too_old(dialect.release):
        return why
    question = _question(case.inputs[0])
    built = amdgpu.answer(question, dialect)
    deviations = [each.id for each in built.deviations]
    return Script((), lit_steps(built.documented), deviations, built.ending != "erratic")


def _read(inputs: list[Source]) -> None:
    if len(inputs) == 1 and Question.starts(inputs[0].text):
        _question(inputs[0])
    else:
        FLAGS.read(inputs)


JUDGING: Judging = replace(
    FLAGS,
    commands=(*FLAGS.commands, "target-id"),
    run=_run,
    answer=_answer,
    read=_read,
    script=_script,
    parts=(*FLAGS.parts, "id"),
)
