"""Resolves symbols in ld.lld's order, to learn which archive members are pulled in."""

import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib.resources import files
from typing import Literal, NamedTuple

from iroracle_builds.linking.files import LinkFile
from iroracle_builds.linking.line import Line
from iroracle_builds.linking.search import Entry
from iroracle_builds.reading.origin import Reason
from iroracle_builds.reading.symbols import HIDDEN, WEAK
from iroracle_grammar.strings import from_bytes, to_bytes

_Work = Iterator["_Work"]
"""Yields what must be finished before it goes on. A chain of members can be too long to recurse."""


class Resolution(NamedTuple):
    linked: list[LinkFile]
    """In the order in which lld hands them to LTO."""
    reasons: dict[str, Reason]
    seen: list[LinkFile]
    """Every file, linked or not."""


@dataclass(slots=True)
class _Symbol:
    state: Literal["undefined", "lazy", "shared", "defined"]
    by: str = ""
    """The first to need it."""
    member: LinkFile | None = None
    is_weak: bool = False
    is_hidden: bool = False
    is_used_by_object: bool = False


def resolve(
    entries: list[Entry], line: Line, release: int, find_library: Callable[[str], list[Entry]]
) -> Resolution:
    resolver = _Resolver(list(entries), line, find_library)
    stack = [resolver.link(release)]
    while stack:
        if (inner := next(stack[-1], None)) is None:
            stack.pop()
        else:
            stack.append(inner)
    seen = dict.fromkeys(each.file for each in resolver.entries)
    return Resolution(list(resolver.linked), resolver.reasons, list(seen))


def runtime_calls(release: int) -> list[bytes]:
    """Functions that code generation may call, so that lld must take their bitcode beforehand."""
    table = tomllib.loads(files(__package__).joinpath("runtime_calls.toml").read_text("utf-8"))
    text = table["always"] + table["since_22" if release >= 22 else "before_22"]
    return to_bytes(text).split()


class _Resolver:
    def __init__(
        self, entries: list[Entry], line: Line, find_library: Callable[[str], list[Entry]]
    ) -> None:
        self.entries, self._line, self._find_library = entries, line, find_library
        self.linked: dict[LinkFile, None] = {}
        self.reasons: dict[str, Reason] = {}
        self._symbols: dict[bytes, _Symbol] = {}
        self._libraries: set[str] = set()

    def link(self, release: int) -> _Work:
        line, symbols = self._line, self._symbols
        for name in line.undefined:
            symbols[to_bytes(name)] = _Symbol("undefined", "-u", is_used_by_object=True)
        # Dependent libraries join the end of this list as it is read.
        for file, is_lazy in self.entries:
            yield self._offer(file) if is_lazy and file.kind != "shared" else self._add(file)
        entry = [] if line.is_relocatable and not line.entry else [line.entry or "_start"]
        for pattern, by in [*((each, "the entry point") for each in entry), *line.roots]:
            for found in self._matching(pattern):
                yield self._need(found, 0, by)
        yield self._provide()
        if any(each.kind == "bitcode" for each in self.linked):
            for call in runtime_calls(release):
                member = symbols[call].member if call in symbols else None
                if member and member.kind == "bitcode":
                    yield self._need(call, 0, "the code that LTO may generate")
        for wrapped in map(to_bytes, dict.fromkeys(line.wrapped)):
            if wrapped in symbols:
                traits = WEAK * symbols[wrapped].is_weak
                yield self._need(b"__wrap_" + wrapped, traits, "--wrap")
                if b"__real_" + wrapped in symbols:
                    yield self._need(wrapped, traits, "--wrap")
                yield self._need(b"__real_" + wrapped, 0, "--wrap")

    def _matching(self, pattern: str) -> list[bytes]:
        name = to_bytes(pattern)
        is_glob = any(each in pattern for each in "*?[")
        return [each for each in self._symbols if fnmatchcase(each, name)] if is_glob else [name]

    def _provide(self) -> _Work:
        waiting = self._line.provided
        while due := [each for each in waiting if self._is_wanted(each[0])]:
            waiting = [each for each in waiting if each not in due]
            for name in (name for _, names in due for name in names):
                yield self._need(to_bytes(name), 0, "the linker script")

    def _is_wanted(self, name: str) -> bool:
        symbol = self._symbols.get(to_bytes(name))
        return symbol is not None and symbol.state != "defined"

    def _offer(self, member: LinkFile) -> _Work:
        symbols = self._symbols
        for name in member.symbols.defined:
            if member in self.linked:
                return
            symbol = symbols.get(name)
            if not symbol:
                symbols[name] = _Symbol("lazy", member=member)
            elif symbol.state == "undefined" and symbol.is_weak:
                symbol.state, symbol.member = "lazy", member
            elif symbol.state == "undefined":
                yield self._pull_in(member, name, symbol.by)

    def _pull_in(self, member: LinkFile, name: bytes, by: str) -> _Work:
        self.reasons.setdefault(member.name, Reason(from_bytes(name), by))
        return self._add(member)

    def _add(self, file: LinkFile) -> _Work:
        if file in self.linked:
            return
        self.linked[file] = None
        is_shared = file.kind == "shared"
        if not is_shared:
            self._define(file)
        for name, traits in file.symbols.undefined.items():
            symbol = self._symbols.get(name)
            if not symbol or symbol.state != "defined":
                yield self._need(name, traits, file.name, is_shared=is_shared)
        if is_shared:
            self._share(file)
        for library in file.symbols.libraries if self._line.reads_dependent_libraries else ():
            if library not in self._libraries:
                self._libraries.add(library)
                self.entries += self._find_library(library)

    def _define(self, file: LinkFile) -> None:
        for name, traits in file.symbols.defined.items():
            symbol = self._symbols.get(name)
            if not symbol or symbol.state != "defined" or symbol.is_weak:
                self._symbols[name] = _STRONG if not traits & WEAK else _WEAK

    def _share(self, library: LinkFile) -> None:
        for name in library.symbols.defined:
            symbol = self._symbols.get(name)
            if not symbol:
                self._symbols[name] = _Symbol("shared")
            elif symbol.state != "defined" and not symbol.is_hidden:
                symbol.state, symbol.member = "shared", None

    def _need(self, name: bytes, traits: int, by: str, *, is_shared: bool = False) -> _Work:
        is_weak, is_hidden = bool(traits & WEAK), bool(traits & HIDDEN)
        symbol = self._symbols.get(name)
        if symbol and symbol.state == "defined":
            return
        # A hidden reference cannot be met by a shared library.
        if not symbol or (symbol.state == "shared" and is_hidden):
            self._symbols[name] = _Symbol("undefined", by, None, is_weak, is_hidden, not is_shared)
            return
        symbol.is_hidden |= is_hidden
        if symbol.member and not is_weak:
            yield self._pull_in(symbol.member, name, by)
        elif symbol.member or (not is_shared and (not is_weak or not symbol.is_used_by_object)):
            symbol.is_weak = is_weak
        symbol.is_used_by_object |= not is_shared


# Nothing changes a definition, so two stand for them all.
_STRONG, _WEAK = _Symbol("defined"), _Symbol("defined", is_weak=True)
