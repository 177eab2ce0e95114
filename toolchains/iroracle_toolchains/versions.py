"""What a program says of its version."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from iroracle_toolchains.toolchain import Output, ToolchainError, failure

# Upstream's banner, or that of a distribution which rebuilds a release under upstream's number.
_UPSTREAM = re.compile(
    r"(?:Debian |Ubuntu |Homebrew |LLVM \(\S+\): )?(?:LLVM version|clang version|LLD)"
    r" \d+\.\d+\.\d+(?:git|-?rc\d)?"
)


class Banner(NamedTuple):
    version: str
    """Such as `19.1.7`; empty if the program runs but does not say."""
    vendor: str | None = None
    """Its own name for itself, if that is not upstream's or a plain rebuild's."""

    @property
    def major(self) -> int:
        """0 if the program does not say."""
        return int(re.split(r"\D", self.version[:4])[0] or 0)

    @classmethod
    def read(cls, program: str, words: Sequence[str], output: Output) -> "Banner":
        """`program` is the word before the version. Raises ToolchainError if it did not run."""
        text = output.stdout + output.stderr
        found = re.search(rf"{program}(?: version)?\s+(\d\S*)", text)
        if output.ending != "ok" and not (found and output.ending == "error"):
            raise ToolchainError(f"{shlex.join(words)} --version {failure(output)}")
        if not found:
            return cls("", "no version")
        lines = text[: found.end()].splitlines()
        # A build's own name stands before the version, on its line or as a heading above it.
        heading = [each for each in lines[-2:-1] if each.endswith("):")]
        name = " ".join(" ".join([*heading, lines[-1]]).split())
        return cls(found[1], None if _UPSTREAM.fullmatch(name) else name)
