"""Takes modules through the toolchains, and finds where they conflict with the oracle."""

import re
from collections.abc import Iterable, Iterator, Sequence

from iroracle.prediction import Prediction
from iroracle.rule import AnyRule
from iroracle.types import PROPOSAL
from iroracle.types.prediction import TypeFacts
from iroracle.types.properties import FIRST_RELEASE
from iroracle.types.use_rules import is_not_inspected
from iroracle_conformance.areas.types import comparing
from iroracle_conformance.areas.types.experiment import Experiment, Observation, predict_case
from iroracle_conformance.areas.types.scripting import script
from iroracle_conformance.case import Case
from iroracle_conformance.lit.writing import single_file_test
from iroracle_conformance.results import Verdict
from iroracle_fuzz.area import Evidence, Signature
from iroracle_fuzz.areas.types.scenario import Scenario
from iroracle_fuzz.evidence import documented_case, summary_of
from iroracle_fuzz.observing import CaseObserver
from iroracle_fuzz.runner import PASSES_BACKEND, Runner
from iroracle_toolchains import embedded, libllvm_passes_backend
from iroracle_toolchains.toolchain import Invocation, Output

_SYNTAX_SINCE = {"poison": 12, "ptr": FIRST_RELEASE, "target(": FIRST_RELEASE}
_LITERAL_STRUCT = re.compile(r"(?<!type )(?<!type <)\{[ }]")
# The generator's structs, unlike its values, have names in upper case or digits.
_STRUCT_PARAMETER = re.compile(r"target\(.*%[A-Z0-9]")


class TypeObserver(CaseObserver[Scenario, Experiment, Prediction[TypeFacts]]):
    experiment, proposal = Experiment, PROPOSAL

    def task(
        self, case: Case, runner: Runner, experiment: Experiment
    ) -> Prediction[TypeFacts] | None:
        too_new = [word for word, since in _SYNTAX_SINCE.items() if runner.dialect.release < since]
        if any(word in text for word in too_new for _, text in case.inputs):
            return None
        if runner.library == embedded.NAME and _library_differs(case.inputs):
            return None
        built = predict_case(case, runner.dialect)
        return None if built.ending == "erratic" or experiment.obstacle(built) else built

    def reached(self, task: Prediction[TypeFacts]) -> Iterable[AnyRule]:
        return task.run.rules

    def crashes(self, task: Prediction[TypeFacts]) -> Iterable[str]:
        return (remark.why for remark in task.run.undefined)

    def conflicts(
        self, tasks: list[Prediction[TypeFacts]], runner: Runner, experiment: Experiment
    ) -> Iterator[list[Signature]]:
        observed = experiment.observe(tasks)
        return (self._signatures(*pair, runner) for pair in zip(tasks, observed, strict=True))

    def _signatures(
        self, built: Prediction[TypeFacts], actual: Observation, runner: Runner
    ) -> list[Signature]:
        judgement = comparing.compare(built, actual)
        if not self.counts(judgement):
            return []
        endings = {each.ending for each in (actual.output, actual.read_back) if each}
        kind = min(endings & {"crash", "timeout"}, default="mismatch")
        kind = "fixed" if judgement.verdict is Verdict.XPASS else kind
        if judgement.deviations:
            return [Signature(kind, runner.name, d.rules[0].id, d.id) for d in judgement.deviations]
        found = comparing.difference(built, actual)
        rule = min((each.rule.id for each in built.run.reports), default=built.facts.command)
        return [Signature(kind, runner.name, f"the {found.kind} ({rule})")] if found else []

    def gather(
        self, case: Case, task: Prediction[TypeFacts], signature: Signature, experiment: Experiment
    ) -> Evidence:
        (actual,) = experiment.observe([task])
        summary = summary_of(signature, comparing.compare(task, actual).reason)
        rules = sorted(rule.id for rule in task.documented.run.rules) or [is_not_inspected.id]
        documented = documented_case(case, summary, rules, experiment.dialect)
        behaviors = {
            "Expected": comparing.predicted_behavior(task.documented if signature.known else task),
            signature.toolchain: comparing.observed_behavior(actual),
        }
        test = single_file_test(summary, script(case, experiment.dialect))
        return Evidence(summary, *experiment.replay(task), behaviors, test, documented)

    def run(self, runner: Runner, programs: bool, batch: Sequence[Invocation]) -> list[Output]:
        """libLLVM runs passes in a backend of their own, and knows `-O2` by another name."""
        if programs or runner.library in (None, embedded.NAME):
            return runner.run(batch, programs=programs)
        alone = [each for each in batch if _needs_program(each)]
        passes = [each for each in batch if each.options and each not in alone]
        plain = [each for each in batch if not each.options and each not in alone]
        renamed = [each._replace(options=("-passes=default<O2>",)) for each in passes]
        outputs = [
            *runner.run(alone, programs=True),
            *runner.run(renamed, programs=False, backend=PASSES_BACKEND),
            *runner.run(plain, programs=False),
        ]
        by_invocation = dict(zip(map(id, [*alone, *passes, *plain]), outputs, strict=True))
        return [by_invocation[id(each)] for each in batch]


def _needs_program(invocation: Invocation) -> bool:
    cannot_optimise = bool(invocation.options) and libllvm_passes_backend.HOST is None
    return cannot_optimise or _library_differs(invocation.files)


def _library_differs(files: Sequence[tuple[str, str]]) -> bool:
    """llvm-link keeps its list of structs from module to module. The C API makes a new one from
    the result so far, so it lacks those of a replaced definition, and has the literal ones too."""
    texts = [text for _, text in files]
    forgets = any("define weak" in text for text in texts[:-2])
    return forgets or any(
        _STRUCT_PARAMETER.search(text) and any(map(_LITERAL_STRUCT.search, texts[:at]))
        for at, text in enumerate(texts)
    )
