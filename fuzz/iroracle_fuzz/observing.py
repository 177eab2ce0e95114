"""Takes scenarios down the suite's path, and names each conflict that the judge finds."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, Generic, NamedTuple

from iroracle.prediction import Prediction
from iroracle.rule import AnyDeviation, rules_in
from iroracle_conformance.areas import experiment_for
from iroracle_conformance.batching import batch_key, batches, trials
from iroracle_conformance.case import Case
from iroracle_conformance.judge import Judgement, Trial, judge
from iroracle_conformance.results import Verdict
from iroracle_fuzz.area import HAZARD, Area, Candidate, Evidence, S, Signature, apart, cause_of
from iroracle_fuzz.evidence import gather
from iroracle_fuzz.runner import Runner
from iroracle_fuzz.waivers import Waiver
from iroracle_toolchains.bench import Bench, together
from iroracle_toolchains.toolchain import Invocation

Found = Iterator[tuple[Signature, S]]
_KINDS = {Verdict.PASS: HAZARD, Verdict.XPASS: "fixed"}


class Task(NamedTuple):
    """A scenario as one toolchain is asked it."""

    case: Case
    built: Prediction[Any]


class Observer(Generic[S]):
    waivers: Sequence[Waiver] = ()

    def __init__(self, area: Area[S], runners: Sequence[Runner], strict: bool) -> None:
        self.area = area
        self.runners = runners
        self.strict = strict
        self.rules = rules_in(runners[0].dialect)

    def task(self, scenario: S, runner: Runner) -> Task | None:
        """None if this toolchain cannot check the scenario."""
        case = self.area.case(scenario)
        if not self.area.suits(case, runner.dialect):
            return None
        planned = experiment_for(case).plan(case, runner.bench(programs=True))
        if isinstance(planned, str) or not self.is_worth_running(planned[1]):
            return None
        return Task(*planned)

    def is_worth_running(self, built: Prediction[Any]) -> bool:
        """A hang takes a whole time limit, and an erratic case mostly shows a known deviation."""
        fault = built.run.fault
        return not fault or not (fault.or_hangs or (built.ending == "erratic" and not self.strict))

    def predict(self, scenario: S) -> Candidate[S] | None:
        """None if nothing about the scenario can be checked on these toolchains."""
        tasks = {each: task for each in self.runners if (task := self.task(scenario, each))}
        ids = {id for task in tasks.values() for id in experiment_for(task.case).rules(*task)}
        # A crash costs as much as many other cases.
        undefined = (each.why for task in tasks.values() for each in task.built.run.undefined)
        reached = frozenset(map(self.rules.__getitem__, ids))
        return Candidate(scenario, reached, tasks, next(undefined, None)) if tasks else None

    def check(self, candidates: Sequence[Candidate[S]], *, programs: bool) -> Found[S]:
        """Run them, and give each conflict with its scenario."""
        for runner in self.runners:
            bench = runner.bench(programs=programs)
            for batch in apart([each for each in candidates if runner in each.expected]):
                tasks = [each.expected[runner] for each in batch]
                results = judged(tasks, bench, tells_known=self.strict)
                for candidate, result in zip(batch, results, strict=True):
                    found = self.conflicts(*result, runner, programs)
                    yield from ((signature, candidate.scenario) for signature in found)

    def conflicts(
        self, trial: Trial[Any, Any], judgement: Judgement, runner: Runner, programs: bool
    ) -> list[Signature]:
        """Where a library may not do as the programs do, they decide."""
        found = self._signatures(trial, judgement, runner)
        is_suspect = any(each.kind == "fixed" or not each.known for each in found)
        if not is_suspect or not self.is_in_doubt(trial.case, runner, programs):
            return found
        if _is_library_alone(trial.case, runner):
            return []
        (again,) = judged([Task(trial.case, trial.built)], runner.bench(programs=True))
        return self._signatures(*again, runner)

    def is_in_doubt(self, case: Case, runner: Runner, programs: bool) -> bool:
        is_library = _is_library_alone(case, runner) or (runner.library and not programs)
        return bool(is_library) and self.area.library_differs(case, runner.dialect)

    def _signatures(
        self, trial: Trial[Any, Any], judgement: Judgement, runner: Runner
    ) -> list[Signature]:
        """A known deviation is a conflict only in the strict view."""
        verdict, built, ending = judgement.verdict, trial.built, trial.actual.output.ending
        if verdict is Verdict.UNSUPPORTED or (verdict is Verdict.XFAIL and not self.strict):
            return []
        kind = _KINDS.get(verdict) or (ending if ending in ("crash", "timeout") else "mismatch")
        deviations = judgement.deviations
        # A tool that has read the wrong memory ends differently from run to run, and may hang.
        is_struck = verdict is Verdict.XFAIL or (built.ending, ending) == ("erratic", "timeout")
        if is_struck and built.run.fault and (struck := built.run.undefined_by):
            kind, deviations = "crash" if built.ending == "erratic" else kind, [struck]
        action = trial.experiment.action(trial.case, built)
        if deviations or not judgement.differences:
            causes = ((action if kind == HAZARD else self.cause(d), d.id) for d in deviations)
            return [Signature(kind, runner.name, cause, known) for cause, known in causes]
        return [Signature(kind, runner.name, cause_of(trial, judgement.differences[0]))]

    def named(self, signature: Signature, scenario: S) -> Signature:
        """The signature of a finding, which may say more now that the scenario is shrunk."""
        return signature

    def cause(self, deviation: AnyDeviation) -> str:
        return deviation.rules[0].id

    def evidence(self, scenario: S, signature: Signature) -> Evidence:
        """Run it once more on the real programs."""
        runner = next(each for each in self.runners if each.name == signature.toolchain)
        return gather(signature, *self._on_programs(scenario, runner))

    def _on_programs(self, scenario: S, runner: Runner) -> tuple[Trial[Any, Any], Judgement]:
        task = self.task(scenario, runner)
        assert task
        return judged([task], runner.bench(programs=True))[0]


def judged(
    tasks: Sequence[Task], bench: Bench, *, tells_known: bool = True
) -> list[tuple[Trial[Any, Any], Judgement]]:
    sharing = batches([batch_key(each.case) for each in tasks])
    ran = together((trials([tasks[at] for at in batch], bench) for batch in sharing), bench.run)
    by_position = dict(zip(chain(*sharing), chain(*ran), strict=True))
    in_order = [by_position[at] for at in range(len(tasks))]
    judging = (judge(trial, tells_known=tells_known) for trial in in_order)
    return list(zip(in_order, together(judging, bench.run), strict=True))


def _is_library_alone(case: Case, runner: Runner) -> bool:
    """The toolchain links this case through a library, so no program can confirm the result."""
    return runner.toolchain.route_for(Invocation("llvm-link", case.inputs)).is_library


def observer_for(area: Area[S], runners: Sequence[Runner], strict: bool) -> Observer[S]:
    return (area.observer or Observer)(area, runners, strict)
