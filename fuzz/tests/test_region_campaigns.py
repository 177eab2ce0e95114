"""Campaigns on regions and on the `implements` attribute."""

import subprocess
from contextlib import closing
from pathlib import Path

import pytest

import iroracle
import llvm
from command_line import as_json
from iroracle_conformance.subject import examine
from iroracle_fuzz.area import all_areas
from iroracle_fuzz.areas.regions import AREA
from iroracle_fuzz.areas.regions.generator import generate
from iroracle_fuzz.areas.regions.scenario import Bundled
from iroracle_fuzz.observing import observer_for
from iroracle_fuzz.plan import Entrant, Plan
from iroracle_fuzz.steering import seeded
from iroracle_toolchains.toolchain import Limits


def campaign(area, toolchain, out, cases, status=0):
    options = [
        "--area",
        area,
        "--toolchain",
        toolchain,
        "--seed",
        10,
        "--jobs",
        1,
        "--cases",
        cases,
    ]
    return as_json("fuzz", *options, "--out", out, status=status)


def test_hazards_are_found_shrunk_and_fail_nothing(tmp_path):
    findings = campaign("regions", llvm.toolchain(22).name, tmp_path, 20)["findings"]
    assert {each["kind"] for each in findings} == {"hazard"}
    known = {each["known"] for each in findings}
    assert known >= {"jump-threading-duplicates-markers", "simplifycfg-fuses-regions"}
    for finding in findings:
        text = Path(finding["files"][0]).read_text()
        assert iroracle.find_regions(text).outcome == "ok"
        assert len(text.splitlines()) < 45
        after = subprocess.run(finding["command"], shell=True, capture_output=True, text=True)
        assert iroracle.find_regions(after.stdout).outcome == "error"


def test_hazards_are_not_sought_in_a_campaign_on_all_areas():
    def wants(areas, strict):
        return Plan.of([], Limits(), areas=areas, seed=1, strict=strict, cases=None).wants_hazards

    assert [wants([], False), wants([], True), wants(["regions"], False)] == [False, True, True]
    assert {"regions", "implements"} < set(all_areas())


def test_the_real_linker_and_the_resolved_programs_agree_with_the_oracle(tmp_path):
    answer = campaign("implements", llvm.toolchain(19).name, tmp_path, 80)
    assert [each for each in answer["findings"] if each["kind"] != "hazard"] == []
    assert {"implements.lost", "implements.renamed"} < set(answer["coverage"]["rules"])


def test_a_linker_that_loses_the_attribute_is_found_and_shrunk(tmp_path):
    faulty = llvm.wrapped(tmp_path / "faulty", link='"$REAL" "$@" | sed s/implements/other/')
    (finding,) = campaign("implements", faulty, tmp_path / "out", 8, status=1)["findings"]
    assert (finding["kind"], finding["known"]) == ("mismatch", None)
    assert "".join(Path(each).read_text() for each in finding["files"]).count("implements") == 1


@pytest.mark.parametrize("release", [14, 17, 22])
def test_each_verifier_agrees_with_the_rules_of_bundles(release):
    pick = seeded("bundles")
    scenarios = [each for each in map(generate, [pick] * 1500) if isinstance(each, Bundled)]
    entrant = Entrant.of(examine(llvm.toolchain(release)), Limits())
    with closing(entrant.runner(Limits())) as runner:
        observer = observer_for(AREA, [runner], False)
        trials = list(filter(None, map(observer.predict, scenarios)))
        assert len(trials) > 200
        assert list(observer.check(trials, programs=False)) == []
