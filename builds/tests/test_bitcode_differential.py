"""Seeded modules with every kind of global and constant must read as llvm-dis prints them."""

import os
import random
import subprocess
from pathlib import Path

import pytest

import llvm
from iroracle.flags.examples import module
from iroracle_builds.reading.bitcode import modules
from iroracle_builds.reading.errors import Damaged
from iroracle_grammar.errors import InputError
from products import assemble, flags_in

ROUNDS = int(os.environ.get("IRORACLE_BITCODE_ROUNDS", 4))
ALWAYS = """%0 = type { i8 }
%pair = type { i32, i8 }
%hidden = type opaque
@v = global i32 7
@w = extern_weak global i32
@table = constant { [2 x i32], %pair } zeroinitializer
@far = internal addrspace(1) global i8 1
define void @f() { ret void }
define void ()* @chooser() { ret void ()* @f }"""
GLOBALS = (
    "@NAME = global %0 { i8 1 }",
    "@NAME = external thread_local global %hidden",
    '@NAME = private unnamed_addr constant [2 x i8] c"a\\00", section "s", align 4',
    "@NAME = common global i64 0",
    "$NAME = comdat any\n@NAME = linkonce_odr hidden global float 2.5, comdat",
    "@NAME = alias i32, i32* @v",
    "@NAME = weak alias void (), void ()* @f",
    "@NAME = ifunc void (), void ()* ()* @chooser",
    "declare i32 @NAME(i8*, ...)",
    'define internal void @NAME() gc "shadow-stack" prefix i32 123 { ret void }',
    "define void @NAME() { br label %b\nb: ret void }\n"
    "@NAME.b = global i8* blockaddress(@NAME, %b)",
    'module asm "# NAME"',
)
ADDRESS = "i64 ptrtoint (i32* @v to i64)"
WEAK = "i64 ptrtoint (i32* @w to i64)"
REAL = f"double bitcast ({ADDRESS} to double)"
LANES = f"<2 x i32> bitcast ({ADDRESS} to <2 x i32>)"
IS_NULL = "i1 icmp eq (i32* @w, i32* null)"
TABLE = "{ [2 x i32], %pair }, { [2 x i32], %pair }* @table, i32 0"
# The first and last of the tested releases that have each constant.
CONSTANTS = {
    (11, 22): (
        *("i1 true", "i8 -128", "i64 -9223372036854775808", "i32 undef", "i77 -1"),
        *("i128 18446744073709551615", "i128 -18446744073709551617", "i200 9223372036854775808"),
        *("half 0xH3C01", "bfloat 0xR3F81", "float 1.5", "float 0x7FF8000020000000"),
        *("float 0xFFF0000000000000", "double -0.0", "x86_fp80 0xK4000C90FDAA22168C235"),
        "fp128 0xL00000000000000014000921FB54442D1",
        "ppc_fp128 0xM400921FB54442D183CA1A62633145C06",
        *('[2 x i8] c"a\\00"', '[2 x i8] c"ab"', "[2 x i32] [i32 14, i32 -2]"),
        *("[2 x half] [half 1.0, half 2.0]", "<2 x i16> <i16 1, i16 2>", "<2 x i8> <i8 3, i8 3>"),
        *("<vscale x 2 x i8> zeroinitializer", "<{ i8, i1 }> <{ i8 1, i1 true }>"),
        *("%pair { i32 1, i8 2 }", "[1 x i32*] [i32* @v]", "i8* null"),
        *("i32* @v", "void ()* @f", "i8 addrspace(1)* @far", "i8* inttoptr (i64 4 to i8*)"),
        *("i8* bitcast (void ()* @f to i8*)", "i8* addrspacecast (i8 addrspace(1)* @far to i8*)"),
        *(ADDRESS, REAL, f"i32 trunc ({ADDRESS} to i32)", f"i64 xor ({ADDRESS}, i64 5)"),
        *(f"i64 add nuw nsw ({ADDRESS}, i64 1)", f"i64 sub nsw ({ADDRESS}, {WEAK})"),
        "i32* getelementptr (i32, i32* @w, i64 3)",
        f"i8* getelementptr inbounds ({TABLE}, i32 1, i32 1)",
        f"i32 extractelement ({LANES}, i32 1)",
        f"<2 x i32> insertelement ({LANES}, i32 9, {WEAK})",
        *("null", '!"caf\\C3\\A9"', "!{}", '!{i32 1, !{!"x"}}'),
    ),
    (11, 14): (
        *(IS_NULL, f"i1 fcmp olt ({REAL}, double 1.0)", f"i32 select ({IS_NULL}, i32 1, i32 2)"),
        *(f"i64 udiv exact ({ADDRESS}, i64 3)", f"i128 sext ({ADDRESS} to i128)"),
        *(f"double fneg ({REAL})", f"double frem ({REAL}, double 2.0)"),
        f"i32* getelementptr inbounds ({TABLE}, inrange i32 0, i32 1)",
    ),
    (14, 22): ("i32 poison", "void ()* dso_local_equivalent @f", "void ()* no_cfi @f"),
    (19, 22): (
        'target("spirv.Event", i8, 3) zeroinitializer',
        "ptr getelementptr nusw nuw (i8, ptr @w, i64 3)",
        "ptr getelementptr inbounds inrange(-4, 8) (i8, ptr @table, i64 4)",
        *("ptr ptrauth (ptr @f, i32 0)", "ptr ptrauth (ptr @f, i32 2, i64 7, ptr @v)"),
        "<vscale x 2 x i8> splat (i8 3)",
    ),
    (22, 22): ("i64 ptrtoaddr (ptr @v to i64)",),
}


def generated(release, seed):
    """Even seeds have a few constants, so that the writer leaves out its index of metadata."""
    choose = random.Random(f"{release} {seed}")
    values = [
        v for (first, last), some in CONSTANTS.items() if first <= release <= last for v in some
    ]
    values = choose.sample(values, len(values) if seed % 2 else 4)
    kinds = [*GLOBALS, *choose.choices(GLOBALS, k=choose.randrange(12))]
    choose.shuffle(kinds)
    others = [kind.replace("NAME", f"g{number}") for number, kind in enumerate(kinds)]
    for number, kind in enumerate(kinds):
        if "ifunc" in kind or "weak alias" in kind:
            values.append(f"void ()* @g{number}")
    flags = (f'{choose.choice([1, 2, 4])}, !"k{n}", {value}' for n, value in enumerate(values))
    return module(*flags, before="\n".join([ALWAYS, *others]))


def both_readings(release, seed, folder):
    path = assemble(folder / "a.bc", generated(release, seed), release)
    disassembler = llvm.toolchain(release).command_line("llvm-dis")[0]
    real = subprocess.check_output([disassembler, path, "-o", "-"], text=True)
    (only,) = modules.split(Path(path).read_bytes())
    read = modules.contents(only)
    assert read.unsupported is None
    return flags_in(read.outline.text("link", release), release), flags_in(real, release)


@pytest.mark.parametrize("release", [11, 14, 19, 22])
def test_generated_modules_read_as_llvm_dis_prints_them(release, tmp_path):
    for seed in range(ROUNDS):
        ours, real = both_readings(release, seed, tmp_path)
        assert ours.splitlines() == real.splitlines()


@pytest.mark.parametrize(
    "forgotten", [7, 8, 14, 18], ids=["variable", "function", "alias", "ifunc"]
)
def test_it_notices_a_kind_of_global_that_is_not_counted(forgotten, tmp_path, monkeypatch):
    monkeypatch.setattr(modules, "GLOBALS", modules.GLOBALS - {forgotten})
    try:
        ours, real = both_readings(22, 0, tmp_path)
    except (Damaged, InputError) as error:
        ours, real = error, None
    assert ours != real
