"""Functions that a campaign on attachments checks in a second, against opt processes."""

from pathlib import Path
from statistics import median

from benchmarks.rates import SEED, campaign_rate, on_cores, process_rate
from benchmarks.timing import RELEASE, show
from iroracle_conformance.areas.attachments.merging.pipelines import opt_options
from iroracle_fuzz.areas.attachments.merging.scenario import function
from iroracle_fuzz.steering import seeded
from iroracle_toolchains.discovery import find_toolchain

_ROUNDS = 3
_SECONDS = 30
_PROCESSES = 150


def measure(scratch: Path) -> None:
    commands = _commands(scratch)
    with on_cores(1):
        rounds = [
            (process_rate(commands), campaign_rate("attachments", _SECONDS, scratch))
            for _ in range(_ROUNDS)
        ]
    processes, checks = map(median, zip(*rounds, strict=True))
    show("one core: opt processes", f"{processes:,.0f}/s")
    show("one core: checks", f"{checks:,.0f}/s: {checks / processes:.0f}x processes")


def _commands(scratch: Path) -> list[list[str]]:
    """Each runs the passes on one of the generator's functions. Nothing is read back."""
    opt, pick = find_toolchain(RELEASE).command_line("opt") or [], seeded(str(SEED))
    commands = []
    for number in range(_PROCESSES):
        scenario, path = function(pick), scratch / f"{number}.ll"
        path.write_text(scenario.case().inputs[0].text)
        commands.append([*opt, "-S", *opt_options(scenario.passes, int(RELEASE)), str(path)])
    return commands
