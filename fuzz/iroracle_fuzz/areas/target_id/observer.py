"""No release merges target IDs, so a stock linker is given each ID as plain Error flags."""

from collections.abc import Iterable
from dataclasses import replace

from iroracle.flags.model import TARGET_ID_KEY, find
from iroracle.target_id.amdgpu import Question
from iroracle.target_id.rules import PROPOSAL
from iroracle_conformance.areas.flags.experiment import FLAGS
from iroracle_fuzz.areas.flags.scenario import Operands, Scenario, Sketch, case_of
from iroracle_fuzz.areas.flags.vocabulary import ERROR
from iroracle_fuzz.areas.target_id.scenario import id_of
from iroracle_fuzz.observing import Observer, Task
from iroracle_fuzz.runner import Runner
from iroracle_grammar.target_id import TargetId, parse_target_id


class LoweringObserver(Observer[Scenario | Question]):
    def task(self, scenario: Scenario | Question, runner: Runner) -> Task | None:
        """The lowered link must end as the proposal says, and give the merged ID's flags."""
        if isinstance(scenario, Question) or PROPOSAL in runner.dialect.proposals:
            return super().task(scenario, runner)
        ids = [id for id in map(id_of, scenario.modules) if id is not None]
        if len(ids) < len(scenario.modules):
            return None
        proposed = FLAGS.predict(case_of(scenario), runner.dialect.adding(PROPOSAL))
        case = case_of(_link(map(_lowered, ids)))
        built = FLAGS.predict(case, runner.dialect)
        built.run.rules = proposed.run.rules
        module = proposed.facts.module
        merged = find(module.flags or (), TARGET_ID_KEY) if module else None
        if not merged or proposed.outcome != "ok":
            return Task(case, replace(built, ending="error"))
        keys = [key for id in ids for _, key, _ in _lowered(id)]
        flags = sorted(_lowered(parse_target_id(str(merged.value))), key=lambda f: keys.index(f[1]))
        result = FLAGS.predict(case_of(_link([flags])), runner.dialect).facts.module
        return Task(case, replace(built, ending="ok", facts=built.facts._replace(module=result)))


def _lowered(id: TargetId) -> list[Operands]:
    """One Error flag for the triple and processor, and one for each feature."""
    settings = [("processor", id.processor)] * bool(id.processor)
    settings += [(f":{name}", sign) for name, sign in id.features]
    return [(ERROR, f'!"{key}"', f'!"{value}"') for key, value in settings]


def _link(modules: Iterable[list[Operands]]) -> Scenario:
    return Scenario("link", tuple(Sketch(tuple(flags)) for flags in modules))
