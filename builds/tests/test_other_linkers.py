"""What `explain` says of lld-link, wasm-ld and ld64.lld, held to the real ones."""

import subprocess
from pathlib import Path

import pytest

import llvm
from products import both, clang, errors, run, said

pytestmark = pytest.mark.usefixtures("one_worker")
MAIN = "int f(int); int main(int c) { return f(c); }"
F, UNUSED = "int f(int x) { return x * 3; }", "int unused(void) { return 1; }"
WINDOWS = "--target=x86_64-pc-windows-msvc -fno-PIC"
MACOS = "--target=arm64-apple-macos13"
LLD_LINK = "lld-link-22 /entry:main /subsystem:console /nodefaultlib /out:app"
LD64 = "ld64.lld-22 -arch arm64 -platform_version macos 13 13 -undefined dynamic_lookup"
ODD = "-fno-short-wchar -Xclang -fwchar-type=char"


@pytest.mark.parametrize("mode", ["-flto", ""])
@pytest.mark.parametrize("value", ["MT_StaticRelease", "MD_DynamicRelease"])
def test_lld_link_compares_detect_mismatch(mode, value):
    pragma = '#pragma detect_mismatch("RuntimeLibrary", "%s")\n'
    Path("sub").mkdir()
    clang("main.obj", f"{WINDOWS} -flto", pragma % "MT_StaticRelease" + MAIN)
    clang("sub/f.obj", f"{WINDOWS} {mode}", pragma % value + F)
    line = "/OUT:app.exe /entry:main /subsystem:console /nodefaultlib main.obj /LIBPATH:sub f.obj"
    ours, links = both(f"lld-link-22 {line}")
    assert (ours["verdict"], links) == (("links", True) if "MT" in value else ("fails", False))
    assert links or ours["incompatible"][0]["fix"] == "Rebuild sub/f.obj with /MT."
    Path("link.rsp").write_text(r"/OUT:bin\app.exe main.obj sub\f.obj", "utf-16")
    for command in r"lld-link-22 /OUT:bin\app.exe main.obj sub\f.obj", "lld-link-22 @link.rsp":
        assert said("--", command).endswith(f"verdict: {ours['verdict']}")


@pytest.mark.parametrize(
    ("target", "command", "whole"),
    [
        (WINDOWS, LLD_LINK, "/wholearchive:libf.a"),
        ("--target=wasm32", "wasm-ld-22 --no-entry --export-all -o app", "--whole-archive libf.a"),
        (MACOS, LD64, "-force_load libf.a"),
    ],
    ids=["lld-link", "wasm-ld", "ld64.lld"],
)
def test_other_linkers_merge_what_they_pull_in(target, command, whole):
    clang("main.o", f"{target} -flto", MAIN), clang("f.o", f"{target} -flto", F)
    clang("odd.o", f"{target} -flto {ODD}", UNUSED)
    run("llvm-ar-22 rc libf.a f.o odd.o")
    ours, links = both(f"{command} main.o libf.a")
    assert (ours["verdict"], ours["left_out"], links) == ("links", ["libf.a(odd.o)"], True)
    assert ours["assumptions"]
    ours, links = both(f"{command} main.o {whole}")
    assert (ours["verdict"], errors(ours), links) == ("fails", ["flags.merge.error"], False)
    clang("native.o", target, "int unused(void); int g(void) { return unused(); }")
    ours, links = both(f"{command} main.o native.o libf.a")
    expected = ("fails", []) if "link" in command else ("may-fail", ["archive-member"])
    assert (ours["verdict"], ours["conflicts"][0]["only_if"], links) == (*expected, False)
    Path("junk.o").write_text("junk")
    assert both(f"{command} main.o junk.o libf.a")[0]["status"] == 2


@pytest.mark.parametrize(
    ("target", "command", "leave_it_out", "pull_it_in"),
    [
        (
            WINDOWS,
            LLD_LINK,
            [
                "/start-lib f.o odd.o /end-lib",
                "/machine:x64 /WX /opt:lldlto=0 /libpath:usr/lib libf.a",
                "/export:unused=other.unused usr/lib/libf.a",
                "/failifmismatch:k=1 /failifmismatch:k=1 usr/lib/libf.a",
            ],
            [
                "/start-lib f.o /end-lib odd.o",
                "/include:unused usr/lib/libf.a",
                "/export:unused,@3 usr/lib/libf.a",
                "/export:other=unused usr/lib/libf.a",
                "/entry:unused usr/lib/libf.a",
                "usr/lib/libf.a /wholearchive",
                "usr/lib/libf.a /wholearchive:usr/lib/libf.a",
            ],
        ),
        (
            MACOS,
            LD64,
            [
                "--start-lib f.o odd.o --end-lib",
                "-fatal_warnings --lto-O0 -Lusr/lib -lf",
                "-load_hidden usr/lib/libf.a",
                "-syslibroot . -lf",
            ],
            [
                "-filelist both.txt",
                "-L usr/lib -hidden-lf -all_load",
                "-u _unused usr/lib/libf.a",
                "-e _unused usr/lib/libf.a",
                "-exported_symbol _unused usr/lib/libf.a",
            ],
        ),
    ],
    ids=["lld-link", "ld64.lld"],
)
def test_options_decide_whether_a_member_is_merged(target, command, leave_it_out, pull_it_in):
    clang("main.o", f"{target} -flto", MAIN), clang("f.o", f"{target} -flto", F)
    clang("odd.o", f"{target} -flto {ODD}", UNUSED)
    Path("usr/lib").mkdir(parents=True)
    Path("both.txt").write_text("f.o\nodd.o\n")
    run("llvm-ar-22 rc usr/lib/libf.a f.o odd.o")
    for words in leave_it_out + pull_it_in:
        ours, links = both(f"{command} main.o {words}")
        expected = ("links", True) if words in leave_it_out else ("fails", False)
        assert (ours["verdict"], links) == expected, words


@pytest.mark.parametrize("mode", ["-flto", ""])
@pytest.mark.parametrize(
    ("directive", "pulls_in"),
    [
        ("/include:unused", True),
        ("/export:unused", True),
        ("/EXPORT:other=unused,DATA", True),
        ("/export:unused=main", False),
    ],
)
def test_an_objects_directive_pulls_in_a_member(mode, directive, pulls_in):
    clang("main.o", f"{WINDOWS} {mode}", f'#pragma comment(linker, "{directive}")\n{MAIN}')
    clang("f.o", f"{WINDOWS} -flto", F), clang("odd.o", f"{WINDOWS} -flto {ODD}", UNUSED)
    run("llvm-ar-22 rc libf.a f.o odd.o")
    ours, links = both(f"{LLD_LINK} main.o libf.a")
    assert (ours["verdict"], links) == (("fails", False) if pulls_in else ("links", True))


@pytest.mark.parametrize("name", ["f", "a_name_in_the_string_table"])
def test_lld_link_pulls_in_native_members(name):
    pragma = '#pragma detect_mismatch("RuntimeLibrary", "%s")\n'
    clang("main.obj", f"{WINDOWS} -Df={name}", pragma % "MT_StaticRelease" + MAIN)
    clang("f.obj", f"{WINDOWS} -Df={name}", pragma % "MD_DynamicRelease" + F)
    clang("unused.obj", WINDOWS, pragma % "MTd_StaticDebug" + UNUSED)
    run("llvm-ar-22 rc odd.lib f.obj unused.obj")
    run(f"lld-link-22 /dll /noentry /nodefaultlib /export:{name} f.obj /out:dll.dll")
    command = f"{LLD_LINK} main.obj"
    ours, links = both(f"{command} odd.lib")
    assert (ours["verdict"], ours["members"][0]["input"], links) == (
        "fails",
        "odd.lib(f.obj)",
        False,
    )
    ours, links = both(f"{command} dll.lib odd.lib")
    assert (ours["verdict"], links) == ("links", True)


@pytest.mark.parametrize(
    ("command", "target", "other"),
    [
        ("lld-link-22 /dll /noentry /out:app", WINDOWS, "--target=i686-pc-windows-msvc"),
        ("wasm-ld-22 --no-entry -o app", "--target=wasm32", "--target=wasm64"),
    ],
)
def test_other_linkers_refuse_another_machine(command, target, other):
    clang("a.o", f"{target} -flto"), clang("b.o", f"{other} -flto")
    ours, links = both(f"{command} a.o b.o")
    assert (ours["verdict"], errors(ours)[0], links) == ("fails", "link.machine", False)


def test_wasm_layouts_are_reported_as_wasm_ld_does():
    clang("a.o", "--target=wasm32 -flto"), clang("b.o", "--target=wasm32-unknown-emscripten -flto")
    command = [llvm.program("wasm-ld-22"), "--no-entry", "a.o", "b.o", "-o", "app"]
    assert (
        "different data layouts" in subprocess.run(command, capture_output=True, text=True).stderr
    )
    for words in ["--", *command], ["a.o", "b.o"]:
        assert "different data layouts" in said(*words)
