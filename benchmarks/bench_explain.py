"""`iroracle explain` against `llvm-link` on 1,000 LTO objects from clang++ -g."""

import os
import re
import subprocess
from pathlib import Path

from benchmarks.timing import IRORACLE, RELEASE, show, usage
from iroracle_toolchains.discovery import find_toolchain

_OBJECTS = 1000
_SOURCE = """
#include <map>
#include <string>
#include <vector>
int count(const std::vector<%s> &items) {
  std::map<%s, int> seen;
  for (const auto &item : items) seen[item]++;
  return seen.size();
}
"""
_UNITS = (("int", "-O0"), ("std::string", "-O2"), ("std::string", "-O1"), ("double", "-O2"))


def measure(scratch: Path) -> None:
    linker = find_toolchain(RELEASE).location
    objects = _objects(scratch, linker.replace("llvm-link", "llvm-as"))
    megabytes = sum(each.stat().st_size for each in objects) / 1e6
    ours, our_peak = usage([*IRORACLE, "explain", *objects])
    theirs, their_peak = usage([linker, *objects, "-o", os.devnull])
    show(
        f"{len(objects)} objects, {megabytes:.0f} MB",
        f"{ours:.2f} s against {theirs:.1f} s: {theirs / ours:.1f} times as fast",
    )
    show("peak memory", f"{our_peak} MB against {their_peak} MB")
    deep, _ = usage([*IRORACLE, "explain", "--deep", *objects])
    show("with --deep", f"{deep:.1f} s: {theirs / deep:.1f} times as fast")


def _objects(scratch: Path, assembler: str) -> list[Path]:
    """Copies of a few units with their symbols renamed, since compiling each would take an hour."""
    clang = [f"clang++-{RELEASE}", "-g", "-flto", "-S", "-xc++", "-", "-o", "-"]
    units = [
        subprocess.check_output([*clang, level], input=_SOURCE % (type, type), text=True)
        for type, level in _UNITS
    ]
    objects = [scratch / f"{number}.o" for number in range(_OBJECTS)]
    for number, path in enumerate(objects):
        text = re.sub(r"\b_Z", f"_Z{number}_", units[number % len(units)].partition("\n^0")[0])
        subprocess.run([assembler, "-o", path], input=text, text=True, check=True)
    return objects
