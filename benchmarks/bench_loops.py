"""`iroracle loops` against `opt -passes='print<loops>'`, and loop checks against opt processes."""

import json
import re
import subprocess
from contextlib import closing
from pathlib import Path

from benchmarks.rates import campaign_rate, process_rate
from benchmarks.timing import IRORACLE, RELEASE, seconds, show
from iroracle.loops.setting import ONLY_WHEN_FORCED
from iroracle_conformance.areas.loops.running import opt_options
from iroracle_fuzz.areas.loops.generator import generate
from iroracle_fuzz.steering import seeded
from iroracle_toolchains.discovery import find_toolchain

_SOURCE = """
#include <regex>
#include <string>
bool has_word(const std::string &text) { return std::regex_search(text, std::regex("[a-z]+")); }
"""
_PROCESSES = 300


def measure(scratch: Path) -> None:
    with closing(find_toolchain(RELEASE)) as toolchain:
        opt = (toolchain.command_line("opt") or ["opt"])[0]
    _reading(opt, scratch)
    processes, checks = _process_rate(opt, scratch), campaign_rate("loops", 20, scratch, "--jobs=1")
    show("one job: opt processes", f"{processes:,.0f}/s")
    show("one job: checks, each with its execution", f"{checks:,.0f}/s: {checks / processes:.1f}x")


def _reading(opt: str, scratch: Path) -> None:
    path = scratch / "module.ll"
    clang = [f"clang++-{RELEASE}", "-O2", "-g", "-S", "-emit-llvm", "-xc++", "-", "-o", str(path)]
    subprocess.run(clang, input=_SOURCE, text=True, check=True)
    theirs = [opt, "-passes=print<loops>", "-disable-output", str(path)]
    ours = [*IRORACLE, "loops", "--json", str(path)]
    printed = subprocess.run(theirs, text=True, capture_output=True, check=True).stderr
    nests = json.loads(subprocess.run(ours, capture_output=True, check=True).stdout)["nests"]
    found = [(n["function"], each["depth"], each["header"]) for n in nests for each in n["loops"]]
    wanted = [
        (function, int(depth), header)
        for function, listed in re.findall(
            r"for function '(.*)':\n((?: *(?:Parallel )?Loop at.*\n)*)", printed
        )
        for depth, header in re.findall(r"depth (\d+) containing: %(\S+?)<header>", listed)
    ]
    if sorted(found) != sorted(wanted):
        raise SystemExit("iroracle and opt find different loops")
    quietly = ["sh", "-c", 'exec "$@" 2>/dev/null', "sh"]
    our_time, their_time = seconds([*quietly, *ours]), seconds([*quietly, *theirs])
    show(
        f"{path.stat().st_size / 1e6:.1f} MB, the same {len(found)} loops",
        f"{our_time:.2f} s against {their_time:.2f} s: {our_time / their_time:.1f}x",
    )


def _process_rate(opt: str, scratch: Path) -> float:
    """On the generator's nests, with nothing executed, read back or compared."""
    pick, commands = seeded("1"), list[list[str]]()
    while len(commands) < _PROCESSES:
        scenario = generate(pick)
        if ONLY_WHEN_FORCED not in scenario.passes and "null" not in scenario.text():
            path = scratch / f"{len(commands)}.ll"
            path.write_text(scenario.text())
            commands.append([opt, "-S", *opt_options(scenario.passes, int(RELEASE)), str(path)])
    return process_rate(commands)
