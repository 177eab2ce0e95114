"""What an area gives the fuzzer: a generator of cases. `S` is its type of scenario."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from iroracle import Source
from iroracle.dialect import Dialect
from iroracle.rule import AnyRule
from iroracle_conformance.case import Case
from iroracle_conformance.results import Behavior
from iroracle_fuzz import areas

if TYPE_CHECKING:
    from iroracle_conformance.experiment import Difference
    from iroracle_conformance.judge import Trial
    from iroracle_fuzz.observing import Observer

S = TypeVar("S")
T = TypeVar("T")
HAZARD = "hazard"
"""The kind of a finding that is harm, but breaks no promise of the toolchain."""
HARMLESS = ("fixed", HAZARD)
"""The kinds of finding that do not count against the toolchain."""


class Pick(Protocol):
    """A generator's only source of choice: seeded `random` in a campaign, Hypothesis in a test.

    Simpler options come first, and an option that is repeated is likelier.
    """

    def __call__(self, options: Sequence[T], /) -> T: ...


class Signature(NamedTuple):
    """What makes two conflicts the same finding."""

    kind: str
    """`mismatch`, `crash`, `timeout`, `fixed`, `difference`, `law` or `hazard`."""
    toolchain: str
    cause: str
    known: str | None = None
    """The deviation that explains it."""

    @property
    def is_guess(self) -> bool:
        """Which rule makes two toolchains differ is only a guess until the case is minimal."""
        return self.kind == "difference" and not self.known

    def covers(self, other: Signature) -> bool:
        """Whether shrinking may go from this to `other`."""
        return self[:2] == other[:2] if self.is_guess else self == other


def cause_of(trial: Trial[Any, Any], difference: Difference) -> str:
    """For a conflict that no deviation explains."""
    action = trial.experiment.action(trial.case, trial.built)
    return f"{action}: {difference.cause or f'the {difference.kind}'}"


class Candidate(NamedTuple, Generic[S]):
    """A scenario with what the oracle makes of it, before any tool has run."""

    scenario: S
    reached: frozenset[AnyRule]
    expected: Any
    """For the observer's own use."""
    rationed: str | None = None
    """Set if it is costly, such as a crash. A shard runs few of those."""
    cases: int = 1
    halves: Callable[[], Iterable[Candidate[S]]] | None = None
    """For a pack of cases: two smaller packs, to find the one that is at fault."""


def apart(candidates: Sequence[Candidate[S]]) -> list[list[Candidate[S]]]:
    """Batches. Undefined behaviour could spoil the cases that follow it in the same process."""
    return [[t for t in candidates if not t.rationed], *([t] for t in candidates if t.rationed)]


class Evidence(NamedTuple):
    """All that is saved of a finding."""

    summary: str
    files: Sequence[Source]
    commands: Sequence[str]
    """Shell commands, for a folder that holds the files."""
    behaviors: dict[str, Behavior]
    """What was expected and what happened, by heading."""
    lit_test: str
    case: Case


@dataclass(frozen=True, kw_only=True)
class Area(Generic[S]):
    name: str
    generate: Callable[[Pick], S]
    case: Callable[[S], Case]
    smaller: Callable[[S], Iterable[S]]
    """Simpler scenarios, the boldest cuts first."""
    size: Callable[[S], int]
    suits: Callable[[Case, Dialect], bool] = lambda _case, _dialect: True
    """Whether the release has the syntax that the case uses."""
    library_differs: Callable[[Case, Dialect], bool] = lambda _case, _dialect: False
    """Whether LLVM as a library may do something else with the case than its programs do."""
    observer: type[Observer[S]] | None = None
    """For an area that checks more than its cases."""
    relatives: Callable[[Pick, S], Iterable[S]] | None = None
    """More scenarios that are cheap once this one has been read, such as its other orders."""
    splice: Callable[[Pick, S, S], S] | None = None
    """A scenario with something of both, to reach two rules at once."""
    pack: Callable[[Pick, Observer[S], int], Iterable[Candidate[S]]] | None = None
    """So many cases in few candidates, for when each candidate is a process."""
    extended: Callable[[Area[S], Dialect], Area[S]] | None = None
    """The area for a dialect that has extensions, if they can add to it."""
    library_cases: int
    """A shard's size with a library, and below, without: about half a second's work."""
    program_cases: int
    shares_processes: bool = False
    """Relatives run in one batch, so they are worth making even without a library."""
    shards_in_turn: int = 1
    notes: Collection[str] = ()
    """What this area cannot check, and below, what else it cannot on llvmlite."""
    llvmlite_notes: Collection[str] = ()


@cache
def all_areas() -> dict[str, Area[Any]]:
    """Each package in `areas` exports `AREA`."""
    packages = pkgutil.iter_modules(areas.__path__, f"{areas.__name__}.")
    found = [importlib.import_module(package.name).AREA for package in packages]
    return {area.name: area for area in found}
