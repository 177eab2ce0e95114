"""The functions of the public API. Each imports what it needs, so that commands start quickly."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

from iroracle import InputError, Source
from iroracle.arguments import dialect_of
from iroracle.dialect import DEFAULT_RELEASE, Dialect

if TYPE_CHECKING:
    from iroracle.extend import Extension
    from iroracle_builds.auditing.findings import Audit
    from iroracle_builds.explaining.explanation import Explanation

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
    if any("\n" in each and not os.path.lexists(each) for each in words):
        raise ValueError("read takes paths; pass the text of a module to iroracle.verify or link")
    notes: list[str] = []
    found = read_modules(words, notes.append, whole_for=release)
    sources = [Source(each.origin.name, each.text("verify", release)) for each in found]
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return sources


def read_extension(file: StrPath) -> Extension:
    """Run this Python file as an extension, for the `extensions` of `link`, `verify` and `explain`.

    Raises InputError, with the line, if it does not run or declares something wrong.
    """
    import tokenize

    from iroracle.extend import load

    name = os.fsdecode(file)
    try:
        with tokenize.open(name) as stream:
            text = stream.read()
    except (OSError, SyntaxError, UnicodeDecodeError) as error:
        cause = getattr(error, "strerror", None) or "it is not Python in UTF-8"
        raise InputError(name, None, cause) from None
    return load(text, name)


def explain(
    link: StrPath | Iterable[StrPath],
    *,
    linker: str | None = None,
    llvm: int | None = None,
    proposals: Iterable[str] = (),
    strict: bool = False,
    require: Iterable[str] = (),
    deep: bool | None = None,
    extensions: Iterable[Extension] = (),
) -> Explanation:
    """Say why a link fails or loses a flag, as the command `explain` does.

    `link` is a link command, as one string or a list of words, or else the files of a link. Files
    are linked as `linker`, such as "lld", would link them, or without it as llvm-link would. `llvm`
    is the linker's release; by default the command's own linker is asked, and otherwise it is 22.

    The result has `verdict`, `outcome`, `status` and `as_json()`, and prints as the command's text.
    A missing or damaged input is reported there. Raises InputError if the command cannot be read,
    or if its driver or linker cannot be asked.
    """
    from iroracle_builds.explaining.diagnosis import Question
    from iroracle_builds.explaining.forms import LINKERS, explain_words

    if linker not in (None, *LINKERS):
        raise ValueError(f"unknown linker {linker!r}: choose from {', '.join(LINKERS)}")
    words = _words(link, "explain")
    dialect = dialect_of(llvm or DEFAULT_RELEASE, proposals, strict, extensions)
    question = Question(dialect, _many(require), deep=deep)
    return explain_words(words, question, may_be_command=True, linker=linker, release=llvm)


def audit(
    build: StrPath | Iterable[StrPath],
    *,
    filter: Iterable[str] = (),
    jobs: int | None = None,
    timeout: float | None = None,
) -> Audit:
    """Say what clang did with each loop pragma, as the command `audit` does.

    `build` is a compilation database or its folder, or a compile command as one string or a list of
    words. It runs those commands. The options are the command's; `timeout` is in seconds.

    The result has `pragmas`, `failures`, `outcome` and `as_json()`. A compile that fails is among
    the failures. Raises InputError if the database or the command cannot be read.
    """
    from iroracle_builds.auditing.database import commands_in
    from iroracle_builds.auditing.project import SECONDS, audit_commands

    if not all(each is None or each > 0 for each in (jobs, timeout)):
        raise ValueError("jobs and timeout must be above 0")
    commands = commands_in(_words(build, "audit"), _many(filter))
    return audit_commands(commands, jobs=jobs, seconds=timeout or SECONDS)


def _many(texts: Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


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
    if not words:
        raise ValueError(f"{function} needs at least one path")
    return words
