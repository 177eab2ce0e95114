"""GNU, BSD and thin archives. A Rust rlib is one too."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import arpy  # type: ignore[import-untyped]

from iroracle_builds.inputs.errors import Damaged
from iroracle_grammar import limits
from iroracle_grammar.strings import from_bytes

_MEMBERS = (arpy.HEADER_BSD, arpy.HEADER_GNU, arpy.HEADER_NORMAL)
_SYMBOL_TABLES = ("__.SYMDEF", "/<")


def members(file: BinaryIO, folder: Path, *, is_thin: bool) -> Iterator[tuple[str, bytes | Path]]:
    """The name of each member, and its contents or, in a thin archive, its path."""
    try:
        archive = arpy.Archive(fileobj=file)
        while header := archive.read_next_header():
            if not 0 <= header.size <= limits.FILE_BYTES:
                raise Damaged("a member's size is negative, or past the limit of 1 GiB")
            if header.type not in _MEMBERS:
                continue
            name = from_bytes(header.name).rstrip("\0")
            if is_thin:
                # arpy would step over contents that a thin archive does not hold.
                archive.next_header_offset = header.file_offset
                yield name, folder / name
            elif not name.startswith(_SYMBOL_TABLES):
                yield name, arpy.ArchiveFileData(archive, header).read()
    except (arpy.ArchiveAccessError, MemoryError):
        raise Damaged("a member runs past the end of the archive; is it truncated?") from None
    except (arpy.ArchiveFormatError, ValueError, OverflowError) as error:
        raise Damaged(f"the archive is malformed: {error}") from None
