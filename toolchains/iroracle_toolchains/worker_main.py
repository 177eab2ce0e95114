"""The process that loads LLVM as a library. Each batch runs in a fork, so a crash costs one case.

python -m iroracle_toolchains.worker_main BACKEND LIBRARY --serve DESCRIPTOR
python -m iroracle_toolchains.worker_main BACKEND LIBRARY PROGRAM [OPTION...] FILE...
"""

import gc
import importlib
import marshal
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO, Protocol

Files = Sequence[tuple[str, str]]
Request = tuple[str, Files, Sequence[str]]
"""The program, its files and its options."""
Answer = tuple[str, str, str]
"""The ending, stdout and stderr."""
_OUR_OWN_FAULT = 70
# Answers are saved this many at a time. A group that fails is run again, case by case.
_GROUP = 100


class Backend(Protocol):
    version: str

    def run(self, program: str, files: Files, options: Sequence[str]) -> Answer: ...


def serve(backend: Backend, connection: Connection) -> None:
    gc.disable()
    connection.send_bytes(marshal.dumps(backend.version))
    while True:
        try:
            batch, seconds = marshal.loads(connection.recv_bytes())
        except (EOFError, ConnectionError):
            return
        answers: list[Answer] = []
        careful_until = 0
        while (done := len(answers)) < len(batch):
            if done < careful_until or len(batch) == 1:
                answers += _in_fork(backend, batch[done : careful_until or 1], seconds, group=1)
            else:
                answers += _in_fork(backend, batch[done:], seconds, group=_GROUP)
                careful_until = len(answers) + _GROUP
        connection.send_bytes(marshal.dumps(answers))


def _in_fork(
    backend: Backend, batch: Sequence[Request], seconds: float, *, group: int
) -> list[Answer]:
    """The answers before the group in which the fork died, or with it if it is one case."""
    # Files rather than pipes: a write to a pipe would wake us each time.
    with tempfile.TemporaryFile() as log, tempfile.TemporaryFile() as stderr:
        child = os.fork()
        if not child:
            _run_all(backend, batch, seconds, group, log, stderr)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        log.seek(0)
        stderr.seek(0)
        logged, printed = memoryview(log.read()), _decode(stderr.read())
    if status == _OUR_OWN_FAULT:
        raise RuntimeError(printed[-2000:])
    answers: list[Answer] = []
    while logged:
        end = 4 + int.from_bytes(logged[:4])
        answers += marshal.loads(logged[4:end])
        logged = logged[end:]
    if len(answers) < len(batch) and group == 1:
        ending = "timeout" if status == -signal.SIGALRM else "crash" if status < 0 else "error"
        answers.append((ending, "", printed))
    return answers


def _run_all(
    backend: Backend,
    batch: Sequence[Request],
    seconds: float,
    group: int,
    log: IO[bytes],
    stderr: IO[bytes],
) -> None:
    def run(request: Request) -> Answer:
        answer = backend.run(*request)
        if not (size := os.lseek(2, 0, os.SEEK_CUR)):
            return answer
        printed = _decode(os.pread(2, size, 0))
        os.ftruncate(2, os.lseek(2, 0, os.SEEK_SET))
        return answer[0], answer[1], printed + answer[2]

    try:
        os.dup2(stderr.fileno(), 2)
        for start in range(0, len(batch), group):
            signal.setitimer(signal.ITIMER_REAL, seconds)
            record = marshal.dumps(list(map(run, batch[start : start + group])))
            log.write(len(record).to_bytes(4) + record)
            log.flush()
    except BaseException:
        traceback.print_exc()
        os._exit(_OUR_OWN_FAULT)
    os._exit(0)


def _decode(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


def main(module: str, library: str, program: str, *rest: str) -> int:
    # Saved commands give a backend of this package by its bare name.
    name = module if "." in module else f"iroracle_toolchains.{module}"
    backend: Backend = importlib.import_module(name).Backend(library)
    if program == "--serve":
        serve(backend, Connection(int(rest[0])))
        return 0
    files = [(name, _decode(Path(name).read_bytes())) for name in rest if name[:1] != "-"]
    ending, stdout, stderr = backend.run(program, files, [w for w in rest if w[:1] == "-"])
    sys.stdout.buffer.write(stdout.encode("utf-8", "surrogateescape"))
    sys.stderr.write(stderr)
    return int(ending != "ok")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
