"""`explain` on what clang and rustc really write, against the real linkers."""

import random
import subprocess
import tomllib
from pathlib import Path

import pytest

import llvm
from iroracle import link
from iroracle.dialect import Dialect
from iroracle.flags.model import NAMES
from iroracle_builds.explaining.inputs import InputParser
from iroracle_builds.explaining.keys import FRONTENDS, known_keys
from iroracle_builds.reading.reader import Reader
from products import answer, clang, invoke, run, rustc

PROBES = tomllib.loads((Path(__file__).parent / "data/key-probes.toml").read_text())
FUNCTION = " void g(int *); void f() { int n = 1; g(&n); }"
A64 = "--target=aarch64-linux-gnu -flto"


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_one_run_names_every_odd_member_in_any_order():
    odd = {2: "-fshort-wchar", 4: "-mstack-alignment=8"}
    for n in range(6):
        clang(f"p{n}.o", f"-flto -mstack-alignment=16 {odd.get(n, '')}")
    run("llvm-ar-22 rc liba.a p1.o p2.o"), run("llvm-ar-22 rc libb.a p3.o p4.o p5.o")
    files = ["p0.o", "liba.a", "libb.a"]
    conflicts = answer("explain", *files, status=1)["conflicts"]
    assert [
        (each["option"], each["groups"][0]["inputs"], each["only_if"]) for each in conflicts
    ] == [
        ("-mstack-alignment", ["libb.a(p4.o)"], ["archive-member"]),
        ("-fshort-wchar", ["liba.a(p2.o)"], ["archive-member"]),
    ]
    assert answer("explain", *files[::-1], status=1)["conflicts"] == conflicts


def test_the_input_that_lowers_a_hardening_flag_is_named():
    files = [clang(name, f"{A64} -mbranch-protection=standard") for name in ("a.o", "b.o")]
    gate = ("--require", "branch-target-enforcement")
    assert len(invoke("explain", *files, *gate).stdout.splitlines()) <= 4
    assert answer("explain", *files, *gate, status=0)["lowered"] == []
    explained = answer("explain", *files, clang("plain.o", A64), *gate, status=1)
    assert {each["key"]: each["by"] for each in explained["lowered"]} == {
        key: ["plain.o"]
        for key in ("branch-target-enforcement", "guarded-control-stack", "sign-return-address")
    }
    assert explained["unmet"][0]["inputs"] == ["plain.o"]


@pytest.mark.parametrize(
    ("first", "second", "key", "condition"),
    [
        ("-flto", "-flto -fshort-wchar", "wchar_size", None),
        ("-flto=thin", "-flto=thin -fshort-wchar", "wchar_size", "thinlto-import"),
        ("-flto=thin", "-flto=thin -fsplit-lto-unit", "EnableSplitLTOUnit", "thinlto-import"),
        ("-flto", "-flto=thin", "EnableSplitLTOUnit", "llvm-link-only"),
        ("-flto", "-flto=thin -fsplit-lto-unit -fshort-wchar", "wchar_size", "llvm-link-only"),
    ],
)
def test_conditions_are_those_of_lld(first, second, key, condition):
    clang("a.o", f"-O2 -fPIC {first}", "int f(int); int g(int x) { return f(x) + 1; }")
    clang("b.o", f"-O2 -fPIC {second}", "int f(int x) { return x * 3; }")
    (conflict,) = answer("explain", "--no-deep", "a.o", "b.o", status=1)["conflicts"]
    assert (conflict["key"], conflict["only_if"]) == (key, [condition] if condition else [])
    linker = [llvm.program("ld.lld-22"), "-shared", "a.o", "b.o"]
    importing, not_importing = (
        subprocess.run([*linker, f"-mllvm=-import-instr-limit={limit}"], capture_output=True)
        for limit in (100, 0)
    )
    assert bool(importing.returncode) == (condition != "llvm-link-only")
    assert bool(not_importing.returncode) == (condition is None)


def test_bundles_for_xnack_on_and_off_conflict_unless_they_hold_both():
    llvm.program("clang-offload-bundler-22")

    def bundle(name, *ids):
        options = "-xhip -nogpulib -nogpuinc -fgpu-rdc --no-offload-new-driver"
        source = "__attribute__((device)) int NAME() { return 2; }"
        return clang(name, " --offload-arch=".join([options, *ids]), source)

    on, off = bundle("on.o", "gfx90a:xnack+"), bundle("off.o", "gfx90a:xnack-")
    both, either = bundle("both.o", "gfx90a:xnack+", "gfx90a:xnack-"), bundle("any.o", "gfx90a")
    (conflict,) = answer("explain", on, off, either, status=1)["conflicts"]
    assert "xnack+ against xnack-" in conflict["message"]
    explained = answer("explain", both, either, on, status=0)
    assert [len(each["inputs"]) for each in explained["links"]] == [3, 2]
    assert explained["other"][0]["message"] == "some bundles have no code for gfx90a:xnack-"
    conflicts = answer("explain", both, bundle("other.o", "gfx1100"), status=1)["conflicts"]
    assert "gfx1100 against gfx90a" in conflicts[0]["message"]


COMMON = (
    "-g|-gdwarf-4|-O2|-fPIC|-fpic|-fno-pic|-fno-plt|-fomit-frame-pointer|-fopenmp|-fshort-wchar"
    "|-fno-asynchronous-unwind-tables|-fPIC -fsemantic-interposition|-O1 -fstrict-vtable-pointers"
)
MIXED = {
    "x86_64-unknown-linux-gnu": "-fcf-protection=full|-fcf-protection=branch|-mcmodel=medium"
    "|-mstack-alignment=16|-mfunction-return=thunk-extern|-flto=thin",
    "aarch64-linux-gnu": "-mbranch-protection=standard|-mbranch-protection=bti"
    "|-mbranch-protection=pac-ret+leaf+b-key|-mbranch-protection=pac-ret",
    "riscv64-linux-gnu": "-march=rv64gcv|-mabi=lp64|-msmall-data-limit=16|-mcmodel=medany",
}
RUSTC = ("", "-g", "-Crelocation-model=static", "-Crelocation-model=pie", "-Ccode-model=large")


def mixes(release, triple, objects, links, seed):
    choose = random.Random(f"{seed}{release}{triple}")
    options = f"{COMMON}|{MIXED[triple]}".split("|")
    files = [
        clang(
            f"{number}.o",
            f"--target={triple} -flto {' '.join(choose.sample(options, choose.randint(0, 3)))}",
            release=choose.choice([each for each in (15, 19, 19, 22, 22) if each <= release]),
        )
        for number in range(objects)
    ]
    # Only a linker that is no older than rustc's LLVM is sure to read what it writes.
    if triple.startswith("x86") and int(run("rustc -vV").split()[-1].split(".")[0]) <= release:
        emit = "--crate-type=lib --emit=llvm-bc"
        files += [rustc(f"r{n}.bc", f"{emit} {each}") for n, each in enumerate(RUSTC)]
    return [choose.sample(files, choose.randint(2, 4)) for _ in range(links)]


def check_against_llvm_link(release, files):
    linker = llvm.toolchain(release).location
    real = subprocess.run([linker, "-S", *files], capture_output=True, text=True)
    ours = answer("explain", "--no-deep", "--llvm", release, *files)
    assert ours["outcome"] == ("error" if real.returncode else "ok"), real.stderr
    if real.returncode:
        assert any(f"'{each['key']}'" in real.stderr for each in ours["conflicts"])
    else:
        # Without its triple, reading the output does not upgrade it again.
        printed = real.stdout.replace("target triple", "; ")
        assert tuple(ours["flags"]) == link([printed], llvm=release).flags
        layouts = [each for each in ours["other"] if "data layouts" in each["message"]]
        assert bool(layouts) == ("different data layouts" in real.stderr)
    return ours["outcome"]


@pytest.mark.parametrize("release", [19, 22])
@pytest.mark.parametrize("triple", MIXED)
def test_random_mixes_of_options_link_as_predicted(release, triple):
    outcomes = [check_against_llvm_link(release, f) for f in mixes(release, triple, 10, 15, 0)]
    assert "ok" in outcomes


def written(path, key):
    (found,) = Reader([path], deep=False)
    assert found.origin.is_bitcode
    flags = InputParser(Dialect()).parse(found.origin, found.text("link", 22)).module.flags
    return next((flag for flag in flags or () if flag.key == key), None)


def compiled(key, options, release):
    source = "@interface A @end @implementation A @end" if "objective" in options else "int v;"
    device = "cuda" in options
    source = "__attribute__((device)) int f() { return 1; }" if device else source + FUNCTION
    extra = "--no-gpu-bundle-output" if "hip" in options else ""
    return written(clang("a.bc", f"-emit-llvm {options} {extra}", source, release), key)


@pytest.mark.parametrize("key", PROBES)
def test_the_option_of_a_key_sets_it_in_real_clang(key):
    about, (base, option) = known_keys()[key], PROBES[key]
    behaviors = dict(zip((15, 19, 22), about.behaviors or ["", "", "Min"], strict=False))
    release = max(each for each, behavior in behaviors.items() if behavior)
    flag = compiled(key, f"{base} {option}", release)
    assert NAMES[flag.behavior] == behaviors[release]
    if option:
        without = compiled(key, base, release)
        assert not without or without.value != flag.value
        # Only an SDK itself, which may not be at hand, makes -isysroot set a version.
        named = about.clang.split(",")[0].split()[0].rstrip("N")
        assert key == "SDK Version" or named in option.replace("-fno-", "-f") or named in option
    for value, (_, *setting) in about.values.items():
        for each in setting:
            assert compiled(key, f"{base} {each}", release).value.bits == int(value)


@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("Code Model", "-Ccode-model=large"),
        ("PIE Level", "-Crelocation-model=pie"),
        ("Debug Info Version", "-g"),
    ],
)
def test_the_option_of_a_key_sets_it_in_real_rustc(key, options):
    about = known_keys()[key]
    flag = written(rustc("a.bc", f"--crate-type=lib --emit=llvm-bc {options}"), key)
    assert options.startswith(about.rustc)
    assert NAMES[flag.behavior] == about.behaviors[FRONTENDS.index("rustc 1.95")]
