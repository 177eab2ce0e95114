"""A link of modules with target IDs, or a question for AMDGPU's tools."""

from collections.abc import Iterator

from iroracle import Source
from iroracle.flags.model import TARGET_ID_KEY
from iroracle.target_id.amdgpu import Question
from iroracle_conformance.case import Case, generated
from iroracle_fuzz.areas.flags import shrinking
from iroracle_fuzz.areas.flags.scenario import Scenario, Sketch, sources
from iroracle_fuzz.areas.flags.vocabulary import MIN
from iroracle_grammar.target_id import TargetId, parse_target_id

_KEY = f'!"{TARGET_ID_KEY}"'


def with_id(id: str, behavior: str = MIN) -> Sketch:
    return Sketch(((behavior, _KEY, f'!"{id}"'),))


def id_of(module: Sketch) -> TargetId | None:
    """None unless the module is one well-formed ID."""
    if not module.flags or module.flags[0][0] != MIN:
        return None
    id = parse_target_id(str(module.flags[0][2])[2:-1])
    is_sound = all(map(all, id.features)) and len(dict(id.features)) == len(id.features)
    return id if is_sound else None


def case(scenario: Scenario | Question) -> Case:
    if isinstance(scenario, Question):
        return generated("target-id/fuzz", "target-id", [Source("question.txt", f"{scenario}\n")])
    return generated("target-id/fuzz", "link", sources(scenario))


def size(scenario: Scenario | Question) -> int:
    return len(str(scenario)) if isinstance(scenario, Question) else shrinking.size(scenario)


def smaller(scenario: Scenario | Question) -> Iterator[Scenario | Question]:
    return (
        _smaller_questions(scenario) if isinstance(scenario, Question) else _smaller_links(scenario)
    )


def _smaller_links(scenario: Scenario) -> Iterator[Scenario]:
    modules = scenario.modules
    for position, module in enumerate(modules):
        before, after = modules[:position], modules[position + 1 :]
        if len(modules) > 2:
            yield Scenario("link", before + after)
        id = id_of(module) or TargetId("")
        for dropped in id.features:
            fewer = id._replace(features=tuple(each for each in id.features if each != dropped))
            yield Scenario("link", (*before, with_id(str(fewer)), *after))


def _smaller_questions(question: Question) -> Iterator[Question]:
    verb, ids = question
    for position, id in enumerate(ids):
        before, after = ids[:position], ids[position + 1 :]
        if len(ids) > 2:
            yield Question(verb, before + after)
        parts = id.split(":")
        for dropped in range(1, len(parts)):
            yield Question(
                verb, (*before, ":".join(parts[:dropped] + parts[dropped + 1 :]), *after)
            )
