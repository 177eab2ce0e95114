"""What comes of a conflict: a smaller case, or inputs to keep if the programs do not repeat it."""

from itertools import islice

import pytest

import llvm
from iroracle_conformance.subject import examine
from iroracle_fuzz.area import Signature, all_areas
from iroracle_fuzz.areas.flags.scenario import Scenario, Sketch
from iroracle_fuzz.observing import observer_for
from iroracle_fuzz.plan import Entrant, Plan
from iroracle_fuzz.steering import seeded
from iroracle_fuzz.tasks import Conflict, investigate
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
