"""Opens containers, whatever their names, until only text, bitcode and leftovers remain."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from iroracle_builds.reading import bundles
from iroracle_builds.reading.archives import ARCHIVES, members
from iroracle_builds.reading.arguments import File
from iroracle_builds.reading.bitcode.modules import BITCODE
from iroracle_builds.reading.errors import Damaged
from iroracle_builds.reading.library import Library, Sections
from iroracle_builds.reading.origin import Origin, Skipped, unreadable
from iroracle_grammar import limits
from iroracle_grammar.strings import from_bytes

_OBJECT = re.compile(
    rb"\x7fELF|\0asm|[\xce\xcf]\xfa\xed\xfe|\xfe\xed\xfa[\xce\xcf]|\x01[\xdf\xf7]"
    rb"|(\x64[\x86\xaa]|[\x4c\xc4]\x01|[\x41\x4e]\xa6).{14}\0\0|\0\0\xff\xff\x02\0",
    re.DOTALL,
)
_TEXT_IR = re.compile(
    rb"(\xef\xbb\xbf)?(\s|;[^\r\n]*+)*+"
    rb"(target\s+(triple|datalayout)|source_filename\s*=|(define|declare)\s[^\n]*@"
    rb"|![-\w.]+\s*=\s*(distinct\s*)?!|@\S+\s*=|%\S+\s*=\s*type\b)"
)
_MODULE_SUFFIXES = (".ll", ".bc", ".o", ".obj", ".a", ".rlib")
_BITCODE_SECTIONS = (".llvm.lto", ".llvmbc", "__bitcode")
_BUNDLE_SECTIONS = (".llvm.offloading", ".hip_fatbin")
_GCC_SECTIONS = (".gnu.lto_", "__wrapper_sects")
_SECTIONS = (*_BITCODE_SECTIONS, *_BUNDLE_SECTIONS, *_GCC_SECTIONS, bundles.BUNDLE.decode())
_HEAD_BYTES = 1 << 16
_BATCH_BYTES = 8 << 20
_DEEPEST = 8


class Blob(NamedTuple):
    origin: Origin
    data: bytes
    was_named: bool = False
    depth: int = 0

    def inner(self, data: bytes, label: str | None = None, **changes: object) -> "Blob":
        name = self.origin.name + (f"({label})" if label else "")
        origin = self.origin._replace(name=name, **changes)  # type: ignore[arg-type]
        return Blob(origin, data, depth=self.depth + 1)

    def part(self, target: str, data: bytes) -> "Blob":
        return self.inner(data, target, bundle=self.origin.name, target=target)

    def skipped(self, reason: str) -> Skipped:
        return Skipped(self.origin.name, reason)


Item = Blob | Skipped


def unpack(files: Iterable[File | Skipped], library: Library) -> Iterator[Item]:
    """Each Blob that comes out is bitcode, or should be text IR."""

    def opened() -> Iterator[Item]:
        for each in files:
            if isinstance(each, Skipped):
                yield each
            else:
                origin = Origin(
                    "<stdin>" if each.path == "-" else each.path, is_in_folder=not each.was_named
                )
                yield from _open(Blob(origin, b"", each.was_named), each.path)

    return unpack_blobs(opened(), library)


def unpack_blobs(items: Iterable[Item], library: Library) -> Iterator[Item]:
    for batch in _batches(items):
        objects = [each.data for each in batch if isinstance(each, Blob) and _is_object(each)]
        sections = iter(library.sections(objects, _SECTIONS))
        for each in batch:
            if isinstance(each, Skipped):
                yield each
            elif _is_object(each):
                yield from _in_object(each, next(sections), library)
            else:
                yield from _in_blob(each, library)


def _is_object(item: Item) -> bool:
    return isinstance(item, Blob) and item.depth < _DEEPEST and bool(_OBJECT.match(item.data))


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Objects go to the worker many at a time."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(item.data) if isinstance(item, Blob) else 0
        if size > _BATCH_BYTES or not _is_object(batch[0]):
            yield batch
            batch, size = [], 0
    yield batch


def _open(blob: Blob, path: str) -> Iterator[Item]:
    """`blob` has no data yet. An archive is read a member at a time."""
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            head = file.read(_HEAD_BYTES)
            if head.startswith(ARCHIVES) and file.seekable():
                yield from _in_archive(blob, file, Path(path).parent)
            elif blob.was_named or is_known(head):
                yield blob._replace(data=read_limited(file, head))
            else:
                yield _leftover(blob._replace(data=head))
    except (OSError, ValueError) as error:
        yield unreadable(blob.origin.name, error)


def read_limited(file: BinaryIO, head: bytes = b"") -> bytes:
    """The rest of a file, after `head`. A pipe has no size, so reading stops at the limit too."""
    pieces = [head]
    is_too_large = os.fstat(file.fileno()).st_size > limits.FILE_BYTES
    while not is_too_large and (piece := file.read(1 << 20)):
        pieces.append(piece)
        is_too_large = len(pieces) > (limits.FILE_BYTES >> 20) + 1
    if is_too_large or sum(map(len, pieces)) > limits.FILE_BYTES:
        raise Damaged(limits.FILE_TOO_LARGE)
    return b"".join(pieces)


def is_text_ir(head: bytes) -> bool:
    return bool(_TEXT_IR.match(head))


def is_known(head: bytes) -> bool:
    is_binary = head.startswith((*BITCODE, *ARCHIVES)) or _OBJECT.match(head)
    return bool(is_binary or bundles.reader_for(head) or is_text_ir(head))


def _leftover(blob: Blob) -> Item:
    """Something that turned up in a folder or container. Only its name can say it should be IR."""
    name = blob.origin.name.removesuffix(")")
    if name.endswith(".ll") and 0 < len(blob.data) < _HEAD_BYTES:
        return blob._replace(was_named=True)
    if name.endswith(".dll") or blob.data.startswith(b"\0\0\xff\xff"):
        return blob.skipped("a shared library, or an import from one")
    reason = "not LLVM IR, nor an object or archive" if blob.data else "empty"
    return Skipped(blob.origin.name, reason, is_fault=name.endswith(_MODULE_SUFFIXES))


def _in_blob(blob: Blob, library: Library) -> Iterator[Item]:
    try:
        if blob.depth >= _DEEPEST:
            raise Damaged(f"containers nest deeper than the limit of {_DEEPEST}")
        if blob.data.startswith(ARCHIVES):
            yield from unpack_blobs(_in_archive(blob, io.BytesIO(blob.data), Path()), library)
        elif found := bundles.bundles_in(blob.data):
            yield from unpack_blobs(_parts(blob, found), library)
        else:
            yield blob if blob.was_named or is_known(blob.data) else _leftover(blob)
    except Damaged as error:
        yield unreadable(blob.origin.name, error)


def _parts(blob: Blob, found: list[list[bundles.Part]]) -> Iterator[Item]:
    for number, parts in enumerate(found, 1):
        bundle = blob.inner(b"", f"bundle {number}") if number > 1 else blob
        # The host's part is a placeholder unless the bundle stands in for the host's object.
        kept = [bundle.part(target, bytes(data)) for target, data in parts if len(data) > 1]
        yield from kept
        if not kept:
            yield bundle.skipped("a bundle that holds nothing")


def _in_archive(blob: Blob, file: BinaryIO, folder: Path) -> Iterator[Item]:
    is_empty = True
    try:
        for label, content, _ in members(file, folder):
            is_empty = False
            member = blob.inner(b"", label, is_member=True)
            if label in ("lib.rmeta", "lib.rmeta-link"):
                yield member.skipped("Rust's metadata, which holds no code")
            elif isinstance(content, bytes):
                yield member._replace(data=content)
            elif not os.path.isfile(content):  # noqa: PTH113 - it never raises
                yield Skipped(member.origin.name, "the thin archive's file is missing", True)
            elif blob.depth:
                raise Damaged("a thin archive inside another container")
            else:
                yield from _open(member, str(content.absolute()))
        if is_empty:
            yield blob.skipped("an archive without members")
    except Damaged as error:
        yield unreadable(blob.origin.name, error)


def _in_object(blob: Blob, sections: Sections | None, library: Library) -> Iterator[Item]:
    if sections is None:
        yield Skipped(blob.origin.name, "a damaged object: its sections cannot be read", True)
        return
    named = [(from_bytes(name), data) for name, data in sections]
    # A fat object's own section is the one that LTO reads.
    code = [data for wanted in _BITCODE_SECTIONS for name, data in named if name.startswith(wanted)]
    if code and len(code[0]) > 1:
        yield blob.inner(code[0])._replace(was_named=True)
    elif code:
        yield blob.skipped("its bitcode section is only a marker (-fembed-bitcode=marker)")
    elif any(name.startswith(_GCC_SECTIONS) for name, _ in named):
        yield blob.skipped("a GCC LTO object, which holds GIMPLE and no LLVM IR")
    else:
        yield blob.skipped("a native object, without bitcode")
    prefix = bundles.BUNDLE.decode()
    joined = (b"".join(data for name, data in named if name == each) for each in _BUNDLE_SECTIONS)
    inside = [blob.inner(data) for data in joined if data]
    inside += [
        blob.part(name.removeprefix(prefix), data)
        for name, data in named
        if name.startswith(prefix) and len(data) > 1
    ]
    yield from unpack_blobs(inside, library)
