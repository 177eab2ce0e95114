"""An extension, once it is loaded."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from iroracle.rule import AnyRule
    from iroracle_grammar.values import Metadata


class Values(NamedTuple):
    """What to try a function on."""

    type: type
    samples: tuple[Metadata, ...]
    """Simplest first."""
    are_all: bool
    """The author listed them, and the function may be ready for no others."""


class Behavior(NamedTuple):
    number: int
    name: str
    values: Values
    rule: str
    line: int


class Key(NamedTuple):
    name: str
    behaviors: tuple[int, ...]
    """Those that it may have. Empty if any will do."""
    values: Values
    meaning: str
    option: str | None
    rule: str


@dataclass(eq=False, repr=False)
class Extension:
    """What `iroracle.extend.load` gives."""

    file: str
    text: str
    behaviors: list[Behavior] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    rules: dict[str, AnyRule] = field(default_factory=dict)
    """One that has the id of a stock rule takes its place."""
    fixed: set[str] = field(default_factory=set)
    given_up: set[tuple[object, str]] = field(default_factory=set)
    """Each behaviour with a law that it breaks on purpose."""

    @property
    def digest(self) -> str:
        import hashlib  # Every command imports this file.

        return hashlib.sha256(self.text.encode(errors="surrogatepass")).hexdigest()

    def __repr__(self) -> str:
        return f"<Extension {self.file}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the text, so it needs no file and sees no later edit."""
        from iroracle.extend import load

        return load, (self.text, self.file)
