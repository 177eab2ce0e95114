"""Target triples, split as LLVM splits those of a module: by position, without normalising."""

from typing import NamedTuple


class Triple(NamedTuple):
    architecture: str
    vendor: str = ""
    system: str = ""
    environment: str = ""
    """It keeps any further dashes."""


def parse_triple(text: str) -> Triple:
    return Triple(*text.split("-", 3))
