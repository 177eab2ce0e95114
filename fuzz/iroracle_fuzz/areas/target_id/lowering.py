"""No release merges target IDs, so a stock linker is given each ID as plain Error flags."""

from collections.abc import Sequence
from dataclasses import replace

from iroracle.flags.model import TARGET_ID_KEY, FlagModule, find
from iroracle.flags.prediction import predict
from iroracle.target_id.rules import PROPOSAL
from iroracle_conformance.areas.flags.reading import observe
from iroracle_fuzz.area import Evidence, Signature, Trial
from iroracle_fuzz.areas.flags.evidence import Step, gather
from iroracle_fuzz.areas.flags.observer import Found
from iroracle_fuzz.areas.flags.scenario import Operands, Reader, Scenario, Sketch, sources
from iroracle_fuzz.areas.flags.vocabulary import ERROR
from iroracle_fuzz.areas.target_id.scenario import id_of
from iroracle_fuzz.runner import Runner, named
from iroracle_grammar.target_id import Feature, TargetId
from iroracle_toolchains.toolchain import Invocation, Output

_PROCESSOR = "processor"


def _lowered(ids: Sequence[TargetId]) -> Invocation:
    """One Error flag for the triple and processor, and one for each feature."""

    def flags(id: TargetId) -> tuple[Operands, ...]:
        settings = [(_PROCESSOR, id.processor)] * bool(id.processor)
        settings += [(f":{name}", sign) for name, sign in id.features]
        return tuple((ERROR, f'!"{key}"', f'!"{value}"') for key, value in settings)

    return Invocation(
        "llvm-link", sources(Scenario("link", tuple(Sketch(flags(id)) for id in ids)))
    )


def _raised(module: FlagModule) -> str:
    settings = {str(flag.key): str(flag.value) for flag in module.flags or ()}
    processor = settings.pop(_PROCESSOR, "")
    return str(TargetId(processor, tuple(Feature(k[1:], settings[k]) for k in sorted(settings))))


class LoweringObserver:
    def __init__(self, runners: Sequence[Runner]) -> None:
        self._runners = runners
        self._dialect = replace(runners[0].dialect, proposals=frozenset({PROPOSAL}))
        self._reader = Reader(self._dialect)

    def predict(self, scenario: Scenario) -> Trial[Scenario] | None:
        ids = [id for id in map(id_of, scenario.modules) if id is not None]
        if len(ids) < len(scenario.modules):
            return None
        prediction = predict("link", self._reader.modules(scenario), self._dialect)
        merged = prediction.facts.module and find(
            prediction.facts.module.flags or (), TARGET_ID_KEY
        )
        expected = str(merged.value) if merged and prediction.outcome == "ok" else "a conflict"
        return Trial(scenario, frozenset(prediction.run.rules), (_lowered(ids), expected))

    def check(self, trials: Sequence[Trial[Scenario]], *, programs: bool) -> Found:
        for runner in self._runners:
            outputs = runner.run([trial.expected[0] for trial in trials], programs=programs)
            for trial, output in zip(trials, outputs, strict=True):
                if self._merged(output) != trial.expected[1]:
                    cause = f"lowered IDs: {output.ending}"
                    yield Signature("mismatch", runner.name, cause), trial.scenario

    def _merged(self, output: Output) -> str:
        if output.ending == "error":
            return "a conflict"
        module = observe(output, self._dialect).module
        return _raised(module) if module else f"no result ({output.ending})"

    def evidence(self, scenario: Scenario, signature: Signature) -> Evidence:
        trial = self.predict(scenario)
        assert trial
        invocation, expected = trial.expected
        runner = named(self._runners, signature.toolchain)
        (output,) = runner.run([invocation], programs=True)
        ids = ", ".join(f"'{id_of(module)}'" for module in scenario.modules)
        summary = (
            f"The IDs {ids} give {expected}, but as Error flags they give {self._merged(output)}."
        )
        return gather(summary, [Step(runner, invocation, output)], documented=False)
