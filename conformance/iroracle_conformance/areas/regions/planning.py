"""What is done to a case about regions, and how that should end. Its comment may name a pass."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from iroracle import InputError, Source, apply_regions
from iroracle.dialect import Dialect
from iroracle.prediction import Prediction
from iroracle.regions.analysis import Analysis
from iroracle.run import Run
from iroracle_conformance.areas.regions import passes, reading
from iroracle_conformance.case import Case
from iroracle_grammar.settings import settings
from iroracle_toolchains.toolchain import Invocation

CONVERT, STRIP = "convert", "strip"


class RegionFacts(NamedTuple):
    case: Case
    action: str
    """A pass, `convert`, `strip`, `link`, or `verify`, which runs no pass."""
    before: Sequence[Analysis]
    invocation: Invocation

    def again(self, dialect: Dialect) -> Prediction[RegionFacts]:
        return predict(self.case, dialect)

    def effect(self, prediction: Prediction[RegionFacts]) -> None:
        """The deviations of this area only let an invalid module through."""


def read_pass(source: Source) -> str | None:
    name = settings(source.text).get("pass")
    if name is not None and name not in passes.PASSES:
        raise InputError(source.name, None, f"pass={name}: choose from {', '.join(passes.PASSES)}")
    return name


def predict(case: Case, dialect: Dialect) -> Prediction[RegionFacts]:
    """The ending of `apply` is an error if the reference transformation refuses the module."""
    run, first = Run(dialect), case.inputs[0]
    before = [reading.read(each, dialect) for each in case.inputs]
    if case.command == "apply":
        action = STRIP if STRIP in settings(first.text) else CONVERT
        text = apply_regions(first, llvm=dialect.release, strip=action == STRIP).text
        facts = RegionFacts(case, action, before, Invocation("opt", ((first.name, text or ""),)))
        return Prediction(run, "error" if text is None else "ok", facts)
    for each in before:
        run.reports += [r for r in each.run.reports if r.rule.severity == "error"]
        run.deviations |= each.run.deviations
    action, invocation = "verify", Invocation("opt", case.inputs)
    if case.command == "link":
        action, invocation = "link", Invocation("llvm-link", case.inputs)
    elif (name := read_pass(first)) and not run.reports:
        options = passes.opt_options(name, dialect.release)
        action, invocation = name, Invocation("opt", case.inputs, options)
    facts = RegionFacts(case, action, before, invocation)
    return Prediction(run, "error" if run.reports else "ok", facts)
