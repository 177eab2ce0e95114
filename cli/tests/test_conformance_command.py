import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

import llvm
from command_line import as_json, iroracle
from faults import FAULTS
from iroracle_conformance.stored import read_results
from iroracle_conformance.suite import all_cases

MAX = ("--filter", "flags/langref/max")
LOSS = ("--filter", "*/append-unique-loses-entries")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.no_cover
def test_without_llvm_the_suite_runs_on_llvmlite():
    answer = as_json("conformance", "--filter", "flags/langref/*", env={"PATH": ""})
    results = read_results(Path(answer["results"]))
    assert answer["toolchains"][0]["name"] == "llvmlite"
    assert answer["counts"]["PASS"] > 40
    assert answer["counts"]["XPASS"] == 0
    assert answer["counts"] == results.footer["counts"]
    assert sum(answer["counts"].values()) == len(results.records)
    page = Path(answer["report"]).read_text()
    ran = len(results.records)
    assert f"conforms in {ran:,} of {ran + answer['not_run']:,} cases" in page
    assert "Note on llvmlite: llvmlite hides link warnings" in page


def test_strict_fails_and_names_the_deviation():
    assert iroracle("conformance", "--toolchain", "llvmlite", *LOSS).returncode == 0
    strict = iroracle("conformance", "--toolchain", "llvmlite", "--strict", *LOSS)
    assert strict.returncode == 1
    assert "append-unique-loses-entries" in strict.stdout


def test_hazards_are_counted_in_one_line_and_fail_nothing():
    name = llvm.toolchain(22).name
    done = iroracle(
        "conformance", "--toolchain", name, "--filter", "regions/guard/simplifycfg/both"
    )
    assert done.returncode == 0
    assert "1 PASS; 1 of the PASS show a hazard" in done.stdout


def test_one_faulty_toolchain_among_several_fails_the_run(tmp_path):
    faulty = llvm.wrapped(tmp_path, **FAULTS["max is min"].bodies)
    words = ("conformance", "--toolchain", 22, "--toolchain", faulty, *MAX)
    answer = as_json(*words, status=1)
    counts = [each["counts"] for each in answer["toolchains"]]
    assert [(each["PASS"], each["FAIL"]) for each in counts] == [(1, 0), (0, 1)]
    suite = sum(22 in case.releases for case in all_cases())
    assert [each["not_run"] for each in answer["toolchains"]] == [suite - 1] * 2
    assert answer["not_run"] == 2 * (suite - 1)
    said = iroracle(*words).stdout
    assert "FAIL flags/langref/max [flags.merge.max]" in said
    assert f"1 of {suite:,} cases: 1 PASS" in said


def test_odd_and_newer_versions(tmp_path):
    real = llvm.toolchain(22).location
    for version, more, status, said in (
        ("Acme 3", (), 2, "give --llvm"),
        ("Acme 3", ("--llvm", 22), 0, ""),
        ("LLVM version 25.0.0git", (), 0, "held to the rules of 24"),
    ):
        text = f'[ "$1" = --version ] && {{ echo {version}; exit; }}\nexec {real} "$@"'
        llvm.script(tmp_path / "llvm-link", text)
        done = iroracle("conformance", "--toolchain", tmp_path, *MAX, *more)
        assert done.returncode == status
        assert said in done.stderr


@pytest.mark.parametrize("words", [("--filter", "nothing"), ("--filter", "d80750/*")])
def test_checking_nothing_is_an_error(words):
    done = iroracle("conformance", "--toolchain", "llvmlite", *words)
    assert done.returncode == 2
    assert "nothing was checked" in done.stderr


def test_cases_of_your_own():
    Path("mine").mkdir()
    shutil.copy(files("iroracle_conformance.areas.flags") / "cases/langref/max.toml", "mine")
    text = Path("mine/max.toml").read_text()
    Path("mine/wrong.toml").write_text(text.replace("i32 5}']", "i32 2}']"))
    words = ("conformance", "--toolchain", "llvmlite", "--cases", "mine", "--filter", "mine/*")
    done = iroracle(*words)
    assert "FAIL flags/mine/wrong" in done.stdout
    assert "1 PASS, 1 FAIL" in done.stdout
    Path("mine/wrong.toml").write_text(text.replace("!{!0}", "!{!4}"))
    assert "flags/mine/wrong: m0.ll:1: use of undefined metadata" in iroracle(*words).stderr


def as_pytest(*words):
    command = [sys.executable, "-m", "pytest", "-p", "iroracle_cli.pytest_plugin", "-q", *words]
    return subprocess.run([*command, "--toolchain", "llvmlite"], capture_output=True, text=True)


def test_the_suite_as_pytest_items():
    words = (*MAX, *LOSS, "--filter", "*/warning-disagrees", "--out", "out")
    done = as_pytest(*words)
    assert done.returncode == 0, done.stdout
    assert "1 passed, 1 skipped, 1 xfailed" in done.stdout
    assert len(read_results(Path("out/results.jsonl")).records) == 3
    assert Path("out/report.html").exists()
    assert not re.search(r"^[.sx]+ ", done.stdout, re.MULTILINE)
    assert "note: llvmlite hides link warnings" in done.stdout
    chosen = as_pytest(*words, "--strict", "-k", "loses").stdout
    assert "1 failed, 2 deselected" in chosen
    assert re.search(r" 1 of \d,\d{3} cases: 1 XFAIL", chosen)
    assert "nothing was checked" in as_pytest("--filter", "d80750/*").stderr
