import shutil
import subprocess
from pathlib import Path

import pytest

import llvm
from command_line import IRORACLE, as_json, iroracle
from iroracle.catalogue import DEVIATIONS, RULES
from iroracle.flags.examples import module
from iroracle_conformance.suite import documented_cases
from iroracle_toolchains.toolchain import Invocation


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.ll").write_text(module('2, !"k", i32 1', '6, !"l", !{!"a", !"a"}'))
    Path("b.ll").write_text(module('2, !"k", i32 2', '6, !"l", !{!"b"}'))
    Path("bad.ll").write_text(module('1, !"k\\1B[2J", i32 1', '1, !"k\\1B[2J", i32 2'))


def test_link_prints_what_llvm_link_prints():
    real = subprocess.run(
        [llvm.toolchain(19).location, "-S", "a.ll", "b.ll"], capture_output=True, text=True
    )
    ours = iroracle("link", "--llvm", 19, "a.ll", "b.ll", "-S", "-o", "-")
    assert ours.returncode == 0
    assert real.stdout.endswith("\n\n" + ours.stdout)
    assert ours.stderr.splitlines()[0] == real.stderr.strip()
    assert "deviation append-unique-loses-entries" in ours.stderr


def test_json():
    answer = as_json("link", "--strict", "a.ll", "-", input=Path("b.ll").read_text())
    assert answer["outcome"] == "ok"
    assert answer["flags"] == ['!{i32 2, !"k", i32 1}', '!{i32 6, !"l", !{!"a", !"a", !"b"}}']
    warning = answer["diagnostics"][0]
    assert warning.pop("message").startswith("linking module flags 'k'")
    assert warning == {
        "severity": "warning",
        "rule": "flags.merge.warning",
        "file": "<stdin>",
        "line": 2,
    }


def test_verify():
    assert iroracle("verify", "a.ll").returncode == 0
    refused = iroracle("verify", "bad.ll")
    assert refused.returncode == 1
    assert "note: bad.ll:3: rule flags.verify.unique-keys" in refused.stderr


def test_control_codes_never_reach_the_terminal():
    Path("one.ll").write_text(module('1, !"k\\1B[2J\\FF", i32 3'))
    Path("\x1b.ll").write_text(module('1, !"k\\1B[2J\\FF", i32 4'))
    assert "'k\\1B[2J\\FF'" in iroracle("link", "one.ll", "\x1b.ll").stderr
    assert "\x1b" not in iroracle("link", "one.ll", "\x1b.ll", "\x1b").stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["verify", "a.ll/b.ll"], "a.ll/b.ll: Not a directory"),
        (["link", "a.ll", "gone.ll"], "gone.ll: No such file"),
        (["verify", shutil.which("sh")], "sh: not LLVM IR: a native object"),
        (["verify", "--llvm", "25", "a.ll"], "unknown release '25'"),
        (["verify", "--with", "target-id,magic", "a.ll"], "unknown proposal 'magic'"),
        (["link"], "Missing argument"),
        (["lnik"], "No such command"),
        (["rules", "flags.merge.mxa"], "did you mean flags.merge.max"),
        (["toolchains", "--toolchain", "98"], "no LLVM 98"),
    ],
)
def test_bad_input(words, cause):
    done = iroracle(*words, "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_huge_file_is_refused_unread():
    with Path("huge.ll").open("wb") as sparse:
        sparse.truncate(2 << 30)
    assert "larger than the limit" in iroracle("verify", "huge.ll").stderr


def test_rules():
    listed = as_json("rules")
    assert {each["id"] for each in listed["rules"]} == set(RULES)
    ids = [id for each in listed["deviations"] for id in (each["id"], *each["aliases"])]
    assert sorted(ids) == sorted(DEVIATIONS)
    old = iroracle("rules", "flags.merge", "--llvm", 14).stdout
    assert "rule flags.merge.max (" in old
    assert "rule flags.merge.min (" not in old
    assert '!{!"a", !"a"}' in iroracle("rules", "append-unique-loses-entries").stdout


def test_toolchains():
    found = as_json("toolchains")["toolchains"]
    assert found[-1]["name"] == "llvmlite"
    assert sum(each["default"] for each in found) == 1
    assert "llvmlite" in iroracle("toolchains", "--toolchain", "llvmlite").stdout


PROPOSAL_TESTS = [case for case in documented_cases() if "d80750/tests/" in case.id]


@pytest.mark.parametrize("case", PROPOSAL_TESTS, ids=lambda case: case.id)
def test_the_proposal_holds_under_filecheck(case):
    filecheck = llvm.program("FileCheck-22")
    for name, text in case.inputs:
        Path(name).write_text(text)
    expected = [f"error: {case.expect.message}"]
    if flags := case.expect.stated("flags"):
        expected = ["!llvm.module.flags = !{!0}", f"!0 = {flags[0]}"]
    Path("checks").write_text("".join(f"CHECK: {line}\n" for line in expected))
    words = [*IRORACLE, case.command, "--with", "target-id", *(name for name, _ in case.inputs)]
    ours = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert ours.returncode == (case.expect.outcome == "error")
    subprocess.run([filecheck, "checks"], input=ours.stdout, check=True)


CPP = """
#include <stdarg.h>
struct Shape { virtual double area() const = 0; const char *name = "a;\\"b"; };
template <int N> struct Grid : Shape { double area() const override { return N * 0.7; } };
double NAME(int n) { static Grid<3> grid; double sum = 0;
  for (int i = 0; i < n; i++) try { if (i > 9) throw i; sum += grid.area(); } catch (int) {}
  return sum; }
"""
RUST = """
pub fn NAME(words: &[&str]) -> std::collections::HashMap<String, usize> {
    words.iter().map(|word| (format!("{word};\\""), word.len())).collect()
}
"""


def compiled(compiler, name):
    if compiler == "rustc":
        Path("source").write_text(RUST.replace("NAME", name))
        options = ["-Copt-level=2", "--crate-type=lib", "--emit=llvm-ir", f"--crate-name={name}"]
    else:
        Path("source").write_text(CPP.replace("NAME", name))
        options = [
            "-O2",
            "-S",
            "-emit-llvm",
            "-xc++",
            "-fcf-protection" if name == "a" else "-fPIC",
        ]
    subprocess.run([llvm.program(compiler), "-g", *options, "source", "-o", name], check=True)
    return name, Path(name).read_text()


@pytest.mark.parametrize(
    ("compiler", "release"), [("clang-15", 15), ("clang-19", 19), ("clang-22", 22), ("rustc", 22)]
)
def test_real_compiler_output(compiler, release):
    real = llvm.toolchain(release).run(
        Invocation("llvm-link", [compiled(compiler, n) for n in "ab"])
    )
    assert real.ending == "ok", real.stderr
    linked = as_json("verify", "--llvm", release, "-", input=real.stdout)
    assert any("Dwarf Version" in flag for flag in linked["flags"])
    assert as_json("link", "--llvm", release, "a", "b") == linked
