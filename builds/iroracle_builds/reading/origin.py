"""Where a module came from, and what was passed over."""

from typing import NamedTuple


class Summary(NamedTuple):
    """What a module's LTO summary says."""

    version: int
    is_thin: bool
    is_split: bool
    is_unified: bool
    has_type_tests: bool


class Origin(NamedTuple):
    name: str
    is_member: bool = False
    """Of an archive, so a linker may leave it out."""
    is_bitcode: bool = False
    summary: Summary | None = None
    declares_type_tests: bool = False
    pointers: str | None = None
    """`typed` or `opaque`, for bitcode from a release that has both."""
    is_in_folder: bool = False
    """It was not named, but turned up."""
    defines_main: bool = False
    """Known only for what turned up in a folder."""
    file: str = ""
    """The object or member that holds it, if it was read for a linker."""
    producer: str = ""
    """Such as `LLVM19.1.7`."""
    bundle: str | None = None
    """The bundle or universal file that holds it."""
    target: str | None = None
    """What that file says it is for."""

    @property
    def is_thin(self) -> bool:
        return bool(self.summary and self.summary.is_thin)


class Reason(NamedTuple):
    """Why an archive member is in a link."""

    symbol: str
    by: str
    """The file or the option that needs the symbol."""


class Skipped(NamedTuple):
    input: str
    reason: str
    is_fault: bool = False
    """It is damaged or unreadable, and not merely something other than IR."""


def unreadable(name: str, error: Exception) -> Skipped:
    return Skipped(name, getattr(error, "strerror", None) or str(error), is_fault=True)


def too_new(name: str, producer: str, cause: str) -> Skipped:
    reason = f"bitcode from {producer}, which is newer than iroracle can read, or damaged: {cause}"
    return Skipped(name, reason, is_fault=True)


def damaged_bitcode(name: str, cause: str) -> Skipped:
    return Skipped(name, f"damaged bitcode: {cause}", is_fault=True)
