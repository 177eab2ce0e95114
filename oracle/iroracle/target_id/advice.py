"""The answer to a question about target IDs, as users see it."""

from typing import NamedTuple

from iroracle.dialect import Dialect
from iroracle.prediction import Prediction
from iroracle.result import Diagnostic, deviation_note
from iroracle.rule import DEVIATIONS
from iroracle.target_id.amdgpu import IdFacts, Question, answer


class Advice(NamedTuple):
    outcome: str
    id: str | None
    diagnostics: list[Diagnostic]


def errors(given: Prediction[IdFacts]) -> list[Diagnostic]:
    reports = given.run.reports
    return [Diagnostic("error", r.rule.id, r.complaint.message, None, None) for r in reports]


def advise(question: Question, dialect: Dialect) -> Advice:
    """Whether code suits a device does not depend on the bundler, so its faults are only notes."""
    built = answer(question, dialect)
    given = built.fixing([each for id, each in DEVIATIONS.items() if id.startswith("bundler-")])
    diagnostics = [*errors(given), *map(deviation_note, built.deviations)]
    return Advice(given.outcome, given.facts.id, diagnostics)
