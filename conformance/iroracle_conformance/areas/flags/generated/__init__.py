"""The cases that the oracle answers."""

from collections.abc import Iterator

from iroracle_conformance.areas.flags.generated import (
    checked_keys,
    loading,
    merging,
    targets,
    verifying,
)
from iroracle_conformance.case import Case


def cases() -> Iterator[Case]:
    for part in (verifying, checked_keys, loading, merging, targets):
        yield from part.cases()
