import subprocess
from pathlib import Path

import pytest

import llvm
from command_line import as_json, iroracle
from iroracle.dialect import Dialect
from iroracle.flags.examples import module
from iroracle_conformance.lit.importing import import_test
from iroracle_toolchains.file_check import find_file_check

FIVE, SEVEN = (module(f'7, !"k", i32 {n}') for n in (5, 7))
CLASH = module('1, !"k", i32 7')
LINK = "llvm-link %s %p/Inputs/b.ll"
MERGED = '; CHECK: !{i32 7, !"k", i32 7}'
FUNCTION = "define void @f() {\n  ret void\n}\n"
# Each is the RUN lines and the rest of a test whose first module is FIVE.
SOUND = {
    "plain": (f"{LINK} -S -o - | FileCheck %s", MERGED),
    "continued": (f"{LINK} \\\n-S 2>&1 | FileCheck %s -check-prefix A", '; A: !"k", i32 7'),
    "sorted": (f"{LINK} -S | sort | FileCheck %s", f"{MERGED}\n; CHECK: !llvm.module.flags"),
    "refused": (
        "not llvm-link %s %S/Inputs/clash.ll -o /dev/null 2>&1 | FileCheck %s",
        "; CHECK: conflicting behaviors in '{{.*}}/Inputs/clash.ll'",
    ),
    "through-files": (
        "llvm-as < %s > %t.bc\nllvm-link %t.bc %p/Inputs/b.ll -o %t.out\n"
        "llvm-dis %t.out -o %t.ll\nFileCheck --input-file=%t.ll %s",
        MERGED,
    ),
    "round-trip": ("llvm-as %s -o - | llvm-dis | FileCheck %s", '; CHECK: !"k", i32 5'),
    "only-succeeds": ("opt -passes=verify -disable-output %s", ""),
    "errors-to-a-file": (
        "not llvm-link %s %S/Inputs/clash.ll 2> %t\ncat %t | FileCheck %s",
        "; CHECK: conflicting behaviors",
    ),
    "ended": ("llvm-as %s -o /dev/null", "; END.\n; RUN: not llvm-as %s\n; XFAIL: *"),
    "line-numbers": (
        "opt -S %s | FileCheck %s -DAT=%(line+6)",
        '\n\n; CHECK: !{i32 [[AT]], !"k", i32 [[#@LINE+1]]}\n; CHECK-NOT: i32 [[@LINE]]',
    ),
}


def write(folder, runs, rest, name="t.ll", first=FIVE):
    (folder / "Inputs").mkdir(parents=True, exist_ok=True)
    (folder / "Inputs/b.ll").write_text(SEVEN)
    (folder / "Inputs/clash.ll").write_text(CLASH)
    lines = "".join(f"; RUN: {each}\n" for each in runs.split("\n"))
    (folder / name).write_text(f"{lines}{rest}\n{first}")
    return folder / name


def imported(path, program="filecheck"):
    return import_test(path, path.name, Dialect(), find_file_check(program))


def test_what_real_lit_passes_becomes_cases_that_pass(tmp_path):
    tests = tmp_path / "tests"
    for name, (runs, rest) in SOUND.items():
        write(tests, runs, rest, f"{name}.ll")
    runs = "rm -rf %t && split-file %s %t && cd %t\nllvm-link a.ll b.ll -S | FileCheck %s"
    write(tests, runs, MERGED, "split.ll", f";--- a.ll\n{FIVE}\n;--- b.ll\n{SEVEN}")
    (tests / "Inputs/newer.ll").write_text('target triple = "x86_64-apple-macosx11.0.0"')
    (tests / "Inputs/alias.ll").write_text('target triple = "amd64-apple-macosx10.1.0"')
    for name, kept in (("newer", "11.0.0"), ("alias", "10.5.0")):
        runs = f"llvm-link %s %p/Inputs/{name}.ll -S 2>&1 | FileCheck %s"
        checks = f'; CHECK-NOT: warning\n; CHECK: triple = "x86_64-apple-macosx{kept}"'
        write(tests, runs, checks, f"{name}.ll", 'target triple = "x86_64-apple-macosx10.5.0"')
    tools = Path(llvm.program("FileCheck-22")).resolve().parent
    (tests / "lit.cfg.py").write_text(
        "import lit.formats\nconfig.name = 'a'\nconfig.suffixes = ['.ll']\n"
        "config.excludes = ['Inputs', 'Output']\nconfig.test_format = lit.formats.ShTest()\n"
        f"config.environment['PATH'] = '{tools}:/usr/bin:/bin'"
    )
    subprocess.run([*llvm.LIT, "-v", tests], check=True)

    everything = {"PASS": len(SOUND) + 3, "FAIL": 0, "UNSUPPORTED": 0}
    assert as_json("lit", "import", tests, "--filecheck", "filecheck")["counts"] == everything
    assert as_json("lit", "import", tests, "-o", tmp_path / "mine")["counts"] == everything
    suite = ("conformance", "--toolchain", 22, "--cases", "mine", "--filter", "mine/*")
    assert as_json(*suite, cwd=tmp_path)["counts"]["PASS"] == everything["PASS"]
    case = tmp_path / "mine/plain-1.toml"
    before, _, after = case.read_text().rpartition("i32 7}")
    case.write_text(f"{before}i32 6}}{after}")
    assert "the oracle disagrees" in iroracle(*suite, cwd=tmp_path).stdout


@pytest.mark.parametrize("program", ["filecheck", "FileCheck-22"])
@pytest.mark.parametrize("code", ["", FUNCTION])
def test_a_wrong_check_line_fails(tmp_path, program, code):
    program = program if program == "filecheck" else llvm.program(program)
    wrong = '; CHECK: module.flags\n; CHECK: !{i32 7, !"k", i32 5}'
    (found,) = imported(write(tmp_path, f"{LINK} -S | FileCheck %s", f"{wrong}\n{code}"), program)
    assert found.verdict == "FAIL"
    assert found.reason.endswith('`CHECK: !{i32 7, !"k", i32 5}`')
    (found,) = imported(
        write(tmp_path, f"not {LINK} 2>&1 | FileCheck %s", "; CHECK: conflicting values")
    )
    assert (found.verdict, found.reason) == ("FAIL", "the outcome is ok, not error")


def test_a_wrong_triple_fails(tmp_path):
    runs, checks = "llvm-link %s %s -S | FileCheck %s", '; CHECK: target triple = "i386'
    (found,) = imported(write(tmp_path, runs, checks, first='target triple = "x86_64-linux"'))
    assert (found.verdict, found.case.rules) == ("FAIL", ("flags.link.triple",))


def test_a_parser_message_counts_where_the_input_has_its_subject(tmp_path):
    rest = '; CHECK: invalid vector element type\ndeclare void @f(target("a"))'
    (found,) = imported(write(tmp_path, "not opt %s 2>&1 | FileCheck %s", rest))
    assert found.verdict == "FAIL"


def test_a_test_of_a_proposal_says_so(tmp_path):
    text = module('8, !"k", !"a"')
    write(tmp_path, "not opt -verify %s 2>&1 | FileCheck %s", "; CHECK: MergeTargetID", first=text)
    assert "passes --with target-id" in iroracle("lit", "import", tmp_path).stdout
    assert as_json("lit", "import", tmp_path, "--with", "target-id")["counts"]["PASS"] == 1


@pytest.mark.parametrize(
    ("runs", "rest", "reason"),
    [
        ("touch %p/made", "", "it runs touch"),
        ("true", "", "neither llvm-link nor"),
        (f"{LINK} -only-needed", "", "with -only-needed"),
        ("opt -O2 %s -o %t\nllvm-link %t", "", "a line that is not modelled"),
        ("llvm-link %p/none.ll", "", "there is no file"),
        ("%llc %s", "", "substitution %llc"),
        ("llvm-link 'a", "", "cannot parse"),
        (f"{LINK} -S | FileCheck %s", f"; CHECK: define void @f\n{FUNCTION}", "more than flags"),
        ("not opt %s 2>&1 | FileCheck %s", f"; CHECK: dominate\n{FUNCTION}", "not about a rule"),
        (
            "not opt %s 2>&1 | FileCheck %s",
            f"; CHECK: Expected ','\n{FUNCTION}",
            "not about a rule",
        ),
        (
            "opt %s 2>&1 | FileCheck %s",
            f"; CHECK: invalid thrown type\n{FUNCTION}",
            "more than flags",
        ),
        (f"{LINK} -S | FileCheck %s", "; NONE: a", "FileCheck cannot run it"),
        (f"{LINK} -S | FileCheck %s --implicit-check-not=a", MERGED, "LLVM's own FileCheck"),
        ("opt %s", "nonsense", "not IR that we read"),
        ("opt %s", "; XFAIL: *", "marked XFAIL"),
    ],
)
def test_what_cannot_be_modelled_is_listed_and_never_run(tmp_path, runs, rest, reason):
    found = imported(write(tmp_path, runs, rest))[-1]
    assert (found.verdict, found.case) == ("UNSUPPORTED", None)
    assert reason in found.reason
    assert sorted(each.name for each in tmp_path.iterdir()) == ["Inputs", "t.ll"]


def test_a_test_saved_on_windows(tmp_path):
    path = write(tmp_path, *SOUND["continued"])
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert [each.verdict for each in imported(path)] == ["PASS"]
