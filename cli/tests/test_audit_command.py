import json
import os
import re
from pathlib import Path

import jsonschema
import pytest
from click.testing import CliRunner

from iroracle_cli.main import main
from llvm import program, script

HEADER = """void g(int);
static inline void calls(int n) {
#pragma clang loop unroll(full)
  for (int i = 0; i < n; i++) g(i); // <script>
}
"""
SCALE = """void scale(int *a, int n) {
#pragma clang loop vectorize(enable) unroll_count(8)
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}
"""


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words, status):
    done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def database(sources, compiler="clang-22", options="-O2"):
    Path("build").mkdir(exist_ok=True)
    entries = []
    for name, text in sources.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
        command = f"{program(compiler)} {options} -I.. -o '{name}.o' -c '../{name}'"
        entries.append({"directory": ".", "file": f"../{name}", "command": command})
    Path("build/compile_commands.json").write_text(json.dumps(entries), "utf-8-sig")
    return "build/compile_commands.json"


def test_a_project_has_one_entry_for_a_header_and_survives_a_failure():
    Path("é h.h").write_text(HEADER)
    uses = '#include "é h.h"\nvoid f(int n) { calls(%s); }\n'
    sources = {"a.c": uses % 3, "b b.c": uses % "n", "bad.c": SCALE + "oops", "none.c": "int x;"}
    path = database({**sources, "start.s": "nop"})
    done = run("audit", path, "--json", "--jobs", 2, "--out", "out", status=2)
    found = json.loads(done.stdout)
    (pragma,) = found["pragmas"]
    assert [pragma[key] for key in ("file", "line", "status", "pass")] == [
        *("é h.h", 3, "refused", "loop-unroll")
    ]
    assert [(each["unit"], each["status"]) for each in pragma["copies"]] == [
        *[("a.c", "honoured"), ("b b.c", "refused")]
    ]
    assert [each["file"] for each in found["failures"]] == ["bad.c"]
    assert "bad.c:6:1: error: unknown type name 'oops'" in done.stderr

    run("report", "out", "-o", "again.html", status=0)
    page = Path("again.html").read_text()
    assert page == Path("out/report.html").read_text()
    assert "g(i); // &lt;script&gt;" in page
    assert "oops" in page

    log = json.loads(Path("out/audit.sarif").read_text())
    (result,) = log["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "%C3%A9%20h.h"
    assert (result["ruleId"], result["level"]) == ("refused", "warning")
    assert not log["runs"][0]["invocations"][0]["executionSuccessful"]
    if schema := os.environ.get("IRORACLE_SARIF_SCHEMA"):
        jsonschema.validate(log, json.loads(Path(schema).read_text()))

    assert "é h.h:3:1: #pragma" in run("audit", "build", "--filter", "a.c", status=0).stdout


@pytest.mark.parametrize("release", [15, 22])
def test_nothing_is_written_in_the_tree_and_lto_is_left_out(release):
    Path("a.c").write_text(SCALE.replace("vectorize(enable) ", ""))
    Path("more.rsp").write_text("-save-temps -flto=thin -MJ a.json")
    options = """-O2 @more.rsp -MD -MF a.d -Wp,-MMD,b.d -ftime-trace --coverage -g -gsplit-dwarf
        -fsave-optimization-record --serialize-diagnostics a.dia -fstack-usage -save-stats
        -ffile-prefix-map=/=/elsewhere/ -gno-column-info -Werror -o a.o -c a.c"""
    done = run("audit", "--", "ccache", program(f"clang-{release}"), *options.split(), status=0)
    assert sorted(each.name for each in Path().iterdir()) == ["a.c", "more.rsp"]
    assert "a.c:2:1: #pragma clang loop unroll_count(8): honoured" in done.stdout
    assert "audited without it" in done.stdout


def test_diff_fails_on_just_the_pragmas_that_stopped_being_honoured():
    refused = HEADER + "void f(int n) { calls(n); }\n"
    run("audit", database({"a.c": SCALE + refused}), "--out", "22", status=1)
    moved = database({"a.c": "\n\n" + SCALE + refused}, "clang-19")
    Path("19.json").write_text(run("audit", moved, "--json", status=1).stdout)
    changes = json.loads(run("diff", "22", "19.json", "--json", status=1).stdout)
    assert [(each["line"], each["new"]["status"]) for each in changes["regressions"]] == [
        (4, "unattached")
    ]
    assert (changes["compared"], changes["changed"], changes["added"]) == (2, [], [])
    assert "Now honoured:\na.c:2:1" in run("diff", "19.json", "22", status=0).stdout
    for format in ("markdown", "html"):
        assert "unattached" in run("diff", "22", "19.json", "--format", format, status=1).stdout

    run("audit", database({"a.c": "#error"}), "--out", "broken", status=2)
    assert "a.c failed in the new audit" in run("diff", "22", "broken", status=1).stdout
    Path("cut.json").write_text(Path("19.json").read_text()[:400])
    assert "not whole JSON" in run("diff", "22", "cut.json", status=2).stderr
    assert "not an audit" in run("diff", "22", "a.c", status=2).stderr


def test_a_compile_that_hangs_is_stopped():
    script(Path("clang"), "sleep 60")
    assert "timed out" in run("audit", "--timeout", 0.2, "--", "./clang", "a.c", status=2).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gcc", "-O2", "-c", "a.c"], "gcc is not clang"),
        (["./no-such-clang", "-c", "a.c"], "could not start"),
        (["clang-22", "-c", "absent.c"], "no such file or directory: 'absent.c'"),
        (["clang-22 -c -fno-such-option a.c"], "unknown argument: '-fno-such-option'"),
        (["clang-22", "-c", "a.c"], "unknown type name"),
        (["clang-22", "-E", "a.c"], "compiles no C"),
        (["a.c"], "a.c:1: not a compilation database"),
        (["list.json"], 'entry 1: it needs "directory"'),
        (["moved.json"], "its directory gone does not exist"),
        (["."], "compile_commands.json: No such file"),
    ],
)
def test_bad_input_gets_its_cause(words, message):
    if found := re.match("gcc|clang-22", words[0]):
        program(found[0])
    Path("a.c").write_text("#warning long enough to crowd the error out\n" * 50 + "oops x;")
    Path("moved.json").write_text('[{"directory": "gone", "file": "a.c", "command": "cc a.c"}]')
    Path("list.json").write_text("[{}]")
    assert message in run("audit", "--", *words, status=2).stderr


def test_the_example_in_the_manual_holds():
    page = (Path(__file__).parents[2] / "docs" / "audit.md").read_text()
    steps = re.findall(
        r"```c\n(.*?)```.*?```\n\$ iroracle audit -- clang (.*?)\n(.*?)```", page, re.S
    )
    assert len(steps) == 3
    for source, options, printed in steps:
        Path("kernel.c").write_text(source)
        words = ["audit", "--", program("clang-22"), *options.split()]
        assert run(*words, status=0 if "(1 honoured)" in printed else 1).stdout == printed
