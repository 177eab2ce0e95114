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
from iroracle.target_id import amdgpu_rules as rules
from iroracle.target_id.attributes import is_amdgpu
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
    try:
        triple = _common_triple(triples)
        id = _VERBS[question.verb](run, ids)
    except Conflict as conflict:
        run.reports.append(Report(conflict.rule, conflict.complaint, Target()))
        return Prediction(run, "error", IdFacts(question))
    except Erratic:
        return Prediction(run, "erratic", IdFacts(question))
    prefix = triple + "-" * (4 - triple.count("-")) if triple else ""
    return Prediction(run, "ok", IdFacts(question, id and f"{prefix}{id}"))


def _common_triple(triples: Sequence[str]) -> str:
    first, *others = [*dict.fromkeys(filter(None, triples))] or [""]
    if others:
        complaint = Complaint(f"the triples differ: {first} and {others[0]}")
        raise Conflict(rules.can_be_linked, complaint)
    if first and not is_amdgpu(first):
        raise Conflict(rules.processor_is_known, Complaint(f"'{first}' is not an AMDGPU triple"))
    return first


def _read(run: Run, text: str) -> TargetId:
    id = parse_target_id(text)
    id = run.risk(rules.drops_trailing_colon, id) or id
    try:
        run.insist(rules.is_well_formed, id)
        run.insist(rules.processor_is_known, id, run.release)
        run.insist(rules.features_are_supported, id)
    except Conflict as fault:
        complaint = Complaint(f"invalid target ID '{text}': {fault.complaint.message}")
        raise Conflict(fault.rule, complaint) from None
    return run.ask(rules.canonical, id) or id


def _merge(run: Run, texts: Sequence[str]) -> TargetId:
    merged, *others = (_read(run, text) for text in texts)
    for other in others:
        run.insist(rules.can_be_linked, merged, other)
        merged = merged._replace(features=tuple(sorted({*merged.features, *other.features})))
    return merged


def _compatible(run: Run, texts: Sequence[str]) -> None:
    for shortcut in _BUNDLER_SHORTCUTS:
        verdict = run.risk(shortcut, texts[0], texts[1], run.release)
        if verdict == "ok":
            return
        if verdict:
            raise Conflict(rules.runs_on, Complaint("the bundler finds no such part"))
    code, device = (_read(run, text) for text in texts)
    if run.ask(rules.generic_covers, code, device):
        code = code._replace(processor=device.processor)
    run.insist(rules.runs_on, code, device)


def _bundle(run: Run, texts: Sequence[str]) -> None:
    run.insist(rules.sets_same_features, [_read(run, text) for text in texts])


_VERBS: dict[str, Callable[[Run, Sequence[str]], TargetId | None]] = {
    "parse": _merge,
    "merge": _merge,
    "compatible": _compatible,
    "bundle": _bundle,
}
_BUNDLER_SHORTCUTS = (
    rules.bundler_trusts_syntax,
    rules.bundler_compares_text,
    rules.bundler_trusts_equal,
    rules.bundler_trusts_features,
    rules.bundler_misses_alias,
    rules.bundler_drops_id,
    rules.bundler_drops_id_early,
)
_COUNTS = {"parse": 1, "compatible": 2}
