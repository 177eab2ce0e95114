"""A toolchain offers operations, each by the best route that it has."""

from __future__ import annotations

import shlex
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from iroracle_toolchains.versions import Banner

Ending = Literal["ok", "error", "crash", "timeout", "unstarted"]
"""`unstarted` is a program that the system could not load, as when a library is missing."""
HAPPENED: dict[Ending, str] = {
    "ok": "succeeded",
    "error": "failed",
    "crash": "crashed",
    "timeout": "timed out",
    "unstarted": "could not start",
}
Files = tuple[tuple[str, str], ...]
"""The name and text of each."""
ROUTES = ("tools", "lld", "clang", "libllvm")
"""Those that `--route` takes."""
O2 = ("-O2", "-passes=default<O2>")
_OPERATIONS = {
    "link": ("llvm-link", ()),
    "verify": ("opt", ()),
    "run -O2": ("opt", O2[:1]),
    "run one pass": ("opt", ("-passes=loop-unroll",)),
    "assemble": ("llvm-as", ()),
    "execute": ("lli", ()),
}
_MOST_QUOTED = 2000


class ToolchainError(Exception):
    """A toolchain cannot be found or started."""


class Limits(NamedTuple):
    """For each call into LLVM. A memory limit of 0 is none, which sanitizer builds need."""

    seconds: float = 20
    memory_mib: int = 4096


class Invocation(NamedTuple):
    """An operation, named for the LLVM tool that defines it: `program -S option... file...`.

    llvm-as prints bitcode instead, and that can be the text of a file in turn.
    """

    program: str
    files: Files
    options: tuple[str, ...] = ()

    @property
    def arguments(self) -> list[str]:
        return [*self.options, *(name for name, _ in self.files)]


class Output(NamedTuple):
    ending: Ending
    stdout: str
    stderr: str


def failure(output: Output) -> str:
    """What a program did instead of its job, with its own words."""
    said = output.stderr.strip()[:_MOST_QUOTED]
    return HAPPENED[output.ending] + (f":\n{said}" if said else ", and said nothing")


class Route(ABC):
    """One way to have operations done. Where it changes the answer, it says so."""

    name: str
    hides_link_warnings = False
    keeps_layout = True
    """False if what it prints has a data layout of the route's choosing."""
    is_library = False

    @property
    @abstractmethod
    def banner(self) -> Banner: ...

    @abstractmethod
    def lacks(self, invocation: Invocation) -> str | None:
        """Why it cannot do this, if it cannot."""

    def restated(self, invocation: Invocation) -> Invocation:
        """What it really does when it is asked for this. The prediction must follow."""
        return invocation

    @abstractmethod
    def run(self, invocation: Invocation) -> Output:
        """Safe to call from several threads."""

    def command_line(self, program: str) -> list[str] | None:
        """The words that go before the tool's own arguments, if it takes those as they are."""
        return None

    def doer(self, program: str) -> str:
        """The program or library that does the operation."""
        return (self.command_line(program) or [""])[0]

    def replay(self, invocation: Invocation) -> tuple[Files, str]:
        """Files, and a shell command that does it in a folder that holds them."""
        words = self.command_line(invocation.program) or ()
        return invocation.files, shlex.join([*words, *invocation.arguments])

    @abstractmethod
    def close(self) -> None:
        """End whatever is still running."""


class Toolchain:
    def __init__(self, name: str, location: str, routes: Sequence[Route]) -> None:
        self.name = name
        """As the user gave it."""
        self.location = location
        """The path by which it is found again."""
        self.routes = routes
        """The best first. That is the one that links."""

    @property
    def version(self) -> str:
        return self.routes[0].banner.version

    @property
    def route_names(self) -> list[str]:
        """Of those that stand in for LLVM's tools, or are them."""
        return [each.name for each in self.routes if each.name != "tools" or each is self.routes[0]]

    @property
    def hides_link_warnings(self) -> bool:
        return self.routes[0].hides_link_warnings

    def route_for(self, invocation: Invocation) -> Route:
        """The first that does just what is asked, or else the first that does something like it."""
        if len(self.routes) == 1:
            return self.routes[0]
        able = [each for each in self.routes if not each.lacks(invocation)]
        exact = (r for r in able if r.restated(invocation).program == invocation.program)
        return next(exact, (able or self.routes)[0])

    def lacks(self, invocation: Invocation) -> str | None:
        """Why no route can do this, in the words of the one that comes nearest."""
        reasons = [each.lacks(invocation) for each in self.routes]
        if not all(reasons):
            return None
        plain = Invocation(invocation.program, (("plain.ll", ""),))
        offering = (why for r, why in zip(self.routes, reasons, strict=True) if not r.lacks(plain))
        return next(offering, f"the toolchain has no {invocation.program}")

    def run(self, invocation: Invocation) -> Output:
        return self.route_for(invocation).run(invocation)

    def operations(self) -> dict[str, str]:
        """The route and the program that does each, or `not offered`."""
        described = {}
        for name, (program, options) in _OPERATIONS.items():
            invocation = Invocation(program, (("plain.ll", ""),), options)
            route = self.route_for(invocation)
            is_offered = not route.lacks(invocation)
            described[name] = (
                f"{route.name}: {route.doer(program)}" if is_offered else "not offered"
            )
        return described

    def attempt(self, invocation: Invocation) -> Output:
        """For a probe, to which an operation that is not offered is one that did not start."""
        reason = self.lacks(invocation)
        return Output("unstarted", "", reason) if reason else self.run(invocation)

    def command_line(self, program: str) -> list[str] | None:
        return next(filter(None, (each.command_line(program) for each in self.routes)), None)

    def close(self) -> None:
        for route in self.routes:
            route.close()
