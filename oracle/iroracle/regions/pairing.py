"""Finds the regions of a function: each entry, with its clauses and the exits that name it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from iroracle.regions import points
from iroracle.regions.body import Body, Site
from iroracle.regions.clauses import ClauseReader
from iroracle.regions.model import Clause, Exit, Region, joined
from iroracle.regions.vocabulary import (
    LIST_END,
    LLVM_TAGS,
    QUALIFIER_ROLES,
    is_end,
    is_qualifier,
    stem,
)
from iroracle.run import Run
from iroracle_grammar.operations import Operation

# How many regions are considered for an end that does not match the innermost.
_MOST_GUESSES = 64


class _Open(NamedTuple):
    """A stack of regions of the intrinsic form, which paths share."""

    region: Region
    below: _Open | None

    def regions(self) -> Iterator[Region]:
        top: _Open | None = self
        while top:
            yield top.region
            top = top.below


class Pairing:
    def __init__(self, run: Run, body: Body) -> None:
        self._run, self._body, self._reader = run, body, ClauseReader(run)
        self.regions: dict[Site, Region] = {}
        """By entry, in the order of the text. Code that never runs has none."""
        self._ends: dict[Site, str] = {}
        self._token_exits: list[tuple[Site, Operation]] = []
        self._is_readable = True
        self._read_markers()
        if not self._is_readable:
            # What a faulty marker was meant to do is unknown, so anything more would be a guess.
            self.regions = {}
            return
        self._pair_tokens()
        if self._ends:
            self._pair_directives()

    def _read_markers(self) -> None:
        # The region that a qualifier here would belong to.
        taking: Region | None = None
        block = None
        for site in filter(self._body.is_live, self._body.sites):
            taking, block = (taking if site.block == block else None), site.block
            if site.role and site.call:
                taking = self._read_marker(site, site.call, taking)
            elif site.has_effect:
                taking = None
        for region in self.regions.values():
            region.clauses = joined(region.clauses)

    def _read_marker(self, site: Site, call: Operation, taking: Region | None) -> Region | None:
        run, role = self._run, site.role or "unknown"
        if not run.check(site.place, points.on_marker, site) or (
            role != "entry" and not call.arguments
        ):
            self._is_readable &= role in QUALIFIER_ROLES
        elif role == "entry":
            self.regions[site] = Region(site, *self._reader.of_entry(site))
        elif role == "exit":
            self._token_exits.append((site, call))
        elif role == "directive":
            return self._read_directive(site, call)
        else:
            clauses = self._reader.of_qualifier(site, call)
            run.check(site.place, points.qualifying, clauses[0].name, taking)
            if taking:
                taking.clauses += clauses
                taking.qualifiers.append(site)
        return taking if role in QUALIFIER_ROLES else None

    def _read_directive(self, site: Site, call: Operation) -> Region | None:
        name = self._reader.name(site, call.arguments[0])
        point = points.on_clause("directive")
        if not (name and self._run.check(site.place, point, Clause(name), "directive")):
            self._is_readable = False
            return Region(site, Clause(name))
        if name == LIST_END:
            return None
        if is_end(name):
            self._ends[site] = name
            return None
        self.regions[site] = Region(site, Clause(name))
        return self.regions[site]

    def _pair_tokens(self) -> None:
        for site, call in self._token_exits:
            token = call.arguments[0]
            source = self._body.definition(token)
            region = self.regions.get(source) if source and source.role == "entry" else None
            self._run.check(site.place, points.ending, token, region)
            tags = (each.tag for each in site.instruction.bundles if each.tag not in LLVM_TAGS)
            name = next((tag for tag in tags if not is_qualifier(tag)), None)
            if region:
                region.exits.append(Exit(site, name))

    def _pair_directives(self) -> None:
        """Along the first path to each block. If the regions are sound, all paths agree."""
        markers: dict[str, list[Site]] = {}
        for site in self._body.sites:
            if site.role == "directive" and (site in self.regions or site in self._ends):
                markers.setdefault(site.block, []).append(site)
        blocks = self._body.function.blocks
        first = next(iter(blocks))
        pending: list[tuple[str, _Open | None]] = [(first, None)]
        seen, strays = {first}, []
        for label, top in pending:
            for site in markers.get(label, ()):
                if site in self.regions:
                    top = _Open(self.regions[site], top)
                elif top and (region := self._ended(top, self._ends[site])):
                    region.exits.append(Exit(site, self._ends[site]))
                    top = _without(top, region)
                else:
                    strays.append(site)
            for successor in blocks[label].successors:
                if successor not in seen:
                    seen.add(successor)
                    pending.append((successor, top))
        for site in strays:
            self._place_stray(site)

    @cached_property
    def _begun(self) -> dict[tuple[str, ...], list[Region]]:
        begun: dict[tuple[str, ...], list[Region]] = {}
        for region in self.regions.values():
            if region.form == "intrinsic":
                begun.setdefault(stem(region.directive.name), []).append(region)
        return begun

    def _ended(self, top: _Open, name: str) -> Region | None:
        """The innermost with that name. A name that nothing has is meant for the innermost."""
        if stem(name) not in self._begun:
            return top.region
        near = islice(top.regions(), _MOST_GUESSES)
        return next((each for each in near if stem(each.directive.name) == stem(name)), None)

    def _place_stray(self, site: Site) -> None:
        """Its region is not open: it is an exit that the entry does not dominate, or a second."""
        name = self._ends[site]
        alike = self._begun.get(stem(name), [])[:_MOST_GUESSES]
        unended = [each for each in alike if not each.exits]
        earlier = [each for each in alike if self._body.dominates(each.entry, site)]
        region = next(reversed(unended or earlier), None)
        self._run.check(site.place, points.ending, name, region)
        if region:
            region.exits.append(Exit(site, name))


def _without(top: _Open, region: Region) -> _Open | None:
    above: list[Region] = []
    rest: _Open | None = top
    while rest and rest.region is not region:
        above.append(rest.region)
        rest = rest.below
    rest = rest and rest.below
    for each in reversed(above):
        rest = _Open(each, rest)
    return rest
