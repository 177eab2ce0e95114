"""The answer that users see."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import NamedTuple

from iroracle.dialect import describe
from iroracle.flags.prediction import FlagFacts, as_ir
from iroracle.prediction import Prediction
from iroracle.rule import AnyDeviation, Severity
from iroracle.run import Place, Remark, Run
from iroracle_grammar.printer import Numbering, inline
from iroracle_grammar.values import Node


@dataclass(frozen=True)
class Diagnostic:
    """An error or warning is the tool's own, or a fault that it overlooks. A note is advice."""

    severity: Severity
    rule: str
    message: str
    file: str | None
    line: int | None


class Findings(NamedTuple):
    """What an area other than the flags adds to `verify` or `link`."""

    outcome: str
    diagnostics: tuple[Diagnostic, ...]
    deviations: tuple[str, ...]
    named: tuple[tuple[str, tuple[Node, ...]], ...] = ()
    """The named metadata of the result, with its entries."""


_WORST_LAST = ("ok", "unspecified", "error", "undefined")


class Result:
    """What linking or verifying gives."""

    def __init__(self, prediction: Prediction[FlagFacts], *others: Findings) -> None:
        self._prediction = prediction
        self._others = others
        self._module = prediction.facts.module if self.outcome == "ok" else None

    def __repr__(self) -> str:
        return f"<Result {self.outcome}>"

    @property
    def outcome(self) -> str:
        """`ok`, `error`, `undefined` (as built only) or `unspecified` (strict only)."""
        outcomes = [self._prediction.outcome, *(each.outcome for each in self._others)]
        return max(outcomes, key=_WORST_LAST.index)

    @cached_property
    def flags(self) -> tuple[str, ...]:
        """The resulting flags in order, with references inlined. Empty unless the outcome is ok."""
        return tuple(inline(flag.node) for flag in (self._module and self._module.flags) or ())

    @cached_property
    def ir(self) -> str:
        """The resulting data layout, triple, flags and named metadata. Empty unless the outcome is
        ok."""
        if not self._module:
            return ""
        flags = [flag.node for flag in self._module.flags or ()]
        named = Numbering(flags).further(self._named) if self._named else ""
        return "\n".join(filter(None, [as_ir(self._module), named]))

    @cached_property
    def named_metadata(self) -> dict[str, tuple[str, ...]]:
        """The entries of the named metadata that a link joins, such as `llvm.ident`, with
        references inlined. Empty unless the outcome is ok."""
        return {name: tuple(map(inline, entries)) for name, entries in self._named.items()}

    @cached_property
    def _named(self) -> dict[str, tuple[Node, ...]]:
        return dict(pair for each in self._others for pair in each.named) if self._module else {}

    @property
    def deviations(self) -> tuple[str, ...]:
        """The ids of the deviations that make this differ from what the documents require."""
        others = (id for each in self._others for id in each.deviations)
        return (*(each.id for each in self._prediction.deviations), *others)

    @cached_property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        flags = self._prediction
        others = (each for findings in self._others for each in findings.diagnostics)
        return (*self._reports(), *notes(flags.run, flags.outcome, flags.deviations), *others)

    def as_json(self) -> dict[str, object]:
        named = {name: list(entries) for name, entries in self.named_metadata.items()}
        return {
            "outcome": self.outcome,
            "flags": list(self.flags),
            **({"named_metadata": named} if named else {}),
            "diagnostics": [asdict(each) for each in self.diagnostics],
            "deviations": list(self.deviations),
        }

    def _reports(self) -> Iterator[Diagnostic]:
        module = self._prediction.facts.module
        numbering = Numbering([flag.node for flag in (module and module.flags) or ()])
        # Where the tool stopped before it had a module, no node has a number.
        show = numbering.definition if module else inline
        for rule, complaint, place, _ in self._prediction.run.reports:
            subjects = [show(each) for each in complaint.subjects if each is not None]
            message = "\n".join([complaint.message, *subjects])
            yield diagnostic(rule.severity, rule.id, message, place)


def notes(run: Run, outcome: str, deviations: Iterable[AnyDeviation]) -> Iterator[Diagnostic]:
    for report in run.reports:
        if report.other:
            message = "the other side of the conflict comes from here"
            yield diagnostic("note", report.rule.id, message, report.other)
    remarks: list[Remark] = run.undefined or (run.unspecified if run.dialect.strict else [])
    for rule, why, where in dict.fromkeys(remarks):
        yield diagnostic("note", rule.id, f"the result is {outcome}: {why}", where)
    yield from map(deviation_note, deviations)


def deviation_note(deviation: AnyDeviation) -> Diagnostic:
    message = f"deviation {deviation.id} (LLVM {describe(deviation.releases)}): {deviation.summary}"
    return diagnostic("note", deviation.rules[0].id, message, None)


def diagnostic(severity: Severity, rule: str, message: str, place: Place | None) -> Diagnostic:
    if place is None:
        return Diagnostic(severity, rule, message, None, None)
    return Diagnostic(severity, rule, message, place.file, place.line)
