"""Takes a module through the points of form. It goes on after a fault, to report them all."""

from __future__ import annotations

from typing import Any

from iroracle.dialect import Dialect
from iroracle.loops import points
from iroracle.loops.context import Context, Holder
from iroracle.loops.interchange import swap_as_requested
from iroracle.loops.model import Attribute, Attributes, is_loop_id
from iroracle.loops.named_nodes import NamedNodes
from iroracle.loops.nests import LoopModule, is_optnone
from iroracle.loops.tree import Tree
from iroracle.loops.vocabulary import (
    PREFIX,
    PROPOSAL,
)
from iroracle.point import P, Point
from iroracle.result import Findings, diagnostic, notes
from iroracle.rule import AnyDeviation, Crashes, Ending, Severity
from iroracle.run import Place, Report, Run
from iroracle_grammar.attachments import PlacedNode


class Verifier:
    def __init__(self, run: Run, loops: LoopModule) -> None:
        self.run = run
        self.ending: Ending = "ok"
        self._loops = loops
        self._fatal: set[int] = set()
        self._seen: set[PlacedNode] = set()
        self._versions_for_licm = "licm-versioning" in (loops.setting.passes or ())
        self.context = Context(loops, run.dialect, is_seen_by_passes=True)
        self._in_optnone = Context(loops, run.dialect, is_seen_by_passes=False)

    @property
    def findings(self) -> Findings:
        return self.findings_with(self.run.met)

    def findings_with(self, deviations: list[AnyDeviation]) -> Findings:
        run = self.run
        reported = dict.fromkeys(
            diagnostic(
                self._severity(number, each), each.rule.id, each.complaint.message, each.place
            )
            for number, each in enumerate(run.reports)
        )
        if run.undefined:
            outcome = "undefined"
        elif any(each.severity == "error" for each in reported):
            outcome = "error"
        else:
            outcome = "unspecified" if run.dialect.strict and run.unspecified else "ok"
        diagnostics = (*reported, *notes(run, outcome, deviations))
        return Findings(outcome, diagnostics, tuple(each.id for each in deviations))

    def _severity(self, number: int, report: Report) -> Severity:
        """What LLVM tolerates is an error only in the strict view."""
        if report.rule.recognised_by or self.run.dialect.strict or number in self._fatal:
            return report.rule.severity
        return "warning"

    def check(self) -> None:
        run, context, seen = self.run, self.context, self._loops.seen_by_passes
        # An attribute is checked once, and so first for the loop IDs that a pass may crash on.
        for id in sorted(self._loops.ids, key=lambda each: each not in seen):
            own = context if id in seen else self._in_optnone
            if self._check_at(id, points.each_id, id, own) and is_loop_id(id):
                lists = [(id, "a loop ID")]
                for node, name in lists:
                    lists += self._check_list(node, name, own)
        for function, id in self._loops.ids_by_function:
            self._check_at(id, points.id_in_function, id, function, context)
        self._check_named_nodes()
        for stray in self._loops.strays:
            self._check_at(stray.place, points.each_stray, stray, context)
        for nest in self._loops.nests:
            for loop in nest.loops:
                self._check_at(loop.place, points.each_loop, loop, context)
        for attached in self._loops.access_groups:
            own = context if attached in seen else self._in_optnone
            self._check_at(attached, points.each_group, attached, own)
        said = {each.rule.severity for each in run.reports if each.rule.recognised_by}
        if self.ending == "ok" and "error" in said:
            self.ending = "error"

    def _check_at(
        self, place: Place, point: Point[P, Any], /, *args: P.args, **kwargs: P.kwargs
    ) -> bool:
        """As `Run.check`. If the tool dies here, the last report is the cause."""
        try:
            return self.run.check(place, point, *args, **kwargs)
        except Crashes as crash:
            self._fatal.add(len(self.run.reports) - 1)
            if self.ending != "erratic":
                self.ending = crash.ending
            return False

    def _check_list(
        self, node: PlacedNode, name: str, context: Context
    ) -> list[tuple[PlacedNode, str]]:
        """Check a loop ID or a followup. Returns the followups in it that are new."""
        followups = []
        attributes = Attributes.read(node.operands[1:])
        may_be_versioned = bool(attributes.bit("distribute.enable")) or self._versions_for_licm
        # Marking a distributed loop walks its attributes as versioning does. Measured from 23.
        is_marked = name.startswith(f"{PREFIX}distribute.followup") and self.run.release >= 23
        holder = Holder(node, name, may_be_versioned or is_marked, context.is_seen_by_passes)
        for value in node.operands[1:]:
            place = value if isinstance(value, PlacedNode) else node
            self._check_at(place, points.each_operand, value, holder)
            if place not in self._seen and (attribute := Attribute.read(value)):
                self._seen.add(place)
                self._check_at(place, points.attribute_name, attribute, context)
                self._check_at(place, points.attribute_operands(attribute.name), attribute, context)
                if attribute.name in context.known and ".followup" in attribute.name:
                    followups.append((place, PREFIX + attribute.name))
        self._check_at(node, points.all_attributes, attributes, context)
        return followups

    def _check_named_nodes(self) -> None:
        nodes, reports = NamedNodes(self._loops.module), self.run.reports
        for name, node in nodes.named(self.run.covers(points.named_node)):
            reported = len(reports)
            # Few nodes are at fault, and finding those in use means reading all the metadata.
            if not (self._check_at(node, points.named_node(name), node) or nodes.is_used(node)):
                del reports[reported:]


def verify_loops(loops: LoopModule, dialect: Dialect) -> Verifier:
    verifier = Verifier(Run(dialect), loops)
    verifier.check()
    if PROPOSAL in dialect.proposals:
        # This reports ambiguous and endless requests.
        for nest in (each for each in loops.nests if not is_optnone(each.definition)):
            swap_as_requested(verifier.run, Tree.read(verifier.run, nest, verifier.context))
    return verifier
