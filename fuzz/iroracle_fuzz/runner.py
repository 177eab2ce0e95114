"""Runs many invocations on one toolchain, through its library where it has one."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from itertools import compress

from iroracle_conformance.subject import Subject
from iroracle_toolchains.bench import Bench, spare_jit
from iroracle_toolchains.finding import loaded_library
from iroracle_toolchains.programs import Programs
from iroracle_toolchains.routes.in_process import Library
from iroracle_toolchains.toolchain import Invocation, Limits, Output, Toolchain
from iroracle_toolchains.worker import WorkerDied


def usable_library(toolchain: Toolchain, limits: Limits) -> str | None:
    """The path of the libLLVM that does what the toolchain's best route does, or `llvmlite`."""
    route = toolchain.routes[0]
    if isinstance(route, Library):
        return route.path
    if not isinstance(route, Programs) or not (path := loaded_library(route)):
        return None
    try:
        with closing(Library(path, limits)) as library:
            return path if library.banner else None
    except WorkerDied:
        # A sanitizer build, for one, cannot be loaded into Python.
        return None


class Runner:
    def __init__(self, subject: Subject, library: str | None, limits: Limits) -> None:
        self.subject = subject
        self.toolchain = toolchain = subject.toolchain
        self.name = toolchain.name
        self.dialect = subject.dialect
        best = toolchain.routes[0]
        own = best if isinstance(best, Library) else None
        self.library = own or (Library(library, limits) if library else None)
        self._quick_bench = Bench(toolchain, self.dialect, partial(self.run, programs=False))

    def bench(self, *, programs: bool) -> Bench:
        return self.subject.bench if programs else self._quick_bench

    def run(self, batch: Sequence[Invocation], *, programs: bool) -> list[Output]:
        """With `programs`, or without a library, each invocation is a process of its own."""
        if programs or not self.library:
            return list(map(self.toolchain.run, batch))
        kinds = list(map(self.library.kind_of, batch))
        outputs = {
            kind: iter(self._run_alike(self.library, [*compress(batch, map(kind.__eq__, kinds))]))
            for kind in dict.fromkeys(kinds)
        }
        return [next(outputs[kind]) for kind in kinds]

    def _run_alike(self, library: Library, batch: list[Invocation]) -> list[Output]:
        first = batch[0]
        # A proposal may come from a plugin, which the library would not load.
        if not library.lacks(first) and not (first.options and self.dialect.proposals):
            return library.run_all(batch)
        # Executing only observes what opt did, and a process for each run takes far longer.
        return list(map((spare_jit() if first.program == "lli" else self.toolchain).run, batch))

    def close(self) -> None:
        if self.library:
            self.library.close()
        self.toolchain.close()
