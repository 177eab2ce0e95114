"""Our bitcode reader against LLVM's, on what each release writes."""

import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitstream
import llvm
from iroracle.flags.bitcode import upgraded_data_layout
from iroracle.flags.debug_info import COMPILE_UNIT
from iroracle.flags.examples import module
from iroracle_builds.reading.bitcode.bits import Cursor, Offsets
from iroracle_builds.reading.bitcode.modules import contents, split
from iroracle_grammar.module import Module
from products import answer, assemble, clang, flags_in, invoke

VALUES = (
    "i1 true",
    "i8 -1",
    "i32 0",
    "i64 -9223372036854775808",
    "i128 -18446744073709551617",
    "i77 18446744073709551616",
    "null",
    '!""',
    '!"caf\\C3\\A9\\00\\22"',
    "float 1.5",
    "double -0.0",
    "[2 x i32] [i32 14, i32 -2]",
    "[2 x float] [float 1.0, float 2.0]",
    '[2 x i8] c"a\\00"',
    '[2 x i8] c"ab"',
    "<2 x i16> <i16 1, i16 2>",
    "<{ i8, [1 x i1] }> <{ i8 1, [1 x i1] [i1 true] }>",
    "%t { i32 1 }",
    "i32 undef",
    "i8* null",
    "i32 addrspace(1)* @v",
    "void (i32, ...)* @f",
    "i8* bitcast (void (i32, ...)* @f to i8*)",
    "!{}",
    "!90",
    "!91",
)
GLOBALS = """%t = type { i32 }
@v = internal addrspace(1) global i32 7
declare void @f(i32, ...)"""
NODES = '!90 = distinct !{!"a", !91}\n!91 = !{!91, null}'


def tool(release, name, *words):
    path = llvm.toolchain(release).command_line(name)[0]
    return subprocess.run([path, *words, "-o", "-"], capture_output=True, text=True, check=True)


def outline(path):
    (only,) = split(Path(path).read_bytes())
    return contents(only).outline


@pytest.mark.parametrize("release", llvm.RELEASES)
@pytest.mark.parametrize("others", [None, 0, 2500], ids=["no-index", "index", "long-index"])
def test_flags_are_read_as_llvm_reads_them(release, others):
    values = VALUES[:9] if others is None else VALUES
    padding = ", ".join(f"!{100 + each}" for each in range(others or 0))
    before = [GLOBALS, f"!first = !{{{padding}}}"]
    before += [f'!{100 + each} = !{{!"{"s" * (each % 70)}{each}"}}' for each in range(others or 0)]
    flags = (f'1, !"k{number}", {value}' for number, value in enumerate(values))
    assemble("a.bc", module(*flags, before="\n".join(before), after=NODES), release)
    real = tool(release, "llvm-dis", "a.bc").stdout
    assert flags_in(outline("a.bc").text("link", release), release) == flags_in(real, release)


def test_an_old_release_is_answered_from_the_flags_as_written():
    for name, level in ("a", 1), ("b", 2):
        assemble(name, module(f'7, !"PIC Level", i32 {level}'), 14)
    for release in 14, 22:
        real = answer(
            "verify", "--llvm", release, _write(tool(release, "llvm-link", "-S", "a", "b"))
        )
        assert answer("link", "--llvm", release, "a", "b")["flags"] == real["flags"]
    assert answer("verify", "--llvm", 14, "a")["flags"] == ['!{i32 7, !"PIC Level", i32 1}']


def _write(done):
    Path("printed.ll").write_text(done.stdout)
    return "printed.ll"


@pytest.mark.parametrize("release", [14, 22])
@pytest.mark.parametrize("marker", ["mov fp, fp # marker", "a # b # c"])
def test_upgrades_that_only_bitcode_gets(release, marker):
    after = f'!clang.arc.retainAutoreleasedReturnValueMarker = !{{!9}}\n!9 = !{{!"{marker}"}}'
    assemble("a.bc", module('6, !"Linker Options", !{!{!"-lz"}}', after=after), release)
    for command, program in ("link", "llvm-link"), ("verify", "opt"):
        real = answer("verify", _write(tool(release, program, "-S", "a.bc")), status=0)
        assert answer(command, "--llvm", release, "a.bc", status=0)["flags"] == real["flags"]


TRIPLES = (
    "x86_64-linux-gnu i386-linux-gnu i686-pc-windows-msvc aarch64-linux-gnu arm64-apple-macos13"
    " armv7-linux-gnueabihf riscv64-linux-gnu powerpc64le-linux-gnu wasm32-wasi amdgcn-amd-amdhsa"
    " mips64-linux-gnu sparcv9-linux-gnu"
)


@pytest.mark.parametrize("triple", TRIPLES.split())
@pytest.mark.parametrize("writer", [15, 19])
def test_data_layouts_are_upgraded_as_llvm_does(triple, writer):
    written = outline(clang("a.bc", f"--target={triple} -nogpulib -emit-llvm", release=writer))
    for release in 19, 22:
        real = Module(tool(release, "llvm-dis", "a.bc").stdout, name="", release=release)
        assert upgraded_data_layout(written.data_layout, written.triple, release) == (
            real.data_layout
        )


def test_flags_that_only_llvm_can_spell_are_said_to_be_upgraded():
    assemble("a.bc", module('1, !"k", !DIFile(filename: "a", directory: "b")'))
    done = invoke("link", "a.bc")
    assert '!DIFile(filename: "a", directory: "b")' in done.stdout
    assert "not as written" in done.stderr
    assert "not as written" in invoke("explain", "a.bc").stdout


def test_invalid_flags_are_diagnosed_although_they_abort_llvm():
    sound = module('2, !"Debug Info Version", i32 3', '1, !"k1", i32 1', '1, !"k2", i32 2')
    Path("a.bc").write_bytes(Path(assemble("a.bc", sound)).read_bytes().replace(b"k1k2", b"k1k1"))
    assert [each["key"] for each in answer("explain", "a.bc", status=1)["invalid"]] == ["k1"]
    notes = answer("verify", "a.bc", status=1)["diagnostics"]
    assert {each["line"] for each in notes} == {None}


def encoded(numbers):
    chunks = []
    for number in numbers:
        while number > 31:
            chunks.append(number & 31 | 32)
            number >>= 5
        chunks.append(number)
    return sum(chunk << (6 * position) for position, chunk in enumerate(chunks)), 6 * len(chunks)


@given(st.lists(st.integers(0, 2**64 - 1), min_size=1, max_size=40), st.integers(0, 7), st.data())
def test_offsets_are_the_sums_of_the_lengths(some, shift, data):
    numbers = some * data.draw(st.sampled_from([1, 60]))
    bits, length = encoded(numbers)
    cursor = Cursor((bits << shift).to_bytes(length // 8 + 2, "little"), shift, shift + length)
    offsets = Offsets(cursor, len(numbers))
    for index in data.draw(st.lists(st.integers(0, len(numbers) - 1), min_size=1, max_size=5)):
        assert offsets.span(index) == (sum(numbers[:index]), sum(numbers[: index + 1]))


@pytest.mark.parametrize("release", [15, 22])
def test_target_clones_make_an_ifunc_and_link(release):
    source = '__attribute__((target_clones("avx2", "default"))) int NAME(int x) { return 3 * x; }'
    files = clang("a.o", "-flto", source, release), clang("b.o", "-flto", release=release)
    assert '!{i32 1, !"wchar_size", i32 4}' in answer("explain", *files, status=0)["flags"]


def test_a_flag_that_only_llvm_can_spell_leaves_the_others_as_written():
    before = "%0 = type { i8 }\n%t = type { i16 }\n@g = global %t { i16 1 }"
    assemble("a.bc", module('7, !"PIC Level", i32 2', '1, !"k", %0 { i8 1 }', before=before), 14)
    assert answer("link", "--llvm", 14, "a.bc", status=0)["flags"] == [
        '!{i32 7, !"PIC Level", i32 2}',
        '!{i32 1, !"k", %0 { i8 1 }}',
    ]


def in_function(*lines):
    return "\n".join(["define void @f(i32* %p, { i8, i8 }* %q) {", *lines, "ret void }"])


ACCESS = "i32* @llvm.preserve.array.access.index.p0i32.p0i32"
OLD_CODE = {
    "assembly": in_function('call void asm "", "r,*m,*m"(i8 0, { i8, i8 }* %q, i32* %p)'),
    "marked-assembly": in_function('call void asm "", "*m"(i32* elementtype(i32) %p)'),
    "intrinsic": f"declare {ACCESS}(i32*, i32, i32)\n"
    + in_function(f"call {ACCESS}(i32* %p, i32 0, i32 0)"),
    "dropped-expression": "@v = global i8 0\n"
    "@w = global i64 udiv (i64 ptrtoint (i8* @v to i64), i64 3)",
}


@pytest.mark.parametrize(
    ("name", "writer", "reader"),
    [
        *(("assembly", 11, reader) for reader in (11, 13, 14, 22)),
        ("marked-assembly", 13, 13),
        ("marked-assembly", 13, 14),
        ("intrinsic", 11, 12),
        ("intrinsic", 11, 13),
        ("dropped-expression", 11, 14),
    ],
)
def test_old_code_is_judged_as_the_release_reads_it(name, writer, reader):
    assemble("a.bc", OLD_CODE[name], writer)
    verifier = [llvm.toolchain(reader).command_line("opt")[0], "-passes=verify", "-disable-output"]
    real = subprocess.run([*verifier, "a.bc"], capture_output=True)
    assert invoke("verify", "--llvm", reader, "a.bc").exit_code == bool(real.returncode)
    assert invoke("link", "--llvm", reader, "a.bc").exit_code == 0


def test_debug_info_that_the_reader_drops_is_still_seen():
    text = module('2, !"Debug Info Version", i32 3', after=COMPILE_UNIT)
    sound = Path(assemble("a.bc", text)).read_bytes()
    Path("a.bc").write_bytes(sound.replace(b"Debug Info Version", b"Debug Info Versiom"))
    warning = "ignoring debug info with an invalid version (0)"
    assert warning in tool(22, "opt", "-S", "a.bc").stderr
    assert warning in invoke("verify", "a.bc").stderr


def by_hand(producer, *module_records, version=2, constants=(), metadata=()):
    """A module whose one flag is Error "k" i32 2, in the records of LLVM 3.6 and 3.7."""
    flag = [(1, *b"k"), (2, 0, 0), (2, 0, 1), (3, 2, 1, 3), (4, *b"llvm.module.flags"), (10, 3)]
    return bitstream.file(
        *[bitstream.Block(13, (1, *producer.encode()), (2, 0))] * bool(producer),
        bitstream.Block(
            8,
            (1, version),
            bitstream.Block(17, (1, 1), (7, 32)),
            *module_records,
            bitstream.Block(11, (1, 0), *constants, (4, 2), (4, 4)),
            bitstream.Block(15, *(metadata or flag)),
        ),
        *[bitstream.Block(23, (1,))] * (version == 2),
    )


@pytest.mark.parametrize("has_typed_operands", [False, True], ids=["3.6", "3.5"])
def test_bitcode_from_before_the_string_table(has_typed_operands):
    data = by_hand("", version=1)
    if has_typed_operands:
        flag = [(1, *b"k"), (8, 0, 0, 1, 0, 0, 1), (4, *b"llvm.module.flags"), (10, 1)]
        types = bitstream.Block(17, (1, 2), (7, 32), (16,))
        values = bitstream.Block(11, (1, 0), (4, 2), (4, 4))
        data = bitstream.file(bitstream.Block(8, (1, 1), types, values, bitstream.Block(15, *flag)))
    Path("a.bc").write_bytes(data)
    real = '!{i32 1, !"k", i32 2}'
    assert real in tool(22, "llvm-dis", "a.bc").stdout
    for command in "link", "verify", "explain":
        assert answer(command, "a.bc", status=0)["flags"] == [real]


@pytest.mark.parametrize(
    "unknown",
    [
        {"module_records": [(60, 0)]},
        {"constants": [(60,)]},
        {"metadata": [(1, *b"k"), (60,), (3, 1), (4, *b"llvm.module.flags"), (10, 2)]},
    ],
    ids=["module", "constant", "metadata"],
)
def test_an_unknown_record_from_a_later_release_names_the_producer(unknown):
    parts = dict(unknown)
    Path("a.bc").write_bytes(by_hand("LLVM31.1.0", *parts.pop("module_records", ()), **parts))
    for command in "link", "verify", "explain":
        done = invoke(command, "a.bc")
        assert done.exit_code == 2
        assert "from LLVM31.1.0, which is newer" in done.output
        assert "unknown code 60" in done.output


def test_an_unknown_record_that_llvm_ignores_is_mentioned():
    Path("a.bc").write_bytes(by_hand("", (60, 0), version=1))
    done = invoke("link", "a.bc")
    assert '!{i32 1, !"k", i32 2}' in done.stdout
    assert "unknown code 60" in done.stderr
