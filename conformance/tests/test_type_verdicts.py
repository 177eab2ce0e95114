"""The cases about types on real tools, and on tools with a fault."""

import shlex

import pytest

import llvm
from iroracle import verify
from iroracle.catalogue import DEVIATIONS
from iroracle.types.examples import OPTIMISED, function
from iroracle_conformance.case import generated
from iroracle_conformance.recording import run_case
from iroracle_conformance.subject import examine
from iroracle_conformance.suite import all_cases, select
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Invocation

CASES = [each for each in all_cases() if each.area == "types"]


def judged(toolchain, *globs):
    checks = select(CASES, [examine(find_toolchain(toolchain))], globs=globs)
    assert checks
    return [run_case(*each) for each in checks]


@pytest.mark.parametrize("release", llvm.RELEASES)
def test_each_deviation_is_real_in_just_its_releases(release):
    for record in judged(llvm.toolchain(release).name, "types/deviation/*"):
        deviation = DEVIATIONS[record["id"].rpartition("/")[2]]
        assert record["verdict"] in ("PASS", "XFAIL"), record
        assert (deviation.id in record["deviations"]) == (release in deviation.releases), record


SVCOUNT = 'target("aarch64.svcount")'


@pytest.mark.parametrize(
    ("held", "ending"), [(f"[2 x [2 x {SVCOUNT}]]", "crash"), (f"{{ [2 x {SVCOUNT}] }}", "error")]
)
def test_cmpxchg_of_a_scalable_array_which_the_checks_of_17_do_not_see(held, ending):
    text = function(f"%v = cmpxchg ptr null, {held} undef, {held} undef seq_cst seq_cst")
    assert verify(text, llvm=17).outcome == {"crash": "undefined"}.get(ending, ending)
    assert llvm.toolchain(17).run(Invocation("llvm-as", (("a.ll", text),))).ending == ending


def test_passes_may_delete_what_two_deviations_would_print_wrongly():
    cast = '%v = bitcast target("spirv.Image", %0) undef to target("spirv.Event")'
    case = generated("types/given", "verify", [f"{OPTIMISED}%0 = type {{ i32 }}\n{function(cast)}"])
    (check,) = select([case], [examine(llvm.toolchain(19))])
    assert run_case(*check)["verdict"] in ("PASS", "XFAIL")


def editing(before="", after=""):
    return (
        f'for file; do [ -f "$file" ] && sed -i -E {shlex.quote(before)} "$file"; done\n'
        f'"$REAL" "$@" >out; status=$?; sed -E {shlex.quote(after)} out; exit $status'
    )


def optimising(after):
    return f'[ "$2" = -O2 ] || exec "$REAL" "$@"\n{editing(after=after)}'


@pytest.mark.parametrize(
    ("id", "bodies", "reason"),
    [
        ("property/image/zero", {"opt": editing("s/spirv.Image/spirv.X/")}, "expected an error"),
        ("property/event/alloca", {"opt": editing("s/spirv.Event/a/")}, "expected success"),
        (
            "property/barrier/alloca",
            {"opt": editing("s/amdgcn/x/")},
            "expected errors: types.target.local",
        ),
        ("link/other-integer", {"link": editing(after='s/"a", 2/"a", 1/')}, "@g should have"),
        ("link/same-type", {"link": editing(after="s/target\\([^)]*\\)/ptr/")}, "no target type"),
        ("link/new-struct", {"link": editing(after="s/%S, 1/1, %S/")}, "cannot read what it"),
        ("opt/chosen", {"opt": optimising("s/spirv.Event/spirv.Queue/g")}, "@f should have"),
        (
            "opt/through-memory",
            {"opt": optimising('s/^  ret (.*)/  %z = bitcast \\1 to target("b")\\n&/')},
            "casts a target type",
        ),
    ],
)
def test_a_fault_fails_its_case(id, bodies, reason, tmp_path):
    (record,) = judged(llvm.wrapped(tmp_path, **bodies), f"types/{id}")
    assert record["verdict"] == "FAIL"
    assert reason in record["reason"]


def test_a_fixed_deviation_is_an_xpass(tmp_path):
    mended = llvm.wrapped(tmp_path, link='exec "$REAL" -S $3 $2')
    (record,) = judged(mended, "types/deviation/link-loses-remapped-target-type")
    assert record["verdict"] == "XPASS"


def test_the_proposal_is_probed_for():
    records = judged(llvm.toolchain(22).name, "types/rfc/*")
    assert {each["verdict"] for each in records} == {"UNSUPPORTED"}
