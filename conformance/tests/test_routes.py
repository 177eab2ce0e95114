"""Toolchains without LLVM's own tools: real ones pass on each route, and broken ones do not."""

import subprocess
from functools import cache

import pytest

import llvm
from breakage import FAULTS, Broken, truncating
from command_line import as_json, iroracle
from iroracle.dialect import Dialect
from iroracle.flags.examples import module
from iroracle_conformance.case import generated
from iroracle_conformance.recording import run_case
from iroracle_conformance.subject import Subject, examine
from iroracle_conformance.suite import all_cases
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.routes.assembling import assemble
from iroracle_toolchains.routes.driven import flags_of

CASES = {case.id: case for case in all_cases()}
BAD = ("FAIL", "CRASH", "TIMEOUT")
FLAGS = {
    "langref/max": "PASS",
    "langref/error-disagrees": "PASS",
    "langref/warning-disagrees": "PASS",
    "langref/key-twice": "PASS",
    "absence/no-list+no-list": "PASS",
    "three/error2+error4+error6": "PASS",
    "upgrade/PIC-Level/error/linked": "PASS",
    "deviation/override-comes-too-late": "XFAIL",
    "deviation/link-skips-input-verification": "XFAIL",
}


@cache
def routed(route):
    return find_toolchain(llvm.toolchain(22).name, route=route)


@pytest.fixture(autouse=True)
def _programs():
    llvm.program("clang-22")
    llvm.program("ld.lld-22")


def sdk(folder, clang="clang", lld="ld.lld", body='exec "$REAL" "$@"'):
    for name, real in ((clang, "clang-22"), (lld, "ld.lld-22")):
        if name:
            own = body if name == lld else 'exec "$REAL" "$@"'
            llvm.script(folder / "bin" / name, f"REAL={llvm.program(real)}\n{own}")
    return str(folder)


@pytest.mark.parametrize("route", ["lld", "clang", "libllvm"])
def test_a_real_toolchain_passes_on_each_route_and_no_broken_one_does(route):
    real = routed(route)
    for name, verdict in FLAGS.items():
        case = CASES[f"flags/{name}"]
        record = run_case(case, Subject(real, Dialect(), ()))
        assert record["verdict"] == verdict, record
        assert record["route"] == (route if case.command == "link" or route != "lld" else "clang")
        has_result = record["actual"]["outcome"] == "ok"
        for fault_name, fault in (
            FAULTS | {"truncates": truncating} if has_result else FAULTS
        ).items():
            broken = Broken(real, fault)
            verdict = run_case(case, Subject(broken, Dialect(), ()))["verdict"]
            assert not broken.spoilt or verdict in BAD, (name, fault_name)


@pytest.mark.parametrize(
    ("release", "route", "verdicts"),
    [
        (15, "lld", ["PASS", "PASS", "PASS", "UNSUPPORTED", "UNSUPPORTED"]),
        (19, "lld", ["PASS"] * 5),
        (22, "lld", ["PASS", "PASS", "PASS", "PASS", "UNSUPPORTED"]),
        (15, "clang", ["UNSUPPORTED"] * 5),
        (19, "clang", ["PASS"] * 5),
    ],
)
def test_a_route_of_an_older_release_raises_no_false_alarm(release, route, verdicts):
    llvm.program(f"{'ld.lld' if route == 'lld' else route}-{release}")
    subject = examine(find_toolchain(llvm.toolchain(release).name, route=route))
    names = ("langref/max", "langref/error-disagrees", "absence/no-list+no-list")
    cases = [CASES[f"flags/{name}"] for name in (*names, "verify/when-linked/key")]
    cases.append(generated("flags/given", "link", [module("1, null, i32 1")]))
    assert [run_case(case, subject)["verdict"] for case in cases] == verdicts


def test_an_lld_that_reverses_its_inputs_or_drops_one_is_caught(tmp_path):
    for number, edit in enumerate(("s/m0.bc m1.bc/m1.bc m0.bc/", "s/ m1.bc//")):
        name = sdk(tmp_path / str(number), body=f'exec "$REAL" $(echo "$@" | sed "{edit}")')
        record = run_case(CASES["flags/langref/warning-disagrees"], examine(find_toolchain(name)))
        assert (record["verdict"], record["route"]) == ("FAIL", "lld")


@pytest.mark.parametrize(
    ("clang", "lld", "routes"),
    [
        ("clang", "ld.lld", ["lld", "clang"]),
        ("clang-22", "ld.lld-22", ["lld", "clang"]),
        ("arm-none-eabi-clang", "arm-none-eabi-ld.lld", ["lld", "clang"]),
        ("aarch64-linux-android35-clang", "ld.lld", ["lld", "clang"]),
        ("clang-22", "ld.lld", ["lld", "clang"]),
        ("clang", None, ["clang"]),
        (None, "ld.lld", ["lld"]),
    ],
)
def test_the_names_that_vendors_give(clang, lld, routes, tmp_path):
    toolchain = find_toolchain(sdk(tmp_path, clang, lld))
    assert (toolchain.route_names, toolchain.version[:3]) == (routes, "22.")


@pytest.mark.parametrize(
    ("name", "routes"),
    [("zig", ["lld", "clang"]), ("iree-lld", ["lld"]), ("rustc", ["lld", "libllvm"])],
)
def test_the_llvm_that_another_project_ships(name, routes):
    toolchain = find_toolchain(llvm.program(name) if name == "rustc" else llvm.other(name))
    if toolchain.route_names != routes and name == "rustc":
        pytest.skip("a distribution's rustc uses the system's LLVM")
    subject = examine(toolchain)
    assert toolchain.route_names == routes
    verdicts = {name: run_case(CASES[f"flags/{name}"], subject)["verdict"] for name in FLAGS}
    toolchain.close()
    assert verdicts == FLAGS


@pytest.mark.parametrize("lld", ["with clang", "alone"])
def test_a_command_reproduces_its_case_with_the_toolchains_own_programs(lld, tmp_path):
    subject = examine(find_toolchain(sdk(tmp_path, clang="clang" * (lld != "alone"))))
    for name, status, words in (("max", 0, '!"k"'), ("error-disagrees", 1, "conflicting values")):
        command = run_case(CASES[f"flags/langref/{name}"], subject)["command"]
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert (done.returncode, words in done.stdout + done.stderr) == (status, True), done
        assert "llvm-link" not in command


def test_clang_alone_runs_the_o2_cases_of_loops_and_says_what_it_cannot():
    subject = examine(routed("clang"))
    ids = ("O2/unroll/last-3/runtime", "O2/vectorize/illegal", "unroll/count-2/8")
    records = [run_case(CASES[f"loops/{each}"], subject) for each in ids]
    assert [each["verdict"] for each in records] == ["PASS", "PASS", "UNSUPPORTED"]
    assert "only -O2" in records[2]["reason"]


def test_the_bitcode_that_we_supply_says_what_the_text_says():
    values = (
        *("i1 true", "i8 -128", "i64 -9223372036854775808", "i128 18446744073709551619", "i128 -2"),
        *(
            "i32 undef",
            "float 1.5",
            "double -0.0",
            '!"a\\00\\FF"',
            "null",
            "!{}",
            '!{!"a", !{null}}',
        ),
        *("[2 x i32] [i32 10, i32 -15]", "<2 x i8> <i8 1, i8 2>", "!90", "!91"),
    )
    flags = (f'1, !"k{number}", {value}' for number, value in enumerate(values))
    text = module(*flags, after="!90 = distinct !{}\n!91 = !{!92}\n!92 = !{!91, i32 1}")
    nodes = [flag.node for flag in flags_of("a.ll", text).flags]
    bitcode = assemble(nodes, name="a.ll", triple="", layout="")
    opt = llvm.toolchain(22).command_line("opt")
    ours, theirs = (subprocess.check_output(opt, input=each) for each in (bitcode, text.encode()))
    assert ours.split(b"\n", 2)[2] == theirs.split(b"\n", 2)[2]


def test_a_route_says_why_it_cannot_decide_a_case():
    subject = examine(routed("lld"))
    for text, reason in (
        (module('1, !"k", ptr @v', before="@v = global i32 0"), "only flags of numbers"),
        ('target datalayout = "E"\n', "data layout"),
        ('target triple = "nvptx64-nvidia-cuda"\n', "does not take these targets"),
    ):
        record = run_case(generated("flags/given", "link", [text, text]), subject)
        assert (record["verdict"], reason in record["reason"]) == ("UNSUPPORTED", True), record


def test_a_difference_of_route_is_no_change_in_a_diff(tmp_path):
    filters = [word for name in FLAGS for word in ("--filter", f"flags/{name}")]
    for route in ("tools", "lld"):
        as_json(
            "conformance", "--toolchain", 22, "--route", route, *filters, "--out", tmp_path / route
        )
    diff = as_json("diff", tmp_path / "tools", tmp_path / "lld")
    assert (diff["compared"], sum(diff["counts"].values())) == (len(FLAGS), 0)
    assert diff["new"]["routes"] == ["lld", "clang"]


def test_a_campaign_through_lld_finds_a_fault_and_resumes(tmp_path):
    name = sdk(
        tmp_path, body='[ -f m1.bc ] && echo warning: linking goes well >&2; exec "$REAL" "$@"'
    )
    words = ("fuzz", "--area", "flags", "--seed", 1, "--jobs", 1, "--out", tmp_path / "out")
    found = as_json(*words, "--toolchain", name, "--cases", 2, status=1)
    assert any("unexpected message" in each["cause"] for each in found["findings"])
    assert as_json(*words, "--resume", "--cases", 3, status=1)["cases"] == 3


@pytest.mark.slow
def test_toolchains_says_what_is_at_a_path(tmp_path):
    (found,) = as_json("toolchains", sdk(tmp_path, clang=None))["toolchains"]
    assert (found["routes"], found["operations"]["run -O2"]) == (["lld"], "not offered")
    assert 2000 < found["areas"]["flags"]["checkable"] < found["areas"]["flags"]["cases"]
    assert found["areas"]["loops"]["checkable"] == 0


def test_a_path_that_is_no_toolchain_lists_what_was_looked_for(tmp_path):
    done = iroracle("toolchains", tmp_path)
    assert done.returncode == 2
    assert all(each in done.stderr for each in ("llvm-link", "ld.lld", "zig", "rustc", "libLLVM"))
    done = iroracle("toolchains", sdk(tmp_path), "--route", "tools")
    assert (done.returncode, "it has lld, clang" in done.stderr) == (2, True)
