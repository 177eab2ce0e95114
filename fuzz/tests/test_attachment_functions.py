"""Campaigns on functions and programs with attachments."""

from contextlib import closing
from pathlib import Path

import pytest

import llvm
from command_line import as_json
from iroracle_conformance.results import Verdict
from iroracle_conformance.subject import examine
from iroracle_fuzz.areas.attachments import AREA
from iroracle_fuzz.areas.attachments.merging.scenario import function, program, size, smaller
from iroracle_fuzz.observing import Observer, judged
from iroracle_fuzz.plan import Entrant
from iroracle_fuzz.steering import seeded
from iroracle_toolchains.toolchain import Limits


def judgements(release, scenarios):
    entrant = Entrant.of(examine(llvm.toolchain(release)), Limits())
    with closing(entrant.runner(Limits())) as runner:
        observer = Observer(AREA, [runner], False)
        tasks = [observer.task(each, runner) for each in scenarios]
        return judged(tasks, runner.bench(programs=False))


def campaign(toolchain, out, cases, *more, status):
    options = ("--area", "attachments", "--toolchain", toolchain, "--seed", 1, "--cases", cases)
    return as_json("fuzz", *options, *more, "--out", out, status=status)["findings"]


def test_generated_functions_are_valid_and_many_are_merged():
    pick = seeded("functions")
    found = [judgement for _, judgement in judgements(22, [function(pick) for _ in range(150)])]
    assert {each.verdict for each in found} <= {Verdict.PASS, Verdict.XFAIL, Verdict.UNSUPPORTED}
    assert sum(each.verdict is Verdict.PASS for each in found) > 40
    assert not [each.reason for each in found if "cannot be traced" in each.reason]


def test_programs_return_a_number_that_sound_passes_keep():
    pick = seeded("programs")
    results = set()
    for trial, judgement in judgements(22, [program(pick) for _ in range(25)]):
        before, after = trial.actual.facts.results
        assert before == after or judgement.verdict is Verdict.XFAIL, judgement.reason
        results.add(int(before))
    assert len(results) > 20


def test_every_cut_is_smaller_and_valid():
    pick = seeded("cuts")
    cuts = []
    for each in [*(function(pick) for _ in range(4)), program(pick)]:
        cuts += (made := list(smaller(each))[:12])
        assert all(size(cut) < size(each) for cut in made)
    assert {trial.actual.output.ending for trial, _ in judgements(22, cuts)} == {"ok"}


@pytest.mark.slow
def test_an_opt_that_adds_a_claim_is_found_and_shrunk(tmp_path):
    adding = '"$REAL" "$@" | sed "s/= atomicrmw.*align 4$/&, !noalias !{!{!\\"s\\"}}/"'
    wrapped = llvm.wrapped(
        tmp_path, opt=f'case "$*" in *-passes=f*) {adding};; *) exec "$REAL" "$@";; esac'
    )
    findings = campaign(wrapped, tmp_path / "out", 600, status=1)
    assert findings
    for each in findings:
        assert "adds !noalias on a atomicrmw" in each["cause"]
        assert Path(each["files"][0]).read_text().count("\n  ") < 12


@pytest.mark.slow
def test_a_strict_campaign_finds_defects_of_passes(tmp_path):
    known = {
        each["known"]
        for each in campaign(llvm.toolchain(16).name, tmp_path, 6000, "--strict", status=1)
    }
    assert "cse-keeps-poison-claims" in known
    assert None not in known
