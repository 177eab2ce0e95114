"""Real toolchains for the tests, and wrappers that give one a fault."""

import os
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import ToolchainError

# CI names what it has installed, so that a missing toolchain fails rather than skips.
REQUIRED = os.environ.get("IRORACLE_REQUIRE", "").split()
# The releases that `scripts/install-llvm` installs. The rules also cover later ones.
RELEASES = range(11, 23)


def missing(name):
    if name in REQUIRED:
        pytest.fail(f"IRORACLE_REQUIRE names {name}, which is not installed")
    pytest.skip(f"{name} is not installed")


@cache
def _find(release):
    try:
        return find_toolchain(str(release))
    except ToolchainError:
        return None


def toolchain(release):
    return _find(release) or missing(f"llvm-{release}")


_OTHERS = {
    "zig": "other-zig/ziglang/zig",
    "iree-lld": "other-iree/iree/compiler/_mlir_libs/iree-lld",
}


def other(name):
    """The path of an LLVM that another project ships, where scripts/install-llvm puts it."""
    path = Path(os.environ.get("LLVM_ROOT", ""), _OTHERS[name])
    return str(path) if path.is_file() else program(name)


def program(name):
    return shutil.which(name) or missing(name)


def script(path: Path, text: str):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def wrapped(folder: Path, release=22, **bodies):
    """A toolchain of shell scripts. In `link=` and `opt=`, $REAL is the real program."""
    real = toolchain(release)
    for key, name in (("link", "llvm-link"), ("opt", "opt")):
        path = shlex.quote(real.command_line(name)[0])
        body = bodies.get(key, 'exec "$REAL" "$@"')
        version = '[ "$1" = --version ] && exec "$REAL" --version'
        script(folder / "bin" / name, f"REAL={path}\n{version}\n{body}")
    return str(folder)


LIT = [sys.executable, "-c", "from lit.main import main; main()"]


def lit_passes(text, programs, folder: Path):
    """Runs one lit test, with the folder of programs ahead of LLVM 22's on PATH."""
    newest = Path(program("FileCheck-22")).resolve().parent
    path = f"{programs}:{newest}:{Path(sys.executable).parent}:/usr/bin:/bin"
    folder.mkdir(exist_ok=True)
    (folder / "one.test").write_text(text)
    (folder / "lit.cfg.py").write_text(
        "import lit.formats\nconfig.name = 'a'\nconfig.suffixes = ['.test']\n"
        f"config.test_format = lit.formats.ShTest()\nconfig.environment['PATH'] = {path!r}"
    )
    done = subprocess.run([*LIT, folder / "one.test"], capture_output=True, text=True)
    assert "Total Discovered Tests: 1" in done.stdout, done
    return done.returncode == 0


def with_proposal(folder: Path, rewrite="cat"):
    """Stands in for a build with D80750. It is the oracle, so it tests only the harness."""
    oracle = f"{shlex.quote(sys.executable)} -m iroracle_cli link --with target-id"
    for name in ("llvm-link", "opt"):
        script(
            folder / name,
            '[ "$1" = --version ] && { echo LLVM version 22.0.0; exit; }\n'
            f'{oracle} "$@" >out 2>err; status=$?\n'
            f"grep -v ^note: err >&2; {rewrite} <out; exit $status",
        )
    return str(folder)


def vendor_fork(folder: Path, fault="none"):
    """Python starts only for the modules that have something of the fork's."""
    fork = shlex.join(
        [sys.executable, "-SI", str(Path(__file__).with_name("vendor_fork.py")), fault]
    )
    body = (
        f"""grep -qsE -e '\\{{i32 9,|vendor\\.abi' -- "$@" && exec {fork} "$REAL" "$@"\n"""
        'exec "$REAL" "$@"'
    )
    return wrapped(folder, link=body, opt=body)
