"""Splits a bitcode file into its modules, and outlines each."""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from iroracle.flags.bitcode import ARC_MARKER, Outline
from iroracle.flags.model import FLAG_LIST
from iroracle_builds.inputs.bitcode.bits import Cursor
from iroracle_builds.inputs.bitcode.blocks import Block, shared_abbreviations
from iroracle_builds.inputs.bitcode.constants import C_STRING, STRING, Constants, Types, text_of
from iroracle_builds.inputs.bitcode.metadata import Metadata
from iroracle_builds.inputs.errors import Damaged, Unsupported
from iroracle_grammar.strings import from_bytes

BITCODE = MAGIC, WRAPPER = b"BC\xc0\xde", b"\xde\xc0\x17\x0b"
_INFO, _MODULE, _ATTRIBUTES, _CONSTANTS, _IDENTIFICATION = 0, 8, 10, 11, 13
_METADATA, _TYPES, _THIN_SUMMARY, _STRING_TABLE = 15, 17, 20, 23
_VERSION, _TRIPLE, _DATA_LAYOUT = 1, 2, 3
_SYMBOLS = frozenset({7, 8, 14, 15})
_PADDING = re.compile(rb"[\0\n]*")
_TARGET_ATTRIBUTE = re.compile(rb"\x04(target-cpu|target-features)\0([^\0]*)\0")


class BitcodeModule(NamedTuple):
    identification: Block | None
    block: Block
    strings: Block | None

    def alone(self) -> bytes:
        """A file that holds just this module."""
        blocks = filter(None, self)
        return MAGIC + b"".join(each.data[(each.start >> 3) - 8 : each.end >> 3] for each in blocks)


class Contents(NamedTuple):
    outline: Outline
    producer: str
    """Such as `LLVM19.1.7`."""
    is_thin: bool
    embedded: list[bytes]
    """Device code that a host module carries."""
    unsupported: str | None
    """What kept the flags from being read. The outline then has none."""


def split(data: bytes) -> Iterator[BitcodeModule]:
    """A split LTO unit has two modules, and `ld -r` joins whole files end to end."""
    at = 0
    while at < len(data):
        if data.startswith(WRAPPER, at) and len(data) - at >= 20:
            offset, size = struct.unpack_from("<II", data, at + 8)
            if offset < 20 or at + offset + size > len(data):
                raise Damaged("the wrapper is longer than the file; is the file truncated?")
            at += offset
        if not data.startswith(MAGIC, at):
            raise Damaged("stray bytes where bitcode should start")
        if at % 4:
            data, at = data[at:], 0
        cursor = Cursor(data, 8 * at + 32, 8 * len(data))
        yield from _modules(cursor)
        padding = _PADDING.match(data, cursor.at >> 3)
        assert padding
        at = padding.end()


def _modules(cursor: Cursor) -> Iterator[BitcodeModule]:
    identification, is_empty = None, True
    waiting: list[BitcodeModule] = []
    # At the top, only a block starts with these two bits.
    while cursor.at < cursor.end and cursor.data[cursor.at >> 3] & 3 == 1:
        if cursor.end - cursor.at < 64:
            raise Damaged("it ends within a header; is the file truncated?")
        cursor.skip(2)
        block = Block(cursor)
        if block.id == _IDENTIFICATION:
            identification = block
        elif block.id == _MODULE:
            waiting.append(BitcodeModule(identification, block, None))
            identification, is_empty = None, False
        elif block.id == _STRING_TABLE:
            yield from (each._replace(strings=block) for each in waiting)
            waiting.clear()
    if is_empty or identification:
        raise Damaged("it holds no module; is the file truncated?")
    yield from waiting


def contents(module: BitcodeModule) -> Contents | None:
    """None for a ThinLTO index, which only looks like a module."""
    try:
        return _contents(module)
    except Damaged:
        raise
    except (IndexError, ValueError, TypeError, OverflowError, RecursionError):
        raise Damaged("a record is malformed") from None


def _contents(module: BitcodeModule) -> Contents | None:
    block = module.block
    symbols: list[int] = []
    fields: dict[int, list[int]] = {}
    for code, at in block.scan():
        if code in _SYMBOLS:
            symbols.append(at)
        elif code in (_VERSION, _TRIPLE, _DATA_LAYOUT):
            fields[code] = block.record(at).operands
    if fields.get(_VERSION) != [2]:
        raise Damaged("its version is unknown, or older than LLVM 5")
    children = {child.id: child for child in reversed(block.children)}
    if _THIN_SUMMARY in children and not children.keys() & {_TYPES, _METADATA, _INFO}:
        return None
    if not module.strings:
        raise Damaged("it has no string table; is the file truncated?")
    shared = shared_abbreviations(children[_INFO]) if _INFO in children else {}
    for child in children.values():
        child.abbreviations += shared.get(child.id, ())

    triple, layout = (text_of(fields.get(code, ())) for code in (_TRIPLE, _DATA_LAYOUT))
    outline = Outline(triple, layout)
    if triple.startswith("amdg") and _ATTRIBUTES in children:
        outline = outline._replace(attributes=_target_attributes(children[_ATTRIBUTES]))
    unsupported = None
    if _METADATA in children:
        metadata = Metadata(children[_METADATA])
        outline = outline._replace(
            names=tuple(metadata.names), arc_marker=metadata.first_string(ARC_MARKER)
        )
    if FLAG_LIST in outline.names:
        names = module.strings.record(_first(module.strings)).blob
        types = Types(children.get(_TYPES))
        constants = Constants(block, symbols, names, types, children.get(_CONSTANTS))
        try:
            flags, definitions = metadata.spell(FLAG_LIST, constants)
            outline = outline._replace(
                flags=tuple(flags),
                definitions=tuple(definitions),
                declarations=tuple(constants.declarations),
            )
        except Unsupported as error:
            unsupported = str(error)
    has_embedded = "llvm.embedded.objects" in outline.names and _CONSTANTS in children
    embedded = _byte_arrays(children[_CONSTANTS]) if has_embedded else []
    producer = module.identification
    written_by = text_of(producer.record(_first(producer)).operands) if producer else ""
    return Contents(outline, written_by, _THIN_SUMMARY in children, embedded, unsupported)


def _first(block: Block) -> int:
    for _, at in block.scan():
        return at
    raise Damaged("a block is empty")


def _target_attributes(groups: Block) -> tuple[tuple[tuple[str, str], ...], ...]:
    found = []
    for _, at in groups.scan():
        characters = bytes(min(each, 255) for each in groups.record(at).operands)
        pairs = _TARGET_ATTRIBUTE.findall(characters)
        found.append(tuple((from_bytes(key), from_bytes(value)) for key, value in pairs))
    return tuple(dict.fromkeys(filter(None, found)))


def _byte_arrays(constants: Block) -> list[bytes]:
    records = (constants.record(at) for code, at in constants.scan() if code in (STRING, C_STRING))
    return [bytes(operands) + b"\0" * (code == C_STRING) for code, operands, _ in records]
