"""Splits a bitcode file into its modules, and outlines each."""

import re
import struct
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from iroracle.flags.bitcode import ARC_MARKER, Outline
from iroracle.flags.model import FLAG_LIST
from iroracle_builds.reading.bitcode import features
from iroracle_builds.reading.bitcode.bits import Cursor
from iroracle_builds.reading.bitcode.blocks import Block, shared_abbreviations, text_of
from iroracle_builds.reading.bitcode.constants import C_STRING, STRING, Constants, Globals
from iroracle_builds.reading.bitcode.metadata import Metadata
from iroracle_builds.reading.bitcode.types import Types
from iroracle_builds.reading.errors import Damaged, Unsupported
from iroracle_builds.reading.origin import Summary
from iroracle_grammar.strings import from_bytes

BITCODE = MAGIC, WRAPPER = b"BC\xc0\xde", b"\xde\xc0\x17\x0b"
_INFO, _MODULE, _ATTRIBUTES, _CONSTANTS, _IDENTIFICATION = 0, 8, 10, 11, 13
_METADATA, _TYPES, _THIN_SUMMARY, _STRING_TABLE = 15, 17, 20, 23
_VERSION, TRIPLE, DATA_LAYOUT = 1, 2, 3
GLOBALS = frozenset({7, 8, 9, 14, 18})
"""The codes of a variable, a function, an alias in two forms, and an ifunc."""
_LAST_KNOWN = 20
_NEWEST_VERSION = 2
_FULL_SUMMARY, _SYMBOL_TABLE = 24, 25
_TYPE_TEST = re.compile(rb"llvm\.(?:public\.)?type\.(?:test|checked)")
_PADDING = re.compile(rb"[\0\n]*")
_TARGET_ATTRIBUTE = re.compile(rb"\x04(target-cpu|target-features)\0([^\0]*)\0")


class BitcodeModule(NamedTuple):
    identification: Block | None
    block: Block
    strings: Block | None
    symbol_table: Block | None = None
    """Of the whole file."""

    @property
    def producer(self) -> str:
        """Such as `LLVM19.1.7`. Empty before LLVM 3.8."""
        block = self.identification
        return _producer(block.data[(block.start >> 3) - 8 : block.end >> 3]) if block else ""

    def alone(self) -> bytes:
        """A file that holds just this module."""
        blocks = filter(None, (self.identification, self.block, self.strings))
        return MAGIC + b"".join(each.data[(each.start >> 3) - 8 : each.end >> 3] for each in blocks)


@lru_cache(maxsize=64)
def _producer(identification: bytes) -> str:
    block = Block(Cursor(identification, 2, 8 * len(identification)))
    return text_of([each & 0xFF for each in block.first_record().operands])


class Contents(NamedTuple):
    outline: Outline
    summary: Summary | None
    declares_type_tests: bool
    embedded: list[bytes]
    """Device code that a host module carries."""
    unsupported: str | None
    """What kept some flags from being read. Each of them is empty in the outline."""
    attributes: Block | None
    types: Block | None
    remark: str | None = None
    """Why the outline lacks the named metadata that was asked for."""

    def elementtype_positions(self) -> set[int]:
        """Each position at which some argument has the attribute."""
        kinds = features.attribute_kinds(self.attributes)
        return {position for position, kind in kinds if kind == features.ELEMENTTYPE}

    @property
    def pointers(self) -> str | None:
        return features.pointers(self.types)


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
        elif block.id == _SYMBOL_TABLE:
            waiting = [each._replace(symbol_table=block) for each in waiting]
        elif block.id == _STRING_TABLE:
            yield from (each._replace(strings=block) for each in waiting)
            waiting.clear()
    if is_empty or identification:
        raise Damaged("it holds no module; is the file truncated?")
    yield from waiting


def contents(module: BitcodeModule, named: Collection[str] = ()) -> Contents | None:
    """None for a ThinLTO index, which only looks like a module."""
    try:
        return _contents(module, named)
    except Damaged:
        raise
    except (LookupError, ValueError, TypeError, OverflowError, RecursionError):
        raise Damaged("a record is malformed") from None


def _contents(module: BitcodeModule, named: Collection[str]) -> Contents | None:
    block = module.block
    positions: list[int] = []
    fields: dict[int, list[int]] = {}
    unknown: list[tuple[int, int]] = []
    for code, at in block.scan():
        if code in GLOBALS:
            positions.append(at)
        elif code in (_VERSION, TRIPLE, DATA_LAYOUT):
            fields[code] = block.record(at).operands
        elif code > _LAST_KNOWN:
            unknown.append((code, at))
    (version,) = fields.get(_VERSION, [0])
    if version > _NEWEST_VERSION:
        raise Damaged(f"its format has the unknown version {version}")
    children = {child.id: child for child in reversed(block.children)}
    if _THIN_SUMMARY in children and not children.keys() & {_TYPES, _METADATA, _INFO}:
        return None
    if version == _NEWEST_VERSION and not module.strings:
        raise Damaged("it has no string table; is the file truncated?")
    shared = shared_abbreviations(children[_INFO]) if _INFO in children else {}
    for child in children.values():
        child.abbreviations += shared.get(child.id, ())

    triple, layout = (text_of(fields.get(code, ())) for code in (TRIPLE, DATA_LAYOUT))
    outline = Outline(triple, layout)
    if triple.startswith("amdg") and _ATTRIBUTES in children:
        outline = outline._replace(attributes=_target_attributes(children[_ATTRIBUTES]))
    unsupported = remark = None
    if _METADATA in children:
        metadata = Metadata(children[_METADATA])
        outline = outline._replace(
            names=tuple(metadata.names), arc_marker=metadata.first_string(ARC_MARKER)
        )
    wanted = [name for name in outline.names if name in named]
    if wanted or FLAG_LIST in outline.names:
        strings = module.strings if version == _NEWEST_VERSION else None
        names = strings.first_record().blob if strings else None
        # A record that follows the metadata cannot have changed what it refers to.
        unknown_code = next((code for code, at in unknown if at < children[_METADATA].start), None)
        globals = Globals(block, positions, names, unknown_code)
        constants = Constants(globals, Types(children.get(_TYPES)), children.get(_CONSTANTS))
        if FLAG_LIST in outline.names:
            outline, unsupported = _with_flags(outline, metadata, constants)
        if wanted:
            outline, remark = _with_named(outline, wanted, metadata, constants)
    has_embedded = "llvm.embedded.objects" in outline.names and _CONSTANTS in children
    embedded = _byte_arrays(children[_CONSTANTS]) if has_embedded else []
    table = module.strings
    has_tests = bool(table and _TYPE_TEST.search(table.data, table.start >> 3, table.end >> 3))
    found, is_thin = (
        children.get(_THIN_SUMMARY) or children.get(_FULL_SUMMARY),
        _THIN_SUMMARY in children,
    )
    summary = features.summary_of(found, is_thin, has_tests) if found else None
    attributes, types = children.get(_ATTRIBUTES), children.get(_TYPES)
    return Contents(outline, summary, has_tests, embedded, unsupported, attributes, types, remark)


def _with_flags(
    outline: Outline, metadata: Metadata, constants: Constants
) -> tuple[Outline, str | None]:
    def obstacle(root: int) -> str | None:
        try:
            metadata.spell([root], constants)
        except Unsupported as error:
            return str(error)
        return None

    roots, unsupported = metadata.operands(FLAG_LIST), None
    try:
        flags, definitions = metadata.spell(roots, constants)
    except Unsupported as error:
        readable, unsupported = [root for root in roots if not obstacle(root)], str(error)
        flags, definitions = metadata.spell(readable, constants)
        by_root = dict(zip(readable, flags, strict=True))
        flags = [by_root.get(root, "") for root in roots]
    spelt = outline._replace(
        flags=tuple(flags),
        definitions=tuple(definitions),
        declarations=tuple(constants.declarations),
    )
    return spelt, unsupported


def _with_named(
    outline: Outline, names: list[str], metadata: Metadata, constants: Constants
) -> tuple[Outline, str | None]:
    lists = list(map(metadata.operands, names))
    try:
        roots = [root for each in lists for root in each]
        spelt, definitions = metadata.spell(roots, constants, after=len(outline.definitions))
    except Unsupported as error:
        return outline, f"its named metadata was left out, since that depends on {error}"
    references = iter(spelt)
    named = tuple((n, tuple(islice(references, len(e)))) for n, e in zip(names, lists, strict=True))
    return outline._replace(
        named=named,
        named_definitions=tuple(definitions),
        declarations=tuple(constants.declarations),
    ), None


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
