"""What is at a path, and the routes that it gives."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from iroracle_toolchains.programs import Programs, execute
from iroracle_toolchains.routes.clang import Clang
from iroracle_toolchains.routes.in_process import Library
from iroracle_toolchains.routes.lld import Lld
from iroracle_toolchains.toolchain import Limits, Route, ToolchainError, failure

LOOKED_FOR = """a release number, llvmlite, or the path of one of these:
  a folder with llvm-link, or with clang, ld.lld or both, in it or in its bin/
    (a name may have a triple before it and a number after it)
  zig, rustc, clang, llvm-link, an lld under any name, or a libLLVM"""
_LIBRARY = re.compile(r"libLLVM.*\.(?:so|dylib).*")
_LOADED = re.compile(r"^\s*libLLVM(?:-\d[\w.]*)?\.so\S* => (/.*) \(", re.MULTILINE)
# A small file of this name is a linker script that names the library.
_SCRIPT = re.compile(rb"INPUT\((\S+)\)")
_FOR_QUESTIONS = ("clang", "ld.lld", "llvm-readobj", "clang-offload-bundler")


class Found(NamedTuple):
    location: Path
    routes: list[Route]
    """Each that it has, the best first."""


def find_at(path: Path, limits: Limits) -> Found | None:
    if path.is_file():
        return _of_file(path, limits)
    for program in ("llvm-link", r"ld\.lld", "clang", "lld"):
        for folder in (path / "bin", path):
            if named := _named(folder, program):
                return _beside(named, limits)
    return None


def _named(folder: Path, program: str) -> Path | None:
    """The plain name, or else that with the highest number."""
    # A prefix is a triple, and so has two dashes at least.
    pattern = re.compile(rf"((?:[\w.]+-){{2,}})?{program}(?:-(\d+))?")
    found = [
        (not match[1], int(match[2] or 10**6), each)
        for each in (folder.iterdir() if folder.is_dir() else ())
        if (match := pattern.fullmatch(each.name)) and each.is_file()
    ]
    return max(found)[-1] if found else None


def _beside(program: Path, limits: Limits) -> Found:
    """The other programs are those with its prefix and suffix."""
    prefix, name, suffix = re.split(r"(llvm-link|ld\.lld|lld|clang)", program.name, maxsplit=1)

    @cache
    def locate(other: str) -> Path | None:
        path = program.with_name(f"{prefix}{other}{suffix}")
        return path if path.is_file() else None

    def nearest(other: str) -> Path | None:
        """Vendors give a prefix to clang alone, or a number to lld alone."""
        is_apart = name == "llvm-link" or (suffix and other == "clang")
        return locate(other) or (None if is_apart else _named(program.parent, re.escape(other)))

    routes: list[Route] = [Programs(locate, limits)] if name == "llvm-link" else []
    compiler, linker = nearest("clang"), nearest("ld.lld") or nearest("lld")
    clang = Clang([str(compiler)], limits) if compiler else None
    if linker:
        flavor = () if "ld.lld" in linker.name else ("-flavor", "gnu")
        routes.append(Lld([str(linker), *flavor], limits, clang))
    routes += filter(None, [clang])
    routes.append(
        Programs(lambda other: nearest(other) if other in _FOR_QUESTIONS else None, limits)
    )
    return Found(program, routes)


def _of_file(path: Path, limits: Limits) -> Found | None:
    if "llvm-link" in path.name or re.fullmatch(r"(.+-)?(clang|ld\.lld)(-\d+)?", path.name):
        return _beside(path, limits)
    if _LIBRARY.fullmatch(path.name):
        return Found(path, [Library(_library(path), limits)])
    if path.stem == "zig":
        # `zig cc` is this clang, behind a driver that does not take IR.
        clang = Clang([str(path), "clang"], limits)
        return Found(path, [Lld([str(path), "ld.lld"], limits, clang), clang])
    if path.stem == "rustc":
        return _of_rustc(path, limits)
    lld = Lld([str(path), "-flavor", "gnu"], limits)
    is_lld = "lld" in path.name or "LLD " in lld.execute([*lld.words, "--version"]).stdout
    return Found(path, [lld]) if is_lld else None


def _of_rustc(path: Path, limits: Limits) -> Found:
    output = execute([str(path), "--print", "sysroot"], (), limits)
    if output.ending != "ok":
        raise ToolchainError(f"{path} --print sysroot {failure(output)}")
    root = Path(output.stdout.strip(), "lib")
    llds = sorted(root.glob("rustlib/*/bin/rust-lld"))
    libraries = sorted(each for each in root.glob("libLLVM*") if _LIBRARY.fullmatch(each.name))
    routes: list[Route] = [Lld([str(each), "-flavor", "gnu"], limits) for each in llds[:1]]
    routes += (Library(_library(each), limits) for each in libraries[:1])
    if not routes:
        raise ToolchainError(f"{path} has no rustlib/*/bin/rust-lld and no libLLVM in {root}")
    return Found(path, routes)


def _library(path: Path) -> str:
    with path.open("rb") as file:
        script = _SCRIPT.match(file.read(200))
    return str(path.parent / script[1].decode() if script else path)


def loaded_library(tools: Programs) -> str | None:
    """The libLLVM that llvm-link and opt are thin drivers for.

    None for a static build, or if either is a script: the library would bypass it.
    """
    libraries = set()
    for program in ("llvm-link", "opt"):
        if words := tools.command_line(program):
            found = _LOADED.search(tools.execute(["ldd", words[0]]).stdout)
            libraries.add(found[1] if found else None)
    return libraries.pop() if len(libraries) == 1 else None
