"""Generated cases for triples and data layouts."""

from collections.abc import Iterator
from itertools import permutations, product

from iroracle import Source
from iroracle_conformance.case import Case, generated

# Each triple is tried against the others of its group.
_TRIPLES = (
    ("", "x86_64-pc-linux-gnu", "amd64-pc-linux-gnu", "aarch64-pc-linux-gnu"),
    (
        "x86_64-pc-linux-gnu",
        "x86_64-unknown-linux-gnu",
        "x86_64-pc-linux-musl",
        "x86_64-pc-hurd-gnu",
    ),
    ("x86_64-unknown-freebsd13", "x86_64-acme-freebsd14"),
    ("armv7-none-linux-gnueabi", "thumbv7a-none-linux-gnueabi", "armv6-none-linux-gnueabi"),
    ("arm64-apple-ios14.0", "aarch64-apple-ios15.1-simulator", "arm64-apple-macosx11.0"),
    ("x86_64-w64-windows-gnu", "x86_64-pc-windows-gnu", "x86_64-pc-windows-msvc"),
    ("i686-pc-windows-msvc", "i386-pc-windows-msvc-coff", "i686-pc-windows-msvc-elf"),
    ("amdgcn-amd-amdhsa", "amdgcn-amd-amdpal"),
    tuple(f"amd{each}-amd-amdhsa" for each in ("gcn", "gpu9", "gpu9.06", "gpu9.00", "gpu9.0a")),
    tuple(f"amdgpu{each}-amd-amdhsa" for each in ("9.4", "9.5", "9.50")),
    ("amdgpu9.06-amd-amdhsa", "amdgcn-amd-amdpal", "amdgpu9.06-amd-amdhsa-llvm"),
    ("x86_64-unknown-firmware", "x86_64-unknown-qurt"),
    ("spirv64-unknown-unknown", "spirv64-unknown-unknown-spirv", "spirv64-unknown-unknown-elf"),
    ("s390x-ibm-zos", "s390x-ibm-zos-goff"),
    ("dxil-pc-shadermodel6.3", "dxil-pc-shadermodel6.3-elf"),
    ("mipsel-pc-windows-msvc", "mipsel-pc-windows-msvc-coff"),
    ("powerpc-unknown-darwin", "powerpc-unknown-darwin-macho"),
    ("armeb-pc-windows", "armeb-pc-windows-elf"),
    ("mips64", "mips64-unknown-unknown-gnuabi64"),
)
_LAYOUTS = (
    ("", "e", "E"),
    ("e-i64:64-n32", "e-n32-i64:64:64", "e-i64:32-n32", "e-i64:64-n32:64"),
    ("e", "e-p:64:64:64", "e-p:32:32", "e-m:e", "e-S128", "e-ni:1"),
    ("e", "e-v64:64-v128:128"),
    ("e", "e-ve", "e-pz:64:64", "e-po:64:64"),
)
# For each rule, layouts on either side of it. Most are judged differently by some release.
_ONE_LAYOUT = {
    "separators": "-e e--E e: p::64 n8:",
    "specifier": "s0:64:64 G1 ve",
    "form": "e:1 m mx:e p:64 a ni i32:32:32:32",
    "mangling": "m:l m:a m:ee",
    "function-pointer": "Fn32 F8",
    "number": "i:32 i32:x Fi",
    "whole-bytes": "p:63:64 i32:4",
    "address-space": "p16777215:64:64 A16777216 ni:0 ni:16777216",
    "size": "i0:32 i16777216:32 a64:64 n0 p:64:64:64:0",
    "alignment": "p:64:24 i32:0 a:0:64 i32:65536 i32:32:48 S0 S24",
    "byte-alignment": "i8:16 i8:8:32",
    "preferred-alignment": "p:64:64:32 a:64:32",
    "index-size": "p:64:64:64:32 p:32:32:32:64",
    "pointer-properties": "pue1:64:64 px:64:64",
    "null-pointer": "pz:64:64 po5:32:32 pzo:64:64",
    "address-space-name": "p1(a):64:64 p1(A):64:64",
}


def cases() -> Iterator[Case]:
    for what, rule, groups in (
        ("triple", "flags.link.triple", _TRIPLES),
        ("datalayout", "flags.link.data-layout", _LAYOUTS),
    ):
        links: list[tuple[str, ...]] = [pair for group in groups for pair in permutations(group, 2)]
        links += permutations(groups[0][:2] + groups[0][-1:])
        for texts in dict.fromkeys(links):
            name = "+".join(text or "empty" for text in texts)
            modules = [f'target {what} = "{text}"\n' for text in texts]
            yield generated(f"flags/{what}/{name}", "link", modules, rule)
    yield from _libdevice()
    for rule, layouts in _ONE_LAYOUT.items():
        for layout in layouts.split():
            module = f'target datalayout = "{layout}"\n'
            yield generated(
                f"flags/layout/{rule}/{layout}", "verify", [module], f"flags.layout.{rule}"
            )


def _libdevice() -> Iterator[Case]:
    kernel = 'target datalayout = "e-i64:64-i128:128"\ntarget triple = "nvptx64-nvidia-cuda"\n'
    triples = ("nvptx64-nvidia-gpulibs", "nvptx-unknown-unknown", "nvptx-nvidia-cuda")
    for file, triple, layout in product(("libdevice.10.bc", "lib.ll"), triples, ("", "E")):
        library = f'target datalayout = "{layout}"\ntarget triple = "{triple}"\n'
        id = f"flags/libdevice/{file}/{triple}/{layout or 'empty'}"
        inputs = Source("kernel.ll", kernel), Source(file, library)
        yield generated(id, "link", inputs, "flags.link.libdevice")
