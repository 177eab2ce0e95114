"""Reads back what opt made of a nest: its loops, its remarks and its warnings."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from iroracle import InputError
from iroracle.dialect import DEFAULT_RELEASE
from iroracle.loops.examples import FIRST_MARKER, HEADERS
from iroracle.loops.model import Part
from iroracle.loops.nests import LoopModule, WrittenLoop
from iroracle.loops.pipeline_rules import PARTICIPLES
from iroracle_grammar.module import Module

_MARKER = re.compile(
    rf"= xor (?:<(?:vscale x )?(\d+) x i32>|i32) [^\n]*?[ (]{FIRST_MARKER // 100}(\d)(\d)\b"
)
_CONDITION = re.compile(r"br i1 (%[\w.]+)")
_WARNING = re.compile(r"warning: .*?loop not ([-\w]+)")
_WARNED = {participle: name for name, participle in PARTICIPLES.items()} | {
    "interleaved": "vectorize"
}
_REMARKS = {
    "unroll": "(?:completely )?unrolled loop",
    "unroll-and-jam": "(?:completely )?unroll and jammed loop",
    "vectorize": "(?:vectorized|interleaved) loop",
    "distribute": "distributed loop",
    "interchange": "Loop interchanged",
    "licm-versioning": " ?Versioned loop",
}
_REMARK = re.compile(rf"remark: \S+ (?:{'|'.join(f'({each})' for each in _REMARKS.values())})")


class Seen(NamedTuple):
    """A loop of the output."""

    header: str | None
    """That of the loop which it comes from, if that can be told."""
    attributes: frozenset[str]
    part: Part = "whole"
    copies: int = 1
    width: int = 1

    def text(self) -> str:
        part = f" {self.part}" * (self.part != "whole")
        listed = ", ".join(sorted(self.attributes))
        return f"{self.header or '?'}{part}: {self.copies} copies, width {self.width} [{listed}]"


class Transformed(NamedTuple):
    loops: tuple[Seen, ...] | None
    """None if nothing in the input tells its loops apart."""
    is_ordered: bool
    """They are the input's loops, outermost first."""
    remarks: frozenset[str]
    """The transformations that say they were made."""
    warnings: frozenset[str] | None
    """None if the toolchain cannot give them."""
    results: tuple[str, str] | None = None
    """Of executing the input and the output."""


def transformed(given: LoopModule, stdout: str, stderr: str, *, warns: bool = True) -> Transformed:
    names = list(_REMARKS)
    remarks = frozenset(names[(each.lastindex or 1) - 1] for each in _REMARK.finditer(stderr))
    warned = frozenset(_WARNED.get(each, each) for each in _WARNING.findall(stderr))
    said = Transformed(None, False, remarks, warned if warns else None)
    printed = _read(stdout, given.module.release)
    if markers := _MARKER.findall(given.module.index.text):
        is_split = any(statement != "0" for _, _, statement in markers)
        return said._replace(loops=tuple(_by_markers(printed, is_split)))
    if all(name.startswith("interchange") for name in given.setting.passes or ("",)):
        return said._replace(loops=tuple(_by_bounds(given, printed)), is_ordered=True)
    return said


def interchanged_order(given: str, printed: str) -> tuple[str | None, ...]:
    try:
        return tuple(each.header for each in _by_bounds(_read(given), _read(printed)))
    except InputError:
        return ()


def _read(text: str, release: int = DEFAULT_RELEASE) -> LoopModule:
    return LoopModule.read(Module(text, name="its output", release=release))


def _loops(module: LoopModule) -> Iterator[WrittenLoop]:
    return (loop for nest in module.nests for loop in nest.loops)


def _by_markers(printed: LoopModule, is_split: bool) -> Iterator[Seen]:
    """A loop may hold the statements of unrolled inner loops too. The outermost is its own."""
    text = printed.module.index.masked
    for loop in _loops(printed):
        attributes = frozenset(loop.attributes.texts())
        found = [
            marker
            for block in loop.own_blocks
            for marker in _MARKER.findall(text, block.start, block.terminator.start)
        ]
        level = min((int(level) for _, level, _ in found), default=len(HEADERS))
        if level >= len(HEADERS):
            yield Seen(None, attributes)
            continue
        own = [(int(lanes or 1), statement) for lanes, at, statement in found if int(at) == level]
        copies = Counter(statement for _, statement in own)
        part: Part = "whole"
        if is_split and len(copies) == 1:
            part = "sequential" if "0" in copies else "coincident"
        yield Seen(HEADERS[level], attributes, part, max(copies.values()), max(own)[0])


def _by_bounds(given: LoopModule, printed: LoopModule) -> Iterator[Seen]:
    """A perfect nest has no room for markers, but each of its loops has a bound of its own."""
    headers = {_bound(given, loop): loop.header for loop in _loops(given)}
    for loop in _loops(printed):
        yield Seen(headers.get(_bound(printed, loop)), frozenset(loop.attributes.texts()))


def _bound(module: LoopModule, loop: WrittenLoop) -> str | None:
    text = module.module.index.masked
    condition = _CONDITION.match(text, loop.place.at)
    compared = condition and re.search(rf"{re.escape(condition[1])} = icmp [^,]*, (\S+)", text)
    return compared[1] if compared else None
