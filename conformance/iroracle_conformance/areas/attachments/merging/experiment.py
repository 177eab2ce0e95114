"""Runs passes on a module of functions, and reads what each function still claims."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from iroracle import InputError, Source
from iroracle.attachments.merging.law import is_judged
from iroracle.attachments.merging.model import POISON_SINCE
from iroracle.dialect import Dialect
from iroracle.prediction import Prediction
from iroracle.run import Run
from iroracle_conformance.areas.attachments.merging import pipelines, planning, sites, vocabulary
from iroracle_conformance.areas.attachments.merging.comparing import (
    Change,
    by_each_pass,
    change,
    described,
    documented,
)
from iroracle_conformance.areas.attachments.merging.doubts import without_doubt
from iroracle_conformance.areas.attachments.merging.planning import Allowed, Found, Question, Seen
from iroracle_conformance.areas.attachments.merging.reading import Units
from iroracle_conformance.case import Case, numbered
from iroracle_conformance.experiment import Answer, Difference, Experiment
from iroracle_conformance.lit.script import Script
from iroracle_conformance.observation import Observation, dumps_in, observed
from iroracle_grammar.settings import settings
from iroracle_grammar.types import OPAQUE_POINTER
from iroracle_toolchains.bench import MAIN, Bench, Steps, is_result
from iroracle_toolchains.toolchain import Invocation

Expected = Prediction[Allowed]
_STATED = ".after"
"""A documented case states what a pass might make of `@f` as the function `@f.after`."""


class Left(NamedTuple):
    changes: dict[str, Change]
    seen: Seen
    results: tuple[str, str] | None = None
    """Of a program, before and after."""

    @property
    def runs_otherwise(self) -> bool:
        return self.results is not None and self.results[0] != self.results[1]


class Merging(Experiment[Allowed, Left]):
    areas = ("attachments",)

    def answer(self, case: Case, dialect: Dialect) -> Answer:
        name, text = case.inputs[0]
        units, run, found = Units(text, name, dialect.release), Run(documented(dialect)), []
        for each in units.defined:
            if each + _STATED in units.defined:
                made = change(run, "", units.unit(each), units.unit(each + _STATED))
                if made.untraced:
                    raise InputError(name, None, f"@{each} cannot be traced: {made.untraced}")
                found += [f"@{each}: !{o.claim.kind}, {o.relation}" for o in made.overclaims]
        return Answer("ok", (), {"overclaims": tuple(found)})

    def predict(self, case: Case, dialect: Dialect) -> Expected | str:
        question = Question.of(case, dialect.release)
        oldest = pipelines.oldest_for_pointers(question.passes)
        if dialect.release < oldest and OPAQUE_POINTER.search(case.inputs[0].text):
            return f"it is written with opaque pointers, for which it needs LLVM {oldest}"
        return planning.predict(question, dialect)

    def controls(self, case: Case, *, close: bool) -> Iterator[Case]:
        yield replace(case, inputs=numbered([sites.control(Question.of(case, 0).passes)]))

    def invocation(self, case: Case, expected: Expected) -> Invocation:
        return expected.facts.question.invocation

    def batch(self, case: Case) -> Hashable | None:
        stated = settings(case.inputs[0].text)
        return stated.get("passes") if "batch" in stated and not case.is_own else None

    def observe(self, case: Case, expected: Expected, bench: Bench) -> Steps[Observation[Left]]:
        return (yield from self.observe_all([(case, expected)], bench))[0]

    def observe_all(
        self, batch: Sequence[tuple[Case, Expected]], bench: Bench
    ) -> Steps[list[Observation[Left]]]:
        questions = [expected.facts.question for _, expected in batch]
        invocation, release = questions[0].invocation, bench.dialect.release
        if len(batch) > 1:
            text = vocabulary.joined(case.inputs[0].text for case, _ in batch)
            invocation = invocation._replace(files=numbered([text]))
        run, by = Run(documented(bench.dialect)), pipelines.only_pass(questions[0].passes) or ""

        def read(printed: str) -> list[dict[str, Change]]:
            before = Units(invocation.files[0][1], invocation.files[0][0], release)
            after = Units(printed, "its output", release)
            return [
                {name: change(run, by, before.unit(name), after.unit(name)) for name in q.entries}
                for q in questions
            ]

        output, _, changed, unusable = observed(invocation, (yield invocation), read)
        if changed is None:
            # Which code makes a pass crash cannot be foreseen, so it is known by what is said.
            is_dying = output.ending == "crash" and len(batch) == 1
            dying = Left({}, Seen(last_words=output.stderr)) if is_dying else None
            return [Observation(output, (each.invocation,), dying, unusable) for each in questions]
        observations = []
        for (_, expected), changes in zip(batch, changed, strict=True):
            left = yield from _examined(expected.facts, changes, output.stdout, run, bench)
            observations.append(Observation(output, (expected.facts.question.invocation,), left))
        return observations

    def nearest(
        self,
        built: Expected,
        facts: Left | None,
        differing: Callable[[Expected], list[Difference]],
    ) -> Expected:
        if facts is None or facts.seen == built.facts.seen:
            return built
        return planning.predict(built.facts.question, built.run.dialect, facts.seen)

    def unseen(self, case: Case, expected: Expected, bench: Bench) -> str | None:
        return expected.facts.seen.unproven

    def differences(self, expected: Expected, facts: Left) -> Iterator[Difference]:
        allowed = self.nearest(expected, facts, lambda _: []).facts
        for (function, each), why in allowed.faults:
            claim, verb = each.claim, "keeps" if each.claim.is_kept else "adds"
            cause = f"{claim.by or 'a pass'} {verb} !{claim.kind} on a {claim.bearer.opcode}"
            text = f"in @{function}, {described(each)}, which claims {why}"
            yield Difference("claims", text, f"{cause} ({each.relation})")
        if facts.results and not is_result(facts.results[0]):
            text = f"the program cannot be executed: {facts.results[0]}"
            yield Difference("result", text, "no result")
        # A claim that a deviation explains may well be what changes the result.
        elif facts.runs_otherwise and len(allowed.faults) == len(facts.seen.found):
            text = f"the program returns something else after {allowed.question.passes}"
            yield Difference("result", text, f"{allowed.question.passes} changes the result")
        if allowed.due and not facts.seen.unproven:
            yield Difference("claims", f"expected {allowed.due.id}, but it does not show")

    def expected_text(self, expected: Expected) -> str:
        lines = ["; nothing claims more than the program did before"]
        if expected.facts.question.is_program:
            lines.append("; the program returns the same before and after")
        known = sorted(each.id for each in expected.run.deviations)
        return "\n".join([*lines, *(f"; apart from {each}" for each in known)])

    def observed_text(self, expected: Expected, facts: Left) -> str:
        lines = [
            f"@{name}: {line}" for name, each in facts.changes.items() for line in each.lines()
        ]
        lines += (
            f"; in @{name}, {described(each)} ({each.relation})" for name, each in facts.seen.found
        )
        return "\n".join([*lines, *["; the program returns something else"] * facts.runs_otherwise])

    def replay(
        self, expected: Expected, actual: Observation[Left], bench: Bench
    ) -> tuple[list[Source], list[str]]:
        files, commands = super().replay(expected, actual, bench)
        question = expected.facts.question
        if not question.is_program:
            return files, commands
        whole = (("run.ll", question.invocation.files[0][1] + MAIN),)
        given, optimise = bench.replay(question.invocation._replace(files=whole))
        before, after = (bench.shell(Invocation("lli", ((n, ""),))) for n in ("run.ll", "after.ll"))
        return list(map(Source._make, given)), [before, f"{optimise} > after.ll", after]

    def script(self, case: Case, expected: Expected) -> Script | str:
        return "it takes tracing the functions that the tool prints"


MERGING = Merging()


def _examined(
    allowed: Allowed, changes: dict[str, Change], printed: str, run: Run, bench: Bench
) -> Steps[Left]:
    """Only a program's case has all of `printed` to itself."""
    question, results = allowed.question, None
    text = question.invocation.files[0][1]
    # A program may break a `range` on a value that it ignores.
    oldest = POISON_SINCE if "!range" in text else pipelines.PTR_BY_DEFAULT_SINCE
    if question.is_program and run.release >= oldest:
        first = yield from bench.execute(text)
        results = first, (yield from bench.execute(printed))
    if question.is_own and not (results and results[0] != results[1]):
        changes = {name: without_doubt(made) for name, made in changes.items()}
    found = [Found(name, each) for name, made in changes.items() for each in made.overclaims]
    left = Left(changes, Seen(tuple(found)), results)
    # A later pass may have deleted the instruction that claimed too much.
    if (found or left.runs_otherwise or allowed.due) and not pipelines.only_pass(question.passes):
        attributed = yield from _by_pass(question, changes, run, bench)
        found = found if attributed is None else attributed
    unproven = None if found else (yield from _why_unproven(question, changes, run, bench))
    return left._replace(seen=Seen(tuple(found), unproven))


def _by_pass(
    question: Question, changes: dict[str, Change], run: Run, bench: Bench
) -> Steps[list[Found] | None]:
    """None if the toolchain does not show what each pass leaves."""
    invocation = question.invocation
    dumping = invocation._replace(options=(*pipelines.DUMPING, *invocation.options))
    dumps = "" if bench.toolchain.lacks(dumping) else (yield dumping).stderr
    if not dumps_in(dumps):
        return None
    try:
        return [
            Found(name, each)
            for name, made in changes.items()
            if not (made.untraced and question.is_own)
            for each in by_each_pass(run, name, made, dumps)
        ]
    except InputError:
        return None


def _why_unproven(
    question: Question, changes: dict[str, Change], run: Run, bench: Bench
) -> Steps[str | None]:
    """A tool that merges nothing, or strips all metadata, never claims too much."""
    for name, each in changes.items():
        if each.untraced:
            return f"@{name} cannot be traced, since it has {each.untraced}"
    if not any(each.has_fired for each in changes.values()):
        return f"the site did not fire: {question.passes} merged and moved nothing"
    given = {kind for each in changes.values() for kind in each.before.kinds}
    given = {kind for kind in given if is_judged(run, kind)}
    if any(not given.isdisjoint(each.after.kinds) for each in changes.values()):
        return None
    invocation = question.invocation._replace(files=numbered([sites.control(question.passes)]))
    kept = yield from bench.once(invocation, _kinds_kept(invocation, run.release))
    return "no claim survives, in the case or in its control" if given.isdisjoint(kept) else None


def _kinds_kept(invocation: Invocation, release: int) -> Steps[set[str]]:
    def read(printed: str) -> set[str]:
        return Units(printed, "its output", release).unit(sites.CONTROL).kinds

    return observed(invocation, (yield invocation), read).facts or set()
