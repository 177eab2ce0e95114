"""What ld.lld compares in the objects that LTO makes, and in the native ones beside them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from iroracle.flags.model import find
from iroracle_builds.explaining.findings import Finding
from iroracle_builds.explaining.incompatible import odd_ones, refusal
from iroracle_builds.explaining.inputs import Input
from iroracle_builds.explaining.remedies import listed, to_agree
from iroracle_builds.explaining.survey import Survey, having, rows
from iroracle_builds.linking.files import LinkFile

# By the bits of e_flags that tell them apart.
_FLOAT_ABIS = {
    "riscv": (0xE, {0: "", 2: "f", 4: "d", 6: "q", 8: "e"}),
    "loongarch": (0x7, {1: "s", 2: "f", 3: "d"}),
}
_SOFT_ABIS = frozenset({"lp64", "ilp32", "lp64e", "ilp32e"})
_FIRST_TO_KEEP_THE_ABI = 16
SIGNING_VERSION = "aarch64-elf-pauthabi-version"
_NOT_ELF = re.compile(r"-apple-|-(windows|uefi|aix|zos)(?!.*-elf)")


def mixed_abis(
    linked: Sequence[LinkFile], merged: Sequence[Input], thin: Sequence[Input], release: int
) -> Iterator[Finding]:
    """Each ThinLTO module becomes an object, and the merged ones become one together."""
    machine = next((each.machine for each in linked if each.machine), "")
    if (family := machine.partition(" ")[0]) not in _FLOAT_ABIS:
        return
    mask, suffixes = _FLOAT_ABIS[family]
    by_abi: dict[str, list[str]] = {}
    for file in linked:
        if file.kind == "native" and (file.elf_flags or 0) & mask in suffixes:
            abi = ("lp64" if "64" in machine else "ilp32") + suffixes[(file.elf_flags or 0) & mask]
            by_abi.setdefault(abi, []).append(file.name)
    # Where merged modules differ, their flags conflict first.
    first = next(filter(None, map(_abi, merged)), None)
    for each in [*(each for each in merged if _abi(each) == first), *thin]:
        by_abi.setdefault(_abi(each) or "", []).append(each.name)
    unstated = by_abi.pop("", [])
    if len(by_abi) > 1:
        usual, odd = odd_ones(by_abi)
        fix = f"Rebuild {listed(odd)} with -mabi={usual}."
        yield refusal("abi", "the inputs have different floating-point ABIs", by_abi, fix)
    elif unstated and by_abi:
        message = (
            "some bitcode does not state its ABI, so code generation picks one that may differ"
        )
        fix = f"Rebuild {listed(unstated)} with -mabi={min(by_abi)}."
        found = refusal("abi", message, {**by_abi, "not stated": unstated}, fix)
        yield replace(found, severity="warning", effect="may-fail", blamed=tuple(unstated))
    elif family == "riscv" and release < _FIRST_TO_KEEP_THE_ABI and by_abi.keys() - _SOFT_ABIS:
        objects = bool(merged) + len(thin) + sum(each.kind == "native" for each in linked)
        if (merged or thin) and objects > 1:
            message = (
                f"lld {release} gives an LTO object the soft-float ABI if no function is left in it"
            )
            found = refusal(
                "abi", message, by_abi, f"Link with lld {_FIRST_TO_KEEP_THE_ABI} or later."
            )
            yield replace(found, severity="warning", effect="may-fail")


def _abi(input: Input) -> str | None:
    flag = find(input.module.flags or (), "target-abi")
    return flag.value if flag and isinstance(flag.value, str) else None


def mixed_signing(survey: Survey) -> Iterator[Finding]:
    """The version goes into a note of each object, and lld compares those."""
    groups = having(survey.groups(SIGNING_VERSION)) if SIGNING_VERSION in survey.flags else []
    if len(groups) > 1:
        message = "the inputs have different versions of the ABI for pointer authentication"
        found = refusal("pointer-authentication", message, {}, to_agree(SIGNING_VERSION, groups))
        yield replace(found, rows=rows(SIGNING_VERSION, groups))


def other_formats(merged: Sequence[Input], thin: Sequence[Input]) -> Iterator[Finding]:
    """The machine may fit although the triple is that of Mach-O or COFF."""
    by_triple: dict[str, list[str]] = {}
    foreign = [each for each in (*merged, *thin) if _NOT_ELF.search(each.module.triple.text)]
    for each in foreign:
        by_triple.setdefault(each.module.triple.text, []).append(each.name)
    if foreign:
        fix = f"Rebuild {listed(each.name for each in foreign)} with the --target of the link."
        found = refusal("object-format", "some bitcode is not for an ELF system", by_triple, fix)
        is_generated = not set(foreign).isdisjoint(thin) or len(foreign) == len(merged)
        yield replace(found, effect="fails" if is_generated else "may-fail")
