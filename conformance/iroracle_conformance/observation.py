"""What a real tool did with a case, and the checks that it did anything at all."""

import re
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from iroracle import InputError
from iroracle_grammar.strings import to_bytes
from iroracle_toolchains.toolchain import Invocation, Output

S = TypeVar("S")
_HEADER = re.compile(r'^source_filename = ".*"$', re.MULTILINE)
_ENTITY = re.compile(r"^(?:[!@%]|target |define |declare )", re.MULTILINE)
_DEFINED = re.compile(r"define (?<![^\n]define )(?!available_externally)([^@\n]*)@([\w.$]+)\(")
_CALLABLE = re.compile(r"@([\w.$]+)\(")
_DISCARDABLE = re.compile("internal|private|linkonce")
_DUMP = re.compile(r"^(?:; )?\*\*\* IR Dump After (.*?)(?: on .*| \(.*)? \*\*\*.*\n", re.MULTILINE)
_BITCODE = b"BC\xc0\xde"
_WRAPPER_BYTES = 20
_STRING_TABLE = 23


class Unusable(Exception):
    """A tool says that it succeeded, but what it printed is not the result of its job."""


class Observation(NamedTuple, Generic[S]):
    output: Output
    """Its ending and its diagnostics. If several programs ran, this is the one that decided."""
    invocations: Sequence[Invocation]
    facts: S | None = None
    """The area's reading of the result. None if there is no result."""
    unusable: str = ""
    """Why there are no facts although the tool succeeded."""


def observed(invocation: Invocation, output: Output, read: Callable[[str], S]) -> Observation[S]:
    """For a tool that prints a module. `read` makes facts of its text."""
    if output.ending != "ok":
        return Observation(output, (invocation,))
    try:
        _check_module(invocation, output.stdout)
        return Observation(output, (invocation,), read(output.stdout))
    except InputError as error:
        return Observation(output, (invocation,), unusable=f"cannot read {error}")
    except Unusable as fault:
        return Observation(output, (invocation,), unusable=str(fault))


def compiled(invocation: Invocation, output: Output, facts: S) -> Observation[S]:
    """For llvm-as and llc, whose output we can only check to be whole."""
    if output.ending != "ok":
        return Observation(output, (invocation,))
    is_bitcode = invocation.program == "llvm-as"
    names = _string_table(output.stdout) if is_bitcode else _labels(output.stdout)
    if names is None or any(each not in names for each, _ in _functions(invocation)):
        what = "whole bitcode" if is_bitcode else "assembly"
        why = f"{invocation.program} printed no {what} of its input"
        return Observation(output, (invocation,), unusable=why)
    return Observation(output, (invocation,), facts)


def dumps_in(stderr: str) -> list[tuple[str, str]]:
    """What opt printed between passes: each pass as it names it, and the IR that it left."""
    parts = _DUMP.split(stderr)
    return list(zip(parts[1::2], parts[2::2], strict=True))


def _check_module(invocation: Invocation, printed: str) -> None:
    if not _HEADER.search(printed):
        if not _ENTITY.search(printed):
            raise Unusable("it succeeded, but printed no module")
        if any(text.strip() and text.strip() in printed for _, text in invocation.files):
            raise Unusable("it only printed its input back")
    given = _functions(invocation)
    left = set(_CALLABLE.findall(printed)) if given else ()
    for name, prefix in given:
        if name not in left and not _DISCARDABLE.search(prefix):
            raise Unusable(f"its output lacks the function @{name}")


def _functions(invocation: Invocation) -> list[tuple[str, str]]:
    """Each that is defined, with the words before its name. A mere number may become another."""
    found = (each for _, text in invocation.files for each in _DEFINED.findall(text))
    return [(name, prefix) for prefix, name in found if not name.isdecimal()]


def _string_table(printed: str) -> str | None:
    """It is the last block of whole bitcode, and holds the names of the symbols."""
    raw = to_bytes(printed)
    start = raw.find(_BITCODE, 0, _WRAPPER_BYTES + len(_BITCODE))
    at = start + len(_BITCODE)
    while start >= 0 and at < len(raw):
        # A block starts with a word that has its id, and a word with its length in words.
        end = at + 8 + 4 * int.from_bytes(raw[at + 4 : at + 8], "little")
        if raw[at] == _STRING_TABLE << 2 | 1 and end <= len(raw):
            return raw[at:end].decode("latin-1")
        at = end
    return None


def _labels(printed: str) -> str | None:
    """Whole assembly has each function between two comments that name it."""
    begun = re.findall(r"-- Begin function (.*)", printed)
    is_whole = len(begun) == printed.count("-- End function") and printed.endswith("\n")
    return " ".join(begun) if is_whole and re.search(r"^\s*\.\w+", printed, re.MULTILINE) else None
