"""`iroracle explain -- COMMAND` against lld's own ThinLTO link, on 1,000 objects in archives."""

import os
import subprocess
from pathlib import Path

from benchmarks.timing import IRORACLE, RELEASE, show, usage

_OBJECTS, _IN_AN_ARCHIVE, _FUNCTIONS = 1000, 100, 12
_FUNCTION = """
__attribute__((noinline)) double unit_00000_%d(const double *a, const int *index, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += index[i] & %d ? a[index[i]] * a[i] : unit_00001_%d(a + i, index, n / 2);
  return sum;
}
"""


def measure(scratch: Path) -> None:
    command = _build(scratch / "few", _OBJECTS)
    ours, our_peak = usage([*IRORACLE, "explain", "--", *command])
    theirs, their_peak = usage(command)
    show(f"{_OBJECTS} objects", f"{ours:.1f} s against {theirs:.1f} s: {ours / theirs:.3f} of it")
    show("peak memory", f"{our_peak} MB against {their_peak} MB")
    slow, large = usage([*IRORACLE, "explain", "--", *_build(scratch / "many", 10 * _OBJECTS)])
    show("ten times the inputs", f"{slow / ours:.1f}x the time, {large / our_peak:.1f}x the memory")


def _build(folder: Path, count: int) -> list[str]:
    """Copies of one unit, each of which calls the next, so that every member is pulled in."""
    source = "".join(
        f"double unit_00001_{n}(const double *, const int *, int);" + _FUNCTION % (n, n + 1, n)
        for n in range(_FUNCTIONS)
    )
    driver = [f"clang-{RELEASE}", "-O2", "-g", "-fPIC", "-flto=thin"]
    unit = subprocess.check_output([*driver, "-c", "-xc", "-", "-o", "-"], input=source.encode())
    folder.mkdir()
    objects = [folder / f"{number}.o" for number in range(count)]
    for number, path in enumerate(objects):
        renamed = unit.replace(b"unit_00001", b"unit_next_").replace(
            b"unit_00000", b"unit_%05d" % number
        )
        path.write_bytes(renamed.replace(b"unit_next_", b"unit_%05d" % (number + 1)))
    libraries = []
    for start in range(1, count, _IN_AN_ARCHIVE):
        members = objects[start : start + _IN_AN_ARCHIVE]
        subprocess.run([f"llvm-ar-{RELEASE}", "rc", folder / f"lib{start}.a", *members], check=True)
        libraries.append(f"-l{start}")
    link = ["-fuse-ld=lld", "-shared", str(objects[0]), f"-L{folder}", *libraries]
    return [*driver, *link, "-o", os.devnull]
