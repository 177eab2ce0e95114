"""LLVM's own readers, in a worker that is started when it is first needed."""

import marshal
from collections.abc import Sequence
from typing import TYPE_CHECKING

from iroracle.flags.bitcode import producer_release
from iroracle_builds.reading.errors import Damaged
from iroracle_toolchains.toolchain import Invocation, Limits, Output

if TYPE_CHECKING:
    from iroracle_toolchains.worker import Worker

EMBEDDED_RELEASE = 22
"""The LLVM in llvmlite."""
Sections = list[tuple[bytes, bytes]]


class Library:
    def __init__(self) -> None:
        self._worker: Worker | None = None

    def close(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None

    def sections(
        self, objects: Sequence[bytes], prefixes: tuple[str, ...]
    ) -> list[Sections | None]:
        """For each ELF, Mach-O, COFF or wasm object; None if it is damaged."""
        return [
            marshal.loads(each.stdout.encode("latin-1")) if each.ending == "ok" else None
            for each in self._run("sections", objects, prefixes)
        ]

    def refusals(self, modules: Sequence[bytes]) -> list[str | None]:
        """For each bitcode module, why LLVM cannot read the whole of it, if it cannot."""
        return list(map(_refusal, self._run("parse", modules)))

    def text(self, module: bytes) -> str:
        """The whole module, with every upgrade of the embedded release."""
        (output,) = self._run("text", [module])
        if refusal := _refusal(output):
            raise Damaged(refusal)
        return output.stdout

    def can_read(self, producer: str) -> bool:
        """Bitcode is readable by later releases only, and Apple numbers its own differently."""
        release = producer_release(producer)
        if not release:
            return not producer.startswith("APPLE")
        return release <= int(self._started().version.partition(".")[0])

    def _started(self) -> "Worker":
        if not self._worker:
            from iroracle_toolchains.worker import Worker

            self._worker = Worker("iroracle_builds.reading.backend", "", Limits(seconds=60))
        return self._worker

    def _run(
        self, program: str, files: Sequence[bytes], options: tuple[str, ...] = ()
    ) -> list[Output]:
        batch = [Invocation(program, (("", each.decode("latin-1")),), options) for each in files]
        return self._started().run(batch) if batch else []


def _refusal(output: Output) -> str | None:
    if output.ending == "ok":
        return None
    if output.ending == "error":
        return "LLVM cannot read it: " + output.stderr.strip().rpartition("\n")[2][:200]
    return "it makes LLVM's reader " + ("hang" if output.ending == "timeout" else "crash")
