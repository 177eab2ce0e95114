"""The reference transformations: from the intrinsic form to the token form, and to no markers."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, groupby

from iroracle.checking import Applied, findings_of
from iroracle.regions import points
from iroracle.regions.analysis import Analysis, Annotated
from iroracle.regions.body import Body, Site
from iroracle.regions.model import Clause, NonPod, Region
from iroracle.regions.vocabulary import GUARDS, NON_POD_TAG, TOKEN_ROLES, role_of
from iroracle.run import Run
from iroracle_grammar.calls import Bundle
from iroracle_grammar.edits import Edit, code_end, edited, removal
from iroracle_grammar.operations import Attachment
from iroracle_grammar.strings import quote

_NUMBERED_LABEL = re.compile(r"(?<![-\w$.%@!#])(\d{1,20}):", re.ASCII)
_NUMBERED_TYPE = re.compile(r"%\d+\s*=", re.ASCII)
_PLACEHOLDER = "add i1 false, false"


def to_token_form(analysis: Analysis) -> Applied:
    """Regions that are in the token form already stay as they are."""
    if analysis.findings.outcome == "error":
        return Applied(None, analysis.findings.diagnostics)
    symbols, index = analysis.module.globals, analysis.module.index
    has_forks = "@llvm.directive.region.entry" in symbols
    family = f"@llvm.directive.{'region' if has_forks else 'scope'}"
    edits = [edit for each in analysis.functions for edit in _converted(each, family)]
    old = [each for each in symbols.values() if role_of(each.name) not in (None, *TOKEN_ROLES)]
    edits += (removal(index, each.start, code_end(index, *each.span)) for each in old)
    if any(region.form == "intrinsic" for region in analysis.regions):
        newline = "\r\n" if "\r\n" in index.text else "\n"
        needed = {f"{family}.entry": "token {}()", f"{family}.exit": "void {}(token)"}
        lines = [f"declare {needed[name].format(name)}" for name in needed if name not in symbols]
        at = edits[-len(old)].start if old else index.entities("define")[0].start
        edits.append(Edit(at, at, "".join(line + newline for line in lines)))
    return Applied(edited(index.text, edits), analysis.findings.diagnostics)


def stripped(analysis: Analysis) -> Applied:
    """Passes damage regions, and llc still needs them gone. So damage is only warned of."""
    symbols, index = analysis.module.globals, analysis.module.index
    run = Run(analysis.run.dialect)
    for site in (site for body, _ in analysis.functions for site in body.sites):
        run.check(site.place, points.stripping, site)
    said = [*analysis.findings.diagnostics, *findings_of(run).diagnostics]
    if analysis.refused_by or run.reports:
        return Applied(None, tuple(said))
    # A numbered type looks like a value, and a block's address names it from outside.
    keeps_numbers = "blockaddress" in index.masked or any(
        _NUMBERED_TYPE.match(index.masked, start) for start, _ in index.entities("type")
    )
    edits = [edit for each in analysis.functions for edit in _unmarked(each.body, keeps_numbers)]
    declared = (each for each in symbols.values() if role_of(each.name))
    edits += (removal(index, each.start, code_end(index, *each.span)) for each in declared)
    said = [
        replace(each, severity="warning") if each.severity == "error" else each for each in said
    ]
    return Applied(edited(index.text, edits), tuple(said))


def _converted(function: Annotated, family: str) -> Iterator[Edit]:
    body, regions = function
    index = body.module.index
    taken = {each.name for each in body.function.mentions("%")}
    tokens = (name for n in count() if (name := f"region.{n}") not in taken)
    calls: dict[Site, str] = {}
    for region in (each for each in regions if each.form == "intrinsic"):
        token = f"%{next(tokens)}"
        markers = [region.entry, *region.qualifiers]
        # Where the last qualifier was, since its operands may be computed after the directive.
        calls[markers[-1]] = f"{token} = call token {family}.entry()" + _rest(
            markers, list(_bundles(region))
        )
        end = [Bundle(region.exits[0].name or "", ())]
        calls[region.exit] = f"call void {family}.exit(token {token})" + _rest([region.exit], end)
    for site in body.sites:
        if site.role and site.role not in TOKEN_ROLES:
            start = site.instruction.start
            end_ = code_end(index, start, site.instruction.end)
            yield Edit(start, end_, calls[site]) if site in calls else removal(index, start, end_)


def _bundles(region: Region) -> Iterator[Bundle]:
    yield Bundle(region.directive.name, ())
    for clause in region.clauses:
        yield from _clause_bundles(clause)


def _clause_bundles(clause: Clause) -> Iterator[Bundle]:
    if not clause.items:
        yield Bundle(clause.name, ())
    for is_non_pod, run in groupby(clause.items, lambda item: isinstance(item, NonPod)):
        items = tuple(run)
        for part in [(each,) for each in items] if is_non_pod else [items]:
            yield Bundle(clause.name + NON_POD_TAG * is_non_pod, tuple(Clause("", part).operands))


def _rest(markers: list[Site], bundles: list[Bundle]) -> str:
    """What follows the arguments. The markers' guards, bundles and attachments are carried over."""
    first = markers[0].instruction
    attributes = set().union(*(each.attributes for each in markers))
    listed = ", ".join(
        f"{quote(tag)}({', '.join(map(str, operands))})"
        for tag, operands in (*bundles, *first.bundles)
    )
    guards = "".join(f" {each}" for each in GUARDS if each in attributes)
    attached = (f", {each}" for each in first.operation.pieces if isinstance(each, Attachment))
    return f"{guards} [ {listed} ]{''.join(attached)}"


def _unmarked(body: Body, keeps_numbers: bool) -> Iterator[Edit]:
    """Values without names are numbered in sequence, so a token's number must not go missing."""
    index = body.module.index
    markers = [each for each in body.sites if each.role]
    numbered = [each for each in markers if (each.instruction.result or "").isdecimal()]
    for site in markers:
        result, (start, end) = site.instruction.result, site.instruction.span
        end = code_end(index, start, end)
        if keeps_numbers and (result or "").isdecimal():
            yield Edit(start, end, f"%{result} = {_PLACEHOLDER}")
        else:
            yield removal(index, start, end)
    if numbered and not keeps_numbers:
        yield from _renumbered(body, sorted(int(each.instruction.result or 0) for each in numbered))


def _renumbered(body: Body, gone: list[int]) -> Iterator[Edit]:
    masked = body.module.index.masked
    kept = [each.instruction for each in body.sites if not each.role]
    mentions = (mention for each in kept for mention in each.mentions("%"))
    uses = [(each.name, each.start + 1, each.end) for each in mentions]
    for block in body.function.blocks.values():
        start = block.start - len(block.label) - 1
        if label := _NUMBERED_LABEL.match(masked, start, block.start):
            uses.append((label[1], *label.span(1)))
    for name, start, end in uses:
        if name.isdecimal() and (fewer := bisect_left(gone, int(name[:20]))):
            yield Edit(start, end, str(int(name[:20]) - fewer))
