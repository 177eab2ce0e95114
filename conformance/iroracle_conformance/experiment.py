"""What an area supplies: what to ask the oracle, what to run, and how to read the result.

Nothing here or in an area gives a verdict. The judge does, from what these methods say.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Generic, NamedTuple

from iroracle import Diagnostic, Source
from iroracle.dialect import Dialect
from iroracle.prediction import F, Prediction
from iroracle.rule import AnyDeviation
from iroracle.run import Report
from iroracle_conformance.case import Case, Expectation
from iroracle_conformance.lit.script import Script, command_of, files_of
from iroracle_conformance.observation import Observation, S
from iroracle_toolchains.bench import Bench, Steps
from iroracle_toolchains.toolchain import Invocation

ABSENT = "a probe shows that the {} proposal is absent"
REFUSED = "the reference transformation refuses it, so there is nothing to run"


class Difference(NamedTuple):
    """One way in which an observation is not as predicted."""

    kind: str
    """What differs, such as `outcome` or `flags`."""
    text: str
    cause: str = ""
    """More than the kind, in words that are the same for the same fault in any case."""
    hazards: Sequence[AnyDeviation] = ()
    """Those that do just this harm."""
    is_documented: bool = True
    """False if no document has a say in it, so that a toolchain with a fix may differ here."""
    is_wording: bool = False
    """An error that was due came, but in words that we do not know."""


class Answer(NamedTuple):
    """What the oracle says of a case, in the terms of a documented case's `expect`."""

    outcome: str
    diagnostics: Sequence[Diagnostic]
    parts: Mapping[str, tuple[str, ...]]

    def as_expectation(self) -> Expectation:
        errors, warnings = (
            tuple(each.rule for each in self.diagnostics if each.severity == severity)
            for severity in ("error", "warning")
        )
        parts = tuple(self.parts.items())
        return Expectation(outcome=self.outcome, errors=errors, warnings=warnings, parts=parts)


class Experiment(ABC, Generic[F, S]):
    """`F` is the facts that the oracle predicts, and `S` those that are seen."""

    areas: tuple[str, ...]
    """Those whose rules recognise the tools' diagnostics."""
    reports_every_fault = False
    """The tools give each error and warning that is predicted, and not just the first error."""
    lit_sees: tuple[str, ...] = ()
    """The kinds of difference in the facts that make its lit test fail."""
    printed_parts: tuple[str, ...] = ()
    """The parts of a case's `expect` that can be read from a tool's output without the oracle."""

    # The oracle's side.

    @abstractmethod
    def answer(self, case: Case, dialect: Dialect) -> Answer:
        """Raises InputError for inputs that cannot be read."""

    @abstractmethod
    def predict(self, case: Case, dialect: Dialect) -> Prediction[F] | str:
        """Text says why no toolchain of this dialect can be asked."""

    @abstractmethod
    def controls(self, case: Case, *, close: bool) -> Iterable[Case]:
        """Cases for the same programs. The first that the oracle accepts is the control.

        The last is a plain sample. With `close`, mended versions of the case come before it.
        """

    def plan(self, case: Case, bench: Bench) -> tuple[Case, Prediction[F]] | str:
        """The case as this toolchain is asked it, and its prediction. Text says why it is not."""
        asked = self.restated(case, bench)
        built = self.predict(asked, bench.dialect)
        if isinstance(built, str):
            return built
        return self.obstacle(asked, built, bench) or (asked, built)

    def rules(self, case: Case, expected: Prediction[F]) -> set[str]:
        """Those that the case checks."""
        return {*case.rules, *(rule.id for rule in expected.run.rules)}

    def due(self, expected: Prediction[F], bench: Bench) -> list[Report]:
        """The diagnostics that this toolchain should show."""
        return expected.run.reports

    def may_give(self, built: Prediction[F], other: Prediction[F]) -> bool:
        """Whether the release, with all its deviations, may happen to do as `other` says."""
        return built.ending == "erratic"

    # The toolchain's side.

    @abstractmethod
    def invocation(self, case: Case, expected: Prediction[F]) -> Invocation:
        """The one that the case is about."""

    def action(self, case: Case, expected: Prediction[F]) -> str:
        """What is done to the case, in a word that tells a fuzzer's findings apart."""
        return case.command

    def closest_controls(self, case: Case, expected: Prediction[F]) -> Iterable[Case]:
        """The close controls, for an area that can mend a case better once it knows the fault."""
        return self.controls(case, close=True)

    def restated(self, case: Case, bench: Bench) -> Case:
        """The case as the toolchain's route really asks it, if that can change the answer."""
        return case

    def obstacle(self, case: Case, expected: Prediction[F], bench: Bench) -> str | None:
        """Why this toolchain cannot run the case."""
        return bench.toolchain.lacks(self.invocation(case, expected))

    @abstractmethod
    def observe(
        self, case: Case, expected: Prediction[F], bench: Bench
    ) -> Steps[Observation[S]]: ...

    def batch(self, case: Case) -> Hashable | None:
        """Cases with the same key may share a process. One without a key runs alone."""
        return None

    def observe_all(
        self, batch: Sequence[tuple[Case, Prediction[F]]], bench: Bench
    ) -> Steps[list[Observation[S]]]:
        """For cases of one `batch`. If any gets no facts, the batch is split and tried again."""
        ((case, expected),) = batch
        return [(yield from self.observe(case, expected, bench))]

    def unseen(self, case: Case, expected: Prediction[F], bench: Bench) -> str | None:
        """Why this toolchain could not show a part of what the case is about."""
        return None

    # Both sides.

    @abstractmethod
    def differences(self, expected: Prediction[F], facts: S) -> Iterable[Difference]:
        """Of the facts alone. The judge compares endings and diagnostics."""

    def nearest(
        self,
        built: Prediction[F],
        facts: S | None,
        differing: Callable[[Prediction[F]], list[Difference]],
    ) -> Prediction[F]:
        """Where the documents leave the tool a choice, the prediction for the one that it made."""
        return built

    def predictable(
        self, built: Prediction[F], actual: Observation[S]
    ) -> tuple[Prediction[F], Observation[S]] | None:
        """Both, without the value that a deviation makes unpredictable, if there is one."""
        return None

    def culprit(self, expected: Prediction[F], bench: Bench) -> Steps[Difference | None]:
        """Which pass of a pipeline does the harm that was seen. It may be slow."""
        yield from ()
        return None

    def printed_part(self, name: str, facts: S) -> tuple[str, ...]:
        """One of `printed_parts`, as a case would state it."""
        raise NotImplementedError

    def checks_of_part(
        self, name: str, stated: tuple[str, ...], built: Prediction[F]
    ) -> list[str] | None:
        """FileCheck's lines for one of `printed_parts`. None if it cannot be read."""
        raise NotImplementedError

    # For people.

    @abstractmethod
    def expected_text(self, expected: Prediction[F]) -> str: ...

    @abstractmethod
    def observed_text(self, expected: Prediction[F], facts: S) -> str:
        """Waivers hold a digest of it, so it must not change for the same result."""

    def replay(
        self, expected: Prediction[F], actual: Observation[S], bench: Bench
    ) -> tuple[list[Source], list[str]]:
        """The files, and the shell commands that show what was observed."""
        replays = list(map(bench.replay, actual.invocations))
        files = dict(file for given, _ in replays for file in given)
        return list(map(Source._make, files.items())), [command for _, command in replays]

    def replay_unrun(self, case: Case, expected: Prediction[F]) -> tuple[list[Source], list[str]]:
        """The same where nothing has run, with LLVM's programs by their plain names."""
        invocation = self.invocation(case, expected)
        return files_of(invocation), [command_of(invocation)]

    @abstractmethod
    def script(self, case: Case, expected: Prediction[F]) -> Script | str:
        """Lit's steps for a tool that does just this. Text says why FileCheck cannot check it."""

    def fails_script(self, built: Prediction[F]) -> bool | None:
        """Whether the release fails the script of what is documented. None if it may."""
        documented = built.documented
        only_asserts = built.run.undefined and built.effect[:-1] == documented.effect[:-1]
        return None if only_asserts or self.may_give(built, documented) else True
