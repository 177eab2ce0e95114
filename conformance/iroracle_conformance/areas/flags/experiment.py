"""Links or verifies modules, and reads the flags and targets of the result."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import zip_longest

from iroracle import InputError, Result, Source
from iroracle.api import read_modules
from iroracle.dialect import Dialect
from iroracle.extending.samples import valid_flags_like
from iroracle.flags.examples import OTHER, module
from iroracle.flags.model import Flag, FlagModule
from iroracle.flags.prediction import FlagFacts, as_ir, essence, predict, with_plain_lists
from iroracle.prediction import Prediction
from iroracle.rule import AnyRule, Command, rules_in
from iroracle.run import Report
from iroracle_conformance.areas.flags import reading, routes, scripting, unpredictable
from iroracle_conformance.areas.flags.reading import comparable
from iroracle_conformance.case import Case, numbered
from iroracle_conformance.experiment import Answer, Difference, Experiment
from iroracle_conformance.lit.script import Script
from iroracle_conformance.observation import Observation
from iroracle_grammar.printer import inline
from iroracle_toolchains.bench import Bench, Steps
from iroracle_toolchains.routes.driven import Driven
from iroracle_toolchains.toolchain import Invocation

Expected = Prediction[FlagFacts]
_LIST = re.compile(r"(?<=!llvm\.module\.flags = !\{)[^{}]*(?=\})")
_TARGET = re.compile(r"^\s*target (?:datalayout|triple)\b.*", re.MULTILINE)
_MOST_FLAGS_TRIED = 20


def can_be_hidden(rule: AnyRule) -> bool:
    """Whether the rule's only effect is a warning from the linker."""
    is_link_rule = rule.id.startswith(("flags.link.", "flags.merge."))
    return is_link_rule and (rule.severity == "warning" or rule.id == "flags.link.libdevice")


@lru_cache(maxsize=2048)
def _module(source: Source, dialect: Dialect) -> FlagModule:
    """The generated cases are mostly the same few modules in other company."""
    return read_modules([source], dialect)[0]


class Flags(Experiment[FlagFacts, FlagModule]):
    areas = reading.AREAS
    reports_every_fault = True
    lit_sees = printed_parts = ("flags",)

    def answer(self, case: Case, dialect: Dialect) -> Answer:
        result = Result(self.predict(case, dialect))
        return Answer(result.outcome, result.diagnostics, {"flags": result.flags})

    def predict(self, case: Case, dialect: Dialect) -> Expected:
        return predict(case.command, [_module(each, dialect) for each in case.inputs], dialect)

    def controls(self, case: Case, *, close: bool) -> Iterator[Case]:
        """A close one has the same text, but lists fewer of its flags or has no targets."""
        count = sum(len(_listed(text)) for _, text in case.inputs) if close else 0
        positions = range(count)[::-1][:_MOST_FLAGS_TRIED]
        yield from (_listing(case, set(range(count)) - {gone}) for gone in positions)
        yield from (_listing(case, {kept}) for kept in positions)
        if close:
            bare = _listing(case, set())
            yield from (bare, bare.edited(lambda text: _TARGET.sub("", text)))
        yield replace(case, inputs=numbered([module(OTHER)] * len(case.inputs)))

    def closest_controls(self, case: Case, expected: Expected) -> Iterator[Case]:
        """An extension's error means something only from a tool that takes its valid flags."""
        for rule, _, place, _ in expected.run.reports:
            if rule.extension and isinstance(place, Flag):
                for flag in valid_flags_like(place, expected.run.dialect):
                    text = as_ir(FlagModule("", (flag,)))
                    yield replace(case, inputs=numbered([text] * len(case.inputs)))
        yield from self.controls(case, close=True)

    def due(self, expected: Expected, bench: Bench) -> list[Report]:
        hidden = bench.toolchain.hides_link_warnings
        return [r for r in expected.run.reports if not (hidden and can_be_hidden(r.rule))]

    def invocation(self, case: Case, expected: Expected) -> Invocation:
        return _invocation(case)

    def restated(self, case: Case, bench: Bench) -> Case:
        invocation = _invocation(case)
        route = bench.toolchain.route_for(invocation)
        if not isinstance(route, Driven) or route.lacks(invocation):
            return case
        program, files, _ = route.restated(invocation)
        command: Command = "link" if program == "llvm-link" else "verify"
        return replace(case, command=command, inputs=tuple(map(Source._make, files)))

    def obstacle(self, case: Case, expected: Expected, bench: Bench) -> str | None:
        route = bench.toolchain.route_for(_invocation(case))
        return routes.obstacle(route, expected) or super().obstacle(case, expected, bench)

    def observe(
        self, case: Case, expected: Expected, bench: Bench
    ) -> Steps[Observation[FlagModule]]:
        invocation = self.invocation(case, expected)
        return reading.observe(invocation, (yield invocation), bench)

    def unseen(self, case: Case, expected: Expected, bench: Bench) -> str | None:
        if not bench.toolchain.hides_link_warnings:
            return None
        rules = self.rules(case, expected) | self.rules(case, expected.documented)
        is_hidden = any(can_be_hidden(rules_in(bench.dialect)[id]) for id in rules)
        return f"{bench.toolchain.name} hides link warnings" if is_hidden else None

    def differences(self, expected: Expected, facts: FlagModule) -> Iterator[Difference]:
        command, _, predicted = expected.facts
        assert predicted
        wanted, found = comparable(command, predicted), comparable(command, facts)
        if lists := _added_lists(expected.run.dialect):
            # An extension does not say whether a merged list is `distinct`.
            wanted, found = (with_plain_lists(each, lists) for each in (wanted, found))
        if as_ir(wanted) != as_ir(found):
            # No document says whether an appended list is `distinct`, and FileCheck leaves it open.
            is_documented = essence(wanted) != essence(found)
            kind = "flags" if is_documented else "sharing"
            cause = _first_difference(wanted, found)
            yield Difference(kind, "the resulting module differs", cause, (), is_documented)

    def predictable(
        self, built: Expected, actual: Observation[FlagModule]
    ) -> tuple[Expected, Observation[FlagModule]] | None:
        return unpredictable.without_those_flags(built, actual)

    def printed_part(self, name: str, facts: FlagModule) -> tuple[str, ...]:
        return tuple(inline(flag.node) for flag in facts.flags or ())

    def checks_of_part(
        self, name: str, stated: tuple[str, ...], built: Expected
    ) -> list[str] | None:
        text = module(*(each.strip().removeprefix("!{").removesuffix("}") for each in stated))
        try:
            read = _module(Source(name, text), built.run.dialect)
        except InputError:
            return None
        return scripting.printing(read, built) if stated else ["-NOT: !llvm.module.flags = !{!"]

    def expected_text(self, expected: Expected) -> str:
        return self.observed_text(expected, expected.facts.module) if expected.facts.module else ""

    def observed_text(self, expected: Expected, facts: FlagModule) -> str:
        return as_ir(comparable(expected.facts.command, facts))

    def script(self, case: Case, expected: Expected) -> Script:
        return scripting.script(self.invocation(case, expected), expected)


FLAGS = Flags()


def _invocation(case: Case) -> Invocation:
    return Invocation("llvm-link" if case.command == "link" else "opt", case.inputs)


def _added_lists(dialect: Dialect) -> list[int | None]:
    return [number for number, b in dialect.added_behaviors.items() if b.values.type is list]


def _listed(text: str) -> list[str]:
    return [each for found in _LIST.findall(text) for each in found.split(",") if each.strip()]


def _listing(case: Case, kept: set[int]) -> Case:
    """With just these flags listed, counting through all of its modules."""
    positions = iter(range(sum(len(text) for _, text in case.inputs)))

    def shorten(found: re.Match[str]) -> str:
        entries = (each for each in found[0].split(",") if each.strip())
        return ",".join(each for each in entries if next(positions) in kept)

    return case.edited(lambda text: _LIST.sub(shorten, text))


def _first_difference(one: FlagModule, other: FlagModule) -> str:
    for ours, theirs in zip_longest(one.flags or (), other.flags or ()):
        if not (ours and theirs) or ours.key != theirs.key:
            return "keys or their order differ"
        if inline(ours.node) != inline(theirs.node):
            return f"a flag of behaviour {ours.behavior} differs"
    return "targets or sharing differ"
