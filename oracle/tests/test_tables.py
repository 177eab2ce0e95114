"""The measured tables, against real llvm-link."""

import re

import pytest

import iroracle
import llvm
from iroracle import Source
from iroracle.flags.examples import module
from iroracle.flags.specialised import _LAYOUTS
from iroracle.flags.triples import known_names
from iroracle_toolchains.toolchain import Invocation

PLACES = {
    "architecture": "{}-pc-linux-elf",
    "vendor": "x86_64-{}-linux",
    "system": "x86_64-pc-{}-elf",
    "environment": "x86_64-pc-linux-{}",
}


@pytest.mark.parametrize("release", llvm.RELEASES)
@pytest.mark.parametrize("part", PLACES)
def test_each_name_in_a_triple_is_told_apart_as_llvm_does(part, release):
    meanings = known_names(part, 11) | known_names(part, 17) | known_names(part, 22)
    sources = [Source(n, f'target triple = "{PLACES[part].format(n)}"') for n in sorted(meanings)]
    aliased = {meaning for name, meaning in meanings.items() if name != meaning}
    for first in ["unheard", *sorted(aliased)[release % 4 :: 4]]:
        files = [Source("first", f'target triple = "{PLACES[part].format(first)}"'), *sources]
        real = llvm.toolchain(release).run(Invocation("llvm-link", files))
        warned = [each.file for each in iroracle.link(files, llvm=release).diagnostics]
        assert warned == re.findall(r"triples: '?(\S+)' is", real.stderr), first


@pytest.mark.parametrize("release", llvm.RELEASES)
def test_the_default_object_format_of_a_triple_is_llvms(release):
    triples = """spirv64-unknown-unknown s390x-ibm-zos dxil-pc-shadermodel mipsel-pc-windows
        powerpc64-unknown-darwin powerpc64le-ibm-aix x86_64-unknown-bridgeos armeb-pc-windows
        aarch64_be-unknown-darwin"""
    formats = ("elf", "coff", "macho", "xcoff", "goff", "wasm", "spirv")
    groups = [[each, *(f"{each}-{name}" for name in formats)] for each in triples.split()]
    groups.append(["mips64", "mips64-unknown-unknown", "mips64-unknown-unknown-gnuabi64"])
    for group in groups:
        files = [Source(each, f'target triple = "{each}"') for each in group]
        real = llvm.toolchain(release).run(Invocation("llvm-link", files))
        warned = [each.file for each in iroracle.link(files, llvm=release).diagnostics]
        assert warned == re.findall(r"triples: '?(\S+)' is", real.stderr)


STRINGS = "name linkageName filename directory source producer flags header setter getter sdk"
STRINGS += " splitDebugFilename sysroot identifier configMacros includePath apinotes"
NEEDED = {
    "DICompileUnit": "language: 1",
    "DICompositeType": "tag: 1",
    "DIDerivedType": "tag: 1",
    "DIEnumerator": "value: 1",
    "DIImportedEntity": "tag: 1",
    "DILabel": "line: 1",
    "DILexicalBlockFile": "discriminator: 1",
    "DIMacro": "type: 1",
    "GenericDINode": "tag: 1",
}


@pytest.mark.parametrize("release", [14, 22])
@pytest.mark.parametrize("kind", _LAYOUTS)
def test_a_debug_node_has_the_operands_that_llvm_appends(kind, release):
    layout = _LAYOUTS[kind][max(n for n in _LAYOUTS[kind] if n <= release)]
    labels = set(layout.split()) - {"-", "|", "checksum", "targetFuncName"}
    is_string = set(STRINGS.split()) | ({"value"} if kind == "DIMacro" else set())
    fields = [f'{each}: {"" if each in is_string else "!"}"{each}"' for each in sorted(labels)]
    node = f"!9 = distinct !{kind}({', '.join(filter(None, [*fields, NEEDED.get(kind)]))})"
    files = [Source("a", module('5, !"k", !{}')), Source("b", module('5, !"k", !9', after=node))]
    real = llvm.toolchain(release).run(Invocation("llvm-link", files))
    assert real.ending == "ok", real.stderr
    assert real.stdout.endswith(iroracle.link(files, llvm=release).ir)
