"""What 4,000 bitcode inputs cost `link` and `explain` over 400, for each behaviour."""

import subprocess
import sys
from pathlib import Path

from benchmarks.timing import IRORACLE, show, usage

_FEW, _MANY = 400, 4000
_EDGES = ", ".join(f"!{{ptr @fN, ptr @g, i64 {count}}}" for count in range(5))
# N is the number of the input. Values differ wherever the behaviour lets them.
_FLAGS = {
    "Error": ['1, !"k", i32 1', '7, !"n", i32 N'],
    "Warning": ['2, !"k", i32 N'],
    "Require": ['7, !"kN", i32 N', '3, !"r", !{!"kN", i32 N}'],
    "Override": ['4, !"k", i32 1', '4, !"kN", i32 N'],
    "Append": [f'5, !"CG Profile", !{{{_EDGES}}}'],
    "AppendUnique": ['6, !"k", !{!"common", !"sN"}'],
    "Max": ['7, !"k", i32 N'],
    "Min": ['8, !"k", i32 N'],
}
# In a process of its own, since a child's peak memory starts from its parent's.
_ASSEMBLE = """
import sys, llvmlite.binding as llvm
for n in range(int(sys.argv[2])):
    module = llvm.parse_assembly(sys.argv[1].replace("N", str(n)))
    with open(f"{n}.bc", "wb") as file:
        file.write(module.as_bitcode())
"""


def measure(scratch: Path) -> None:
    files = [scratch / f"{number}.bc" for number in range(_MANY)]
    for behavior, flags in _FLAGS.items():
        lines = [
            "define void @fN() { ret void }\ndeclare void @g()",
            f"!llvm.module.flags = !{{{', '.join(f'!{n}' for n in range(len(flags)))}}}",
            *(f"!{number} = !{{i32 {flag}}}" for number, flag in enumerate(flags)),
        ]
        assemble = [sys.executable, "-c", _ASSEMBLE, "\n".join(lines), str(_MANY)]
        subprocess.run(assemble, cwd=scratch, check=True)
        for command in ("link", "explain"):
            (quick, small), (slow, large) = (
                usage([*IRORACLE, command, *files[:count]]) for count in (_FEW, _MANY)
            )
            show(
                f"{command}, {behavior}",
                f"{slow:.1f} s, {large} MB: {slow / quick:.1f}x the time,"
                f" {large / small:.1f}x the memory",
            )
