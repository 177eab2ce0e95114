"""`explain` on small modules: those modelled on public reports, and one for each finding."""

import json
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import llvm
from iroracle import link
from iroracle.dialect import Dialect
from iroracle.flags.examples import AARCH64, NO_FLAGS, OTHER, module
from iroracle_builds.explaining.diagnosis import diagnose
from iroracle_builds.explaining.inputs import InputParser
from iroracle_builds.reading.origin import Origin
from iroracle_toolchains.toolchain import Invocation
from products import answer, assemble, invoke, said

LINES = (Path(__file__).parent / "data/public-reports.jsonl").read_text().splitlines()
REPORTS = {each["id"]: each for each in map(json.loads, LINES)}
# What each reporter needed to know, as the exit status and phrases of the output.
NEEDED = {
    "wchar-prebuilt-libc": (1, "(4 bytes, -fno-short-wchar) b.ll", "-fshort-wchar) a.ll"),
    "pic-level-error": (0, "upgrades it while reading a file: Error becomes Min", "-fpic) a.ll"),
    "pic-level-behaviours": (0, "Max becomes Min", "As written they conflict", "in memory"),
    "min-in-old-tool": (0, "accepts these flags: 15", "Max (7) changes no value"),
    "dwarf-warning-vs-max": (0, "the result is Max i32 4", "Written as Max by clang"),
    "debug-info-version-behaviour": (1, "Error against Warning, with equal values"),
    "code-model-absent": (0, "Code Model: some inputs lack this ABI key", "lacks the key b.ll"),
    "target-abi-absent": (0, "lacks the key a.ll", "clang always writes it for RISC-V"),
    "bti-behaviours": (0, "Warning i32 0 (off) b.ll", "Min by clang 15, clang 19, clang 22, rustc"),
    "bti-error-vs-min": (0, "Error i32 1 becomes Min i32 2", "in memory"),
    "pac-silently-dropped": (1, "sign-return-address: lowered from 2 to 0 lacks the key b.ll"),
    "split-lto-unit": (1, "-fsplit-lto-unit", "New in LLVM 8", "lld handles this key itself"),
    "warn-stack-size": (1, "-Wframe-larger-than", "cannot be an Error key"),
    "amdgpu-key-renamed": (1, "it is renamed amdhsa_code_object_version", "link in 11-18"),
    "nvvm-ftz-override": (1, "as Max it would be i32 1"),
    "profile-summary": (1, "a.ll against b.ll: TotalCount: i64 20 against i64 21"),
    "cg-profile-duplicate": (1, "must be unique", "a bug in whatever wrote the file"),
    "ptrauth-error-absent": (1, "different ones fail, a value and none link"),
    "xnack-mix": (1, "gfx90a:xnack+ a.ll gfx90a:xnack- b.ll", "llvm-link joins them"),
    "pac-kept-flagless-module": (1, "has no flag list b.ll", "does not lower Min"),
}
AMDGPU = 'target triple = "amdgcn-amd-amdhsa"\n'


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files(*texts):
    """A text that starts with a digit is one flag."""
    names = [f"{chr(ord('a') + number)}.ll" for number in range(len(texts))]
    for name, text in zip(names, texts, strict=True):
        Path(name).write_text(module(text) if text[0].isdigit() else text)
    return names


@pytest.mark.parametrize("id", REPORTS)
def test_public_reports(id):
    names, (status, *phrases) = files(*REPORTS[id]["modules"]), NEEDED[id]
    assert invoke("explain", *names).exit_code == status
    for phrase in phrases:
        assert phrase in said(*names)
    for release, observed in REPORTS[id]["observed"].items():
        explained = answer("explain", "--llvm", release, *names)
        assert {part: explained[part] for part in observed} == observed
        is_listed = int(release) in explained["links"][0]["releases"]
        assert is_listed == (observed["outcome"] == "ok")


@pytest.mark.parametrize(
    ("first", "second", "difference"),
    [
        ("i32 4", "i64 4", "i32 4 against i64 4: only the type differs"),
        ("i8 -1", "i32 -1", "only the type differs"),
        ("i32 4", '!"4"', "only the type differs"),
        ('!"x"', '!{!"x"}', "only the shape differs"),
        ("!{i32 1, !{i32 2}}", "!{i32 1, !{i64 2}, null}", "[1][0]: i32 2 against i64 2 (only"),
        ("!{i32 1}", "!{i32 1, null}", "[1]: only in the second"),
        ('!{!{!"a", i8 1}, !{!"b", i8 1}}', '!{!{!"b", i8 1}, !{!"a", i8 1}}', "another order"),
        ("!5", "!5", "a distinct node or a cycle equals only itself"),
        ("%t { i8 1 }", "%t { i8 1 }", "a named struct"),
        (f"!{{{', '.join(['i8 1'] * 20)}}}", f"!{{{', '.join(['i8 2'] * 20)}}}", "b.ll: and more"),
    ],
)
def test_differences(first, second, difference):
    rest = {"before": "%t = type { i8 }", "after": "!5 = distinct !{!5}"}
    assert difference in said(*files(*(module(f'1, !"k", {v}', **rest) for v in (first, second))))


def test_copies_of_one_bitcode_file_conflict_over_a_distinct_node():
    assemble("a.bc", module('1, !"k", !5', after="!5 = distinct !{}"))
    groups = answer("explain", "--no-deep", *["a.bc"] * 4, status=1)["conflicts"][0]["groups"]
    assert len(groups) == 4


@pytest.mark.parametrize(
    "flags",
    [
        ('1, !"k", i32 1', '1, !"k", i32 2', '4, !"k", i32 3'),
        ('2, !"k", i32 4', '2, !"k", i32 9', '7, !"k", i32 2'),
        ('8, !"k", i32 1', OTHER, '2, !"k", i32 1'),
        ('2, !"k", i32 1', '2, !"k", i32 2', '7, !"k", i32 0', '7, !"k", i32 1', OTHER, NO_FLAGS),
    ],
)
def test_the_two_orders_give_what_is_said_in_real_llvm(flags):
    (finding,) = answer("explain", *files(*flags))["order_dependent"]
    results = []
    for order in finding["orders"]:
        inputs = [(name, Path(name).read_text()) for name in order["inputs"]]
        real = llvm.toolchain(22).run(Invocation("llvm-link", inputs))
        is_error = order["result"] == "an error"
        assert real.ending == ("error" if is_error else "ok")
        assert is_error or f'!"k", {order["result"].partition(" ")[2]}}}' in real.stdout
        results.append(order["result"])
    assert len(set(results)) == 2


FLAG = st.builds('{}, !"k", i32 {}'.format, st.sampled_from([1, 2, 4, 7, 8]), st.integers(0, 2))


@given(
    st.lists(FLAG.map(module) | st.sampled_from([NO_FLAGS, module(OTHER)]), min_size=2, max_size=4)
)
def test_a_conflict_is_reported_just_if_some_order_fails(texts):
    parser = InputParser(Dialect())
    inputs = [parser.parse(Origin(str(number)), text) for number, text in enumerate(texts)]
    (diagnosis,) = diagnose(inputs, Dialect())
    is_reported = any((f.kind, f.severity) == ("conflict", "error") for f in diagnosis.findings)
    assert is_reported == any(link(order).outcome != "ok" for order in permutations(texts))


def test_long_append_lists_come_out_as_llvm_link_makes_them():
    declared = "declare void @f()"
    edges = [
        module(f'5, !"CG Profile", !{{!{{ptr @f, ptr @f, i64 {n}}}}}', before=declared)
        for n in range(4)
    ]
    names = files(edges[0], module(OTHER), *edges[1:])
    real = llvm.toolchain(22).run(
        Invocation("llvm-link", [(n, Path(n).read_text()) for n in names])
    )
    assert tuple(answer("explain", *names, status=0)["flags"]) == link([real.stdout]).flags


@pytest.mark.parametrize(
    ("texts", "status", "phrase"),
    [
        (('1, !"k", i32 1', '1, !"k", null'), 1, "on which llvm-link can crash"),
        (('1, !"k", i32 1', '4, !"k", i32 2'), 0, "an Override silently makes it i32 2"),
        (('1, !"k", i32 1', '1, !"j", i32 1'), 0, "k: some inputs lack this Error key"),
        (('3, !"r", !{!"k", i32 1}', '7, !"k", i32 2'), 1, "be i32 1, but the link makes it i32 2"),
        (('3, !"r", !{!"k", i32 1}',), 1, "but the link lacks it"),
        (('9, !"k", i32 1', '4, !"k", i32 1'), 0, "warning: k: invalid behavior operand"),
        (('1, !"Objective-C Garbage Collection", null',), 1, "the result is undefined"),
        (('8, !"cf-protection-branch", i32 1', OTHER), 1, "does not predict the binary"),
        (('4, !"cf-protection-branch", i32 1', '8, !"cf-protection-branch", i32 0'), 1, "stays on"),
        (('8, !"k", i32 1', '8, !"k", i32 2'), 0, "Max (7) is not safe: it changes k"),
        ((AARCH64, AMDGPU), 0, "different triples"),
        (('target datalayout = "e"', 'target datalayout = "E"'), 0, "different data layouts"),
        (("!llvm.dbg.cu = !{}",), 0, "drops the debug info"),
        (('7, !"amdgpu.xnack", i32 2',), 0, "only as Error, with the value 0 or 1"),
        (("!0 = !{", OTHER), 2, "error: a.ll: line 1: this '{' is never closed"),
    ],
)
def test_findings(texts, status, phrase):
    names = files(*texts)
    assert phrase in said(*names)
    assert answer("explain", *names, status=status)["diagnostics"] or "Max (7)" in phrase


def kernel(cpu, features=""):
    attributes = f'"target-cpu"="{cpu}" "target-features"="{features}"'
    return f"{AMDGPU}define void @f() {attributes} {{\nret void }}\n"


@pytest.mark.parametrize(
    ("texts", "target_id"),
    [
        ((kernel("fiji"), kernel("gfx803"), AMDGPU), "gfx803"),
        ((kernel("gfx90a", "+dpp,+xnack"), kernel("", "-sramecc")), "gfx90a:sramecc-:xnack+"),
        ((kernel("gfx90a"), module('1, !"amdgpu.xnack", i32 0', before=AMDGPU)), "gfx90a:xnack-"),
        ((kernel("gfx90a", "+xnack"), module('1, !"amdgpu.xnack", i32 0', before=AMDGPU)), None),
        ((kernel("gfx90a"), kernel("gfx1100")), None),
    ],
)
def test_target_ids(texts, target_id):
    explained = answer("explain", *files(*texts), status=int(not target_id))
    assert explained["links"][0]["target_id"] == target_id


@pytest.mark.parametrize(
    ("requirement", "failing"),
    [
        ("Code Model", []),
        ("Code Model=3", ["b.ll"]),
        ("Code Model = medium", ["b.ll"]),
        ("Code Model=i32 0", ["a.ll"]),
        ("target-abi=lp64d", ["b.ll"]),
        ("sign-return-address", ["b.ll"]),
        ("sign-return-address=1", ["b.ll"]),
        ("code model", ["a.ll", "b.ll"]),
    ],
)
def test_require(requirement, failing):
    first = (
        '1, !"Code Model", i32 3',
        '1, !"target-abi", !"lp64d"',
        '8, !"sign-return-address", i32 1',
    )
    second = '1, !"Code Model", i32 0', '8, !"sign-return-address", i32 0'
    names = files(module(*first, before=AARCH64), module(*second, before=AARCH64))
    unmet = answer("explain", *names, "--require", requirement)["unmet"]
    assert [name for each in unmet for name in each["inputs"]] == failing


def test_a_key_that_no_input_has_gets_a_suggestion():
    printed = said(*files('1, !"Code Model", i32 3'), "--require", "CodeModel")
    assert "lacks the key a.ll Did you mean 'Code Model'?" in printed


def test_what_if():
    names = files(module('4, !"k", i32 0', OTHER), module('4, !"k", i32 1', OTHER))
    assert answer("explain", *names, "--what-if", "k=max", status=0)["flags"][0] == (
        '!{i32 7, !"k", i32 1}'
    )
    assert "did nothing: no input has 'j'" in said(*names, "--what-if", "j=Max")
    assert "expected KEY=BEHAVIOR" in said(*names, "--what-if", "k=most")


def test_bitcode_from_a_later_release_is_pointed_out():
    assemble("a.bc", module('8, !"k", i32 1'))
    assert "LLVM 14 may be unable to read" in said("--llvm", 14, "--no-deep", "a.bc")
    assert "Behaviour 8 (Min) is new in LLVM 15" in said("--llvm", 14, "--no-deep", "a.bc")


def test_thousands_of_inputs_fit_a_screen():
    Path("out").mkdir()
    for number in range(2000):
        flags = f'1, !"wchar_size", i32 {2 if number == 777 else 4}', f'1, !"k", i32 {number % 50}'
        Path(f"out/{number}.ll").write_text(module(*flags))
        Path(f"out/{number}.d").write_text("text")
    printed = invoke("explain", "out").stdout
    assert "-fshort-wchar) out/777.ll Error" in " ".join(printed.split())
    assert len(printed.splitlines()) < 30
    assert "out/1999.d" in invoke("explain", "--all", "out").stdout


def test_a_proposal_about_code_joins_the_explanation():
    Path("a.ll").write_text("declare void @spec(i8)")
    Path("b.ll").write_text('define void @impl(i16) "implements"="spec" { unreachable }')
    assert invoke("explain", "a.ll", "b.ll").exit_code == 0
    done = invoke("explain", "--with", "implements", "a.ll", "b.ll")
    assert done.exit_code == 1
    assert "the signature of @impl does not match that of @spec" in done.stdout
