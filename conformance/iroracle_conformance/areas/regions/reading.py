"""Reads a module's regions for comparison: their shape, and what a pass did to them."""

from collections import Counter
from collections.abc import Sequence

from iroracle import Source
from iroracle.dialect import Dialect
from iroracle.regions import PROPOSAL
from iroracle.regions.analysis import Analysis, analyse
from iroracle.regions.clauses import string_in
from iroracle.regions.model import Region
from iroracle.regions.points import Damage
from iroracle.regions.vocabulary import GUARDS
from iroracle_conformance.observation import dumps_in
from iroracle_grammar.module import Module


def read(source: Source, dialect: Dialect) -> Analysis:
    dialect = dialect.adding(PROPOSAL)
    return analyse(Module(source.text, name=source.name, release=dialect.release), dialect)


def errors(analysis: Analysis) -> list[str]:
    """The rules that are broken."""
    said = analysis.findings.diagnostics
    return list(dict.fromkeys(each.rule for each in said if each.severity == "error"))


def shapes(modules: Sequence[Analysis]) -> list[str]:
    """Each region, without what differs between releases: names of values, and types."""
    return sorted(_shape(region) for module in modules for region in module.regions)


def _shape(region: Region) -> str:
    clauses = (f"{each.name}/{len(each.operands)}" for each in region.clauses)
    return " ".join([region.directive.name or '""', *clauses])


def guards(modules: Sequence[Analysis]) -> frozenset[str]:
    bodies = [body for module in modules for body, _ in module.functions]
    each = [site.attributes for body in bodies for site in body.sites if site.role]
    return frozenset(GUARDS).intersection(*each) if each else frozenset()


def markers(modules: Sequence[Analysis]) -> Counter[tuple[str | None, str | None]]:
    """How many calls there are of each role and name."""
    counted: Counter[tuple[str | None, str | None]] = Counter()
    for module in modules:
        for site in (site for body, _ in module.functions for site in body.sites):
            if site.role and site.call:
                names = [
                    string_in(each, module.module)
                    for each in site.call.arguments[:1]
                    if each.type.kind == "metadata"
                ]
                names += [each.tag for each in site.instruction.bundles]
                counted[site.role, next(iter(names), None)] += 1
    return counted


def damage(by: str, before: Sequence[Analysis], after: Analysis) -> Damage:
    old, new = markers(before), markers([after])
    is_cut_short = "unreachable" in after.module.index.masked
    release, guarded = after.run.release, guards(before)
    if is_cut_short and "regions.exit.present" in errors(after):
        return Damage(by, "deletes", guarded, release)
    return Damage(by, "duplicates" if new - old else "fuses", guarded, release)


def culprit(dumps: str, dialect: Dialect) -> tuple[str, Analysis | None, Analysis] | None:
    """From `-print-after-all`: the last pass to damage sound regions, and what it had and left."""
    known: dict[str, Analysis] = {}
    found: tuple[str, Analysis | None, Analysis] | None = None
    previous: Analysis | None = None
    for name, text in dumps_in(dumps):
        if text not in known:
            known[text] = read(Source("dump", text), dialect)
        if errors(known[text]) and not (previous and errors(previous)):
            found = name, previous, known[text]
        previous = known[text]
    return found
