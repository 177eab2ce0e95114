"""The observer of flags, which is quicker, and also checks laws and compares toolchains."""

import re
from collections.abc import Sequence
from typing import Any

from iroracle.catalogue import DEVIATIONS
from iroracle.flags.link_rules import loses_globals
from iroracle.flags.prediction import FlagFacts, as_ir, predict, predict_in
from iroracle.prediction import Prediction
from iroracle.recalling import Memory, RecallingRun
from iroracle.rule import AnyDeviation, AnyRule
from iroracle_conformance.areas.flags.experiment import FLAGS, can_be_hidden
from iroracle_conformance.areas.flags.reading import observe
from iroracle_conformance.judge import Trial, judge
from iroracle_conformance.messages import SUBJECT, without_addresses
from iroracle_fuzz.area import Area, Candidate, Evidence, Signature, apart
from iroracle_fuzz.areas.flags.between import between, both
from iroracle_fuzz.areas.flags.breaches import Breach, check_laws
from iroracle_fuzz.areas.flags.known import explain_breach, law_evidence
from iroracle_fuzz.areas.flags.scenario import Reader, Scenario, case_of, sources, text_of
from iroracle_fuzz.evidence import gather
from iroracle_fuzz.observing import Found, Observer, Task
from iroracle_fuzz.runner import Runner
from iroracle_toolchains.toolchain import Invocation, Output

Printout = tuple[str, str | None, str]
"""How a tool ends, the targets and flags that it prints, and its messages."""
_MOST_FLAGS_UNPACKED = 50
# What the tools print and no prediction is about.
_BESIDE_THE_POINT = re.compile(
    r"^(?:!llvm.linker.options = .*\n|(?:declare |@).*\n\n?)", re.MULTILINE
)
# The parser puts a place before its error, and quotes the line below it.
_PLACED = re.compile(r"^\w+\.ll:\d+:\d+: (error: .*\n).*\n *\^\n\Z", re.MULTILINE)
_NAMING = re.compile(r'; ModuleID = .*\nsource_filename = ".*"\n+')


class FlagObserver(Observer[Scenario]):
    """A candidate keeps only its invocation and what each toolchain should print. An output that
    is just that to the letter is no conflict. Any other goes to the judge."""

    def __init__(self, area: Area[Scenario], runners: Sequence[Runner], strict: bool) -> None:
        super().__init__(area, runners, strict)
        self._readers = {runner: Reader(runner.dialect) for runner in runners}
        self._memories: dict[Runner, Memory] = {runner: {} for runner in runners}
        # Only these take every scenario, and just as it is written.
        self._plain = {
            r
            for r in runners
            if r.toolchain.routes[0].keeps_layout and r.toolchain.command_line("opt")
        }
        # A rule whose only effect cannot be seen has not been reached.
        is_blind = all(runner.toolchain.hides_link_warnings for runner in runners)
        self._unseen = set(filter(can_be_hidden, self.rules.values() if is_blind else ()))

    def task(self, scenario: Scenario, runner: Runner) -> Task | None:
        if runner not in self._plain:
            return super().task(scenario, runner)
        modules = self._readers[runner].modules(scenario)
        return Task(case_of(scenario), predict(scenario.command, modules, runner.dialect))

    def cause(self, deviation: AnyDeviation) -> str:
        return deviation.id

    def predict(self, scenario: Scenario) -> Candidate[Scenario] | None:
        printouts: list[Printout] = []
        reached: frozenset[AnyRule] = frozenset()
        rationed = None
        is_pack = len(scenario.modules[0].flags or ()) > _MOST_FLAGS_UNPACKED
        for runner, reader in self._readers.items():
            # The keys of a pack seldom come again, so it would only fill the memory.
            if runner in self._plain and not is_pack:
                recalling = RecallingRun(runner.dialect, self._memories[runner])
                prediction = predict_in(recalling, scenario.command, reader.modules(scenario))
            elif task := self.task(scenario, runner):
                prediction = task.built
            else:
                return None
            run = prediction.run
            if run.undefined:
                if not self.is_worth_running(prediction):
                    return None
                rationed = run.undefined[0].why
            elif loses_globals in run.deviations and self.is_in_doubt(
                case_of(scenario), runner, False
            ):
                rationed = "the library may crash on the null that a global leaves"
            reached = reached.union(run.rules)
            is_known = run.undefined or (self.strict and run.deviations)
            # No output is a text of None, so the judge sees each case that may show a deviation.
            printouts.append((prediction.ending, None, "") if is_known else _printout(prediction))
        if self._unseen:
            reached -= self._unseen
        return Candidate(scenario, reached, (invocation_of(scenario), printouts), rationed)

    def check(
        self, candidates: Sequence[Candidate[Scenario]], *, programs: bool
    ) -> Found[Scenario]:
        for batch in apart(candidates):
            yield from self._check_batch(batch, programs)
        for_laws = [each.scenario for each in candidates if each.scenario.kind == "laws"]
        for runner in (each for each in self.runners if each in self._plain):
            yield from self._check_laws(runner, for_laws, programs)

    def _check_batch(self, batch: Sequence[Candidate[Scenario]], programs: bool) -> Found[Scenario]:
        invocations = [each.expected[0] for each in batch]
        outputs = [runner.run(invocations, programs=programs) for runner in self.runners]
        for which, runner in enumerate(self.runners):
            for candidate, output in zip(batch, outputs[which], strict=True):
                if not _is_exactly(candidate.expected[1][which], output):
                    found = self._judge(candidate, runner, output, programs)
                    yield from ((signature, candidate.scenario) for signature in found)
        for other, theirs in zip(self.runners[1:], outputs[1:], strict=True):
            for candidate, first, second in zip(batch, outputs[0], theirs, strict=True):
                if first != second:
                    trials = [
                        self._trial(candidate, runner, output, programs)
                        for runner, output in ((self.runners[0], first), (other, second))
                    ]
                    pair = (self.runners[0], other)
                    if not any(
                        self._is_spoilt(*each, programs) for each in zip(trials, pair, strict=True)
                    ):
                        yield from ((each, candidate.scenario) for each in between(*trials))

    def _trial(
        self, candidate: Candidate[Scenario], runner: Runner, output: Output, programs: bool
    ) -> Trial[FlagFacts, Any]:
        task, bench = self.task(candidate.scenario, runner), runner.bench(programs=programs)
        assert task
        actual = observe(candidate.expected[0], output, bench)
        return Trial(task.case, FLAGS, bench, task.built, actual)

    def _judge(
        self, candidate: Candidate[Scenario], runner: Runner, output: Output, programs: bool
    ) -> list[Signature]:
        trial = self._trial(candidate, runner, output, programs)
        return self.conflicts(trial, trial.bench.alone(judge(trial)), runner, programs)

    def _is_spoilt(self, trial: Trial[FlagFacts, Any], runner: Runner, programs: bool) -> bool:
        """The library may have done what the programs would not."""
        is_in_doubt = self.is_in_doubt(trial.case, runner, programs)
        return is_in_doubt and bool(trial.bench.alone(judge(trial)).differences)

    def _check_laws(
        self, runner: Runner, scenarios: Sequence[Scenario], programs: bool
    ) -> Found[Scenario]:
        for scenario, found in zip(scenarios, _breaches(runner, scenarios, programs), strict=True):
            files = sources(scenario) if found else []
            known = {each.law: explain_breach(each.law, files, runner.dialect) for each in found}
            if None in known.values() and self.is_in_doubt(case_of(scenario), runner, programs):
                if not runner.toolchain.routes[0].is_library:
                    yield from self._check_laws(runner, [scenario], True)
                continue
            for law, deviation in known.items():
                if self.strict or not deviation:
                    yield Signature("law", runner.name, law, deviation), scenario

    def evidence(self, scenario: Scenario, signature: Signature) -> Evidence:
        if signature.kind == "difference":
            return self._evidence_between(scenario, signature)
        runner = next(each for each in self.runners if each.name == signature.toolchain)
        breaches = _breaches(runner, [scenario], True)[0] if signature.kind == "law" else []
        if breach := next((each for each in breaches if each.law == signature.cause), None):
            return law_evidence(signature, breach, runner.bench(programs=True))
        return super().evidence(scenario, signature)

    def _evidence_between(self, scenario: Scenario, signature: Signature) -> Evidence:
        """The test is that of the first toolchain."""
        first = self.runners[0]
        other = next(r for r in self.runners if both(first.name, r.name) == signature.toolchain)
        changed = DEVIATIONS.get(signature.cause) or self.rules.get(signature.cause)
        summary = f"They differ in {signature.cause}. {changed.summary if changed else ''}".strip()
        sides = [
            gather(signature._replace(known=None), *self._on_programs(scenario, runner), summary)
            for runner in (first, other)
        ]
        return sides[0]._replace(
            commands=[*sides[0].commands, *sides[1].commands],
            behaviors={
                r.name: s.behaviors[r.name] for r, s in zip((first, other), sides, strict=True)
            },
        )


def succeeds(candidate: Candidate[Scenario]) -> bool:
    """Whether it should, on every toolchain."""
    printouts: list[Printout] = candidate.expected[1]
    return not candidate.rationed and all(ending == "ok" for ending, _, _ in printouts)


def invocation_of(scenario: Scenario) -> Invocation:
    files = tuple(zip(scenario.names, map(text_of, scenario.modules), strict=False))
    return Invocation("opt" if scenario.kind == "verify" else "llvm-link", files)


def _breaches(runner: Runner, scenarios: Sequence[Scenario], programs: bool) -> list[list[Breach]]:
    has_assembler = bool(scenarios and runner.toolchain.command_line("llvm-as"))
    run = runner.bench(programs=programs).run
    return check_laws(map(sources, scenarios), runner.dialect, run, has_assembler=has_assembler)


def _printout(prediction: Prediction[FlagFacts]) -> Printout:
    module, reports = prediction.facts.module, prediction.run.reports
    return (
        prediction.ending,
        as_ir(module) if module and prediction.ending == "ok" else "",
        "".join([f"{r.rule.severity}: {r.complaint.message}\n" for r in reports])
        if reports
        else "",
    )


def _is_exactly(expected: Printout, output: Output) -> bool:
    ending, stdout, stderr = output
    # Two lines name the module.
    named = _NAMING.match(stdout)
    if ending != expected[0] or (ending == "ok" and not named):
        return False
    printed = stdout[named.end() :] if named else stdout
    is_printed = printed == expected[1] or _BESIDE_THE_POINT.sub("", printed) == expected[1]
    return is_printed and (stderr == expected[2] or _tidied(stderr) == expected[2])


def _tidied(stderr: str) -> str:
    """Each message as the oracle gives it, without what the verifier prints below."""
    lines = filter(None, without_addresses(_PLACED.sub(r"\1", stderr)).split("\n"))
    return "".join(
        f"{line}\n" if line.startswith(("error: ", "warning: ")) else f"error: {line}\n"
        for line in lines
        if not SUBJECT.match(line)
    )
