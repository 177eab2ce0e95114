"""Constants and nodes are spelt as real LLVM spells them."""

import random
import struct

import pytest

import llvm
from iroracle_grammar.errors import InputError
from iroracle_grammar.module import Module
from iroracle_grammar.printer import Numbering
from iroracle_toolchains.toolchain import Invocation

SYMBOLS = """%pair = type { i8, i8 }
@v = global [2 x i8] undef
declare void @"a b"()
@"w" = global i8 0  %word = type i16
"""
SPELLINGS = [
    "i8 300, i8 -129, i1 2, i1 1, i1 false, i64 -0, i32 u0xFF, i32 s0xFF, i32 s0x0, i032 007",
    f"i200 {2**199}, i20000 1{'0' * 5000}, i32 zeroinitializer, i32 undef",
    "half 1.0, half 0xH1, bfloat 1.5, float 0x7FF8000000000000, float zeroinitializer",
    "half 0x7FFBC00000000000, half 0x7FF7800000000000, bfloat 0x7FF7800000000000",
    "double 0.1, double 0.7, double 1., double +1.5, double -0.0, double 1.0e400, double 0x1",
    "x86_fp80 0xK3FFF8000000000000000, x86_fp80 zeroinitializer",
    "fp128 0xL1, ppc_fp128 zeroinitializer",
    '[2 x i8] [i8 1, i8 65], [2 x i8] c"\\00\\00", [1 x i8] c"\\\\", [0 x i8] [], [0 x i8] c""',
    "[1 x i32] [i32 undef], [2 x [1 x i16]] [[1 x i16] [i16 1], [1 x i16] [i16 0]]",
    "{} {}, <{}> <{}>, <{i8}> <{i8 1}>, {i8, float} {i8 0, float undef}, %pair {i8 1, i8 2}",
    "<2 x i32> <i32 1, i32 1>, <2 x i8> <i8 1, i8 2>, <2 x float> <float 1.0, float 1.0>",
    "<2 x i8> <i8 0, i8 0>, <vscale x 2 x i8> zeroinitializer",
    'i8* null, i8 addrspace(0)* zeroinitializer, i8 addrspace(3)* null, void ()* @"a\\20b", i8* @w',
    'i8 (i8, ...)* null, i8* bitcast (void ()* @"a b" to i8*), i64 ptrtoint (i8* @w to i64)',
    "i8* getelementptr inbounds ([2 x i8], [2 x i8]* @v, i64 0, i64 1)",
    '!"\\5c\\q\\0a\\22é", null, !DIExpression(DW_OP_plus_uconst, 1)',
    '!DIFile(filename: "\\61", directory: "")',
    '!DIBasicType(name: "b", size: 8, flags: DIFlagPrivate | DIFlagVector)',
    "!DITemplateValueParameter(value: i8 1)",
    '!GenericDINode(tag: DW_TAG_label, operands: {!"a", null})',
    "%word 7, [1 x %word] [i16 1], %word* null",
    "!9, !{!9}",
]
ONLY_NEW = [
    "ptr null, ptr addrspace(1) null, i8 poison, <2 x i8> splat (i8 1), <2 x i8> splat (i8 0)",
    'ptr no_cfi @"a b", ptr dso_local_equivalent @"a b", target("spirv.Event", i8, 1) poison',
    "<2 x ptr> <ptr @w, ptr @w>, ptr getelementptr inrange(0, 1) (i8, ptr @w, i64 1)",
]
REFUSED = [
    "i32 true",
    "i32 1.0",
    "float 1",
    "float 0.1",
    "half 1.0e10",
    "bfloat 1.00390625",
    "fp128 1.0",
    "double 0xH1",
    "float 0x7FF8000000000001",
    "i1 null",
    "i32 null",
    "[2 x i8] [i8 1]",
    "[2 x i8] [i8 1, i16 1]",
    "{i8} {i8 1, i8 1}",
    '[1 x i16] c"a"',
]


def both(operands, release):
    text = f"{SYMBOLS}!x = !{{!0}}\n!0 = !{{{operands}}}\n!9 = !{{!9}}\n"
    real = llvm.toolchain(release).run(Invocation("opt", [("a.ll", text)]))
    return Module(text, name="a.ll", release=release), real


def assert_spelt_alike(operands, release):
    module, real = both(operands, release)
    assert real.ending == "ok", real.stderr
    ours = Numbering([entry.node for entry in module.named_metadata("x")]).named_metadata("x")
    assert ours == real.stdout[real.stdout.index("!x = ") :]


@pytest.mark.parametrize("release", [14, 15, 19, 22])
@pytest.mark.parametrize("operands", SPELLINGS, ids=lambda text: text[:24])
def test_spelling(operands, release):
    assert_spelt_alike(operands, release)


@pytest.mark.parametrize("operands", ONLY_NEW, ids=lambda text: text[:24])
def test_spelling_of_newer_syntax(operands):
    assert_spelt_alike(operands, 22)


def test_doubles_are_decimal_or_bits_as_llvm_chooses():
    source = random.Random(1)
    short = [f"{source.randrange(10**6) / 1000}e{source.randrange(-30, 30)}" for _ in range(1000)]
    bits = [f"0x{struct.pack('>d', source.random()).hex()}" for _ in range(50)]
    assert_spelt_alike(", ".join(f"double {each}" for each in short + bits), 22)


@pytest.mark.parametrize("operand", REFUSED)
def test_what_llvm_refuses_is_refused(operand):
    module, real = both(operand, 22)
    assert real.ending == "error"
    with pytest.raises(InputError, match=r"^a\.ll:6: .* type "):
        module.named_metadata("x")
