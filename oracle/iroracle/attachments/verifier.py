"""Takes a module's attachments through their points, in the order of LLVM's verifier."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from iroracle.attachments import points
from iroracle.attachments.joining import ATTACHED, KINDS, NAMED_METADATA
from iroracle.attachments.named_checks import check_named
from iroracle.attachments.points import Interval, Shape, Site
from iroracle.attachments.prediction import MetadataFacts, predict
from iroracle.attachments.profile_rules import is_unknown_count
from iroracle.attachments.range_rules import SPACES
from iroracle.attachments.shapes import Shapes
from iroracle.attachments.tag_checks import TagChecks
from iroracle.checking import Offset
from iroracle.dialect import Dialect
from iroracle.named_lists import NamedLists
from iroracle.prediction import Prediction
from iroracle.run import Place, Run
from iroracle_grammar.attachments import PlacedNode
from iroracle_grammar.functions import Function
from iroracle_grammar.module import Module
from iroracle_grammar.uniquing import uniqued
from iroracle_grammar.values import Int, Node

_ATTACHED = re.compile(ATTACHED)
_TURNS = {kind: turn for turn, kind in enumerate(KINDS)}


class _Written(NamedTuple):
    kind: str
    node: PlacedNode
    shape: Shape
    offset: int


class Survey:
    """What a module has attached to each function and instruction, in the order of the text."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.holders: list[list[_Written]] = []
        shapes = Shapes()
        for function in module.globals_with(_ATTACHED):
            if not isinstance(function, Function):
                continue
            shape = Shape("define" if function.is_definition else "declare")
            profiles = (each for each in function.attachments if each.kind == "prof")
            self.holders.append([_Written(kind, node, shape, at) for kind, node, at in profiles])
            for each in function.instructions_with(_ATTACHED):
                # Of two attachments of one kind, an instruction keeps the last.
                kept = {found.kind: found for found in each.attachments if found.kind in _TURNS}
                found = sorted(kept.values(), key=lambda found: _TURNS[found.kind])
                self.holders.append([_Written(k, n, shapes.of(each, k), at) for k, n, at in found])
        self.values = uniqued(each.node for holder in self.holders for each in holder)
        self.named = NamedLists.read(module, NAMED_METADATA)


def predict_verify(module: Module, dialect: Dialect) -> Prediction[MetadataFacts]:
    return predict(partial(_verify, Survey(module)), dialect)


def _verify(survey: Survey, run: Run, facts: MetadataFacts) -> None:
    # The parser is done with the whole module before the verifier starts.
    parsed = [[_parse(run, survey, each) for each in holder] for holder in survey.holders if holder]
    facts.attached = [(site.kind, site.node) for holder in parsed for site, _ in holder]
    facts.named = {name: tuple(e.node for e in each) for name, each in survey.named.lists.items()}
    verifier = _Verifier(run)
    for holder in parsed:
        verifier.check(holder)
    check_named(run, [survey.named], verifier.tags)
    if run.reports:
        run.place = run.reports[0].place
        run.ask(points.refusing, survey.module, run.dialect)


def _parse(run: Run, survey: Survey, written: _Written) -> tuple[Site, Place]:
    kind, placed, shape, offset = written
    run.place = place = Offset(survey.module, offset)
    node = run.rewrite(points.parsing(kind), survey.values[placed], run.release)
    return Site(kind, node, shape, run.release), place


class _Verifier:
    """It reports a fault that many instructions share at the first of them."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.tags = TagChecks(run)
        self._is_well_placed: dict[Site, bool] = {}
        self._scope_lists: set[Node] = set()
        self._scopes: set[Node] = set()

    def check(self, holder: Sequence[tuple[Site, Place]]) -> None:
        if holder[0][0].shape.opcode in ("define", "declare"):
            return self._check_function(holder)
        for site, place in holder:
            if site not in self._is_well_placed:
                self._is_well_placed[site] = self._check_site(site, place)
            if not self._is_well_placed[site]:
                break
        return None

    def _check_function(self, profiles: Sequence[tuple[Site, Place]]) -> None:
        run, (first, at) = self._run, profiles[0]
        for site, place in profiles:
            is_sound = run.check(place, points.on_function_profile, site.node, run.release)
            # LLVM goes on after a fault in an `unknown`, and after no other.
            if not is_sound and not is_unknown_count(site.node, run.release):
                break
        nodes = [site.node for site, _ in profiles]
        run.check(at, points.on_function_profiles, nodes, first.shape.opcode == "define")

    def _check_site(self, site: Site, place: Place) -> bool:
        run, kind = self._run, site.kind
        if kind == SPACES and not run.has_rules(points.placing(kind)):
            # To this release it is a kind like any that a front end makes up.
            return True
        if not run.check(place, points.placing(kind), site):
            return False
        if not run.check(place, points.on_site(kind), site):
            return True
        if kind in ("range", SPACES):
            self._check_intervals(site, place)
        elif kind in ("noalias", "alias.scope"):
            self._check_scopes(site.node, place)
        elif kind == "tbaa":
            self.tags.check(place, site.node)
        elif kind == "prof" and site.operands:
            run.check(place, points.on_profile(site.operands[0]), site)
        return True

    def _check_intervals(self, site: Site, place: Place) -> None:
        run, intervals = self._run, list[Interval]()
        for low, high in zip(site.operands[::2], site.operands[1::2], strict=False):
            is_sound = run.check(place, points.on_limits(site.kind), low, high, site)
            if not (is_sound and isinstance(low, Int) and isinstance(high, Int)):
                return
            this = Interval(low, high)
            if not run.check(place, points.on_interval, this):
                return
            if intervals and not run.check(
                place, points.beside_interval, this, intervals[-1], True
            ):
                return
            intervals.append(this)
        if len(intervals) > 2:
            run.check(place, points.beside_interval, intervals[0], intervals[-1], False)

    def _check_scopes(self, scopes: Node, place: Place) -> None:
        run = self._run
        if scopes in self._scope_lists:
            return
        self._scope_lists.add(scopes)
        for scope in scopes.operands:
            if scope in self._scopes:
                continue
            if not run.check(place, points.in_scope_list, scope):
                return
            if isinstance(scope, Node):
                self._scopes.add(scope)
                is_sound = run.check(place, points.on_scope, scope)
                domain = scope.operands[1] if is_sound and len(scope.operands) > 1 else None
                if isinstance(domain, Node):
                    run.check(place, points.on_domain, domain)
