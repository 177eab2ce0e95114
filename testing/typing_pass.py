"""Compiles the programs in `programs/`, and holds the typing pass's output to LLVM 14."""

import subprocess
from pathlib import Path

import iroracle
import llvm
from iroracle_grammar.module import Module

PROGRAMS = sorted(Path(__file__).with_name("programs").iterdir())
_OPENCL = ("--target=spir64", "-cl-std=CL2.0")


def run(*words, text=""):
    done = subprocess.run(
        words, input=text, capture_output=True, text=True, check=False, timeout=60
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def tool(release, name):
    return llvm.toolchain(release).command_line(name)[0]


def compiled(path, release, *options):
    target = _OPENCL if path.suffix == ".cl" else ()
    clang = llvm.program(f"clang-{release}")
    return run(clang, "-w", "-S", "-emit-llvm", *target, *options, str(path), "-o", "-")


def typed(text):
    """The pass's output, which LLVM 14 has verified."""
    output = iroracle.type_pointers(text)
    assert output.text is not None, output.diagnostics
    run(tool(14, "llvm-as"), "-disable-output", text=output.text)
    return output.text


def executed(text, release):
    return run(tool(release, "lli"), "-O0", text=text)


def signatures(text):
    functions = Module(text, name="typed.ll", release=14).functions
    return {each.symbol: each.operation.signature.typed for each in functions}
