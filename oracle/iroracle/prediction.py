"""What the oracle expects of a tool in one dialect, and which deviations made a difference."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Literal, Protocol, TypeVar

from iroracle.dialect import Dialect
from iroracle.rule import DEVIATIONS, AnyDeviation, Ending
from iroracle.run import Run


class Facts(Protocol):
    """An area's part of a prediction: the question that was asked, and what the tool makes."""

    def again(self, dialect: Dialect) -> Prediction[Any]:
        """The prediction for the same question in another dialect."""

    def effect(self, prediction: Prediction[Any]) -> Hashable:
        """All that the documents have a say in, apart from the ending."""


F = TypeVar("F", bound=Facts)


@dataclass(eq=False)
class Prediction(Generic[F]):
    run: Run
    """It has the diagnostics, and says if a build with assertions would abort."""
    ending: Ending
    facts: F

    @property
    def outcome(self) -> Literal["ok", "error", "undefined", "unspecified"]:
        if self.run.undefined:
            return "undefined"
        if self.run.dialect.strict and self.run.unspecified:
            return "unspecified"
        return "ok" if self.ending == "ok" else "error"

    def fixing(self, deviations: Iterable[AnyDeviation]) -> Prediction[F]:
        return self.facts.again(self.run.fixing(deviations))

    @cached_property
    def documented(self) -> Prediction[F]:
        """Without any deviation, and as built where the documents are silent."""
        if not self.run.deviations:
            return self
        return self.facts.again(replace(self.run.dialect, strict=True))

    @cached_property
    def effect(self) -> tuple[Ending, Hashable, bool]:
        """The last part is whether the result is undefined."""
        return self.ending, self.facts.effect(self), bool(self.run.undefined)

    @cached_property
    def deviations(self) -> list[AnyDeviation]:
        """The deviations without which the effect would be another."""
        if self.documented is self or self.effect == self.documented.effect:
            return []
        found: list[frozenset[str]] = []
        for fixed in self.with_fixes():
            ids = fixed.run.dialect.fixed - self.run.dialect.fixed
            # One deviation can hide behind another, so that only fixing both changes anything.
            if found and len(ids) > len(found[0]):
                break
            if fixed.effect != self.effect:
                found.append(ids)
        return [DEVIATIONS[id] for id in sorted(frozenset().union(*found))]

    def with_fixes(self) -> Iterator[Prediction[F]]:
        """What a toolchain gives that has fixed some of the deviations met here, fewest first."""
        seen: set[frozenset[str]] = set()
        pending = [self]
        for current in pending:
            for deviation in current.run.met:
                fixed = current.run.dialect.fixed | {deviation.id}
                if fixed not in seen:
                    seen.add(fixed)
                    pending.append(current.fixing([deviation]))
                    yield pending[-1]
