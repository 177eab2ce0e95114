"""Judges the cases that are about loops."""

from functools import lru_cache
from typing import Any

from iroracle import Source
from iroracle.api import verify_in
from iroracle.dialect import Dialect
from iroracle.loops.examples import BODIES, HEADERS, LONGEST, Level, nest
from iroracle.loops.nests import LoopModule
from iroracle.loops.plan import Plan
from iroracle.loops.prediction import predict
from iroracle_conformance.areas import Answer, Judging, Trial, rules_met
from iroracle_conformance.areas.loops.comparing import (
    compare,
    observed_behavior,
    predicted_behavior,
)
from iroracle_conformance.areas.loops.experiment import Experiment, read_case
from iroracle_conformance.areas.loops.scripting import script
from iroracle_conformance.case import Case
from iroracle_conformance.results import Verdict
from iroracle_conformance.subject import Subject, in_new_folder
from iroracle_conformance.tables import read_choice, read_field, read_strings, refuse_unknown
from iroracle_conformance.verdict import Judgement
from iroracle_grammar.module import Module

# One for each toolchain, since it remembers what it has executed.
_experiment = lru_cache(maxsize=16)(Experiment)


def _run(case: Case, subject: Subject) -> Trial | str:
    experiment = _experiment(subject)
    loops = read_case(case.inputs[0], subject.dialect)
    if obstacle := experiment.obstacle(loops):
        return obstacle
    (actual,) = experiment.observe([loops])
    judgement, (expected, _) = compare(predict(loops, subject.dialect), actual)
    is_unseen = actual.warnings is None and expected.facts.warnings
    if is_unseen and actual.output.ending == "ok" and not judgement.verdict.fails(strict=False):
        reason = "llvmlite warns of leftovers only at -O2; all else is as expected"
        judgement = Judgement(Verdict.UNSUPPORTED, reason)
    return Trial(
        judgement,
        rules_met(case, judgement, expected.run, expected.documented.run),
        in_new_folder(*experiment.replay(loops, executes=actual.has_other_result)),
        predicted_behavior(expected),
        observed_behavior(actual),
        predicted_behavior(expected.documented) if judgement.deviations else None,
    )


def _answer(case: Case, dialect: Dialect) -> Answer:
    source = case.inputs[0]
    if case.command == "verify":
        result = verify_in(source, dialect)
        return Answer(result.outcome, result.diagnostics, {"loops": (), "final_order": ()})
    loops = LoopModule.read(Module(source.text, name=source.name, release=dialect.release))
    prediction = predict(loops, dialect)
    plan = Plan.of(prediction)
    planned = [loop for each in plan.nests for loop in each.loops]
    parts = {
        "loops": tuple(f"{loop.header} {result}" for loop in planned for result in loop.results),
        "final_order": tuple(header for each in plan.nests for header in each.final_order),
        "disabled": tuple(
            f"{loop.header} {name}"
            for loop in planned
            for name, mode in loop.requests.items()
            if mode == "disabled"
        ),
        "result": ("the same",) if prediction.facts.keeps_result else ("another",),
    }
    return Answer(plan.outcome, plan.diagnostics, parts)


def _read(inputs: list[Source]) -> None:
    predict(read_case(inputs[0], Dialect()), Dialect())


def _nest(table: dict[str, Any]) -> str:
    refuse_unknown(table, {"passes", "body", *HEADERS})
    passes = read_strings(table, "passes")
    body = read_choice(table, "body", *BODIES) if "body" in table else "plain"
    depth = max(1, len(table.keys() & set(HEADERS)))
    levels = [_level(read_field(table, header, dict)) for header in HEADERS[:depth]]
    return nest(None if passes is None else ",".join(passes), *levels, body=body)


def _level(table: dict[str, Any]) -> Level:
    refuse_unknown(table, {"hints", "trips"})
    trips = read_field(table, "trips", int) if "trips" in table else None
    if trips is not None and not 1 <= trips <= LONGEST:
        raise ValueError(f"'trips' is from 1 to {LONGEST}")
    return Level(read_strings(table, "hints") or (), trips)


JUDGING = Judging(
    commands=("loops", "verify"),
    run=_run,
    answer=_answer,
    read=_read,
    script=script,
    parts=("loops", "final_order", "disabled", "result"),
    shorthand=("nest", _nest),
)
