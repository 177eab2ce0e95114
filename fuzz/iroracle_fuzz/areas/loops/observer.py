"""Takes nests through the toolchains, and finds where they conflict with the oracle."""

from collections.abc import Iterable, Iterator

from iroracle.loops.pipeline_rules import same_result
from iroracle.loops.prediction import LoopFacts, predict
from iroracle.loops.setting import ONLY_WHEN_FORCED
from iroracle.loops.vocabulary import PROPOSAL
from iroracle.prediction import Prediction
from iroracle.rule import AnyRule
from iroracle_conformance.areas.loops import comparing
from iroracle_conformance.areas.loops.experiment import Experiment, read_case
from iroracle_conformance.areas.loops.reading import Observation
from iroracle_conformance.case import Case
from iroracle_conformance.results import Verdict
from iroracle_fuzz.area import KINDS, Evidence, Signature
from iroracle_fuzz.areas.loops.lit import lit_test
from iroracle_fuzz.areas.loops.scenario import Scenario
from iroracle_fuzz.evidence import documented_case, summary_of
from iroracle_fuzz.observing import CaseObserver
from iroracle_fuzz.runner import Runner


class LoopObserver(CaseObserver[Scenario, Experiment, Prediction[LoopFacts]]):
    experiment, proposal = Experiment, PROPOSAL

    def task(
        self, case: Case, runner: Runner, experiment: Experiment
    ) -> Prediction[LoopFacts] | None:
        loops = read_case(case.inputs[0], runner.dialect)
        is_forced = ONLY_WHEN_FORCED in (loops.setting.passes or ())
        if experiment.obstacle(loops) or (is_forced and PROPOSAL not in runner.dialect.proposals):
            return None
        built = predict(loops, runner.dialect)
        return built if self.strict or built.ending != "erratic" else None

    def reached(self, task: Prediction[LoopFacts]) -> Iterable[AnyRule]:
        return task.run.rules

    def crashes(self, task: Prediction[LoopFacts]) -> Iterable[str]:
        return (remark.why for remark in task.run.undefined)

    def conflicts(
        self, tasks: list[Prediction[LoopFacts]], runner: Runner, experiment: Experiment
    ) -> Iterator[list[Signature]]:
        observed = experiment.observe([each.facts.loops for each in tasks])
        return (self._signatures(*pair, runner) for pair in zip(tasks, observed, strict=True))

    def _signatures(
        self, built: Prediction[LoopFacts], actual: Observation, runner: Runner
    ) -> list[Signature]:
        # Which deviations it shows takes a prediction for each, and matters only when strict.
        if not self.strict and not comparing.closest(built, actual).differences:
            return []
        judgement, (_, differences) = comparing.compare(built, actual)
        if not self.counts(judgement):
            return []
        is_crash = judgement.verdict is Verdict.XFAIL and actual.output.ending == "crash"
        kind = "crash" if is_crash else KINDS[judgement.verdict]
        if judgement.deviations:
            return [Signature(kind, runner.name, d.rules[0].id, d.id) for d in judgement.deviations]
        passes = ", ".join(built.facts.loops.setting.passes or ("no pass",))
        cause = f"the {differences[0].kind}" + f" after {passes}" * (kind != "mismatch")
        return [Signature(kind, runner.name, cause)]

    def gather(
        self, case: Case, task: Prediction[LoopFacts], signature: Signature, experiment: Experiment
    ) -> Evidence:
        (actual,) = experiment.observe([task.facts.loops])
        judgement, (closest, _) = comparing.compare(task, actual)
        expected = closest.documented if signature.known else closest
        summary = summary_of(signature, judgement.reason)
        rules = sorted(rule.id for rule in expected.run.rules) or [same_result.id]
        documented = documented_case(case, summary, rules, experiment.dialect)
        behaviors = {
            "Expected": comparing.predicted_behavior(expected),
            signature.toolchain: comparing.observed_behavior(actual),
        }
        files, commands = experiment.replay(task.facts.loops, executes=actual.has_other_result)
        test = lit_test(
            documented, experiment.invocation(task.facts.loops).options, expected, actual
        )
        return Evidence(summary, files, commands, behaviors, test, documented)
