"""Links through lld's LTO, which it stops once the modules are merged and verified."""

import re
import shlex
import sys
from collections.abc import Sequence
from functools import cached_property

from iroracle_toolchains.routes.clang import Clang
from iroracle_toolchains.routes.driven import Driven, as_bitcode
from iroracle_toolchains.toolchain import Files, Invocation, Limits, Output

# Those for which no flag is upgraded come first.
_TRIPLES = (
    *("x86_64-unknown-linux-gnu", "riscv64-unknown-elf", "riscv32-unknown-elf"),
    *("powerpc64le-unknown-linux-gnu", "mipsel-unknown-linux-gnu", "hexagon-unknown-elf"),
    *("amdgcn-amd-amdhsa", "aarch64-unknown-linux-gnu", "armv7-none-none-eabi"),
)
_NO_TARGET = re.compile(r"No available targets|unable to get target", re.IGNORECASE)
_OPTIONS = ("-shared", "--plugin-opt=emit-llvm", "--lto-O0", "--threads=1", "-o", "-")
# lld asks only that there is one.
_LAYOUT = "e"
_RESULT = "linked.bc"
_LINK_ERROR = re.compile(r"^.*error: linking module flags.*\n", re.MULTILINE)


class Lld(Driven):
    name = "lld"
    program = "LLD"

    def __init__(self, words: Sequence[str], limits: Limits, printer: Clang | None = None) -> None:
        super().__init__(words, limits)
        self._printer = printer

    @cached_property
    def triple(self) -> str:
        said = ((each, self.on_bare("llvm-link", [each]).stderr) for each in _TRIPLES)
        return next((each for each, stderr in said if not _NO_TARGET.search(stderr)), _TRIPLES[0])

    def lacks(self, invocation: Invocation) -> str | None:
        if invocation.program not in ("llvm-link", "opt"):
            return f"lld cannot stand in for {invocation.program}"
        if invocation.options:
            return "the route through lld runs no passes"
        return self.cannot_link(invocation.files) or self.refuses_targets(invocation)

    def restated(self, invocation: Invocation) -> Invocation:
        """lld verifies only what it has linked."""
        return super().restated(invocation._replace(program="llvm-link"))

    def command(self, invocation: Invocation) -> tuple[list[str], Files]:
        files = tuple(as_bitcode(each, _LAYOUT) for each in invocation.files)
        return [*self.words, *_OPTIONS, *(name for name, _ in files)], files

    def run(self, invocation: Invocation) -> Output:
        output = super().run(invocation)
        # lld goes on after an error, with a module that is half linked.
        if output.ending in ("error", "crash") and (first := _LINK_ERROR.search(output.stderr)):
            return Output("error", "", output.stderr[: first.end()])
        return output

    def replay(self, invocation: Invocation) -> tuple[Files, str]:
        files, command = super().replay(invocation)
        printing = [sys.executable, "-m", "iroracle_cli", "link", _RESULT]
        if self._printer:
            (_, text), *_ = self.restated(invocation).files
            printing = self._printer.command(Invocation("opt", ((_RESULT, text),)))[0]
        return files, f"{command} > {_RESULT} && {shlex.join(printing)}"
