"""Where tasks run: in local processes, or on a Dask cluster."""

import atexit
import gc
import importlib
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from time import monotonic, sleep
from typing import Any, Protocol, TypeVar

from iroracle_toolchains.toolchain import ToolchainError

T = TypeVar("T")
_ATTEMPTS = 4
_SECONDS_FOR_SCHEDULER = 10
_SECONDS_FOR_WORKERS = 20
_SECONDS_BETWEEN_CHECKS = 5


class Executor(Protocol):
    jobs: int

    def start(self, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        """Start a task. Calling what this returns waits for its result."""

    def close(self) -> None:
        """Abandon whatever is still running."""


class LocalExecutor:
    """If a worker dies, its pool is replaced and the tasks that were lost run again."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self._pool = self._new_pool()
        self._unfinished = 0

    def start(self, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        first = self._submit(function, arguments)
        self._unfinished += 1

        def result() -> T:
            future = first
            for _ in range(_ATTEMPTS):
                try:
                    answer = future.result()
                except BrokenProcessPool:
                    future = self._submit(function, arguments)
                else:
                    self._unfinished -= 1
                    return answer
            raise ToolchainError("worker processes keep dying; is the machine out of memory?")

        return result

    def close(self) -> None:
        # Idle workers are left to exit by themselves, so that their exit handlers run.
        if self._unfinished:
            for process in multiprocessing.active_children():
                process.kill()
        self._pool.shutdown(cancel_futures=True)

    def _submit(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> Future[T]:
        try:
            return self._pool.submit(function, *arguments)
        except BrokenProcessPool:
            self._pool = self._new_pool()
            return self._pool.submit(function, *arguments)

    def _new_pool(self) -> ProcessPoolExecutor:
        # A fork would inherit the pipe that tells our watchdog that we are gone.
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(self.jobs, context, initializer=_set_up_worker)


def _set_up_worker() -> None:
    def wait_and_exit() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A shard holds all of its trials at once, and collecting among them took a quarter of its time.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    threading.Thread(target=wait_and_exit, daemon=True).start()


class DaskExecutor:
    """Dask itself runs a dead worker's tasks again. LLVM is in a child of the worker, so a crash
    in it never counts against Dask's few retries."""

    def __init__(self, address: str, jobs: int | None) -> None:
        try:
            dask = importlib.import_module("distributed")
        except ImportError:
            raise ToolchainError("--scheduler needs Dask: pip install '.[cluster]'") from None
        # Dask logs a lost connection with tracebacks. We say it in one line.
        for logger in ("distributed", "distributed.client"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        self._address = address
        self._killed_worker: type[Exception] = dask.KilledWorker
        try:
            # A client that fails on an unknown scheme hangs as it is collected.
            dask.comm.registry.get_backend(dask.comm.parse_address(address)[0])
            self._client = dask.Client(
                address, timeout=_SECONDS_FOR_SCHEDULER, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise ToolchainError(f"no Dask scheduler at {address}: {error}") from None
        try:
            threads = self._wait_for_threads()
        except BaseException:
            self.close()
            raise
        self.jobs = jobs or threads

    def start(self, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        with self._connected():
            # In a closure, since Dask would take the tuples among the arguments apart.
            future = self._client.submit(lambda: function(*arguments), pure=False)

        def result() -> T:
            while True:
                with self._connected(future), suppress(TimeoutError):
                    answer: T = future.result(timeout=_SECONDS_BETWEEN_CHECKS)
                    return answer
                if future.status == "error":
                    raise future.exception()
                self._wait_for_threads()

        return result

    def close(self) -> None:
        # A scheduler that is gone cannot say goodbye.
        with suppress(OSError):
            self._client.close(timeout=2)

    def _wait_for_threads(self) -> int:
        """How many the workers have. Workers may be starting, or being replaced."""
        deadline = monotonic() + _SECONDS_FOR_WORKERS
        while True:
            with self._connected():
                threads = self._client.nthreads(callback_timeout=_SECONDS_FOR_SCHEDULER)
            if threads:
                return int(sum(threads.values()))
            if monotonic() > deadline:
                raise ToolchainError(
                    f"the Dask cluster at {self._address} has had no workers for"
                    f" {_SECONDS_FOR_WORKERS} s; start one with `dask worker {self._address}`"
                )
            sleep(0.2)

    @contextmanager
    def _connected(self, future: Any = None) -> Iterator[None]:
        """Tells the cluster's faults from the task's own, which pass through."""
        try:
            yield
        except self._killed_worker:
            raise ToolchainError(f"the workers of {self._address} keep dying") from None
        except Exception as error:
            is_lost = (
                isinstance(error, OSError | CancelledError) or self._client.status != "running"
            )
            if not is_lost or (future and future.status == "error"):
                raise
            raise ToolchainError(f"lost the Dask scheduler at {self._address}") from None
