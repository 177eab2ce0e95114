"""`explain` on link commands as build tools print them, and on the inputs that they name."""

import os
import random
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import iroracle
import iroracle_builds
import llvm
from products import clang, damaged, explained, invoke, run, rustc

pytestmark = pytest.mark.usefixtures("one_worker")
DRIVER = "clang-22 -flto -fuse-ld=lld"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """lib/libodd.a conflicts with main.o, and lib/libodd.so beside it does not."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("project"))
        Path("lib").mkdir()
        clang("main.o", "-flto", "int g(void); int main(void) { return g(); }")
        clang("g.o", "-flto -fPIC -fshort-wchar", "int g(void) { return 0; }")
        run("llvm-ar-22 rc lib/libodd.a g.o"), run("ld.lld-22 -shared g.o -o lib/libodd.so")
        Path("lib/libvia.so").write_text('/* GNU ld script */ GROUP ( AS_NEEDED ( "libodd.a" ) )')
        Path("lib/librooted.so").write_text("INPUT(/lib/libodd.a)")
        Path("inputs.ld").write_text("SEARCH_DIR(lib) INCLUDE more.ld")
        Path("more.ld").write_text("INPUT(-l:libodd.a) # a comment")
        Path("args.rsp").write_text('main.o\r\n"lib/libodd.a"', "utf-16")
    return folder


@pytest.fixture(autouse=True)
def _in_copy(project, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "build"))


def snapshot():
    return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}


@pytest.mark.parametrize(
    "command",
    [
        f"{DRIVER} main.o -Llib -lodd",
        f"{DRIVER} -static main.o -Llib -lodd",
        f"{DRIVER} main.o -Llib -Wl,-Bstatic -lodd -Wl,-Bdynamic",
        f"{DRIVER} main.o -Llib -lodd -Wl,--whole-archive,lib/libodd.a,--no-whole-archive",
        f"{DRIVER} main.o -Wl,--library-path=lib,--library=:libodd.a",
        f"{DRIVER} main.o -Llib -lvia",
        f"{DRIVER} main.o inputs.ld",
        f"{DRIVER} @args.rsp",
        f": && {DRIVER} main.o lib/libodd.a -o app && :",
        f"cd lib && LC_ALL=C env X=1 {DRIVER} ../main.o libodd.a > log 2>&1",
        "ld.lld-22 --wrap malloc --entry main main.o lib/libodd.so",
        "ld.lld-22 -e main main.o -T inputs.ld",
        "ld.lld-22 -e main --sysroot=. main.o -L=/lib -lrooted",
        "ld.lld-22 -static main.o lib/libodd.so",
        "lld-22 -flavor gnu -shared main.o -b binary lib/libodd.a",
    ],
)
def test_inputs_are_found_as_lld_finds_them(command):
    llvm.program("ld.lld-22")
    before = snapshot()
    ours = explained("--", command)
    assert snapshot() == before
    if not command.startswith("cd"):
        assert explained("--", *shlex.split(command)) == ours
    real = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (ours["verdict"], ours["status"]) == (("fails", 1) if real.returncode else ("links", 0))
    assert "wchar_size" not in real.stderr or ours["conflicts"][0]["key"] == "wchar_size"


@pytest.mark.parametrize(
    "words",
    [
        ["CMakeFiles/app.dir/link.txt"],
        ["@CMakeFiles/app.dir/link.txt"],
        ["/usr/bin/cmake -E cmake_link_script CMakeFiles/app.dir/link.txt --verbose=1"],
        [f"FAILED: app\n[3/3] ccache {DRIVER} main.o \\\n lib/libodd.a\nld: error: can't"],
        [f"libtool: link: {DRIVER} main.o lib/libodd.a"],
    ],
)
def test_what_build_tools_print(words):
    llvm.program("clang-22")
    Path("CMakeFiles/app.dir").mkdir(parents=True)
    Path("CMakeFiles/app.dir/link.txt").write_text(f'{DRIVER} main.o -o app "lib/libodd.a" \n')
    (member,) = explained("--", *words)["conflicts"][0]["pulled_in"]
    assert member == {"input": "lib/libodd.a(g.o)", "symbol": "g", "by": "main.o"}


def test_a_linker_under_another_name():
    llvm.script(Path("vendor-linker"), f'exec {llvm.program("ld.lld-19")} "$@"')
    ours = explained("--", "clang-22", f"--ld-path={Path.cwd()}/vendor-linker", "main.o")
    assert (ours["linker"]["release"], ours["verdict"]) == (19, "fails")


def test_gcc_as_the_driver():
    Path("bin").mkdir()
    Path("bin/ld.lld").symlink_to(llvm.program("ld.lld-22"))
    gcc = [llvm.program("gcc"), "@args.rsp"]
    ours = explained("--", *gcc, "-Bbin", "-fuse-ld=lld")
    assert (ours["verdict"], ours["linker"]["release"]) == ("fails", 22)
    ours = explained("--", *gcc)
    assert (ours["verdict"], "the linker is GNU ld" in ours["unseen"][0]) == ("may-fail", True)


@pytest.mark.parametrize(("c_model", "verdict"), [("large", "links"), ("medium", "may-fail")])
def test_rust_with_c_as_rustc_prints_it(c_model, verdict):
    if int(run("rustc -vV").split()[-1].split(".")[0]) > 22:
        pytest.skip("rustc's LLVM is newer than the linker")
    clang("c.o", f"-O2 -flto=thin -mcmodel={c_model}", "int g(int x) { return x - 1; }")
    run("llvm-ar-22 rc libc_part.a c.o")
    source = 'extern "C" { fn g(x: i32) -> i32; } fn main() { std::process::exit(unsafe { g(1) }) }'
    options = "-O -Ccode-model=large -Clinker-plugin-lto -Clinker=clang-22 -Clink-arg=-fuse-ld=lld"
    words = f"{options} -Csave-temps --print link-args -L. -lstatic=c_part - -o app"
    real = subprocess.run(["rustc", *words.split()], input=source, capture_output=True, text=True)
    ours = explained("--", real.stdout)
    assert (ours["verdict"], real.returncode == 0) == (verdict, verdict == "links")
    assert verdict == "links" or ours["conflicts"][0]["fix"].endswith("with -mcmodel=large.")


def test_rust_bitcode_that_is_newer_than_the_linker():
    rustc("librust.a", "--crate-type=rlib -Clinker-plugin-lto")
    command = [llvm.program("ld.lld-15"), "-shared", "--whole-archive", "librust.a"]
    fails = subprocess.run(command, capture_output=True).returncode != 0
    ours = explained("--", *command)
    assert (ours["verdict"] == "fails") == fails
    assert not fails or "-rust-" in ours["incompatible"][0]["message"]


@pytest.mark.parametrize("program", [DRIVER, "ld.lld-22"])
def test_bad_inputs_are_named_and_the_rest_is_reported(program):
    llvm.program("ld.lld-22")
    Path("cut.o").write_bytes(Path("g.o").read_bytes()[:600])
    Path("cut.so").write_bytes(Path("lib/libodd.so").read_bytes()[:100])
    Path("notes.o").write_text("not an object")
    Path("circle.so").write_text("INPUT(circle.so)")
    Path("empty.o").touch()
    bad = ["gone.o", "empty.o", "cut.o", "cut.so", "notes.o", "circle.so", "-lgone"]
    ours = explained("--", *program.split(), "main.o", *bad, "lib/libodd.a")
    assert {each["input"] for each in ours["skipped"] if each["damaged"]} == set(bad)
    assert (ours["verdict"], ours["status"], len(ours["conflicts"])) == ("fails", 2, 1)


@pytest.mark.parametrize(
    ("words", "unseen"),
    [
        ("ld.lld-22 main.o --remap-inputs=main.o=g.o", "not modelled: --remap-inputs=main.o=g.o"),
        ("ld.lld-22 main.o --vendor-inputs", "not modelled: --vendor-inputs"),
        ("ld.lld-22 main.o -z cet-report=error", "-z cet-report=error"),
        (f"{DRIVER} main.o extra.c", "compiles extra.c"),
    ],
)
def test_what_is_not_seen_is_named(words, unseen):
    llvm.program("ld.lld-22")
    Path("extra.c").write_text("int extra;")
    ours = explained("--", words)
    assert (ours["verdict"], ours["status"]) == ("may-fail", 1)
    assert unseen in ours["unseen"][0]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("touch -c made", "no compiler driver or linker"),
        ("clang-22 --no-such-option main.o", "-### fails: error: unknown argument"),
        ("clang-22 -fsyntax-only -xc more.ld", "runs no linker"),
        ("clang-22 gone.o", "gone.o: No such file"),
        ("ld.lld-99 main.o", "--llvm N assumes one"),
        ("ld.lld-22 @gone.rsp", "@gone.rsp: No such file"),
        ("ld.lld-22 main.o && ld.lld-22 g.o", "there are 2 links"),
        ("cc '<2 object files omitted>'", "--print link-args"),
    ],
)
def test_a_command_that_cannot_be_explained(command, cause):
    llvm.program("ld.lld-22")
    done = invoke("explain", "--", *shlex.split(command))
    assert (done.exit_code, cause in done.stderr) == (2, True), done.output


def test_damaged_files_never_end_the_run():
    native = Path(clang("native.o", "")).read_bytes()
    originals = [native, *(Path(e).read_bytes() for e in ("g.o", "lib/libodd.a", "lib/libodd.so"))]
    choose, files = random.Random(2), [f"{number}.o" for number in range(400)]
    for number, name in enumerate(files):
        Path(name).write_bytes(damaged(originals[number % len(originals)], choose))
    for release in 19, 22:
        ours = explained("--linker=lld", "--no-deep", "--llvm", release, "main.o", *files)
        assert (ours["verdict"], ours["status"]) == ("fails", 2)


def test_llvm_stands_in_for_a_linker_that_is_not_at_hand():
    ours = explained("--llvm", 19, "--", "ld.lld-99", "main.o")
    assert (ours["linker"]["release"], ours["verdict"]) == (19, "fails")


def test_an_input_with_the_name_of_a_program_is_an_input():
    os.link("main.o", "cc")
    assert "verdict" not in explained("--", "cc", "g.o")


def test_python_gets_the_same_answer():
    llvm.program("clang-22")
    command = f"{DRIVER} main.o lib/libodd.a"
    answer = iroracle_builds.explain(command)
    assert answer.as_json() | {"status": answer.status} == explained("--", command)
    assert f"{answer}\n" == invoke("explain", "--", command).stdout
    files = [Path("main.o"), "lib/libodd.a"]
    assert iroracle_builds.explain(files, linker="lld").verdict == answer.verdict == "fails"
    assert (iroracle_builds.explain(files).verdict, iroracle_builds.explain(files).outcome) == (
        None,
        "error",
    )
    with pytest.raises(ValueError, match="choose from lld"):
        iroracle_builds.explain(files, linker="gold")
    with pytest.raises(iroracle.InputError, match="No such file"):
        iroracle_builds.explain("ld.lld-22 @gone")
