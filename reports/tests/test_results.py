"""Reading results, and the answer that each report gives for them."""

import json
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

from command_line import iroracle
from iroracle import InputError
from iroracle_conformance.stored import read_results, schema
from iroracle_fuzz.findings import portable_command
from iroracle_fuzz.state import State
from iroracle_reports.html import html_report
from iroracle_reports.junit import junit_report
from runs import FOOTER, SHOWN, case, hostile_case, written

# Written by real runs of the release that brought each format. Never make them again.
SAMPLES = Path(__file__).parent / "data"
CUTS = ["", '{"type": "ca', '{"type": "footer", "counts": {"PASS": 2}}\n']


@pytest.mark.parametrize(
    ("verdict", "strict", "answer", "element"),
    [
        ("PASS", False, "22 conforms.", None),
        ("XPASS", False, "What is unexpected", None),
        ("XFAIL", False, "22 conforms, apart from known deviations", "skipped"),
        ("XFAIL", True, "Does not conform", "failure"),
        ("CRASH", False, "1 of the 1 case checked fails.", "error"),
        ("UNSUPPORTED", False, "Nothing was checked", "error"),
    ],
)
def test_the_answer(tmp_path, verdict, strict, answer, element):
    results = [written(tmp_path / "r", case(verdict), strict=strict)]
    assert answer in html_report(results)
    first = ElementTree.fromstring(junit_report(results)).find("testsuite/testcase")
    assert next((each.tag for each in first), None) == element


def test_each_toolchain_has_its_own_count_of_what_ran(tmp_path):
    files = [
        written(tmp_path / "a", case(toolchain="a"), not_run=5148),
        written(tmp_path / "b", case(toolchain="b"), case(toolchain="b", id="b"), not_run=1),
    ]
    assert "a, b conform in 1 of 5,149 cases on a; 2 of 3 cases on b." in html_report(files)
    assert 'name="ran" value="1 of 5,149 cases"' in junit_report(files)


@pytest.mark.parametrize("ending", CUTS)
def test_a_run_that_was_cut_off_is_no_pass(tmp_path, ending):
    files = [written(tmp_path / "whole", case()), written(tmp_path / "cut", case(), ending=ending)]
    page = html_report(files)
    assert "Incomplete" in page
    assert 'class="answer PASS"' not in page
    suites = ElementTree.fromstring(junit_report(files))
    assert [each.get("errors") for each in suites] == ["0", "1"]


def test_text_stays_text_in_xml(tmp_path):
    xml = junit_report([written(tmp_path / "r", hostile_case(), hostile_case("XFAIL"))])
    failed, _ = ElementTree.fromstring(xml.encode()).iter("testcase")
    assert failed.get("name").startswith(SHOWN)
    assert failed.find("failure").text.count(SHOWN) == 5


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: "", "no header"),
        (lambda text: "hello\n", "not a line of JSON"),
        (lambda text: "[1]\n", "no header"),
        (lambda text: text.replace('"format": 1', '"format": 9'), "newer"),
        (lambda text: text.replace('"PASS"', '"GOOD"'), ":2: the case.verdict must be one of"),
        (lambda text: text.replace('"toolchain": "22"', '"toolchain": "x"'), "no toolchain 'x'"),
        (lambda text: text + text, ":4: this line is not of the same run"),
    ],
)
def test_other_files_are_refused(tmp_path, edit, cause):
    path = written(tmp_path / "r", case()).path
    path.write_text(edit(path.read_text()))
    with pytest.raises(InputError, match=cause):
        read_results(path)


def test_a_file_from_windows_or_with_later_additions_is_read(tmp_path):
    ending = '{"type": "later"}\n' + FOOTER + "\n"
    clean = written(tmp_path / "r", case(later=1, reason="\ud800"), ending=ending)
    clean.path.write_text(clean.path.read_text(), "utf-8-sig", newline="\r\n")
    assert read_results(clean.path) == clean
    assert "22 conforms" in html_report([clean])


def test_the_samples_of_each_format_still_open(tmp_path):
    validator = jsonschema.Draft7Validator(json.loads(iroracle("schema").stdout))
    validator.check_schema(json.loads(schema()))
    assert not validator.is_valid(case("GOOD"))
    samples = sorted(SAMPLES.glob("*.jsonl"))
    for path in samples:
        lines = list(map(json.loads, path.read_text().splitlines()))
        for line in lines:
            validator.validate(line)
        results = read_results(path)
        assert [results.header, *results.records, results.footer] == lines
    assert State.read(SAMPLES / "fuzz-1.jsonl").findings
    assert iroracle("report", *samples, "-o", tmp_path / "a.html").returncode == 0
    assert "append-unique-loses-entries" in (tmp_path / "a.html").read_text()
    both = [SAMPLES / "conformance-1.jsonl"] * 2
    assert "append-unique-loses-entries" in iroracle("diff", *both, "--from=14", "--to=22").stdout


def test_an_older_finding_gets_a_command_for_any_machine():
    finding = read_results(SAMPLES / "fuzz-1.jsonl").of_type("finding")[0]
    command = portable_command(finding | {"command": "(cd '/a b' && '/c d/opt' x; /e/lli y)"})
    assert command.endswith("&&\nopt x; lli y)")
    assert finding["inputs"][0]["text"] in command


def test_hidden_warnings_do_not_read_as_none(tmp_path):
    words = ("--toolchain", "llvmlite", "--filter", "pair/warning+warning/*", "--out", tmp_path)
    iroracle("conformance", *words)
    page = (tmp_path / "report.html").read_text()
    assert "Warnings cannot be seen" in page
    assert ">first ?<" in page


def test_the_command(tmp_path):
    whole = written(tmp_path / "results.jsonl", case("FAIL")).path
    assert iroracle("report", tmp_path, "-o", tmp_path / "new/junit.xml").returncode == 0
    assert ElementTree.parse(tmp_path / "new/junit.xml").find("testsuite").get("failures") == "1"
    assert "would overwrite" in iroracle("report", whole, "-o", whole).stderr
    assert "no results.jsonl" in iroracle("report", tmp_path / "new").stderr
    cut = iroracle("report", written(tmp_path / "cut", ending="").path, "-o", "-")
    assert (cut.returncode, "Incomplete" in cut.stdout) == (1, True)
