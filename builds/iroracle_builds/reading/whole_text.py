"""Takes back what the embedded LLVM upgraded as it printed a whole module, where a rule looks."""

import re
from collections.abc import Collection

from iroracle.flags.bitcode import Outline
from iroracle.rule import Command
from iroracle_builds.reading.errors import Damaged

_RESTATED = re.compile(r"^(target (triple|datalayout)|!llvm\.module\.flags) = .*", re.MULTILINE)
_FLAG_LIST = re.compile(r"^!llvm\.module\.flags = !\{(.*)\}$", re.MULTILINE)
_CALL_WITH_ELEMENTTYPE = re.compile(r"^  .* elementtype\(.*", re.MULTILINE)
_TOKEN = re.compile(r'"[^"]*"| elementtype\(|[(\[{<)\]}>,]')
_ADDS_ELEMENTTYPE_SINCE = {"@llvm.preserve.": 13, " asm ": 14, "@llvm.": 15}


def with_flags_as_written(text: str, outline: Outline, command: Command, release: int) -> str:
    """LLVM's text stands in only for the flags that the outline could not spell."""
    listed = _FLAG_LIST.search(text)
    theirs = listed[1].split(", ") if listed else []
    if "" in outline.flags[len(theirs) :]:
        raise Damaged("LLVM finds fewer flags in it than there are")
    flags = tuple(ours or theirs[position] for position, ours in enumerate(outline.flags))
    stated = outline._replace(flags=flags).targets_and_flags(command, release)
    # LLVM takes the targets only at the start, and `apply` hands this text on to it.
    layout, triple, rest = stated.split("\n", 2)
    # The rules must see debug info that LLVM dropped for its version.
    was_stripped = "llvm.dbg.cu" in outline.names and "\n!llvm.dbg.cu = " not in text
    marker = ["!llvm.dbg.cu = !{}"] * was_stripped
    return "\n".join([layout, triple, _RESTATED.sub("", text), *marker, rest])


def without_added_elementtypes(text: str, written_on: Collection[int], release: int) -> str:
    """A reader adds `elementtype` to the calls that need it in its own release.

    `written_on` holds the position of each argument that has it in some call as written.
    """

    def restored(call: re.Match[str]) -> str:
        since = (first for mark, first in _ADDS_ELEMENTTYPE_SINCE.items() if mark in call[0])
        return call[0] if release >= next(since, 0) else _stripped(call[0], written_on)

    if release >= max(_ADDS_ELEMENTTYPE_SINCE.values()):
        return text
    return _CALL_WITH_ELEMENTTYPE.sub(restored, text)


def _stripped(call: str, kept: Collection[int]) -> str:
    pieces, copied, depth, position, start = [], 0, 0, 0, None
    for token in _TOKEN.finditer(call):
        if token[0] == ",":
            position += depth == 1
        elif token[0][-1] in "([{<":
            depth += 1
            position *= depth > 1
            if depth == 2 and token[0] == " elementtype(" and position not in kept:
                start = token.start()
        elif token[0] in ")]}>":
            depth -= 1
            if depth == 1 and start is not None:
                pieces.append(call[copied:start])
                copied, start = token.end(), None
    return "".join([*pieces, call[copied:]])
