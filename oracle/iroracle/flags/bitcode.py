"""The part of a bitcode module that the flag rules look at, and what only its reader upgrades.

The rules take text, so an outline is written out as the text that LLVM would treat alike.
"""

import re
from typing import NamedTuple

from iroracle.flags.model import FLAG_LIST
from iroracle.rule import Command
from iroracle_grammar.constants import SPLATS_SINCE
from iroracle_grammar.strings import quote

ARC_MARKER = "clang.arc.retainAutoreleasedReturnValueMarker"
_LINKER_OPTIONS = "llvm.linker.options"
_MARKER_NODE = "!999999999"
# Bitcode holds a scalable splat as this expression, which later releases print as `splat`.
_SCALABLE_SPLAT = re.compile(
    r"shufflevector \((<vscale[^>]*>) insertelement \(\1 poison, ((?:i\d+|b?float|half|double)"
    r" -?\d\w*), i64 zeroinitializer\), \1 poison, <[^>]*> zeroinitializer\)"
)
_I128 = (r"(-i64:64|-p272:64:64(?!-i64))(?!.*-i128:)", r"\1-i128:128")
_MIXED_POINTERS = "-p270:32:32-p271:32:32-p272:64:64"
_AMDGPU = "amdgcn|amdgpu"
_LAYOUT_UPGRADES = (
    # The architectures, the first release that does it, and the edit. Measured with llvm-dis.
    ("x86_64|amd64|i.86", 11, r"\A(e-m:.(?:-p:32:32)?)(?=-[if]64:)", rf"\1{_MIXED_POINTERS}"),
    ("x86_64|amd64|i.86", 18, *_I128),
    ("i.86.*msvc", 15, "-f80:32", "-f80:128"),
    ("aarch64|arm64", 19, r"(?<!-Fn32)\Z", "-Fn32"),
    ("aarch64|arm64", 20, r"\A([Ee]-m:.(?:-p:32:32)?)(?!.*-p270)", rf"\1{_MIXED_POINTERS}"),
    ("riscv64|loongarch64", 16, "-n64-", "-n32:64-"),
    ("p(ower)?pc64|wasm|mips64|sparc", 20, *_I128),
    (_AMDGPU, 12, r"(-A5)(?!-G)", r"\1-G1"),
    (_AMDGPU, 17, r"(-ni:7)\Z", r"\1:8"),
    (_AMDGPU, 17, r"\A(?!.*-p7:)(.*)", r"\1-p7:160:256:256:32-p8:128:128"),
    (_AMDGPU, 18, r"(-ni:7:8)(?!:)", r"\1:9"),
    (_AMDGPU, 18, r"\A(?!.*-p9:)(.*)", r"\1-p9:192:256:256:32"),
    (_AMDGPU, 21, r"(-p8:128:128)(?!:)", r"\1:128:48"),
    (_AMDGPU, 22, r"\A(?!.*m:e)", "m:e-"),
    *((_AMDGPU, 24, rf"\A(?!.*-p{n})(.*)", rf"\1-p{n}:32:32") for n in range(10, 16)),
    ("p(ower)?pc.*-aix", 22, r"\A(?!.*f64:32:64)(.*?)(?=-S128|\Z)", r"\1-f64:32:64"),
    ("s390x|systemz", 23, r"\A(?!.*-S64).", "E-S64"),
    ("arm(?!64)|xscale", 24, r"\A(?!.*F[in])(.*?p:32:32)", r"\1-Fi8"),
)


class Outline(NamedTuple):
    triple: str
    data_layout: str
    names: tuple[str, ...] = ()
    """Of its named metadata."""
    flags: tuple[str, ...] = ()
    """A reference to each flag; empty for one that the reader could not spell."""
    definitions: tuple[str, ...] = ()
    """Of the nodes that the flags reach."""
    declarations: tuple[str, ...] = ()
    """Of the globals that the flags reach."""
    attributes: tuple[tuple[tuple[str, str], ...], ...] = ()
    """The target attributes of each group."""
    arc_marker: str | None = None
    named: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """The other named metadata that the reader was asked for, with a reference to each entry."""
    named_definitions: tuple[str, ...] = ()

    def text(self, command: Command, release: int) -> str:
        """A module by itself."""
        groups = (
            f"attributes #{number} = {{ {' '.join(f'{quote(k)}={quote(v)}' for k, v in pairs)} }}"
            for number, pairs in enumerate(self.attributes)
        )
        has_debug_info = any(n.startswith("llvm.dbg.") or n == "llvm.gcov" for n in self.names)
        lines = [*self.declarations, *groups, *["!llvm.dbg.cu = !{}"][:has_debug_info]]
        lines += [f"!{name} = !{{{', '.join(entries)}}}" for name, entries in self.named]
        lines += self.named_definitions
        return "\n".join([*lines, self.targets_and_flags(command, release)])

    def targets_and_flags(self, command: Command, release: int) -> str:
        flags, definitions = list(self.flags), list(self.definitions)
        if release >= SPLATS_SINCE:
            definitions = [_SCALABLE_SPLAT.sub(r"splat (\2)", each) for each in definitions]
        # llvm-link reads lazily, and never comes to this upgrade.
        if self.arc_marker is not None and command == "verify":
            flags.append(_MARKER_NODE)
            marker = quote(upgraded_arc_marker(self.arc_marker))
            definitions.append(f'{_MARKER_NODE} = !{{i32 1, !"{ARC_MARKER}", !{marker}}}')
        layout = upgraded_data_layout(self.data_layout, self.triple, release)
        lines = [f"target datalayout = {quote(layout)}", f"target triple = {quote(self.triple)}"]
        if flags or FLAG_LIST in self.names:
            lines.append(f"!{FLAG_LIST} = !{{{', '.join(flags)}}}")
        # The reader copies the old flag to its new place, and so the verifier lets the flag stay.
        if _LINKER_OPTIONS in self.names or any('!"Linker Options"' in d for d in definitions):
            lines.append(f"!{_LINKER_OPTIONS} = !{{}}")
        return "\n".join([*lines, *definitions, ""])


def producer_release(producer: str) -> int | None:
    """19 for bitcode that `LLVM19.1.7` wrote. None if it names no release of LLVM."""
    found = re.match(r"LLVM(\d{1,4})\.", producer)
    return int(found[1]) if found else None


def upgraded_arc_marker(marker: str) -> str:
    """The marker moves from named metadata to an Error flag, and a lone `#` becomes `;`."""
    return marker.replace("#", ";") if marker.count("#") == 1 else marker


def upgraded_data_layout(layout: str, triple: str, release: int) -> str:
    """Old bitcode gets what its target's layout has gained, so it links without a warning."""
    for architectures, first_release, old, new in _LAYOUT_UPGRADES:
        if layout and release >= first_release and re.match(architectures, triple):
            layout = re.sub(old, new, layout, count=1)
    return layout
