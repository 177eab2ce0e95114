"""A nest with its hints and passes, as a value that can be shrunk."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from iroracle import Source
from iroracle.loops import examples
from iroracle_conformance.areas.loops.running import FILE
from iroracle_conformance.case import Case, generated


class Hint(NamedTuple):
    name: str
    """Without `llvm.loop.`. `!name` is a tag, and `!` lets its operand stand bare."""
    operands: tuple[int | str | Hint, ...] = ()

    def text(self) -> str:
        operands = [each.text() if isinstance(each, Hint) else each for each in self.operands]
        if self.name.startswith("!"):
            return examples.tag(self.name[1:]) if self.name[1:] else str(operands[0])
        return examples.hint(self.name, *operands)


Hints = tuple[Hint, ...]


class Level(NamedTuple):
    hints: Hints
    trips: int | None = None


class Scenario(NamedTuple):
    passes: tuple[str, ...]
    body: str
    levels: tuple[Level, ...]

    def text(self) -> str:
        levels = [
            examples.Level(tuple(hint.text() for hint in hints), trips)
            for hints, trips in self.levels
        ]
        return examples.nest(",".join(self.passes), *levels, body=self.body)

    def case(self) -> Case:
        return generated("loops/fuzz", "loops", [Source(FILE, self.text())])


def smaller(scenario: Scenario) -> Iterator[Scenario]:
    passes, body, levels = scenario
    if len(levels) > (2 if body in examples.PERFECT else 1):
        for at in range(len(levels)):
            yield scenario._replace(levels=levels[:at] + levels[at + 1 :])
    for at in range(len(passes)):
        yield scenario._replace(passes=passes[:at] + passes[at + 1 :])
    if body not in ("plain", *examples.PERFECT):
        yield scenario._replace(body="plain")
    for at, (hints, trips) in enumerate(levels):
        simpler = [Level(fewer, trips) for fewer in _fewer(hints)]
        for level in [*simpler, *([Level(hints)] if trips else [])]:
            yield scenario._replace(levels=(*levels[:at], level, *levels[at + 1 :]))


def _fewer(hints: Hints) -> Iterator[Hints]:
    for at in range(len(hints)):
        yield hints[:at] + hints[at + 1 :]
    for at, hint in enumerate(hints):
        for held in _fewer(tuple(each for each in hint.operands if isinstance(each, Hint))):
            yield (*hints[:at], Hint(hint.name, held), *hints[at + 1 :])
