import json
import os
import re
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

import llvm
from command_line import IRORACLE, as_json, iroracle
from faults import FAULTS
from iroracle.catalogue import DEVIATIONS
from iroracle_conformance.stored import read_results
from iroracle_reports.html import html_report
from iroracle_reports.junit import junit_report
from processes import eventually, is_running

FLAGS = ("fuzz", "--area", "flags", "--seed", "1")
# A strict campaign runs undefined behaviour, on which LLVM hangs with some heap layouts.
STRICT = (*FLAGS, "--toolchain", "22", "--strict", "--timeout", "3", "--cases", "6000")
SHORT = (*STRICT[:-1], "1200")
IMPATIENT = """
from iroracle_cli.__main__ import run
from iroracle_fuzz import executors
executors._SECONDS_FOR_WORKERS = 0
run()
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    llvm.toolchain(22)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    llvm.toolchain(22)
    return as_json(*STRICT, "--jobs", 2, "--out", tmp_path_factory.mktemp("strict"), status=1)


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    llvm.toolchain(22)
    return as_json(*SHORT, "--jobs", 2, "--out", tmp_path_factory.mktemp("short"), status=1)


def ids(answer):
    return [finding["id"] for finding in answer["findings"]]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["14", "22", "llvmlite"])
def test_as_built_a_real_toolchain_leaves_nothing_to_find(name):
    if name != "llvmlite":
        llvm.toolchain(name)
    areas = ("--area", "flags", "--area", "target-id")
    answer = as_json("fuzz", *areas, "--toolchain", name, "--cases", 7001, "--seed", 7)
    assert (answer["cases"], answer["findings"], answer["unconfirmed"]) == (7001, [], 0)
    assert answer["through_programs"] > 0
    assert {"flags.merge.max", "target-id.merge.sign"} <= set(answer["coverage"]["rules"])
    assert "No findings" in Path(answer["report"]).read_text()


@pytest.mark.no_cover
def test_strict_rediscovers_the_deviations_and_shrinks_them(strict):
    known = {finding["known"] for finding in strict["findings"]}
    assert len(known) >= 10
    assert known <= set(DEVIATIONS)
    assert known >= {"append-unique-loses-entries", "extreme-with-warning-crashes"}
    assert known >= {"min-ignores-flagless-module"}
    for finding in strict["findings"]:
        texts = [Path(each).read_text() for each in finding["files"] if re.search(r"/m\d", each)]
        assert len(texts) <= 3, finding
        assert len(re.findall(r"^!\d\d? = ", "".join(texts), re.MULTILINE)) <= 4, finding
        assert finding["known"] in Path(strict["report"]).read_text()


@pytest.mark.no_cover
def test_a_finding_can_be_pasted_run_by_lit_and_added_to_the_suite(strict):
    finding = next(f for f in strict["findings"] if f["cause"] == "append-unique-loses-entries")
    pasted = subprocess.run(finding["command"], shell=True, capture_output=True, text=True)
    assert "!llvm.module.flags" in pasted.stdout

    folder = Path(finding["case"]).parent.parent
    words = ("conformance", "--toolchain", 22, "--cases", folder, "--filter", "findings/*")
    counts = as_json(*words)["counts"]
    assert counts["XFAIL"] + counts["PASS"] == len(strict["findings"])
    assert counts["XFAIL"] >= 10

    # LLVM 19 has not got this defect yet, so there its test passes.
    finding = next(f for f in strict["findings"] if f["known"] == "null-crashes-error-message")
    text = Path(finding["lit_test"]).read_text()
    for release, passes in ((22, False), (19, True)):
        programs = Path(llvm.toolchain(release).location).resolve().parent
        assert llvm.lit_passes(text, programs, Path(f"lit-{release}")) == passes


@pytest.mark.no_cover
def test_the_number_of_jobs_changes_nothing(short):
    alone = as_json(*SHORT, "--jobs", 1, status=1)
    assert (ids(alone), alone["coverage"]) == (ids(short), short["coverage"])


def test_two_releases_differ():
    llvm.toolchain(14)
    answer = as_json(*FLAGS, "--toolchain", 14, "--toolchain", 22, "--cases", 3000, status=1)
    assert {finding["kind"] for finding in answer["findings"]} == {"difference"}
    assert {finding["cause"] for finding in answer["findings"]} >= {
        "flags.verify.behavior-range",
        "flags.upgrade.pic-level",
        "append-unique-loses-entries",
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lost warning", "lax about duplicate keys"])
def test_a_faulty_toolchain_is_caught(name, tmp_path):
    faulty = llvm.wrapped(tmp_path, **FAULTS[name].bodies)
    answer = as_json(*FLAGS, "--toolchain", faulty, "--cases", 1600, status=1)
    unknown = [finding["cause"] for finding in answer["findings"] if finding["known"] is None]
    assert any(FAULTS[name].rule in cause for cause in unknown)


def test_a_hang_is_a_finding(tmp_path):
    hangs = llvm.wrapped(tmp_path, link='[ $# -gt 2 ] && sleep 600; exec "$REAL" "$@"')
    words = ("fuzz", "--area", "target-id", "--cases", 1, "--seed", 1, "--timeout", 0.5)
    (finding,) = as_json(*words, "--toolchain", hangs, status=1)["findings"]
    assert (finding["kind"], "timed out" in finding["summary"]) == ("timeout", True)


def test_a_crash_that_happens_once_keeps_its_input(tmp_path):
    crashed = tmp_path / "crashed"
    # No probe links three files.
    once = f'[ "$4" = m2.ll ] && mkdir {crashed} 2>&- && cp "$2" {crashed} && kill -SEGV $$'
    flaky = llvm.wrapped(tmp_path, link=f'{once}; exec "$REAL" "$@"')
    words = ("fuzz", "--area", "target-id", "--cases", 1, "--seed", 1, "--toolchain", flaky)
    done = iroracle(*words)
    (kept,) = Path("iroracle-out/fuzz/unconfirmed").resolve().iterdir()
    (fatal,) = crashed.iterdir()
    assert (done.returncode, (kept / fatal.name).read_text()) == (0, fatal.read_text())
    assert "llvm-link" in (kept / "run.sh").read_text()
    assert str(kept) in done.stderr
    assert str(kept) in Path("iroracle-out/fuzz/report.html").read_text()
    assert str(kept) in iroracle("fuzz", "--resume").stderr
    results = read_results(Path("iroracle-out/fuzz/results.jsonl"))
    (seen,) = results.of_type("progress")[-1]["sightings"]
    for kind, element in (("crash", "error"), ("mismatch", "skipped")):
        seen["kind"] = kind
        assert f"Unconfirmed {kind}" in html_report([results])
        (test,) = ElementTree.fromstring(junit_report([results])).iter("testcase")
        assert test.get("name").startswith(f"unconfirmed {kind}")
        assert str(kept) in test.find(element).text


def test_lowered_target_ids_catch_a_linker_that_ignores_conflicts(tmp_path):
    lax = llvm.wrapped(tmp_path, link='"$REAL" "$@" 2>&- || "$REAL" -S "$2"')
    words = ("fuzz", "--area", "target-id", "--cases", 24, "--seed", 1, "--toolchain", lax)
    (finding,) = as_json(*words, status=1)["findings"]
    assert "expected an error, but it succeeded" in finding["summary"]


def saved(out="iroracle-out/fuzz"):
    path = Path(out, "results.jsonl")
    return [each["id"] for each in read_results(path).of_type("finding")] if path.exists() else []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.no_cover
def test_an_interrupted_campaign_leaves_no_process_and_resumes(short, ending, request):
    # A shell's background job ignores SIGINT. Children inherit that, but not a handler.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    with subprocess.Popen(
        [*IRORACLE, *SHORT], start_new_session=True, stderr=subprocess.PIPE
    ) as ours:
        assert eventually(saved, 120)
        children = psutil.Process(ours.pid).children(recursive=True)
        (os.killpg if ending == signal.SIGINT else os.kill)(ours.pid, ending)
        assert b"Traceback" not in ours.stderr.read()
    assert eventually(lambda: not any(is_running(child.pid) for child in children))
    assert read_results(Path("iroracle-out/fuzz/results.jsonl")).footer is None
    resumed = as_json("fuzz", "--resume", status=1)
    assert (ids(resumed), resumed["cases"]) == (ids(short), 1200)


@pytest.mark.slow
def test_a_dead_worker_costs_nothing(short):
    with subprocess.Popen([*IRORACLE, *SHORT, "--json"], stdout=subprocess.PIPE) as ours:
        assert eventually(saved, 120)
        workers = psutil.Process(ours.pid).children()
        next(each for each in workers if "spawn_main" in " ".join(each.cmdline())).kill()
        assert ids(json.load(ours.stdout)) == ids(short)


@pytest.mark.slow
def test_a_disk_that_fills_up_loses_nothing(short):
    """A limit on the size of files stands in for it: the results outgrow it after some findings."""
    with subprocess.Popen([*IRORACLE, *SHORT], stderr=subprocess.PIPE, text=True) as ours:
        assert eventually(saved, 120)
        size = Path("iroracle-out/fuzz/results.jsonl").stat().st_size
        resource.prlimit(ours.pid, resource.RLIMIT_FSIZE, (size, size))
        assert "results.jsonl: File too large" in ours.stderr.read()
    assert ours.returncode == 2
    assert saved() == ids(short)[: len(saved())] != []
    assert ids(as_json("fuzz", "--resume", status=1)) == ids(short)


@pytest.mark.slow
def test_a_campaign_survives_no_workers_a_lost_worker_and_a_lost_scheduler(short):
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:

        def start(program, *words):
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *local, *words]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        described = Path("scheduler.json")
        assert eventually(lambda: described.exists() and described.read_text().endswith("}"), 60)
        address = json.loads(described.read_text())["address"]
        idle = subprocess.run(
            [sys.executable, "-c", IMPATIENT, *SHORT, "--scheduler", address],
            capture_output=True,
            text=True,
        )
        assert (idle.returncode, "has had no workers" in idle.stderr) == (2, True), idle.stderr
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        words = [*IRORACLE, "fuzz", "--resume", "--scheduler", address, "--jobs", "2"]
        ours = stack.enter_context(subprocess.Popen(words, stderr=subprocess.PIPE, text=True))
        stack.callback(ours.kill)
        assert eventually(saved, 120)
        workers[0].kill()
        before = len(saved())
        assert eventually(lambda: len(saved()) > before + 1, 120)
        scheduler.kill()
        said = ours.stderr.read()
        assert (ours.wait(), "Traceback" in said) == (2, False), said
        assert f"lost the Dask scheduler at {address}" in said
    assert ids(as_json("fuzz", "--resume", status=1)) == ids(short)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--cases", 5, "--seconds", 5), "not both"),
        (("--seconds", "nan"), "'nan' is not a number"),
        (("--timeout", "NaN"), "'NaN' is not a number"),
        (("--resume",), "nothing to resume"),
        (("--toolchain", 97), "no LLVM 97"),
        (("--toolchain", 22, "--scheduler", "nonsense://127.0.0.1"), "no Dask scheduler"),
    ],
)
def test_bad_usage(words, cause):
    done = iroracle("fuzz", *words)
    assert done.returncode == 2
    assert cause in done.stderr


def test_resuming_with_other_settings_is_refused(short):
    done = iroracle("fuzz", "--resume", "--seed", 2, "--out", Path(short["results"]).parent)
    assert done.returncode == 2
    assert "begun with another --seed" in done.stderr
