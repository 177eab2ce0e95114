"""What LLVM 23 and 24 print. Each spelling was measured on the build of 24 in Triton 3.9."""

import pytest

import llvm
from iroracle_grammar.errors import InputError
from iroracle_grammar.module import Module
from iroracle_grammar.printer import leaf
from iroracle_toolchains.toolchain import Invocation

# As LLVM 22 prints a constant, and as 24 prints the same one.
FLOATS = [
    ("double 0x3FD5555555555555", "double f0x3FD5555555555555"),
    ("double 0x7FF8000000000001", "double +nan(0x1)"),
    ("double 0x7FF0000000000001", "double +snan(0x1)"),
    ("float 0x3FB99999A0000000", "float 1.000000e-01"),
    ("float 0x3FE6666660000000", "float f0x3F333333"),
    ("float 0x36A0000000000000", "float 1.401300e-45"),
    ("float 0xFFF0000000000000", "float -inf"),
    ("float 0x7FF8000000000000", "float +qnan"),
    ("half 0xH0001", "half 5.960460e-08"),
    ("half 0xH7BFF", "half 6.550400e+04"),
    ("bfloat 0xR3DCD", "bfloat 1.000980e-01"),
    ("x86_fp80 0xK3FFF8000000000000000", "x86_fp80 1.000000e+00"),
    ("x86_fp80 0xK3FFF8000000000000001", "x86_fp80 f0x3FFF8000000000000001"),
    ("x86_fp80 0xK7FFF8000000000000000", "x86_fp80 +inf"),
    ("fp128 0xL00000000000000013FFF000000000000", "fp128 f0x3FFF0000000000000000000000000001"),
    ("ppc_fp128 0xM3FF00000000000000000000000000000", "ppc_fp128 1.000000e+00"),
]
RESPELT = [
    ("float -0x1.fp13", "float -1.587200e+04"),
    ("half +nan(0x200)", "half +qnan"),
    ("ppc_fp128 -97.8e-3", "ppc_fp128 -9.780000e-02"),
    ("half 0.1", "half 9.997550e-02"),
    ("float +snan(0x0)", "float +snan(0x200000)"),
    ("ppc_fp128 0.1", "ppc_fp128 f0xBC5999999999999A3FB999999999999A"),
    ("b8 255", "b8 -1"),
    ("b32 zeroinitializer", "b32 0"),
    ("[2 x b8] [b8 1, b8 65]", '[2 x b8] c"\\01A"'),
    ('[1 x b8] c"\\00"', "[1 x b8] zeroinitializer"),
    ("<2 x b8> <b8 1, b8 1>", "<2 x b8> splat (b8 1)"),
    ("<2 x ptr> zeroinitializer", "<2 x ptr> splat (ptr null)"),
    ("[1 x <2 x ptr>] [<2 x ptr> zeroinitializer]", "[1 x <2 x ptr>] zeroinitializer"),
]


def text_with(constants):
    return f"!x = !{{!0}}\n!0 = !{{{constants}}}\n"


def spelt(constant, release):
    (entry,) = Module(text_with(constant), name="a.ll", release=release).named_metadata("x")
    return leaf(entry.node.operands[0])


def test_llvm_22_prints_the_old_forms():
    olds = ", ".join(old for old, _ in FLOATS)
    assert olds in llvm.toolchain(22).run(Invocation("opt", [("a.ll", text_with(olds))])).stdout


@pytest.mark.parametrize(("written", "printed"), FLOATS + RESPELT)
def test_constants_are_spelt_as_llvm_24_does(written, printed):
    assert spelt(written, 24) == spelt(printed, 24) == printed


@pytest.mark.parametrize(
    ("old", "new"), [pair for pair in FLOATS if "e+" not in pair[1] and "e-" not in pair[1]]
)
def test_the_new_forms_are_read_for_an_older_release_too(old, new):
    assert spelt(new, 22) == old


@pytest.mark.parametrize(
    "constant",
    [
        *("float f0x1", "float f0x3FD5555555555555", "float 0x3FB999999999999A", "b1 true"),
        *("half 1.0e10", "float 1.0e-60", "double 1.0e400", "double 1.0e999999999"),
    ],
)
def test_what_llvm_24_refuses_is_refused(constant):
    with pytest.raises(InputError, match=r"a\.ll:2: .* is not a value of type"):
        spelt(constant, 24)


def test_code_as_llvm_24_prints_it():
    text = """module asm(target_features: "+a")
        "a"
        "b"
    define void @f(ptr %p) #0 prefalign(16) {
      %a = atomicrmw elementwise fadd ptr %p, <2 x float> splat (float -qnan) monotonic, align 8
      %b = load b8, ptr %p, align 1
      ret void
    }
    attributes #0 = { denormal_fpenv(preservesign) }"""
    (function,) = Module(text, name="a.ll", release=24).functions
    assert [each.type.typed for each in function.instructions()] == ["<2 x float>", "b8", "void"]
    assert [word.name for word, _ in function.attributes] == ["#0", "prefalign", "denormal_fpenv"]
