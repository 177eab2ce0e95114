"""From the words of a command line to files: folders and `@response` files are expanded."""

import os
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from iroracle_builds.reading.origin import Skipped, unreadable

_TAKE_AN_OPERAND = frozenset(
    "-o -m -z -e -h -u -T -L -l -soname -rpath -rpath-link -plugin -dynamic-linker -mllvm -arch"  # noqa: SIM905
    " -framework -target -Map --version-script --dynamic-list --script --sysroot".split()
)


class File(NamedTuple):
    path: str
    was_named: bool
    """It did not just turn up in a folder."""


def expand(words: Iterable[str], within: tuple[Path, ...] = ()) -> Iterator[File | Skipped]:
    for word in words:
        if word.startswith("@") and not os.path.lexists(word):
            yield from _response_file(word[1:], within)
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


def _response_file(name: str, within: tuple[Path, ...]) -> Iterator[File | Skipped]:
    """Its words are quoted as for a shell. They may be a linker's whole command line."""
    try:
        path = Path(name).resolve()
        if path in within:
            raise ValueError("it includes itself")
        words = shlex.split(Path(name).read_text("utf-8-sig", "surrogateescape"))
        if any("\0" in word for word in words):
            raise ValueError("it is binary, or UTF-16 rather than UTF-8")
    except (OSError, ValueError, RuntimeError) as error:
        yield unreadable(f"@{name}", error)
        return
    joined = list(_joined(iter(words)))
    folders = [word[2:].strip() for word in joined if word.startswith("-L")]
    options = []
    for word in joined:
        if word.startswith("-l"):
            yield _library(word[2:].strip(), folders)
        elif word.startswith("-"):
            options.append(word)
        else:
            yield from expand([word], (*within, path))
    if options:
        yield Skipped(f"@{name}", f"its options are ignored: {' '.join(options)}")


def _joined(words: Iterator[str]) -> Iterator[str]:
    for word in words:
        yield f"{word} {next(words, '')}" if word in _TAKE_AN_OPERAND else word


def _library(name: str, folders: list[str]) -> File | Skipped:
    names = [name[1:]] if name.startswith(":") else [f"lib{name}.so", f"lib{name}.a"]
    for path in (str(Path(folder, each)) for folder in folders for each in names):
        if os.path.isfile(path):  # noqa: PTH113 - it never raises
            return File(path, was_named=False)
    return Skipped(f"-l{name}", "a library that is in none of the -L folders")
