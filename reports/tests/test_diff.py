import pytest

import llvm
from command_line import as_json, iroracle
from iroracle_reports.diff import Diff
from iroracle_reports.diff_pages import diff_page
from iroracle_reports.runs import runs_of
from runs import case, hostile_case, written

GLOBS = (
    "pair/min+min/*",
    "pair/error+error/*",
    "upgrade/arm/aarch64/branch-target-enforcement=*",
    "*/append-unique-loses-entries",
    "*/null-crashes-error-message",
    "*/jam-loses-remainder-followup",
)


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    out = tmp_path_factory.mktemp("diff")
    words = [word for each in GLOBS for word in ("--filter", each)]
    words += [w for each in (14, 15, 19, 22) for w in ("--toolchain", llvm.toolchain(each).name)]
    as_json("conformance", *words, "--out", out)
    return lambda old, new: ("diff", out, out, "--from", old, "--to", new)


def causes(answer, kind):
    return {group["cause"] for group in answer[kind]}


def test_14_to_15_brings_min_and_loses_entries(releases):
    answer = as_json(*releases(14, 15), status=1)
    assert "append-unique-loses-entries" in causes(answer, "regressions")
    assert "flags.merge.min" in causes(answer, "changed")
    assert "flags.merge.min (new in 15" in iroracle(*releases(14, 15)).stdout


def test_19_to_22_and_back(releases, tmp_path):
    answer = as_json(*releases(19, 22), status=1)
    broken = {"null-crashes-error-message", "jam-loses-remainder-followup"}
    assert causes(answer, "regressions") == broken
    (upgrade,) = answer["changed"]
    assert upgrade["cause"] == "flags.upgrade.arm-hardening"
    assert {each[side]["verdict"] for each in upgrade["cases"] for side in ("old", "new")} == {
        "PASS"
    }
    assert causes(answer, "wording") == {"flags.merge.error"}
    assert causes(as_json(*releases(22, 19)), "fixes") == broken
    assert "null-crashes-error-message (new in 20, 1 case)" in iroracle(*releases(19, 22)).stdout
    assert "null-crashes-error-message (only from 20," in iroracle(*releases(22, 19)).stdout
    for name, mark in (("a.md", "## Regressions"), ("a.html", "<h2>Regressions")):
        iroracle(*releases(19, 22), "-o", tmp_path / name)
        assert mark in (tmp_path / name).read_text()


def test_a_run_does_not_differ_from_itself(releases):
    assert not any(as_json(*releases(22, 22))["counts"].values())
    assert "with --to: it has 14, 15, 19, 22" in iroracle(*releases(22, 23)).stderr


def saying(stderr, verdict="PASS", outcome="ok"):
    return case(verdict, actual={"outcome": outcome, "ir": "", "stderr": stderr})


CONFLICT = "error: linking module flags 'k': IDs have conflicting "


def waived(ir=""):
    actual = {"outcome": "ok", "ir": ir, "stderr": ""}
    return case("XFAIL", waiver={"verdict": "FAIL", "reason": "ours"}, actual=actual)


NOT_RUN = {key: value for key, value in case("UNSUPPORTED").items() if key != "actual"}


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (case(), case("FAIL"), "regressions"),
        (NOT_RUN, case("CRASH"), "regressions"),
        (case("TIMEOUT"), case("XFAIL"), "fixes"),
        (case(), case("XFAIL"), "rejudged"),
        (case("FAIL"), waived(), "waived"),
        (case(), waived("other"), "waived"),
        (NOT_RUN, waived(), "waived"),
        (waived(), waived("other"), "waived"),
        (waived(), waived(), None),
        (waived("other"), case(), "fixes"),
        (waived("other"), case("FAIL"), "regressions"),
        (case(), NOT_RUN, "unchecked"),
        (case(), case(inputs=[{"name": "a", "text": ""}]), "unchecked"),
        (NOT_RUN, case(), "checked"),
        (saying(""), saying("warning: odd"), "changed"),
        (saying("warning: odd"), saying("warning: strange"), "wording"),
        (
            *(saying(CONFLICT + each, outcome="error") for each in ("values", "behaviors")),
            "changed",
        ),
        (*(saying(f"Stack dump: {n}", "CRASH", "crash") for n in (1, 2)), None),
    ],
)
def test_kinds_of_change(tmp_path, old, new, kind):
    diff = Diff(*runs_of([written(tmp_path / "old", old), written(tmp_path / "new", new)]))
    assert [each for each, number in diff.counts.items() if number] == [kind] * bool(kind)
    assert (diff.outcome == "regressed") == (kind == "regressions")


def test_one_case_is_singular(tmp_path):
    runs = runs_of([written(tmp_path / "old", case()), written(tmp_path / "new", case("FAIL"))])
    assert "Of 1 case that ran on both, 1 regresses, 0 are" in diff_page(Diff(*runs), "text")


def test_what_is_cut_off_or_has_nothing_in_common_is_no_pass(tmp_path):
    whole = written(tmp_path / "whole", case()).path
    cut = written(tmp_path / "cut", case(), ending="").path
    for pair in ((whole, cut), (cut, whole)):
        assert as_json("diff", *pair, status=1)["outcome"] == "incomplete"
    for format in ("text", "markdown", "html"):
        assert "Incomplete" in iroracle("diff", whole, cut, "--format", format).stdout
    other = written(tmp_path / "other", case(id="flags/b")).path
    assert as_json("diff", whole, other, status=2)["outcome"] == "unchecked"


def test_text_stays_text(tmp_path):
    new = hostile_case()
    new["actual"]["ir"] = "```\n# heading"
    diff = Diff(
        *runs_of([written(tmp_path / "a", hostile_case("PASS")), written(tmp_path / "b", new)])
    )
    assert "\x1b" not in diff_page(diff, "text")
    before, fenced, after = diff_page(diff, "markdown").split("````")
    assert "+ # heading" in fenced
    assert "<" not in (before + after).replace("\\<", "")
