"""What every toolchain offers."""

from typing import Literal, NamedTuple, Protocol

Ending = Literal["ok", "error", "crash", "timeout", "unstarted"]
"""`unstarted` is a program that the system could not load, as when a library is missing."""
HAPPENED: dict[Ending, str] = {
    "ok": "succeeded",
    "error": "failed",
    "crash": "crashed",
    "timeout": "timed out",
    "unstarted": "could not start",
}


class ToolchainError(Exception):
    """A toolchain cannot be found or started."""


class Limits(NamedTuple):
    """For each call into LLVM. A memory limit of 0 is none, which sanitizer builds need."""

    seconds: float = 20
    memory_mib: int = 4096


class Invocation(NamedTuple):
    """`program -S option... file...`, with the name and text of each file.

    llvm-as prints bitcode instead, and that can be the text of a file in turn.
    """

    program: str
    files: tuple[tuple[str, str], ...]
    options: tuple[str, ...] = ()

    @property
    def arguments(self) -> list[str]:
        return [*self.options, *(name for name, _ in self.files)]


class Output(NamedTuple):
    ending: Ending
    stdout: str
    stderr: str


class Toolchain(Protocol):
    @property
    def name(self) -> str:
        """As the user gave it."""

    @property
    def version(self) -> str: ...

    @property
    def vendor(self) -> str | None:
        """Its own name for itself, if that is not upstream's or a plain rebuild's."""

    @property
    def location(self) -> str: ...

    @property
    def hides_link_warnings(self) -> bool: ...

    def command_line(self, program: str) -> list[str] | None:
        """The words that go before the file names; None if the program is missing."""

    def lacks(self, invocation: Invocation) -> str | None:
        """Why it cannot run this, if it cannot."""

    def run(self, invocation: Invocation) -> Output:
        """Safe to call from several threads."""

    def close(self) -> None:
        """End whatever is still running."""
