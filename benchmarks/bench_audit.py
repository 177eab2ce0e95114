"""`iroracle audit` against the plain compiles that it audits, in CPU time."""

import json
import os
from pathlib import Path

from benchmarks.timing import IRORACLE, RELEASE, show, usage

_CLANG = [f"clang-{RELEASE}", "-O2", "-c", "-o", os.devnull]
_KERNEL = """
void kernel%(n)d(float *restrict y, const float *restrict x, int n) {
  %(pragma)s
  for (int i = 0; i < n; i++)
    y[i] += %(n)d * x[i] + 1;
}
"""
_OTHER = """
int other%(n)d(int *a, const int *b, int n, int k) {
  int best = 0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < k; j++)
      a[i * k + j] += b[j] * (i + %(n)d);
    if (a[i] > best) best = a[i] + next(i);
  }
  return best;
}
"""
_LOST = """
void lost%(n)d(const int *p) {
#pragma unroll 4
  do next(*p++); while (*p == 1 || *p == 4);
}
"""
_CXX_HEAD = """
#include <algorithm>
#include <map>
#include <string>
#include <vector>
void order(std::map<std::string, std::vector<int>> &table, const std::string &key) {
  std::sort(table[key].begin(), table[key].end());
}
#define restrict __restrict
"""
_PRAGMA = "#pragma clang loop vectorize_width(8)"


def _source(kernels: int, others: int, *, lost: int = 0, pragma: str = _PRAGMA) -> str:
    parts = ((_KERNEL, kernels), (_OTHER, others), (_LOST, lost))
    texts = (text % {"n": n + 2, "pragma": pragma} for text, count in parts for n in range(count))
    return "int next(int);\n" + "".join(texts)


def measure(scratch: Path) -> None:
    start = _least([*IRORACLE, "audit", "--help"])
    show("starting the command, which the figures below include", f"{start:.2f} s")
    files = {
        "C, 14 pragmas in 44 functions": ("a.c", _source(14, 30)),
        "C++ with the standard library, 14 pragmas": ("a.cpp", _CXX_HEAD + _source(14, 10)),
        "C, 1 pragma in 1 function": ("small.c", _source(1, 0)),
    }
    for label, (name, text) in files.items():
        plain, audited = _plain_and_audited(scratch / name, text)
        show(label, f"{audited:.2f} s against {plain:.2f} s: {audited / plain:.1f} compiles")
    _, honoured = _plain_and_audited(scratch / "a.c", _source(14, 30))
    for lost in (1, 4):
        plain, audited = _plain_and_audited(scratch / "a.c", _source(14, 30, lost=lost), 1)
        show(f"each of {lost} lost", f"{(audited - honoured) / plain / lost:.1f} compiles more")
    for count in (20, 200):
        seconds, peak = usage([*IRORACLE, "audit", _database(scratch, count, _source(2, 1))])
        show(f"{count} files", f"{seconds:.1f} s, {1000 * seconds / count:.0f} ms each, {peak} MB")
    unhinted = _source(14, 30, pragma="")
    seconds, _ = usage([*IRORACLE, "audit", _database(scratch, 50, unhinted)])
    plain = _least([*_CLANG, scratch / "0.c"])
    show("each of 50 files without a pragma", f"{seconds / 50 / plain:.2f} compiles")


def _plain_and_audited(path: Path, text: str, status: int = 0) -> tuple[float, float]:
    path.write_text(text)
    return _least([*_CLANG, path]), _least([*IRORACLE, "audit", "--", *_CLANG, path], status)


def _least(words: list[str | Path], status: int = 0) -> float:
    return min(usage(words, status=status)[0] for _ in range(2))


def _database(scratch: Path, count: int, text: str) -> Path:
    entries = []
    for name in (f"{number}.c" for number in range(count)):
        (scratch / name).write_text(text)
        entries.append({"directory": str(scratch), "file": name, "arguments": [*_CLANG, name]})
    path = scratch / "compile_commands.json"
    path.write_text(json.dumps(entries))
    return path
