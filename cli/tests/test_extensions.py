"""Extensions, and a fork's own cases and waivers, on wrappers of real LLVM."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import llvm
import vendor_fork
from command_line import as_json, iroracle
from faults import FAULTS
from iroracle.dialect import Dialect
from iroracle.extend import load
from iroracle_builds import explain, read_extension
from iroracle_conformance.areas.flags.generated.extended import cases
from iroracle_conformance.recording import run_case
from iroracle_conformance.subject import Subject
from iroracle_conformance.suite import chosen
from iroracle_fuzz.lawful import check_dialect
from iroracle_fuzz.plan import Entrant, Plan, Shard
from iroracle_fuzz.tasks import investigate, run_shard
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Limits

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "extensions.md").read_text()
FIRST_ATTEMPT, REPLACING, _ = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
VENDOR = FIRST_ATTEMPT.replace("first + second", "first | second")
DIALECT = Dialect(extensions=(load(VENDOR, "vendor.py"),))
CASES = list(cases(DIALECT))
# Each wrong fork, with the generated cases that should catch it.
WRONG = {
    "xor": "*/or/values/0+0",
    "last wins": "*/or/values/0+1",
    "third module ignored": "*/or/three/0+3+1",
    "eight bits": "*/or/values/wide-*",
    "any type": "*/or/type/string",
    "any abi": "*/vendor.abi/value/3",
}


def subject(name, dialect=DIALECT):
    return Subject(find_toolchain(name), dialect, ())


def verdicts(on, *globs):
    return {run_case(each, on)["verdict"] for each in chosen(CASES, areas=(), globs=globs)}


def findings(on, size):
    entrant = Entrant.of(on, Limits(), use_library=False)
    plan = Plan(1, False, (entrant,), Limits(), (("flags", size),), (), on.dialect.extensions)
    conflicts = run_shard(plan, Shard(0, "flags", size), None).conflicts
    return (investigate(plan, each, None) for each in conflicts)


@pytest.mark.no_cover
def test_the_walkthrough(tmp_path):
    llvm.vendor_fork(tmp_path / "my-llvm")
    (tmp_path / "vendor.py").write_text(FIRST_ATTEMPT)
    sessions = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL))
    statuses = []
    for command, shown in re.findall(r"^\$ (.*)\n([^$]*)", sessions, re.MULTILINE):
        program, *words = shlex.split(command)
        if program == "iroracle":
            done = iroracle(*words, cwd=tmp_path)
            assert shown in done.stdout
            statuses.append(done.returncode)
        else:
            subprocess.run([program, *words], cwd=tmp_path, check=True)
    assert statuses == [1, 0, 0]
    (tmp_path / "vendor.py").write_text("raise SystemExit('results must never load this')")
    report = iroracle("report", "iroracle-out", "-o", "-", cwd=tmp_path).stdout
    for text in ('<th scope="row">Or</th>', ">computed<", "flags.merge.or<", "Or: every bit"):
        assert text in report


@pytest.mark.parametrize("is_thorough", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_right_fork_passes_and_stock_llvm_fails(tmp_path, is_thorough):
    right = subject(llvm.vendor_fork(tmp_path))
    globs = ["*"] if is_thorough else [*WRONG.values(), "*/max+or/equal", "*/or/absence/0+absent"]
    assert verdicts(right, *globs) == {"PASS"}
    assert not list(findings(right, 824 if is_thorough else 12))
    assert verdicts(subject(llvm.toolchain(22).name), *WRONG.values()) == {"FAIL"}


@pytest.mark.parametrize("fault", vendor_fork.FAULTS)
def test_the_suite_catches_a_wrong_fork(tmp_path, fault):
    assert verdicts(subject(llvm.vendor_fork(tmp_path, fault)), WRONG[fault]) == {"FAIL"}


def whole_shard(fault):
    has_four_flags = pytest.mark.xfail(
        fault == "third module ignored",
        reason="its first finding needs three modules and a Require, and so has four flags",
        raises=AssertionError,
        strict=True,
    )
    return pytest.param(fault, 824, marks=[pytest.mark.slow, has_four_flags])


@pytest.mark.parametrize(
    ("fault", "cases"), [("last wins", 12), *map(whole_shard, vendor_fork.FAULTS)]
)
def test_fuzzing_catches_a_wrong_fork(tmp_path, fault, cases):
    found = findings(subject(llvm.vendor_fork(tmp_path, fault)), cases)
    signature, evidence = next(found)
    assert ("vendor.abi" if fault == "any abi" else "flags.merge.or") in signature.cause
    assert sum(text.count("!{i32") for _, text in evidence.files) <= 3


@pytest.mark.slow
def test_a_campaign_resumes_only_with_its_extension(tmp_path):
    llvm.toolchain(22)
    (tmp_path / "fixed.py").write_text("from iroracle.extend import *\ndrop('flags.merge.objc-gc')")
    begun = ("fuzz", "--toolchain", 22, "--area", "flags", "--jobs", 1, "--cases")
    assert as_json(*begun, 20, "--with", "fixed.py", cwd=tmp_path)["cases"] == 20
    done = iroracle(*begun, 40, "--resume", cwd=tmp_path)
    assert (done.returncode, "extension fixed.py" in done.stderr) == (2, True)
    assert as_json(*begun, 40, "--resume", "--with", "fixed.py", cwd=tmp_path)["cases"] == 40


def test_a_fault_of_the_extension_is_not_the_toolchains(tmp_path):
    llvm.toolchain(22)
    (tmp_path / "bad.py").write_text(VENDOR.replace("first | second", "print(1) or first / 0"))
    words = ("--toolchain", 22, "--with", "bad.py", "--filter", "*/or/values/0+1", "--json")
    done = iroracle("conformance", *words, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "error: bad.py:7: bitwise_or(1, 2) raised ZeroDivisionError" in done.stderr


def test_lit_import_takes_an_extension(tmp_path):
    (tmp_path / "vendor.py").write_text(VENDOR)
    (tmp_path / "or.ll").write_text(
        "; RUN: llvm-link %s %s -S | FileCheck %s\n"
        '; CHECK: !{i32 9, !"k", i32 1}\n'
        '!llvm.module.flags = !{!0}\n!0 = !{i32 9, !"k", i32 1}\n'
    )
    words = ("lit", "import", "or.ll", "--with", "vendor.py", "--filecheck", "filecheck")
    assert as_json(*words, cwd=tmp_path)["counts"]["PASS"] == 1


@pytest.mark.slow
def test_the_toy_target_id(tmp_path):
    path = DOCS / "examples/target_id.py"
    assert len(path.read_text().splitlines()) < 60
    dialect = Dialect(extensions=(read_extension(path),))
    assert {each.status for each in check_dialect(dialect, ["ToyTargetID"])} == {"holds"}
    assert len({each.id for each in cases(dialect)}) == len(list(cases(dialect)))
    for name in ("gfx90a", "gfx908"):
        flag = f'!0 = !{{i32 9, !"toy-target-id", !"{name}"}}'
        (tmp_path / f"{name}.ll").write_text(f"!llvm.module.flags = !{{!0}}\n{flag}\n")
    explanation = explain(tmp_path, extensions=dialect.extensions)
    assert "ToyTargetID" in str(explanation)
    (conflict,) = explanation.as_json()["conflicts"]
    assert conflict["meaning"] == "the GPU that the code is for, and its features"
    (listed,) = as_json("rules", "flags.verify.toy-target-id", "--with", path)["rules"]
    assert listed["extension"] == str(path)


@pytest.mark.slow
def test_a_law_that_is_given_up_fails_nothing():
    first = VENDOR.replace("first | second", "first")
    for text, status in (
        (first, "broken"),
        (first.replace("of=int", "of=int, gives_up='order'", 1), "by-design"),
    ):
        order, *others = check_dialect(Dialect(extensions=(load(text),)), ["Or"])
        assert (order.status, {each.status for each in others}) == (status, {"holds"})


@pytest.mark.slow
def test_hypothesis_finds_what_small_values_miss():
    text = VENDOR.replace("first | second", "first if len(str(first)) == 6 else first | second")
    order = check_dialect(Dialect(extensions=(load(text),)), ["Or"])[0]
    assert (order.status, len(order.counterexample)) == ("broken", 2)


def test_a_replaced_rule_is_checked_and_not_waived(tmp_path):
    fork = llvm.wrapped(tmp_path, **FAULTS["last warning wins"].bodies)
    (tmp_path / "fork.py").write_text(REPLACING)
    ids = ("pair/warning+warning/lower", "*/warning-disagrees", "*/min-ignores-flagless-module")
    words = [word for id in ids for word in ("--filter", id)]
    as_json("conformance", "--toolchain", fork, "--with", "fork.py", *words, status=1, cwd=tmp_path)
    lines = (tmp_path / "iroracle-out/results.jsonl").read_text().splitlines()
    failed = [each["id"] for each in map(json.loads, lines[1:-1]) if each["verdict"] != "PASS"]
    assert (len(lines), failed) == (5, ["flags/deviation/min-ignores-flagless-module"])


OWN_CASE = """title = "Ours"
source = "our manual"
rules = ["flags.merge.max"]
command = "link"
[inputs]
"a.ll" = '!llvm.module.flags = !{!0} !0 = !{i32 7, !"k", i32 1}'
"b.ll" = '!llvm.module.flags = !{!0} !0 = !{i32 7, !"k", i32 2}'
[expect]
"""


@pytest.mark.parametrize(
    ("expect", "body"),
    [
        (
            """outcome = "ok"\nwarnings = []\nflags = ['!{i32 7, !"k", i32 1}']""",
            FAULTS["max is min"].link,
        ),
        (
            'outcome = "error"\nmessage = "no Max here"',
            'grep -qs "= !{!0} " "$2" && grep -qs "= !{!0} " "$3" &&'
            ' { echo error: no Max here >&2; exit 1; }\nexec "$REAL" "$@"',
        ),
    ],
)
def test_a_forks_own_case_outranks_the_oracle(tmp_path, expect, body):
    fork = llvm.wrapped(tmp_path / "fork", link=body)
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours/case.toml").write_text(OWN_CASE + expect)
    own = ("--cases", "ours", "--filter", "ours/*")
    done = iroracle("conformance", "--toolchain", fork, "--toolchain", 22, *own, cwd=tmp_path)
    assert re.findall(r": (\d \w+)$", done.stdout, re.MULTILINE) == ["1 PASS", "1 FAIL"]
    assert "note: flags/ours/case: the oracle disagrees" in done.stdout
    assert "disagrees" in iroracle("lit", "export", *own, "-o", "lit", cwd=tmp_path).stderr
    test = (tmp_path / "lit/flags/ours/case.test").read_text()
    test = test.replace("%S", str(tmp_path / "lit/flags/ours"))
    assert not llvm.lit_passes(test, "/none", tmp_path / "stock")
    assert llvm.lit_passes(test, f"{fork}/bin", tmp_path / "own")


def test_a_campaign_takes_the_suites_waivers(tmp_path):
    waiver = 'format = 1\n[[waive]]\ncase = "flags/pair/warning+warning/lower"\nreason = "Quiet"\n'
    (tmp_path / "waivers.toml").write_text(waiver)
    quiet = FAULTS["lost warning"].link
    words = ("--area", "flags", "--cases", 30, "--seed", 1, "--jobs", 1)
    words += ("--expectations", "waivers.toml", "--toolchain")
    waived = as_json("fuzz", *words, llvm.wrapped(tmp_path / "a", link=quiet), cwd=tmp_path)
    assert (waived["findings"], list(waived["waived"])) == ([], ["Quiet"])
    worse = llvm.wrapped(tmp_path / "b", link=quiet.replace("''", "'s/.i32 5,/{i32 6,/'", 1))
    assert as_json("fuzz", *words, worse, status=1, cwd=tmp_path)["findings"]
