"""The functions of the public API. Each imports what it needs, so that commands start quickly."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable

from iroracle import Source
from iroracle.dialect import DEFAULT_RELEASE, Dialect

StrPath = str | os.PathLike[str]


def read(files: StrPath | Iterable[StrPath], *, llvm: int = DEFAULT_RELEASE) -> list[Source]:
    """Every module in these files, as text for `iroracle.link` and `iroracle.verify`.

    A file is anything that the command line reads: text IR, bitcode, an object, an archive, a
    bundle, a folder or an `@response` file. Bitcode comes as release `llvm` would read it. Raises
    InputError if a file is missing or damaged, or if none holds a module. What is passed over, or
    not read as it was written, gives a warning.
    """
    from iroracle_builds.reading.modules import read_modules

    words, release = _words(files, "read"), Dialect(release=llvm).release
    notes: list[str] = []
    found = read_modules(words, notes.append, whole_for=release)
    sources = [Source(each.origin.name, each.text("verify", release)) for each in found]
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return sources


def _words(files: StrPath | Iterable[StrPath], function: str) -> list[str]:
    is_many = isinstance(files, Iterable) and not isinstance(files, str | bytes | Source)
    given: list[object] = list(files) if is_many and isinstance(files, Iterable) else [files]
    words = []
    for each in given:
        if not isinstance(each, str | os.PathLike):
            raise TypeError(
                f"{function} takes a path, as a str or a pathlib.Path, or a list of them, and not"
                f" {type(each).__name__}"
            )
        words.append(os.fsdecode(each))
        if "\n" in words[-1] and not os.path.lexists(words[-1]):
            raise ValueError(
                f"{function} takes paths; pass the text of a module to iroracle.verify or"
                " iroracle.link"
            )
    if not words:
        raise ValueError(f"{function} needs at least one path")
    return words
