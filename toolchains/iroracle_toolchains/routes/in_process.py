"""LLVM as a library in a worker: a libLLVM, or the one inside llvmlite, which is always there."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from iroracle_toolchains import libllvm_passes_backend as passes
from iroracle_toolchains.llvmlite_pipelines import can_run
from iroracle_toolchains.toolchain import Invocation, Limits, Output, Route
from iroracle_toolchains.versions import Banner
from iroracle_toolchains.worker import Worker, WorkerDied, worker_command

LLVMLITE = "llvmlite"
_ATTEMPTS = 3
_OPTS_OWN = ("-mtriple=", "-mattr=", "-data-layout=", "-opaque-pointers")
"""Options that say how to read the input, which a library has done before it sees any option."""
_PLAIN = ("llvm-link", "opt", "llvm-as")


class Library(Route):
    name = "libllvm"
    is_library = True

    def __init__(self, path: str, limits: Limits) -> None:
        self.path = path
        self._limits = limits
        self._idle: dict[str, list[Worker]] = {}

    @cached_property
    def banner(self) -> Banner:
        with self._worker(self._backend("opt")) as worker:
            return Banner(worker.version)

    def lacks(self, invocation: Invocation) -> str | None:
        program, _, options = invocation
        if program not in (*_PLAIN, "lli"):
            return f"a library cannot stand in for {program}"
        if own := next((each for each in options if each.startswith(_OPTS_OWN)), None):
            return f"only the program opt takes {own.partition('=')[0]}"
        return (
            self._cannot_run(options[-1] if options else "")
            if options or program == "lli"
            else None
        )

    def command_line(self, program: str) -> list[str] | None:
        if self.lacks(Invocation(program, ())):
            return None
        backend = self._backend(program, has_passes=not self._cannot_run(""))
        return [*worker_command(backend, self.path), program]

    def doer(self, program: str) -> str:
        return self.path

    def run(self, invocation: Invocation) -> Output:
        return self.run_all([invocation])[0]

    @staticmethod
    def kind_of(invocation: Invocation) -> tuple[str, ...]:
        """Invocations of one kind can share a process. The last option is the pipeline; those
        before it are settings, which last as long as the process does."""
        program, _, options = invocation
        return (program, *options[:-1]) if options or program not in _PLAIN else ()

    def run_all(self, batch: list[Invocation]) -> list[Output]:
        """They must be of one kind."""
        backend = self._backend(batch[0].program, has_passes=bool(batch[0].options))
        for _ in range(_ATTEMPTS - 1):
            with suppress(WorkerDied), self._worker(backend) as worker:
                return worker.run(batch)
        with self._worker(backend) as worker:
            return worker.run(batch)

    def close(self) -> None:
        for idle in self._idle.values():
            while idle:
                idle.pop().close()

    def _cannot_run(self, pipeline: str) -> str | None:
        is_able = (self.banner.major or passes.OLDEST) >= passes.OLDEST
        return None if is_able and passes.HOST else "this library's C API runs no passes here"

    def _backend(self, program: str, *, has_passes: bool = False) -> str:
        return "libllvm_passes_backend" if has_passes or program == "lli" else "libllvm_backend"

    @contextmanager
    def _worker(self, backend: str) -> Iterator[Worker]:
        """One that fails is not used again."""
        idle = self._idle.setdefault(backend, [])
        try:
            worker = idle.pop()
        except IndexError:
            worker = Worker(backend, self.path, self._limits)
        yield worker
        idle.append(worker)


class Llvmlite(Library):
    name = LLVMLITE
    hides_link_warnings = True

    def __init__(self, limits: Limits) -> None:
        super().__init__(LLVMLITE, limits)

    def _cannot_run(self, pipeline: str) -> str | None:
        return None if can_run(pipeline) else "llvmlite lacks one of the passes"

    def _backend(self, program: str, *, has_passes: bool = False) -> str:
        return "llvmlite_backend"
