"""Takes a data layout through the parser's points: each specification, then its components."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from iroracle.flags import points
from iroracle.flags.model import FlagModule, Target
from iroracle.point import Point
from iroracle.rule import Complaint, driver
from iroracle.run import Run
from iroracle_grammar.data_layout import number_in, split_data_layout

REWRITTEN_IN = 20
"""The parser was written anew, with other messages, and stopped ignoring what it does not need."""
POINTER_PROPERTIES_SINCE = 22
_ELEMENT_ALIGNED_SINCE = 23
_MOST_REMEMBERED = 256
Kind = Literal["address space", "size", "alignment"]
_POINTER_HEAD = re.compile(r"([A-Za-z]*)([^(]*)(.*)", re.DOTALL)
_ALIGNMENTS: tuple[tuple[Kind, str], ...] = (("alignment", "ABI"), ("alignment", "preferred"))


class Component(NamedTuple):
    """A number in a specification."""

    specifier: str
    kind: Kind
    name: str
    """As LLVM's messages have it, such as `pointer size`, or `ABI` for an alignment."""
    text: str

    @property
    def number(self) -> int | None:
        return number_in(self.text)


class Written(NamedTuple):
    """One specification. `i64:32` has the specifier `i`, the head `64` and the field `32`."""

    specifier: str
    head: str
    fields: Sequence[str]
    precedes_last_dash: bool
    """The layout ends with the dash after it."""
    release: int

    @property
    def pointer_head(self) -> tuple[str, str, str]:
        """`pu1(a)` has the properties `u`, the address space `1` and the name `(a)`."""
        found = _POINTER_HEAD.match(self.head) if self.release >= POINTER_PROPERTIES_SINCE else None
        return (found[1], found[2], found[3]) if found else ("", self.head, "")

    def components(self) -> Iterator[Component]:
        """Those that the release reads."""
        specifier, texts = self.specifier, [self.head, *self.fields]
        roles: Sequence[tuple[Kind, str]] = ()
        if specifier == "p":
            texts[0] = self.pointer_head[1] or "0"
            pointer: tuple[Kind, str] = ("size", "pointer size")
            roles = [
                ("address space", "address space"),
                pointer,
                *_ALIGNMENTS,
                ("size", "index size"),
            ]
        elif specifier in ("i", "f", "v", "a"):
            texts[0] = self.head or "0" * (specifier == "a" or self.release < REWRITTEN_IN)
            roles = [("size", "size"), *_ALIGNMENTS]
        elif specifier == "n":
            roles = [("size", "size")] * len(texts)
        elif specifier == "ni":
            texts = texts[1:] or [""]
            roles = [("address space", "address space")] * len(texts)
        else:
            whole = ":".join(texts) if self.release >= REWRITTEN_IN else self.head
            texts = [whole[1:] if specifier == "F" else whole]
            if specifier in ("S", "F"):
                roles = [("alignment", "ABI" if specifier == "F" else "stack natural")]
            elif specifier in ("P", "A", "G"):
                roles = [("address space", "address space")]
        return (Component(specifier, *role, text) for role, text in zip(roles, texts, strict=False))


each_specification: Point[[Written], Complaint] = Point("flags", stops=True)
"""Narrowed by the specifier."""
each_component: Point[[Component, int], Complaint] = Point("flags", stops=True)
"""Narrowed by its kind."""
all_numbers: Point[[Written, dict[str, int]], Complaint] = Point("flags", stops=True)
"""Given the sound components of one specification by name. Narrowed by the specifier."""
all_specifications: Point[[Sequence[Written]], Complaint] = Point("flags", stops=True)


@driver(on=points.parsing(points.Has.DATA_LAYOUT))
def check_module(run: Run, written: FlagModule) -> None:
    run.take(check_layout, written.data_layout)


def check_layout(run: Run, layout: Target) -> bool:
    """Report the first fault; true if there is none."""
    if layout.text in run.verified_layouts:
        return True
    departures = run.departures
    specifications = list(_read(layout.text, run.release))
    is_sound = all(_check_one(run, layout, each) for each in specifications)
    is_sound = is_sound and run.check(layout, all_specifications, specifications)
    if is_sound and run.departures == departures:
        if len(run.verified_layouts) >= _MOST_REMEMBERED:
            run.verified_layouts.clear()
        run.verified_layouts.add(layout.text)
    return is_sound


def _check_one(run: Run, layout: Target, written: Written) -> bool:
    if not run.check(layout, each_specification(written.specifier), written):
        return False
    numbers = {}
    for each in written.components():
        if not run.check(layout, each_component(each.kind), each, run.release):
            return False
        numbers[each.name] = each.number or 0
    return run.check(layout, all_numbers(written.specifier), written, numbers)


def _read(text: str, release: int) -> Iterator[Written]:
    parts = split_data_layout(text)
    for position, (first, *fields) in enumerate(parts, 1):
        is_non_integral = first.startswith("ni") if release >= REWRITTEN_IN else first == "ni"
        specifier = "ni" if is_non_integral else first[:1]
        if first == "ve" and not fields and release >= _ELEMENT_ALIGNED_SINCE:
            specifier = first
        precedes_last_dash = position + 1 == len(parts) and text.endswith("-")
        head = first.removeprefix(specifier)
        yield Written(specifier, head, fields, precedes_last_dash, release)
