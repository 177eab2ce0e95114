"""The symbols of a COFF object. The embedded LLVM has checked its headers, but cannot list them."""

import struct

from iroracle_builds.reading.errors import Damaged
from iroracle_builds.reading.symbols import WEAK, Symbols

IMPORT = b"\0\0\xff\xff\0\0"
_SYMBOL = struct.Struct("<8sIh2xBB")
_EXTERNAL, _WEAK_EXTERNAL = 2, 105


def symbols_of_import(data: bytes) -> Symbols:
    """A member of an import library stands for one function of a DLL."""
    name = data[20:].partition(b"\0")[0]
    return Symbols({name: 0, b"__imp_" + name: 0}, {})


def symbols_of(data: bytes) -> Symbols:
    found = Symbols({}, {})
    try:
        at, count = struct.unpack_from("<II", data, 8)
        names = at + count * _SYMBOL.size
        while at < names:
            name, value, section, kind, followers = _SYMBOL.unpack_from(data, at)
            at += (1 + followers) * _SYMBOL.size
            if kind in (_EXTERNAL, _WEAK_EXTERNAL):
                if name.startswith(bytes(4)):
                    start = names + int.from_bytes(name[4:], "little")
                    name = data[start : data.index(0, start)]
                table = found.defined if section or value else found.undefined
                table[name.rstrip(b"\0")] = WEAK * (kind == _WEAK_EXTERNAL)
    except (struct.error, ValueError):
        raise Damaged("a damaged object: its symbols cannot be read") from None
    return found
