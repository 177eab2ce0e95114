"""The compile commands to audit: one that was given, or a compilation database's."""

import json
import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from iroracle import InputError
from iroracle_builds.reading.words import split, text_of_file

DATABASE = "compile_commands.json"
# A cache would keep what it is asked, and hand on the rest.
_LAUNCHER = re.compile(r"(.*/)?(s?ccache|distcc|icecc|buildcache)")


class Compile(NamedTuple):
    words: tuple[str, ...]
    folder: Path
    file: str | None = None
    """The source, if a database named it."""

    def is_file(self, word: str) -> bool:
        return self.file is not None and absolute(word, self.folder) == self.file


def absolute(name: str, folder: Path) -> str:
    return os.path.abspath(folder / name)  # noqa: PTH100 - resolving would follow links


def shown(path: str) -> str:
    """Relative if it is below the current folder, so that two checkouts give the same names."""
    full = Path(path)
    return str(full.relative_to(Path.cwd())) if full.is_relative_to(Path.cwd()) else path


def commands_in(words: Sequence[str], globs: Sequence[str]) -> list[Compile]:
    """`words` are a command, perhaps as one string, or name a database. Raises InputError."""
    if len(words) == 1 and (os.path.lexists(words[0]) or " -" not in words[0]):
        return _read_database(Path(words[0]), globs)
    if globs:
        raise InputError(words[0], None, "a filter chooses among the files of a database")
    try:
        return [_one_command(split(words[0]) if len(words) == 1 else words, Path())]
    except ValueError as error:
        raise InputError("the compile command", None, str(error)) from None


def _one_command(words: Sequence[str], folder: Path, file: str | None = None) -> Compile:
    has_launcher = len(words) > 1 and _LAUNCHER.fullmatch(words[0]) and words[1][:1] != "-"
    return Compile(tuple(words[bool(has_launcher) :]), folder, file and absolute(file, folder))


def _read_database(path: Path, globs: Sequence[str]) -> list[Compile]:
    """The commands whose source matches one of `globs`, or all. Raises InputError."""
    path = path / DATABASE if path.is_dir() else path
    try:
        entries = json.loads(text_of_file(path))
    except json.JSONDecodeError as error:
        cause = f"not a compilation database ({error.msg}); a compile command goes after --"
        raise InputError(str(path), error.lineno, cause) from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(str(path), None, getattr(error, "strerror", None) or str(error)) from None
    if not isinstance(entries, list) or not entries:
        raise InputError(str(path), None, "not a compilation database: it lists no commands")
    commands = dict.fromkeys(_command(each, number, path) for number, each in enumerate(entries, 1))
    chosen = [each for each in commands if not globs or _matches(each.file or "", globs)]
    if not chosen:
        raise InputError(str(path), None, f"no source file matches {', '.join(globs)}")
    return chosen


def _command(entry: object, number: int, path: Path) -> Compile:
    cause = 'it needs "directory", "file", and "arguments" or "command"'
    try:
        match entry:
            case {"directory": str(folder), "file": str(file), "arguments": [*words]}:
                pass
            case {"directory": str(folder), "file": str(file), "command": str(line)}:
                words = [*split(line)]
            case _:
                raise ValueError(cause)
        if not words or not all(type(w) is str and "\0" not in w for w in (*words, folder, file)):
            raise ValueError("its command is not a list of words")
    except ValueError as error:
        raise InputError(str(path), None, f"entry {number}: {error}") from None
    return _one_command(words, path.parent / folder, file)


def _matches(file: str, globs: Sequence[str]) -> bool:
    """A glob may match any run of whole names in the path, so that a folder selects its files."""
    names = [os.path.normpath(each).strip("/") for each in globs]
    patterns = [f"*/{name}/*" for name in names] + [f"{absolute(g, Path())}/*" for g in globs]
    return any(fnmatchcase(f"{file}/", each) for each in patterns)
