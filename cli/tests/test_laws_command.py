"""`iroracle laws` on the stock behaviours and the target-ID proposal, against real llvm-link."""

import subprocess

import pytest

import llvm
from command_line import as_json, iroracle
from iroracle import verify
from iroracle.dialect import Dialect
from iroracle_fuzz.lawful import check_dialect

LAWS = ("order", "grouping", "own-copy", "valid-output")


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("laws")
    entries = as_json("laws", cwd=folder)["laws"]
    assert not list(folder.iterdir())
    return {(each["behavior"], each["law"]): each for each in entries}


def only(name, **dialect):
    return {each.law: each for each in check_dialect(Dialect(**dialect), [name])}


@pytest.mark.no_cover
def test_what_langref_promises_holds_and_what_it_gives_up_is_shown(stock):
    assert all(stock[name, law]["holds"] for name in ("Error", "Max", "Override") for law in LAWS)
    assert all(each["checked"] > 100 for each in stock.values() if each["holds"])
    for key in (("Warning", "order"), ("Append", "order"), ("Append", "own-copy")):
        assert (stock[key]["holds"], stock[key]["status"]) == (False, "by-design")
    assert len(stock["Warning", "order"]["counterexample"]) == 2
    assert stock["Warning+Max", "order"]["deviation"] == "warning-forgets-values"
    assert stock["Warning+Min", "valid-output"]["deviation"] == "min-takes-negative-warning"
    assert ("Max+Min", "order") not in stock


@pytest.mark.no_cover
def test_real_llvm_link_confirms_each_counterexample(stock, tmp_path):
    program = llvm.toolchain(22).command_line("llvm-link")[0]
    for entry in (each for each in stock.values() if not each["holds"]):
        for position, text in enumerate(entry["counterexample"]):
            (tmp_path / f"m{position}.ll").write_text(text)
        results = []
        for link in entry["links"]:
            words = [program, "-S", *link["inputs"]]
            done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
            (tmp_path / (link["output"] or "unused.ll")).write_text(done.stdout)
            assert done.returncode == (link["outcome"] == "error"), entry
            assert list(verify(done.stdout).flags) == link["flags"], entry
            results.append((done.returncode, {f.replace("distinct ", "") for f in link["flags"]}))
        is_invalid = entry["law"] == "valid-output" and "is broken" in done.stderr
        assert is_invalid or results[0] != results[-1], entry


def test_the_patch_of_merge_target_id_depends_on_order_and_its_prose_does_not():
    proposals = frozenset({"target-id"})
    patch = only("MergeTargetID", proposals=proposals)["order"]
    assert (patch.status, patch.deviation) == ("broken", "target-id-after-flagless-module")
    assert [each.outcome for each in patch.links] == ["error", "ok"]
    prose = only("MergeTargetID", proposals=proposals, strict=True)
    assert {each.status for each in prose.values()} == {"holds"}


def test_the_table_shows_what_is_given_up_only_if_asked():
    brief, whole = (iroracle("laws", "--behavior", "warning", *more) for more in ((), ["--all"]))
    assert (brief.returncode, whole.returncode) == (0, 0)
    assert "by design" in brief.stdout
    assert "--all shows those" in brief.stdout
    assert "llvm-link -S" not in brief.stdout
    assert "Warning, order (by design)" in whole.stdout
    assert "llvm-link -S m1.ll m0.ll" in whole.stdout


def test_a_behaviour_that_does_not_exist_is_refused():
    done = iroracle("laws", "--behavior", "Loudest")
    assert (done.returncode, "no behaviour or pair 'loudest'" in done.stderr) == (2, True)


def test_each_run_gives_the_same_answer():
    assert only("Warning+Min") == only("Warning+Min")
