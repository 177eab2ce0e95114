"""Takes modules through the linker, as far as their types go. It checks no function body."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from iroracle.run import Refused, Remark, Report, Run
from iroracle.types import PROPOSAL, points, tool_rules
from iroracle.types.layout import Layouts
from iroracle.types.points import Storage
from iroracle.types.signatures import LOCAL_LINKAGES, difference, structure
from iroracle.types.survey import Survey
from iroracle.types.type_mapper import TypeMapper
from iroracle.types.verifier import Verifier
from iroracle_grammar.module import Module
from iroracle_grammar.symbols import Global
from iroracle_grammar.types import Type

_ON_DEMAND = (*LOCAL_LINKAGES, "linkonce", "available_externally", "declaration")
_STRENGTH = {"declaration": 0, "available_externally": 1, "linkonce": 2, "weak": 3, "common": 3}


class Linker:
    def __init__(self, run: Run, surveys: Sequence[Survey]) -> None:
        self._run, self._surveys = run, surveys
        self.mapper = TypeMapper(run)
        self._owners: dict[str, Survey] = {}
        """Whose declaration or definition each external symbol has."""
        self._linked: dict[tuple[Survey, str], list[Type]] = {}
        """The symbols of the linked module, each with its target types and structs."""
        self._types: dict[str, Type] = {}
        self.advice: list[Remark] = []

    def link(self, *, wholly: bool) -> None:
        """Unless `wholly`, what is linked is worked out only if the outcome depends on it."""
        run = self._run
        doubts: dict[tuple[Survey, str], list[Report]] = {}
        for survey in self._surveys:
            verifier = Verifier(run, survey)
            for head in verifier.heads_to_check() if verifier.check_spelling() else ():
                before = len(run.reports)
                verifier.check_head(head)
                if (new := run.reports[before:]) and not any(map(_is_the_parsers, new)):
                    doubts[survey, head.symbol] = new
                    del run.reports[before:]
            if run.reports:
                raise Refused
        self._compare_declarations()
        departures = run.departures
        if wholly or doubts or self._may_remap():
            for survey in self._surveys:
                self._move(survey)
        if run.departures > departures:
            for key in self._check_variables_again():
                doubts.pop(key, None)
        run.reports += [each for key in doubts if key in self._linked for each in doubts[key]]

    @cached_property
    def types(self) -> dict[str, str]:
        """Of each external symbol that has a target type."""
        spelt = {name: structure(each, self.mapper.body) for name, each in self._types.items()}
        return {name: each for name, each in spelt.items() if "target(" in each}

    @property
    def printed(self) -> list[Type]:
        return list(dict.fromkeys(each for types in self._linked.values() for each in types))

    def _check_variables_again(self) -> Iterator[tuple[Survey, str]]:
        """The verifier sees the types that a faulty linker left them. Gives those it checks."""
        run, layout = self._run, Layouts(self.mapper.body, self._run.release).of
        for name, type_ in self._types.items():
            if type_.kind != "function":
                owner = self._owners[name]
                at = owner.at(owner.module.globals[name].start)
                storage = Storage(layout(type_), "global", name)
                run.check(at, points.storing("global"), storage, run.release)
                yield owner, name

    def _may_remap(self) -> bool:
        has_holders = sum(bool(each.holders) for each in self._surveys) > 1
        return has_holders or any("%" in t.typed for each in self._surveys for t in each.written)

    def _compare_declarations(self) -> None:
        """Without the proposal the linker takes any difference, so it is only worth a note."""
        run, is_proposed = self._run, PROPOSAL in self._run.dialect.proposals
        declared: dict[str, list[Survey]] = {}
        may_differ = is_proposed or any(each.has_target_types for each in self._surveys)
        for survey in self._surveys if may_differ and len(self._surveys) > 1 else ():
            for name in survey.module.globals:
                declared.setdefault(name, []).append(survey)
        for name, surveys in declared.items():
            if len(surveys) < 2:
                continue
            surveys = [each for each in surveys if each.linkage(name) not in LOCAL_LINKAGES]
            telling = [each for each in surveys if _says_something(each, name, is_proposed)]
            if not telling:
                continue
            model = max(telling, key=lambda each: each.linkage(name) != "declaration")
            for other in (each for each in surveys if each is not model):
                one, two = other.module.globals[name], model.module.globals[name]
                at = other.at(one.start)
                if not run.check(at, points.comparing, one, two):
                    run.reports[-1] = run.reports[-1]._replace(other=model.at(two.start))
                elif not is_proposed and (found := difference(one, two)):
                    why = f"this links, but the declarations of {name} disagree: {found}"
                    self.advice.append(Remark(tool_rules.declarations_agree, why, at))

    def _move(self, survey: Survey) -> None:
        module = survey.module
        with module.index.errors_in(0):
            self.mapper.begin(module.types, used_structs(survey))
        for root in (each.symbol for each in _variables_first(module)):
            is_wanted = survey.linkage(root) not in _ON_DEMAND or (
                root in self._owners and survey.linkage(root) not in LOCAL_LINKAGES
            )
            bodies = list(self._declare(survey, root)) if is_wanted else []
            while bodies:
                name = bodies.pop()
                for used, at in survey.uses(module.globals[name].span):
                    if isinstance(used, Type):
                        self._linked[survey, name].append(self._map(survey, used, at))
                    elif used in module.globals:
                        bodies += self._declare(survey, used)

    def _declare(self, survey: Survey, name: str) -> Iterator[str]:
        """Links a symbol's type, unless another wins. Gives its name if its body is to follow."""
        linkage, owner = survey.linkage(name), self._owners.get(name)
        is_local = linkage in LOCAL_LINKAGES
        is_stronger = not owner or _STRENGTH.get(linkage, 4) > _STRENGTH.get(owner.linkage(name), 4)
        if (survey, name) in self._linked or not (is_local or is_stronger):
            return
        head = survey.module.globals[name]
        self._linked[survey, name] = []
        types = [each for each, _ in survey.uses(head.header) if isinstance(each, Type)]
        if not is_local:
            if owner:
                del self._linked[owner, name]
            self._owners[name] = survey
            self._types.pop(name, None)
        if types:
            type_ = self._map(survey, head.operation.value_type, head.start)
            self._types.update({} if is_local else {name: type_})
        yield name

    def _map(self, survey: Survey, type_: Type, offset: int) -> Type:
        self._run.place = survey.at(offset)
        with survey.module.index.errors_in(offset):
            return self.mapper.linked(self.mapper.own(type_))


def _is_the_parsers(report: Report) -> bool:
    return any((each.narrows or each) in points.OF_THE_PARSER for each in report.rule.on)


def _variables_first(module: Module) -> list[Global]:
    return sorted(module.globals.values(), key=lambda each: each.kind == "function")


def used_structs(survey: Survey) -> list[str]:
    """Those that a symbol or metadata leads to, in the order in which they are met."""
    index, found = survey.module.index, dict[str, None]()
    spans = [each.span for each in _variables_first(survey.module)]
    spans += filter(survey.mentions_target_type, map(index.definition, index.numbered))
    pending = [each for span in spans for each, _ in survey.uses(span) if isinstance(each, Type)]
    pending.reverse()
    while pending:
        each = pending.pop()
        if each.kind == "named" and each.typed not in found:
            found[each.typed] = None
            pending += filter(None, [survey.types.body(each.typed)])
        pending += reversed(each.members)
    return list(found)


def _says_something(survey: Survey, name: str, is_proposed: bool) -> bool:
    head = survey.module.globals[name].header
    text = survey.module.index.text[head.start : head.end]
    words = ("elementtype", "*", "byval", "sret", "byref") if is_proposed else ()
    return any(each in text for each in words) or survey.mentions_target_type(head)
