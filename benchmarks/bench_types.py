"""The typing pass: the signatures that it recovers beside llc and llvm-spirv, and its growth."""

import json
import os
import re
import subprocess
from contextlib import closing
from pathlib import Path

import iroracle
from benchmarks import spirv
from benchmarks.timing import IRORACLE, RELEASE, show
from iroracle_grammar.module import Module
from iroracle_toolchains.discovery import find_toolchain

_ROOT = Path(__file__).parents[1]
_PROGRAMS = sorted((_ROOT / "testing/programs").iterdir())
_FUNCTIONS = _ROOT / "oracle/tests/data/typed-functions.jsonl"
_PTR = re.compile(r"\bptr\b")
_COPIES = 100


def measure(scratch: Path) -> None:
    _beside_the_backends()
    for level in ("-O0", "-O2"):
        _on_programs(level)
    _growth(scratch)


def _tool(release: str, name: str) -> str:
    with closing(find_toolchain(release)) as toolchain:
        return (toolchain.command_line(name) or [name])[0]


def _run(*words: str, given: bytes = b"") -> bytes:
    return subprocess.run(words, input=given, capture_output=True, check=True).stdout


def _typed(text: str) -> str:
    typed = iroracle.type_pointers(text)
    if typed.text is None:
        raise SystemExit(f"the pass refuses a module: {typed.diagnostics[0].message}")
    return typed.text


def _beside_the_backends() -> None:
    """The truth is what llvm-spirv makes of the typed IR. Ours goes through it too."""
    assembler, llc = _tool("15", "llvm-as"), _tool(RELEASE, "llc")

    def translated(text: str) -> dict[str, str]:
        mode = f"-opaque-pointers={int(bool(_PTR.search(text)))}"
        bitcode = _run(assembler, mode, given=text.encode())
        return spirv.signatures(_run("llvm-spirv-15", "-", "-o", "-", given=bitcode))

    def compiled(text: str) -> dict[str, str]:
        options = ("-O0", "-mtriple=spirv64-unknown-unknown", "-filetype=obj")
        return spirv.signatures(_run(llc, *options, given=text.encode()))

    rows = list(map(json.loads, _FUNCTIONS.read_text().splitlines()))
    truths = [translated(row["typed"]) for row in rows]
    for label, recovered in (
        ("iroracle", lambda text: translated(_typed(text))),
        (f"llc {RELEASE} -mtriple=spirv64", compiled),
        ("llvm-spirv 15", translated),
    ):
        right = sum(recovered(row["opaque"]) == t for row, t in zip(rows, truths, strict=True))
        show(f"SPIR-V signatures: {label}", f"{right} of {len(rows)}")


def _with_pointers(text: str) -> dict[str, str]:
    functions = Module(text, name="typed.ll", release=14).functions
    found = {f.symbol: f.operation.signature.typed for f in functions if f.is_definition}
    return {name: each for name, each in found.items() if "*" in each}


def _on_programs(level: str) -> None:
    """clang 15 gives the truth. opt 16 erases it, and drops the casts that then do nothing."""
    counts: dict[str, list[bool]] = {}
    opt = _tool("16", "opt")
    for path in _PROGRAMS:
        target = ("--target=spir64", "-cl-std=CL2.0") if path.suffix == ".cl" else ()
        options = ("-w", level, "-S", "-emit-llvm", "-Xclang", "-no-opaque-pointers", *target)
        truth = _run("clang-15", *options, "-Xclang", "-disable-O0-optnone", str(path), "-o", "-")
        erased = _run(opt, "-S", "-passes=instsimplify", given=truth).decode()
        wanted, found = _with_pointers(truth.decode()), _with_pointers(_typed(erased))
        counts.setdefault(path.suffix, []).extend(found.get(n) == t for n, t in wanted.items())
    for suffix, right in counts.items():
        share = f"{sum(right)} of {len(right)}: {sum(right) / len(right):.0%}"
        show(f"signatures with pointers, *{suffix} at {level}", share)


def _processor_seconds(*words: str) -> float:
    before = os.times()
    _run(*words)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def _growth(scratch: Path) -> None:
    """One program, copied under other names, so that each copy has structs and calls of its own."""
    source = (_ROOT / "testing/programs/hash_table.c").read_text()
    own = r"\b(entry|buckets|find|put|main)\b"
    path, times = str(scratch / "module.ll"), []
    for copies in (1, _COPIES, 10 * _COPIES):
        text = "".join(re.sub(own, rf"\g<1>{at}", source) for at in range(copies)).encode()
        _run(f"clang-{RELEASE}", "-w", "-S", "-emit-llvm", "-xc", "-", "-o", path, given=text)
        times.append(ours := _processor_seconds(*IRORACLE, "apply", "typed-pointers", path))
        theirs = _processor_seconds(_tool(RELEASE, "opt"), "-S", path)
        size = f"{Path(path).stat().st_size / 1e6:.2f} MB, processor time against opt -S"
        show(size, f"{ours:.2f} s against {theirs:.2f} s")
    start, small, large = times
    show("ten times the module, less starting", f"{(large - start) / (small - start):.1f}x")
