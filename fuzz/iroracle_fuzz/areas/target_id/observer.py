"""Puts questions to clang, lld and the offload bundler, and hands links on to another observer."""

from collections.abc import Iterator, Sequence
from typing import Any

from iroracle import Source
from iroracle.target_id.advice import errors
from iroracle.target_id.amdgpu import Question, answer
from iroracle.target_id.amdgpu_rules import canonical
from iroracle.target_id.rules import PROPOSAL
from iroracle_conformance.areas.target_id.comparing import (
    compare,
    observed_behavior,
    predicted_behavior,
    why_not,
)
from iroracle_conformance.areas.target_id.scripting import lit_steps
from iroracle_conformance.case import generated
from iroracle_conformance.lit.script import Script
from iroracle_conformance.lit.writing import single_file_test
from iroracle_conformance.results import Verdict
from iroracle_fuzz.area import KINDS, Evidence, Observer, Signature, Trial
from iroracle_fuzz.areas.flags.observer import FlagObserver
from iroracle_fuzz.areas.target_id.lowering import LoweringObserver
from iroracle_fuzz.evidence import documented_case
from iroracle_fuzz.runner import Runner, named
from iroracle_toolchains.amdgpu import commands, put

_FILE = "question.txt"


class TargetIdObserver:
    def __init__(self, runners: Sequence[Runner], strict: bool) -> None:
        self._runners, self._strict = runners, strict
        can_merge = all(PROPOSAL in runner.dialect.proposals for runner in runners)
        self._links: Observer[Any] = (
            FlagObserver(runners, strict) if can_merge else LoweringObserver(runners)
        )

    def _able(self, question: Question) -> list[Runner]:
        return [runner for runner in self._runners if not why_not(question, runner.subject)]

    def predict(self, scenario: Any) -> Trial[Any] | None:
        if not isinstance(scenario, Question):
            return self._links.predict(scenario)
        if not (able := self._able(scenario)):
            return None
        built = [answer(scenario, runner.dialect) for runner in able]
        if not self._strict and all((each.ending == "erratic") for each in built):
            return None
        return Trial(scenario, frozenset(built[0].documented.run.rules), None)

    def check(
        self, trials: Sequence[Trial[Any]], *, programs: bool
    ) -> Iterator[tuple[Signature, Any]]:
        links = [trial for trial in trials if not isinstance(trial.scenario, Question)]
        yield from self._links.check(links, programs=programs)
        for question in (each.scenario for each in trials if isinstance(each.scenario, Question)):
            yield from ((signature, question) for signature in self._conflicts(question))

    def _conflicts(self, question: Question) -> Iterator[Signature]:
        for runner in self._able(question):
            reply = put(runner.subject.toolchain, question)
            verdict, _, deviations = compare(answer(question, runner.dialect), reply)
            if verdict is not Verdict.PASS and (self._strict or verdict is not Verdict.XFAIL):
                known = next((each.id for each in deviations), None)
                cause = f"{question.verb}: {reply.output.ending}"
                yield Signature(KINDS[verdict], runner.name, cause, known)

    def evidence(self, scenario: Any, signature: Signature) -> Evidence:
        if not isinstance(scenario, Question):
            return self._links.evidence(scenario, signature)
        runner = named(self._runners, signature.toolchain)
        toolchain = runner.subject.toolchain
        built, reply = answer(scenario, runner.dialect), put(toolchain, scenario)
        expected = built.documented if signature.known else built
        summary = f"{scenario}: {compare(built, reply).reason}"
        files = (Source(_FILE, f"{scenario}\n"),)
        case = generated("target-id/fuzz", "target-id", files)
        rules = [each.rule for each in errors(built.documented)] or [canonical.id]
        return Evidence(
            summary,
            files,
            [commands(toolchain, scenario)],
            {"Expected": predicted_behavior(expected), runner.name: observed_behavior(reply)},
            single_file_test(summary, Script((), lit_steps(expected))),
            documented_case(case, summary, rules, runner.dialect),
        )
