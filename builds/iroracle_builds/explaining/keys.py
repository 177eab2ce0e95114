"""What each key means, and which compiler options set it. The data is in keys.toml."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Literal

from iroracle.dialect import Dialect
from iroracle.flags.model import NAMES
from iroracle_grammar.values import Int, Metadata

FRONTENDS = ("clang 15", "clang 19", "clang 22", "rustc 1.95")
_dialect: ContextVar[Dialect | None] = ContextVar("dialect", default=None)


@dataclass(frozen=True)
class Key:
    about: str = ""
    kind: Literal["abi", "hardening"] | None = None
    clang: str | None = None
    rustc: str | None = None
    takes_value: bool = False
    remark: str | None = None
    values: Mapping[str, Sequence[str]] = field(default_factory=dict)
    behaviors: Sequence[str] = ()
    """As each of FRONTENDS writes it."""

    def words(self, value: Metadata) -> Sequence[str]:
        """The value's meaning, and then the option for just that value, as far as known."""
        is_small = isinstance(value, Int) and value.width <= 64
        return self.values.get(str(value.bits), ()) if is_small and isinstance(value, Int) else ()

    def option_for(self, value: Metadata) -> str | None:
        """clang's option for just this value, if it is known."""
        if self.takes_value and isinstance(value, str | Int):
            return f"{self.clang}={value if isinstance(value, str) else value.signed}"
        return next(iter(self.words(value)[1:]), None)

    def description(self) -> str | None:
        options = [f"{by} {option}" for by, option in self._options() if option]
        setters = f" Set by {'; '.join(options)}." if options else ""
        return f"Meaning: {self.about}.{setters}" if self.about else None

    def frontends(self) -> str | None:
        by_behavior: dict[str, list[str]] = {}
        for frontend, behavior in zip(FRONTENDS, self.behaviors, strict=False):
            by_behavior.setdefault(behavior, []).append(frontend)
        others = by_behavior.pop("", None)
        written = [f"as {behavior} by {', '.join(who)}" for behavior, who in by_behavior.items()]
        unseen = [f"not seen from {', '.join(others)}"] if others else []
        return f"Written {'; '.join(written + unseen)}." if written else None

    def _options(self) -> tuple[tuple[str, str | None], ...]:
        return ("clang", self.clang), ("rustc", self.rustc)


@cache
def known_keys() -> dict[str, Key]:
    table = tomllib.loads(files(__package__).joinpath("keys.toml").read_text("utf-8"))
    return {name: Key(**fields) for name, fields in table.items()}


@contextmanager
def speaking_of(dialect: Dialect) -> Iterator[None]:
    """Within it, the keys and behaviours of the dialect's extensions are known too."""
    token = _dialect.set(dialect if dialect.extensions else None)
    try:
        yield
    finally:
        _dialect.reset(token)


def about(key: str | None) -> Key:
    known, dialect = known_keys().get(key or "", Key()), _dialect.get()
    for own in (k for each in dialect.extensions for k in each.keys) if dialect else ():
        if own.name == key:
            return replace(known, about=own.meaning or known.about, clang=own.option or known.clang)
    return known


def behavior_name(behavior: int) -> str:
    if (dialect := _dialect.get()) and behavior in dialect.added_behaviors:
        return dialect.added_behaviors[behavior].name
    return NAMES.get(behavior) or f"behaviour {behavior if behavior < 2**64 else 'too large'}"
