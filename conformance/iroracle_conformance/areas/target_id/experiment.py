"""Puts a question about target IDs to AMDGPU's own tools."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace

from iroracle import InputError, Source
from iroracle.dialect import Dialect
from iroracle.prediction import Prediction
from iroracle.target_id import amdgpu
from iroracle.target_id.advice import errors
from iroracle.target_id.amdgpu import IdFacts, Question
from iroracle_conformance.areas.target_id.recipes import CODE, Stage, recipe, reply_to, signs_of
from iroracle_conformance.case import Case
from iroracle_conformance.experiment import Answer, Difference, Experiment
from iroracle_conformance.lit.script import NO_CRASH, Script, Step, command_of, literal, recognising
from iroracle_conformance.observation import Observation
from iroracle_toolchains.bench import Bench, Steps, running
from iroracle_toolchains.toolchain import Invocation

Expected = Prediction[IdFacts]
_OLDEST_DRIVEN = 15
# Before that, clang -### reports an error and still exits with 0.
_DRY_RUN_FAILS_SINCE = 18
_PLAIN_ID = "gfx908"


def _question(case: Case) -> Question:
    try:
        return Question.read(case.inputs[0].text)
    except ValueError as error:
        raise InputError(case.inputs[0].name, None, str(error)) from None


class Questions(Experiment[IdFacts, str]):
    areas = ("target-id",)
    lit_sees = ("id",)

    def answer(self, case: Case, dialect: Dialect) -> Answer:
        given = amdgpu.answer(_question(case), dialect)
        return Answer(given.outcome, errors(given), {"id": tuple(filter(None, [given.facts.id]))})

    def predict(self, case: Case, dialect: Dialect) -> Expected | str:
        if dialect.release < _OLDEST_DRIVEN:
            return f"AMDGPU's tools took other options before LLVM {_OLDEST_DRIVEN}"
        return amdgpu.answer(_question(case), dialect)

    def controls(self, case: Case, *, close: bool) -> Iterator[Case]:
        """A close one has one of the IDs, or its processor, in the place of each."""
        verb, ids = _question(case)
        own = (*ids, *(each.partition(":")[0] for each in ids)) if close else ()
        for id in (*own, _PLAIN_ID):
            text = str(Question(verb, (id,) * len(ids)))
            yield replace(case, inputs=(Source("question.txt", text),))

    def invocation(self, case: Case, expected: Expected) -> Invocation:
        return recipe(expected.facts.question)[-1].invocation({})

    def action(self, case: Case, expected: Expected) -> str:
        return expected.facts.question.verb

    def obstacle(self, case: Case, expected: Expected, bench: Bench) -> str | None:
        invocations = (stage.invocation({}) for stage in recipe(expected.facts.question))
        return next(filter(None, map(bench.toolchain.lacks, invocations)), None)

    def observe(self, case: Case, expected: Expected, bench: Bench) -> Steps[Observation[str]]:
        question, files = expected.facts.question, dict([CODE])
        for stage in recipe(question):
            invocation = stage.invocation(files)
            # Many questions need the object or the bundle of one ID.
            output = yield from bench.once(invocation, running(invocation))
            is_lenient = question.verb == "bundle" and bench.dialect.release < _DRY_RUN_FAILS_SINCE
            if is_lenient and output.ending == "ok" and ": error: " in output.stderr:
                output = output._replace(ending="error")
            if output.ending != "ok":
                return Observation(output, (invocation,))
            if stage.sign not in output.stdout:
                return Observation(
                    output,
                    (invocation,),
                    None,
                    f"{stage.program} succeeded, but did not print {stage.sign}",
                )
            files[stage.output] = output.stdout
        reply = reply_to(question, output)
        unusable = "it succeeded, but printed no answer" if reply is None else ""
        return Observation(output._replace(stderr=""), (invocation,), reply, unusable)

    def differences(self, expected: Expected, facts: str) -> Iterator[Difference]:
        if facts != (expected.facts.id or ""):
            yield Difference("id", f"expected {expected.facts.id}, but got {facts}")

    def predictable(
        self, built: Expected, actual: Observation[str]
    ) -> tuple[Expected, Observation[str]] | None:
        """The value is the answer itself. A refusal is what the documents require."""
        return replace(built, ending="ok"), actual

    def expected_text(self, expected: Expected) -> str:
        return expected.facts.id or ""

    def observed_text(self, expected: Expected, facts: str) -> str:
        return facts

    def replay(
        self, expected: Expected, actual: Observation[str], bench: Bench
    ) -> tuple[list[Source], list[str]]:
        stages = recipe(expected.facts.question)
        return _files(expected), [" && ".join(_command(each, bench.shell) for each in stages)]

    def replay_unrun(self, case: Case, expected: Expected) -> tuple[list[Source], list[str]]:
        stages = recipe(expected.facts.question)
        return _files(expected), [" && ".join(_command(each, command_of) for each in stages)]

    def script(self, case: Case, expected: Expected) -> Script:
        question = expected.facts.question
        *first, last = (_command(each, command_of) for each in recipe(question))
        given = [f"echo {shlex.quote(text.strip())} > {name}" for name, text in _files(expected)]
        steps = list(map(Step, ["rm -rf %t && mkdir %t && cd %t", *given]))
        if expected.ending == "ok":
            checks = [f"-DAG: {literal(each)}" for each in signs_of(question, expected.facts.id)]
            silent = [Step("cat said", stdout=["-NOT: error:"]), Step("cat said", stdout=checks)]
            return Script((), [*steps, *map(Step, first), Step(f"{last} > said 2>&1"), *silent])
        # Any stage may be the one that refuses, and under -### it may still exit with 0.
        stages = " && ".join(f"{each} 2> said" for each in (*first, last))
        error = f": error: {{{{.*}}}}{recognising(each.rule for each in expected.run.reports)}"
        return Script(
            (), [*steps, Step(f"{stages} || true"), Step("cat said", stdout=[error, NO_CRASH])]
        )


QUESTIONS = Questions()


def _files(expected: Expected) -> list[Source]:
    return [Source(*CODE)] if expected.facts.question.verb == "compatible" else []


def _command(stage: Stage, spell: Callable[[Invocation], str]) -> str:
    return spell(stage.invocation({})) + f" > {stage.output}" * bool(stage.output)
