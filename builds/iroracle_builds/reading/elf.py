"""The header and the symbols of an ELF file, from the sections that the embedded LLVM found."""

import struct
from collections.abc import Mapping
from itertools import repeat
from typing import NamedTuple

from iroracle_builds.reading.errors import Damaged
from iroracle_builds.reading.symbols import HIDDEN, WEAK, Symbols, plain_name
from iroracle_grammar.strings import from_bytes

MAGIC = b"\x7fELF"
RELOCATABLE, SHARED = 1, 3
SECTIONS = (".symtab", ".strtab", ".dynsym", ".dynstr", ".gnu.version", ".deplibs")
_LOCAL, _WEAK_BINDING = 0, 2
_UNVERSIONED, _NOT_THE_DEFAULT = 1, 0x8000


class Header(NamedTuple):
    type: int
    machine: int
    bits: int
    is_big_endian: bool
    flags: int

    @classmethod
    def read(cls, data: bytes) -> "Header":
        if len(data) < 52:
            raise Damaged("a damaged object: its header is cut short")
        bits, order = 32 * data[4], ">" if data[5] == 2 else "<"
        layout = "16xHH28xI" if bits == 64 else "16xHH16xI"
        type, machine, flags = struct.unpack_from(order + layout, data)
        return cls(type, machine, bits, order == ">", flags)


def symbols_of(header: Header, sections: Mapping[bytes, bytes]) -> Symbols:
    is_shared, order = header.type == SHARED, ">" if header.is_big_endian else "<"
    table = sections.get(b".dynsym" if is_shared else b".symtab", b"")
    names = sections.get(b".dynstr" if is_shared else b".strtab", b"")
    versions = sections.get(b".gnu.version", b"")
    libraries = filter(None, sections.get(b".deplibs", b"").split(b"\0"))
    found = Symbols({}, {}, tuple(map(from_bytes, libraries)))
    try:
        entries = struct.iter_unpack(order + ("IBBH16x" if header.bits == 64 else "I8xBBH"), table)
        numbers = struct.iter_unpack(order + "H", versions) if versions else repeat((_UNVERSIONED,))
        for (at, info, other, section), (version,) in zip(entries, numbers, strict=False):
            # A name with a version other than the default matches nothing in an archive.
            is_versioned = version & _NOT_THE_DEFAULT if section else version > _UNVERSIONED
            if info >> 4 != _LOCAL and not is_versioned:
                name = plain_name(names[at : names.index(0, at)])
                traits = WEAK * (info >> 4 == _WEAK_BINDING) | HIDDEN * bool(other & 3)
                (found.defined if section else found.undefined)[name] = traits
    except (struct.error, ValueError):
        raise Damaged("a damaged object: its symbols cannot be read") from None
    return found
