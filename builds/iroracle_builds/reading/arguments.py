"""From the words of a command line to files: folders and `@response` files are expanded."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from iroracle import InputError
from iroracle_builds.linking.options import gnu_options
from iroracle_builds.reading.origin import Skipped, unreadable
from iroracle_builds.reading.words import with_response_files

_OPERANDS_OF_DRIVERS = ("-arch", "-framework", "-target")


class File(NamedTuple):
    path: str
    was_named: bool
    """It did not just turn up in a folder."""


def expand(words: Iterable[str]) -> Iterator[File | Skipped]:
    for word in words:
        if word.startswith("@") and not os.path.lexists(word):
            yield from _response_file(word)
        elif word != "-" and os.path.isdir(word):  # noqa: PTH112 - Path("") is a folder
            yield from _folder(word)
        else:
            yield File(word, was_named=True)


def _folder(folder: str) -> Iterator[File | Skipped]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield unreadable(folder, error)
        return
    if not entries:
        yield Skipped(folder, "an empty folder")
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _folder(entry.path)
        elif os.path.isfile(entry.path):  # noqa: PTH113 - it never raises
            yield File(entry.path, was_named=False)
        else:
            yield Skipped(entry.path, "not a regular file")


def _response_file(word: str) -> Iterator[File | Skipped]:
    """Its words may be a linker's whole command line."""
    try:
        words = list(with_response_files([word], Path()))
    except InputError as error:
        yield Skipped(error.file, error.cause, is_fault=True)
        return
    options = list(gnu_options(_joined(iter(words))))
    folders = [each.value for each in options if each.name in ("L", "library-path")]
    ignored = []
    for name, value, text, _ in options:
        if name in ("l", "library"):
            yield _library(value, folders)
        elif name:
            ignored.append(text)
        else:
            yield from expand([value])
    if ignored:
        yield Skipped(word, f"its options are ignored: {' '.join(ignored)}")


def _joined(words: Iterator[str]) -> Iterator[str]:
    for word in words:
        yield f"{word} {next(words, '')}" if word in _OPERANDS_OF_DRIVERS else word


def _library(name: str, folders: list[str]) -> File | Skipped:
    names = [name[1:]] if name.startswith(":") else [f"lib{name}.so", f"lib{name}.a"]
    for path in (str(Path(folder, each)) for folder in folders for each in names):
        if os.path.isfile(path):  # noqa: PTH113 - it never raises
            return File(path, was_named=False)
    return Skipped(f"-l{name}", "a library that is in none of the -L folders")
