"""Takes a linker's arguments to the files that are in the link."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from iroracle.flags.bitcode import producer_release
from iroracle_builds.linking.driver import Flavor
from iroracle_builds.linking.files import FileReader, LinkFile
from iroracle_builds.linking.gnu_line import read_gnu_line
from iroracle_builds.linking.line import Line, Request
from iroracle_builds.linking.other_lines import read_coff_line, read_macho_line
from iroracle_builds.linking.resolution import Resolution, resolve
from iroracle_builds.linking.search import Search
from iroracle_builds.linking.versions import Obstacle
from iroracle_builds.reading.arguments import File, expand
from iroracle_builds.reading.bitcode.modules import split
from iroracle_builds.reading.library import EMBEDDED_RELEASE, Library
from iroracle_builds.reading.origin import Skipped

_LINKABLE_SUFFIXES = (".o", ".obj", ".bc", ".a", ".lib", ".rlib")


class Gathered(NamedTuple):
    resolution: Resolution
    skipped: list[Skipped]
    unread: list[Skipped]
    """Damaged or too new for us, but perhaps not for lld."""
    static_shared: list[LinkFile]


def read_line(arguments: list[str], flavor: Flavor, folder: Path) -> Line:
    """Raises InputError for a list of files that cannot be read."""
    if flavor == "lld-link":
        return read_coff_line(arguments)
    if flavor == "ld64.lld":
        return read_macho_line(arguments, folder)
    return read_gnu_line(arguments, flavor)


def with_folders_expanded(requests: list[Request]) -> Iterator[Request]:
    for each in requests:
        if each.kind == "file" and os.path.isdir(each.name):  # noqa: PTH112 - Path("") is a folder
            paths = (found.path for found in expand([each.name]) if isinstance(found, File))
            yield from (each._replace(name=p) for p in paths if p.endswith(_LINKABLE_SUFFIXES))
        else:
            yield each


def gather(line: Line, flavor: Flavor, release: int, folder: Path, library: Library) -> Gathered:
    reader = FileReader(line, flavor, release, library)
    search = Search(line, flavor, folder, reader)
    resolution = resolve(search.entries(line.requests), line, release, search.dependent_library)
    if release <= EMBEDDED_RELEASE:
        _try_reading(resolution.linked, library)
    return Gathered(
        resolution, list(dict.fromkeys(search.skipped)), reader.unread, search.static_shared
    )


def _try_reading(linked: list[LinkFile], library: Library) -> None:
    """What is too new for the embedded LLVM is too new for a linker that is no later."""
    for file in linked:
        is_later = (producer_release(file.producer) or 0) > EMBEDDED_RELEASE
        if not (is_later and file.load and file.obstacle == Obstacle(None)):
            continue
        if library.refusals([next(split(file.load())).alone()])[0]:
            file.obstacle = Obstacle(f"it has a record that LLVM {EMBEDDED_RELEASE} refuses")
            return
