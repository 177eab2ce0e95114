"""The flags suite against starting llvm-link once a case, one after another; and through lld."""

import subprocess
from pathlib import Path
from time import perf_counter

from benchmarks.timing import IRORACLE, RELEASE, seconds, show
from iroracle_conformance.suite import all_cases
from iroracle_toolchains.discovery import find_toolchain


def measure(scratch: Path) -> None:
    cases = [c for c in all_cases() if c.area == "flags" and int(RELEASE) in c.releases]
    options = ["--toolchain", RELEASE, "--area", "flags", "--out", str(scratch)]
    ours = seconds([*IRORACLE, "conformance", *options], repeats=1)

    # The peer gets the easiest job there is: one empty module, already on disk.
    (scratch / "empty.ll").touch()
    words = [find_toolchain(RELEASE).location, "-S", str(scratch / "empty.ll")]
    started = perf_counter()
    for _ in cases:
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    theirs = perf_counter() - started
    show(f"{len(cases)} cases", f"{ours:.1f} s against {theirs:.1f} s: {ours / theirs:.2f}x")

    lld = seconds([*IRORACLE, "conformance", *options, "--route", "lld"], repeats=1)
    show("through lld", f"{lld:.1f} s against {ours:.1f} s through llvm-link: {lld / ours:.2f}x")
