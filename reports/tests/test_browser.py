"""The report in headless Chromium."""

import re
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

import llvm
from command_line import iroracle
from faults import FAULTS
from iroracle_conformance.stored import read_results
from iroracle_reports.diff import Diff
from iroracle_reports.diff_pages import diff_page
from iroracle_reports.html import html_report
from iroracle_reports.runs import runs_of
from runs import HOSTILE, SHOWN, case, hostile_case, written

LOSS = "flags/deviation/append-unique-loses-entries"
# The machine may be busy, and this is no test of speed.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = llvm.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """LLVM 14 and 22, a fork whose Max is Min, and a campaign."""
    folder = tmp_path_factory.mktemp("report")
    llvm.toolchain(14)
    llvm.wrapped(folder / "fork", **FAULTS["max is min"].bodies)
    globs = ("pair/ma*+m*", "pair/max+warning/*", "d80750/summary/*", LOSS)
    words = [word for each in globs for word in ("--filter", each)]
    words += [word for each in (14, 22, "fork") for word in ("--toolchain", each)]
    iroracle("conformance", *words, "--out", "suite", cwd=folder)
    words = ["--toolchain", 22, "--area", "flags", "--strict", "--seed", 1, "--cases", 60]
    iroracle("fuzz", *words, "--jobs", 1, "--out", "fuzz", cwd=folder)
    assert iroracle("report", "suite", "fuzz", "-o", "all.html", cwd=folder).returncode == 0
    return folder / "all.html"


@pytest.fixture
def visit(browser):
    """Every visit must leave the console empty and fetch nothing but the page."""
    trouble, contexts = [], []

    def visit(path, fragment="", *, ready=True, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda r: r.url.startswith(path.as_uri()) or trouble.append(r.url))
        page.goto(f"{path.as_uri()}#{fragment}")
        if ready:
            page.wait_for_selector("body.ready")
        return page

    yield visit
    for each in contexts:
        each.close()
    assert trouble == []


def listed(page):
    return page.locator("#listing li code:first-child").filter(has_text="/").all_inner_texts()


@pytest.mark.parametrize("width", [1280, 360])
def test_the_first_screen_says_who_fails_and_where(visit, report, width):
    page = visit(report, viewport={"width": width, "height": 740})
    expect(page.locator(".answer")).to_contain_text("Does not conform: fork.")
    expect(page.locator("#summary li").first).to_be_in_viewport()
    page.locator("#summary").get_by_role("link", name="flags.merge.max").click()
    expect(page.locator("#subject")).to_contain_text("Max: the")
    assert "flags/pair/max+max/lower" in listed(page)
    for view in page.locator("nav a").all():
        view.click()
        expect(view).to_have_attribute("aria-current", "page")
        expect(page.locator(".extent")).to_contain_text(re.compile(r"ran \d+ of \d,\d{3} cases"))
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_filters_and_search_by_keyboard(visit, report):
    page = visit(report)
    page.keyboard.press("/")
    page.keyboard.type('I64 "k" max+max')
    assert listed(page) == ["flags/pair/max+max/width"]
    page.get_by_role("button", name="Clear").press("Enter")
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.get_by_label("Verdict").select_option("FAIL")
    failing = listed(page)
    assert "flags/pair/max+max/higher" in failing
    assert "flags/pair/max+max/equal" not in failing
    page.reload()
    page.wait_for_selector("body.ready")
    assert listed(page) == failing
    page.get_by_label("Toolchain").select_option("22")
    expect(page.get_by_role("status")).to_have_text("No case matches")
    page.get_by_label("Verdict").select_option("")
    page.get_by_label("Area").select_option("target-id")
    assert {id.rpartition("/")[0] for id in listed(page)} == {"target-id/d80750/summary"}
    page.locator("#listing a").first.press("Enter")
    expect(page.locator("#listing")).to_contain_text("the target-id proposal is absent")
    page.go_back()
    expect(page.get_by_label("Area")).to_have_value("target-id")


def test_a_link_to_a_case_shows_both_results_and_a_command_that_runs(visit, report):
    link = "case=flags/pair/max%2Bmax/higher&on=fork"
    page = visit(report, link, permissions=["clipboard-read", "clipboard-write"])
    assert page.locator("#listing mark").all_inner_texts() == [
        '!0 = !{i32 7, !"k", i32 7}',
        '!0 = !{i32 7, !"k", i32 5}',
    ]
    expect(page.locator("#listing .string").first).to_have_text('!"k"')
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    command = page.evaluate("navigator.clipboard.readText()")
    pasted = subprocess.run(command, shell=True, capture_output=True, text=True, check=True)
    assert '!"k", i32 5}' in pasted.stdout


def test_the_matrix_the_merge_table_and_the_timeline(visit, report):
    page = visit(report, "view=rules&q=flags.merge.max")
    row = page.locator('[data-rule="flags.merge.max"]')
    assert [text[0] for text in row.locator("td").all_inner_texts()[:3]] == ["✓", "✓", "✗"]
    assert "LangRef.html" in row.get_by_role("link", name="source").get_attribute("href")
    expect(page.locator('[data-rule="flags.merge.append"]')).to_be_hidden()

    page.get_by_role("link", name="Merge table").click()
    for run, cells in (("14", ["larger", "error"]), ("fork", ["smaller ✗ FAIL"])):
        table = page.locator("table.merge", has=page.locator("caption", has_text=run))
        expect(table).to_be_visible()
        assert (
            table.locator("tbody tr").nth(6).locator("a").all_inner_texts()[1:][: len(cells)]
            == cells
        )

    page = visit(report, "deviations")
    marks = page.locator('[data-deviation="append-unique-loses-entries"] td').all_inner_texts()
    assert marks == [*[""] * 4, *["○"] * 7, "●"]


def test_findings_have_links_and_coverage(visit, report):
    finding = read_results(report.parent / "fuzz/results.jsonl").of_type("finding")[-1]
    page = visit(report, f"finding={finding['id']}")
    expect(page.locator("#fuzzing details[open] .command")).to_have_text(finding["command"])
    page.get_by_role("link", name="table of rules").click()
    assert int(page.locator('[data-rule="flags.merge.union"] td').nth(3).inner_text()) > 0


def test_dark_print_and_no_script(visit, report):
    def background(page):
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    page = visit(report, color_scheme="dark")
    assert background(page) == "rgb(13, 17, 23)"
    page.emulate_media(media="print")
    assert background(page) == "rgb(255, 255, 255)"
    for shown in (page, visit(report, ready=False, java_script_enabled=False)):
        for section in ("summary", "rules", "merging", "deviations", "unchecked", "fuzzing"):
            expect(shown.locator(f"#{section}")).to_be_visible()


def test_a_long_list_comes_in_pages(visit, tmp_path):
    results = written(tmp_path / "r", *(case(id=f"flags/{n}") for n in range(150)))
    (tmp_path / "r.html").write_text(html_report([results]))
    page = visit(tmp_path / "r.html", "cases")
    page.get_by_role("button", name="50 left").click()
    assert len(listed(page)) == 150


def test_a_waived_case_reads_as_waived(visit, tmp_path):
    waived = case("XFAIL", waiver={"verdict": "FAIL", "reason": "ours"})
    (tmp_path / "r.html").write_text(html_report([written(tmp_path / "r", waived)]))
    page = visit(tmp_path / "r.html")
    expect(page.locator(".answer")).to_contain_text("22 has 1 waived case")
    expect(page.locator("#summary")).not_to_contain_text("conform")
    page.locator("#summary a.WAIVED").click()
    expect(page.locator("#listing .verdict")).to_have_text("≠ WAIVED")


def test_hostile_text_stays_text(visit, tmp_path):
    results = written(tmp_path / "new", hostile_case())
    (tmp_path / "report.html").write_text(html_report([results]))
    page = visit(tmp_path / "report.html")
    page.locator("#summary li a").last.click()
    expect(page.locator("#listing h2")).to_contain_text(SHOWN)
    assert page.locator("#listing").inner_text().count(SHOWN) >= 9
    page.get_by_role("searchbox").fill(HOSTILE[:30])
    expect(page.get_by_role("status")).to_have_text("1 case")

    runs = runs_of([written(tmp_path / "old", hostile_case("PASS")), results])
    (tmp_path / "diff.html").write_text(diff_page(Diff(*runs), "html"))
    diff = visit(tmp_path / "diff.html", ready=False)
    assert diff.locator("main").inner_text().count(SHOWN) >= 7
    for each in (page, diff, visit(tmp_path / "report.html", "rule=<img src=x>&q=%ZZ")):
        assert each.title().startswith("iroracle")
        assert each.locator("img, a[href^='javascript']").count() == 0
