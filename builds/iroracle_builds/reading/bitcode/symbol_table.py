"""The symbols of a bitcode file, from the table that it carries for linkers."""

import struct
from collections.abc import Sequence

from iroracle_builds.reading.bitcode.blocks import Block, text_of
from iroracle_builds.reading.bitcode.modules import DATA_LAYOUT, GLOBALS, TRIPLE, BitcodeModule
from iroracle_builds.reading.errors import Damaged
from iroracle_builds.reading.symbols import HIDDEN, WEAK, Symbols, plain_name
from iroracle_grammar.strings import from_bytes

_HEADER = struct.Struct("<I12xI8xII8xII8xIIII")
_SYMBOL = struct.Struct("<II12xI")
_KNOWN_VERSIONS = (2, 3)
_VISIBILITY, _UNDEFINED, _WEAK, _GLOBAL, _FOR_LLVM_ONLY = 3, 1 << 3, 1 << 4, 1 << 10, 1 << 11
_ASSEMBLY, _VARIABLE, _FUNCTION = 4, 7, 8
_UNSEEN_LINKAGES = (2, 3, 9)
"""Appending, internal and private."""
_EXTERN_WEAK, _AVAILABLE_EXTERNALLY, _FIRST_WEAK = 7, 12, 16
_VISIBILITY_FIELDS = {_VARIABLE: 8, _FUNCTION: 9}


def triple_and_symbols(modules: Sequence[BitcodeModule]) -> tuple[str, Symbols]:
    """Of all the modules of one file. Without a data layout there is no triple. Raises Damaged."""
    try:
        return _from_table(modules) or _from_records(modules)
    except (struct.error, LookupError, ValueError) as error:
        cause = error if isinstance(error, Damaged) else "its symbol table is malformed"
        raise Damaged(str(cause)) from None


def _blob(block: Block | None) -> bytes:
    place = block.first_record().blob if block else range(0)
    return block.data[place.start : place.stop] if block else b""


def _from_table(modules: Sequence[BitcodeModule]) -> tuple[str, Symbols] | None:
    table, strings = _blob(modules[0].symbol_table), _blob(modules[0].strings)
    if len(table) < _HEADER.size:
        return None
    version, module_count, at, count, *texts, libraries_at, library_count = _HEADER.unpack_from(
        table
    )
    if version not in _KNOWN_VERSIONS or module_count != len(modules):
        return None

    def text(start: int, size: int) -> str:
        return from_bytes(strings[start : start + size])

    libraries = struct.iter_unpack("<II", table[libraries_at : libraries_at + 8 * library_count])
    found = Symbols({}, {}, tuple(text(*each) for each in libraries), text(*texts[2:]))
    for start, size, flags in _SYMBOL.iter_unpack(table[at : at + count * _SYMBOL.size]):
        if flags & (_GLOBAL | _FOR_LLVM_ONLY) == _GLOBAL:
            traits = WEAK * bool(flags & _WEAK) | HIDDEN * bool(flags & _VISIBILITY)
            name = plain_name(strings[start : start + size])
            (found.undefined if flags & _UNDEFINED else found.defined)[name] = traits
    return text(*texts[:2]), found


def _from_records(modules: Sequence[BitcodeModule]) -> tuple[str, Symbols]:
    """A linker makes the table again if it is missing. We cannot see into inline assembly."""
    found, triple, has_layout = Symbols({}, {}), "", False
    for module in modules:
        strings = _blob(module.strings)
        for code, at in module.block.scan():
            if code == TRIPLE:
                triple = text_of(module.block.record(at).operands)
            elif code == DATA_LAYOUT:
                has_layout = True
            elif code == _ASSEMBLY or (code in GLOBALS and not strings):
                found = found._replace(is_complete=False)
            elif code in GLOBALS:
                prefix = b"_" if "-apple-" in triple else b""
                _add(found, code, module.block.record(at).operands, strings, prefix)
    return triple * has_layout, found


def _add(found: Symbols, code: int, fields: list[int], strings: bytes, prefix: bytes) -> None:
    start, size, _, _, body, linkage = fields[:6]
    name = strings[start : start + size]
    if linkage in _UNSEEN_LINKAGES or name.startswith(b"llvm."):
        return
    is_declared = bool(body) if code == _FUNCTION else code == _VARIABLE and not body
    is_hidden = any(fields[_VISIBILITY_FIELDS.get(code, 6) :][:1])
    traits = WEAK * (linkage == _EXTERN_WEAK or linkage >= _FIRST_WEAK) | HIDDEN * is_hidden
    is_undefined = is_declared or linkage == _AVAILABLE_EXTERNALLY
    name = name[1:] if name.startswith(b"\1") else prefix + name
    (found.undefined if is_undefined else found.defined)[plain_name(name)] = traits
