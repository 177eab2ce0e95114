"""The plan for a nest, and the interchange proposal."""

import pytest

import iroracle
import nests
from iroracle import InputError
from iroracle.loops.examples import Level, hint, loop, nest, tag, vectorized_by
from iroracle.loops.interchange_rules import CYCLE, ENABLE
from nests import hinted

DISABLE = hint("interchange.enable", False)


def said(plan):
    return [(d.rule.removeprefix("loops."), d.message) for d in plan.diagnostics if d.file]


def interchanged(*levels, **options):
    text = nest(None, *map(Level, levels), body="rows")
    return iroracle.plan_loops(text, proposals=["interchange"], **options)


def order(plan):
    return "".join(plan.nests[0].final_order)


def then(role, *hints):
    return hint(f"interchange.followup_{role}", *hints)


def test_a_nest_from_clang_has_its_source_lines_and_requests():
    source = """void f(float *a, int n) {
    for (int i = 0; i < n; i++) {
#pragma clang loop vectorize_width(4) interleave_count(2) unroll_count(8)
      for (int j = 0; j < n; j++) a[j] += i;
#pragma nounroll
      while (a[i] > 1) a[i] /= 2;
    } }"""
    (plan,) = iroracle.plan_loops(
        nests.clang(22, source, "-g", "-Xclang", "-disable-O0-optnone")
    ).nests
    outer, first, second = plan.loops
    assert plan.order == plan.final_order == (outer.header, first.header, second.header)
    assert [(each.depth, each.source) for each in plan.loops] == [
        (1, "<stdin>:2:5"),
        (2, "<stdin>:4:7"),
        (2, "<stdin>:6:7"),
    ]
    assert set(outer.requests.values()) == {"heuristic"}
    assert (first.requests["vectorize"], second.requests["unroll"]) == ("forced", "disabled")
    assert first.results[0].startswith("vectorized, unrolled: 16 copies, width 4 [")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            hinted(hint("unroll.count", 2), hint("unroll.followup_all", *vectorized_by(4))),
            "never run",
        ),
        (nest(None, Level(vectorized_by(4)), Level()), "only an innermost loop"),
        (hinted(hint("unroll_and_jam.count", 2)), "exactly one loop inside"),
        (loop("", hint("unroll.full")), "not in the pipeline"),
        (loop("unroll", hint("unroll.full")), "trip count is not constant"),
        (loop("distribute", hint("distribute.enable", True)), "not legal"),
    ],
)
def test_a_request_that_is_left_says_why(text, cause):
    ((rule, message),) = said(iroracle.plan_loops(text))
    assert rule == "leftover"
    assert cause in message


def test_the_text_shows_the_tree():
    inner = Level((hint("unroll.full"),), 4)
    text = nest(None, Level((hint("disable_nonforced"), hint("unroll.count", 3))), inner)
    assert iroracle.plan_loops(text, strict=True).as_text().splitlines()[:-5] == [
        "@f",
        "  %i [disable_nonforced, unroll.count 3]",
        "    | forced: unroll",
        "    | disabled: interchange, licm-versioning, distribute, vectorize, unroll-and-jam",
        "    | if the assumptions below hold, it becomes:",
        "    > unrolled: 3 copies [disable_nonforced, unroll.disable]",
        "    > remainder []",
        "    %j [unroll.full]",
        "      | forced: unroll",
        "      | disabled: unroll-and-jam",
        "      | heuristic: interchange, licm-versioning, distribute, vectorize",
        "      | if the assumptions below hold, it becomes:",
        "      > fully unrolled: no loop is left",
    ]


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        ("passes=unrol", "unknown name 'unrol'"),
        ("passes=unroll,unroll", "named twice"),
        ("loop.trips=0", "a positive number"),
        ("speed=3", "expected passes"),
    ],
)
def test_a_bad_comment_is_refused(comment, cause):
    with pytest.raises(InputError, match=f"m0.ll:2: .*{cause}"):
        iroracle.plan_loops(f"\n; iroracle: {comment}\n{hinted()}")


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([(), (ENABLE, then("next_outer", ENABLE)), ()], "kij"),
        ([(ENABLE,), (), (ENABLE,), ()], "jilk"),
        ([(ENABLE,), (), ()], "jik"),
        ([(DISABLE,), (ENABLE,), ()], "ikj"),
        ([(ENABLE, hint("disable_nonforced")), ()], "ji"),
    ],
)
def test_swaps_that_the_proposal_decides(levels, expected, strict):
    plan = interchanged(*levels, strict=strict)
    assert (plan.outcome, order(plan), said(plan)) == ("ok", expected, [])


def test_without_the_proposal_nothing_is_swapped():
    plan = iroracle.plan_loops(nest(None, Level((ENABLE,)), Level(), body="rows"))
    assert (order(plan), [rule for rule, _ in said(plan)]) == ("ij", ["attribute.name"])


def test_adjacent_requests_stop_it_and_earlier_swaps_stay():
    at_once = interchanged((ENABLE,), (ENABLE,), ())
    later = interchanged((ENABLE,), (), (ENABLE, then("next_outer", ENABLE)), ())
    assert (order(at_once), order(later)) == ("ijk", "ijlk")
    for plan in (at_once, later):
        assert [rule for rule, _ in said(plan)] == ["interchange.adjacent", "leftover", "leftover"]


def test_a_disabled_loop_blocks_only_its_own_pair():
    plan = interchanged((ENABLE,), (), (ENABLE,), (DISABLE,), strict=True)
    assert (plan.outcome, order(plan)) == ("ok", "jikl")
    assert "%l disables it" in said(plan)[0][1]
    assert order(interchanged((DISABLE,), (ENABLE, then("next_outer", ENABLE)), ())) == "ikj"


def test_the_next_outer_followup_is_appended_and_the_others_replace():
    own = tag("own")
    followups = [then(role, tag(role)) for role in ("outer", "inner", "next_outer")]
    plan = interchanged((own,), (own, ENABLE, *followups), (own,))
    assert [each.results for each in plan.nests[0].loops] == [
        ('unchanged ["own", "next_outer"]',),
        ('unchanged ["outer"]',),
        ('unchanged ["inner"]',),
    ]


@pytest.mark.parametrize(
    ("levels", "as_patched", "question"),
    [
        ([(ENABLE, then("outer", ENABLE)), (), ()], "jki", "before the swap"),
        ([(), (ENABLE, then("all", tag("t"))), ()], "ikj", "followup_all reaches"),
        ([(ENABLE,), (), (ENABLE,)], "ijk", "stops the others"),
        ([(ENABLE, then("next_outer", tag("t"))), ()], "ji", "outermost loop"),
        ([(ENABLE,), (), (ENABLE, then("next_outer", tag("t"))), ()], "jilk", "comes first"),
    ],
)
def test_what_only_the_patch_decides_is_strictly_unspecified(levels, as_patched, question):
    assert (interchanged(*levels).outcome, order(interchanged(*levels))) == ("ok", as_patched)
    strictly = interchanged(*levels, strict=True)
    assert strictly.outcome == "unspecified"
    assert any(question in message for _, message in said(strictly))


def test_followups_that_cycle_never_end():
    for ask in (iroracle.plan_loops, iroracle.verify):
        result = ask(CYCLE, proposals=["interchange"])
        assert (result.outcome, result.diagnostics[0].rule) == (
            "undefined",
            "loops.interchange.cycle",
        )


def test_only_when_forced_leaves_nothing_to_the_heuristic():
    for forced, others in ((False, "heuristic"), (True, "disabled")):
        (plan,) = interchanged((ENABLE,), (), only_when_forced=forced).nests
        assert [each.requests["interchange"] for each in plan.loops] == ["forced", others]


def test_only_when_forced_needs_the_proposal():
    with pytest.raises(ValueError, match="needs the proposal"):
        iroracle.plan_loops("", only_when_forced=True)


def test_a_swap_changes_which_loop_can_be_vectorized():
    plan = interchanged((ENABLE, then("outer", *vectorized_by(4))), (tag("t"),))
    assert said(plan) == []
    assert plan.nests[0].loops[0].results[0].startswith("vectorized")
