"""Generated modules with attachments: the oracle against real verifiers, and shrinking."""

from collections import Counter
from contextlib import closing

import pytest

import iroracle
import llvm
from iroracle.attachments import tag_checks
from iroracle_conformance.subject import examine
from iroracle_fuzz.area import Area
from iroracle_fuzz.areas.attachments.verifying.generator import generate
from iroracle_fuzz.areas.attachments.verifying.scenario import Verified, size, smaller
from iroracle_fuzz.observing import observer_for
from iroracle_fuzz.plan import Entrant
from iroracle_fuzz.steering import seeded
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Limits

VERIFYING = Area(
    name="attachments",
    generate=generate,
    case=Verified.case,
    smaller=smaller,
    size=size,
    library_cases=1,
    program_cases=1,
)


def scenarios(count):
    pick = seeded("1")
    return [generate(pick) for _ in range(count)]


def agreement(release, count):
    """How often each outcome was predicted, and each conflict with the release's library."""
    entrant = Entrant.of(examine(find_toolchain(llvm.toolchain(release).name)), Limits())
    pick, outcomes, conflicts = seeded("1"), Counter(), []
    with closing(entrant.runner(Limits())) as runner:
        observer = observer_for(VERIFYING, [runner], False)
        while outcomes.total() < count:
            batch = list(filter(None, (observer.predict(generate(pick)) for _ in range(400))))
            outcomes.update(each.expected[runner].built.outcome for each in batch)
            conflicts += observer.check(batch, programs=False)
    return outcomes, conflicts


@pytest.mark.parametrize("release", [16, 19, 22])
@pytest.mark.parametrize("count", [300, pytest.param(20_000, marks=pytest.mark.slow)])
def test_the_oracle_agrees_with_the_verifier(release, count):
    outcomes, conflicts = agreement(release, count)
    assert conflicts == []
    assert min(outcomes["ok"], outcomes["error"]) > count / 3


def test_shortcuts_along_a_path_change_no_answer(monkeypatch):
    texts = [each.modules[0].text() for each in scenarios(1000)]

    def answers():
        return [iroracle.verify(each).diagnostics for each in texts if "tbaa !" in each]

    step_by_step = answers()
    monkeypatch.setattr(tag_checks, "LONG_PATH", 0)
    assert answers() == step_by_step


def test_a_refused_module_shrinks_to_one_small_fault():
    def is_refused(scenario):
        return iroracle.verify(scenario.modules[0].text()).outcome == "error"

    scenario = max(
        filter(is_refused, (e for e in scenarios(40) if e.command == "verify")), key=size
    )
    while simpler := next(filter(is_refused, smaller(scenario)), None):
        assert size(simpler) < size(scenario)
        scenario = simpler
    (sketch,) = scenario.modules
    assert len(sketch.holders) + len(sketch.named) + len(sketch.profiles) == 1
    assert size(scenario) < 300
