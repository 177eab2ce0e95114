"""What the benchmarks share."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

IRORACLE = (sys.executable, "-m", "iroracle_cli")
RELEASE = "22"


def seconds(words: Sequence[str | Path], *, repeats: int = 3) -> float:
    """The shortest wall time of a command that must succeed."""
    times = []
    for _ in range(repeats):
        started = perf_counter()
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
        times.append(perf_counter() - started)
    return min(times)


def usage(words: Sequence[str | Path], *, status: int = 0) -> tuple[float, int]:
    """The CPU seconds and the peak megabytes of a command, with its children."""
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, ending, used = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ending) != status:
        raise subprocess.CalledProcessError(ending, words[0])
    return used.ru_utime + used.ru_stime, used.ru_maxrss >> 10


def show(label: str, figure: str) -> None:
    print(f"  {label:<58}{figure}", flush=True)
