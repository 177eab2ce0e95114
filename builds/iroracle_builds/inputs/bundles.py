"""Files that hold one part for each target: offload bundles and Mach-O universal files.

The formats are in https://clang.llvm.org/docs/ClangOffloadBundler.html and
https://clang.llvm.org/docs/ClangOffloadPackager.html.
"""

import re
import struct
import zlib
from collections.abc import Callable, Iterator

from iroracle_builds.inputs.errors import Damaged
from iroracle_grammar import limits
from iroracle_grammar.strings import from_bytes

BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
OFFLOAD_BINARY = b"\x10\xff\x10\xad"
Part = tuple[str, bytes]
"""A target, and its contents."""
_TEXT_START = re.compile(rb"\s*; " + BUNDLE + rb"__START__ (\S+)[^\n]*")
_ARCHITECTURES = {7: "i386", 12: "arm", 0x1000007: "x86_64", 0x100000C: "arm64"}
_COMPRESSED_HEADERS = {1: "<8xI8x", 2: "<12xI8x", 3: "<16xQ8x"}
_FEWEST_JAVA_VERSIONS = 43


def parts(data: bytes) -> list[Part] | None:
    """None if this is no such file."""
    reader = reader_for(data)
    found, size = [], 0
    try:
        for part in reader(data) if reader else ():
            found.append(part)
            size += len(part[1]) + len(part[0])
            if size > (limits.FILE_BYTES if reader is _compressed else 2 * len(data)):
                raise Damaged("its parts overlap")
    except (struct.error, OverflowError):
        raise Damaged("its table of parts is cut short; is the file truncated?") from None
    return found if reader else None


def reader_for(head: bytes) -> Callable[[bytes], Iterator[Part]] | None:
    if head[:4] in (b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf"):
        # A Java class starts alike, and has its version where this has its count.
        return _universal if int.from_bytes(head[4:8]) < _FEWEST_JAVA_VERSIONS else None
    if _TEXT_START.match(head):
        return _text
    readers = {BUNDLE: _binary, b"CCOB": _compressed, OFFLOAD_BINARY: _offload_binaries}
    return next((readers[magic] for magic in readers if head.startswith(magic)), None)


def _slice(data: bytes, offset: int, size: int) -> bytes:
    if offset + size > len(data):
        raise Damaged("a part runs past the end of the file; is it truncated?")
    return data[offset : offset + size]


def _universal(data: bytes) -> Iterator[Part]:
    entry = struct.Struct(">IIQQ8x" if data[3] == 0xBF else ">IIII4x")
    for position in range(struct.unpack_from(">I", data, 4)[0]):
        processor, subtype, offset, size = entry.unpack_from(data, 8 + position * entry.size)
        name = _ARCHITECTURES.get(processor, f"cputype {processor}")
        variant = {("arm64", 2): "e", ("x86_64", 8): "h"}.get((name, subtype & 0xFF), "")
        yield name + variant, _slice(data, offset, size)


def _binary(data: bytes) -> Iterator[Part]:
    at = len(BUNDLE) + 8
    for _ in range(struct.unpack_from("<Q", data, len(BUNDLE))[0]):
        offset, size, length = struct.unpack_from("<QQQ", data, at)
        yield from_bytes(_slice(data, at + 24, length)), _slice(data, offset, size)
        at += 24 + length


def _text(data: bytes) -> Iterator[Part]:
    at = 0
    while start := _TEXT_START.match(data, at):
        ending = b"; " + BUNDLE + b"__END__ " + start[1]
        end = data.find(ending, start.end())
        if end < 0:
            raise Damaged("a part has no end; is the file truncated?")
        yield from_bytes(start[1]), data[start.end() + 1 : end]
        at = end + len(ending)
    if data[at:].strip():
        raise Damaged("there is text outside its parts")


def _compressed(data: bytes) -> Iterator[Part]:
    import zstandard

    version, method = struct.unpack_from("<HH", data, 4)
    if version not in _COMPRESSED_HEADERS:
        raise Damaged(f"its compression header has the unknown version {version}")
    header = struct.Struct(_COMPRESSED_HEADERS[version])
    (size,) = header.unpack_from(data)
    if not 0 < size <= limits.FILE_BYTES:
        raise Damaged(f"it is empty or {limits.FILE_TOO_LARGE} once expanded")
    packed = data[header.size :]
    try:
        if method:
            plain = zstandard.ZstdDecompressor().stream_reader(packed).read(size)
        else:
            plain = zlib.decompressobj().decompress(packed, size)
    except (zlib.error, zstandard.ZstdError) as error:
        raise Damaged(f"it cannot be expanded: {error}") from None
    if len(plain) != size or not plain.startswith(BUNDLE):
        raise Damaged("it does not expand to a bundle; is the file truncated?")
    yield from _binary(plain)


def _offload_binaries(data: bytes) -> Iterator[Part]:
    at = 0
    while data.startswith(OFFLOAD_BINARY, at):
        version, size, entry = struct.unpack_from("<4xIQQ", data, at)
        if version != 1:
            raise Damaged(f"it has the unknown version {version}")
        binary = _slice(data, at, size)
        table, count, offset, length = struct.unpack_from("<8xQQQQ", binary, entry)
        pairs = struct.iter_unpack("<QQ", _slice(binary, table, 16 * count))
        strings = {_string(binary, key): _string(binary, value) for key, value in pairs}
        target = f"{strings.get('triple', '')}--{strings.get('arch', '')}"
        yield target, _slice(binary, offset, length)
        at += size + -size % 8
    if data[at:].strip(b"\0"):
        raise Damaged("there are stray bytes after its parts")


def _string(data: bytes, offset: int) -> str:
    return from_bytes(data[offset : offset + 256].partition(b"\0")[0])
