"""What comes of a conflict: a smaller case, or inputs to keep if the programs do not repeat it."""

from itertools import islice

import pytest

import llvm
from faults import FAULTS
from iroracle_conformance.subject import examine
from iroracle_fuzz.area import Signature, all_areas
from iroracle_fuzz.areas.flags.scenario import Scenario, Sketch, text_of
from iroracle_fuzz.observing import observer_for
from iroracle_fuzz.plan import Entrant, Plan, Shard
from iroracle_fuzz.steering import seeded
from iroracle_fuzz.tasks import _UNPACKED as UNPACKED
from iroracle_fuzz.tasks import Conflict, investigate, run_shard, shrunk
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Limits


@pytest.mark.parametrize("name", all_areas())
def test_a_conflict_that_is_not_repeated_has_inputs_and_commands(name):
    entrant = Entrant.of(examine(llvm.toolchain(22)), Limits())
    plan = Plan.of([entrant], Limits(), areas=[name], seed=1, strict=False, cases=None)
    area, pick, runner = all_areas()[name], seeded("1"), entrant.runner(Limits())
    scenarios = iter(lambda: area.generate(pick), None)
    for scenario in islice(filter(observer_for(area, [runner], False).predict, scenarios), 4):
        conflict = Conflict(name, Signature("timeout", entrant.name, "a slow machine"), scenario, 1)
        signature, evidence = investigate(plan, conflict, None)
        assert signature is None
        assert evidence.files
        assert evidence.commands


@pytest.mark.parametrize("name", all_areas())
def test_each_cut_makes_a_case_and_the_cuts_end_in_a_small_one(name):
    area, pick = all_areas()[name], seeded("1")
    before = [area.generate(pick) for _ in range(30)]
    assert all(area.case(cut).inputs for each in before for cut in area.smaller(each))
    after = [shrunk(area, each, lambda _: True, None) for each in before]
    assert sum(map(area.size, after)) < sum(map(area.size, before)) * 0.75


def test_a_conflict_in_a_pack_is_narrowed_to_one_case(tmp_path):
    faulty = llvm.wrapped(tmp_path, **FAULTS["max is min"].bodies)
    entrant = Entrant.of(examine(find_toolchain(faulty)), Limits())
    plan = Plan.of([entrant], Limits(), areas=["flags"], seed=1, strict=False, cases=None)
    alone, packed = (run_shard(plan, Shard(0, "flags", n), None) for n in (UNPACKED, UNPACKED + 40))
    assert packed.cases == alone.cases + 40
    assert sum(each.times for each in packed.conflicts) > sum(c.times for c in alone.conflicts)
    modules = [module for each in packed.conflicts for module in each.scenario.modules]
    assert not any('!"0.' in text_of(module) for module in modules)


def test_shrinking_a_defined_case_never_runs_an_undefined_one(tmp_path):
    """On an AppendUnique flag that holds no list, llvm-link crashes or hangs."""
    log = tmp_path / "linked"
    spy = llvm.wrapped(tmp_path, link=f'cat m*.ll >>{log}; exec "$REAL" "$@"')
    entrant = Entrant.of(examine(find_toolchain(spy)), Limits())
    plan = Plan.of([entrant], Limits(), areas=["flags"], seed=1, strict=True, cases=None)
    lists = ('!"a"', '!"a"', '!"b"'), ('!"c"', '!"d"')
    scenario = Scenario("link", tuple(Sketch((("i32 6", '!"k"', each),)) for each in lists))
    known = "append-unique-loses-entries"
    seen = Signature("mismatch", entrant.name, known, known)
    signature, evidence = investigate(plan, Conflict("flags", seen, scenario, 1), None)
    assert signature == seen
    assert not any('!"b"' in text for _, text in evidence.files)
    assert '!"k", !{' in log.read_text()
    assert '!"k", i32' not in log.read_text()
