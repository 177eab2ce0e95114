"""Audits many compile commands, and gives each pragma one entry."""

import os
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from iroracle_builds.auditing.compiler import Compiler
from iroracle_builds.auditing.database import Compile
from iroracle_builds.auditing.findings import Audit, Copy, Pragma, rank
from iroracle_builds.auditing.unit import Unit, audit_unit

SECONDS = 300
_AHEAD = 16


def audit_commands(
    commands: Sequence[Compile],
    *,
    jobs: int | None,
    seconds: float,
    on_done: Callable[[], object] = lambda: None,
) -> Audit:
    whole = Unit()
    worst: dict[Hashable, Pragma] = {}
    copies: dict[Hashable, list[Copy]] = {}
    for unit in _units(commands, jobs or os.cpu_count() or 1, Compiler(seconds)):
        for key, pragma in unit.pragmas:
            worst[key] = min(worst.get(key, pragma), pragma, key=_badness)
            copies.setdefault(key, []).extend(pragma.copies)
        whole.unused |= unit.unused
        whole.failures += unit.failures
        whole.notes += unit.notes
        whole.compilers += unit.compilers
        on_done()
    pragmas = (replace(each, copies=tuple(copies[key])) for key, each in worst.items())
    return Audit(
        tuple(sorted(pragmas, key=lambda each: each.place)),
        tuple(sorted({place for key, place in whole.unused.items() if key not in worst})),
        tuple(whole.failures),
        tuple(dict.fromkeys(whole.notes)),
        tuple(dict.fromkeys(whole.compilers)),
        len(commands),
    )


def _badness(pragma: Pragma) -> tuple[bool, int]:
    """Dead code counts only if the pragma has no other copy."""
    return not pragma.copies, rank(pragma.status)


def _units(commands: Sequence[Compile], jobs: int, compiler: Compiler) -> Iterator[Unit]:
    """In order, so that the result does not depend on `jobs`."""
    pending: deque[Future[Unit]] = deque()
    with ThreadPoolExecutor(jobs) as pool:
        try:
            for command in commands:
                pending.append(pool.submit(audit_unit, compiler, command))
                if len(pending) >= _AHEAD * jobs:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            compiler.stop()
            pool.shutdown(cancel_futures=True)
