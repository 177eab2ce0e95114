"""Real opt passes the loop cases, a faulty one does not, and the observer sees what is there."""

import subprocess
from contextlib import closing

import pytest

import llvm
from iroracle import InputError
from iroracle.catalogue import DEVIATIONS
from iroracle.dialect import Dialect
from iroracle.loops.examples import Level, hint, loop, nest, tag
from iroracle.loops.interchange_rules import ENABLE
from iroracle.loops.setting import ONLY_WHEN_FORCED
from iroracle.loops.shapes import Shape, shaped
from iroracle_conformance.areas.loops.experiment import LOOPS
from iroracle_conformance.areas.loops.reading import transformed
from iroracle_conformance.case import generated
from iroracle_conformance.documented import read_case as read_documented
from iroracle_conformance.judge import Trial, judge
from iroracle_conformance.observation import Observation
from iroracle_conformance.recording import run_case
from iroracle_conformance.subject import examine
from iroracle_conformance.suite import all_cases, select
from iroracle_toolchains.bench import Bench
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Output

CASES = [case for case in all_cases() if case.area == "loops"]
PROPOSED = Dialect(proposals=frozenset({"interchange"}))


def judged(name, *globs):
    with closing(find_toolchain(name)) as toolchain:
        for check in select(CASES, [examine(toolchain)], globs=globs):
            yield run_case(*check)


@pytest.mark.parametrize("release", [14, 22])
def test_each_deviation_is_real_in_just_its_releases(release):
    for record in judged(llvm.toolchain(release).name, "loops/deviation/*"):
        deviation = DEVIATIONS[record["id"].rpartition("/")[2]]
        assert record["verdict"] in (("UNSUPPORTED",) if deviation.proposal else ("PASS", "XFAIL"))
        # Whether a quirk strikes depends on the build.
        if deviation.form != "quirk":
            assert (deviation.id in record["deviations"]) == (release in deviation.releases), record


@pytest.mark.parametrize("release", [14, 19])
def test_an_unrolled_loop_gets_an_overflow_check_in_old_releases(release):
    (record,) = judged(llvm.toolchain(release).name, "loops/chain/unroll-4,vectorize")
    assert record["verdict"] == "XFAIL"
    assert ("epilogue-lacks-runtime-disable" in record["deviations"]) == (release == 14)


@pytest.mark.parametrize(
    ("latch", "deviations"),
    [
        ("switch-of-range", ["shared-latch-id-leaves-many-edges"]),
        ("switch-of-one", []),
        ("twice", []),
    ],
)
def test_a_shared_latch_loses_its_id_by_its_edges_and_not_its_blocks(latch, deviations):
    case = generated("loops/given", "hints", [shaped("licm", Shape("shared"), Shape(latch))])
    record = run_case(case, examine(llvm.toolchain(22)))
    assert record["verdict"] == ("XFAIL" if deviations else "PASS")
    assert record["deviations"] == deviations


def test_a_loop_may_come_to_share_the_latch_and_the_hints_of_an_inner_one():
    text = shaped("simplifycfg", Shape("shared"), Shape("empty"))
    record = run_case(generated("loops/given", "hints", [text]), examine(llvm.toolchain(22)))
    assert (record["verdict"], record["actual"]["ir"].count("unroll.count 5")) == ("PASS", 2)


def test_a_match_that_needs_three_choices_is_found_past_a_near_miss():
    (record,) = judged(llvm.toolchain(22).name, "loops/chain/both-declined")
    assert record["verdict"] == "PASS"
    assert record["actual"]["stderr"].count(": loop not ") == 2


def test_llvmlite_checks_what_it_can_and_says_what_it_cannot():
    expected = {
        "loops/deviation/jam-loses-remainder-followup": "XFAIL",
        "loops/deviation/malformed-operand-asserts": "XFAIL",
        "loops/langref/unroll-followups": "PASS",
        "loops/langref/runtime-disable": "UNSUPPORTED",
        "loops/langref/vectorize-then-unroll": "XFAIL",
        "loops/langref/width-alone": "UNSUPPORTED",
        "loops/pr127474/chained": "UNSUPPORTED",
    }
    assert {each["id"]: each["verdict"] for each in judged("llvmlite", *expected)} == expected


def editing(before="", after="", stderr=""):
    return (
        f"""for file; do [ -f "$file" ] && sed -i -E '{before}' "$file"; done\n"""
        '"$REAL" "$@" >out 2>err; status=$?\n'
        f"sed -E '{after}' out; sed -E '{stderr}' err >&2; exit $status"
    )


def ignoring(name):
    """The passes never see the name, and the output has it again, so only its effect is missing."""
    return editing(f"s/llvm.loop.({name})/hidden.\\1/g", "s/hidden\\./llvm.loop./g")


FAULTS = {
    "unroll count": (ignoring("unroll.count"), "langref/unroll-count"),
    "unroll disable": (ignoring("unroll.disable"), "langref/unroll-disable"),
    "disable_nonforced": (ignoring("disable_nonforced"), "unroll/nonforced/8"),
    "unroll followup": (ignoring("unroll.followup_remainder"), "langref/unroll-followups"),
    "jam count": (ignoring("unroll_and_jam.count"), "langref/jam-followups"),
    "jam disable": (ignoring("unroll_and_jam.disable"), "jam/disable"),
    "jam followup": (ignoring("unroll_and_jam.followup_inner"), "langref/jam-followups"),
    "interleave count": (ignoring("interleave.count"), "langref/vectorize-defaults"),
    "vectorize followup": (ignoring("vectorize.followup_all"), "vectorize/followup/every"),
    "distribute followup": (ignoring("distribute.followup_seq"), "langref/distribute-followups"),
    "licm disable": (ignoring("licm_versioning.disable"), "langref/licm-versioning-disable"),
    "half the count": (editing('s/count", i32 8/count", i32 4/'), "unroll/count-8/runtime"),
    "no warning": (editing(stderr="/^warning/d"), "vectorize/illegal"),
    "wrong code": (editing(after="s/(new.2 = mul .*), 3/\\1, 5/"), "langref/unroll-count"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_opt_fails(name, tmp_path):
    body, id = FAULTS[name]
    faulty = llvm.wrapped(tmp_path, opt=body)
    (tmp_path / "bin" / "lli").symlink_to(llvm.toolchain(22).command_line("lli")[0])
    (record,), (sound,) = judged(faulty, id), judged("22", id)
    assert (record["verdict"], sound["verdict"] in ("PASS", "XFAIL")) == ("FAIL", True)


def test_a_fixed_deviation_is_an_xpass(tmp_path):
    quiet = llvm.wrapped(tmp_path, opt=editing(stderr="/not unroll-and-jammed/d"))
    (record,) = judged(quiet, "*/jammed-loop-still-warns")
    assert (record["verdict"], record["deviations"]) == ("XPASS", ["jammed-loop-still-warns"])


def test_the_command_of_the_wrong_code_prints_two_results():
    (record,) = judged(llvm.toolchain(22).name, "*/interchange-keeps-parallel-accesses")
    done = subprocess.run(record["command"], shell=True, capture_output=True, text=True, check=True)
    before, after = map(int, done.stdout.split())
    assert before != after


def verdict_on(given, output):
    """Of a toolchain with the proposal whose opt gives this."""
    case, bench = generated("loops/given", "loops", [given]), Bench(llvm.toolchain(22), PROPOSED)
    built = LOOPS.predict(case, PROPOSED)
    actual = Observation(output, (), transformed(built.facts.loops, output.stdout, output.stderr))
    return bench.alone(judge(Trial(case, LOOPS, bench, built, actual))).verdict


@pytest.mark.parametrize("release", [14, 22])
def test_the_observer_sees_the_swap_that_a_real_opt_made(release):
    """No release takes the request, so the swap is one that the heuristic wants anyway."""
    subject, levels = examine(llvm.toolchain(release)), [Level((tag("a"),)), Level((tag("b"),))]
    free = generated("loops/given", "loops", [nest("interchange", *levels, body="columns")])
    built, bench = LOOPS.predict(free, subject.dialect), subject.bench
    actual = bench.alone(LOOPS.observe(free, built, bench))
    assert [each.text()[0] + min(each.attributes) for each in actual.facts.loops] == [
        'j"b"',
        'i"a"',
    ]
    for request, verdict in (((ENABLE,), "PASS"), ((), "FAIL")):
        given = nest(ONLY_WHEN_FORCED, Level((tag("a"), *request)), levels[1], body="columns")
        assert verdict_on(given, actual.output) == verdict


def in_order(headers, hints=()):
    """A nest whose loops have the bounds that these have in the usual order."""
    text = nest("", Level(hints), *[Level()] * (len(headers) - 1), body="rows")
    bounds = {"i": 9, "j": 8, "k": 7}
    for place, header in zip("ijk", headers, strict=False):
        text = text.replace(
            f"ne i64 %{place}.1, {bounds[place]}", f"ne i64 %{place}.1,  {bounds[header]}"
        )
    return text.replace(",  ", ", ")


@pytest.mark.parametrize("headers", ["ijk", "ikj", "jik", "jki", "kij", "kji"])
def test_the_observer_takes_only_the_expected_order(headers):
    chained = Level((ENABLE, hint("interchange.followup_next_outer", ENABLE)))
    given = nest(ONLY_WHEN_FORCED, Level(), chained, Level(), body="rows")
    verdict = verdict_on(given, Output("ok", in_order(headers), ""))
    assert verdict == ("PASS" if headers == "kij" else "FAIL")
    assert verdict_on(given, Output("ok", in_order(headers, (ENABLE,)), "")) == "FAIL"


def test_the_probe_finds_an_opt_that_takes_the_request(tmp_path):
    force = "-loop-interchange-profitabilities=ignore"
    body = f'grep -qs interchange.enable nest.ll && exec "$REAL" {force} "$@"; exec "$REAL" "$@"'
    for name, proposals in ((llvm.wrapped(tmp_path, opt=body), {"interchange"}), ("22", set())):
        assert examine(find_toolchain(name)).dialect.proposals == proposals


def test_an_input_that_cannot_be_executed_is_no_pass():
    subject = examine(llvm.toolchain(22))
    text = (
        loop("").replace("  ret void", "  call void @abort()\n  ret void") + "declare void @abort()"
    )
    record = run_case(generated("loops/given", "loops", [text]), subject)
    assert (record["verdict"], record["reason"][:16]) == ("FAIL", "the input itself")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("j.hints = []", "'i' is missing"),
        ("i.trips = 0", "'trips' is from 1"),
        ("i.trip = 4", "unknown key 'trip'"),
        ('body = "split"\ni = {}\nj = {}', "for a single loop"),
        ('body = "diagonal"\ni = {}', "for two loops"),
        ('body = "rows"\ni.trips = 99', "its own trip counts"),
    ],
)
def test_a_bad_nest_is_refused_with_its_cause(tmp_path, table, cause):
    head = 'title = "t"\nsource = "s"\nrules = ["loops.leftover"]\ncommand = "loops"\n'
    (tmp_path / "a.toml").write_text(f'{head}[nest]\n{table}\n[expect]\noutcome = "ok"\n')
    with pytest.raises(InputError, match=cause):
        read_documented(tmp_path / "a.toml", "a")


def test_a_loss_of_hints_passes_only_if_a_hazard_explains_it(tmp_path):
    def verdict(name, case):
        (record,) = judged(name, f"loops/keep/{case}")
        return record["verdict"], record["deviations"]

    real = llvm.toolchain(22).name
    assert verdict(real, "simplifycfg/opaque") == ("PASS", [])
    assert verdict(real, "simplifycfg/either-value") == (
        "PASS",
        ["simplifycfg-makes-latch-a-switch"],
    )
    for kind, case in (("loop", "opaque"), ("access.group", "counted+run-of-stores")):
        faulty = llvm.wrapped(
            tmp_path / kind, opt=f'"$REAL" "$@" | sed "s/, !llvm.{kind} ![0-9]*//"'
        )
        assert verdict(faulty, f"simplifycfg/{case}")[0] == "FAIL"
