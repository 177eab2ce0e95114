"""Lists of intervals: `!range` and `!noalias.addrspace`."""

from iroracle.attachments import points
from iroracle.attachments.examples import LOAD, attached
from iroracle.attachments.faults import crashing_on_null
from iroracle.attachments.points import Interval, Site
from iroracle.dialect import since, until
from iroracle.rule import Asserts, Complaint, Rules, deviation
from iroracle.sources import langref
from iroracle_grammar.values import Int, Metadata

rule = Rules(langref("range-metadata"))
SPACES = "noalias.addrspace"
SPACES_SINCE = 20
_VECTORS_SINCE = 17


@rule("attachments.range.instruction", on=points.placing("range"), error="Ranges are only for")
def range_is_on_load_or_call(site: Site) -> Complaint | None:
    """`!range` is only for `load`, `call` and `invoke`."""
    if site.shape.opcode in ("load", "call", "invoke"):
        return None
    return Complaint("Ranges are only for loads, calls and invokes!")


@rule(
    "attachments.noalias.addrspace.instruction",
    on=points.placing(SPACES),
    source=langref("noalias-addrspace-metadata"),
    releases=since(SPACES_SINCE),
    error="addrspace are only for memory",
)
def spaces_are_on_memory_operation(site: Site) -> Complaint | None:
    """`!noalias.addrspace` is only for `load`, `store`, `atomicrmw`, `cmpxchg` and `call`."""
    if site.shape.opcode in ("load", "store", "atomicrmw", "cmpxchg", "call"):
        return None
    return Complaint("noalias.addrspace are only for memory operations!")


@rule(
    "attachments.range.pairs",
    on=points.on_site("range", SPACES),
    error="Unfinished range|at least one range",
)
def has_whole_pairs(site: Site) -> Complaint | None:
    """A list of intervals has one or more pairs of limits."""
    if len(site.operands) % 2:
        return Complaint("Unfinished range!")
    return None if site.operands else Complaint("It should have at least one range!")


@rule("attachments.range.limits", on=points.on_limits, error="limit must be an integer")
def limits_are_integers(low: Metadata, high: Metadata, _site: Site) -> Complaint | None:
    """Both limits of an interval are constant integers."""
    for name, limit in (("lower", low), ("upper", high)):
        if not isinstance(limit, Int):
            return Complaint(f"The {name} limit must be an integer!", (limit,))
    return None


@deviation(
    "null-limit-crashes-verifier",
    of=limits_are_integers,
    kind="crash-on-invalid",
    reproducer=attached(LOAD, "range", "i32 0, null"),
)
def null_limit(said: Complaint | None, *_: object) -> Complaint | None:
    """The verifier crashes on a null limit in `!range` or `!noalias.addrspace`."""
    return crashing_on_null(said)


@rule(
    "attachments.range.pair-type",
    on=points.on_limits,
    releases=since(SPACES_SINCE),
    error="pair types must match",
)
def limits_have_one_type(low: Metadata, high: Metadata, _site: Site) -> Complaint | None:
    """The two limits of an interval have the same type."""
    return None if _type(low) == _type(high) else Complaint("Range pair types must match!")


@rule("attachments.range.type", on=points.on_limits("range"), error="must match instruction type")
def limits_have_type_of_value(low: Metadata, high: Metadata, site: Site) -> Complaint | None:
    """The limits in `!range` have the instruction's type, or from LLVM 17 that of its lanes."""
    type = site.shape.type.element if site.release >= _VECTORS_SINCE else site.shape.type
    if _type(low) == _type(high) == type.typed:
        return None
    return Complaint("Range types must match instruction type!")


@rule(
    "attachments.noalias.addrspace.type",
    on=points.on_limits(SPACES),
    source=langref("noalias-addrspace-metadata"),
    releases=since(SPACES_SINCE),
    error="addrspace type must be i32",
)
def spaces_are_i32(low: Metadata, _high: Metadata, _site: Site) -> Complaint | None:
    """The limits in `!noalias.addrspace` have the type `i32`."""
    return None if _type(low) == "i32" else Complaint("noalias.addrspace type must be i32!")


@rule(
    "attachments.range.not-empty",
    on=points.on_interval,
    error="must not be empty!|limits cannot be the same",
)
def limits_differ(interval: Interval) -> Complaint | None:
    """An interval is neither empty nor full, so its limits differ."""
    if interval.low != interval.high:
        return None
    if interval.low.signed in (0, -1):
        return Complaint("Range must not be empty!")
    return Complaint("The upper and lower limits cannot be the same value")


@deviation(
    "equal-limits-are-accepted",
    of=limits_differ,
    releases=until(16),
    kind="crash-on-invalid",
    reproducer=attached(LOAD, "range", "i32 1, i32 1"),
)
def equal_limits(said: Complaint | None, interval: Interval) -> Complaint | None:
    """Equal limits other than 0 and -1 fail an assertion, and are accepted without assertions."""
    if said and interval.low.signed not in (0, -1):
        raise Asserts("the verifier makes an interval of two equal limits", None)
    return said


@rule("attachments.range.disjoint", on=points.beside_interval, error="Intervals are overlapping")
def intervals_are_disjoint(this: Interval, other: Interval, _is_next: bool) -> Complaint | None:
    """An interval does not overlap the one before it, and the last does not overlap the first."""
    # Up to LLVM 16 equal limits get this far. They miss an interval that starts at them, unless
    # that one wraps.
    if other.low == other.high == this.low and this.low.bits < this.high.bits:
        return None
    if _holds(other, this.low) or _holds(this, other.low):
        return Complaint("Intervals are overlapping")
    return None


@rule("attachments.range.order", on=points.beside_interval, error="Intervals are not in order")
def intervals_ascend(this: Interval, other: Interval, is_next: bool) -> Complaint | None:
    """Intervals are in the signed order of their lower limits."""
    if is_next and this.low.signed <= other.low.signed:
        return Complaint("Intervals are not in order")
    return None


@rule("attachments.range.gap", on=points.beside_interval, error="Intervals are contiguous")
def intervals_do_not_touch(this: Interval, other: Interval, _is_next: bool) -> Complaint | None:
    """There is a gap between any two intervals."""
    if this.low == other.high or this.high == other.low:
        return Complaint("Intervals are contiguous")
    return None


def _type(limit: Metadata) -> str | None:
    return f"i{limit.width}" if isinstance(limit, Int) else None


def _holds(interval: Interval, value: Int) -> bool:
    low, high, count = interval.low.bits, interval.high.bits, 1 << value.width
    return (value.bits - low) % count < (high - low) % count
