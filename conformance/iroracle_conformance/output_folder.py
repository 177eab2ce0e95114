"""The folder that a run writes to: one run at a time, and no earlier run's files lost."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from iroracle import InputError
from iroracle_conformance.results import checked


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops the lock when its process ends, so a killed run blocks no later one."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        cause = "another run is using this folder; wait for it, or give another --out"
        raise InputError(str(folder), None, cause) from None
    with held:
        yield


def set_aside(results: Path, reports: Iterable[Path]) -> None:
    """Rename the last run's files, so that nobody takes them for the next run's."""
    suffix = _suffix_for(results)
    for path in (*reports, results):
        # An empty file has nothing to keep, and may be where the shell sends our stdout.
        if path.is_file() and path.stat().st_size:
            target = path.resolve()
            target.replace(target.with_name(target.name + suffix))


def _suffix_for(results: Path) -> str:
    """A run replaces only a kept run that got as far, so failures never displace a whole run."""
    if not results.is_file():
        return ".previous"
    with results.open("rb") as lines:
        last_line = b"".join(deque(lines, maxlen=1))
    try:
        last = json.loads(last_line)
    except ValueError:
        return ".incomplete"
    match last:
        case {"type": "header"} | {"cases": 0}:
            return ".empty"
        case {"type": "footer", "counts": dict(counts)} if not checked(counts):
            return ".empty"
        case {"type": "footer"}:
            return ".previous"
    return ".incomplete"
