"""Finds the loop pragmas in preprocessed text, where those from `_Pragma` are spelt out too."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from iroracle_builds.auditing.database import absolute
from iroracle_grammar.strings import from_bytes, to_bytes

Family = Literal[
    "distribute", "vectorize", "interleave", "predicate", "unroll-and-jam", "unroll", "pipeline"
]
"""What a pragma can ask for, in the order of the passes."""

_PRAGMA = re.compile(
    r"#[ \t]*pragma[ \t]+((?:clang[ \t]+loop|(?:GCC[ \t]+)?(?:no)?unroll(?:_and_jam)?"
    r"|omp[ \t]+(?!declare|ordered|end\b)(?:\w+[ \t]+)*?simd)\b.*)"
)
_ATTRIBUTE = re.compile(r"opencl_unroll_hint\b(?:\s*\([^()]*\))?")
_LINE_MARKER = re.compile(r'#(?:line)? (\d+) "(.*)"')
_OPTION = re.compile(r"(\w+)\s*\(")
_FAMILIES: dict[str, Family] = {
    "distribute": "distribute",
    "vectorize": "vectorize",
    "vectorize_width": "vectorize",
    "vectorize_predicate": "predicate",
    "interleave": "interleave",
    "interleave_count": "interleave",
    "unroll": "unroll",
    "unroll_count": "unroll",
    "pipeline": "pipeline",
    "pipeline_initiation_interval": "pipeline",
}


class Written(NamedTuple):
    text: str
    """Without `#pragma`."""
    line: int

    @property
    def is_openmp(self) -> bool:
        return self.text.startswith("omp")

    @property
    def families(self) -> frozenset[Family]:
        if self.text.startswith("clang"):
            return frozenset(filter(None, map(_FAMILIES.get, _OPTION.findall(self.text))))
        if self.is_openmp:
            return frozenset({"vectorize"})
        return frozenset({"unroll-and-jam" if "_and_jam" in self.text else "unroll"})


class Site(NamedTuple):
    """The pragmas before one loop."""

    file: str
    pragmas: tuple[Written, ...]
    loop_line: int
    next_line: int
    """Where the text goes on. A macro's use counts as one line, however many it takes."""
    offset: int
    line_end: int
    """The offset of `next_line`, which the sites on one line share."""

    @property
    def families(self) -> frozenset[Family]:
        return frozenset(family for each in self.pragmas for family in each.families)


class _Lines:
    """Follows the line markers, forwards only."""

    def __init__(self, text: str, folder: Path) -> None:
        self._text, self._folder = text, folder
        self._at, self._file, self._line = 0, "", 1

    def place(self, offset: int) -> tuple[str, int]:
        text, end = self._text, offset
        while (end := text.rfind("\n#", self._at, end)) >= 0:
            if marker := _LINE_MARKER.match(text, end + 1):
                self._at, self._line = marker.end(), int(marker[1]) - 1
                self._file = absolute(_unescaped(marker[2]), self._folder)
                break
        self._line += text.count("\n", self._at, offset)
        self._at = offset
        return self._file, self._line


def find_sites(preprocessed: str, folder: Path) -> list[Site]:
    text = f"\n{preprocessed}"
    lines, sites, end = _Lines(text, folder), [], 0
    for found in _hints(text):
        if found.start() < end:
            continue
        file, line = lines.place(found.start())
        if found.re is _ATTRIBUTE:
            attribute = Written(found[0], line)
            sites.append(Site(file, (attribute,), line, line + 2, *found.span()))
            continue
        pragmas, loop_line, after = [], 0, (sys.maxsize, len(text))
        for number, start, content in _lines_from(text, found.start(), line):
            if loop_line and number != loop_line:
                after = number, start
                break
            if not loop_line and (pragma := _PRAGMA.match(content)):
                pragmas.append(Written(" ".join(pragma[1].split()), number))
            elif not loop_line and not content.startswith("#"):
                loop_line, end = number, start
        if loop_line:
            sites.append(Site(file, tuple(pragmas), loop_line, after[0], found.start(), after[1]))
    return sites


def _hints(text: str) -> list[re.Match[str]]:
    def line_before(found: re.Match[str]) -> str:
        return text[text.rfind("\n", 0, found.start()) + 1 : found.start()].strip()

    pragmas = [each for each in _PRAGMA.finditer(text) if not line_before(each)]
    attributes = [each for each in _ATTRIBUTE.finditer(text) if line_before(each)[:1] != "#"]
    return sorted(pragmas + attributes, key=re.Match.start)


def _lines_from(text: str, at: int, number: int) -> Iterator[tuple[int, int, str]]:
    """Each line that is neither blank nor a marker, with its number and offset."""
    while (end := text.find("\n", at)) >= 0:
        content = text[at:end].strip()
        if marker := _LINE_MARKER.match(content):
            number = int(marker[1]) - 1
        elif content:
            yield number, at, content
        at, number = end + 1, number + 1


def _unescaped(name: str) -> str:
    return from_bytes(to_bytes(name).decode("unicode_escape").encode("latin-1"))
