"""Campaigns about types, on real tools and on one with a fault."""

import subprocess
import tomllib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import llvm
from command_line import as_json
from iroracle.types import tool_rules
from iroracle_conformance.case import generated
from iroracle_conformance.stored import read_results
from iroracle_conformance.subject import examine
from iroracle_fuzz.areas.types import AREA
from iroracle_fuzz.observing import observer_for
from iroracle_fuzz.plan import Entrant
from iroracle_fuzz.steering import seeded
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Invocation, Limits


def campaign(toolchain, out, *more, status=0):
    options = ["--area", "types", "--toolchain", toolchain, "--seed", 1, "--jobs", 1]
    return as_json("fuzz", *options, "--out", out, *more, status=status)


@pytest.mark.parametrize(("release", "count"), [(19, 300), (22, 400)])
def test_a_strict_search_meets_the_linker_defect_and_nothing_unexplained(release, count):
    entrant = Entrant.of(examine(find_toolchain(llvm.toolchain(release).name)), Limits())
    pick = seeded("1")
    with closing(entrant.runner(Limits())) as runner:
        observer = observer_for(AREA, [runner], True)
        trials = [observer.predict(AREA.generate(pick)) for _ in range(count)]
        found = observer.check(list(filter(None, trials)), programs=False)
        signatures = {signature for signature, _ in found}
    assert [each for each in signatures if not each.known or each.kind == "fixed"] == []
    assert "link-loses-remapped-target-type" in {each.known for each in signatures}


def test_a_verifier_that_takes_anything_is_found_and_shrunk(tmp_path):
    faulty = llvm.wrapped(tmp_path / "faulty", opt='"$REAL" "$@" || "$REAL" -S </dev/null')
    finding = campaign(faulty, tmp_path / "out", "--cases", 3, status=1)["findings"][0]
    assert finding["known"] is None
    assert Path(finding["files"][0]).read_text().count("@f") == 1
    assert subprocess.run(finding["command"], shell=True, capture_output=True).returncode == 0
    case = Path(finding["case"])
    assert tomllib.loads(case.read_text())["expect"]["outcome"] == "error"
    options = ["--cases", case.parent, "--filter", "*/case", "--out", tmp_path / "again"]
    as_json("conformance", "--toolchain", faulty, *options, status=1)


@pytest.mark.parametrize("name", [22, "llvmlite"])
def test_a_library_ends_as_opt_does_on_a_module_that_its_passes_broke(name):
    (text,) = tool_rules.retypes_alloca.reproducer.inputs
    toolchain = find_toolchain(name) if name == "llvmlite" else llvm.toolchain(name)
    optimising = Invocation("opt", (("a.ll", text),), ("-O2",))
    with closing(Entrant.of(examine(toolchain), Limits()).runner(Limits())) as runner:
        endings = [runner.run([optimising], programs=each)[0].ending for each in (False, True)]
    assert endings == ["crash", "crash"]


@pytest.mark.parametrize("earlier", ["{ i32 }", "[2 x { { i32 }, i8 }]"])
def test_a_crash_of_the_c_api_alone_is_no_conflict(earlier):
    function = "define void @{}({} %x) {{\n  ret void\n}}\n".format
    texts = function("f", earlier), "%S = type { i32 }\n" + function("g", 'target("t", %S)')
    link = Invocation("llvm-link", list(zip(("a.ll", "b.ll"), texts, strict=True)))
    with closing(Entrant.of(examine(llvm.toolchain(22)), Limits()).runner(Limits())) as runner:
        endings = [runner.run([link], programs=each)[0].ending for each in (False, True)]
        observer = observer_for(replace(AREA, case=lambda case: case), [runner], False)
        candidate = observer.predict(generated("types/given", "link", texts))
        assert list(observer.check([candidate], programs=False)) == []
    assert endings == ["crash", "ok"]


def test_llvmlite_is_spoken_of_only_where_it_runs(tmp_path):
    for name in (llvm.toolchain(22).name, "llvmlite"):
        results = Path(campaign(name, tmp_path / name, "--cases", 1)["results"])
        notes = read_results(results).header["notes"]
        assert any("llvmlite" in note for note in notes) == (name == "llvmlite")
