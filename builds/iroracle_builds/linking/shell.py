"""Finds the link in what Make, Ninja, CMake or rustc printed."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from iroracle import InputError
from iroracle_builds.reading.words import split, text_of_file

_NAMED = r"(?:.*-)?(?:%s)(?:-[\d.]+)?(?:\.exe)?"
DRIVER = re.compile(_NAMED % r"(?:amd|arm)?clang(?:\+\+|-cl)?|g?cc|[cg]\+\+|flang(?:-new)?|icp?x")
LINKER = re.compile(_NAMED % r"ld(?:64)?(?:\.(?:lld|bfd|gold|mold))?|lld(?:-link)?|wasm-ld|mold")
_WINDOWS_PROGRAM = re.compile(r"lld-link|clang-cl")
_SEPARATORS = ("&&", "||", ";", "|", "&")
_PREFIX = re.compile(
    r"\[\d+/\d+\]|libtool:|link:|=|note:|\+|\$|exec|(.*/)?(time|nice|env|s?ccache|distcc)"
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_REDIRECTION = re.compile(r"\d?>>?(.*)")
_ABRIDGED = re.compile(r"<\d+ object files omitted>|<sysroot>")


class Command(NamedTuple):
    words: list[str]
    """The driver or linker comes first."""
    folder: Path
    environment: list[str]
    """As `NAME=VALUE`."""


def program_name(word: str) -> str:
    return re.split(r"[/\\]", word)[-1]


def find_command(words: Sequence[str]) -> Command | None:
    """None if these are just files. Raises InputError for a command that we cannot take."""
    found = list(_commands(words, Path(), can_open=True))
    if len(found) > 1:
        raise InputError(found[1].words[0], None, f"there are {len(found)} links; give just one")
    if found and _ABRIDGED.search(" ".join(found[0].words)):
        cause = "rustc has abridged this command; take it from -Csave-temps --print link-args"
        raise InputError(found[0].words[0], None, cause)
    has_options = any(each.startswith("-") and each != "-" for each in words)
    if not found and shutil.which(words[0]) and (has_options or not os.path.lexists(words[0])):
        cause = (
            "this is no compiler driver or linker that iroracle knows; give the link command"
            " itself, as `make V=1` or `ninja -v` prints it"
        )
        raise InputError(words[0], None, cause)
    return found[0] if found else None


def _commands(words: Sequence[str], folder: Path, *, can_open: bool) -> Iterator[Command]:
    if len(words) == 1 and re.search(r"\s", words[0]) and not os.path.lexists(words[0]):
        words = _split_lines(words[0])
    for segment in _segments(words):
        environment, (first, *rest) = _without_prefixes(segment)
        name = program_name(first)
        if first == "cd" and rest:
            folder /= rest[-1]
        elif name.removesuffix(".exe") in ("cmd", "sh", "bash") and len(rest) > 1:
            yield from _commands(rest[-1:], folder, can_open=can_open)
        elif "cmake_link_script" in rest[:-1]:
            yield from _in_file(rest[rest.index("cmake_link_script") + 1], folder)
        elif name.startswith("cmake") and "--" in rest:
            yield from _commands(rest[rest.index("--") + 1 :], folder, can_open=can_open)
        elif can_open and not rest and (first.startswith("@") or name == "link.txt"):
            yield from _in_file(first.removeprefix("@"), folder)
        elif _is_program(first, folder) and not (DRIVER.fullmatch(name) and "-c" in rest):
            yield Command([first, *rest], folder, environment)


def _is_program(word: str, folder: Path) -> bool:
    """A file or folder that merely has such a name is an input."""
    path, name = folder / word, program_name(word)
    is_input = os.path.isdir(path) or (os.path.isfile(path) and not os.access(path, os.X_OK))  # noqa: PTH112, PTH113
    return bool(DRIVER.fullmatch(name) or LINKER.fullmatch(name)) and not is_input


def _in_file(name: str, folder: Path) -> Iterator[Command]:
    """Whoever reads the file as a list of inputs reports what is wrong with it."""
    path, words = folder / name, []
    with suppress(OSError, ValueError, InputError):
        words = _split_lines(text_of_file(path))
    # CMake runs CMakeFiles/TARGET.dir/link.txt from the folder above CMakeFiles.
    is_from_cmake = path.name == "link.txt" and path.absolute().parent.parent.name == "CMakeFiles"
    start = Path(os.path.normpath(path / "../../..")) if is_from_cmake else folder
    return _commands(words, start, can_open=False)


def _split_lines(text: str) -> list[str]:
    words = []
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        try:
            words += [*split(line, is_windows=bool(_WINDOWS_PROGRAM.search(line))), ";"]
        except ValueError as error:
            # A message that was copied along with the command may have an apostrophe.
            if any(_is_program(each.strip('"'), Path()) for each in line.split()):
                raise InputError("the link command", None, str(error)) from None
    return words


def _segments(words: Sequence[str]) -> Iterator[list[str]]:
    segment: list[str] = []
    remaining = iter([*words, ";"])
    for word in remaining:
        if redirection := _REDIRECTION.fullmatch(word):
            if not redirection[1]:
                next(remaining)
        elif word not in _SEPARATORS and not (segment[:1] == ["cd"] and word.endswith(";")):
            segment.append(word)
        elif segment:
            yield segment if word in _SEPARATORS else [*segment, word[:-1]]
            segment = []


def _without_prefixes(segment: list[str]) -> tuple[list[str], list[str]]:
    """The variables that it sets, and the rest."""
    environment, at = [], 0
    while at < len(segment) - 1:
        if _ASSIGNMENT.match(segment[at]):
            environment.append(segment[at])
        elif segment[at] == "-u" and at + 2 < len(segment) and "env" in segment[:at]:
            at += 1
        elif not _PREFIX.fullmatch(segment[at]):
            break
        at += 1
    return environment, segment[at:]
