"""Reads directives and clauses from the markers of either form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from iroracle.regions import points
from iroracle.regions.body import Site
from iroracle.regions.model import Clause, NonPod
from iroracle.regions.vocabulary import LLVM_TAGS, NON_POD, NON_POD_TAG, is_qualifier
from iroracle.run import Run
from iroracle_grammar.calls import Bundle
from iroracle_grammar.module import Module
from iroracle_grammar.operations import Operand, Operation
from iroracle_grammar.strings import unescape


def string_in(argument: Operand, module: Module) -> str | None:
    """What `!"name"`, `!{!"name"}` or a reference to such a node holds."""
    value = argument.value
    if value.kind == "reference":
        node = module.nodes.node(int(value.text[1:]))
        held = () if node.kind else node.operands
        return held[0] if len(held) == 1 and isinstance(held[0], str) else None
    value = value.parts[0].value if value.kind == "tuple" and len(value.parts) == 1 else value
    return unescape(value.text.partition('"')[2][:-1]) if value.kind == "metadata_string" else None


class ClauseReader:
    def __init__(self, run: Run) -> None:
        self._run = run

    def name(self, site: Site, argument: Operand) -> str:
        """Empty if it has none."""
        self._run.check(site.place, points.naming, argument, site)
        return string_in(argument, site.body.module) or ""

    def of_qualifier(self, site: Site, call: Operation) -> list[Clause]:
        first, *rest = call.arguments
        clauses, role = list(self._clauses(site, self.name(site, first), rest)), site.role or "qual"
        for clause in clauses:
            self._run.check(site.place, points.on_clause(role), clause, role)
        return clauses

    def of_entry(self, site: Site) -> tuple[Clause, list[Clause]]:
        """The directive, which is the first bundle unless that is a qualifier, and the clauses."""
        bundles = site.instruction.bundles
        own = [self._of_bundle(site, each) for each in bundles if each.tag not in LLVM_TAGS]
        if own and not is_qualifier(own[0].name):
            return own[0], own[1:]
        if any(each.name.startswith("DIR.") for each in own):
            self._run.check(site.place, points.qualifying, own[0].name, None)
        return Clause(""), own

    def _of_bundle(self, site: Site, bundle: Bundle) -> Clause:
        tag, operands = bundle
        # Forks give some such bundles more operands, with meanings of their own.
        if tag.endswith(NON_POD_TAG) and len(operands) <= 3:
            return Clause(tag.removesuffix(NON_POD_TAG), self._non_pod(site, operands))
        items: list[Operand | NonPod] = []
        for _, each in self._items(site, operands):
            items += each
        return Clause(tag, tuple(items))

    def _clauses(self, site: Site, name: str, operands: Sequence[Operand]) -> Iterator[Clause]:
        items: list[Operand | NonPod] = []
        for operand, read in self._items(site, operands):
            if operand.type.kind == "metadata" and read == (operand,):
                yield Clause(name, tuple(items))
                name, items = self.name(site, operand), []
            else:
                items += read
        yield Clause(name, tuple(items))

    def _items(
        self, site: Site, operands: Sequence[Operand]
    ) -> Iterator[tuple[Operand, tuple[Operand | NonPod, ...]]]:
        """Each operand that starts an item, and the item. A faulty one falls apart into values."""
        at = 0
        while at < len(operands):
            operand, at = operands[at], at + 1
            if string_in(operand, site.body.module) == NON_POD:
                read = self._non_pod(site, operands[at : at + 3])
                is_whole = bool(read) and isinstance(read[0], NonPod)
                at += 3 * is_whole
                yield operand, read if is_whole else ()
            else:
                yield operand, (operand,)

    def _non_pod(self, site: Site, operands: Sequence[Operand]) -> tuple[Operand | NonPod, ...]:
        is_sound = self._run.check(site.place, points.on_non_pod, operands) and len(operands) == 3
        return (NonPod(*operands),) if is_sound else tuple(operands)
