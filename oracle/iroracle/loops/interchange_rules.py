"""The interchange proposal, as its final description and its review state it.

What those leave open is a field of `Reading`, whose defaults are what the patch does.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from typing import NamedTuple

from iroracle.loops import points
from iroracle.loops.examples import Level, hint, nest, planning
from iroracle.loops.model import Attributes, Version, either
from iroracle.loops.requests import INTERCHANGING
from iroracle.loops.tree import Tree
from iroracle.loops.vocabulary import PROPOSAL
from iroracle.rule import Complaint, Crashes, Unspecified, quirk, rule, when_broken

# A cycle shows as a state that comes again. This bounds the search for one that is very long.
MOST_SWAPS = 1000
ENABLE = hint("interchange.enable", True)
CYCLE = (
    nest("interchange", Level((ENABLE, "!5")), Level(), body="rows")
    + "!5 = "
    + hint("interchange.followup_inner", ENABLE, "!5")
    + "\n"
)


class Reading(NamedTuple):
    names_before_swap: bool = True
    all_reaches_next_outer: bool = True
    innermost_first: bool = True
    failure_stops_all: bool = True
    drops_without_next_outer: bool = True


_OPEN_POINTS = {
    "names_before_swap": "whether followup_outer and followup_inner name the loops before the swap",
    "all_reaches_next_outer": "whether followup_all reaches the next outer loop",
    "failure_stops_all": "whether a request that cannot be met stops the others",
    "innermost_first": "which of two requested swaps comes first",
    "drops_without_next_outer": "what becomes of followup_next_outer on an outermost loop",
}


@rule(
    "loops.interchange.followups", on=points.swapped_loop, source=INTERCHANGING, proposal=PROPOSAL
)
def swapped(own: Attributes, outer: Attributes, role: str) -> Attributes:
    """Each swapped loop gets the outer loop's `followup_all` and its `followup_outer` or
    `followup_inner`. Without them it keeps its attributes."""
    return either(outer.followup("interchange", role), own)


@rule(
    "loops.interchange.consumed", on=points.after_request, source=INTERCHANGING, proposal=PROPOSAL
)
def consumed(outer: Attributes) -> Attributes:
    """A request and its followups are removed once the swap is made."""
    return outer.without("interchange.")


@rule(
    "loops.interchange.next-outer",
    on=points.loop_around_swap,
    source=INTERCHANGING,
    proposal=PROPOSAL,
)
def next_outer(own: Attributes, followup: Attributes) -> Attributes:
    """`followup_next_outer` is appended to the loop around the swapped pair. Loops are then looked
    at again, so that swaps can be chained."""
    return Attributes(dict.fromkeys((*own, *followup)))


@rule(
    "loops.interchange.adjacent", on=points.enabled_loops, source=INTERCHANGING, proposal=PROPOSAL
)
def are_adjacent(tree: Tree, enabled: Sequence[int]) -> Complaint | None:
    """Two adjacent loops that both ask for a swap give no order, and interchange stops there.
    Pairs that share no loop are independent."""
    among = set(enabled)
    for position in enabled:
        if (parent := tree.parents[position]) is not None and parent in among:
            outer, inner = tree.slots[parent].loop, tree.slots[position].loop
            return Complaint(
                f"interchange stops: the adjacent loops %{outer.header} and %{inner.header} both"
                " enable it, so the order of the swaps is ambiguous",
                place=outer.place,
            )
    return None


@rule(
    "loops.interchange.legality",
    on=points.refusing_to_swap,
    source=INTERCHANGING,
    proposal=PROPOSAL,
)
def is_illegal(outer: Version, inner: Version) -> bool | None:
    """A request overrides profitability, and never legality."""
    return "interchange" in outer.cannot | inner.cannot or None


@rule(
    "loops.interchange.only-when-forced",
    on=points.unasked_pairs,
    source=INTERCHANGING,
    proposal=PROPOSAL,
)
def only_when_forced(_pairs: Sequence[int], has_option: bool) -> Sequence[int] | None:
    """With `-loop-interchange-only-when-forced`, only the requested swaps are made."""
    return () if has_option else None


@rule("loops.interchange.cycle", on=points.swap_round, source=INTERCHANGING, proposal=PROPOSAL)
def never_ends(tree: Tree, state: Hashable, earlier: Collection[Hashable]) -> Complaint | None:
    """Followups must come to an end."""
    if state not in earlier and len(earlier) < MOST_SWAPS + len(tree.slots):
        return None
    message = f"the followups of interchange form a cycle: no end after {len(earlier)} swaps"
    return Complaint(message, place=tree.slots[0].loop.place)


@quirk(
    "interchange-cycle-never-ends",
    of=never_ends,
    on=when_broken(never_ends),
    kind="crash-on-invalid",
    reproducer=planning(CYCLE),
)
def hangs(*_: object) -> None:
    """The patch swaps for ever, unless an assertion stops it."""
    raise Crashes("the pass never ends, or aborts on an assertion", or_hangs=True)


@rule(
    "loops.interchange.open-points", on=points.after_swaps, source=INTERCHANGING, proposal=PROPOSAL
)
def is_decided(outcome: Callable[[Reading], Hashable]) -> None:
    """The description leaves five points to the patch. A nest whose outcome depends on one of them
    is unspecified."""
    as_patched = outcome(Reading())
    for point, question in _OPEN_POINTS.items():
        if outcome(Reading(**{point: False})) != as_patched:
            raise Unspecified(f"the proposal does not say {question}", None)
