"""`explain` for lld, held to the real one: what it merges, and what it refuses."""

import json
import subprocess
from pathlib import Path

import pytest

import llvm
from products import assemble, both, clang, errors, explained, invoke, run, said

pytestmark = pytest.mark.usefixtures("one_worker")
MAIN = "int f(int); int main(int c) { return f(c); }"
F, UNUSED = "int f(int x) { return x * 3; }", "int unused(void) { return 1; }"
VIRTUAL = 'struct S { virtual int v(); }; extern "C" int f(S *s) { return s->v(); }'
CFI = "-xc++ -fsanitize=cfi-vcall -fno-sanitize-ignorelist -fvisibility=hidden"
SIGNED = "--target=aarch64-linux-pauthtest"
RISCV = "--target=riscv64-linux-gnu"
KCFI, NORMALISED = "-fsanitize=kcfi", "-fsanitize-cfi-icall-experimental-normalize-integers"


def pair(first, second, source=F, releases=(22, 22)):
    clang("main.o", f"-O2 -fPIC {first}", MAIN, releases[0])
    clang("f.o", f"-O2 -fPIC {second}", source, releases[1])


@pytest.mark.parametrize(
    ("first", "second", "source", "option", "rule", "fix"),
    [
        ("-flto", "-flto=thin", F, "", None, None),
        ("-flto=thin", "-flto=thin -fshort-wchar", UNUSED, "", None, None),
        ("-flto=thin", "-flto=thin -fshort-wchar", F, "--lto-O0", None, None),
        ("-flto", "-flto -fshort-wchar", F, "", "flags.merge.error", "f.o with -fno-short-wchar"),
        (
            "-flto=thin",
            f"-flto {CFI}",
            VIRTUAL,
            "",
            "link.split-lto-unit",
            "main.o with -flto=thin -fsplit",
        ),
        (
            "-flto=thin",
            "-flto=thin -xc++ -fwhole-program-vtables",
            VIRTUAL,
            "--lto-O0",
            "link.split-lto-unit",
            "-fsplit",
        ),
        ("-flto=thin -funified-lto", "-flto", F, "", "link.unified-lto", "f.o with -funified-lto"),
        ("-flto", "-flto=thin -funified-lto", F, "", None, None),
        ("-flto", "-flto", F, "--lto=full", "link.unified-lto", "link without --lto=full"),
        (
            f"{SIGNED} -flto",
            f"{SIGNED} -flto=thin -fno-ptrauth-returns",
            F,
            "",
            "link.pointer-authentication",
            "-fptrauth",
        ),
        ("-flto", "-flto -m32", F, "", "link.machine", "f.o for x86-64"),
        ("", "-flto --target=aarch64-linux-gnu", F, "", "link.machine", "f.o for x86-64"),
        (
            "-flto",
            "-flto=thin --target=x86_64-pc-windows-msvc -fno-PIC",
            F,
            "",
            "link.object-format",
            "--target",
        ),
        (
            f"{RISCV} -mabi=lp64d",
            f"{RISCV} -mabi=lp64 -flto",
            F,
            "",
            "link.abi",
            "f.o with -mabi=lp64d",
        ),
        (
            "-flto",
            "-flto --target=x86_64-linux-musl",
            F,
            "--fatal-warnings",
            "link.fatal-warnings",
            "Mend",
        ),
    ],
)
def test_two_objects(first, second, source, option, rule, fix):
    pair(first, second, source)
    ours, links = both(f"ld.lld-22 -shared main.o f.o {option}")
    assert (ours["verdict"], ours["status"]) == (("links", 0) if links else ("fails", 1))
    assert errors(ours) == [rule] * (not links)
    assert not fix or fix in ours["diagnostics"][0]["message"].rpartition("\n")[2]


def test_a_conflict_that_turns_on_an_import_may_fail():
    pair("-flto=thin", "-flto=thin -fshort-wchar")
    for limit in 100, 0:
        ours, links = both(f"ld.lld-22 -shared main.o f.o -mllvm -import-instr-limit={limit}")
        assert (ours["verdict"], ours["status"], links) == ("may-fail", 1, not limit)
    assert ours["conflicts"][0]["only_if"] == ["thinlto-import"]


def test_modules_that_are_never_merged_still_disagree():
    pair("-flto", "-flto=thin -fshort-wchar")
    ours, links = both("ld.lld-22 -shared main.o f.o")
    assert (ours["verdict"], ours["status"], links) == ("links", 0, True)
    assert [(each["key"], each["severity"]) for each in ours["conflicts"]] == [
        ("wchar_size", "warning")
    ]


def test_a_member_counts_only_if_it_is_pulled_in():
    pair("-flto", "-flto -fshort-wchar")
    clang("good.o", "-flto -fPIC", F)
    run("llvm-ar-22 rc libbad.a f.o"), run("llvm-ar-22 rcS libgood.a good.o")
    ours, links = both("ld.lld-22 -shared main.o libgood.a libbad.a")
    assert (ours["verdict"], ours["left_out"], links) == ("links", ["libbad.a(f.o)"], True)
    assert ours["diagnostics"] == []
    text = said("--linker", "lld", "main.o", "libbad.a", "libgood.a")
    assert "libbad.a(f.o), for `f` in main.o" in text
    assert "Fix: Rebuild libbad.a(f.o) with -fno-short-wchar. ld.lld 22" in text
    assert text.endswith("verdict: fails")


def test_lld_15_loses_the_abi_of_an_object_without_functions():
    pair(RISCV, f"{RISCV} -flto", "int f;", (15, 15))
    for release, verdict in (15, "may-fail"), (19, "links"):
        ours, links = both(f"ld.lld-{release} -shared main.o f.o")
        assert (ours["verdict"], links) == (verdict, release > 15)


def test_bitcode_without_a_data_layout():
    assemble("a.o", 'target triple = "x86_64-linux-gnu"')
    ours, links = both("ld.lld-22 -shared a.o")
    assert (ours["verdict"], errors(ours), links) == ("fails", ["link.no-target"], False)


def test_a_long_chain_of_members_without_symbol_tables():
    """Bitcode for no known target has no table, so the symbols come from its records."""
    head = 'target triple = "unheard-of"\n'
    original = Path(
        assemble("a.o", f"{head}@f0000 = global ptr @f0001\n@f0001 = external global i8")
    ).read_bytes()
    for number in range(1200):
        names = b"f%04df%04d" % (number, number + 1)
        Path(f"{number}.o").write_bytes(original.replace(b"f0000f0001", names))
    files = [f"{number}.o" for number in range(1, 1200)]
    words = ["--linker=lld", "--no-deep", "--", "--start-lib", *files, "--end-lib", "0.o"]
    members = explained(*words)["members"]
    assert members[-1] == {"input": "1199.o", "symbol": "f1199", "by": "1198.o"}


@pytest.mark.parametrize("is_pulled_in", [True, False])
@pytest.mark.parametrize(("linker", "compiler"), [(15, 19), (19, 22)])
def test_bitcode_that_is_newer_than_the_linker(linker, compiler, is_pulled_in):
    source = f"int {'f' if is_pulled_in else 'unused'}(int *p) {{ return *p; }}"
    pair("-flto", "-flto", source, (linker, compiler))
    run("llvm-ar-22 rc libf.a f.o")
    ours, links = both(f"ld.lld-{linker} -shared main.o libf.a")
    assert (ours["verdict"], ours["linker"]["release"], links) == ("fails", linker, False)
    (finding,) = ours["incompatible"]
    assert f"from LLVM{compiler}." in finding["message"]
    assert finding["fix"].startswith(f"Link with lld {compiler} or later")
    assert f"(they link in {compiler}" in said("f.o")


def test_bitcode_that_is_newer_than_the_embedded_llvm():
    pair("-flto", "-flto -g")
    newer = [llvm.other("iree-lld"), "-flavor", "gnu", "-shared"]
    subprocess.run([*newer, "--lto-emit-llvm", "f.o", "-o", "new.o"], check=True)
    ours, links = both("ld.lld-22 -shared main.o new.o")
    assert (ours["verdict"], errors(ours), links) == ("fails", ["link.bitcode-version"], False)
    ours = explained("--", *newer, "main.o", "new.o")
    assert (ours["verdict"], ours["linker"]["release"] > 22) == ("links", True)
    assert "cannot read this code from LLVM2" in invoke("verify", "new.o").stderr


def test_opaque_pointers_after_typed_ones():
    clang("typed.o", "-flto -Xclang -no-opaque-pointers", "int *p;", 15)
    clang("opaque.o", "-flto", "int *q;", 15)
    for files in ("typed.o", "opaque.o"), ("opaque.o", "typed.o"):
        real = subprocess.run(
            [llvm.toolchain(15).command_line("llvm-link")[0], *files], capture_output=True
        )
        assert invoke("explain", "--llvm", 15, *files).exit_code == real.returncode
    assert "opaque pointers after typed" in said("--llvm", 15, "typed.o", "opaque.o")
    for option in "", "--plugin-opt=no-opaque-pointers":
        ours, links = both(f"ld.lld-15 -shared typed.o opaque.o {option}")
        assert (ours["verdict"], links) == (("fails", False) if option else ("links", True))


@pytest.mark.parametrize(
    ("first", "second", "traps"),
    [
        (KCFI, f"{KCFI} {NORMALISED}", True),
        (KCFI, f"{KCFI} -fpatchable-function-entry=4,4", True),
        (KCFI, f"{KCFI} -Xclang -fsanitize-kcfi-hash=FNV-1a", True),
        (f"{KCFI} {NORMALISED}", f"{KCFI} {NORMALISED}", False),
    ],
)
def test_a_mix_that_links_and_traps_is_an_error(first, second, traps):
    caller = "extern int (*p)(int); int main(void) { return p(0); }"
    clang("main.o", f"-flto=thin {first}", caller)
    clang("f.o", f"-flto {second}", f"{F} int (*p)(int) = f;")
    ours, links = both("clang-22 -fuse-ld=lld main.o f.o -o app")
    assert (ours["verdict"], links, ours["status"]) == ("links", True, traps)
    assert ("the program traps" in said("main.o", "f.o")) == traps
    assert (errors(ours), subprocess.run("./app").returncode < 0) == (["link.traps"] * traps, traps)


def test_a_lost_hardening_flag_is_an_error_although_it_links():
    pair(
        "--target=aarch64-linux-gnu -flto -mbranch-protection=bti",
        "--target=aarch64-linux-gnu -flto",
    )
    ours, links = both("ld.lld-22 -shared main.o f.o")
    assert (ours["verdict"], ours["status"], links) == ("links", 1, True)
    assert ours["lowered"][0]["fix"] == "Rebuild f.o with -mbranch-protection=bti."


def test_a_clean_build_is_told_nothing_that_does_not_apply():
    pair("-flto", "-flto")
    assert "Min (8)" not in said("main.o", "f.o")
    assert (
        len(
            invoke("explain", "--", "clang-22", "-fuse-ld=lld", "main.o", "f.o").stdout.splitlines()
        )
        == 4
    )


def test_bare_files_speak_of_llvm_link_and_point_to_the_real_linker():
    pair("-flto", "-flto=thin")
    for words in ["main.o", "f.o"], ["--", "main.o", "f.o"]:
        done = invoke("explain", "--json", *words)
        assert (done.exit_code, json.loads(done.stdout)["outcome"]) == (1, "error")
        assert "verdict" not in json.loads(done.stdout)
        assert "the link fails" not in said(*words)
        assert "explain -- LINK COMMAND" in said(*words)


def test_a_folder_with_two_programs_is_not_one_link():
    Path("out").mkdir()
    clang("out/a.o", "-flto", MAIN), clang("out/b.o", "-flto -fshort-wchar", MAIN)
    for words in ["out"], ["--linker", "lld", "out"]:
        assert "is not one link, since out/a.o and out/b.o each define main" in said(*words)
    assert said("--linker", "lld", "out").endswith("verdict: may-fail")
