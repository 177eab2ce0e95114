"""Asks a driver for the linker's command line, and the linker for its version."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from iroracle import InputError
from iroracle_builds.linking.shell import LINKER, Command, program_name
from iroracle_builds.reading.origin import Skipped
from iroracle_builds.reading.words import split, with_response_files
from iroracle_toolchains.programs import execute, in_folder
from iroracle_toolchains.toolchain import Limits, Output

Flavor = Literal["ld.lld", "lld-link", "wasm-ld", "ld64.lld"]
FLAVORS: dict[str, Flavor] = {
    "gnu": "ld.lld",
    "link": "lld-link",
    "wasm": "wasm-ld",
    "darwin": "ld64.lld",
}
_VERSION = re.compile(r"\bLLD (\d+)")
_MISSING = re.compile(r"error: no such file or directory: '(.*?)'(?:;|$)", re.MULTILINE)
_ERROR = re.compile(r"^\S+: ((?:fatal )?error: .*)", re.MULTILINE)
_NO_SUCH_FILE = "No such file or directory"
_LONGEST_COMMAND = 100_000


class Linker(NamedTuple):
    flavor: Flavor
    release: int | None = None
    program: str | None = None
    other: str | None = None
    """What it calls itself, if it is not lld."""


class LinkerCall(NamedTuple):
    linker: Linker
    arguments: list[str]
    """With response files expanded."""
    missing: tuple[Skipped, ...] = ()
    """Inputs that the driver left out of them."""
    compiled: dict[str, str] = {}  # noqa: RUF012 - it is never changed
    """Each object that the command has yet to make, and its source."""


def flavor_of(program: str) -> Flavor:
    name = program_name(program)
    marks: dict[str, Flavor] = {"lld-link": "lld-link", "wasm-ld": "wasm-ld", "ld64": "ld64.lld"}
    return next((flavor for mark, flavor in marks.items() if mark in name), "ld.lld")


def linker_call(command: Command, *, needs_version: bool) -> LinkerCall:
    """Raises InputError if a program cannot be asked, or a response file cannot be read."""
    is_direct = LINKER.fullmatch(program_name(command.words[0]))
    call = LinkerCall(Linker("ld.lld"), command.words) if is_direct else _through_driver(command)
    program, *arguments = call.arguments
    chosen = arguments[:2] if arguments[:1] == ["-flavor"] else []
    flavor = FLAVORS.get(chosen[-1], "ld.lld") if chosen else flavor_of(program)
    output = _ask(command, [program, *chosen, "--version"])
    version, other = _VERSION.search(output.stdout), None
    if not version and output.ending == "ok":
        other = output.stdout.strip().partition("\n")[0] or program
    elif not version and needs_version:
        cause = f"it does not say its version ({_cause(output)}); --llvm N assumes one"
        raise InputError(program, None, cause)
    linker = Linker(flavor, int(version[1]) if version else None, program, other)
    return call._replace(
        linker=linker, arguments=expanded(arguments[len(chosen) :], command, flavor)
    )


def expanded(arguments: Sequence[str], command: Command, flavor: Flavor) -> list[str]:
    is_windows = flavor == "lld-link" or "--rsp-quoting=windows" in arguments
    return list(with_response_files(arguments, command.folder, is_windows=is_windows))


def _through_driver(command: Command) -> LinkerCall:
    driver, *given = command.words
    # gcc would pass a response file on as a temporary one, and remove it before we could look.
    words = expanded(given, command, "lld-link" if "clang-cl" in driver else "ld.lld")
    is_too_long = sum(map(len, words)) > _LONGEST_COMMAND and "clang" in program_name(driver)
    output = _ask(command, [driver, "-###", *(given if is_too_long else words)])
    jobs = [_job(line) for line in output.stderr.splitlines() if re.match(r' ["/\w]', line)]
    links = [job for job in jobs if _is_link(job)]
    if not links and any(each.startswith(("--ld-path=", "-fuse-ld=/")) for each in words):
        links = [job for job in jobs[-1:] if "-cc1" not in job]
    absent = _MISSING.findall(output.stderr)
    errors = [each for each in _ERROR.findall(output.stderr) if not _MISSING.search(each)]
    if absent and not links:
        raise InputError(absent[0], None, _NO_SUCH_FILE)
    if errors or (output.ending != "ok" and not absent):
        raise InputError(driver, None, f"-### fails: {errors[0] if errors else _cause(output)}")
    if not links:
        raise InputError(driver, None, "this command runs no linker that iroracle knows")
    program, *arguments = links[-1]
    if program_name(program) == "collect2":
        program = _behind_collect2(command, words, arguments)
        arguments = [each for each in arguments if not each.startswith("-fuse-ld=")]
    missing = tuple(Skipped(each, _NO_SUCH_FILE, is_fault=True) for each in absent)
    made = {job[job.index("-o") + 1]: job for job in jobs if job not in links and "-o" in job[:-1]}
    compiled = {path: _source(job) for path, job in made.items() if path in arguments}
    return LinkerCall(Linker("ld.lld"), [program, *arguments], missing, compiled)


def _job(line: str) -> list[str]:
    try:
        return split(line)
    except ValueError:
        return [""]


def _is_link(job: list[str]) -> bool:
    name = program_name(job[0])
    return name == "collect2" or bool(LINKER.fullmatch(name))


def _source(job: list[str]) -> str:
    is_clang = "-main-file-name" in job[:-1]
    return job[job.index("-main-file-name") + 1] if is_clang else "a source file"


def _behind_collect2(command: Command, words: list[str], arguments: list[str]) -> str:
    chosen = [each.partition("=")[2] for each in arguments if each.startswith("-fuse-ld=")]
    folders = [w for b, w in zip(["", *words], words, strict=False) if w[:2] == "-B" or b == "-B"]
    name = ".".join(["ld", *chosen[-1:]])
    asked = _ask(command, [command.words[0], *folders, f"-print-prog-name={name}"])
    return asked.stdout.strip() or name


def _ask(command: Command, words: list[str]) -> Output:
    folder = Path(os.path.abspath(command.folder))  # noqa: PTH100
    asking = in_folder(folder, [*command.environment, "LC_ALL=C", *words])
    return execute(asking, (), Limits(memory_mib=0))


def _cause(output: Output) -> str:
    return output.stderr.strip().rpartition("\n")[2].removeprefix("env: ")[:200] or output.ending
