"""The toolchain that is always there: the LLVM inside llvmlite."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from iroracle_toolchains.llvmlite_pipelines import can_run
from iroracle_toolchains.toolchain import Invocation, Limits, Output
from iroracle_toolchains.worker import Worker, worker_command

NAME = "llvmlite"
BACKEND = ("llvmlite_backend", NAME)


class Embedded:
    name = NAME
    location = "embedded"
    vendor = None
    hides_link_warnings = True

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._idle: list[Worker] = []

    @cached_property
    def version(self) -> str:
        with self._worker() as worker:
            return worker.version

    def command_line(self, program: str) -> list[str] | None:
        is_known = program in ("llvm-link", "opt", "llvm-as", "lli")
        return [*worker_command(*BACKEND), program] if is_known else None

    def lacks(self, invocation: Invocation) -> str | None:
        if not self.command_line(invocation.program):
            return f"the toolchain has no {invocation.program}"
        if invocation.options and not can_run(invocation.options[-1]):
            return "llvmlite lacks one of the passes"
        return None

    def run(self, invocation: Invocation) -> Output:
        with self._worker() as worker:
            return worker.run([invocation])[0]

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = Worker(*BACKEND, self.limits)
        yield worker
        self._idle.append(worker)
