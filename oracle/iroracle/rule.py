"""Rules, the deviations that real releases make from them, and the catalogue of both.

A rule is a pure function that returns None when it has nothing to say. Its docstring is its
summary, and `on` is the point of a traversal at which it applies. Nothing calls it by name.
A deviation is declared in one of four ways:

- `@deviation` turns the rule's answer into the one that the tool gives;
- `unimplemented` says that the tool lacks the rule altogether;
- `@quirk` is something else that the tool does, at a point of its own;
- `@hazard` is harm that a pass does and that no document forbids, at a point of its own.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any, Concatenate, Generic, Literal, NamedTuple, TypeVar, Unpack

from iroracle.dialect import RELEASES, Dialect
from iroracle.point import P, Point, T
from iroracle.triage import KINDS, Context, Triage
from iroracle_grammar.values import Metadata

if TYPE_CHECKING:
    from iroracle.run import Place, Run

T_co = TypeVar("T_co", covariant=True)
Severity = Literal["error", "warning", "note"]
Command = Literal["link", "verify", "loops", "hints", "target-id", "regions", "apply"]
Ending = Literal["ok", "error", "crash", "erratic"]
"""Of a tool that was built without assertions."""


class Complaint(NamedTuple):
    """A rule's objection, in the tool's words. The verifier prints `subjects` below it."""

    message: str
    subjects: tuple[Metadata, ...] = ()
    place: Place | None = None
    """Where the fault is, if that is narrower than what the driver is looking at."""


class Unspecified(Exception):
    """From a rule: the documents do not decide this, and `answer` is what the tools do."""

    def __init__(self, why: str, answer: object) -> None:
        super().__init__(why)
        self.answer = answer


class Asserts(Exception):
    """From a deviation: a build with assertions aborts, and any other goes on with `answer`.

    If the check is an `llvm_unreachable`, a build without assertions may crash instead.
    """

    def __init__(self, why: str, answer: object, *, is_unreachable: bool = False) -> None:
        super().__init__(why)
        self.answer = answer
        self.is_unreachable = is_unreachable


class Crashes(Exception):
    """From a deviation: the tool dies. With `or_hangs` it may never end instead."""

    ending: Ending = "crash"

    def __init__(self, why: str, *, or_hangs: bool = False) -> None:
        super().__init__(why)
        self.or_hangs = or_hangs


class Erratic(Crashes):
    """From a deviation: the tool may die, or go on. If it does, only the value that it was working
    on cannot be predicted."""

    ending = "erratic"


AnyPoint = Point[..., Any]
when_broken: Point[..., None] = Point("")
"""For a quirk, narrowed to a rule: just after that rule's complaint is reported. The quirk takes
the rule's arguments."""


class Origin(NamedTuple):
    """Where something was declared, which gives it its turn at a point."""

    module: str
    number: int

    @property
    def area(self) -> str:
        return self.module.removeprefix(f"{__package__}.").partition(".")[0]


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
    on: tuple[AnyPoint, ...]
    origin: Origin
    only_read: tuple[int, ...] = ()
    """The releases for which it was read in LLVM's source, and has been seen on no build."""
    extension: str | None = None
    """The file that declares it, unless it is one of ours."""
    borrows: tuple[str, ...] = ()
    """The rules whose words a fork may well use for this one's diagnostic."""

    @property
    def area(self) -> str:
        return self.id.partition(".")[0]

    def applies_to(self, dialect: Dialect) -> bool:
        return dialect.release in self.releases and dialect.has(self.proposal)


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
    triage: Triage
    form: Literal["deviation", "unimplemented", "quirk", "hazard"]
    """How it was declared."""
    function: Callable[P, T_co]
    on: tuple[AnyPoint, ...]
    """Empty unless it is a quirk or a hazard. The others apply wherever their rules do."""
    origin: Origin

    def __post_init__(self) -> None:
        if self.triage.get("kind") not in KINDS:
            raise ValueError(f"{self.id} needs a kind: one of {', '.join(KINDS)}")

    @property
    def proposal(self) -> str | None:
        return self.rules[0].proposal

    @property
    def is_hazard(self) -> bool:
        """It is harm that a pass does and that no document forbids."""
        return self.form == "hazard"

    def applies_to(self, dialect: Dialect) -> bool:
        if dialect.strict or self.id in dialect.fixed or dialect.release not in self.releases:
            return False
        return dialect.has(self.proposal)


class Driver(NamedTuple):
    """A traversal that joins another at one of its points."""

    function: Callable[..., Any]
    proposal: str | None
    on: tuple[AnyPoint, ...]
    origin: Origin

    def applies_to(self, dialect: Dialect) -> bool:
        return dialect.has(self.proposal)


AnyRule = Rule[..., Any]
AnyDeviation = Deviation[..., Any]
RULES: dict[str, AnyRule] = {}
DEVIATIONS: dict[str, AnyDeviation] = {}
DRIVERS: list[Driver] = []
_D = TypeVar("_D", AnyRule, AnyDeviation)
_numbers = count()


def rules_in(dialect: Dialect) -> dict[str, AnyRule]:
    """`RULES`, as the dialect's extensions add to them and replace them."""
    if not dialect.extensions:
        return RULES
    from iroracle.extending.combining import combined

    return combined(dialect.extensions)


@dataclass(frozen=True)
class Rules:
    """Declares rules. Those that share a source or a proposal may use an instance that has it."""

    source: str = ""
    proposal: str | None = None

    def __call__(
        self,
        id: str,
        *,
        on: Point[P, T] | tuple[Point[P, T], ...],
        source: str = "",
        releases: range = RELEASES,
        only_read: tuple[int, ...] = (),
        proposal: str | None = None,
        error: str | None = None,
        warning: str | None = None,
    ) -> Callable[[Callable[P, T | None]], AnyRule]:
        """`error` or `warning` is the pattern that recognises the rule's diagnostic."""
        scope = source or self.source, releases, proposal or self.proposal
        severity: Severity = "warning" if warning else "error"

        def declare(function: Callable[..., Any]) -> AnyRule:
            stated = (id, _summary(function), *scope, severity, error or warning)
            return _listed(RULES, Rule(*stated, function, _tuple(on), _origin(function), only_read))

        return declare


rule = Rules()


def deviation(
    id: str,
    *,
    of: AnyRule | tuple[AnyRule, ...],
    releases: range = RELEASES,
    reproducer: Reproducer,
    **triage: Unpack[Triage],
) -> Callable[[Callable[..., Any]], AnyDeviation]:
    """The function takes the rule's answer and then the rule's arguments."""
    return _declaring("deviation", id, of, (), releases, reproducer, triage)


def quirk(
    id: str,
    *,
    of: AnyRule | tuple[AnyRule, ...],
    on: Point[P, T] | tuple[Point[P, T], ...],
    releases: range = RELEASES,
    reproducer: Reproducer,
    **triage: Unpack[Triage],
) -> Callable[[Callable[P, T | None]], AnyDeviation]:
    """The function takes the point's arguments. A false answer means that nothing happens."""
    return _declaring("quirk", id, of, _tuple(on), releases, reproducer, triage)


def hazard(
    id: str,
    *,
    of: AnyRule | tuple[AnyRule, ...],
    on: Point[P, T] | tuple[Point[P, T], ...],
    releases: range = RELEASES,
    reproducer: Reproducer,
    **context: Unpack[Context],
) -> Callable[[Callable[P, T | None]], AnyDeviation]:
    """The function is like a quirk's. The kind is always `by-design`."""
    triage: Triage = {"kind": "by-design", **context}
    return _declaring("hazard", id, of, _tuple(on), releases, reproducer, triage)


def unimplemented(
    id: str, summary: str, *, of: AnyRule, reproducer: Reproducer, **triage: Unpack[Triage]
) -> None:
    stated = (id, summary, (of,), of.releases, reproducer, triage)
    _listed(DEVIATIONS, Deviation(*stated, "unimplemented", lambda *_: None, (), of.origin))


def driver(
    *, on: Point[P, T], proposal: str | None = None
) -> Callable[[Callable[Concatenate[Run, P], T | None]], Driver]:
    """Declare a traversal that goes deeper at a point. It takes the run and then its arguments."""

    def declare(function: Callable[Concatenate[Run, P], T | None]) -> Driver:
        DRIVERS.append(Driver(function, proposal, (on,), _origin(function)))
        return DRIVERS[-1]

    return declare


def _declaring(
    form: Literal["deviation", "quirk", "hazard"],
    id: str,
    of: AnyRule | tuple[AnyRule, ...],
    on: tuple[AnyPoint, ...],
    releases: range,
    reproducer: Reproducer,
    triage: Triage,
) -> Callable[[Callable[..., Any]], AnyDeviation]:
    def declare(function: Callable[..., Any]) -> AnyDeviation:
        stated = (id, _summary(function), _tuple(of), releases, reproducer, triage)
        return _listed(DEVIATIONS, Deviation(*stated, form, function, on, _origin(function)))

    return declare


def _listed(catalogue: dict[str, _D], declared: _D) -> _D:
    if (first := catalogue.setdefault(declared.id, declared)) is not declared:
        raise ValueError(f"the id {declared.id} is already declared in {first.origin.module}")
    return declared


def _tuple(given: T | tuple[T, ...]) -> tuple[T, ...]:
    return given if isinstance(given, tuple) else (given,)


def _origin(function: Callable[..., object]) -> Origin:
    return Origin(function.__module__, next(_numbers))


def _summary(function: Callable[..., object]) -> str:
    return " ".join((function.__doc__ or "").split())
