"""Containers as real tools make them, and as they get damaged."""

import os
import random
import shutil
import subprocess
import zlib
from pathlib import Path

import pytest

import llvm
from command_line import IRORACLE
from iroracle.flags.examples import module
from iroracle_cli.oracle_io import read_source
from iroracle_grammar.errors import InputError
from products import answer, assemble, clang, damaged, inspected, invoke, run, rustc

SHORT = '!{i32 1, !"wchar_size", i32 2}'
MAC = "-fshort-wchar --target=arm64-apple-macos13"
HIP = (
    "-xhip -nogpulib -nogpuinc -fgpu-rdc -fshort-wchar"
    " --offload-arch=gfx90a:xnack+ --offload-arch=gfx1100"
)
DEVICE = "__attribute__((device)) int NAME(int x) { return 2 * x; }"
VIRTUAL = "struct S { virtual int f(); }; int S::f() { return 1; } int g(S *s) { return s->f(); }"
LONG_NAME = "a_name_that_is_longer_than_a_header.o"
BUNDLED = "--no-offload-new-driver --cuda-device-only --gpu-bundle-output"


@pytest.mark.parametrize(
    "options",
    [
        "-flto -g",
        "-flto=thin",
        "-flto -ffat-lto-objects",
        "-fembed-bitcode=all",
        f"{MAC} -flto",
        f"{MAC} -fembed-bitcode=all",
        "--target=x86_64-pc-windows-msvc -fembed-bitcode=all",
        "--target=aarch64-pc-windows-msvc -fembed-bitcode=all",
        "--target=wasm32-wasi -fembed-bitcode=all",
        "--target=powerpc-linux-gnu -fembed-bitcode=all",
    ],
)
def test_objects_are_known_by_their_content(options):
    assert SHORT in answer("link", clang("unit.txt", f"-fshort-wchar {options}"), status=0)["flags"]


@pytest.mark.parametrize(
    "form",
    ["--thin", *(f"--format={each}" for each in ("gnu", "darwin", "bsd", "coff", "bigarchive"))],
)
def test_archives(form):
    Path("sub").mkdir()
    members = [clang("sub/a.o", "-flto"), clang(f"sub/{LONG_NAME}", "-flto"), clang("sub/n.o", "")]
    run(f"llvm-ar-22 rc {form} sub/lib.a {' '.join(members)}")
    explained = answer("explain", "sub/lib.a", status=0)
    assert inspected(explained) == ["sub/lib.a(a.o)", f"sub/lib.a({LONG_NAME})"]
    assert explained["skipped"] == [
        {"input": "sub/lib.a(n.o)", "reason": "a native object, without bitcode", "damaged": False}
    ]


def test_members_of_one_name_are_told_apart_and_a_missing_one_is_a_fault():
    Path("sub").mkdir()
    run(f"llvm-ar-22 qc lib.a {clang('a.o', '-flto')} {clang('sub/a.o', '-flto')}")
    run("llvm-ar-22 qc outer.a lib.a")
    assert inspected(answer("explain", "outer.a")) == [
        "outer.a(lib.a)(a.o)",
        "outer.a(lib.a)(a.o #2)",
    ]
    run("llvm-ar-22 rc --thin thin.a a.o sub/a.o")
    Path("a.o").unlink()
    explained = answer("explain", "thin.a", status=2)
    assert (inspected(explained), explained["skipped"][0]["input"]) == (
        ["thin.a(sub/a.o)"],
        "thin.a(a.o)",
    )


@pytest.mark.parametrize("options", ["-Cembed-bitcode=yes", "-Clinker-plugin-lto"])
def test_rlibs(options):
    explained = answer("explain", rustc("lib.rlib", f"--crate-type=rlib {options}"), status=0)
    assert any('"PIC Level"' in flag for flag in explained["flags"])
    assert "lib.rlib(lib.rmeta)" in [each["input"] for each in explained["skipped"]]


def test_files_with_several_modules():
    split = "-xc++ -flto=thin -fsplit-lto-unit -fwhole-program-vtables -fvisibility=hidden"
    assert inspected(answer("explain", clang("s.o", split, VIRTUAL), status=0)) == [
        "s.o",
        "s.o(module 2)",
    ]
    assert invoke("verify", "s.o").exit_code == 0
    with pytest.raises(InputError, match="it holds 2 modules"):
        read_source("s.o")
    clang("a.o", "-fembed-bitcode=all"), clang("b.o", "-fembed-bitcode=all -fshort-wchar")
    run("ld.lld-22 -r a.o b.o -o both.o")
    assert answer("explain", "both.o", status=1)["conflicts"][0]["key"] == "wchar_size"


def test_the_whole_text_has_the_code_and_the_flags_as_written():
    assemble("a.bc", module('7, !"PIC Level", i32 2', before="define void @f() { ret void }"), 14)
    Path("a.ll").write_text(read_source("a.bc").text)
    assert "define void @f()" in Path("a.ll").read_text()
    assert answer("verify", "--llvm", 14, "a.ll")["flags"] == ['!{i32 7, !"PIC Level", i32 2}']


def test_each_architecture_of_a_universal_file_is_a_link():
    clang("arm.o", f"{MAC} -flto"), clang("x86.o", "--target=x86_64-apple-macos13 -flto")
    run("llvm-lipo-22 -create arm.o x86.o -output fat.o")
    links = answer("explain", "fat.o", "x86.o", status=0)["links"]
    assert [each["inputs"] for each in links] == [["fat.o(arm64)"], ["fat.o(x86_64)", "x86.o"]]
    assert "fat.o: its parts are for different targets" in invoke("link", "fat.o").stderr


@pytest.mark.parametrize(
    "options",
    [
        BUNDLED,
        f"{BUNDLED} --offload-compress",
        f"{BUNDLED} -S -emit-llvm",
        "--no-offload-new-driver",
        "--no-offload-new-driver -flto",
        "--offload-new-driver",
        "--offload-new-driver -flto",
    ],
)
def test_each_target_of_a_bundle_is_a_link(options):
    llvm.program("clang-offload-bundler-22")
    links = answer("explain", clang("k.o", f"{HIP} {options}", DEVICE), status=0)["links"]
    ids = ["gfx1100", "gfx90a:xnack+", *[None] * ("-flto" in options)]
    assert [each["target_id"] for each in links] == ids
    assert all(SHORT in each["flags"] and len(each["inputs"]) == 1 for each in links)


@pytest.mark.parametrize(
    "compress", [("", ""), ("--offload-compress",) * 2, ("", "--offload-compress")]
)
def test_every_bundle_is_read_after_a_relocatable_link(compress):
    llvm.program("clang-offload-bundler-22")
    kernel = "__attribute__((device)) int NAME;"
    for name, options in zip("ab", (compress[0], f"{compress[1]} -fno-short-wchar"), strict=True):
        clang(f"{name}.bc", f"{HIP} {BUNDLED} {options}", DEVICE)
        host = f"--offload-host-only -Xclang -fcuda-include-gpubinary -Xclang {name}.bc"
        clang(f"{name}.o", f"{HIP} -fno-gpu-rdc --no-offload-new-driver {host}", kernel)
    run("ld.lld-22 -r a.o b.o -o both.o")
    explained = answer("explain", "both.o", status=1)
    assert [each["key"] for each in explained["conflicts"]] == ["wchar_size"] * 2
    assert len(set(inspected(explained))) == 4


def test_every_offload_binary_has_a_name_of_its_own_after_a_relocatable_link():
    files = [clang(name, f"{HIP} --offload-new-driver", DEVICE) for name in ("a.o", "b.o")]
    run(f"ld.lld-22 -r {' '.join(files)} -o both.o")
    assert len(set(inspected(answer("explain", "both.o", status=0)))) == 4


def test_a_bundle_in_the_older_zlib_form():
    llvm.program("clang-offload-bundler-22")
    plain = Path(clang("k.bc", f"{HIP} {BUNDLED}", DEVICE)).read_bytes()
    header = b"CCOB\1\0\0\0" + len(plain).to_bytes(4, "little") + bytes(8)
    Path("z.bc").write_bytes(header + zlib.compress(plain))
    assert len(run("clang-offload-bundler-22 --list --type=bc --input=z.bc").split()) == 2
    assert len(answer("explain", "z.bc", status=0)["links"]) == 2


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("clang-22", "native object"),
        ("clang-22 -fembed-bitcode=marker", "only a marker"),
        ("gcc -flto", "GCC LTO"),
    ],
)
def test_a_run_that_inspects_nothing_fails_with_the_reason(command, reason):
    run(f"{command} -c -xc - -o a.o", "int f;")
    assert reason in answer("explain", "a.o", status=2)["skipped"][0]["reason"]
    done = invoke("link", "a.o")
    assert (done.exit_code, reason in done.stderr) == (2, True)


def test_what_a_distributed_thinlto_build_leaves_is_no_module():
    clang("a.o", "-flto=thin -fthin-link-bitcode=a.min")
    run("ld.lld-22 -shared a.o --thinlto-index-only")
    explained = answer("explain", "a.o", "a.min", "a.o.thinlto.bc", status=0)
    assert inspected(explained) == ["a.o"]


def test_folders():
    Path("out/empty").mkdir(parents=True)
    clang("out/a.o", "-flto")
    Path("out/b").write_text("; a comment\n" + module('1, !"k", i32 1'))
    Path("out/a.d").write_text("a.o: a.c\n")
    Path("out/loop").symlink_to(".")
    os.mkfifo("out/pipe")
    explained = answer("explain", "out", status=0)
    assert inspected(explained) == ["out/a.o", "out/b"]
    assert [each["input"] for each in explained["skipped"]] == [
        f"out/{name}" for name in ("a.d", "empty", "loop", "pipe")
    ]
    for name, content in ("cut.o", b""), ("cut.ll", b"defi"):
        Path("out", name).write_bytes(content)
    skipped = answer("explain", "out", status=2)["skipped"]
    assert [each["input"] for each in skipped if each["damaged"]] == ["out/cut.ll", "out/cut.o"]


def test_response_files_may_be_a_linkers_command_line():
    Path("my dir").mkdir()
    shutil.copy(clang("a.o", "-flto"), "my dir/b.o")
    run("llvm-ar-22 rc libx.a a.o")
    Path("inner").write_text('"my dir/b.o"')
    Path("outer").write_bytes(b"\xef\xbb\xbfa.o\r\n-o app --gc-sections\r\n@inner -L . -lx -lm")
    explained = answer("explain", "@outer", status=0)
    assert inspected(explained) == ["a.o", "my dir/b.o", "libx.a(a.o)"]
    assert [each["input"] for each in explained["skipped"]] == ["-lm", "@outer"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"@r", "includes itself"),
        (b"'a", "No closing quotation"),
        ("a".encode("utf-16-le"), "UTF-16"),
    ],
)
def test_a_bad_response_file(content, cause):
    Path("r").write_bytes(content)
    assert cause in answer("explain", "@r", status=2)["skipped"][0]["reason"]


def test_an_archive_through_a_pipe():
    run(f"llvm-ar-22 rc lib.a {clang('a.o', '-flto -fshort-wchar')}")
    words = [*IRORACLE, "link", "-"]
    assert SHORT.encode() in subprocess.check_output(words, input=Path("lib.a").read_bytes())
    closed = subprocess.run(words, preexec_fn=lambda: os.close(0), capture_output=True, text=True)
    assert (closed.returncode, closed.stderr.startswith("error: <stdin>")) == (2, True)


def test_names_reach_neither_the_disk_nor_the_terminal():
    content = Path(assemble("a.bc", module('1, !"\\1B[2J\\0Aerror: x", !"\\1B]0;"'))).read_bytes()
    name = b"../\x1b[2J\nerror: y"
    header = f"{f'#1/{len(name)}':16}{0:<12}{0:<6}{0:<6}{644:<8}{len(name) + len(content):<10}`\n"
    Path("inner").mkdir()
    Path("inner/lib.a").write_bytes(b"!<arch>\n" + header.encode() + name + content)
    Path("b.ll").write_text(module('1, !"\\1B[2J\\0Aerror: x", i32 1'))
    before = set(Path().rglob("*"))
    printed = invoke("explain", "inner/lib.a", "b.ll").output
    assert "inner/lib.a(../\\1B[2J\\0Aerror: y)" in printed
    assert ("\x1b" in printed, printed.count("\nerror")) == (False, 0)
    assert set(Path().rglob("*")) == before


@pytest.mark.slow
def test_a_thousand_damaged_files_cost_only_themselves():
    llvm.program("clang-offload-bundler-22")
    names = [
        *[clang("full.o", "-flto"), clang("debug.o", "-flto=thin -g")] * 2,
        clang("wrapped.o", f"{MAC} -flto"),
        clang("fat.o", "-flto -ffat-lto-objects"),
        clang("coff.o", "--target=x86_64-pc-windows-msvc -fembed-bitcode=all"),
        clang("bundle.o", f"{HIP} {BUNDLED}", DEVICE),
        clang("offload.o", f"{HIP} --offload-new-driver", DEVICE),
        "lib.a",
        "big.a",
    ]
    run("llvm-ar-22 rc --format=bigarchive big.a full.o debug.o")
    run("llvm-ar-22 rc lib.a full.o debug.o")
    originals, choose = [Path(name).read_bytes() for name in names], random.Random(1)
    files = [f"{number}.o" for number in range(1000)]
    for number, name in enumerate(files):
        Path(name).write_bytes(damaged(originals[number % len(originals)], choose))
    explained = answer("explain", "--deep", "full.o", *files, status=2)
    listed = [*inspected(explained), *(each["input"] for each in explained["skipped"])]
    assert {name.partition("(")[0] for name in listed} == {"full.o", *files}
    assert any("crash" in each["reason"] for each in explained["skipped"])
    assert invoke("explain", "--no-deep", *files).exit_code == 2


def test_damage_in_the_code_is_found_unless_the_run_says_otherwise(monkeypatch):
    sound, disassembler = Path(clang("a.o", "-flto")).read_bytes(), llvm.program("llvm-dis-22")
    for position in range(len(sound) // 2, len(sound)):
        Path("b.o").write_bytes(sound[:position] + b"\xff" + sound[position + 1 :])
        looks_sound = invoke("explain", "--no-deep", "b.o").exit_code == 0
        if looks_sound and subprocess.run([disassembler, "b.o"], capture_output=True).returncode:
            break
    explained = answer("explain", "a.o", "b.o", status=2)
    assert (inspected(explained), explained["skipped"][0]["input"]) == (["a.o"], "b.o")
    assert invoke("verify", "b.o").exit_code == 2
    monkeypatch.setattr("iroracle_builds.reading.reader.DEEP_BYTES", 100)
    assert "--deep finds damage" in invoke("explain", "a.o", "b.o").stdout
    assert invoke("explain", "--deep", "a.o", "b.o").exit_code == 2


def test_an_aix_archive_with_native_members():
    aix = "--target=powerpc64-ibm-aix"
    clang("a.o", f"{aix} -flto"), clang("n.o", aix)
    run("llvm-ar-22 --format=bigarchive rc lib.a a.o n.o")
    assert Path("lib.a").read_bytes().startswith(b"<bigaf>")
    explained = answer("explain", "lib.a", status=0)
    assert inspected(explained) == ["lib.a(a.o)"]
    assert "a native object" in explained["skipped"][0]["reason"]
