"""Whether a release of lld can read some bitcode."""

from collections.abc import Sequence
from typing import NamedTuple

from iroracle.flags.bitcode import producer_release
from iroracle_builds.reading.bitcode.features import attribute_kinds
from iroracle_builds.reading.bitcode.modules import BitcodeModule, contents

# What each release knows, measured with its llvm-dis and opt.
LAST_ATTRIBUTE = dict(enumerate((68, 72, 77, 78, 84, 86, 87, 91, 94, 102, 103, 105), 11))
SUMMARY_VERSION = dict(enumerate((9, 9, 9, 9, 9, 9, 9, 9, 10, 12, 12, 12), 11))


class Obstacle(NamedTuple):
    """Why a linker may be unable to read a file."""

    cause: str | None
    """None if the file is merely from a later release."""
    is_in_header: bool = False
    """lld meets it as it looks for symbols, even in a member that it does not pull in."""


def obstacle(
    modules: Sequence[BitcodeModule], release: int, *, has_opaque_pointers: bool
) -> Obstacle | None:
    is_newer = (producer_release(modules[0].producer) or 0) > release
    if not is_newer and has_opaque_pointers:
        return None
    read = list(filter(None, map(contents, modules)))
    if release in LAST_ATTRIBUTE:
        kinds = [kind for each in read for _, kind in attribute_kinds(each.attributes)]
        if max(kinds, default=0) > LAST_ATTRIBUTE[release]:
            return Obstacle("it has an attribute that this lld does not know", is_in_header=True)
        if not has_opaque_pointers and any(each.pointers == "opaque" for each in read):
            return Obstacle("it has opaque pointers, and this lld typed ones", is_in_header=True)
        if any(each.summary and each.summary.version > SUMMARY_VERSION[release] for each in read):
            return Obstacle("its LTO summary is in a later format")
    return Obstacle(None) if is_newer else None
