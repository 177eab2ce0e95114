"""LLVM 23 and 24: the default, the evidence, and what only a real `iree-lld` can show."""

import re
import subprocess
from itertools import combinations_with_replacement, product
from pathlib import Path

import pytest

import iroracle
import llvm
from iroracle.catalogue import DEVIATIONS, RULES
from iroracle.dialect import Dialect
from iroracle.evidence import SNAPSHOT_RELEASES, evidence_for, measured_on
from iroracle.flags.bitcode import upgraded_data_layout
from iroracle.flags.examples import module
from iroracle.flags.triples import known_names
from iroracle.loops.examples import hint, loop
from iroracle.loops.respelling import as_read_from_bitcode
from iroracle.target_id import amdgpu
from iroracle.target_id.processors import GENERIC, PROCESSORS
from iroracle_builds.reading.bitcode.modules import contents, split
from iroracle_grammar.target_id import parse_target_id
from products import answer, assemble, clang

X86 = 'target triple = "x86_64-unknown-linux-gnu"\ntarget datalayout = "e"\n'


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LLVM_DISABLE_SYMBOLIZATION", "1")


def lld(*words):
    command = [llvm.other("iree-lld"), "-flavor", "gnu", "-shared", "--lto-O0", "-o", "out"]
    return subprocess.run([*command, *words], capture_output=True, text=True)


def written_by_lld():
    (only,) = split(Path("out").read_bytes())
    return contents(only).outline


def test_the_default_stays_22():
    text = module('1, !"thread-model", !"win32"')
    Path("a.ll").write_text(text)
    assert (Dialect().release, iroracle.verify(text).outcome) == (22, "ok")
    assert answer("verify", "a.ll")["outcome"] == "ok"
    assert answer("verify", "--llvm", 23, "a.ll")["outcome"] == "ok"
    assert answer("verify", "--llvm", 24, "a.ll")["outcome"] == "error"


def test_a_new_rule_names_its_pull_request_and_is_never_assumed():
    for rule in (each for each in RULES.values() if each.releases[0] in SNAPSHOT_RELEASES):
        assert "/pull/" in rule.source, rule.id
        assert "assumed" not in evidence_for(rule).values(), rule.id


@pytest.mark.parametrize("release", SNAPSHOT_RELEASES)
def test_what_was_measured_exists_in_that_release(release):
    for id in measured_on(release):
        assert evidence_for((RULES | DEVIATIONS)[id])[release] == "measured", id


def test_rules_says_what_was_not_measured():
    (rule,) = answer("rules", "flags.verify.amdgpu-bounds-mode")["rules"]
    assert rule["evidence"] == {"23": "read", "24": "measured"}
    (deviation,) = answer("rules", "bundler-ignores-generic")["deviations"]
    assert deviation["evidence"] == {"23": "assumed", "24": "assumed"}


def subarchitecture(processor):
    """`9.0a` for gfx90a, and `10.3` for gfx10-3-generic."""
    name = processor.removeprefix("gfx")
    if name.endswith("-generic"):
        return name.removesuffix("-generic").replace("-", ".")
    digits, _, variant = name.partition("-")
    return f"{digits[:-2]}.{digits[-2:]}{variant[:1]}"


def lowered(id):
    """Bitcode that states the ID by its triple and flags."""
    processor, features = parse_target_id(id)
    triple = f'target triple = "amdgpu{subarchitecture(processor)}-amd-amdhsa"'
    flags = (f'1, !"amdgpu.{name}", i32 {int(sign == "+")}' for name, sign in features)
    text = module(*flags, before=f'{triple}\ntarget datalayout = "e-A5-G1"')
    return id if Path(id).exists() else assemble(id, text)


def linked_id(*ids):
    """The ID of the code that lld generates, or None if it complains."""
    if (done := lld("--lto-emit-asm", *map(lowered, ids))).returncode or done.stderr:
        assert re.search("conflicting values|different target triples", done.stderr), done.stderr
        return None
    return re.search(r'amdgcn_target ".*?-(gfx.*)"', Path("out.lto.s").read_text())[1]


def merged_id(*ids):
    return amdgpu.answer(amdgpu.Question("merge", ids), Dialect(release=24)).facts.id


def test_flags_and_triples_merge_as_target_ids_do():
    features = product(("", ":sramecc+", ":sramecc-"), ("", ":xnack+", ":xnack-"))
    ids = [f"gfx90a{sramecc}{xnack}" for sramecc, xnack in features]
    for pair in [*combinations_with_replacement(ids, 2), ("gfx900", "gfx906:xnack+")]:
        assert linked_id(*pair) == merged_id(*pair), pair


def test_a_family_links_with_its_processors_although_their_ids_do_not():
    for generic, family in GENERIC.items():
        assert merged_id(generic, family[-1]) is None
        assert linked_id(generic, family[-1]) == family[-1]


def test_lld_keeps_just_the_features_that_a_new_processor_has():
    for name, processor in PROCESSORS.items():
        if processor.releases[0] >= 21:
            kept = "".join(f":{each}-" for each in processor.features_in(24))
            assert linked_id(f"{name}:sramecc-:xnack-") == name + kept


def test_each_processor_has_a_triple_in_its_family():
    families = known_names("processor", 24)
    ours = {each.name for each in PROCESSORS.values() if 24 in each.releases}
    assert set(map(subarchitecture, ours)) <= families.keys()
    for generic, family in GENERIC.items():
        assert {families[subarchitecture(each)] for each in family} == {subarchitecture(generic)}


@pytest.mark.parametrize(
    "given",
    [
        hint("vectorize.enable", False),
        hint("vectorize.scalable.enable", 7),
        hint("vectorize.predicate.enable", '!"on"'),
        hint("vectorize.scalable.disable", True),
        hint("distribute.followup_all", hint("vectorize.enable", True)),
        hint("align", 16),
        hint("align", 24),
        hint("align", "i16 16"),
        hint("align"),
    ],
)
def test_loop_hints_in_older_bitcode_are_upgraded_and_verified_as_by_lld(given):
    real = lld("--lto-emit-llvm", assemble("a.bc", X86 + loop("", given)))
    said = answer("verify", "--llvm", 24, "a.bc")["diagnostics"]
    errors = [each["message"] for each in said if each["severity"] == "error"]
    assert errors == real.stderr.splitlines()[:1]
    assert bool(errors) == bool(real.returncode)


def test_the_bitcode_reader_misses_a_switch_that_a_followup_shares():
    switch = hint("vectorize.enable", False)
    alone, shared = loop("", switch), loop("", switch, hint("unroll.followup_all", "!10"))
    assert hint("vectorize.disable") in as_read_from_bitcode(alone, 24)
    assert as_read_from_bitcode(alone, 23) == alone
    assert as_read_from_bitcode(shared, 24) == shared
    assert "only the metadata name" in lld(assemble("a.bc", X86 + shared)).stderr


@pytest.mark.parametrize(
    "target", ["armv7-unknown-linux-gnueabi", "thumbv7-unknown-linux-gnueabi", "amdgcn-amd-amdhsa"]
)
def test_a_layout_is_upgraded_as_by_lld(target):
    compiled = clang("a.bc", f"--target={target} -nogpulib -emit-llvm")
    (only,) = split(Path(compiled).read_bytes())
    old = contents(only).outline.data_layout.replace("-Fi8", "")
    text = f'target triple = "{target}"\ntarget datalayout = "{old}"\n'
    assert lld("--lto-emit-llvm", assemble("b.bc", text)).returncode == 0
    assert written_by_lld().data_layout == upgraded_data_layout(old, target, 24)


@pytest.mark.parametrize("options", ["-O2", "-g -fshort-wchar -fcf-protection"])
def test_we_read_the_flags_of_what_lld_writes(options):
    before = answer("link", "--llvm", 24, clang("a.o", f"-flto -fPIC {options}"))["flags"]
    assert lld("--lto-emit-llvm", "a.o").returncode == 0
    for command in ("link", "verify"):
        assert answer(command, "--llvm", 24, "out", status=0)["flags"] == before


def test_we_read_the_constants_that_only_later_bitcode_has():
    """iree-lld wrote the file, and these are the values as Triton's LLVM 24 prints them."""
    values = [
        *("b8 -3", "b128 5", "<2 x b8> splat (b8 1)", "<2 x float> splat (float 1.500000e+00)"),
        *("<2 x ptr> splat (ptr null)", "double f0x3FD5555555555555"),
        "[2 x <2 x ptr>] zeroinitializer",
    ]
    read = answer("link", "--llvm", 24, Path(__file__).with_name("data") / "constants-24.bc")
    assert read["flags"] == [f'!{{i32 1, !"k{n}", {each}}}' for n, each in enumerate(values)]
