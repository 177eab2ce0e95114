"""Running programs, and the route through LLVM's own: real ones, or wrapper scripts."""

import re
import tempfile
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from iroracle_grammar.strings import from_bytes, to_bytes
from iroracle_toolchains.process import Child
from iroracle_toolchains.toolchain import Ending, Invocation, Limits, Output, Route, ToolchainError
from iroracle_toolchains.versions import Banner

_NOT_LOADED = re.compile(r"error while loading shared libraries|dyld.*Library not loaded")
_CRASH_BANNER = re.compile(r"^(PLEASE submit a bug report|Stack dump:)", re.MULTILINE)
_MOST_OUTPUT = 16 << 20
_OPTIONS = {
    "llvm-link": ("-S",),
    "opt": ("-S",),
    "llvm-as": ("-o", "-"),
    "llc": ("-o", "-"),
    "lli": ("-O0",),
}


class Executing(Route):
    """A route that starts programs."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._running: set[Child] = set()

    def execute(self, words: Sequence[str], files: Sequence[tuple[str, str]] = ()) -> Output:
        return execute(words, files, self.limits, self._running)

    def close(self) -> None:
        for child in list(self._running):
            child.kill()


class Programs(Executing):
    name = "tools"

    def __init__(self, locate: Callable[[str], Path | None], limits: Limits) -> None:
        super().__init__(limits)
        self._locate = locate

    @cached_property
    def banner(self) -> Banner:
        words = [str(self._locate("llvm-link"))]
        return Banner.read("LLVM", words, self.execute([*words, "--version"]))

    def command_line(self, program: str) -> list[str] | None:
        path = self._locate(program)
        return [str(path), *_OPTIONS.get(program, ())] if path else None

    def lacks(self, invocation: Invocation) -> str | None:
        program = invocation.program
        return None if self._locate(program) else f"the toolchain has no {program}"

    def run(self, invocation: Invocation) -> Output:
        words = self.command_line(invocation.program)
        if words is None:
            raise ToolchainError(self.lacks(invocation))
        return self.execute([*words, *invocation.arguments], invocation.files)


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


def in_folder(folder: Path, words: Sequence[str], stderr: Path | None = None) -> list[str]:
    """A command for `execute` that runs `words` in the user's folder. They may start with
    `NAME=VALUE`. Temporary files still go to the scratch folder."""
    script = 'cd "$0" && to=$1 && shift && exec env "$@"' + ' 2>"$to"' * bool(stderr)
    return ["/bin/sh", "-c", script, str(folder.absolute()), str(stderr), *words]


def _ending(status: int | None, stderr: str) -> Ending:
    if status is None:
        return "timeout"
    # A wrapper passes a signal on as 128 + N or 256 - N, or not at all.
    if status < 0 or status > 128 or _CRASH_BANNER.search(stderr):
        return "crash"
    if status in (126, 127) or (status and _NOT_LOADED.search(stderr)):
        return "unstarted"
    return "error" if status else "ok"
