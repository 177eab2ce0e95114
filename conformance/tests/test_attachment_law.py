"""The law of merging, against real opts and opts that are broken on purpose."""

import re
import subprocess
from collections import Counter

import pytest

import llvm
from breakage import FAULTS, Broken, truncating
from command_line import as_json, iroracle
from iroracle import InputError
from iroracle.catalogue import DEVIATIONS
from iroracle.dialect import Dialect
from iroracle_conformance.areas.attachments.merging.experiment import MERGING
from iroracle_conformance.case import generated
from iroracle_conformance.recording import run_batch, run_case
from iroracle_conformance.subject import Subject
from iroracle_conformance.suite import all_cases, chosen, reproducer_of
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Invocation, Output

CASES = chosen(all_cases(), areas=["attachments"], globs=[])
DEFECTS = [each for each in DEVIATIONS.values() if ".merging." in each.origin.module]
QUICK = (16, 19, 22)


def judged(toolchain, glob, release=22):
    """The cases must be of one pass."""
    cases = [each for each in chosen(CASES, areas=[], globs=[glob]) if release in each.releases]
    records = run_batch(cases, Subject(toolchain, Dialect(release=release), ()))
    return {each["id"].rpartition("/")[2]: each for each in records}


def verdicts(toolchain, glob):
    return {kind: each["verdict"] for kind, each in judged(toolchain, glob).items()}


def rewriting(pattern, replacement):
    def fault(real, _given):
        return real._replace(stdout=re.sub(pattern, replacement, real.stdout, flags=re.MULTILINE))

    return Broken(llvm.toolchain(22), fault, ["opt"])


@pytest.mark.parametrize(
    "release",
    [pytest.param(n, marks=() if n in QUICK else pytest.mark.slow) for n in range(11, 23)],
)
def test_each_defect_shows_on_just_its_releases(release):
    subject = Subject(llvm.toolchain(release), Dialect(release=release), ())
    for each in DEFECTS:
        record = run_case(reproducer_of(each), subject)
        if release in each.releases:
            assert (record["verdict"], record["deviations"]) == ("XFAIL", [each.id]), record
        else:
            is_sound = record["verdict"] in ("PASS", "XFAIL", "UNSUPPORTED")
            assert (is_sound, each.id in record["deviations"]) == (True, False), record


def test_gvn_also_crashes_if_the_other_load_of_the_group_gives_a_pointer():
    text = """; iroracle: passes=gvn
    declare void @use(i32) inaccessiblememonly nounwind willreturn nofree nosync
    define ptr @f(ptr align 16 dereferenceable(16) %p, i1 %c) nofree nosync {
    entry:
      br i1 %c, label %first, label %end
    first:
      %member = load i32, ptr %p, !invariant.group !{}
      call void @use(i32 %member)
      %again = load i32, ptr %p
      %is_zero = icmp eq i32 %again, 0
      br i1 %is_zero, label %aside, label %second
    aside:
      call void @use(i32 0)
      br label %second
    second:
      %pointer = load ptr, ptr %p, !invariant.group !{}
      br label %end
    end:
      %result = phi ptr [ %pointer, %second ], [ null, %entry ]
      %last = load i32, ptr %p
      call void @use(i32 %last)
      ret ptr %result
    }"""
    case = generated("attachments/given", "apply", [text])
    record = run_case(case, Subject(llvm.toolchain(22), Dialect(), ()))
    assert record["verdict"] == "XFAIL"
    assert record["deviations"] == ["gvn-crashes-on-invariant-group"]


def test_the_exact_division_is_lost_in_machine_code():
    real, text = llvm.toolchain(22), DEVIATIONS["early-cse-keeps-fpmath"].reproducer.inputs[0]

    def exact_divisions(module):
        options = ("-O1", "-mtriple=amdgcn", "-mcpu=gfx900")
        return real.run(Invocation("llc", (("a.ll", module),), options)).stdout.count("div_fixup")

    merged = real.run(Invocation("opt", (("a.ll", text),), ("-passes=early-cse",))).stdout
    assert (exact_divisions(text), exact_divisions(merged)) == (1, 0)


def test_the_manuals_c_program_is_miscompiled(tmp_path, pytestconfig):
    source = pytestconfig.rootpath / "docs/examples/selected-pointer.c"
    statuses = []
    for level in ("-O0", "-O1"):
        subprocess.run([llvm.program("clang-22"), level, source, "-o", tmp_path / "a"], check=True)
        statuses.append(subprocess.run([tmp_path / "a"], check=False).returncode)
    assert statuses == [0, 1]


def test_a_sound_opt_passes_and_its_defect_is_expected():
    found = verdicts(llvm.toolchain(22), "site/hoist/load/*")
    assert found.pop("invariant.group") == "XFAIL"
    assert set(found.values()) == {"PASS"}


@pytest.mark.parametrize("claim", ["!noundef !{}", "!invariant.load !{}", '!noalias !{!{!"s"}}'])
def test_an_opt_that_adds_a_claim_fails(claim):
    adding = rewriting(r"= load i32, ptr %p, align 8$", rf"\g<0>, {claim}")
    record = judged(adding, "site/gvn/load/range")["range"]
    assert (record["verdict"], "gvn adds" in record["reason"]) == ("FAIL", True)


@pytest.mark.parametrize(
    ("kind", "weaker", "stronger"),
    [
        ("range", r"i32 0, i32 100\}", "i32 0, i32 10}"),
        ("align", r"!\{i64 4\}", "!{i64 16}"),
        ("dereferenceable", r"!\{i64 4\}", "!{i64 16}"),
    ],
)
@pytest.mark.parametrize("site", ["hoist", "sink", "gvn-hoist"])
def test_an_opt_that_keeps_the_stronger_of_two_fails(site, kind, weaker, stronger):
    record = judged(rewriting(weaker, stronger), f"site/{site}/load/{kind}")[kind]
    assert (record["verdict"], f"keeps !{kind}" in record["reason"]) == ("FAIL", True)


@pytest.mark.parametrize("kind", ["noundef", "invariant.load", "invariant.group"])
@pytest.mark.parametrize("site", ["licm-hoist", "instcombine-select"])
def test_an_opt_that_keeps_a_claim_when_it_speculates_fails(site, kind):
    keeping = rewriting(r"= load i32, ptr %p, align \d+$", rf"\g<0>, !{kind} !{{}}")
    record = judged(keeping, f"site/{site}/load/{kind}")[kind]
    # Loads that instcombine merges do keep invariant.group, and the deviation cannot tell these.
    is_excused = (site, kind) == ("instcombine-select", "invariant.group")
    assert record["verdict"] == ("XFAIL" if is_excused else "FAIL")
    assert "(speculated)" in record["actual"]["ir"]


def test_a_claim_that_no_dump_of_a_pipeline_shows_still_fails():
    adding = rewriting(r"= load i32, ptr %p, align \d+$", r"\g<0>, !invariant.load !{}")
    assert verdicts(adding, "site/O2-common/load/tbaa") == {"tbaa": "FAIL"}


def test_a_deviation_of_one_pass_excuses_no_other_fault_of_it():
    """gvn's defect is in the load that it makes, so one that stays in place is not covered."""
    widening = rewriting(r'!"wide", (!\d+)', r'!"narrower", \1')
    assert verdicts(widening, "site/gvn/load/tbaa") == {"tbaa": "FAIL"}


def test_an_opt_that_strips_all_metadata_proves_nothing():
    stripping = rewriting(r", ![a-z].*$", "")
    assert set(verdicts(stripping, "site/hoist/*").values()) == {"UNSUPPORTED"}
    subject = Subject(stripping, Dialect(), ())
    shown = {run_case(reproducer_of(each), subject)["verdict"] for each in DEFECTS}
    assert shown.isdisjoint({"PASS", "XPASS"})


@pytest.mark.parametrize("fault", [*(e for e in FAULTS if e != "succeeds"), "truncates"])
def test_a_broken_opt_passes_no_site(fault):
    broken = Broken(llvm.toolchain(22), FAULTS.get(fault, truncating))
    assert set(verdicts(broken, "site/hoist/store/*").values()) <= {"FAIL", "CRASH", "TIMEOUT"}


def test_a_kind_that_is_always_dropped_passes_by_its_control():
    record = judged(llvm.toolchain(22), "site/licm-hoist/load/noundef")["noundef"]
    assert (record["verdict"], record["actual"]["ir"]) == ("PASS", "")


def test_a_site_that_does_not_fire_is_unsupported(tmp_path):
    idle = 'for a; do shift; case $a in -passes=*) ;; *) set -- "$@" "$a";; esac; done'
    toolchain = find_toolchain(llvm.wrapped(tmp_path, opt=f'{idle}\nexec "$REAL" "$@"'))
    records = judged(toolchain, "site/hoist/*").values()
    assert {(each["verdict"], "did not fire" in each["reason"]) for each in records} == {
        ("UNSUPPORTED", True)
    }


def test_cases_share_a_process_and_only_the_one_at_fault_fails():
    runs = []

    def chokes(real, given):
        runs.append(given)
        return Output("crash", "", "") if "@hoist.load.noundef.second(" in given else real

    found = verdicts(Broken(llvm.toolchain(22), chokes), "site/hoist/load/*")
    assert found.pop("noundef") == "CRASH"
    assert Counter(found.values()) == {"PASS": 11, "XFAIL": 1}
    assert runs[0].count("define ") > 50
    assert len(runs) < len(found)


def test_diff_shows_where_a_toolchain_keeps_less(tmp_path):
    forgetful = llvm.wrapped(tmp_path, opt='"$REAL" "$@" | sed "/weaker/,/^}/s/, !range ![0-9]*//"')
    for name, toolchain in (("old", "22"), ("new", forgetful)):
        options = ("--toolchain", toolchain, "--filter", "site/hoist/load/range")
        assert iroracle("conformance", *options, "--out", tmp_path / name).returncode == 0
    folders = tmp_path / "old", tmp_path / "new"
    assert as_json("diff", *folders)["counts"]["changed"] == 1
    assert "weaker: load !range {i32 0, i32 100}" in iroracle("diff", *folders).stdout


def overclaims(text):
    case = generated("attachments/given", "apply", [f"; iroracle: passes=gvn\n{text}"])
    return MERGING.answer(case, Dialect()).parts["overclaims"]


def load(name, attachment, type_="i32"):
    body = f"  %v = load {type_}, ptr %p{attachment}\n  ret {type_} %v\n"
    return f"define {type_} @{name}(ptr %p) {{\n{body}}}\n"


@pytest.mark.parametrize("is_cyclic", [False, True])
def test_a_long_chain_of_types_is_followed_without_recursion(is_cyclic):
    last = 5000
    types = [f'!{n} = !{{!"t{n}", !{n + 1}, i64 0}}\n' for n in range(10, last)]
    types.append(f'!{last} = !{{!"root"{", !10, i64 0" * is_cyclic}}}\n')
    tags = f"!0 = !{{!10, !10, i64 0}}\n!1 = !{{!{last - 1}, !{last - 1}, i64 0}}\n{''.join(types)}"
    assert not overclaims(load("f", ", !tbaa !0") + load("f.after", ", !tbaa !1") + tags)
    found = overclaims(load("f", ", !tbaa !1") + load("f.after", ", !tbaa !0") + tags)
    assert bool(found) != is_cyclic


@pytest.mark.parametrize(
    ("before", "after", "follows"),
    [
        ("i8 -2, i8 2", "i8 -3, i8 2", True),
        ("i8 -2, i8 2", "i8 0, i8 2", False),
        ("i8 -2, i8 0", "i8 5, i8 0", True),
        ("i8 0, i8 2, i8 4, i8 6", "i8 4, i8 2", True),
        ("i8 0, i8 2, i8 3, i8 6", "i8 4, i8 2", False),
    ],
)
def test_ranges_wrap_around(before, after, follows):
    first, second = (f", !range !{{{each}}}" for each in (before, after))
    assert bool(overclaims(load("f", first, "i8") + load("f.after", second, "i8"))) != follows


def test_a_slot_that_a_pass_splits_off_may_have_the_tag_of_any_field():
    text = """\
; iroracle: passes=sroa
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define i32 @f(ptr %p) {
  %m = alloca [4 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %m, ptr %p, i64 16, i1 false), !tbaa.struct !0
  %first = load i32, ptr %m
  ret i32 %first
}
!0 = !{i64 0, i64 4, !2, i64 4, i64 12, !4}
!1 = !{!"head", !{!"root"}, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{!"tail", !{!"root"}, i64 0}
!4 = !{!3, !3, i64 0}
"""
    subject = Subject(llvm.toolchain(22), Dialect(), ())
    record = run_case(generated("attachments/given", "apply", [text]), subject)
    assert (record["verdict"], "tail" in record["actual"]["ir"]) == ("PASS", True)


def test_a_domain_and_the_inliners_copy_of_it_are_two_domains():
    scopes = """\
!0 = distinct !{!0, !"domain"}
!1 = distinct !{!1, !0, !"a"}
!2 = distinct !{!2, !"domain"}
!3 = distinct !{!3, !2, !"b"}
!4 = distinct !{!4, !0, !"b"}
"""
    after = load("f.after", ", !alias.scope !{!1}") + scopes
    assert not overclaims(load("f", ", !alias.scope !{!1, !3}") + after)
    assert overclaims(load("f", ", !alias.scope !{!1, !4}") + after)


def test_no_pass_is_blamed_for_a_claim_of_a_call_on_what_its_callee_speculates():
    pointers = "ptr align 4 dereferenceable(4) %p, ptr align 4 dereferenceable(4) %q, i1 %c"
    text = f"""\
; iroracle: passes=instcombine,inline
define internal i32 @callee({pointers}) nofree nosync {{
  %chosen = select i1 %c, ptr %p, ptr %q
  %v = load i32, ptr %chosen
  ret i32 %v
}}
define i32 @f({pointers}) {{
  %v = call i32 @callee({pointers}), !noalias !{{!0}}
  ret i32 %v
}}
!0 = distinct !{{!0, !1, !"a"}}
!1 = distinct !{{!1, !"domain"}}
"""
    subject = Subject(llvm.toolchain(22), Dialect(), ())
    record = run_case(generated("attachments/given", "apply", [text]), subject)
    assert (record["verdict"], record["actual"]["ir"].count("load !noalias")) == ("PASS", 2)


def test_a_scalar_in_one_lane_is_not_blamed_for_the_use_of_another():
    start = """(ptr %p) {
  %next = getelementptr i32, ptr %p, i64 1
  %ranged = load i32, ptr %p, !range !{i32 0, i32 8}
  store i32 %ranged, ptr %next
"""
    before = "  %v = load i32, ptr %p\n"
    after = "  %both = load <2 x i32>, ptr %p\n  %v = extractelement <2 x i32> %both, i32 0\n"
    end = "  ret i32 %v\n}\n"
    text = f"define i32 @f{start}{before}{end}define i32 @f.after{start}{after}{end}"
    assert not overclaims(text)


def test_poison_in_other_bytes_of_a_wider_load_is_not_laid_to_an_attachment():
    start = """(ptr %p, ptr %q) {
  %ranged = load i64, ptr %q, !range !{i64 1, i64 0}
  store i64 %ranged, ptr %p
  %low = load i32, ptr %q
  store i32 %low, ptr %p
"""
    before = "  %v = load i32, ptr %p\n  ret i32 %v\n}\n"
    after = "  %wide = load i64, ptr %p\n  %v = trunc i64 %wide to i32\n  ret i32 %v\n}\n"
    assert not overclaims(f"define i32 @f{start}{before}define i32 @f.after{start}{after}")


def test_what_cannot_be_traced_is_named():
    with pytest.raises(InputError, match=r"@f cannot be traced.*fp128"):
        overclaims(load("f", "", "fp128") + load("f.after", ", !noundef !{}", "fp128"))
    for text, cause in ((load("f", ""), "passes="), ("; iroracle: passes=gvn\n", "must define")):
        with pytest.raises(InputError, match=cause):
            MERGING.predict(generated("attachments/given", "apply", [text]), Dialect())
