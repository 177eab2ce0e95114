"""The report in headless Chromium."""

import re
import subprocess
from pathlib import Path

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
KEEPS_ENTRY = 's/!"a", !"a"}/!"a", !"a", !"b"}/'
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
    # This one keeps the entry that stock LLVM 22 loses.
    llvm.wrapped(folder / "mended", link=f'"$REAL" "$@" | sed \'{KEEPS_ENTRY}\'')
    globs = ("pair/ma*+m*", "pair/max+warning/*", "d80750/summary/*", LOSS)
    words = [word for each in globs for word in ("--filter", each)]
    words += [word for each in (14, 22, "fork") for word in ("--toolchain", each)]
    iroracle("conformance", *words, "--out", "suite", cwd=folder)
    iroracle("conformance", "--toolchain", "mended", "--filter", LOSS, "--out", "fixed", cwd=folder)
    words = ["--toolchain", 22, "--area", "flags", "--strict", "--seed", 1, "--cases", 60]
    iroracle("fuzz", *words, "--jobs", 1, "--out", "fuzz", cwd=folder)
    done = iroracle("report", "suite", "fixed", "fuzz", "-o", "all.html", cwd=folder)
    assert done.returncode == 0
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
    assert '!"k", i32 5}' in pasted(command)


def test_the_matrix_the_merge_table_and_the_timeline(visit, report):
    page = visit(report, "view=rules&q=flags.merge.max")
    row = page.locator('[data-rule="flags.merge.max"]')
    old, new, fork = (re.split("[ /]", each) for each in row.locator("td").all_inner_texts()[:3])
    assert [old[0], new[0], fork[0]] == ["✓", "✓", "✗"]
    assert new[1] == new[2] == fork[2]
    assert int(fork[1]) < int(fork[2])
    assert "LangRef.html" in row.get_by_role("link", name="source").get_attribute("href")
    expect(page.locator('[data-rule="flags.merge.append"]')).to_be_hidden()

    page.get_by_role("link", name="Merge table").click()
    for run, cells in (("14", ["larger", "error"]), ("fork", ["smaller ✗ FAIL"])):
        table = page.locator(".merge-table", has=page.locator("h3", has_text=run))
        expect(table).to_be_visible()
        assert (
            table.locator("tbody tr").nth(6).locator("a").all_inner_texts()[1:][: len(cells)]
            == cells
        )

    page = visit(report, "deviations")
    marks = page.locator('[data-deviation="append-unique-loses-entries"] td').all_inner_texts()
    assert marks[:12] == [*[""] * 4, *["○"] * 7, "●↑"]


def pasted(command, release=22):
    """What it prints in a shell that has only that release and the system's programs."""
    programs = Path(llvm.toolchain(release).location).resolve().parent
    environment = {"PATH": f"{programs}:/usr/bin:/bin"}
    done = subprocess.run(command, shell=True, capture_output=True, text=True, env=environment)
    assert done.returncode not in (126, 127), done.stderr
    return done.stdout + done.stderr


def test_the_summary_leads_from_an_area_to_a_defect_and_its_command(visit, report):
    page = visit(report)
    areas = page.locator(".areas", has=page.locator("summary", has_text="22"))
    flags = areas.locator("tr", has_text="flags")
    expect(flags).to_contain_text(re.compile(r"\d+ of \d+"))
    flags.get_by_role("link", name="append-unique-loses-entries").click()
    expect(page.locator("#subject")).to_contain_text("To reproduce it on 22")
    assert '!{!"a", !"a"}' in pasted(page.locator("#subject .command").first.inner_text())
    page.go_back()
    page.locator(".areas a.FAIL").first.click()
    assert "flags/pair/max+max/lower" in listed(page)


def test_a_diagnostic_finds_its_cases(visit, report):
    page = visit(report, "view=cases&q=IDs+have+conflicting+behaviors")
    assert "flags/pair/max+min/equal" in listed(page)
    assert "flags/pair/max+max/equal" not in listed(page)


def test_row_names_stay_in_view_on_a_phone(visit, report):
    page = visit(report, viewport={"width": 360, "height": 740})
    for view in ("Summary", "Rules", "Merge table", "Deviations", "Not checked"):
        page.locator("nav").get_by_role("link", name=view).click()
        table = page.locator("section.shown .scroll").first
        table.evaluate("each => each.scrollTo(9999, 0)")
        assert table.evaluate("each => each.scrollLeft") > 0
        name = table.locator("tbody th").first.bounding_box()
        assert 0 <= name["x"] < name["x"] + name["width"] < 220, view


def test_a_proposal_has_a_view(visit, report):
    page = visit(report, "proposal=target-id")
    shown = page.locator("#proposals article:visible")
    for text in ("target-id-trailing-colon", "repeat a feature", "is Min", "confirmed 0 of its 9"):
        expect(shown).to_contain_text(text)
    page.locator(".tabs").get_by_role("link", name="regions").click()
    expect(shown).to_contain_text("simplifycfg-fuses-regions")


def test_findings_have_links_coverage_and_a_command_for_any_machine(visit, report):
    campaign = read_results(report.parent / "fuzz/results.jsonl")
    finding = campaign.of_type("finding")[-1]
    page = visit(report, f"finding={finding['id']}")
    command = page.locator("#fuzzing details[open] .command").inner_text()
    assert command == finding["portable_command"]
    assert not re.search(r"(^|\s)/\w", command)
    assert pasted(command)[:60] == pasted(finding["command"])[:60]
    page.get_by_role("link", name="table of rules").click()
    breaks = {each["id"]: each["rules"] for each in campaign.header["deviations"]}
    for rule in {id for each in campaign.of_type("finding") for id in breaks[each["known"]]}:
        assert int(page.locator(f'[data-rule="{rule}"] td').nth(4).inner_text()) > 0


def test_dark_print_and_no_script(visit, report):
    def background(page):
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    page = visit(report, "rules", color_scheme="dark", viewport={"width": 640, "height": 900})
    assert background(page) == "rgb(13, 17, 23)"
    page.emulate_media(media="print")
    assert background(page) == "rgb(255, 255, 255)"
    for view in ("rules", "summary", "merging", "deviations", "proposals", "fuzzing"):
        page.evaluate("view => location.hash = view", view)
        expect(page.locator("section:visible")).to_have_id(view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 640
    expect(page.locator("#fuzzing .command").last).to_be_visible()
    plain = visit(report, ready=False, java_script_enabled=False)
    for section in ("summary", "rules", "merging", "deviations", "unchecked", "fuzzing"):
        expect(plain.locator(f"#{section}")).to_be_visible()


def test_a_long_list_comes_in_pages_keeps_its_place_and_prints_whole(visit, tmp_path):
    results = written(tmp_path / "r", *(case(id=f"flags/{n}") for n in range(250)))
    (tmp_path / "r.html").write_text(html_report([results]))
    page = visit(tmp_path / "r.html")
    page.get_by_role("searchbox").fill("flags/")
    page.get_by_role("button", name="150 left").click()
    link = page.get_by_role("link", name="flags/170")
    link.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    link.click()
    expect(page.locator("#listing h2")).to_have_text("flags/170")
    page.go_back()
    expect(link).to_be_focused()
    assert (page.evaluate("scrollY"), len(listed(page))) == (top, 200)
    page.emulate_media(media="print")
    expect(page.locator("#listing li")).to_have_count(250)
    page.go_back()
    expect(page.locator("#summary")).to_be_visible()


def test_a_waived_case_reads_as_waived(visit, tmp_path):
    waived = case("XFAIL", waiver={"verdict": "FAIL", "reason": "ours"})
    (tmp_path / "r.html").write_text(html_report([written(tmp_path / "r", waived)]))
    page = visit(tmp_path / "r.html")
    expect(page.locator(".answer")).to_contain_text("22 has 1 waived case")
    expect(page.locator("#summary")).not_to_contain_text("conform")
    page.locator("#summary .areas a.WAIVED").click()
    expect(page.locator("#listing .verdict")).to_have_text("≠ WAIVED")


def test_hostile_text_stays_text(visit, tmp_path):
    results = written(tmp_path / "new", hostile_case())
    fields = dict.fromkeys(("id", "summary", "kind", "front_end", "upstream"), HOSTILE)
    known = results.header["deviations"]
    known += [known[0] | fields | {"symptom_of": None}, known[0] | fields | {"id": "b"}]
    known[-1] |= {"symptom_of": HOSTILE, "upstream": "javascript:document.title=1"}
    results.header["rules"][0]["proposal"] = HOSTILE
    (tmp_path / "report.html").write_text(html_report([results]))
    page = visit(tmp_path / "report.html")
    page.locator("#summary li a").last.click()
    expect(page.locator("#listing h2")).to_contain_text(SHOWN)
    assert page.locator("#listing").inner_text().count(SHOWN) >= 9
    page.get_by_role("searchbox").fill(HOSTILE[:30])
    expect(page.get_by_role("status")).to_have_text("1 case")

    card = visit(tmp_path / "report.html", "deviation=b")
    assert card.locator("#subject").inner_text().count(SHOWN[:50]) >= 6

    runs = runs_of([written(tmp_path / "old", hostile_case("PASS")), results])
    (tmp_path / "diff.html").write_text(diff_page(Diff(*runs), "html"))
    diff = visit(tmp_path / "diff.html", ready=False)
    assert diff.locator("main").inner_text().count(SHOWN) >= 7
    assert [each[-4:] for each in diff.locator("mark").all_inner_texts()] == ["PASS", "FAIL"]
    for each in (page, card, diff, visit(tmp_path / "report.html", "rule=<img src=x>&q=%ZZ")):
        assert each.title().startswith("iroracle")
        assert each.locator("img, a[href^='javascript']").count() == 0
