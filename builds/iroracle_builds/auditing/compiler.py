"""Runs the stages of a user's compile, with every output in a scratch folder.

The driver is asked only for its `-cc1` commands. Those name each file that a compile writes in
one way, however the user's command, a response file or a configuration file asked for it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from iroracle.dialect import DEFAULT_RELEASE, RELEASES
from iroracle_builds.auditing.database import Compile
from iroracle_builds.reading.words import split, with_response_files
from iroracle_grammar.strings import from_bytes
from iroracle_toolchains.process import Child
from iroracle_toolchains.programs import execute, in_folder
from iroracle_toolchains.toolchain import Limits, Output, failure

_VERSION = re.compile(r"^.*\bclang version (\d+).*", re.MULTILINE)
_DRIVER_ERROR = re.compile(r"^\S+: (?:fatal )?error: ", re.MULTILINE)
_ERROR = re.compile(r"^.*: (?:fatal )?error: ", re.MULTILINE)
_LTO = re.compile(r"[-/](?:flto(?:=.*)?|foffload-lto(?:=.*)?|ffat-lto-objects)")
_NEEDS_LTO = re.compile(r"-f(?:whole-program-vtables|virtual-function-elimination|sanitize=cfi.*)")
_SPLITS_THE_COMPILE = re.compile(r"--?save-temps(?:=.*)?|-fembed-bitcode.*|-no-integrated-cpp")
_DRIVER_OUTPUTS = frozenset({"-o", "-MF", "-MT", "-MQ", "-MJ", "-gen-cdb-fragment-path"})
_COMPILING = frozenset({"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc", "-fsyntax-only"})
_NO_LOOPS = ("ir", "assembler", "assembler-with-cpp")
_DROPPED_WITH_VALUE = frozenset(
    """-o -dependency-file -dependency-dot -MT -header-include-file -module-dependency-dir
    -serialize-diagnostic-file -diagnostic-log-file -opt-record-file -opt-record-passes
    -opt-record-format -split-dwarf-file -split-dwarf-output -stack-usage-file -index-store-path
    -fdebug-compilation-dir -fcuda-include-gpubinary""".split()  # noqa: SIM905
)
_DROPPED = re.compile(
    r"-(?:ftime-trace|stats-file|fmodule-output|fthin-link-bitcode|debug-info-kind|flto"
    r"|f(?:debug|file)-prefix-map|fdebug-compilation-dir|fembed-offload-object"
    r"|fdiagnostics-hotness-threshold)(?:=.*)?"
    r"|-(?:gno-column-info|fcolor-diagnostics|debug-info-macro|flto-unit|-show-includes|H|v|P|MP)"
)
_REDIRECTED = ("-coverage-notes-file", "-fmodules-cache-path")
_ALREADY_IN_THE_IR = ("-mlink-builtin-bitcode", "-mlink-bitcode-file")
# The reason why a forced transformation failed is a remark without a pass.
_REMARKS = "^$|^loop-(vectorize|unroll|unroll-and-jam|distribute|delete|idiom)$"


class CompileError(Exception):
    """With the compiler's own words."""


class Job(NamedTuple):
    """A `-cc1` command without its action, input and outputs."""

    words: tuple[str, ...]
    language: str
    source: str
    folder: Path
    version: str
    release: int
    """The nearest one that the oracle has rules for."""
    had_lto: bool

    @property
    def is_optimising(self) -> bool:
        levels = [each for each in self.words if re.fullmatch(r"-O(\d*|[szg]|fast)", each)]
        is_disabled = not {"-disable-llvm-passes", "-disable-llvm-optzns"}.isdisjoint(self.words)
        return levels[-1:] not in ([], ["-O0"]) and not is_disabled

    def has_option(self, name: str) -> bool:
        """One of LLVM's own, given with -mllvm."""
        return any(re.fullmatch(rf"--?{name}(=(1|true))?", each) for each in self.words)


class Compiler:
    """Runs the user's programs, each within a time limit. Threads may share it."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._running: set[Child] = set()
        self._is_stopped = False
        # The files of a project mostly share their options, so the driver is seldom asked.
        self._asked: dict[tuple[object, ...], list[Job]] = {}

    def stop(self) -> None:
        self._is_stopped = True
        for child in list(self._running):
            child.kill()

    def jobs(self, command: Compile) -> list[Job]:
        """None is needed for assembly. Raises CompileError or InputError."""
        if not command.folder.is_dir():
            raise CompileError(f"its directory {command.folder} does not exist")
        given = list(with_response_files(command.words, command.folder))
        words = tuple(_for_the_driver(given))
        source = next((each for each in words if command.is_file(each)), None)
        options = tuple(each for each in words if each != source)
        key = (command.folder, options, source and Path(source).suffix, _has_lto(given))
        if source and (known := self._asked.get(key)):
            return [job._replace(source=source) for job in known]
        jobs = self._ask_driver(words, command.folder, had_lto=_has_lto(given))
        if all(job.source == source for job in jobs):
            if len(self._asked) > 100:
                self._asked.clear()
            self._asked[key] = jobs
        return jobs

    def _ask_driver(self, words: Sequence[str], folder: Path, *, had_lto: bool) -> list[Job]:
        end = words.index("--") if "--" in words else len(words)
        asking = ["-###", "-Wno-unused-command-line-argument"]
        output = self.run([*words[:end], *asking, *words[end:]], folder)
        lines = [each for each in output.stderr.splitlines() if '"-cc1"' in each]
        version = _VERSION.search(output.stderr)
        if output.ending in ("unstarted", "timeout"):
            raise CompileError(f"{words[0]} {failure(output)}")
        if not version and not lines and not re.search(r"clang\S*: error", output.stderr):
            raise CompileError(
                f"{words[0]} is not clang, and only clang's loop pragmas can be audited;"
                " configure the build with CC=clang CXX=clang++"
            )
        if error := _DRIVER_ERROR.search(output.stderr):
            said = output.stderr[error.start() :].partition('\n "')[0].partition("\n (in-")[0]
            raise CompileError(_VERSION.split(said)[0].strip())
        name, release = (version[0], int(version[1])) if version else (words[0], DEFAULT_RELEASE)
        release = min(max(release, RELEASES[0]), RELEASES[-1])
        return [
            Job(tuple(_options(job[:-3])), job[-2], job[-1], folder, name, release, had_lto)
            for job in map(split, lines)
            if job[-3] == "-x" and job[-2] not in _NO_LOOPS and _COMPILING.intersection(job)
        ]

    def run(self, words: Sequence[str], folder: Path, stderr: Path | None = None) -> Output:
        if self._is_stopped:
            raise CompileError("interrupted")
        return execute(in_folder(folder, words, stderr), (), Limits(self.seconds, 0), self._running)


class Stages:
    """The steps of one job. Each raises CompileError."""

    def __init__(self, compiler: Compiler, job: Job, scratch: Path) -> None:
        self.job = job
        self._compiler, self._scratch = compiler, scratch
        self._words = list(_redirected(job.words, scratch))
        self._input = scratch / "input.ll"

    def preprocessed(self) -> str:
        """With the definitions of macros."""
        return self._output([*self._words, "-E", "-dD", "-w", *self._source])

    def before_passes(self) -> str:
        options = ["-emit-llvm", "-disable-llvm-passes", "-debug-info-kind=line-tables-only"]
        # The order of uses steers some passes, and text loses it unless asked to keep it.
        return self._output([*self._words, *options, "-emit-llvm-uselists", *self._source])

    def optimised(self, module: bytes) -> tuple[str, str]:
        """The final IR and the remarks, as YAML. The later steps work on this module too."""
        self._input.write_bytes(module)
        record = self._scratch / "remarks.yaml"
        options = ["-opt-record-file", str(record), "-opt-record-passes", _REMARKS]
        return self._output(self._on_input(*options)), from_bytes(record.read_bytes())

    def after(self, passes: int) -> str:
        """The IR once that many passes have run."""
        return self._output(self._limited(passes), Path("/dev/null"))

    def log_of_passes(self) -> Iterator[str]:
        log = self._scratch / "passes.log"
        self._output(self._limited(2**31 - 2), log)
        with log.open("rb") as lines:
            yield from map(from_bytes, lines)

    @property
    def _source(self) -> list[str]:
        return ["-x", self.job.language, self.job.source]

    def _limited(self, passes: int) -> list[str]:
        return self._on_input("-mllvm", f"-opt-bisect-limit={passes}")

    def _on_input(self, *options: str) -> list[str]:
        kept = _without(self._words, frozenset(_ALREADY_IN_THE_IR))
        words = [each for each in kept if each != "-discard-value-names"]
        return [*words, "-emit-llvm", "-w", *options, "-x", "ir", str(self._input)]

    def _output(self, words: list[str], stderr: Path | None = None) -> str:
        path = self._scratch / "output"
        output = self._compiler.run([*words, "-o", str(path)], self.job.folder, stderr)
        if output.ending == "timeout":
            raise CompileError(
                f"the compile took more than {self._compiler.seconds:g} s; raise --timeout, or look"
                " for a pragma that fully unrolls a very long loop"
            )
        if output.ending != "ok":
            # Only so much is quoted, and warnings must not take the place of the error.
            error = _ERROR.search(output.stderr)
            said = output.stderr[error.start() if error else 0 :]
            raise CompileError(f"the compile {failure(output._replace(stderr=said))}")
        return from_bytes(path.read_bytes())


def _has_lto(words: Sequence[str]) -> bool:
    chosen = [each for each in words if _LTO.fullmatch(each) or each == "-fno-lto"]
    return chosen[-1:] not in ([], ["-fno-lto"])


def _for_the_driver(words: Sequence[str]) -> Iterator[str]:
    dropped = (_LTO, _NEEDS_LTO, _SPLITS_THE_COMPILE)
    kept = _without(words, _DRIVER_OUTPUTS)
    return (each for each in kept if not any(pattern.fullmatch(each) for pattern in dropped))


def _options(words: Sequence[str]) -> Iterator[str]:
    kept = _without(words, _DROPPED_WITH_VALUE)
    return (each for each in kept if each not in _COMPILING and not _DROPPED.fullmatch(each))


def _without(words: Sequence[str], with_value: frozenset[str]) -> Iterator[str]:
    remaining = iter(words)
    for word in remaining:
        if word in with_value:
            next(remaining, None)
        else:
            yield word


def _redirected(words: Sequence[str], scratch: Path) -> Iterator[str]:
    """Without these options, clang would choose a place in the user's tree."""
    for before, word in zip(["", *words], words, strict=False):
        option, equals, _ = word.partition("=")
        if before in _REDIRECTED:
            yield str(scratch / before)
        else:
            yield f"{option}={scratch / option}" if equals and option in _REDIRECTED else word
