"""From what `--toolchain` and `--route` say to a toolchain and its release."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from iroracle.dialect import NEWEST_KNOWN, OLDEST
from iroracle_toolchains.finding import LOOKED_FOR, Found, find_at, loaded_library
from iroracle_toolchains.programs import Programs
from iroracle_toolchains.routes.clang import Clang
from iroracle_toolchains.routes.in_process import LLVMLITE, Library, Llvmlite
from iroracle_toolchains.toolchain import Limits, Route, Toolchain, ToolchainError

# Where packages put a release: Debian, Fedora, Homebrew.
_PREFIXES = ("/usr/lib/llvm-{}", "/usr/lib64/llvm{}", "/opt/homebrew/opt/llvm@{}")
_NUMBERS_SEARCHED = range(OLDEST, NEWEST_KNOWN + 10)


def find_toolchain(
    name: str | None = None, limits: Limits | None = None, route: str | None = None
) -> Toolchain:
    """Without a name, this is the LLVM on PATH, else llvmlite. `route` is the one that links."""
    limits = limits or Limits()
    if name is None:
        name = next(_linkers_on_path(), LLVMLITE)
    if name == LLVMLITE and not route:
        return Toolchain(name, "embedded", [Llvmlite(limits)])
    found = _find(name, limits)
    return Toolchain(name, str(found.location), _chosen(name, found, route, limits))


def routes_of(name: str, limits: Limits | None = None) -> list[str]:
    """Those that can link for this toolchain, the best first."""
    limits = limits or Limits()
    if name == LLVMLITE:
        return [LLVMLITE]
    return [each.name for each in _linking(_find(name, limits), limits)]


def _find(name: str, limits: Limits) -> Found:
    if name == LLVMLITE:
        raise ToolchainError("llvmlite has only one route, so --route is not for it")
    if name.isdecimal():
        if found := _numbered(name, limits) or _plain(name, limits):
            return found
        raise ToolchainError(
            f"no LLVM {name}: llvm-link-{name} is not on PATH or under $LLVM_ROOT;"
            " give its folder instead, or see `iroracle toolchains`"
        )
    path = Path(name).expanduser()
    if not path.exists() and (on_path := shutil.which(name)):
        path = Path(on_path)
    if not name or not (found := find_at(path.absolute(), limits)):
        raise ToolchainError(f"no toolchain '{name}'. What was looked for is {LOOKED_FOR}")
    return found


def _linking(found: Found, limits: Limits) -> list[Route]:
    first, *others = found.routes
    library = loaded_library(first) if isinstance(first, Programs) else None
    drivers = [each for each in others if not isinstance(each, Programs)]
    return [first, *drivers, *([Library(library, limits)] if library else [])]


def _chosen(name: str, found: Found, route: str | None, limits: Limits) -> list[Route]:
    """The route that links, and after it those that do what it cannot."""
    routes = found.routes
    if route and route != routes[0].name:
        offered = {each.name: each for each in _linking(found, limits)}
        if route not in offered:
            raise ToolchainError(f"{name} has no route '{route}': it has {', '.join(offered)}")
        chosen = offered[route]
        routes = routes[routes.index(chosen) :] if chosen in routes else [chosen]
    for each in routes[1:]:
        if isinstance(each, Clang):
            each.links = False
    # Where LLVM's own tools are there, a program that they lack is reported and not replaced.
    return routes[:1] if isinstance(routes[0], Programs) else routes


def expand_names(names: Iterable[str]) -> list[str]:
    """`14-16` is each of those releases, and `all` each installed release and llvmlite."""
    expanded: list[str] = []
    for name in names:
        if name == "all":
            expanded += [*_installed_numbers(), LLVMLITE]
        elif (span := re.fullmatch(r"(\d\d)-(\d\d)", name)) and span[1] <= span[2]:
            expanded += map(str, range(int(span[1]), int(span[2]) + 1))
        else:
            expanded.append(name)
    return list(dict.fromkeys(expanded))


def installed() -> list[Toolchain]:
    """Every toolchain that can be named without a path, and the default."""
    names = [*_installed_numbers(), *filter(None, [shutil.which("llvm-link")]), LLVMLITE]
    return list(map(find_toolchain, names))


def release_of(toolchain: Toolchain) -> int:
    """The major version, which may be newer than any that we know."""
    major = toolchain.routes[0].banner.major
    if not major:
        raise ToolchainError(f"{toolchain.location} does not say its LLVM version; give --llvm")
    if major < OLDEST:
        raise ToolchainError(
            f"{toolchain.location} says it is version {toolchain.version}, and the rules start at"
            f" LLVM {OLDEST}; give --llvm if that is not its LLVM release"
        )
    return major


def _linkers_on_path() -> Iterator[str]:
    names = ["llvm-link", *(f"llvm-link-{number}" for number in reversed(_NUMBERS_SEARCHED))]
    return (str(Path(found).absolute()) for found in map(shutil.which, names) if found)


def _installed_numbers() -> list[str]:
    return [each for each in map(str, _NUMBERS_SEARCHED) if _numbered(each, Limits())]


def _numbered(number: str, limits: Limits) -> Found | None:
    places = [prefix.format(number) for prefix in _PREFIXES]
    if root := os.environ.get("LLVM_ROOT"):
        places.insert(0, f"{root}/llvm-{number}")
    if on_path := shutil.which(f"llvm-link-{number}"):
        places.insert(0, on_path)
    return next(filter(None, (find_at(Path(each).absolute(), limits) for each in places)), None)


def _plain(number: str, limits: Limits) -> Found | None:
    plain = shutil.which("llvm-link")
    found = find_at(Path(plain).absolute(), limits) if plain else None
    return found if found and found.routes[0].banner.version.startswith(f"{number}.") else None
