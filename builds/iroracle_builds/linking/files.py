"""Reads each file of a link just far enough to resolve its symbols."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import starmap
from typing import Literal

from iroracle.flags.bitcode import producer_release
from iroracle_builds.linking import machines
from iroracle_builds.linking.driver import Flavor
from iroracle_builds.linking.line import Line
from iroracle_builds.linking.other_lines import directives_in, symbol_wanted_by
from iroracle_builds.linking.versions import Obstacle, obstacle
from iroracle_builds.reading import coff, elf
from iroracle_builds.reading.bitcode.modules import BITCODE, split
from iroracle_builds.reading.bitcode.symbol_table import triple_and_symbols
from iroracle_builds.reading.errors import Damaged
from iroracle_builds.reading.library import EMBEDDED_RELEASE, Library
from iroracle_builds.reading.origin import Skipped, damaged_bitcode, too_new, unreadable
from iroracle_builds.reading.symbols import Symbols
from iroracle_builds.reading.unpack import is_known
from iroracle_grammar.strings import from_bytes, to_bytes

_FAT_SECTION, _DIRECTIVES = ".llvm.lto", ".drectve"
_MACHO_LIBRARY = re.compile(rb"---|\{|[\xce\xcf]\xfa\xed\xfe.{8}\x06", re.DOTALL)
_BATCH_BYTES = 4 << 20
_FIRST_WITH_OPAQUE_POINTERS = 15


@dataclass(eq=False, slots=True)
class LinkFile:
    """An object, a member or a shared library."""

    name: str
    is_member: bool
    kind: Literal["bitcode", "native", "shared", "damaged"] = "native"
    symbols: Symbols = field(default_factory=lambda: Symbols({}, {}, is_complete=False))
    machine: str | None = None
    elf_flags: int | None = None
    triple: str = ""
    """Empty too if the bitcode has no data layout."""
    producer: str = ""
    obstacle: Obstacle | None = None
    load: Callable[[], bytes] | None = None
    """Gives the bitcode again. Keeping it all would take as much memory as the build has."""


class FileReader:
    """Native files go to the embedded LLVM many at a time, so call `finish` before using any."""

    def __init__(self, line: Line, flavor: Flavor, release: int, library: Library) -> None:
        self.faults: list[Skipped] = []
        """What lld cannot read either."""
        self.unread: list[Skipped] = []
        """What it may be able to."""
        self._line, self._flavor, self._release, self._library = line, flavor, release, library
        self._waiting: list[tuple[LinkFile, bytes]] = []
        self._waiting_bytes = 0
        self._names: dict[bytes, bytes] = {}

    def read(self, file: LinkFile, data: bytes, load: Callable[[], bytes]) -> LinkFile:
        if data.startswith(BITCODE):
            self._bitcode(file, data, load)
        elif data.startswith(elf.MAGIC) or (self._flavor == "lld-link" and machines.of_coff(data)):
            self._waiting.append((file, data))
            self._waiting_bytes += len(data)
            if self._waiting_bytes > _BATCH_BYTES:
                self.finish()
        elif data.startswith(coff.IMPORT):
            file.symbols = coff.symbols_of_import(data)
        elif _MACHO_LIBRARY.match(data):
            file.kind, file.symbols = "shared", Symbols({}, {})
        elif file.name.endswith((".o", ".obj")) and not is_known(data):
            file.kind = "damaged"
            self.unread.append(Skipped(file.name, "neither an object nor bitcode", is_fault=True))
        return file

    def finish(self) -> None:
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        wanted = (*elf.SECTIONS, _DIRECTIVES, *[_FAT_SECTION] * self._line.reads_fat_objects)
        found = self._library.sections([data for _, data in waiting], wanted)
        for (file, data), sections in zip(waiting, found, strict=True):
            try:
                if sections is None:
                    raise Damaged("a damaged object: its sections cannot be read")
                self._native(file, data, dict(sections))
            except Damaged as error:
                file.kind = "damaged"
                self.faults.append(unreadable(file.name, error))

    def _native(self, file: LinkFile, data: bytes, sections: dict[bytes, bytes]) -> None:
        if not data.startswith(elf.MAGIC):
            directives = from_bytes(sections.get(_DIRECTIVES.encode(), b"")).strip("\0\ufeff")
            file.symbols = self._finished(coff.symbols_of(data)._replace(directives=directives))
            file.machine = machines.of_coff(data)
            return
        header = elf.Header.read(data)
        if header.type == elf.RELOCATABLE and (bitcode := sections.get(_FAT_SECTION.encode())):
            self._bitcode(file, bitcode, lambda: bitcode)
        elif header.type in (elf.RELOCATABLE, elf.SHARED):
            file.kind = "shared" if header.type == elf.SHARED else "native"
            file.symbols = self._finished(elf.symbols_of(header, sections))
            file.machine, file.elf_flags = machines.of_elf(header), header.flags
        else:
            raise Damaged("a program, and not an object or a shared library")

    def _bitcode(self, file: LinkFile, data: bytes, load: Callable[[], bytes]) -> None:
        is_opaque = self._line.has_opaque_pointers
        if is_opaque is None:
            is_opaque = self._release >= _FIRST_WITH_OPAQUE_POINTERS
        try:
            modules = list(split(data))
            file.producer = modules[0].producer
            file.triple, symbols = triple_and_symbols(modules)
            file.obstacle = obstacle(modules, self._release, has_opaque_pointers=is_opaque)
        except Damaged as error:
            file.kind = "damaged"
            if (producer_release(file.producer) or 0) > EMBEDDED_RELEASE:
                self.unread.append(too_new(file.name, file.producer, str(error)))
            else:
                self.faults.append(damaged_bitcode(file.name, str(error)))
            return
        file.kind, file.symbols, file.load = "bitcode", self._finished(symbols), load
        file.machine = machines.of_triple(file.triple)

    def _finished(self, symbols: Symbols) -> Symbols:
        """With what its directives ask for. C++ repeats the same long names in every object."""
        intern = self._names.setdefault
        wanted = filter(None, starmap(symbol_wanted_by, directives_in(symbols.directives)))
        for name in map(to_bytes, wanted):
            if name not in symbols.defined:
                symbols.undefined[name] = 0
        return symbols._replace(
            defined={intern(name, name): traits for name, traits in symbols.defined.items()},
            undefined={intern(name, name): traits for name, traits in symbols.undefined.items()},
        )
