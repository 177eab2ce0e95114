"""Loop campaigns on real opt, and on one with a fault."""

import subprocess
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

import llvm
from command_line import as_json
from iroracle_conformance.subject import examine
from iroracle_fuzz.areas.loops import AREA
from iroracle_fuzz.areas.loops.scenario import Hint, Level, Scenario
from iroracle_fuzz.observing import observer_for
from iroracle_fuzz.plan import Entrant
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Limits


def campaign(toolchain, out, *more, status=0):
    options = ["--area", "loops", "--toolchain", toolchain, "--seed", 1, "--jobs", 1]
    return as_json("fuzz", *options, "--out", out, *more, status=status)


@pytest.mark.slow
@pytest.mark.parametrize("release", [19, "llvmlite"])
def test_a_real_opt_leaves_nothing_unexplained(release, tmp_path):
    answer = campaign(llvm.toolchain(release).name, tmp_path, "--cases", 100)
    assert (answer["cases"], answer["unconfirmed"]) == (100, 0)
    assert all(each["kind"] == "hazard" and each["known"] for each in answer["findings"])
    assert answer["coverage"]["rules"]["loops.passes.keep-hints"]
    assert answer["coverage"]["rules"]["loops.unroll.followup-unrolled"]


def test_an_ignored_count_is_found_and_shrunk(tmp_path):
    body = 'sed -i s/llvm.loop.unroll.count/hidden/ nest.ll; exec "$REAL" "$@"'
    faulty = llvm.wrapped(tmp_path / "faulty", opt=body)
    finding = campaign(faulty, tmp_path / "out", "--cases", 8, status=1)["findings"][0]
    assert finding["known"] is None
    assert Path(finding["files"][0]).read_text().count('!"llvm.loop.unroll.count') == 1
    assert subprocess.run(finding["command"], shell=True, capture_output=True).returncode == 0
    case = Path(finding["case"])
    assert tomllib.loads(case.read_text())["command"] == "loops"
    for toolchain, status in ((faulty, 1), (22, 0)):
        options = ["--cases", case.parent, "--filter", "*/case", "--out", tmp_path / "again"]
        as_json("conformance", "--toolchain", toolchain, *options, status=status)


TAGGED = (Hint("unroll.count", (4,)), Hint("unroll.followup_all", (Hint("!all"),)))


@pytest.mark.parametrize(
    "edit",
    [
        's/"all"/"none"/',
        "s/(new.2 = mul .*), 3/\\1, 5/",
        's/^(![0-9]+ = distinct ..![0-9]+)/\\1, !{!"more"}/',
    ],
)
def test_the_lit_test_of_a_finding_fails_just_on_the_faulty_opt(edit, tmp_path):
    faulty = llvm.wrapped(tmp_path / "faulty", opt=f'"$REAL" "$@" | sed -E \'{edit}\'')
    scenario = Scenario(("unroll",), "plain", (Level(TAGGED),))
    entrant = Entrant.of(examine(find_toolchain(faulty)), Limits())
    with closing(entrant.runner(Limits())) as runner:
        observer = observer_for(AREA, [runner], False)
        ((signature, _),) = observer.check([observer.predict(scenario)], programs=True)
        text = observer.evidence(scenario, signature).lit_test
    assert not llvm.lit_passes(text, f"{faulty}/bin", tmp_path / "a")
    assert llvm.lit_passes(text, tmp_path / "none", tmp_path / "b")
