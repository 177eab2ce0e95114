"""From what `--toolchain` says to a toolchain and its release."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from iroracle.dialect import NEWEST_KNOWN, OLDEST
from iroracle_toolchains import embedded
from iroracle_toolchains.programs import Programs
from iroracle_toolchains.toolchain import Limits, Toolchain, ToolchainError

_LINKER = re.compile(r"llvm-link(?:-(\d+))?")
# Where packages put a release: Debian, Fedora, Homebrew.
_PREFIXES = ("/usr/lib/llvm-{}", "/usr/lib64/llvm{}", "/opt/homebrew/opt/llvm@{}")
_NUMBERS_SEARCHED = range(OLDEST, NEWEST_KNOWN + 10)


def find_toolchain(name: str | None = None, limits: Limits | None = None) -> Toolchain:
    """`name` is a release number, a prefix, a build or `bin` folder, an llvm-link, or `llvmlite`.

    Without one, this is the LLVM on PATH, else llvmlite.
    """
    limits = limits or Limits()
    if name is None:
        on_path = next(_linkers_on_path(), None)
        name = str(on_path) if on_path else embedded.NAME
    if name == embedded.NAME:
        return embedded.Embedded(limits)
    if name.isdecimal():
        linker = _linker_of_release(name, limits)
        if not linker:
            raise ToolchainError(
                f"no LLVM {name}: llvm-link-{name} is not on PATH or under $LLVM_ROOT;"
                " give its folder instead, or see `iroracle toolchains`"
            )
    elif not name or not (linker := _linker_at(Path(name).expanduser().absolute())):
        raise ToolchainError(
            f"no toolchain '{name}': expected a release number, llvmlite, or a folder that holds"
            " llvm-link or bin/llvm-link"
        )
    return Programs(name, linker, limits)


def expand_names(names: Iterable[str]) -> list[str]:
    """`14-16` is each of those releases, and `all` each installed release and llvmlite."""
    expanded: list[str] = []
    for name in names:
        if name == "all":
            numbers = filter(_numbered_linker, map(str, _NUMBERS_SEARCHED))
            expanded += [*numbers, embedded.NAME]
        elif (span := re.fullmatch(r"(\d\d)-(\d\d)", name)) and span[1] <= span[2]:
            expanded += map(str, range(int(span[1]), int(span[2]) + 1))
        else:
            expanded.append(name)
    return list(dict.fromkeys(expanded))


def installed() -> list[Toolchain]:
    """Every toolchain that can be named without a path, and the default."""
    limits = Limits()
    found: list[Toolchain] = [
        Programs(str(number), linker, limits)
        for number in _NUMBERS_SEARCHED
        if (linker := _numbered_linker(str(number)))
    ]
    if plain := shutil.which("llvm-link"):
        found.append(Programs(plain, Path(plain).absolute(), limits))
    return [*found, embedded.Embedded(limits)]


def release_of(toolchain: Toolchain) -> int:
    """The major version, which may be newer than any that we know."""
    major = re.match(r"\d{1,4}", toolchain.version)
    if not major:
        raise ToolchainError(f"{toolchain.location} does not say its LLVM version; give --llvm")
    if int(major[0]) < OLDEST:
        raise ToolchainError(
            f"{toolchain.location} says it is version {toolchain.version}, and the rules start at"
            f" LLVM {OLDEST}; give --llvm if that is not its LLVM release"
        )
    return int(major[0])


def _linkers_on_path() -> Iterator[Path]:
    names = ["llvm-link", *(f"llvm-link-{number}" for number in reversed(_NUMBERS_SEARCHED))]
    return (Path(found).absolute() for found in map(shutil.which, names) if found)


def _numbered_linker(number: str) -> Path | None:
    if on_path := shutil.which(f"llvm-link-{number}"):
        return Path(on_path).absolute()
    prefixes = [Path(prefix.format(number)) for prefix in _PREFIXES]
    if root := os.environ.get("LLVM_ROOT"):
        prefixes.insert(0, Path(root, f"llvm-{number}").absolute())
    return next(filter(None, map(_linker_at, prefixes)), None)


def _linker_of_release(number: str, limits: Limits) -> Path | None:
    if linker := _numbered_linker(number):
        return linker
    plain = shutil.which("llvm-link")
    if plain and Programs(plain, Path(plain).absolute(), limits).version.startswith(f"{number}."):
        return Path(plain).absolute()
    return None


def _linker_at(path: Path) -> Path | None:
    if path.is_file():
        return path if "llvm-link" in path.name else None
    for folder in (path / "bin", path):
        named = [
            (int(found[1] or 10**6), each)
            for each in folder.glob("llvm-link*")
            if (found := _LINKER.fullmatch(each.name)) and each.is_file()
        ]
        if named:
            return max(named)[1]
    return None
