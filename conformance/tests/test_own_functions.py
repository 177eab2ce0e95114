"""The law of merging on functions that were not made for it, such as clang's."""

import subprocess
from dataclasses import replace

import pytest

import llvm
from breakage import Broken
from iroracle.dialect import Dialect
from iroracle_conformance.areas.attachments.merging.layout import strides
from iroracle_conformance.case import generated
from iroracle_conformance.recording import run_case
from iroracle_conformance.subject import Subject
from iroracle_grammar.module import Module
from iroracle_toolchains.toolchain import Invocation

STRUCTS = """
struct inner { char c; double d; };
struct outer { short s; struct inner two[2]; int n; };
static int get(int *p) { int copy = *p; return copy; }
int pick(struct outer *o, int *other, _Bool c) { return (c ? get(&o->n) : get(other)) / 3 % 5; }
void copy(struct inner *a, struct outer *b) { struct inner t = b->two[1]; *a = t; }
"""
CLEANING = "sroa,inline,instcombine,simplifycfg,gvn"


def compiled(source, *options):
    early = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o-"]
    words = [llvm.program("clang-22"), *early, "-xc", *options, "-"]
    return subprocess.run(words, input=source, capture_output=True, text=True, check=True).stdout


def judged(text, passes, toolchain=None):
    case = generated("attachments/own", "apply", [f"; iroracle: passes={passes}\n{text}"])
    subject = Subject(toolchain or llvm.toolchain(22), Dialect(), ())
    record = run_case(replace(case, is_own=True), subject)
    return record["verdict"], record.get("reason", "")


@pytest.mark.parametrize("options", [(), ("-g",), ("-xc++", "-D_Bool=bool")])
@pytest.mark.parametrize("passes", ["O2", CLEANING])
def test_clangs_output_passes_and_a_false_claim_in_it_fails(options, passes):
    def adding(real, _given):
        return real._replace(stdout=real.stdout.replace(" !tbaa ", " !invariant.load !{}, !tbaa "))

    text = compiled(STRUCTS, *options)
    assert judged(text, passes)[0] == "PASS"
    verdict, reason = judged(text, passes, Broken(llvm.toolchain(22), adding, ["opt"]))
    assert (verdict, "adds !invariant.load" in reason) == ("FAIL", True)


def test_a_function_that_a_pass_may_delete_is_not_missed():
    source = "inline int get(int *p) { return *p; } int f(int *p) { return get(p) + get(p); }"
    assert judged(compiled(source, "-xc++"), "O2")[0] == "PASS"


@pytest.mark.parametrize(
    ("source", "doubt"),
    [
        (
            "static int g(int *restrict a, int *restrict b) { *a = 1; return *b; }"
            "int f(int *a, int *b) { return g(a, b); }",
            "a new claim that a pass may have proved",
        ),
        (
            "static const long at[] = {0, 1}; int f(int *p) { int i = 1; return p[at[i]]; }",
            "another effect",
        ),
        (
            "static const long at[] = {0, 1};"
            "int f(int *p) { int i = 1; return *(volatile int *)&p[at[i]], 0; }",
            "a constant or internal global",
        ),
        ("float f(int *p) { return *p + *p; }", "the instruction sitofp"),
    ],
)
def test_what_a_pass_knows_and_we_do_not_raises_no_alarm(source, doubt):
    verdict, reason = judged(compiled(source), "O2")
    assert (verdict, doubt in reason, "@f" in reason) == ("UNSUPPORTED", True, True), reason


@pytest.mark.parametrize(
    ("type_", "indices"),
    [
        ("%outer", [1, 1, 1, 1]),
        ("%outer", [0, 2]),
        ("<{ i8, i64, %inner }>", [3, 2, 1]),
        ("[3 x { i1, i24, <3 x float> }]", [1, 2, 2]),
    ],
)
def test_members_lie_where_llvm_puts_them(type_, indices):
    text = f"""target datalayout = "e-i64:64"
    %inner = type {{ i8, double }}
    %outer = type {{ i16, [2 x %inner], i32 }}
    define i64 @f() {{
      %at = getelementptr {type_}, ptr null{"".join(f", i32 {n}" for n in indices)}
      %number = ptrtoint ptr %at to i64
      ret i64 %number
    }}"""
    module = Module(text, name="a.ll", release=22)
    whole = next(module.functions[0].instructions()).operation.type
    steps = zip(indices, strides(whole, indices, module.types.body), strict=True)
    offset = sum(index * size + added for index, (size, added) in steps)
    folded = llvm.toolchain(22).run(Invocation("opt", (("a.ll", text),), ("-O2",)))
    assert f"ret i64 {offset}\n" in folded.stdout
