"""Runs many invocations on one toolchain, through its library where it has one."""

from collections.abc import Sequence
from contextlib import closing
from functools import cached_property, partial

from iroracle_conformance.bench import Bench, spare_jit
from iroracle_conformance.subject import Subject
from iroracle_toolchains import embedded
from iroracle_toolchains import libllvm_passes_backend as passes
from iroracle_toolchains.library import find_library
from iroracle_toolchains.programs import Programs
from iroracle_toolchains.toolchain import Invocation, Limits, Output, Toolchain
from iroracle_toolchains.worker import Worker, WorkerDied

LIBLLVM_BACKEND = "libllvm_backend"
_PASSES_BACKEND = "libllvm_passes_backend"
_PROGRAMS, _SPARE_JIT = "programs", "spare JIT"
_ATTEMPTS = 3


def usable_library(toolchain: Toolchain, limits: Limits) -> str | None:
    """The path of the toolchain's libLLVM, `llvmlite`, or None if only its programs will do."""
    if not isinstance(toolchain, Programs):
        return embedded.NAME
    if not (library := find_library(toolchain)):
        return None
    try:
        with closing(Worker(LIBLLVM_BACKEND, library, limits)):
            return library
    except WorkerDied:
        # A sanitizer build, for one, cannot be loaded into Python.
        return None


class Runner:
    def __init__(self, subject: Subject, library: str | None, limits: Limits) -> None:
        self.subject = subject
        self.name = subject.toolchain.name
        self.dialect = subject.dialect
        self.library = library
        self._limits = limits
        self._workers: dict[str, Worker] = {}
        self._quick_bench = Bench(
            subject.toolchain, self.dialect, partial(self.run, programs=False)
        )

    @cached_property
    def hidden(self) -> bool:
        return self.subject.toolchain.hides_link_warnings

    def has(self, program: str) -> bool:
        return self.subject.toolchain.command_line(program) is not None

    def bench(self, *, programs: bool) -> Bench:
        return self.subject.bench if programs else self._quick_bench

    def run(self, batch: Sequence[Invocation], *, programs: bool) -> list[Output]:
        """With `programs`, or without a library, each invocation is a process of its own."""
        if programs or not self.library:
            return list(map(self.subject.toolchain.run, batch))
        groups: dict[tuple[str, tuple[str, ...]], list[int]] = {}
        for position, (program, _, options) in enumerate(batch):
            # LLVM's options are global, so those before the pipeline are alike within a batch.
            groups.setdefault((self._backend(program, options), options[:-1]), []).append(position)
        outputs: dict[int, Output] = {}
        for (backend, _), positions in groups.items():
            part = [batch[position] for position in positions]
            outputs.update(zip(positions, self._run_on(backend, part), strict=True))
        return [outputs[position] for position in range(len(batch))]

    def _backend(self, program: str, options: tuple[str, ...]) -> str:
        if self.library == embedded.NAME:
            return embedded.BACKEND[0]
        if program in ("llvm-link", "opt", "llvm-as") and not options:
            return LIBLLVM_BACKEND
        # A proposal may come from a plugin, which the library would not load.
        if program not in ("opt", "lli") or self.dialect.proposals:
            return _PROGRAMS
        if self.dialect.release >= passes.OLDEST and passes.HOST:
            return _PASSES_BACKEND
        # Executing only observes what opt did, and a process for each run takes far longer.
        return _SPARE_JIT if program == "lli" else _PROGRAMS

    def _run_on(self, backend: str, batch: Sequence[Invocation]) -> list[Output]:
        if backend in (_PROGRAMS, _SPARE_JIT):
            toolchain = spare_jit() if backend == _SPARE_JIT else self.subject.toolchain
            return list(map(toolchain.run, batch))
        for _ in range(_ATTEMPTS - 1):
            try:
                return self._worker(backend).run(batch)
            except WorkerDied:
                self._workers.pop(backend, None)
        return self._worker(backend).run(batch)

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[1].close()
        self.subject.toolchain.close()

    def _worker(self, backend: str) -> Worker:
        if backend not in self._workers:
            self._workers[backend] = Worker(backend, self.library or "", self._limits)
        return self._workers[backend]
