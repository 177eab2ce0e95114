"""Where the members of a type lie. Each is aligned to its size, as on the usual 64-bit targets."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from iroracle_grammar.results import Bodies, body_of
from iroracle_grammar.types import Type

POINTER_BITS = 64
_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "pointer": POINTER_BITS}
_DEEPEST = 64


class Untraceable(Exception):
    """The function has something that we cannot follow."""


class _Layout(NamedTuple):
    size: int
    alignment: int
    offsets: tuple[int, ...] = ()


@lru_cache(maxsize=256)
def bits_in(type_: Type) -> int:
    if type_.kind in ("vector", "array") and not type_.is_scalable_vector:
        return type_.size * bits_in(type_.members[0])
    if type_.kind != "integer" and type_.kind not in _BITS:
        raise Untraceable(f"the type {type_.opaque[:40]}")
    return _BITS.get(type_.kind, type_.size)


def bytes_in(type_: Type) -> int:
    return -(-bits_in(type_) // 8)


def strides(
    whole: Type, indices: Sequence[int | None], bodies: Bodies
) -> Iterator[tuple[int, int]]:
    """For each index of a getelementptr, what it is multiplied by and what is added for it."""
    yield _layout(whole, bodies).size, 0
    for index in indices[1:]:
        outer = body_of(whole, bodies)
        whole = outer.members[position := outer.position_of(index)]
        if outer.kind == "struct":
            yield 0, _layout(outer, bodies).offsets[position]
        else:
            yield _layout(whole, bodies).size, 0


@lru_cache(maxsize=1024)
def _layout(written: Type, bodies: Bodies, depth: int = 0) -> _Layout:
    type_ = body_of(written, bodies)
    if depth > _DEEPEST:
        raise Untraceable(f"types that are nested more than {_DEEPEST} deep")
    if type_.kind not in ("array", "struct"):
        size = 1 << (bytes_in(type_) - 1).bit_length()
        return _Layout(size, size)
    members = [_layout(each, bodies, depth + 1) for each in type_.members]
    if type_.kind == "array":
        return _Layout(type_.size * members[0].size, members[0].alignment)
    offsets, end, alignment = [], 0, 1
    for each in members:
        own = 1 if type_.is_packed else each.alignment
        offsets.append(end + -end % own)
        end, alignment = offsets[-1] + each.size, max(alignment, own)
    return _Layout(end + -end % alignment, alignment, tuple(offsets))
