"""`verify` on loop metadata: measured inputs, real compilers, and each kind of fault."""

import json
import re
from itertools import combinations
from pathlib import Path

import pytest

import iroracle
import llvm
import nests
from iroracle import InputError
from iroracle.loops.examples import hint, loop, tag
from iroracle.loops.vocabulary import ATTRIBUTES
from iroracle_toolchains.toolchain import Invocation
from nests import counted, hinted

DATA = Path(__file__).parent / "data" / "measured-loops.jsonl"
ROWS = [json.loads(line) for line in DATA.read_text().splitlines()]


def faults(text, **options):
    said = iroracle.verify(text, **options).diagnostics
    return [
        (d.severity, d.rule.removeprefix("loops."), d.line) for d in said if d.severity != "note"
    ]


def message(text, **options):
    return iroracle.verify(text, **options).diagnostics[0].message


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["id"])
def test_what_crashes_or_is_refused_is_reported_at_its_line(row):
    line = row["input"][: row["input"].index("\n!0 = ")].count("\n") + 2
    for span, observed in row["observed"].items():
        first, _, last = span.partition("-")
        for release in range(int(first), int(last or first) + 1):
            result = iroracle.verify(row["input"], llvm=release)
            errors = [each for each in result.diagnostics if each.severity == "error"]
            if observed.startswith("CRASH"):
                assert (result.outcome, [each.line for each in errors]) == ("undefined", [line])
            elif observed.startswith("ERR"):
                assert result.outcome == "error"
                assert [(each.message, each.line) for each in errors] == [(observed[4:], line)]
            else:
                assert result.outcome != "error"


def test_no_malformed_operand_that_verify_lets_through_stops_an_assertions_build():
    """llvmlite's LLVM has assertions, so it shows what a release build might survive by luck."""
    shapes = ((), ("null",), ('!"s"',), ("!{}",), (0,), (1, 1))
    names = [name for name in ATTRIBUTES if not re.search('"|followup_[^a]', name)]
    texts = [loop("O2", hint(name, *shape)) for name in names for shape in shapes]
    tolerated = [text for text in texts if iroracle.verify(text).outcome == "ok"]
    assert 0 < len(tolerated) < len(texts)
    toolchain = llvm.toolchain("llvmlite")
    for text in tolerated:
        output = toolchain.run(Invocation("opt", [("a.ll", text)], ("-O2",)))
        assert output.ending == "ok", (text, output.stderr)


PRAGMA = """void f(float *a, float x) {
#pragma clang loop vectorize(enable) unroll_count(8)
  for (int i = 0; i < 1024; i++) a[i] *= x;
}"""


@pytest.mark.parametrize("options", ["-O0", "-O2 -g"])
@pytest.mark.parametrize("release", [15, 19, 22])
def test_the_unroll_that_clang_loses_in_a_followup(release, options):
    text = nests.clang(release, PRAGMA, *options.split())
    said = iroracle.verify(text, llvm=release).diagnostics
    assert {each.rule for each in said} == ({"loops.followup.nested-id"} if release < 22 else set())
    assert all("unroll.count 8" in each.message for each in said)


CLAUSES = """vectorize(enable) vectorize(disable) vectorize(assume_safety) vectorize_width(4)
    interleave(disable) interleave_count(2) unroll(full) unroll(disable) unroll_count(3)
    distribute(enable) pipeline(disable)"""


@pytest.mark.parametrize("options", ["-O0", "-O1", "-O3 -g"])
def test_sound_output_of_clang_gives_no_warning(options):
    pairs = [p for p in combinations(CLAUSES.split(), 2) if p[0][:6] != p[1][:6]]
    pragmas = [f"clang loop {' '.join(each)}" for each in pairs] + ["omp simd", "unroll_and_jam"]
    source = "\n".join(
        f"void f{n}(float *a, float *b, int n) {{\n#pragma {pragma}\n"
        f"for (int i = 0; i < {'n' if n % 2 else 20}; i++) {{ a[i + 1] = a[i] * 2; b[i]++; }} }}"
        for n, pragma in enumerate(pragmas)
    )
    text = nests.clang(22, source, "-fopenmp-simd", *options.split())
    assert "!llvm.access.group" in text
    assert iroracle.verify(text, strict=True).diagnostics == ()


def test_sound_output_of_rustc_gives_no_warning():
    text = nests.rustc("#[no_mangle] pub fn f(a: &mut [u32]) { for x in a { *x *= 3 } }", "-O")
    assert "!llvm.loop" in text
    assert iroracle.verify(text, strict=True).diagnostics == ()


BY_FOUR = hint("unroll.count", 4)
TOLERATED = {
    "id.self-reference": [counted(f"!{{{BY_FOUR}}}"), counted("!DIExpression()")],
    "id.attribute": [hinted("i32 1"), hinted('!"llvm.loop.unroll.disable"'), hinted("!{i8 1}")],
    "attribute.name": [hinted(hint("unroll.cuont", 4)), hinted(tag("llvm.lop.unroll.disable"))],
    "attribute.operands": [
        hinted(hint("unroll.count", -1)),
        hinted(hint("unroll.disable", False)),
        hinted(hint("vectorize.enable")),
        hinted(hint("vectorize.enable", 1)),
        hinted(hint("parallel_accesses")),
        hinted(hint("unroll.followup_all", hint("vectorize.width"))),
    ],
    "attribute.vector-factor": [hinted(hint("interleave.count", 32))],
    "hints.duplicate": [hinted(BY_FOUR, BY_FOUR), hinted(*[hint("unroll.followup_all")] * 2)],
    "hints.contradiction": [
        hinted(hint("unroll.full"), BY_FOUR),
        hinted(hint("unroll_and_jam.enable"), hint("unroll_and_jam.count", 1)),
        hinted(hint("vectorize.enable", False), hint("vectorize.width", 4)),
    ],
    "followup.nested-id": [hinted("!0")],
}


@pytest.mark.parametrize(("rule", "text"), [(r, t) for r in TOLERATED for t in TOLERATED[r]])
def test_what_llvm_tolerates_is_a_warning_and_strictly_an_error(rule, text):
    assert (iroracle.verify(text).outcome, faults(text)) == ("ok", [("warning", rule, 9)])
    assert iroracle.verify(text, strict=True).outcome == "error"
    assert faults(text, strict=True) == [("error", rule, 9)]


def test_every_fault_is_reported_once_at_the_node_that_has_it():
    after = f"!1 = {hint('unroll.count')}\n!2 = {hint('unroll.followup_all', '!1', '!2', '!3')}\n"
    text = hinted("!1", "!2", "null", after=after + "!3 = !{}\n")
    assert sorted(faults(text), key=lambda each: each[2]) == [
        ("error", "id.attribute", 9),
        ("error", "attribute.operands", 10),
        ("error", "id.attribute", 12),
    ]


@pytest.mark.parametrize(
    ("attribute", "release", "advice"),
    [
        (hint("vectorise.width", 4), 22, 'did you mean "llvm.loop.vectorize.width"?'),
        (tag("unroll.disable"), 22, 'did you mean "llvm.loop.unroll.disable"?'),
        (hint("licm.disable"), 22, 'did you mean "llvm.licm.disable"?'),
        (hint("unroll.followup"), 22, 'did you mean "llvm.loop.unroll.followup_unrolled"?'),
        (hint("isdistributed", 1), 21, "it is new in LLVM 22"),
        (hint("interchange.enable", True), 22, "it needs --with interchange"),
        (hint("zzz"), 22, "is ignored"),
    ],
)
def test_an_unknown_name_comes_with_advice(attribute, release, advice):
    assert message(hinted(attribute), llvm=release).endswith(advice)


def test_a_name_of_another_tool_is_its_own_business():
    assert faults(hinted(tag("julia.simdloop"), '!{!"amdgpu.loop.unroll.threshold", null}')) == []


def test_a_hint_off_the_latch_is_reported_unless_nothing_is_lost():
    def off_latch(*hints, after=""):
        text = hinted(*hints, after=after).replace(", !llvm.loop !0", "")
        return faults(text.replace("br label %loop", "br label %loop, !llvm.loop !0"))

    compiled = '!llvm.ident = !{!1}\n!1 = !{!"clang"}'
    lost = [("warning", "id.on-latch", 3)]
    assert off_latch(hint("unroll.disable")) == off_latch(BY_FOUR, after=compiled) == lost
    assert (
        off_latch(hint("mustprogress")) == off_latch(hint("unroll.disable"), after=compiled) == []
    )
    on_fence = counted(f"!{{!0, {BY_FOUR}}}", between="fence acquire, !llvm.loop !0 ")
    assert faults(on_fence) == []
    only_there = on_fence.replace("label %exit, !llvm.loop !0", "label %exit")
    assert faults(only_there) == [("warning", "id.on-latch", 5)]
    unreachable = hinted(BY_FOUR).replace("br label %loop", "br label %exit")
    assert faults(unreachable) == []


def test_latches_must_have_the_very_same_loop_id():
    def two_latches(second):
        again = f"br i1 %more, label %loop, label %out, !llvm.loop {second}\nout: ret void"
        text = hinted(BY_FOUR, after=f"!1 = distinct !{{!1, {BY_FOUR}}}")
        return faults(text.replace("ret void", again))

    assert two_latches("!0") == []
    assert two_latches("!1") == [("warning", "id.latches-agree", 7)]


def test_unreadable_loop_metadata_names_its_line():
    with pytest.raises(InputError, match=r"m0\.ll:9: true is not a value of type i32"):
        iroracle.verify(hinted(hint("unroll.count", "i32 true")))


def test_a_long_chain_and_a_wide_cycle_of_followups_end():
    links = [f"!{n} = {hint('unroll.followup_all', f'!{n + 1}')}" for n in range(1, 1200)]
    last = hint("vectorize.followup_all", "null", *["!1200"] * 200)
    text = hinted("!1", after="\n".join([*links, f"!1200 = {last}"]))
    assert ("error", "id.attribute", 1209) in faults(text)
    assert len(iroracle.plan_loops(text).as_text()) < 1000
