"""What the attachments about a value claim, and when one such claim follows from others.

The hints `nontemporal` and `prof` claim nothing, and so have no rule.
"""

from collections.abc import Iterator, Sequence

from iroracle.attachments.merging.intervals import Interval, covers, intervals, outside
from iroracle.attachments.merging.model import Claims
from iroracle.attachments.merging.points import following
from iroracle.dialect import since
from iroracle.rule import rule
from iroracle.sources import langref
from iroracle_grammar.floats import float_bits
from iroracle_grammar.values import Constant, Int, Node

_LOAD = langref("load-instruction")
_POINTER_BITS = 64
_NULL = (0, 1)
_CAPTURED = {"address": {"address_is_null"}, "provenance": {"read_provenance"}}
"""Each component of a pointer, with the lesser one that it includes."""


def nodes(given: Sequence[Claims], *kinds: str) -> list[Node]:
    return [claims[kind] for claims in given for kind in kinds if kind in claims]


def _number(node: Node) -> int:
    return next((each.bits for each in node.operands if isinstance(each, Int)), 0)


def _width(node: Node) -> int:
    return next((each.width for each in node.operands if isinstance(each, Int)), 0)


def _ruled_out(given: Sequence[Claims], width: int) -> Iterator[Interval]:
    """A pass may load a pointer as an integer, or the reverse."""
    for node in nodes(given, "range"):
        if _width(node) == width:
            yield from outside(intervals(node), width)
    if width == _POINTER_BITS and nodes(given, "nonnull", "dereferenceable"):
        yield _NULL


@rule("attachments.claim.range", on=following("range"), source=langref("range-metadata"))
def range_follows(claimed: Node, given: Sequence[Claims]) -> bool:
    """`range` claims that the value is in one of its intervals. It follows if the other claims rule
    out every value outside them."""
    width = _width(claimed)
    return covers(_ruled_out(given, width), outside(intervals(claimed), width))


@rule("attachments.claim.nonnull", on=following("nonnull"), source=_LOAD)
def nonnull_follows(_claimed: Node, given: Sequence[Claims]) -> bool:
    """`nonnull` claims that the pointer is not null. It follows from itself, from
    `dereferenceable`, or from a range of the same bits that leaves out zero."""
    return covers(_ruled_out(given, _POINTER_BITS), [_NULL])


@rule("attachments.claim.align", on=following("align"), source=_LOAD)
def align_follows(claimed: Node, given: Sequence[Claims]) -> bool:
    """`align` claims that the loaded pointer is a multiple of its number. It follows from an
    alignment that is at least as large."""
    return _number(claimed) <= max(map(_number, nodes(given, "align")), default=1)


@rule("attachments.claim.noundef", on=following("noundef"), source=_LOAD, releases=since(12))
def noundef_follows(_claimed: Node, given: Sequence[Claims]) -> bool:
    """`noundef` claims that no bit of the value is undef or poison. It follows from itself, or
    from a claim that the value is dereferenceable."""
    return bool(nodes(given, "noundef", "dereferenceable", "dereferenceable_or_null"))


@rule(
    "attachments.claim.dereferenceable",
    on=following("dereferenceable"),
    source=langref("dereferenceable-metadata"),
)
def dereferenceable_follows(claimed: Node, given: Sequence[Claims]) -> bool:
    """`dereferenceable` claims that so many bytes can be read at the pointer. It follows from the
    same claim of at least as many."""
    return _number(claimed) <= max(map(_number, nodes(given, "dereferenceable")), default=0)


@rule(
    "attachments.claim.dereferenceable-or-null",
    on=following("dereferenceable_or_null"),
    source=langref("dereferenceable-or-null-metadata"),
)
def dereferenceable_or_null_follows(claimed: Node, given: Sequence[Claims]) -> bool:
    """`dereferenceable_or_null` also allows null. It follows from either kind, with at least as
    many bytes."""
    known = nodes(given, "dereferenceable", "dereferenceable_or_null")
    return _number(claimed) <= max(map(_number, known), default=0)


@rule(
    "attachments.claim.invariant-group",
    on=following("invariant.group"),
    source=langref("invariant-group-metadata"),
)
def invariant_group_follows(_claimed: Node, given: Sequence[Claims]) -> bool:
    """`invariant.group` claims that all accesses through the pointer that have it see one value.
    It follows only from itself."""
    return bool(nodes(given, "invariant.group"))


@rule("attachments.claim.fpmath", on=following("fpmath"), source=langref("fpmath-metadata"))
def fpmath_follows(claimed: Node, given: Sequence[Claims]) -> bool:
    """`fpmath` allows an error of so many ULPs. It follows from one that allows no fewer."""
    return _ulps(claimed) <= max(map(_ulps, nodes(given, "fpmath")), default=0)


def _ulps(node: Node) -> int:
    """As bits, which have the order of the positive numbers that they stand for."""
    stated = (each for each in node.operands if isinstance(each, Constant))
    return next((float_bits(each.type, each.text) for each in stated), 0)


@rule("attachments.claim.callees", on=following("callees"), source=langref("callees-metadata"))
def callees_follow(claimed: Node, given: Sequence[Claims]) -> bool:
    """`callees` claims that the call goes to one of its functions. It follows if it lists every
    function that the other lists all allow."""
    lists = [set(each.operands) for each in nodes(given, "callees")]
    return bool(lists) and set.intersection(*lists) <= set(claimed.operands)


@rule(
    "attachments.claim.captures",
    on=following("captures"),
    source=langref("captures-metadata"),
    releases=since(22),
)
def captures_follow(claimed: Node, given: Sequence[Claims]) -> bool:
    """`captures` claims that a store lets only the listed components of the pointer escape. It
    follows from one that lists no more."""

    def components(node: Node) -> set[object]:
        return {*node.operands, *(less for each in node.operands for less in lesser(each))}

    def lesser(component: object) -> set[str]:
        return _CAPTURED.get(component, set()) if isinstance(component, str) else set()

    listed = [components(each) for each in nodes(given, "captures")] or [{*_CAPTURED}]
    return any(each <= components(claimed) for each in listed)
