"""Where a module came from, and what was passed over."""

from typing import NamedTuple


class Origin(NamedTuple):
    name: str
    is_member: bool = False
    """Of an archive, so a linker may leave it out."""
    is_bitcode: bool = False
    is_thin: bool = False
    producer: str = ""
    """Such as `LLVM19.1.7`."""
    bundle: str | None = None
    """The bundle or universal file that holds it."""
    target: str | None = None
    """What that file says it is for."""


class Skipped(NamedTuple):
    input: str
    reason: str
    is_fault: bool = False
    """It is damaged or unreadable, and not merely something other than IR."""


def unreadable(name: str, error: Exception) -> Skipped:
    return Skipped(name, getattr(error, "strerror", None) or str(error), is_fault=True)
