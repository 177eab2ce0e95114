"""How many processes start, and how many cases a campaign checks, in a second."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter

from benchmarks.timing import IRORACLE, RELEASE

SEED = 1


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Children inherit this."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def process_rate(commands: Sequence[Sequence[str]]) -> float:
    started = perf_counter()
    for words in commands:
        subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    return len(commands) / (perf_counter() - started)


def campaign_rate(area: str, seconds: int, scratch: Path, *more: str) -> float:
    options = ["--toolchain", RELEASE, "--area", area, f"--seconds={seconds}", f"--seed={SEED}"]
    words = [*IRORACLE, "fuzz", *options, "--out", str(scratch / "out"), "--json", *more]
    answer = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    return float(answer["cases"] / answer["seconds"])
