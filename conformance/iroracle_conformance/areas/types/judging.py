"""Judges the cases that are about types."""

from iroracle import Source
from iroracle.dialect import NEWEST, Dialect
from iroracle.types.prediction import findings, predict
from iroracle_conformance.areas import Answer, Judging, Trial, rules_met
from iroracle_conformance.areas.types.comparing import (
    compare,
    first_message,
    observed_behavior,
    predicted_behavior,
)
from iroracle_conformance.areas.types.experiment import Experiment, predict_case
from iroracle_conformance.areas.types.scripting import script
from iroracle_conformance.case import Case
from iroracle_conformance.subject import Subject, in_new_folder
from iroracle_grammar.module import Module


def _run(case: Case, subject: Subject) -> Trial | str:
    experiment = Experiment(subject)
    built = predict_case(case, subject.dialect)
    if obstacle := experiment.obstacle(built):
        return obstacle
    (actual,) = experiment.observe([built])
    judgement = compare(built, actual)
    said = first_message(actual.output)
    is_reworded = said and not any(each.complaint.message in said for each in built.run.reports)
    return Trial(
        judgement,
        rules_met(case, judgement, built.run, built.documented.run),
        in_new_folder(*experiment.replay(built)),
        predicted_behavior(built),
        observed_behavior(actual),
        predicted_behavior(built.documented) if judgement.deviations else None,
        [said] if is_reworded else [],
    )


def _answer(case: Case, dialect: Dialect) -> Answer:
    prediction = predict_case(case, dialect)
    parts = {
        "types": tuple(
            f"{name}: {each}" for name, each in sorted((prediction.facts.types or {}).items())
        ),
        "printed": tuple(filter(None, [prediction.facts.read_back])),
    }
    return Answer(prediction.outcome, findings(prediction).diagnostics, parts)


def _read(inputs: list[Source]) -> None:
    for name, text in inputs:
        predict("verify", [Module(text, name=name, release=NEWEST)], Dialect(), wholly=True)


JUDGING = Judging(
    commands=("verify", "link"),
    run=_run,
    answer=_answer,
    read=_read,
    script=script,
    parts=("types", "printed"),
)
