"""The machine that a file is for. A linker refuses to mix two."""

import re

from iroracle_builds.reading.elf import Header

_ELF_NAMES = {
    3: "i386",
    8: "mips",
    20: "powerpc",
    21: "powerpc",
    22: "s390",
    40: "arm",
    43: "sparc",
}
_ELF_NAMES |= {62: "x86-64", 83: "avr", 105: "msp430", 164: "hexagon", 183: "aarch64"}
_ELF_NAMES |= {224: "amdgpu", 243: "riscv", 258: "loongarch"}
_COFF_NAMES = {0x14C: "i386 (32-bit)", 0x8664: "x86-64 (64-bit)", 0xAA64: "aarch64 (64-bit)"}
# A triple, the emulations that go with it, and the machine.
_MACHINES = (
    (r"(x86_64|amd64)(?!.*x32)", "elf_x86_64|elf_amd64|x64|amd64", "x86-64 (64-bit)"),
    (r"i[3-9]86(?!.*iamcu)", "elf_i386|x86|i386", "i386 (32-bit)"),
    (r"aarch64_be", "aarch64(elf|linux)b", "aarch64 (64-bit, big-endian)"),
    (r"(aarch64|arm64e?)(-|$)", "aarch64(elf|linux)|arm64", "aarch64 (64-bit)"),
    (r"(arm|thumb)(?!64)[\w.]*eb", "armelfb.*", "arm (32-bit, big-endian)"),
    (r"(arm|thumb)(?!64)", "armelf(_linux_eabi)?", "arm (32-bit)"),
    (r"riscv32(-|$)", "elf32lriscv", "riscv (32-bit)"),
    (r"riscv64(-|$)", "elf64lriscv", "riscv (64-bit)"),
    (r"(powerpc|ppc)64le", "elf64lppc", "powerpc (64-bit)"),
    (r"(powerpc|ppc)64", "elf64ppc", "powerpc (64-bit, big-endian)"),
    (r"(powerpc|ppc|ppc32)le", "elf32lppc(linux)?", "powerpc (32-bit)"),
    (r"powerpc|ppc", "elf32ppc(linux)?", "powerpc (32-bit, big-endian)"),
    (r"loongarch32", "elf32loongarch", "loongarch (32-bit)"),
    (r"loongarch64", "elf64loongarch", "loongarch (64-bit)"),
    (r"s390x|systemz", "elf64_s390", "s390 (64-bit, big-endian)"),
    (r"sparcv9|sparc64", "elf64_sparc", "sparc (64-bit, big-endian)"),
    (r"amdgcn|amdgpu.*", "elf64_amdgpu", "amdgpu (64-bit)"),
    (r"hexagon", "hexagonelf", "hexagon (32-bit)"),
    (r"msp430", "msp430elf", "msp430 (32-bit)"),
    (r"avr", "avr.*", "avr (32-bit)"),
    (r"wasm32", "wasm32", "wasm32"),
    (r"wasm64", "wasm64", "wasm64"),
)


def of_triple(triple: str) -> str | None:
    """None where lld's checks are not modelled, as for MIPS."""
    return next((name for pattern, _, name in _MACHINES if re.match(pattern, triple)), None)


def of_emulation(emulation: str) -> str | None:
    plain = emulation.removesuffix("_fbsd")
    return next((name for _, pattern, name in _MACHINES if re.fullmatch(pattern, plain)), None)


def of_elf(header: Header) -> str:
    name = _ELF_NAMES.get(header.machine, f"machine {header.machine}")
    return f"{name} ({header.bits}-bit{', big-endian' * header.is_big_endian})"


def of_coff(data: bytes) -> str | None:
    return _COFF_NAMES.get(int.from_bytes(data[:2], "little"))
