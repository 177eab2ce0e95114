"""What `loops` and `verify` claim. The expected values are what opt does with each input."""

from pathlib import Path

import pytest

import iroracle
from iroracle.dialect import Dialect
from iroracle.loops import keeping, keeping_rules
from iroracle.loops.examples import Level, hint, loop, nest, vectorized_by
from iroracle.loops.nests import LoopModule
from iroracle.loops.shapes import Shape, shaped
from iroracle.rule import Deviation
from iroracle_grammar.module import Module

DATA = Path(__file__).parent / "data" / "loops"
FULL = hint("unroll.full")


def read(name):
    return (DATA / f"{name}.ll").read_text()


def rules(result):
    return [each.rule for each in result.diagnostics if each.severity != "note"]


def planned(text, **options):
    return iroracle.plan_loops(text, **options).nests[0].loops


def unstated(text):
    """Without the comment that states the trip counts."""
    return text.partition("\n")[2]


@pytest.mark.parametrize("name", ["id-on-guard-and-latch", "latch-of-two-loops"])
def test_a_hint_that_a_latch_has_is_not_called_lost(name):
    assert rules(iroracle.verify(read(name))) == []
    *outer, inner = planned(read(name))
    assert inner.results[0].startswith("unrolled")
    assert all(each.attributes == () for each in outer)


@pytest.mark.parametrize(
    ("release", "unrolled"),
    [(11, ["inner"]), (12, ["outer"]), (14, ["outer"]), (15, ["outer", "inner"])],
)
def test_the_only_latch_of_two_loops(release, unrolled):
    loops = planned(read("only-latch-of-two-loops"), llvm=release)
    assert [each.header for each in loops if each.results[0].startswith("unrolled")] == unrolled


@pytest.mark.parametrize("how", ["noinline optnone {", "#0 {"])
def test_no_pass_runs_on_optnone(how):
    text = read("optnone").replace("noinline optnone {", how) + "attributes #0 = { optnone }"
    plan = iroracle.plan_loops(text)
    assert (iroracle.verify(text).outcome, plan.outcome) == ("ok", "ok")
    assert plan.nests[0].loops[0].results == ("unchanged [distribute.enable]",)
    assert "optnone, so no pass runs" in plan.as_text()
    twin = text.partition("!0 =")[0].replace("@fill", "@twin").replace(how, "{")
    assert iroracle.verify(twin + text).outcome == "undefined"


def test_full_unrolling_is_a_fact_only_with_a_constant_trip_count():
    text = read("full-unroll-runtime")
    assert rules(iroracle.plan_loops(text)) == ["loops.leftover"]
    assert "no loop is left" in iroracle.plan_loops(text.replace("%next, %n", "%next, 9")).as_text()
    inlinable = iroracle.plan_loops(text.replace("define", "define internal"))
    assert "else a loop is left" in inlinable.as_text()
    assert "no loop is left" not in inlinable.as_text()
    assert "iroracle audit" in inlinable.as_text()
    assert len(inlinable.as_json()["assumptions"]) == 3


@pytest.mark.parametrize(
    ("start", "step", "test", "trips"),
    [
        (0, "add i64 %i, 1", "slt i64 %next, 10", 10),
        (0, "add i64 %i, 1", "slt i64 %i, 10", 11),
        (2, "add i64 %i, 3", "ule i64 %next, 11", 4),
        (10, "add i64 %i, -2", "ne i64 %next, 0", 5),
        (10, "sub i64 %i, 1", "slt i64 0, %next", 10),
        (9, "add i64 %i, 1", "slt i64 %next, 3", 1),
        (0, "add i64 %i, 2", "ne i64 %next, 7", "unknown"),
        (5, "add i64 %i, -1", "uge i64 %next, 0", "unknown"),
        (0, "add i64 %i, 1", "sgt i64 %next, 0", "unknown"),
        (1, "shl i64 %i, 1", "slt i64 %next, 64", "unknown"),
        ("%n", "add i64 %i, -1", "ne i64 %next, 0", "runtime"),
    ],
)
def test_trip_counts(start, step, test, trips):
    text = read("full-unroll-runtime").replace("[ 0,", f"[ {start},")
    text = text.replace("add nuw nsw i64 %i, 1", step).replace("slt i64 %next, %n", test)
    assert planned(text)[0].trips == trips


UNOPTIMISED = """
define float @f(ptr %p, i32 %n) {
  %i = alloca i32
  %bound = alloca i32
  %sum = alloca float
  store i32 3, ptr %bound
  store i32 0, ptr %i
  br label %test
test:
  %a = load i32, ptr %i
  %b = load i32, ptr %bound
  %wide = sext i32 %a to i64
  %most = sext i32 %b to i64
  %done = icmp sge i64 %wide, %most
  br i1 %done, label %exit, label %body
body:
  %x = load float, ptr %p
  %old = load float, ptr %sum
  %new = call float @llvm.fmuladd.f32(float %x, float %x, float %old)
  store float %new, ptr %sum
  %c = load i32, ptr %i
  %d = add nsw i32 %c, 1
  store i32 %d, ptr %i
  br label %test, !llvm.loop !0
exit:
  ret float 0.0
}
declare float @llvm.fmuladd.f32(float, float, float)
!0 = distinct !{!0, !{!"llvm.loop.vectorize.enable", i1 true}}
"""


def test_variables_are_followed_before_mem2reg():
    assert planned(UNOPTIMISED)[0].trips == 3
    assert "may unroll it fully" in planned(UNOPTIMISED)[0].caveats[0]
    assert planned(UNOPTIMISED.replace("i32 3,", "i32 %n,"))[0].trips == "runtime"
    escaping = UNOPTIMISED.replace("store i32 3, ptr %bound", "store ptr %bound, ptr %p")
    assert planned(escaping)[0].trips == "unknown"
    assert rules(iroracle.verify(UNOPTIMISED)) == ["loops.vectorize.sum"]
    scaled = UNOPTIMISED.replace("float %x, float %old)", "float %old, float %x)")
    assert rules(iroracle.verify(scaled)) == []


def test_a_short_inner_loop_does_not_stop_the_vectorizer():
    def plan(inner):
        return iroracle.plan_loops(unstated(nest(None, Level(vectorized_by(4)), inner)))

    outer, inner = plan(Level(trips=3)).nests[0].loops
    assert (outer.results[0][:10], inner.results, len(inner.caveats)) == ("vectorized", (), 1)
    assert "unless a heuristic" in plan(Level(trips=40)).diagnostics[0].message
    for certain in (Level(), Level((hint("unroll.disable"),), 3)):
        assert plan(certain).diagnostics[0].message.endswith("only an innermost loop can be")


@pytest.mark.parametrize("command", [iroracle.verify, iroracle.plan_loops])
def test_a_huge_full_unroll_is_warned_of(command):
    def said(*trips, llvm=22):
        text = unstated(nest(None, *(Level((FULL,), each) for each in trips)))
        return [each.message for each in command(text, llvm=llvm).diagnostics]

    assert said(1000) == []
    assert "100,000 copies of its body, which can hang" in said(100_000)[0]
    assert "counting its inner loops" in said(500, 500)[0]
    assert len(said(2, 100_000)) == 1
    assert "which can hang" in said(2**31, llvm=18)[0]
    assert "refuses" in said(2**31, llvm=19)[0]


@pytest.mark.parametrize(
    ("step", "hints", "warns"),
    [
        ("fadd float %old, %term", vectorized_by(4), True),
        ("fmul float %term, %old", [hint("vectorize.width", 8)], True),
        ("fsub float %old, %term", [hint("vectorize.enable", True)], True),
        ("fsub float %term, %old", vectorized_by(4), False),
        ("fadd reassoc float %old, %term", vectorized_by(4), False),
        ("fadd float %term, %term", vectorized_by(4), False),
        ("fadd float %old, %term", [hint("interleave.count", 4)], False),
        ("fadd float %old, %term", [hint("vectorize.enable", False)], False),
    ],
)
def test_a_sum_that_a_hint_may_reorder_is_warned_of(step, hints, warns):
    text = unstated(loop("", *hints, trips=8, body="sum")).replace("fadd float %old, %term", step)
    assert ("loops.vectorize.sum" in rules(iroracle.verify(text))) == warns


HAZARDS = [each for each in vars(keeping_rules).values() if isinstance(each, Deviation)]
HIT_ANY_LOOP = ("edge-splitting-strands-id", "structurizecfg-drops-id")


@pytest.mark.parametrize("hazard", HAZARDS, ids=lambda each: each.id)
def test_a_hazard_excuses_its_own_shape_and_no_plain_loop(hazard):
    dialect = Dialect(release=hazard.releases[0])

    def excuses(text):
        loops = LoopModule.read(Module(text, name="a.ll", release=dialect.release))
        facts = keeping.predict(loops, dialect).facts
        assert keeping.found_in(loops, dialect) == list(facts.after.items())
        of_groups = keeping_rules.keeps_groups in hazard.rules
        return any(hazard in facts.hazards(dialect, n, of_groups=of_groups) for n in facts.after)

    (text,) = hazard.reproducer.inputs
    assert excuses(text)
    through = text.splitlines()[0].partition("=")[2]
    assert excuses(shaped(through, Shape("counted"))) == (hazard.id in HIT_ANY_LOOP)
