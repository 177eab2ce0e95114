"""Real build products for the tests, and `iroracle` run on them within the test's process."""

import json
import shlex
import subprocess
from pathlib import Path

from click.testing import CliRunner

import llvm
from iroracle.dialect import Dialect
from iroracle.flags.model import FlagModule
from iroracle.flags.prediction import as_ir
from iroracle_cli.main import main
from iroracle_grammar.module import Module

UNIT = "int NAME(int x) { return x * 3 + 1; }"
RUST = '#![no_std]\n#[no_mangle] pub extern "C" fn NAME(x: i32) -> i32 { x ^ 5 }'


def run(command, text=None):
    """The first word is a program that the test needs."""
    program, *words = shlex.split(command)
    done = subprocess.run(
        [llvm.program(program), *words], input=text, text=True, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def _named(source, output):
    return source.replace("NAME", "f_" + Path(output).name.encode().hex())


def clang(output, options, source=UNIT, release=22):
    run(f"clang-{release} -w -c -xc {options} - -o {output}", _named(source, output))
    return output


def rustc(output, options):
    run(f"rustc -Copt-level=2 --crate-name=unit {options} - -o {output}", _named(RUST, output))
    return output


def assemble(output, text, release=22):
    assembler = llvm.toolchain(release).command_line("llvm-as")[0]
    subprocess.run([assembler, "-disable-verify", "-o", output], input=text, text=True, check=True)
    return output


def invoke(*words, stdin=None):
    return CliRunner().invoke(main, list(map(str, words)), input=stdin, catch_exceptions=False)


def answer(*words, status=None):
    done = invoke(*words, "--json")
    assert status in (None, done.exit_code), done.output
    return json.loads(done.stdout)


def inspected(explanation):
    return [name for link in explanation["links"] for name in link["inputs"]]


def flags_in(text, release):
    """The targets and flags of some text, without any upgrade."""
    return as_ir(FlagModule.read(Module(text, name="", release=release), Dialect(release=release)))


def damaged(original, choose):
    data = bytearray(original)
    kind = choose.random()
    if kind < 0.15:
        return data[: choose.randrange(len(data))]
    # Headers are small, and would seldom be hit by chance.
    reach = min(len(data), 200) if kind < 0.35 else len(data)
    for _ in range(choose.choice([1, 1, 1, 8])):
        data[choose.randrange(reach)] ^= 1 << choose.randrange(8)
    return data


def explained(*words):
    """The JSON of `explain`, and its exit status."""
    done = invoke("explain", "--json", *words)
    return json.loads(done.stdout) | {"status": done.exit_code}


def both(command):
    """Our answer, and whether the real link succeeds."""
    program, *words = shlex.split(command)
    words = [llvm.program(program), *words]
    return explained("--", *words), subprocess.run(words, capture_output=True).returncode == 0


def said(*words):
    return " ".join(invoke("explain", *words).output.split())


def errors(ours):
    return [each["rule"] for each in ours["diagnostics"] if each["severity"] == "error"]
