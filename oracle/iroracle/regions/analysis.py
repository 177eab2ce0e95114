"""Applies every rule of this area to a module."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from iroracle.checking import findings_of
from iroracle.dialect import Dialect
from iroracle.regions.body import Body, is_of_interest
from iroracle.regions.groundwork import check_body, check_globals
from iroracle.regions.model import Region
from iroracle.regions.nesting import check_structure
from iroracle.regions.pairing import Pairing
from iroracle.result import Findings
from iroracle.rule import AnyRule
from iroracle.run import Run
from iroracle_grammar.module import Module


class Annotated(NamedTuple):
    body: Body
    regions: list[Region]
    """In the order of their entries in the text."""


@dataclass(eq=False)
class Analysis:
    module: Module
    run: Run
    functions: list[Annotated]
    refused_by: frozenset[AnyRule]
    """The broken rules that LLVM enforces even without the proposal."""

    @cached_property
    def findings(self) -> Findings:
        return findings_of(self.run)

    @property
    def regions(self) -> list[Region]:
        return [region for each in self.functions for region in each.regions]


def analyse(module: Module, dialect: Dialect) -> Analysis:
    run = Run(dialect)
    check_globals(run, module)
    bodies = [Body(each) for each in module.functions if is_of_interest(each)]
    for body in bodies:
        check_body(run, body)
    refused_by = frozenset(report.rule for report in run.reports)
    annotated = []
    for body in bodies:
        regions = list(Pairing(run, body).regions.values())
        if regions:
            check_structure(run, body, regions)
        annotated.append(Annotated(body, regions))
    return Analysis(module, run, annotated, refused_by)
