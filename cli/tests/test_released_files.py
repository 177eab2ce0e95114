"""Files that release 0.1 wrote open, waive and resume. Only their paths were edited."""

import gzip
import shutil
from pathlib import Path

import pytest

import llvm
from command_line import as_json, iroracle
from faults import FAULTS
from iroracle_conformance.stored import read_results

RELEASED = Path(__file__).parent / "data/release-0.1"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unpacked(name):
    path = Path(name, "results.jsonl")
    path.parent.mkdir()
    path.write_bytes(gzip.decompress((RELEASED / f"{name}.jsonl.gz").read_bytes()))
    return read_results(path)


def test_results_open_and_claim_no_more_than_they_record():
    unpacked("suite")
    page = iroracle("report", "suite", "-o", "-").stdout
    assert "fork has 2 waived cases" in page
    assert "fork ran 5 cases (perhaps not the whole suite)" in page
    assert "not recorded" in page


def test_waivers_still_waive_and_nothing_differs_from_the_old_results():
    unpacked("suite")
    llvm.wrapped(Path("fork").resolve(), **FAULTS["max is min"].bodies)
    shutil.copy(RELEASED / "fork.toml", ".")
    words = ("--toolchain", "fork", "--filter", "pair/max+max/*", "--expectations", "fork.toml")
    answer = as_json("conformance", *words, "--out", "new")
    assert (answer["waived"], answer["stale"]) == (2, [])
    diff = as_json("diff", "suite", "new")
    assert (diff["compared"], diff["old"]["not_run"]) == (5, None)
    assert not any(diff["counts"].values())


def test_a_campaign_resumes_with_its_findings():
    saved = unpacked("campaign")
    # A campaign resumes only on the LLVM that it began on, and llvmlite's may be newer by now.
    began_on = saved.header["toolchains"][0]["version"]
    installed = llvm.toolchain("llvmlite").version
    saved.path.write_text(saved.path.read_text().replace(f'"{began_on}"', f'"{installed}"'))
    answer = as_json("fuzz", "--resume", "--cases", 21, "--jobs", 1, "--out", "campaign", status=1)
    (finding,) = saved.of_type("finding")
    assert (answer["cases"], answer["seed"]) == (21, 1)
    assert answer["findings"][0]["id"] == finding["id"]
    assert saved.of_type("progress")[0]["rules"].keys() <= answer["coverage"]["rules"].keys()
