"""`verify` and `link` on the attachments that clang emits, as text and as bitcode."""

import re
import subprocess
from pathlib import Path

import pytest

import iroracle
import llvm
from command_line import as_json
from iroracle.attachments.examples import LOAD, function, named

PROGRAMS = Path(llvm.__file__).with_name("programs")
CLAIMS = """
static inline void add(float *__restrict a, const float *__restrict b, int n) {
  for (int i = 0; i < n; i++) a[i] += b[i];
}
struct Pair { int a; double b; bool c; };
struct Base { virtual int get(); };
int use(float *a, float *b, Pair *to, Pair *from, Base **base) {
  add(a, b, from->a);
  *to = *from;
  __builtin_nontemporal_store(1.0f, a);
  return __builtin_expect(to->c, 0) ? (*base)->get() : 0;
}
"""


def compiled(release, source, *options):
    command = [llvm.program(f"clang-{release}"), "-O2", "-w", "-emit-llvm", *options, source]
    return subprocess.run([*command, "-o", "-"], capture_output=True, check=True).stdout


@pytest.mark.parametrize("release", [15, 19, 22])
def test_what_clang_emits_raises_no_alarm(release, tmp_path):
    (claims := tmp_path / "claims.cpp").write_text(CLAIMS)
    texts = [
        compiled(release, claims, "-S", "-fstrict-vtable-pointers"),
        compiled(release, claims, "-S", "-Xclang", "-new-struct-path-tbaa"),
        compiled(release, PROGRAMS / "hash_table.c", "-S", "-g", "-frecord-command-line"),
    ]
    for text in texts:
        assert iroracle.verify(text.decode(), llvm=release, strict=True).diagnostics == ()
    kinds = set(re.findall(r", !([a-z.]+) !", b"".join(texts).decode()))
    assert {"tbaa", "tbaa.struct", "noalias", "range", "prof", "invariant.group"} <= kinds


def test_link_reads_the_same_named_metadata_from_bitcode(tmp_path):
    for name, option in (("a.ll", "-S"), ("a.bc", "-c")):
        made = compiled(22, PROGRAMS / "tree.c", option, "-frecord-command-line")
        (tmp_path / name).write_bytes(made)
    text, bitcode = (
        as_json("link", "--llvm", 21, *[tmp_path / name] * 3)["named_metadata"]
        for name in ("a.ll", "a.bc")
    )
    assert {name: len(each) for name, each in bitcode.items()} == dict.fromkeys(text, 3)
    assert bitcode["llvm.errno.tbaa"] == text["llvm.errno.tbaa"]


@pytest.mark.parametrize(
    ("command", "text", "rule"),
    [
        (["verify"], function(f"{LOAD}, !nonnull !{{}}"), "nonnull.instruction"),
        (["verify", "--strict"], named("llvm.linker.options", "i32 1"), "named.linker-options"),
        (["link"], named("llvm.ident", "i32 1"), "named.ident"),
    ],
)
def test_a_fault_in_bitcode_has_its_file_and_no_line(command, text, rule, tmp_path):
    assembling = [llvm.program("llvm-as-19"), "-disable-verify", "-o", bitcode := tmp_path / "a.bc"]
    subprocess.run(assembling, input=text.encode(), check=True)
    (said,) = as_json(*command, bitcode, status=1)["diagnostics"]
    assert (said["rule"], said["file"], said["line"]) == (f"attachments.{rule}", str(bitcode), None)
