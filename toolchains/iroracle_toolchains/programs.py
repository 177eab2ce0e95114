"""A toolchain made of programs: real ones, statically linked ones, or wrapper scripts."""

import re
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from iroracle_grammar.strings import from_bytes, to_bytes
from iroracle_toolchains.process import Child
from iroracle_toolchains.toolchain import (
    HAPPENED,
    Ending,
    Invocation,
    Limits,
    Output,
    ToolchainError,
)

_VERSION = re.compile(r"LLVM(?: version)?\s+(\d\S*)")
# Upstream's banner, or that of a distribution which rebuilds a release under upstream's number.
_UPSTREAM = re.compile(
    r"(?:(?:Debian|Ubuntu|Homebrew) |(?:LLVM \(\S+\): )?)LLVM version \d+\.\d+\.\d+(?:git|-?rc\d)?"
)
_NOT_LOADED = re.compile(r"error while loading shared libraries|dyld.*Library not loaded")
_MOST_QUOTED = 2000
_CRASH_BANNER = re.compile(r"^(PLEASE submit a bug report|Stack dump:)", re.MULTILINE)
_MOST_OUTPUT = 16 << 20
_OPTIONS = {
    "llvm-link": ("-S",),
    "opt": ("-S",),
    "llvm-as": ("-o", "-"),
    "llc": ("-o", "-"),
    "lli": ("-O0",),
}


class Programs:
    hides_link_warnings = False

    def __init__(self, name: str, linker: Path, limits: Limits) -> None:
        """The other programs are looked for beside `linker`, with the same suffix."""
        self.name = name
        self.linker = linker
        self.location = str(linker)
        self.limits = limits
        self._running: set[Child] = set()

    @cached_property
    def _banner(self) -> str:
        output = self.execute([str(self.linker), "--version"])
        if output.ending in ("ok", "error") and _VERSION.search(output.stdout + output.stderr):
            return output.stdout + output.stderr
        if output.ending != "ok":
            raise ToolchainError(f"{self.linker} --version {failure(output)}")
        return ""

    @property
    def version(self) -> str:
        """Such as `19.1.7`; empty if llvm-link runs but does not say."""
        found = _VERSION.search(self._banner)
        return found[1] if found else ""

    @property
    def vendor(self) -> str | None:
        found = _VERSION.search(self._banner)
        lines = self._banner[: found.end()].splitlines() if found else ["no version"]
        # A build's own name stands before the version, on its line or as a heading above it.
        heading = [each for each in lines[-2:-1] if each.endswith("):")]
        name = " ".join(" ".join([*heading, lines[-1]]).split())
        return None if _UPSTREAM.fullmatch(name) else name

    def command_line(self, program: str) -> list[str] | None:
        path = self.linker.with_name(self.linker.name.replace("llvm-link", program))
        if not path.is_file():
            return None
        return [str(path), *_OPTIONS.get(program, ())]

    def lacks(self, invocation: Invocation) -> str | None:
        program = invocation.program
        return None if self.command_line(program) else f"the toolchain has no {program}"

    def run(self, invocation: Invocation) -> Output:
        words = self.command_line(invocation.program)
        if words is None:
            raise ToolchainError(f"{self.name} has no {invocation.program}")
        return self.execute([*words, *invocation.arguments], invocation.files)

    def execute(self, words: Sequence[str], files: Sequence[tuple[str, str]] = ()) -> Output:
        return execute(words, files, self.limits, self._running)

    def close(self) -> None:
        for child in list(self._running):
            child.kill()


def execute(
    words: Sequence[str],
    files: Sequence[tuple[str, str]],
    limits: Limits,
    running: set[Child] | None = None,
) -> Output:
    """Run a command in a scratch folder that holds `files`."""
    running = set() if running is None else running
    with (
        tempfile.TemporaryDirectory(prefix="iroracle-") as scratch,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
    ):
        folder = Path(scratch)
        for name, text in files:
            (folder / name).write_bytes(to_bytes(text))
        child = Child(words, limits, stdout=stdout, stderr=stderr, folder=folder)
        running.add(child)
        try:
            status = child.wait(limits.seconds)
        finally:
            running.discard(child)
        stdout.seek(0)
        stderr.seek(0)
        printed, said = (from_bytes(each.read(_MOST_OUTPUT)) for each in (stdout, stderr))
    return Output(_ending(status, said), printed, said)


def _ending(status: int | None, stderr: str) -> Ending:
    if status is None:
        return "timeout"
    # A wrapper passes a signal on as 128 + N or 256 - N, or not at all.
    if status < 0 or status > 128 or _CRASH_BANNER.search(stderr):
        return "crash"
    if status in (126, 127) or (status and _NOT_LOADED.search(stderr)):
        return "unstarted"
    return "error" if status else "ok"


def failure(output: Output) -> str:
    """What a program did instead of its job, with its own words."""
    said = output.stderr.strip()[:_MOST_QUOTED]
    return HAPPENED[output.ending] + (f":\n{said}" if said else ", and said nothing")
