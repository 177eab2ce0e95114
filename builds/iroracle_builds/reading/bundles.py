"""Files that hold one part for each target: offload bundles and Mach-O universal files.

The formats are in https://clang.llvm.org/docs/ClangOffloadBundler.html and
https://clang.llvm.org/docs/ClangOffloadPackager.html.
"""

import re
import struct
import zlib
from collections.abc import Callable

from iroracle_builds.reading.errors import Damaged
from iroracle_grammar import limits
from iroracle_grammar.strings import from_bytes

BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
OFFLOAD_BINARY = b"\x10\xff\x10\xad"
Part = tuple[str, memoryview]
"""A target, and its contents."""
_Reader = Callable[[memoryview], tuple[list[Part], int]]
"""Gives the parts of the bundle at the start of some bytes, and its length."""
_TEXT_START = re.compile(rb"\s*; " + BUNDLE + rb"__START__ (\S+)[^\n]*")
_PADDING = re.compile(rb"[\0\s]*")
_ARCHITECTURES = {7: "i386", 12: "arm", 0x1000007: "x86_64", 0x100000C: "arm64"}
_COMPRESSED_HEADERS = {1: "<8xI8x", 2: "<12xI8x", 3: "<16xQ8x"}
_FEWEST_JAVA_VERSIONS = 43
_STEP_BYTES = 4096


def bundles_in(data: bytes) -> list[list[Part]]:
    """The parts of each bundle, if this is such a file. `ld -r` joins bundles end to end."""
    found: list[list[Part]] = []
    rest, size, most = memoryview(data), 0, 2 * len(data)
    try:
        while reader := reader_for(bytes(rest[:_STEP_BYTES])):
            parts, length = reader(rest)
            found.append(parts)
            size += sum(len(target) + len(contents) for target, contents in parts)
            most = limits.FILE_BYTES if reader is _compressed else most
            if size > most:
                raise Damaged("its parts overlap, or are past the limit of 1 GiB")
            padding = _PADDING.match(rest, length)
            assert padding
            rest = rest[padding.end() :]
    except (struct.error, OverflowError):
        raise Damaged("its table of parts is cut short; is the file truncated?") from None
    if found and rest:
        raise Damaged("there are stray bytes after its parts")
    return found


def reader_for(head: bytes) -> _Reader | None:
    if head[:4] in (b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf"):
        # A Java class starts alike, and has its version where this has its count.
        return _universal if int.from_bytes(head[4:8]) < _FEWEST_JAVA_VERSIONS else None
    if _TEXT_START.match(head):
        return _text
    readers = {BUNDLE: _binary, b"CCOB": _compressed, OFFLOAD_BINARY: _offload_binaries}
    return next((readers[magic] for magic in readers if head.startswith(magic)), None)


def _slice(data: memoryview, offset: int, size: int) -> memoryview:
    if offset + size > len(data):
        raise Damaged("a part runs past the end of the file; is it truncated?")
    return data[offset : offset + size]


def _universal(data: memoryview) -> tuple[list[Part], int]:
    entry, parts = struct.Struct(">IIQQ8x" if data[3] == 0xBF else ">IIII4x"), []
    for position in range(struct.unpack_from(">I", data, 4)[0]):
        processor, subtype, offset, size = entry.unpack_from(data, 8 + position * entry.size)
        name = _ARCHITECTURES.get(processor, f"cputype {processor}")
        variant = {("arm64", 2): "e", ("x86_64", 8): "h"}.get((name, subtype & 0xFF), "")
        parts.append((name + variant, _slice(data, offset, size)))
    return parts, len(data)


def _binary(data: memoryview) -> tuple[list[Part], int]:
    parts, at, end = [], len(BUNDLE) + 8, 0
    for _ in range(struct.unpack_from("<Q", data, len(BUNDLE))[0]):
        offset, size, length = struct.unpack_from("<QQQ", data, at)
        parts.append((from_bytes(bytes(_slice(data, at + 24, length))), _slice(data, offset, size)))
        at, end = at + 24 + length, max(end, offset + size)
    return parts, max(at, end)


def _text(data: memoryview) -> tuple[list[Part], int]:
    parts, at = [], 0
    while start := _TEXT_START.match(data, at):
        ending = re.compile(re.escape(b"; " + BUNDLE + b"__END__ " + start[1]))
        if not (end := ending.search(data, start.end())):
            raise Damaged("a part has no end; is the file truncated?")
        parts.append((from_bytes(start[1]), data[start.end() + 1 : end.start()]))
        at = end.end()
    return parts, at


def _compressed(data: memoryview) -> tuple[list[Part], int]:
    import zstandard

    version, method = struct.unpack_from("<HH", data, 4)
    if version not in _COMPRESSED_HEADERS:
        raise Damaged(f"its compression header has the unknown version {version}")
    header = struct.Struct(_COMPRESSED_HEADERS[version])
    (size,) = header.unpack_from(data)
    if not 0 < size <= limits.FILE_BYTES:
        raise Damaged(f"it is empty or {limits.FILE_TOO_LARGE} once expanded")
    stream = zstandard.ZstdDecompressor().decompressobj() if method else zlib.decompressobj()
    plain, at = bytearray(), header.size
    try:
        # In small steps, so that a false size cannot fill the memory.
        while not stream.eof and at < len(data) and len(plain) <= size:
            step = data[at : at + _STEP_BYTES]
            plain += stream.decompress(step)
            at += len(step)
    except (zlib.error, zstandard.ZstdError) as error:
        raise Damaged(f"it cannot be expanded: {error}") from None
    if len(plain) != size or not plain.startswith(BUNDLE):
        raise Damaged("it does not expand to a bundle; is the file truncated?")
    return _binary(memoryview(plain))[0], at - len(stream.unused_data)


def _offload_binaries(data: memoryview) -> tuple[list[Part], int]:
    """Each holds one part. Nothing but a repeated target shows where the next object's begin."""
    parts: dict[str, memoryview] = {}
    at = 0
    while data[at : at + 4] == OFFLOAD_BINARY:
        version, size, entry = struct.unpack_from("<4xIQQ", data, at)
        if version != 1:
            raise Damaged(f"it has the unknown version {version}")
        binary = _slice(data, at, size)
        table, count, offset, length = struct.unpack_from("<8xQQQQ", binary, entry)
        pairs = struct.iter_unpack("<QQ", _slice(binary, table, 16 * count))
        strings = {_string(binary, key): _string(binary, value) for key, value in pairs}
        target = f"{strings.get('triple', '')}--{strings.get('arch', '')}"
        if target in parts:
            break
        parts[target] = _slice(binary, offset, length)
        at += size + -size % 8
    return list(parts.items()), at


def _string(data: memoryview, offset: int) -> str:
    return from_bytes(bytes(data[offset : offset + 256]).partition(b"\0")[0])
