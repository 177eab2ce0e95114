"""`verify` and `link` on types, against what real tools gave."""

import json
from pathlib import Path

import pytest

import iroracle
import llvm
from iroracle import InputError, Source
from iroracle.types.examples import EVENT, LANE, UNKNOWN, function
from iroracle_toolchains.toolchain import Invocation

MEASURED = Path(__file__).with_name("data") / "measured-types.jsonl"
QUEUE = 'target("spirv.Queue")'
PROPOSED = {"proposals": ["element-types"]}


def errors(result):
    return [each for each in result.diagnostics if each.severity == "error"]


@pytest.mark.parametrize("release", range(11, 23))
def test_verify_says_what_llvm_as_said(release):
    rows = list(map(json.loads, MEASURED.read_text().splitlines()))
    rows = [row for row in rows if row["releases"][0] <= release <= row["releases"][1]]
    assert len(rows) >= 14
    for row in rows:
        result = iroracle.verify(row["text"], llvm=release)
        assert result.outcome == ("error" if row["error"] else "ok"), row
        if row["error"] and release > 12:
            assert errors(result)[0].message == row["error"], row


def statepoint(wrapped, count=0, passed="", result=None):
    callee = "@llvm.experimental.gc.statepoint.p0"
    arguments = f"i64 0, i32 0, ptr elementtype({wrapped}) %p, i32 {count}, i32 0{passed}"
    taken = f"%r = call {result} @llvm.experimental.gc.result.{result}(token %t)" if result else ""
    return f"""declare token {callee}(i64, i32, ptr, i32, i32, ...)
    declare i8 @llvm.experimental.gc.result.i8(token)
    define void @f(ptr %p) gc "statepoint-example" {{
      %t = call token (i64, i32, ptr, i32, i32, ...) {callee}({arguments}, i32 0, i32 0)
      {taken}
      ret void
    }}"""


@pytest.mark.parametrize("release", [15, 22])
@pytest.mark.parametrize(
    "text",
    [
        "declare void @llvm.a(ptr immarg)\n"
        + function("call void @llvm.a(ptr immarg elementtype(i8) null)"),
        "declare void @g(...)\n" + function("call void (...) @g(ptr elementtype(i8) immarg null)"),
        "declare void @llvm.prefetch.p0(ptr immarg elementtype(i8), i32, i32, i32)",
        statepoint("i32"),
        statepoint("void ()"),
        statepoint("void (i8)"),
        statepoint("void (i8)", 1, ", i8 1"),
        statepoint("void (i8)", 1, ", i16 1"),
        statepoint("void (i8, ...)"),
        statepoint("void (i8, ...)", 2, ", i8 1, i16 1"),
        statepoint("i8 (...)"),
        statepoint("i8 ()", result="i8"),
        statepoint("i16 ()", result="i8"),
    ],
)
def test_what_goes_with_elementtype_is_judged_as_opt_judges_it(text, release):
    real = llvm.toolchain(release).run(Invocation("opt", [("a.ll", text)]))
    result = iroracle.verify(text, llvm=release)
    assert result.outcome == real.ending, real.stderr
    assert all(f"{each.message}\n" in real.stderr for each in errors(result))


@pytest.mark.parametrize(
    "line",
    [
        f"load {EVENT}, i32 1",
        f"store {EVENT} undef, i32 1",
        f"select i1 true, {EVENT} undef, {QUEUE} undef",
        f"insertvalue {{ {EVENT} }} undef, {QUEUE} undef, 0",
        f"insertvalue {{ {EVENT} }} undef, {EVENT} undef, 1",
        f"insertelement <2 x {LANE}> undef, i8 1, i8 0",
        f"freeze {{ {EVENT} }} {{ {EVENT} zeroinitializer }}",
        f"freeze {EVENT} ptrtoint (ptr @f to i8)",
        f"atomicrmw xchg ptr null, {EVENT} undef seq_cst",
    ],
)
def test_operands_are_judged_as_opt_judges_them(line):
    real = llvm.toolchain(22).run(Invocation("opt", [("a.ll", function(line))]))
    result = iroracle.verify(function(line))
    assert result.outcome == real.ending, real.stderr
    assert all(each.message in real.stderr for each in errors(result)), real.stderr


def test_a_fault_has_its_line_however_the_file_was_saved():
    text = f"%S = type {{ {UNKNOWN} }}\n\n" + function("%a = alloca i8", "%b = alloca\n %S")
    for saved in (text, "\ufeff" + text.replace("\n", " ; target(\r\n").rstrip()):
        (error,) = errors(iroracle.verify(Source("a.ll", saved)))
        assert (error.rule, error.file, error.line) == ("types.target.sized", "a.ll", 5)


def test_a_name_for_a_target_type_is_that_type():
    text = f"%H = type {UNKNOWN}\n%A = type [1 x %H]\n"
    uses = (
        "%v = freeze %H zeroinitializer",
        "%v = alloca %A",
        "call void null(ptr byval(%H) null)",
    )
    found = [errors(iroracle.verify(text + function(each)))[0].rule for each in uses]
    assert found == ["types.target.zero", "types.target.sized", "types.target.sized"]


def test_names_and_strings_are_not_keywords():
    text = '@s = constant [7 x i8] c"target("\ndeclare void @target(i8)\ndeclare void @opaque(i8)'
    assert iroracle.verify(text, llvm=11).outcome == "ok"


def test_the_proposal_spells_the_same_type():
    text = function(f"ret {EVENT} %x", parameters='opaque("spirv.Event") %x', result=EVENT)
    assert iroracle.verify(text, **PROPOSED).outcome == "ok"
    assert errors(iroracle.verify(text))[0].message == "expected type"
    other = text.replace('opaque("spirv.Event")', 'opaque("x")')
    assert errors(iroracle.verify(other, **PROPOSED))[0].rule == "types.target.identity"


def test_a_long_chain_of_structs_is_followed():
    chain = "".join(f"%s{at + 1} = type {{ %s{at} }}\n" for at in range(1500))
    text = f"%s0 = type {{ {UNKNOWN} }}\n{chain}@g = external global %s1500\n"
    assert errors(iroracle.verify(text))[0].rule == "types.target.global"
    with pytest.raises(InputError, match="deeper than the limit"):
        iroracle.link([text.replace("external global %s1500", "global %s1500 undef")] * 2, llvm=19)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('\ndeclare void @f(target("a",))', 2, "unexpected"),
        (f"declare void @f({EVENT})\ndeclare void @f()", 2, "@f is defined twice"),
        ('declare void @f(target("a", %U))', 1, "undefined type %U"),
        (function(f"%v = load {EVENT}"), 2, "lacks an operand"),
        (f"@g = external global {'[1 x ' * 150}{EVENT}{']' * 150}", 1, "deeper than the limit"),
    ],
)
def test_bad_text_is_refused_with_its_line(text, line, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        iroracle.verify(text)
    assert refusal.value.line == line


def declared(parameter, structs=""):
    return f"{structs}declare void @f({parameter})\n"


def defined(parameter, structs=""):
    return structs + function(parameters=f"{parameter} %x")


NODE, OTHER_NODE = "%node = type { i32, ptr }\n", "%node = type { i64, ptr }\n"


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (
            declared("ptr elementtype(i32)"),
            defined("ptr elementtype(i8)"),
            "i32* in m0.ll, and i8*",
        ),
        (declared("i32*"), defined("i8*"), "parameter 1 is i32* in m0.ll, and i8* in m1.ll"),
        (declared('ptr "elementtype"="i32"'), defined("ptr byval(i8)"), "i32* in"),
        (declared(EVENT), defined(QUEUE), f"{EVENT} in m0.ll, and {QUEUE}"),
        (declared(f"{{ {EVENT} }}"), defined("{ ptr }"), "parameter 1"),
        (f"@f = external global {EVENT}", f"@f = global {QUEUE} undef", "its type is"),
        ("declare elementtype(i8) ptr @f()", "declare elementtype(i16) ptr @f()", "the result is"),
        (
            declared("ptr elementtype(%node)", NODE),
            defined("ptr elementtype(%node)", OTHER_NODE),
            "%node = { i64, ptr }",
        ),
        (
            declared("ptr elementtype(%a)", "%a = type opaque\n"),
            defined("ptr elementtype(%node)", NODE),
            "%a* in m0.ll",
        ),
    ],
)
def test_declarations_that_disagree(first, second, words):
    result = iroracle.link([first, second], **PROPOSED)
    (error,) = errors(result)
    assert (result.outcome, error.rule) == ("error", "types.link.agreement")
    assert words in error.message
    assert {each.file for each in result.diagnostics} == {"m0.ll", "m1.ll"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (declared("ptr elementtype(i32)"), defined("ptr elementtype(i32)")),
        (declared("ptr"), defined("ptr elementtype(i32)")),
        (declared("i64"), defined("ptr elementtype(i32)")),
        (declared('opaque("spirv.Event")'), defined(EVENT)),
        (declared(EVENT), defined(QUEUE).replace("define", "define internal")),
        (
            declared("ptr elementtype(%node)", "%node = type opaque\n"),
            defined("ptr elementtype(%node)", NODE),
        ),
        (
            declared("%a*", "%a = type { %a*, i8 }\n"),
            defined("%b*", "%b = type { %b*, i8 }\n"),
        ),
    ],
)
def test_declarations_that_agree(first, second):
    assert iroracle.link([first, second], **PROPOSED).outcome == "ok"


def test_without_the_proposal_a_difference_links_with_a_note():
    result = iroracle.link([declared(EVENT), defined(QUEUE)])
    assert (result.outcome, [each.severity for each in result.diagnostics]) == ("ok", ["note"])


def test_the_verifier_sees_only_what_is_linked():
    assert iroracle.link([declared("ptr elementtype(i8)")]).outcome == "ok"
    assert iroracle.link([defined("ptr elementtype(i8)")]).outcome == "error"
    assert iroracle.link(["declare elementtype(i8) ptr @f()"]).outcome == "error"


@pytest.mark.parametrize("release", [16, 20, 22])
def test_the_linker_defect_depends_on_the_order(release):
    first = "%S = type { i32 }\n@a = global %S zeroinitializer\n"
    second = defined('target("acme.h", %S)', "%S = type { i32 }\n")
    result = iroracle.link([first, second], llvm=release)
    assert (result.outcome, result.deviations) == (
        "undefined",
        ("link-loses-remapped-target-type",),
    )
    assert (result.diagnostics[0].file, result.diagnostics[0].line) == ("m1.ll", 2)
    assert iroracle.link([second, first], llvm=release).outcome == "ok"
    assert iroracle.link([first, second], llvm=release, strict=True).outcome == "ok"
