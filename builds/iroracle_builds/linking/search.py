"""Finds the files that a command line names, as lld does."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from iroracle_builds.linking.driver import Flavor
from iroracle_builds.linking.files import FileReader, LinkFile
from iroracle_builds.linking.line import Line, Request
from iroracle_builds.linking.scripts import read_script
from iroracle_builds.reading import elf
from iroracle_builds.reading.archives import ARCHIVES, members
from iroracle_builds.reading.bitcode.modules import BITCODE
from iroracle_builds.reading.errors import Damaged
from iroracle_builds.reading.origin import Skipped, unreadable
from iroracle_builds.reading.unpack import is_text_ir, read_limited
from iroracle_grammar.strings import from_bytes

_SHARED_SUFFIXES = {"ld.lld": (".so",), "ld64.lld": (".tbd", ".dylib")}
_DEEPEST_SCRIPT = 16


class Entry(NamedTuple):
    """A file at its place in the link."""

    file: LinkFile
    is_lazy: bool


class Search:
    def __init__(self, line: Line, flavor: Flavor, folder: Path, reader: FileReader) -> None:
        self.skipped: list[Skipped] = reader.faults
        self.static_shared: list[LinkFile] = []
        """What was asked for while linking was static. lld refuses a shared library there."""
        self._line, self._flavor, self._folder, self._reader = line, flavor, folder, reader
        self._opened: dict[str, list[LinkFile]] = {}

    def entries(self, requests: list[Request]) -> list[Entry]:
        found = [entry for request in requests for entry in self._requested(request, 0)]
        self._reader.finish()
        return found

    def dependent_library(self, name: str) -> list[Entry]:
        """Of `#pragma comment(lib)`."""
        request = Request("file", name, self._line.is_static)
        path = self._library(name, request) or self._in_folders(name) or name
        return self.entries([request._replace(name=path)])

    def _requested(self, request: Request, depth: int) -> Iterator[Entry]:
        path: str | None = request.name
        if request.kind == "library":
            path = self._library(request.name, request)
        elif (request.kind == "script" or self._flavor == "lld-link") and not self._exists(
            request.name
        ):
            path = self._in_folders(request.name) or request.name
        if path is None:
            cause = "a library that is in none of the search folders"
            self.skipped.append(Skipped(f"-l{request.name}", cause, is_fault=True))
            return
        try:
            yield from self._opening(path, request, depth)
        except (OSError, ValueError) as error:
            self.skipped.append(unreadable(os.path.normpath(path), error))

    def _exists(self, path: str) -> bool:
        return os.path.exists(self._folder / path)  # noqa: PTH110 - it never raises

    def _library(self, name: str, request: Request) -> str | None:
        if name.startswith(":"):
            return self._in_folders(name[1:])
        shared = () if request.is_static else _SHARED_SUFFIXES.get(self._flavor, ())
        return self._in_folders(*(f"lib{name}{suffix}" for suffix in (*shared, ".a")))

    def _in_folders(self, *names: str) -> str | None:
        paths = (
            f"{self._rooted(each)}/{name}" for each in self._line.search_folders for name in names
        )
        return next(filter(self._exists, paths), None)

    def _rooted(self, path: str) -> str:
        if not path.startswith("="):
            return path
        return f"{self._line.sysroot}/{path[1:].lstrip('/')}" if self._line.sysroot else path[1:]

    def _opening(self, path: str, request: Request, depth: int) -> Iterator[Entry]:
        name, place = os.path.normpath(path), self._folder / path
        if path not in self._opened:
            with place.open("rb") as file:
                if file.read(8) in ARCHIVES:
                    self._opened[path] = []
                    self._opened[path].extend(self._members(name, place, file))
                else:
                    file.seek(0)
                    data = read_limited(file)
                    if self._flavor == "ld.lld" and not data.startswith((*BITCODE, elf.MAGIC)):
                        yield from self._script(path, data, request, depth)
                        return
                    read = self._reader.read(LinkFile(name, False), data, place.read_bytes)
                    self._opened[path] = [read]
        for each in self._opened[path]:
            if request.is_static and not each.is_member:
                self.static_shared.append(each)
            yield Entry(each, not request.is_whole if each.is_member else request.is_lazy)

    def _members(self, name: str, place: Path, file: BinaryIO) -> Iterator[LinkFile]:
        for label, content, offset in members(file, place.parent):
            member = LinkFile(f"{name}({label})", is_member=True)
            try:
                data = content if isinstance(content, bytes) else content.read_bytes()
            except OSError as error:
                self.skipped.append(unreadable(member.name, error))
                continue
            source = place if isinstance(content, bytes) else content
            if self._flavor != "ld.lld" or data.startswith((*BITCODE, elf.MAGIC)):
                yield self._reader.read(member, data, partial(_reread, source, offset, len(data)))
            else:
                self.skipped.append(Skipped(member.name, "neither an ELF object nor bitcode"))

    def _script(self, path: str, data: bytes, request: Request, depth: int) -> Iterator[Entry]:
        if not data and path.endswith(".o"):
            # lld takes it for a script, but in a build it is a compile that went wrong.
            self._reader.unread.append(Skipped(os.path.normpath(path), "empty", is_fault=True))
        if is_text_ir(data):
            raise Damaged("text IR, which lld cannot read; assemble it with llvm-as")
        if depth > _DEEPEST_SCRIPT:
            raise Damaged("linker scripts name each other in a circle")
        line = self._line
        # What a script includes may be any part of one.
        script = read_script(";" * (request.kind == "script" and depth > 0) + from_bytes(data))
        for provided, names in script.assignments:
            if provided:
                line.provided.append((provided, names))
            else:
                line.roots += [(each, os.path.normpath(path)) for each in names]
        for command, operand in script.commands:
            if command == "EXTERN":
                line.undefined.append(operand)
            elif command == "ENTRY":
                line.entry = line.entry or operand
            elif command == "SEARCH_DIR":
                line.search_folders.append(operand)
            elif command == "INCLUDE":
                yield from self._requested(request._replace(kind="script", name=operand), depth + 1)
            elif operand.startswith("-l"):
                yield from self._requested(
                    request._replace(kind="library", name=operand[2:]), depth + 1
                )
            else:
                named = request._replace(kind="file", name=self._named_by_script(operand, path))
                yield from self._requested(named, depth + 1)

    def _named_by_script(self, name: str, script: str) -> str:
        sysroot = self._line.sysroot
        if name.startswith("/"):
            parents = (self._folder / script).resolve().parents
            is_inside = sysroot and (self._folder / sysroot).resolve() in parents
            return sysroot + name if is_inside else name
        if name.startswith("="):
            return self._rooted(name)
        nearby = filter(self._exists, (str(Path(script).parent / name), name))
        return next(nearby, None) or self._in_folders(name) or name


def _reread(path: Path, offset: int, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(size)
