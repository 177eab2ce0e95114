"""The catalogue as users meet it: its kinds, its overview, and the drafts of bug reports."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import llvm
from command_line import as_json, iroracle
from iroracle.catalogue import DEVIATIONS
from iroracle.dialect import Dialect
from iroracle.triage import KINDS
from iroracle_conformance.stated import assumed_dialect
from iroracle_conformance.suite import reproducer_of
from iroracle_reports import bug_report as drafting
from iroracle_reports.bug_report import bug_report

README = Path(__file__).parents[2] / "README.md"
NEWEST_INSTALLED = 22
# It takes a build with assertions to show these.
UNSEEN = {"malformed-operand-asserts", "size-is-taken-for-offset"}


def is_released(deviation):
    dialect = assumed_dialect(reproducer_of(deviation), Dialect())
    return dialect.has(deviation.proposal) and deviation.releases[0] <= NEWEST_INSTALLED


def test_a_symptom_has_a_cause_that_covers_its_releases():
    for each in DEVIATIONS.values():
        assert each.triage["kind"] in KINDS
        if "symptom_of" in each.triage:
            cause = DEVIATIONS[each.triage["symptom_of"]]
            assert "symptom_of" not in cause.triage
            assert set(each.releases) <= set(cause.releases), each.id
            assert list(KINDS).index(cause.triage["kind"]) <= list(KINDS).index(each.triage["kind"])


def test_the_worst_come_first_and_the_readme_counts_them():
    kinds = [each["kind"] for each in as_json("rules")["deviations"]]
    assert kinds == sorted(kinds, key=list(KINDS).index)
    names, counts = (
        re.search(rf"^\| {row} \|(.*)\|$", README.read_text(), re.MULTILINE)[1].split("|")
        for row in ("Kind", "Known deviations")
    )
    assert Counter(kinds) == {n.strip(): int(c) for n, c in zip(names, counts, strict=True)}


def test_the_overview_is_short_and_leads_on():
    lines = iroracle("rules").stdout.splitlines()
    assert len(lines) < 100
    assert any("wrong-code" in each and "interchange-keeps" in each for each in lines)
    everything = iroracle("rules", "--all").stdout
    assert all(id in everything for id in DEVIATIONS)


def test_an_id_that_was_merged_still_works():
    (found,) = as_json("rules", "min-reads-64-bits")["deviations"]
    assert (found["id"], found["aliases"]) == ("max-reads-64-bits", ["min-reads-64-bits"])
    draft = iroracle("rules", "min-reads-64-bits", "--bug-report").stdout
    assert "{i32 8," in draft
    assert "needs the id of a deviation" in iroracle("rules", "flags", "--bug-report").stderr
    wrong = iroracle("rules", "min-reads-64-bits", "--bug-report", "--llvm", 14)
    assert (wrong.returncode, "does not have" in wrong.stderr) == (2, True)


def command_of(draft):
    return re.search(r"^(`+)sh\n(.*?)\n\1$", draft, re.MULTILINE | re.DOTALL)[2]


def run(draft, release, folder):
    programs = Path(llvm.toolchain(release).location).resolve().parent
    environment = {"PATH": f"{programs}:{os.defpath}", "TMPDIR": str(folder)}
    # Naming the frames of a crash takes seconds.
    environment["LLVM_DISABLE_SYMBOLIZATION"] = "1"
    command = command_of(draft)
    assert not re.search(r"(^|\s)/(?!dev/null)\w", command)
    return subprocess.run(
        command, shell=True, capture_output=True, errors="replace", env=environment, check=False
    )


@pytest.mark.slow
@pytest.mark.parametrize("id", [id for id, each in DEVIATIONS.items() if is_released(each)])
def test_the_command_of_each_draft_shows_what_the_draft_says(id, tmp_path):
    deviation = DEVIATIONS[id]
    releases = [each for each in deviation.releases if each <= NEWEST_INSTALLED]
    llvm.toolchain(releases[-1])
    draft = bug_report(deviation, releases[-1:] if id in UNSEEN else releases)
    ran = re.search(r"## Actual, with LLVM (\d+)", draft)
    if not ran and deviation.reproducer.command == "target-id":
        llvm.missing(f"clang-offload-bundler-{releases[-1]}")
    assert bool(ran) != (id in UNSEEN)
    release = int(ran[1]) if ran else releases[-1]
    done = run(draft, release, tmp_path)
    actual = draft.partition("## Actual")[2]
    assert done.returncode not in (126, 127), done.stderr
    if "may crash" in draft or deviation.id in UNSEEN:
        return
    crashed = bool(re.search("Stack dump|LLVM ERROR", done.stderr)) or done.returncode > 127
    assert crashed == ("The tool crashes" in actual), done.stderr
    if "gives an error" in actual:
        assert done.returncode
    # The one that is not a program is shown in machine code, by the tests of its area.
    if deviation.triage["kind"] == "wrong-code" and id != "early-cse-keeps-fpmath":
        assert len(set(re.findall(r"^-?\d+$", done.stdout, re.MULTILINE))) == 2


def test_without_a_toolchain_a_draft_says_that_it_is_a_prediction(monkeypatch, tmp_path):
    assert "as predicted" in bug_report(DEVIATIONS["target-id-trailing-colon"], [22])
    monkeypatch.setattr(drafting, "_real_run", lambda *_: None)
    for id in ("opt-makes-illegal-alloca", "nameless-attribute-crashes"):
        draft = bug_report(DEVIATIONS[id], [22])
        assert "## Actual, as predicted" in draft
        assert "Stack dump" in run(draft, 22, tmp_path).stderr
    assert "clang-offload-bundler" in bug_report(DEVIATIONS["bundler-ignores-generic"], [22])
