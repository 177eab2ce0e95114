"""One toolchain as an experiment uses it, and the steps that experiments are made of."""

import re
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

from iroracle.dialect import Dialect
from iroracle_toolchains.routes.in_process import LLVMLITE, Llvmlite
from iroracle_toolchains.toolchain import HAPPENED, Files, Invocation, Limits, Output, Toolchain

T = TypeVar("T")
Steps = Generator[Invocation, Output, T]
"""It yields each invocation and is sent its output, so that many cases can share a batch."""
Batch = Callable[[Sequence[Invocation]], list[Output]]

MAIN = """
@iroracle.format = constant [6 x i8] c"%lld\\0A\\00"
declare i32 @printf(i8*, ...)
define i32 @main() {
  %sum = call i64 @checksum()
  %format = getelementptr [6 x i8], [6 x i8]* @iroracle.format, i64 0, i64 0
  call i32 (i8*, ...) @printf(i8* %format, i64 %sum)
  ret i32 0
}
"""
_SAMPLE = "define i64 @checksum() {\n  %product = mul i64 1234567, 7654321\n  ret i64 %product\n}\n"
_SAMPLE_RESULT = str(1234567 * 7654321)
# What lli says if it was built without this machine's target, as in a cross toolchain.
_NO_JIT = re.compile(r"No available targets|Unable to find target|JIT has not been linked", re.I)
_NUMBER = re.compile(r"-?[0-9]+")
_MOST_REMEMBERED = 20_000


def together(many: Iterable[Steps[T]], run: Batch) -> list[T]:
    """Take each to its end. A round of their invocations is one batch, without repeats."""
    results: dict[int, T] = {}
    waiting: list[tuple[int, Steps[T], Any]] = [(n, each, None) for n, each in enumerate(many)]
    while waiting:
        asking = []
        for number, steps, output in waiting:
            try:
                asking.append((number, steps, steps.send(output)))
            except StopIteration as end:
                results[number] = end.value
        batch = list(dict.fromkeys(invocation for _, _, invocation in asking))
        outputs = dict(zip(batch, run(batch), strict=True))
        waiting = [(number, steps, outputs[invocation]) for number, steps, invocation in asking]
    return [results[number] for number in range(len(results))]


def running(invocation: Invocation) -> Steps[Output]:
    return (yield invocation)


def is_result(text: str) -> bool:
    """Whether `Bench.execute` gave a number, and not the reason that there is none."""
    return bool(_NUMBER.fullmatch(text))


@cache
def spare_jit() -> Toolchain:
    return Toolchain(LLVMLITE, LLVMLITE, [Llvmlite(Limits())])


class Bench:
    def __init__(self, toolchain: Toolchain, dialect: Dialect, run: Batch | None = None) -> None:
        """`run` may be quicker than the toolchain's programs."""
        self.toolchain = toolchain
        self.dialect = dialect
        self.run = run or (lambda batch: list(map(toolchain.run, batch)))
        self._remembered: dict[Hashable, Any] = {}
        self._jit = toolchain if toolchain.command_line("lli") else spare_jit()

    def alone(self, steps: Steps[T]) -> T:
        return together([steps], self.run)[0]

    def once(self, key: Hashable, steps: Steps[T]) -> Steps[T]:
        """For what many cases need alike."""
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered = {}
        remembered = self._remembered
        if key not in remembered:
            remembered[key] = yield from steps
        result: T = remembered[key]
        return result

    def replay(self, invocation: Invocation) -> tuple[Files, str]:
        """Files, and a shell command that does it in a folder that holds them."""
        toolchain = self._jit if invocation.program == "lli" else self.toolchain
        return toolchain.route_for(invocation).replay(invocation)

    def shell(self, invocation: Invocation) -> str:
        return self.replay(invocation)[1]

    def execute(self, module: str) -> Steps[str]:
        """What the module's `i64 @checksum()` returns, or else why that is not known."""
        sample = yield from self.once(_SAMPLE, self._try_sample())
        if sample != _SAMPLE_RESULT:
            return f"no result (on a sample, lli gave {sample} for {_SAMPLE_RESULT})"
        return (yield from self.once(module, self._result(module)))

    def _try_sample(self) -> Steps[str]:
        if self._jit is self.toolchain:
            output = yield _lli(_SAMPLE)
            if output.ending != "error" or not _NO_JIT.search(output.stderr):
                return _read(output)
            self._jit = spare_jit()
        return (yield from self._result(_SAMPLE))

    def _result(self, module: str) -> Steps[str]:
        is_own = self._jit is self.toolchain
        return _read((yield _lli(module)) if is_own else self._jit.run(_lli(module)))


def _lli(module: str) -> Invocation:
    return Invocation("lli", (("run.ll", module + MAIN),))


def _read(output: Output) -> str:
    if output.ending == "ok" and is_result(printed := output.stdout.strip()):
        return printed
    happened = "printed no number" if output.ending == "ok" else HAPPENED[output.ending]
    return f"no result (lli {happened})"
