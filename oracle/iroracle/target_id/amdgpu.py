"""Answers a question about AMDGPU target IDs, such as `merge gfx90a gfx90a:xnack+`.

As built, `parse` and `bundle` are clang's answers, `merge` is lld's, and `compatible` is the
offload bundler's.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from iroracle.dialect import Dialect
from iroracle.flags.model import Target
from iroracle.prediction import Prediction
from iroracle.rule import Complaint, Erratic
from iroracle.run import Conflict, Report, Run
from iroracle.target_id import amdgpu_rules as points
from iroracle.target_id.processors import split_triple
from iroracle_grammar.target_id import TargetId, parse_target_id


class Question(NamedTuple):
    verb: str
    ids: tuple[str, ...]

    @classmethod
    def read(cls, text: str) -> Question:
        """Raises ValueError."""
        verb, *ids = text.split() or [""]
        if verb not in _VERBS or not ids or len(ids) != _COUNTS.get(verb, len(ids)):
            raise ValueError(
                "expected parse ID, merge ID..., compatible CODE DEVICE or bundle ID..."
            )
        return cls(verb, tuple(ids))

    @staticmethod
    def starts(text: str) -> bool:
        return text.lstrip().startswith(tuple(_VERBS))

    def __str__(self) -> str:
        return " ".join((self.verb, *self.ids))


class IdFacts(NamedTuple):
    question: Question
    id: str | None = None
    """In canonical form, if the outcome is ok and the question has one for an answer."""

    def again(self, dialect: Dialect) -> Prediction[IdFacts]:
        return answer(self.question, dialect)

    def effect(self, prediction: Prediction[IdFacts]) -> Hashable:
        return self.id


def answer(question: Question, dialect: Dialect) -> Prediction[IdFacts]:
    run = Run(dialect)
    triples, ids = zip(*map(split_triple, question.ids), strict=True)
    named = [*dict.fromkeys(filter(None, triples))]
    try:
        run.ask(points.given_triples, named)
        id = _VERBS[question.verb](run, ids)
    except Conflict as conflict:
        run.reports.append(Report(conflict.rule, conflict.complaint, Target()))
        return Prediction(run, "error", IdFacts(question))
    except Erratic:
        return Prediction(run, "erratic", IdFacts(question))
    prefix = named[0] + "-" * (4 - named[0].count("-")) if named else ""
    return Prediction(run, "ok", IdFacts(question, id and f"{prefix}{id}"))


def _read(run: Run, text: str) -> TargetId:
    id = run.rewrite(points.reading_id, parse_target_id(text))
    try:
        return run.insist(points.each_id, id, run.release) or id
    except Conflict as fault:
        complaint = Complaint(f"invalid target ID '{text}': {fault.complaint.message}")
        raise Conflict(fault.rule, complaint) from None


def _merge(run: Run, texts: Sequence[str]) -> TargetId:
    merged, *others = (_read(run, text) for text in texts)
    for other in others:
        merged = run.insist(points.linking_ids, merged, other) or merged
    return merged


def _compatible(run: Run, texts: Sequence[str]) -> None:
    if not run.insist(points.unbundling, texts[0], texts[1], run.release):
        code, device = (_read(run, text) for text in texts)
        run.insist(points.running_code, run.rewrite(points.code_for_device, code, device), device)


def _bundle(run: Run, texts: Sequence[str]) -> None:
    run.insist(points.bundling, [_read(run, text) for text in texts])


_VERBS: dict[str, Callable[[Run, Sequence[str]], TargetId | None]] = {
    "parse": _merge,
    "merge": _merge,
    "compatible": _compatible,
    "bundle": _bundle,
}
_COUNTS = {"parse": 1, "compatible": 2}
