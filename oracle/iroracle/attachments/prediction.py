"""What verifying or linking gives in one dialect, as far as this area's metadata goes."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from iroracle.dialect import Dialect
from iroracle.prediction import Prediction
from iroracle.result import Findings, diagnostic, notes
from iroracle.rule import Crashes
from iroracle.run import Run
from iroracle_grammar.values import Node


@dataclass(eq=False)
class MetadataFacts:
    """What the tool's result holds."""

    work: Callable[[Run, MetadataFacts], None]
    attached: list[tuple[str, Node]] = field(default_factory=list)
    """The kind and node of each attachment, in the order of the text. A link has none."""
    named: dict[str, tuple[Node, ...]] = field(default_factory=dict)

    def again(self, dialect: Dialect) -> Prediction[MetadataFacts]:
        return predict(self.work, dialect)

    def effect(self, prediction: Prediction[MetadataFacts]) -> Hashable:
        """No deviation changes what a result holds."""
        return None


def predict(
    work: Callable[[Run, MetadataFacts], None], dialect: Dialect
) -> Prediction[MetadataFacts]:
    run, facts = Run(dialect), MetadataFacts(work)
    try:
        work(run, facts)
    except Crashes as crash:
        return Prediction(run, crash.ending, facts)
    return Prediction(run, "error" if run.reports else "ok", facts)


def findings(prediction: Prediction[MetadataFacts]) -> Findings:
    run, facts, deviations = prediction.run, prediction.facts, prediction.deviations
    said = [diagnostic("error", r.rule.id, r.complaint.message, r.place) for r in run.reports]
    said += notes(run, prediction.outcome, deviations)
    ids = tuple(each.id for each in deviations)
    named = tuple(facts.named.items())
    return Findings(prediction.outcome, tuple(dict.fromkeys(said)), ids, named)
