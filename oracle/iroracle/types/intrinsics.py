"""Which `llvm.*` names are intrinsics in a release."""

import tomllib
from functools import cache
from importlib.resources import files

from iroracle.dialect import NEWEST_KNOWN

PREFIX = "@llvm."


@cache
def _names(table: str, release: int) -> frozenset[str]:
    text = files(__package__).joinpath("intrinsics.toml").read_text("utf-8")
    found: set[str] = set()
    for span, names in tomllib.loads(text)[table].items():
        first, _, last = span.partition("-")
        if int(first) <= release <= int(last or NEWEST_KNOWN):
            found.update(names.split())
    return frozenset(found)


def is_reserved(name: str) -> bool:
    return name.startswith((PREFIX, '@"llvm.'))


def plain(name: str) -> str:
    """`@llvm.abs.i8` is `abs.i8`."""
    return name.replace('"', "").removeprefix(PREFIX)


def base_name(name: str, release: int) -> str | None:
    """`memcpy` for `@llvm.memcpy.p0.p0.i64`. None unless the release has it for every target."""
    parts, known = plain(name).split(".", 10), _names("generic", release)
    prefixes = (".".join(parts[:count]) for count in range(len(parts), 0, -1))
    return next((each for each in prefixes if each in known), None)


def is_of_target(name: str, release: int) -> bool:
    """It is in a target's name space. Which names those hold is not recorded."""
    return plain(name).partition(".")[0] in _names("targets", release)
