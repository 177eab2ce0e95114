"""Judges the cases that are about module flags."""

from functools import lru_cache

from iroracle import Result, Source
from iroracle.api import read_modules
from iroracle.catalogue import RULES
from iroracle.dialect import Dialect
from iroracle.flags.model import FlagModule
from iroracle.flags.prediction import FlagFacts, predict
from iroracle.prediction import Prediction
from iroracle_conformance.areas import Answer, Judging, Trial, rules_met
from iroracle_conformance.areas.flags.comparing import (
    can_be_hidden,
    compare,
    observed_behavior,
    predicted_behavior,
    rewordings,
)
from iroracle_conformance.areas.flags.reading import PROGRAMS, observe
from iroracle_conformance.areas.flags.scripting import script
from iroracle_conformance.case import Case
from iroracle_conformance.execution import Bench
from iroracle_conformance.results import Verdict
from iroracle_conformance.subject import Subject, in_new_folder
from iroracle_conformance.verdict import Judgement
from iroracle_toolchains.toolchain import Invocation


@lru_cache(maxsize=2048)
def _module(source: Source, dialect: Dialect) -> FlagModule:
    """The generated cases are mostly the same few modules in other company."""
    return read_modules([source], dialect)[0]


def _predict(case: Case, dialect: Dialect) -> Prediction[FlagFacts]:
    return predict(case.command, [_module(each, dialect) for each in case.inputs], dialect)


def _run(case: Case, subject: Subject) -> Trial | str:
    bench, invocation = Bench(subject), Invocation(PROGRAMS[case.command], case.inputs)
    if missing := bench.lacks(invocation.program):
        return missing
    dialect = subject.dialect
    built = _predict(case, dialect)
    actual = observe(subject.toolchain.run(invocation), dialect)
    hidden = subject.toolchain.hides_link_warnings
    judgement = compare(built, actual, hidden=hidden)

    shown = rules_met(case, judgement, built.run, built.documented.run)
    if judgement.verdict.fails(strict=False):
        shown |= {id for message in actual.messages for id in message.rules if id in RULES}
    elif hidden and any(map(can_be_hidden, shown)):
        reason = f"{subject.toolchain.name} hides link warnings; all else is as expected"
        judgement = Judgement(Verdict.UNSUPPORTED, reason)
    is_worded = judgement.verdict is Verdict.PASS and not built.run.undefined
    return Trial(
        judgement,
        shown,
        in_new_folder(*bench.commands(invocation)),
        predicted_behavior(built),
        observed_behavior(case.command, actual),
        predicted_behavior(built.documented) if built.deviations else None,
        rewordings(built, actual.messages) if is_worded else None,
    )


def _answer(case: Case, dialect: Dialect) -> Answer:
    result = Result(_predict(case, dialect))
    return Answer(result.outcome, result.diagnostics, {"flags": result.flags})


def _read(inputs: list[Source]) -> None:
    read_modules(inputs, Dialect())


JUDGING = Judging(
    commands=("link", "verify"),
    run=_run,
    answer=_answer,
    read=_read,
    script=script,
    parts=("flags",),
)
