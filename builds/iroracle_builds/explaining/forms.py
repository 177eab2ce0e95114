"""Tells the three forms of `explain` apart: files, files for a linker, and a link command."""

from collections.abc import Sequence
from pathlib import Path

from iroracle_builds.explaining.diagnosis import Question
from iroracle_builds.explaining.explanation import Explanation
from iroracle_builds.explaining.for_files import explain_files
from iroracle_builds.explaining.keys import speaking_of

LINKERS = ("lld", "ld.lld", "lld-link", "wasm-ld", "ld64.lld")


def explain_words(
    words: Sequence[str],
    question: Question,
    *,
    may_be_command: bool,
    linker: str | None = None,
    release: int | None = None,
) -> Explanation:
    """`release` stands in for the linker's own. Raises InputError."""
    with speaking_of(question.dialect):
        return _explain(words, question, may_be_command, linker, release)


def _explain(
    words: Sequence[str],
    question: Question,
    may_be_command: bool,
    linker: str | None,
    release: int | None,
) -> Explanation:
    if not (may_be_command or linker):
        return explain_files(words, question)
    # Imported late, so that the plain form starts quickly.
    from iroracle_builds.explaining.for_linker import explain_link
    from iroracle_builds.linking import driver, shell

    if command := shell.find_command(words):
        call = driver.linker_call(command, needs_version=release is None)
    elif linker:
        command, flavor = shell.Command([], Path(), []), driver.flavor_of(linker)
        call = driver.LinkerCall(driver.Linker(flavor), driver.expanded(words, command, flavor))
    else:
        return explain_files(words, question)
    chosen = call.linker._replace(release=release or call.linker.release)
    return explain_link(call._replace(linker=chosen), command.folder, question)
