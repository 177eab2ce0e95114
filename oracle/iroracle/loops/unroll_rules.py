"""Unrolling, and unroll-and-jam: by how much, and the attributes of the loops that they leave."""

from iroracle.dialect import since
from iroracle.loops import points
from iroracle.loops.examples import Level, hint, loop, nest, planning, tag
from iroracle.loops.model import (
    STRUCTURE,
    Amount,
    Attribute,
    Attributes,
    Request,
    Trips,
    Version,
    either,
)
from iroracle.loops.requests import JAMMING, UNROLLING
from iroracle.rule import deviation, rule
from iroracle.sources import langref

DISABLE = Attribute("unroll.disable")
_BY_FOUR = hint("unroll.count", 4)
_JAM_BY_FOUR = hint("unroll_and_jam.count", 4)


@rule(
    "loops.unroll.count",
    on=points.unrolling_by_count,
    source=langref("llvm-loop-unroll-count-metadata"),
)
def by_count(count: int, trips: Trips) -> Amount:
    """A count is the number of copies of the body. A loop with fewer iterations than that is
    unrolled partially."""
    if isinstance(trips, int) and trips <= count:
        return "fully" if trips == count else "some"
    return count


@deviation(
    "count-above-trips-unrolls-fully",
    of=by_count,
    kind="documentation",
    front_end="clang, with `#pragma unroll 4`",
    reproducer=planning(loop("unroll", _BY_FOUR, trips=3)),
)
def fully_if_short(answer: Amount, _count: int, _trips: Trips) -> Amount:
    """A loop with fewer iterations than its count is unrolled fully, so no followup applies."""
    return "fully" if answer == "some" else answer


@rule(
    "loops.unroll.full",
    on=points.unrolling_without_count("full"),
    source=langref("llvm-loop-unroll-full-metadata"),
)
def fully(trips: Trips) -> Amount:
    """`unroll.full` leaves no loop. It needs a constant trip count."""
    return "not" if trips == "runtime" else "fully"


@rule(
    "loops.unroll.enable",
    on=points.unrolling_without_count("enable"),
    source=langref("llvm-loop-unroll-enable-metadata"),
)
def as_far_as_known(trips: Trips) -> Amount:
    """`unroll.enable` unrolls fully if the trip count is constant, and otherwise partially."""
    return "fully" if isinstance(trips, int) else "some"


@rule(
    "loops.unroll.runtime-disable",
    on=points.refusing_to_unroll,
    source=langref("llvm-loop-unroll-runtime-disable-metadata"),
)
def not_at_runtime(original: Version, _request: Request) -> bool | None:
    """With `unroll.runtime.disable`, a loop whose trip count is not constant is not unrolled."""
    is_disabled = original.attributes.first("unroll.runtime.disable") is not None
    return (is_disabled and original.trips == "runtime") or None


@deviation(
    "count-overrides-runtime-disable",
    of=not_at_runtime,
    kind="documentation",
    reproducer=planning(loop("unroll", _BY_FOUR, hint("unroll.runtime.disable"))),
)
def count_overrides(answer: bool | None, _original: Version, request: Request) -> bool | None:
    """`unroll.count` unrolls a loop whose trip count is known only at run time, in spite of
    `unroll.runtime.disable`."""
    return None if request.because and request.because.name.endswith(".count") else answer


@rule("loops.unroll.followup-unrolled", on=points.unrolled_loop, source=UNROLLING)
def unrolled(attributes: Attributes, _is_uneven: bool) -> Attributes:
    """The unrolled loop gets `followup_all` and `followup_unrolled`, which LangRef calls
    `unroll.followup`. Without them it keeps all but its unroll attributes, and gets
    `unroll.disable`."""
    renamed = Attributes(
        each._replace(name="unroll.followup_unrolled") if each.name == "unroll.followup" else each
        for each in attributes
    )
    return _unrolled(renamed)


def _unrolled(attributes: Attributes) -> Attributes:
    default = attributes.without("unroll.").plus(DISABLE)
    return either(attributes.followup("unroll", "unrolled"), default)


@deviation(
    "unroll-followup-is-not-read",
    of=unrolled,
    kind="documentation",
    reproducer=planning(loop("unroll", _BY_FOUR, hint("unroll.followup", tag("next")))),
)
def only_the_long_name(_answer: Attributes, attributes: Attributes, _: bool) -> Attributes:
    """No pass reads LangRef's `unroll.followup`."""
    return _unrolled(attributes)


@deviation(
    "uneven-unroll-loses-attributes",
    of=unrolled,
    kind="wrong-result",
    front_end="clang, with `#pragma unroll 4`",
    reproducer=planning(loop("unroll", _BY_FOUR, tag("own"), trips=6)),
)
def latch_is_new(answer: Attributes, attributes: Attributes, is_uneven: bool) -> Attributes:
    """If the factor does not divide a constant trip count, and there is no followup, the loop
    loses every attribute: its old loop ID stays on a branch that is no longer the latch."""
    is_lost = is_uneven and attributes.followup("unroll", "unrolled") is None
    return Attributes([DISABLE]) if is_lost else answer


@rule("loops.unroll.followup-remainder", on=points.new_loop("remainder"), source=UNROLLING)
def remainder(attributes: Attributes) -> Attributes | None:
    """The remainder loop gets `followup_all` and `followup_remainder`, or no attributes."""
    return attributes.followup("unroll", "remainder")


@rule(
    "loops.unroll-and-jam.followup-outer", on=points.new_loop("unroll-and-jammed"), source=JAMMING
)
def jammed_outer(attributes: Attributes) -> Attributes:
    """The unrolled outer loop gets `followup_all` and `followup_outer`. Without them it keeps all
    but its unroll attributes, and gets `unroll.disable`."""
    default = attributes.without("unroll.").plus(DISABLE)
    return either(attributes.followup("unroll_and_jam", "outer"), default)


@rule("loops.unroll-and-jam.followup-inner", on=points.inner_loop_of_jam, source=JAMMING)
def jammed_inner(_inner: Attributes, outer: Attributes, role: str | None) -> Attributes | None:
    """The jammed inner loop gets the outer loop's `followup_all` and `followup_inner`, and that of
    the remainder `followup_all` and `followup_remainder_inner`. Without them they keep theirs."""
    return outer.followup("unroll_and_jam", role) if role else None


@rule("loops.unroll-and-jam.not-made", on=points.inner_loop_of_jam, source=STRUCTURE)
def inner_if_not_made(inner: Attributes, _outer: Attributes, role: str | None) -> Attributes | None:
    """If the outer loop is not jammed after all, no followup applies to the inner loop."""
    return None if role else inner


@deviation(
    "unjammed-inner-loop-gets-followup",
    of=inner_if_not_made,
    kind="wrong-result",
    reproducer=planning(
        nest(
            "unroll-and-jam",
            Level((hint("unroll_and_jam.followup_all", tag("all")),)),
            Level((tag("own"),)),
        )
    ),
)
def followup_comes_early(
    answer: Attributes | None, _inner: Attributes, outer: Attributes, role: str | None
) -> Attributes | None:
    """The inner loop gets the followups of the remainder's inner loop before the pass decides on a
    factor, and keeps them, losing its own attributes, if the pass then leaves the nest alone."""
    early = outer.followup("unroll_and_jam", "remainder_inner")
    return answer if role or early is None else early


@rule(
    "loops.unroll-and-jam.followup-remainder", on=points.new_loop("outer remainder"), source=JAMMING
)
def outer_remainder(attributes: Attributes) -> Attributes | None:
    """The outer remainder gets `followup_all` and `followup_remainder_outer`, or no attributes."""
    return attributes.followup("unroll_and_jam", "remainder_outer")


@deviation(
    "jam-loses-remainder-followup",
    of=outer_remainder,
    releases=since(20),
    kind="wrong-result",
    reproducer=planning(
        nest(
            "unroll-and-jam",
            Level((_JAM_BY_FOUR, hint("unroll_and_jam.followup_all", tag("all")))),
            Level(),
        )
    ),
)
def followup_is_lost(_answer: Attributes | None, _attributes: Attributes) -> None:
    """The outer remainder of unroll-and-jam gets neither of its followups."""


@deviation(
    "remainder-gets-unroll-disable",
    of=(remainder, outer_remainder),
    kind="documentation",
    front_end="clang, with `#pragma unroll 4`",
    reproducer=planning(loop("unroll", _BY_FOUR)),
)
def remainder_is_disabled(answer: Attributes | None, _attributes: Attributes) -> Attributes:
    """A remainder loop without a followup gets `unroll.disable`."""
    return either(answer, Attributes([DISABLE]))
