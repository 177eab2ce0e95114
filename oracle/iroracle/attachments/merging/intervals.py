"""Sets of unsigned integers, as `range` and `noalias.addrspace` state them."""

from collections.abc import Iterable

from iroracle_grammar.values import Int, Node

Interval = tuple[int, int]
"""It includes its start and not its end."""


def intervals(node: Node) -> list[Interval]:
    """One that wraps around becomes two."""
    bounds = [each for each in node.operands if isinstance(each, Int)]
    found = []
    for (width, low), (_, high) in zip(bounds[::2], bounds[1::2], strict=False):
        found += [(low, high)] if low < high else [(0, high), (low, 1 << width)]
    return found


def outside(inside: Iterable[Interval], width: int) -> list[Interval]:
    gaps, at = [], 0
    for low, high in [*sorted(inside), (1 << width, 1 << width)]:
        if at < low:
            gaps.append((at, low))
        at = max(at, high)
    return gaps


def covers(whole: Iterable[Interval], parts: Iterable[Interval]) -> bool:
    wanted = [(low, high) for low, high in parts if low < high]
    width = max((high for _, high in wanted), default=0).bit_length()
    gaps = outside(whole, width)
    return not any(low < end and start < high for low, high in wanted for start, end in gaps)
