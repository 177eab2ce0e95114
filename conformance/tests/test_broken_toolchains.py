"""The harness, tested as it tests LLVM: no case that depends on a broken part may pass."""

import re
from collections import Counter

import pytest

import llvm
from breakage import FAULTS, Broken, editing, truncating
from command_line import iroracle
from iroracle.dialect import Dialect
from iroracle_conformance.areas import areas
from iroracle_conformance.recording import run_case
from iroracle_conformance.subject import Subject, examine
from iroracle_conformance.suite import all_cases
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Output

CASES = {case.id: case for case in all_cases() if 22 in case.releases}
BAD = ("FAIL", "CRASH", "TIMEOUT")
_FLAG = (
    editing(r"(module.flags = !\{.*?)(?:, )?!\d+\}", r"\1}"),
    editing(r"\Z", '!llvm.module.flags = !{!99}\n!99 = !{i32 1, !"more", i32 1}\n'),
)
_TYPE = (
    editing(r'^(define|declare)(.*?)target\("[^()]*\)', r"\1\2ptr"),
    editing(r"\Z", 'define void @more(target("more") %x) {\n  ret void\n}\n'),
)
_MARKER = r"^  call void @llvm.directive.*\n"
_REGION = (editing(_MARKER, ""), editing(_MARKER, r"\g<0>\g<0>"))
_ATTRIBUTE = (
    editing(r'"implements"="(?!spec.(linkonce|avail|int|priv))[^"]*"', '"other"'),
    editing(r"\Z", 'define i32 @more(i32) "implements"="spec.more" {\n  ret i32 9\n}\n'),
)
_NUMBER = (editing(r"\d$", ""), editing(r"\d$", r"\g<0>7"))
_HINT = (
    editing(r"^(!\d+ = distinct !\{!\d+), !\d+", r"\1"),
    editing(r"^(!\d+ = distinct !\{!\d+)", r'\1, !{!"more"}'),
)
_ID = (editing(r":xnack[-+]", ""), editing(r'(amdgcn_target "[^":]*)', r"\1:sramecc-"))
_ELF_FLAG = (editing(r"XNACK_O\w+", ""), editing(r"SRAMECC_ANY", "SRAMECC_ON"))
_ATTACHMENT = (editing(r", !(range|tbaa) !\d+", ""), editing(r"^  ret void", r"\g<0>, !prof !{}"))
_ENTRY = (editing(r"^(!llvm.ident = .*), !\d+", r"\1"), editing(r"\Z", "!llvm.commandline = !{}\n"))
_SYMBOL = (editing(r"(?s)-- Begin function.*?-- End function", ""),)

# For each area and program: the edits that drop and add one fact, and cases of each kind of ending.
OPERATIONS = {
    ("flags", "llvm-link"): (
        _FLAG,
        "langref/max langref/error-disagrees langref/warning-disagrees absence/no-list+no-list"
        " alone/error/i32 deviation/null-crashes-error-message deviation/override-comes-too-late"
        " deviation/extreme-with-warning-crashes deviation/link-skips-input-verification"
        " deviation/max-reads-64-bits deviation/objc-gc-only-is-not-checked",
    ),
    ("flags", "opt"): (
        _FLAG,
        "langref/key-twice verify/arity/3 verify/pauthabi/absent+absent upgrade/PIC-Level/error"
        " deviation/cg-profile-crashes-verifier deviation/upgrade-breaks-module",
    ),
    ("target-id", "clang"): (
        _ID,
        "parse/gfx90a:xnack+ parse/gfx90a:xnack bundle/gfx90a,gfx90a:xnack+"
        " bundle/gfx90a:xnack+,gfx90a:xnack- deviation/amdgpu-id-trailing-colon",
    ),
    ("target-id", "ld.lld"): ((), "merge/gfx90a:xnack+,gfx90a:xnack+ merge/gfx90a,gfx908"),
    ("target-id", "llvm-readobj"): (_ELF_FLAG, "merge/gfx90a:xnack+,gfx90a:xnack+"),
    ("target-id", "clang-offload-bundler"): (
        (),
        "compatible/gfx90a,gfx90a compatible/gfx90a,gfx908 compatible/gfx90a,gfx90a:xnack",
    ),
    ("loops", "opt"): (
        _HINT,
        "unroll/count-2/runtime vectorize/illegal langref/estimate-too-wide malformed/count-null"
        " deviation/jammed-loop-still-warns",
    ),
    ("loops", "lli"): (
        _NUMBER,
        "unroll/count-2/runtime deviation/interchange-keeps-parallel-accesses",
    ),
    ("types", "llvm-as"): (
        (),
        "property/event/alloca property/image/zero misuse/add link/same-type"
        " deviation/unnamed-struct-parameter-printed-as-address",
    ),
    ("types", "llvm-link"): (
        _TYPE,
        "link/same-type link/equal-struct link/illegal-global-of-other-name",
    ),
    ("types", "opt"): (_TYPE, "opt/chosen deviation/opt-crashes-on-scalable-aggregate"),
    ("regions", "opt"): (
        _REGION,
        "langref/same-trace langref/phi bundle.kcfi/constant langref/convergent-call operands/gvn"
        " guard/jump-threading/intrinsic-form",
    ),
    ("regions", "llvm-link"): (_REGION, "link/scope"),
    ("regions", "lli"): (_NUMBER, "langref/same-trace"),
    ("regions", "llc"): (_SYMBOL, "strip/scope"),
    ("attachments", "opt"): (
        _ATTACHMENT,
        "verifying/range-wraps verifying/tbaa-scalar-tag verifying/range-overlaps"
        " verifying/one-weight-for-select deviation/null-limit-crashes-verifier"
        " deviation/nontemporal-node-is-not-checked",
    ),
    ("attachments", "lli"): (_NUMBER, "deviation/memcpyopt-keeps-tbaa"),
    ("attachments", "llvm-link"): (
        _ENTRY,
        "verifying/entries-are-appended verifying/ident-of-two-is-linked",
    ),
    ("implements", "llvm-link"): (_ATTRIBUTE, "rfc/linked-in link/used"),
    ("implements", "opt"): (_ATTRIBUTE, "globaldce/used O2/used measured/intrinsic-body"),
    ("implements", "lli"): (_NUMBER, "rfc/vec-add"),
}


def judged(id, toolchain):
    """Without the health check, which would end the run."""
    return run_case(CASES[id], Subject(toolchain, Dialect(), ()))


def needing(program):
    real = llvm.toolchain(22)
    return real if real.command_line(program) else llvm.missing(f"{program}-22")


@pytest.mark.parametrize(("area", "program"), OPERATIONS)
def test_no_case_passes_on_a_program_that_is_broken_for_it(area, program):
    real, (edits, names) = needing(program), OPERATIONS[area, program]
    # These spoil only a result.
    names_of_edits = ("truncates", "drops a fact", "adds a fact")
    faults = FAULTS | dict(zip(names_of_edits, (truncating, *edits), strict=False))
    struck = Counter()
    for id in (f"{area}/{name}" for name in names.split()):
        sound = Broken(real, lambda output, _: output)
        record = judged(id, sound)
        assert (record["verdict"] in ("PASS", "XFAIL"), program in sound.used) == (True, True), id
        for name, fault in (faults if record["actual"]["outcome"] == "ok" else FAULTS).items():
            broken = Broken(real, fault, [program])
            record = judged(id, broken)
            struck[name] += bool(broken.spoilt)
            assert not broken.spoilt or record["verdict"] in BAD, (id, name, record["reason"])
    # A program that never fails here is not changed by always succeeding.
    assert {name for name in faults if not struck[name]} <= {"succeeds"}


def test_every_area_is_among_them():
    assert {area for area, _ in OPERATIONS} == set(areas())


@pytest.mark.slow
def test_a_toolchain_that_always_fails_earns_nothing_in_the_whole_suite():
    """Its error even has the words of a real diagnostic."""
    said = Output("error", "", "error: linking module flags 'k': IDs have conflicting values\n")
    subject = Subject(Broken(llvm.toolchain(22), lambda *_: said, runs=False), Dialect(), ())
    verdicts = Counter(run_case(case, subject)["verdict"] for case in CASES.values())
    assert verdicts.keys() == {"FAIL", "UNSUPPORTED"}
    assert verdicts["FAIL"] > 3500


def reworded(real, _given):
    is_error = real.ending == "error"
    return real._replace(stderr="Licensed to Acme\nerror: that will not do\n") if is_error else real


@pytest.mark.parametrize(
    "id",
    [
        "flags/three/error2+error4+error6",
        "flags/verify/last-of-several/key",
        "target-id/parse/gfx90a:xnack",
        "loops/langref/estimate-too-wide",
        "types/misuse/add",
        "types/elementtype/declaration",
        "regions/langref/phi",
        "implements/measured/intrinsic-body",
    ],
)
def test_an_error_in_other_words_counts_only_if_the_control_is_accepted(id):
    real = needing("clang")
    record = judged(id, Broken(real, reworded))
    assert (record["verdict"], record["reworded"][-1]) == ("PASS", "that will not do")
    record = judged(id, Broken(real, FAULTS["fails"]))
    assert (record["verdict"], "control" in record["reason"]) == ("FAIL", True)


def test_the_control_is_close_enough_to_meet_the_same_unrelated_error():
    def chokes_on_max(real, given):
        return FAULTS["fails"]() if "i32 7, " in given else real

    record = judged("flags/pair/error+max/equal", Broken(llvm.toolchain(22), chokes_on_max))
    assert (record["verdict"], "control" in record["reason"]) == ("FAIL", True)


def test_an_error_in_unknown_words_is_never_a_fix():
    id, real = "flags/deviation/null-crashes-error-message", llvm.toolchain(22)
    for words, verdict in (("no licence", "FAIL"), ("IDs have conflicting values", "XPASS")):
        said = Output("error", "", f"error: {words}\n")
        fixed = Broken(
            real, lambda output, _, said=said: said if output.ending == "crash" else output
        )
        assert judged(id, fixed)["verdict"] == verdict


def test_a_failed_assertion_is_declared_but_no_other_crash():
    def crashing(words):
        return lambda real, given: Output("crash", "", words) if "i128" in given else real

    id, real = "flags/deviation/max-reads-64-bits", llvm.toolchain(22)
    assert judged(id, Broken(real, crashing("Assertion `bits <= 64' failed")))["verdict"] == "XFAIL"
    assert judged(id, Broken(real, crashing("")))["verdict"] == "CRASH"


@pytest.mark.parametrize(
    ("flags", "verdict"),
    [
        ('!{i32 7, !"k", i32 12345}; !{i32 1, !"other", i32 1}', "XFAIL"),
        ('!{i32 7, !"k", i32 12345}; !{i32 1, !"other", i32 2}', "FAIL"),
        ('!{i32 7, !"k", i32 12345}', "FAIL"),
        ('!{i32 1, !"other", i32 1}', "FAIL"),
    ],
)
def test_all_but_an_unpredictable_value_is_still_compared(flags, verdict):
    nodes = flags.split("; ")
    listed = ", ".join(f"!{n}" for n in range(len(nodes)))
    text = f'source_filename = "a"\n!llvm.module.flags = !{{{listed}}}\n'
    text += "".join(f"!{n} = {each}\n" for n, each in enumerate(nodes))
    case = CASES["flags/deviation/extreme-with-warning-crashes"].edited(
        lambda given: given.replace("!{!0}", '!{!0, !1}\n!1 = !{i32 1, !"other", i32 1}')
    )
    lucky = Broken(llvm.toolchain(22), lambda *_: Output("ok", text, ""), runs=False)
    assert run_case(case, Subject(lucky, Dialect(), ()))["verdict"] == verdict


def test_a_linker_that_makes_a_vector_is_held_to_the_other_symbols():
    real = llvm.toolchain(21)
    extra = 'define void @g(target("spirv.Event") %x) {\n  ret void\n}\n'
    case = CASES["types/deviation/link-loses-remapped-target-type"]
    case = case.edited(lambda text: text + extra * ("@f" in text))
    for fault, verdict in (
        (lambda output, _: output, "XFAIL"),
        (editing("Event", "Queue"), "FAIL"),
    ):
        subject = Subject(Broken(real, fault, ["llvm-link"]), Dialect(release=21), ())
        assert run_case(case, subject)["verdict"] == verdict


def test_an_lli_without_this_machines_target_gives_way_to_llvmlite():
    said = Output("error", "", "lli: No available targets are compatible with triple\n")
    cross = Broken(llvm.toolchain(22), lambda *_: said, ["lli"])
    assert judged("loops/unroll/count-2/runtime", cross)["verdict"] == "PASS"


@pytest.mark.parametrize(
    ("bodies", "words"),
    [
        ({"link": "echo libfoo.so is missing >&2; exit 127"}, "could not start:\nlibfoo.so"),
        ({"opt": "echo no licence >&2; exit 1"}, "opt failed:\nno licence"),
        ({"link": "echo waiting >&2; sleep 600", "opt": "sleep 600"}, "timed out:\nwaiting"),
    ],
)
def test_an_unhealthy_toolchain_ends_the_run_with_its_own_words(bodies, words, tmp_path):
    calls = tmp_path / "calls"
    bodies = {key: f"echo called >> {calls}; {body}" for key, body in bodies.items()}
    name = llvm.wrapped(tmp_path, **bodies)
    done = iroracle("conformance", "--toolchain", name, "--timeout", 1, "--out", tmp_path / "out")
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert len(calls.read_text().split()) == 1


@pytest.mark.parametrize(
    ("banner", "has_caveat"),
    [
        ("LLVM (http://llvm.org/):\n  LLVM version 17.0.6\n  Optimized build.", False),
        ("Ubuntu LLVM version 17.0.6", False),
        ("LLVM (http://llvm.org/):\n  LLVM version 17.0.0git", False),
        ("Apple LLVM version 17.0.0\n  Optimized build.", True),
        ("Apple LLVM 17", True),
        ("Acme (http://example.org/):\n  LLVM version 17.0.6", True),
        ("LLVM (http://llvm.org/):\n  LLVM version 17.0.6-acme-3", True),
    ],
)
def test_a_version_string_that_is_not_upstreams_gets_a_caveat(banner, has_caveat, tmp_path):
    real = llvm.toolchain(22).location
    llvm.script(
        tmp_path / "llvm-link", f'[ "$1" = --version ] && exec echo "{banner}"; exec {real} "$@"'
    )
    subject = examine(find_toolchain(str(tmp_path)))
    assert subject.dialect.release == 17
    assert any(re.search("not upstream's", each) for each in subject.notes) == has_caveat
