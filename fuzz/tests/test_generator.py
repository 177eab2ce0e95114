"""The campaign's own generators, driven by Hypothesis."""

import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st

import llvm
from iroracle.api import read_modules
from iroracle.catalogue import RULES
from iroracle.dialect import RELEASES, Dialect
from iroracle.flags.prediction import as_ir, predict, predict_in
from iroracle.recalling import RecallingRun
from iroracle_conformance.subject import examine
from iroracle_fuzz.area import all_areas
from iroracle_fuzz.areas.flags import AREA
from iroracle_fuzz.areas.flags.scenario import Reader, sources
from iroracle_fuzz.areas.flags.vocabulary import MAX
from iroracle_fuzz.observing import observer_for
from iroracle_fuzz.plan import Entrant
from iroracle_fuzz.steering import Steering, pairs_of, seeded
from iroracle_fuzz.tasks import shrunk
from iroracle_toolchains.toolchain import Limits


@st.composite
def scenarios(draw, area=AREA):
    return area.generate(lambda options: options[draw(st.integers(0, len(options) - 1))])


@pytest.fixture(scope="module")
def runner():
    made = Entrant.of(examine(llvm.toolchain(22)), Limits()).runner(Limits())
    yield made
    made.close()


@given(scenarios(), st.sampled_from(RELEASES))
def test_the_short_cut_reads_what_the_parser_reads(scenario, release):
    dialect = Dialect(release=release)
    quick, parsed = Reader(dialect).modules(scenario), read_modules(sources(scenario), dialect)
    assert [as_ir(each) for each in quick] == [as_ir(each) for each in parsed]
    assert [each[4:6] for each in quick] == [each[4:6] for each in parsed]


@pytest.mark.parametrize("dialect", [Dialect(release=14), Dialect(), Dialect(strict=True)])
def test_a_run_that_recalls_its_steps_comes_to_what_a_plain_one_does(dialect):
    def seen(prediction):
        run, module = prediction.run, prediction.facts.module
        said = [(rule, complaint.message, place.file) for rule, complaint, place, _ in run.reports]
        remarks = [each[:2] for each in run.undefined + run.unspecified]
        return prediction.ending, module and as_ir(module), said, remarks, run.rules, run.deviations

    pick, reader, memory = seeded("recall"), Reader(dialect), {}
    for first in (AREA.generate(pick) for _ in range(1500)):
        for scenario in (first, *AREA.relatives(pick, first)):
            question = scenario.command, reader.modules(scenario)
            recalled = predict_in(RecallingRun(dialect, memory), *question)
            assert seen(recalled) == seen(predict(*question, dialect))


@pytest.mark.parametrize("name", ["flags", "target-id"])
@given(data=st.data())
def test_real_llvm_agrees_with_the_oracle(name, runner, data):
    area = all_areas()[name]
    observer = observer_for(area, [runner], False)
    trial = observer.predict(data.draw(scenarios(area)))
    assert list(observer.check([trial] if trial else [], programs=False)) == []


@given(scenarios())
def test_shrinking_leaves_only_what_is_needed(scenario):
    def has_max(candidate):
        return any(
            flag[:1] == (MAX,) for module in candidate.modules for flag in module.flags or ()
        )

    if has_max(scenario):
        (module,) = shrunk(AREA, scenario, has_max, None).modules
        assert (len(module.flags), any(module[1:])) == (1, False)


def reached(runner, area, shards):
    observer = observer_for(area, [runner], False)
    steered = (Steering(area, observer, seeded(str(n))).candidates(3000) for n in range(shards))
    return [trial.reached for trials in steered for trial in trials]


def test_every_rule_that_a_release_has_is_reached(runner):
    hit = {rule.id for rules in reached(runner, AREA, 5) for rule in rules}
    # LLVM lacks these, so as built they never speak.
    lacking = "link.inputs merge.extreme-of-all merge.objc-gc merge.objc-gc-only"
    lacking += " merge.override-anywhere upgrade.keeps-override upgrade.keeps-valid"
    own = {id for id, rule in RULES.items() if rule.applies_to(runner.dialect)}
    assert {id for id in own if id.startswith("flags.")} - hit == {
        f"flags.{each}" for each in lacking.split()
    }


def test_steering_reaches_more_pairs(runner):
    unsteered = dataclasses.replace(AREA, splice=None)
    assert len(pairs_of(reached(runner, AREA, 2))) > 1.2 * len(
        pairs_of(reached(runner, unsteered, 2))
    )
