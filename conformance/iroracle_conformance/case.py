"""A case: inputs for one command, and for a documented case, what the document says they give."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from iroracle import Source
from iroracle.dialect import RELEASES
from iroracle.rule import Command


@dataclass(frozen=True, kw_only=True)
class Expectation:
    """A part that is None is not stated, and not checked."""

    outcome: str
    errors: tuple[str, ...] | None = None
    """The rule of each error, in order."""
    warnings: tuple[str, ...] | None = None
    message: str | None = None
    """Text that the document quotes from a diagnostic."""
    parts: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Those of the case's area, such as `flags`, by name."""

    def stated(self, part: str) -> object:
        return getattr(self, part, dict(self.parts).get(part))


@dataclass(frozen=True, kw_only=True)
class LitChecks:
    """What a lit test says of the tool's output. It speaks of the release as built."""

    proposals: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    """What the test calls the inputs, which diagnostics repeat."""
    reads: tuple[str, ...] = ()
    """`stderr`, `stdout` or both."""
    is_sorted: bool = False
    options: tuple[str, ...] = ()
    checks: str = ""


@dataclass(frozen=True, kw_only=True)
class Case:
    id: str
    """Starts with the area and a slash."""
    title: str
    command: Command
    inputs: tuple[Source, ...]
    rules: tuple[str, ...] = ()
    source: str = ""
    releases: range = RELEASES
    expect: Expectation | None = None
    lit: LitChecks | None = None
    is_own: bool = False
    """It is the user's, and may state what stock LLVM does not do."""

    @property
    def area(self) -> str:
        return self.id.partition("/")[0]

    def edited(self, edit: Callable[[str], str]) -> "Case":
        return replace(self, inputs=tuple(Source(name, edit(text)) for name, text in self.inputs))


def numbered(texts: Iterable[str | Source]) -> tuple[Source, ...]:
    """One that has no name is named by its position."""
    return tuple(
        Source(f"m{at}.ll", each) if isinstance(each, str) else each
        for at, each in enumerate(texts)
    )


def generated(id: str, command: Command, texts: Iterable[str | Source], *rules: str) -> Case:
    """A case that the oracle answers. `rules` are shown even if they have nothing to say."""
    title = id.partition("/")[2].replace("/", ": ", 1).replace("/", ", ")
    return Case(id=id, title=title, command=command, inputs=numbered(texts), rules=rules)
