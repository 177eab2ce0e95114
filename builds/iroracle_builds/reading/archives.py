"""GNU, BSD, thin and AIX archives. A Rust rlib is one too."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from iroracle_builds.reading.errors import Damaged
from iroracle_grammar import limits
from iroracle_grammar.strings import from_bytes

ARCHIVES = _PLAIN, _THIN, _BIG = b"!<arch>\n", b"!<thin>\n", b"<bigaf>\n"
_SYMBOL_TABLES = ("__.SYMDEF", "/<")
_CUT_SHORT = "a member runs past the end of the archive; is it truncated?"
_BAD_SIZE = "a member's size is negative, or past the limit of 1 GiB"


class Member(NamedTuple):
    label: str
    """Its name, and a number if an earlier member has that name."""
    content: bytes | Path
    """A path in a thin archive."""
    offset: int
    """Of the content, in the file that holds it."""


def members(file: BinaryIO, folder: Path) -> Iterator[Member]:
    file.seek(0)
    magic = file.read(len(_PLAIN))
    file.seek(0)
    seen: Counter[str] = Counter()
    for each in (
        _big_members(file) if magic == _BIG else _members(file, folder, is_thin=magic == _THIN)
    ):
        seen[each.label] += 1
        yield (
            each._replace(label=f"{each.label} #{seen[each.label]}")
            if seen[each.label] > 1
            else each
        )


def _members(file: BinaryIO, folder: Path, *, is_thin: bool) -> Iterator[Member]:
    import arpy  # type: ignore[import-untyped]

    try:
        archive = arpy.Archive(fileobj=file)
        while header := archive.read_next_header():
            if not 0 <= header.size <= limits.FILE_BYTES:
                raise Damaged(_BAD_SIZE)
            if header.type not in (arpy.HEADER_BSD, arpy.HEADER_GNU, arpy.HEADER_NORMAL):
                continue
            name = from_bytes(header.name).rstrip("\0")
            if is_thin:
                # arpy would step over contents that a thin archive does not hold.
                archive.next_header_offset = header.file_offset
                yield Member(name, folder / name, 0)
            elif not name.startswith(_SYMBOL_TABLES):
                yield Member(name, arpy.ArchiveFileData(archive, header).read(), header.file_offset)
    except (arpy.ArchiveAccessError, MemoryError):
        raise Damaged(_CUT_SHORT) from None
    except (arpy.ArchiveFormatError, ValueError, OverflowError) as error:
        raise Damaged(f"the archive is malformed: {error}") from None


def _big_members(file: BinaryIO) -> Iterator[Member]:
    """AIX chains its members by offsets in decimal. arpy does not read this form."""
    end = file.seek(0, os.SEEK_END)

    def read(at: int, size: int) -> bytes:
        if at + size > end:
            raise Damaged(_CUT_SHORT)
        file.seek(at)
        return file.read(size)

    def number(at: int, width: int = 20) -> int:
        if not (digits := read(at, width).strip()).isdigit():
            raise Damaged("the archive is malformed: a header has no number where one is due")
        return int(digits)

    at, last, total = number(68), number(88), 0
    while at:
        size, name_length = number(at), number(at + 108, 4)
        if size > limits.FILE_BYTES:
            raise Damaged(_BAD_SIZE)
        name = from_bytes(read(at + 112, name_length))
        start = at + 114 + name_length + name_length % 2
        if (total := total + 114 + size) > end:
            raise Damaged("its members overlap, or run past its end; is it truncated?")
        yield Member(name, read(start, size), start)
        at = 0 if at == last else number(at + 20)
