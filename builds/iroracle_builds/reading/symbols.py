"""What a linker's symbol resolution sees of one file."""

from typing import NamedTuple

WEAK, HIDDEN = 1, 2
"""The traits of a symbol. Any visibility but the default counts as hidden."""


class Symbols(NamedTuple):
    defined: dict[bytes, int]
    """Each global name and its traits, in the order of the file."""
    undefined: dict[bytes, int]
    libraries: tuple[str, ...] = ()
    """That `#pragma comment(lib)` asks for, on ELF."""
    directives: str = ""
    """Options for lld-link."""
    is_complete: bool = True


def plain_name(name: bytes) -> bytes:
    """`f@@V1` is the default version of `f`, and answers to that name."""
    return name.partition(b"@@")[0] or name
