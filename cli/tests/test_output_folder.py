"""A run neither spoils nor loses the files of another."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

import llvm
from command_line import IRORACLE, iroracle
from iroracle_conformance.output_folder import set_aside
from processes import eventually


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out").mkdir()


def contents():
    return {path.name: path.read_text() for path in Path("out").glob("[!.]*")}


@pytest.mark.parametrize("words", [("conformance", "--junit", "out/junit.xml"), ("fuzz",)])
def test_a_run_that_cannot_start_leaves_the_last_under_other_names(words):
    names = ["results.jsonl", "report.html", *["junit.xml"] * ("--junit" in words)]
    for name in names:
        Path("out", name).write_text('{"type": "footer"}\n')
    for _ in range(2):
        assert iroracle(*words, "--toolchain", 97, "--out", "out").returncode == 2
        assert sorted(contents()) == sorted(f"{name}.previous" for name in names)
    assert "no results.jsonl" in iroracle("report", "out").stderr


def test_a_run_replaces_only_a_kept_run_that_got_as_far():
    kept = {}
    for last_line, suffix in (
        ('{"type": "footer", "counts": {"PASS": 1}}', "previous"),
        ('{"type": "case"}', "incomplete"),
        ('{"type": "ca', "incomplete"),
        ('{"type": "progress", "cases": 9}', "incomplete"),
        ('{"type": "progress", "cases": 0}', "empty"),
        ('{"type": "footer", "counts": {"PASS": 0, "UNSUPPORTED": 1}}', "empty"),
        ('{"type": "footer", "cases": 9}', "previous"),
    ):
        text = kept[f"results.jsonl.{suffix}"] = f"{{}}\n{last_line}\n"
        Path("out/results.jsonl").write_text(text)
        set_aside(Path("out/results.jsonl"), [])
        assert contents() == kept


def test_a_second_run_is_refused_and_an_interrupted_one_says_how_far_it_came(tmp_path, request):
    # A shell's background job ignores SIGINT. Children inherit that, but not a handler.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    hang = f"grep -qs 'i32 7, !\"k\", i32 7' m?.ll && touch {tmp_path}/hung && sleep 600"
    slow = llvm.wrapped(tmp_path, link=f'{hang}; exec "$REAL" "$@"')
    words = ["--filter", "pair/max+max/*", "--jobs", "1", "--timeout", "600", "--out", "out"]
    command = [*IRORACLE, "conformance", "--toolchain", slow, "--json", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as first:
        request.addfinalizer(first.kill)
        has_hung = eventually(Path("hung").exists, 60)
        others = [
            iroracle(each, "--toolchain", 97, "--out", "out") for each in ("conformance", "fuzz")
        ]
        first.send_signal(signal.SIGINT)
        answer = json.load(first.stdout)
    assert (has_hung, first.returncode) == (True, 130)
    for each in others:
        assert (each.returncode, "another run is using" in each.stderr) == (2, True)
    assert sorted(contents()) == ["report.html", "results.jsonl"]
    ran, suite = sum(answer["counts"].values()), answer["toolchains"][0]["suite_cases"]
    assert 0 < ran == suite - answer["not_run"] < 5
    assert f"ran {ran} of {suite:,} cases" in contents()["report.html"]
    assert "Incomplete" in contents()["report.html"]
