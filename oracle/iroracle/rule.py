"""Rules, the deviations that real releases make from them, and the catalogue of both.

A rule is a pure function that returns None when it has nothing to say. Its docstring is its
summary. A deviation is declared in one of three ways:

- `@deviation` turns the rule's answer into the one that the tool gives;
- `unimplemented` says that the tool lacks the rule altogether;
- `@hazard` is something the tool does on the way, and is called where that happens.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, ParamSpec, TypeVar

from iroracle.dialect import RELEASES, Dialect
from iroracle_grammar.values import Metadata

P = ParamSpec("P")
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Severity = Literal["error", "warning", "note"]
Command = Literal["link", "verify", "loops", "target-id", "regions", "apply"]
Ending = Literal["ok", "error", "crash", "erratic"]
"""Of a tool that was built without assertions."""


class Complaint(NamedTuple):
    """A rule's objection, in the tool's words. The verifier prints `subjects` below it."""

    message: str
    subjects: tuple[Metadata, ...] = ()


class Unspecified(Exception):
    """From a rule: the documents do not decide this, and `answer` is what the tools do."""

    def __init__(self, why: str, answer: object) -> None:
        super().__init__(why)
        self.answer = answer


class Asserts(Exception):
    """From a deviation: a build with assertions aborts, and any other goes on with `answer`."""

    def __init__(self, why: str, answer: object) -> None:
        super().__init__(why)
        self.answer = answer


class Crashes(Exception):
    """From a deviation: the tool dies.

    With `or_hangs` it may never end instead, and with `or_says` it may give an error that this
    pattern finds. No other ending shows the deviation.
    """

    ending: Ending = "crash"

    def __init__(self, why: str, *, or_hangs: bool = False, or_says: str | None = None) -> None:
        super().__init__(why)
        self.or_hangs = or_hangs
        self.or_says = or_says


class Erratic(Crashes):
    """From a deviation: the tool may die, or go on. If it does, only the value that it was working
    on cannot be predicted."""

    ending = "erratic"


@dataclass(eq=False)
class Rule(Generic[P, T_co]):
    id: str
    summary: str
    source: str
    releases: range
    proposal: str | None
    severity: Severity
    recognised_by: str | None
    """A pattern that finds this rule's diagnostic in a tool's output, however it is worded."""
    function: Callable[P, T_co]

    @property
    def area(self) -> str:
        return self.id.partition(".")[0]

    def applies_to(self, dialect: Dialect) -> bool:
        has_proposal = self.proposal is None or self.proposal in dialect.proposals
        return has_proposal and dialect.release in self.releases


class Reproducer(NamedTuple):
    command: Command
    inputs: tuple[str, ...]


def linking(*modules: str) -> Reproducer:
    return Reproducer("link", modules)


def verifying(module: str) -> Reproducer:
    return Reproducer("verify", (module,))


@dataclass(eq=False)
class Deviation(Generic[P, T_co]):
    id: str
    summary: str
    rules: tuple[Rule[..., object], ...]
    releases: range
    reproducer: Reproducer
    kind: Literal["deviation", "unimplemented", "hazard"]
    function: Callable[P, T_co]

    @property
    def proposal(self) -> str | None:
        return self.rules[0].proposal

    @property
    def is_hazard(self) -> bool:
        """It is harm that a pass does and that no document forbids."""
        return self.summary.startswith("Hazard: ")

    def applies_to(self, dialect: Dialect) -> bool:
        if dialect.strict or self.id in dialect.fixed or dialect.release not in self.releases:
            return False
        return self.proposal is None or self.proposal in dialect.proposals


AnyRule = Rule[..., Any]
AnyDeviation = Deviation[..., Any]
RULES: dict[str, AnyRule] = {}
DEVIATIONS: dict[str, AnyDeviation] = {}


def rule(
    id: str,
    *,
    source: str,
    releases: range = RELEASES,
    proposal: str | None = None,
    error: str | None = None,
    warning: str | None = None,
) -> Callable[[Callable[P, T]], Rule[P, T]]:
    """Declare a rule. `error` or `warning` is the pattern that recognises its diagnostic."""

    def declare(function: Callable[P, T]) -> Rule[P, T]:
        severity: Severity = "warning" if warning else "error"
        summary = _summary(function)
        made = Rule(id, summary, source, releases, proposal, severity, error or warning, function)
        RULES[id] = made
        return made

    return declare


@dataclass(frozen=True)
class _Declaration:
    kind: Literal["deviation", "hazard"]

    def __call__(
        self,
        id: str,
        *,
        of: AnyRule | tuple[AnyRule, ...],
        releases: range = RELEASES,
        reproducer: Reproducer,
    ) -> Callable[[Callable[P, T]], Deviation[P, T]]:
        def declare(function: Callable[P, T]) -> Deviation[P, T]:
            rules = of if isinstance(of, tuple) else (of,)
            summary = _summary(function)
            made = Deviation(id, summary, rules, releases, reproducer, self.kind, function)
            DEVIATIONS[id] = made
            return made

        return declare


deviation = _Declaration("deviation")
"""The function takes the rule's answer and then the rule's arguments."""
hazard = _Declaration("hazard")


def unimplemented(id: str, summary: str, *, of: AnyRule, reproducer: Reproducer) -> None:
    DEVIATIONS[id] = Deviation(
        id, summary, (of,), of.releases, reproducer, "unimplemented", lambda *_: None
    )


def _summary(function: Callable[..., object]) -> str:
    return " ".join((inspect.getdoc(function) or "").split())
