"""Takes modules through one toolchain, and has it read what it prints."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from iroracle import InputError, Source
from iroracle.dialect import Dialect
from iroracle.prediction import Prediction
from iroracle.types.prediction import TypeFacts, predict
from iroracle.types.signatures import external_types
from iroracle.types.survey import Survey
from iroracle.types.use_rules import is_not_cast
from iroracle_conformance.case import Case
from iroracle_conformance.execution import Bench
from iroracle_grammar.module import Module
from iroracle_toolchains.toolchain import Invocation, Output

PRINTED = "printed.ll"


class Observation(NamedTuple):
    output: Output
    """Of the last tool that was given the case."""
    read_back: Output | None = None
    """Of reading what that printed."""
    types: Mapping[str, str] | None = None
    has_cast: bool = False
    is_printers: bool = False
    """The output is that of opt or llvm-link."""


def predict_case(case: Case, dialect: Dialect) -> Prediction[TypeFacts]:
    modules = [Module(text, name=name, release=dialect.release) for name, text in case.inputs]
    return predict(case.command, modules, dialect, wholly=True)


def files_of(case: Prediction[TypeFacts]) -> list[Source]:
    return [Source(each.module.name, each.module.index.text) for each in case.facts.surveys]


def printing(case: Prediction[TypeFacts]) -> Invocation | None:
    """What prints the case's modules, if anything does."""
    if case.facts.command == "link":
        return Invocation("llvm-link", files_of(case))
    survey = case.facts.surveys[0]
    if survey.passes is None or not survey.has_target_types:
        return None
    return Invocation("opt", files_of(case), ("-O2",) * bool(survey.passes))


def has_cast(case: Prediction[TypeFacts]) -> bool:
    return is_not_cast in case.run.rules


class Experiment(Bench):
    @cached_property
    def _reader(self) -> str:
        return "opt" if self.lacks("llvm-as") else "llvm-as"

    def obstacle(self, case: Prediction[TypeFacts]) -> str | None:
        printer = printing(case)
        return self.lacks(self._reader) or (self.lacks(printer.program) if printer else None)

    def observe(self, cases: Sequence[Prediction[TypeFacts]]) -> list[Observation]:
        """A module that is verified is first read, and printed only if it is accepted."""
        reading = {
            c: Invocation(self._reader, files_of(c)) for c in cases if c.facts.command != "link"
        }
        read = self._each(reading)
        accepted = (each for each in cases if each not in read or read[each].ending == "ok")
        printed = self._each({each: step for each in accepted if (step := printing(each))})
        read_back = self._each(
            {
                each: Invocation(self._reader, [(PRINTED, output.stdout)])
                for each, output in printed.items()
                if output.ending == "ok"
            }
        )
        return [
            self._observation(printed.get(each) or read[each], read_back.get(each))._replace(
                is_printers=each in printed
            )
            for each in cases
        ]

    def replay(self, case: Prediction[TypeFacts]) -> tuple[list[Source], list[str]]:
        """The files, and the shell commands that print them and read that back."""

        def line(program: str, *words: str) -> str:
            return shlex.join([*(self._toolchain.command_line(program) or ()), *words])

        files = files_of(case)
        names = [name for name, _ in files]
        if not (step := printing(case)):
            return files, [f"{line(self._reader, *names)} > /dev/null"]
        prints = f"{line(step.program, *step.options, *names)} > {PRINTED}"
        return files, [prints, f"cat {PRINTED}", f"{line(self._reader, PRINTED)} > /dev/null"]

    def _each(
        self, steps: dict[Prediction[TypeFacts], Invocation]
    ) -> dict[Prediction[TypeFacts], Output]:
        return dict(zip(steps, self._run(list(steps.values())), strict=True))

    def _observation(self, output: Output, read_back: Output | None) -> Observation:
        seen = Observation(output, read_back)
        with suppress(InputError):
            if read_back and read_back.ending == "ok":
                module = Module(output.stdout, name=PRINTED, release=self.dialect.release)
                is_cast = "bitcast" in output.stdout and has_cast(
                    predict("verify", [module], self.dialect)
                )
                return seen._replace(types=external_types(Survey(module)), has_cast=is_cast)
        return seen
