import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import llvm
from command_line import as_json, iroracle
from faults import FAULTS
from iroracle.dialect import Dialect
from iroracle.flags.examples import module
from iroracle_conformance.case import generated
from iroracle_conformance.lit.export import export
from iroracle_conformance.suite import all_cases, chosen


def verdicts(folder, programs=None):
    """What real lit says of each test."""
    programs = programs or Path(llvm.toolchain(22).location).resolve().parent
    given = (f"-Dbin={programs}", f"-Dfilecheck={llvm.program('FileCheck-22')}")
    output = folder.with_suffix(".json")
    done = subprocess.run([*llvm.LIT, *given, "-o", output, folder], capture_output=True, text=True)
    assert output.exists(), done.stderr
    tests = json.loads(output.read_text())["tests"]
    return {each["name"].partition(" :: ")[2].removesuffix(".test"): each["code"] for each in tests}


def test_deviations_are_xfail_and_all_else_passes(tmp_path):
    globs = ("--filter", "deviation/*", "--filter", "target-id/amdgpu/*")
    globs += ("--filter", "flags/debug-info/3/*")
    answer = as_json("lit", "export", "-o", tmp_path / "a suite", *globs)
    found = verdicts(tmp_path / "a suite")
    assert set(found.values()) == {"PASS", "XFAIL", "UNSUPPORTED"}
    assert found["flags/deviation/append-unique-loses-entries"] == "XFAIL"
    assert len(found) == answer["tests"]
    assert "not empty" in iroracle("lit", "export", "-o", tmp_path / "a suite").stderr


@pytest.mark.slow
def test_a_chain_of_passes_may_combine_its_choices(tmp_path):
    export(chosen(all_cases(), areas=(), globs=["loops/chain/*"]), Dialect(), tmp_path / "suite")
    found = verdicts(tmp_path / "suite")
    assert found["loops/chain/both-declined"] == "PASS"
    assert set(found.values()) <= {"PASS", "XFAIL", "UNSUPPORTED"}


@pytest.mark.parametrize(
    ("fault", "id"),
    [
        ("max is min", "flags/pair/max+max/lower"),
        ("lost warning", "flags/pair/warning+warning/lower"),
        ("doubled warning", "flags/pair/warning+warning/lower"),
        ("wrong diagnostic", "flags/pair/error+max/lower"),
        ("crash", "flags/pair/error+max/lower"),
    ],
)
def test_a_faulty_toolchain_fails(tmp_path, fault, id):
    crash = {"link": '"$REAL" "$@"; echo Stack dump: >&2; exit 139'}
    faulty = llvm.wrapped(tmp_path, **(FAULTS[fault].bodies if fault in FAULTS else crash))
    export(chosen(all_cases(), areas=(), globs=[id]), Dialect(), tmp_path / "suite")
    # Some faults edit the inputs, so the sound toolchain goes first.
    assert verdicts(tmp_path / "suite") == {id: "PASS"}
    assert verdicts(tmp_path / "suite", f"{faulty}/bin") == {id: "FAIL"}


def test_a_case_cannot_add_directives_or_leave_the_folder(tmp_path):
    text = module('1, !"{{.*}} [[x]] RUN: false", !"%s {{{"')
    case = generated("flags/../../a b/$(x)", "link", [text], "flags.merge.union")
    case = replace(case, title="RUN: false\nXFAIL: *\nOUT: no END.")
    export([case], Dialect(), tmp_path / "suite")
    assert list(verdicts(tmp_path / "suite").values()) == ["PASS"]
