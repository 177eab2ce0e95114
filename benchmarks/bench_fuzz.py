"""Complete fuzz checks a second, against llvm-link processes and a bare libLLVM loop."""

import marshal
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.rates import SEED, campaign_rate, on_cores, process_rate
from benchmarks.timing import RELEASE, show
from iroracle_conformance.subject import examine
from iroracle_fuzz.areas.flags import AREA
from iroracle_fuzz.areas.flags.observer import invocation_of
from iroracle_fuzz.observing import observer_for
from iroracle_fuzz.plan import Entrant
from iroracle_fuzz.steering import Steering, seeded
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Invocation, Limits

_ROUNDS = 3
_SECONDS = 15
_BARE_LOOP = """
import marshal, sys, time
from iroracle_toolchains.libllvm_backend import Backend
backend, batch = Backend(sys.argv[1]), marshal.load(sys.stdin.buffer)
started = time.perf_counter()
for request in batch:
    backend.run(*request)
print(len(batch) / (time.perf_counter() - started))
"""


def measure(scratch: Path) -> None:
    entrant = Entrant.of(examine(find_toolchain(RELEASE)), Limits())
    assert entrant.library, f"LLVM {RELEASE} has no libLLVM"
    inputs = _inputs(entrant)
    rounds = []
    # In turns, so that a machine that speeds up or slows down does so for all of them.
    for _ in range(_ROUNDS):
        with on_cores(1):
            rates = [
                _process_rate(entrant, inputs, scratch),
                _bare_rate(entrant.library, inputs),
                campaign_rate("flags", _SECONDS, scratch),
                campaign_rate("flags", _SECONDS, scratch, "--no-library"),
            ]
        with on_cores(2):
            rounds.append([*rates, campaign_rate("flags", _SECONDS, scratch)])
    processes, limit, ours, packed, both = map(median, zip(*rounds, strict=True))
    show("one core: llvm-link processes", f"{processes:,.0f}/s")
    show("one core: bare libLLVM loop, the limit", f"{limit:,.0f}/s")
    figure = f"{ours:,.0f}/s: {ours / processes:.0f}x processes, {ours / limit:.0%} of the limit"
    show("one core: checks", figure)
    figure = f"{packed:,.0f}/s: {packed / processes:.0f}x processes"
    show("one core: checks without libLLVM", figure)
    show("two cores: checks", f"{both:,.0f}/s: {both / ours:.2f}x one core")


def _inputs(entrant: Entrant) -> list[Invocation]:
    """The campaign's first shards, less the cases that would crash the bare loop."""
    with closing(entrant.runner(Limits())) as runner:
        observer = observer_for(AREA, [runner], False)
        inputs = [
            invocation_of(trial.scenario)
            for shard in range(8)
            for trial in Steering(AREA, observer, seeded(f"{SEED}/{shard}")).candidates(
                AREA.library_cases
            )
            if not trial.rationed
        ]
        outputs = runner.run(inputs, programs=False)
    return [each for each, out in zip(inputs, outputs, strict=True) if out.ending != "crash"]


def _process_rate(entrant: Entrant, inputs: list[Invocation], scratch: Path) -> float:
    commands = []
    for number, (_, files, _) in enumerate(inputs[:300]):
        paths = [scratch / f"{number}-{name}" for name, _ in files]
        for path, (_, text) in zip(paths, files, strict=True):
            path.write_text(text)
        commands.append([entrant.location, "-S", *map(str, paths)])
    return process_rate(commands)


def _bare_rate(library: str, inputs: list[Invocation]) -> float:
    """Parse, link, verify and print, with no oracle and nothing compared."""
    batch = marshal.dumps(list(map(tuple, inputs)))
    words = [sys.executable, "-c", _BARE_LOOP, library]
    return float(subprocess.run(words, input=batch, capture_output=True, check=True).stdout)
