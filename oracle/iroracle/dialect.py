"""Which rules apply: a release, any proposals and extensions, and the view."""

from dataclasses import dataclass, replace

from iroracle.extending.model import Behavior, Extension

OLDEST = 11
NEWEST_KNOWN = 24
"""The last release that the rules cover. 23 and 24 are known from development builds."""
DEFAULT_RELEASE = 22
"""The release whose rules apply when none is named."""
RELEASES = range(OLDEST, NEWEST_KNOWN + 1)
PROPOSALS = ("target-id", "interchange", "element-types", "regions", "implements")


def since(first: int) -> range:
    return range(first, NEWEST_KNOWN + 1)


def until(last: int) -> range:
    return range(OLDEST, last + 1)


def describe(releases: range) -> str:
    return str(releases[0]) if len(releases) == 1 else f"{releases[0]}-{releases[-1]}"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    release: int = DEFAULT_RELEASE
    proposals: frozenset[str] = frozenset()
    strict: bool = False
    """What the documents require, rather than what the release does."""
    fixed: frozenset[str] = frozenset()
    """Deviations to leave out although the view is as built."""
    extensions: tuple[Extension, ...] = ()

    def __post_init__(self) -> None:
        for each in self.extensions:
            object.__setattr__(self, "fixed", self.fixed | each.fixed)
        if self.release not in RELEASES:
            raise ValueError(
                f"unknown release {self.release!r}: the rules cover LLVM {describe(RELEASES)};"
                f" give its number alone, such as {DEFAULT_RELEASE}"
            )
        if unknown := sorted(self.proposals - set(PROPOSALS)):
            raise ValueError(f"unknown proposal {unknown[0]!r}: choose from {', '.join(PROPOSALS)}")

    def has(self, proposal: str | None) -> bool:
        """None stands for stock LLVM, which every dialect has."""
        return proposal is None or proposal in self.proposals

    @property
    def added_behaviors(self) -> dict[int, Behavior]:
        return {b.number: b for each in self.extensions for b in each.behaviors}

    def adding(self, proposal: str) -> "Dialect":
        return replace(self, proposals=self.proposals | {proposal})
