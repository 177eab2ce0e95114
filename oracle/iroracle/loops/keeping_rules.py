"""A pass that keeps a loop keeps its hints. The documents allow metadata to be dropped, so each
known loss is a hazard. Any other loss fails a toolchain."""

import re
from collections.abc import Callable
from typing import Unpack

from iroracle.dialect import RELEASES, since, until
from iroracle.loops import points
from iroracle.loops.code import PlacedLoop, names_in
from iroracle.loops.model import LOOP, Attributes
from iroracle.loops.shapes import Shape, passing
from iroracle.loops.vocabulary import BOOKKEEPING
from iroracle.rule import AnyDeviation, hazard, rule
from iroracle.sources import langref
from iroracle.triage import Context
from iroracle_grammar.instructions import Instruction

_FROM_C = "clang, from C with a loop pragma"
_FROM_SIMD = "clang, from `#pragma omp simd`"
_EQUALITY = re.compile(r"\bicmp (?:eq|ne)\b")


@rule("loops.passes.keep-hints", on=points.keeping_hints, source=LOOP)
def keeps_hints(attributes: Attributes) -> frozenset[str]:
    """A pass that keeps a loop, and is not asked to transform it, keeps its hints. If it copies the
    loop, each copy has them. What passes record for their own use is no hint."""
    return frozenset(each.text() for each in attributes if each.name not in BOOKKEEPING)


@rule(
    "loops.passes.keep-access-groups",
    on=points.keeping_groups,
    source=langref("llvm-loop-parallel-accesses-metadata"),
)
def keeps_groups(is_parallel: bool) -> bool | None:
    """A parallel loop stays parallel: an access that replaces some of a group is in that group."""
    return is_parallel or None


def _loses_hints(
    id: str, name: str, *shapes: Shape, releases: range = RELEASES, **context: Unpack[Context]
) -> Callable[[Callable[[PlacedLoop], bool | None]], AnyDeviation]:
    """A hazard of the pass `name`. Its function says whether a loop is of the kind that it hits."""
    on, reproducer = points.losing_hints(name.partition("<")[0]), passing(name, *shapes)
    return hazard(id, of=keeps_hints, on=on, releases=releases, reproducer=reproducer, **context)


def _loses_groups(
    id: str, name: str, body: str, releases: range = RELEASES
) -> Callable[[Callable[[PlacedLoop], bool | None]], AnyDeviation]:
    reproducer = passing(name, Shape("counted", body))
    on = points.losing_groups(name)
    return hazard(
        id, of=keeps_groups, on=on, releases=releases, reproducer=reproducer, front_end=_FROM_SIMD
    )


@_loses_hints(
    "simplifycfg-makes-latch-a-switch", "simplifycfg", Shape("either-value"), front_end=_FROM_C
)
def becomes_switch(loop: PlacedLoop) -> bool:
    """A latch that compares one value with several constants becomes a switch without the loop ID,
    as in `do ... while (c == 1 || c == 4)`."""
    return any(each.has(_EQUALITY) for each in _comparisons(loop))


@_loses_hints(
    "simplifycfg-rewrites-switch-latch", "simplifycfg", Shape("switch-of-one"), front_end=_FROM_C
)
def switch_is_rewritten(loop: PlacedLoop) -> bool:
    """A switch that is a latch becomes a branch, or another switch, without the loop ID."""
    return _has_switch_latch(loop)


@_loses_hints("simplifycfg-merges-bare-latch", "simplifycfg", Shape("invariant"))
def bare_latch_is_merged(loop: PlacedLoop) -> bool:
    """A latch that only branches on an earlier value is merged into the exit test before it,
    without the loop ID."""
    return any(_is_alone(loop, each) and _is_conditional(each) for each in loop.branches)


@_loses_hints("simplifycfg-folds-latch", "simplifycfg", Shape("implied"), releases=until(12))
def simplifycfg_folds(loop: PlacedLoop) -> bool:
    """A latch whose condition follows from an earlier test loses the loop ID when it is folded."""
    return _is_decidable(loop)


@_loses_hints(
    "simplifycfg-merges-nest",
    "simplifycfg<no-keep-loops>",
    *(Shape(body="empty"), Shape()),
    releases=since(13),
    front_end=_FROM_C,
)
def nest_is_merged(loop: PlacedLoop) -> bool:
    """Without its empty outer header, a nest is one loop whose latches have two loop IDs. The next
    loop pass keeps one of them."""
    return any(map(_has_empty_header, _outer_loops(loop)))


@_loses_hints(
    "simplifycfg-overwrites-inner-id",
    "simplifycfg",
    *(Shape("after-inner"), Shape()),
    releases=until(15),
)
def simplifycfg_overwrites(loop: PlacedLoop) -> bool:
    """When an empty outer latch is removed, its loop ID replaces that of the inner loop. If
    that branch is then rewritten, both are lost."""
    return any(map(_has_empty_latch, _outer_loops(loop)))


@_loses_hints("sccp-folds-latch", "sccp", Shape("constant"), releases=since(15))
def sccp_folds(loop: PlacedLoop) -> bool:
    """A latch whose condition is constant becomes a plain branch without the loop ID."""
    return _is_decidable(loop)


@_loses_hints(
    "ipsccp-folds-latch", "ipsccp", Shape("constant"), releases=since(12), front_end=_FROM_C
)
def ipsccp_folds(loop: PlacedLoop) -> bool:
    """A latch whose condition is constant becomes a plain branch without the loop ID. This is the
    pass that does it to C."""
    return _is_decidable(loop)


@_loses_hints(
    "unswitch-moves-latch-out", "simple-loop-unswitch", Shape("invariant"), front_end=_FROM_C
)
def latch_is_hoisted(loop: PlacedLoop) -> bool:
    """If the latch's condition does not change in the loop, its branch is moved out of the loop,
    and takes the loop ID with it."""
    conditions = (names_in(each)[0] for each in loop.branches if _is_conditional(each))
    made = (loop.code.definitions.get(each) for each in conditions)
    return any(not each or each.block not in loop.own_labels for each in made)


@_loses_hints("jump-threading-folds-latch", "jump-threading", Shape("implied"), releases=until(14))
def threading_folds(loop: PlacedLoop) -> bool:
    """A latch whose condition is known becomes a plain branch without the loop ID."""
    return _is_decidable(loop)


@_loses_hints("jump-threading-folds-switch-latch", "jump-threading", Shape("switch-of-phi"))
def threading_folds_switch(loop: PlacedLoop) -> bool:
    """A switch that is a latch, and can go only one way, becomes a branch without the loop ID."""
    return _has_switch_latch(loop)


@_loses_hints(
    "correlated-propagation-folds-switch-latch",
    "correlated-propagation",
    Shape("switch-of-masked"),
    releases=since(12),
)
def propagation_folds_switch(loop: PlacedLoop) -> bool:
    """A switch that is a latch becomes a branch without the loop ID, once its dead cases go."""
    return _has_switch_latch(loop)


@_loses_hints("gvn-splits-back-edge", "gvn", Shape("counted", "reload"), releases=until(14))
def gvn_splits(loop: PlacedLoop) -> bool:
    """When a load is moved on to the back edge, the loop ID stays on the old latch."""
    has_load = any(each.opcode == "load" for each in loop.instructions)
    return has_load and any(map(_is_conditional, loop.branches))


@_loses_hints("edge-splitting-strands-id", "break-crit-edges", Shape(), releases=until(20))
def edge_is_split(loop: PlacedLoop) -> bool:
    """When a back edge is split, the loop ID stays on the block that was the latch."""
    return any(map(_is_conditional, loop.branches))


@_loses_hints(
    "flatten-drops-inner-hints",
    "loop-flatten",
    *(Shape("counted", "empty", is_marked=False), Shape("counted")),
    releases=since(12),
)
def is_flattened(loop: PlacedLoop) -> bool:
    """The one loop that is left of a flattened nest has only the outer loop's hints."""
    return loop.parent is not None


@_loses_hints("lower-switch-drops-id", "lower-switch", Shape("switch-of-range"))
def switch_is_lowered(loop: PlacedLoop) -> bool:
    """The branches that replace a switch do not get its loop ID."""
    return _has_switch_latch(loop)


@_loses_hints("structurizecfg-drops-id", "structurizecfg", Shape())
def is_structurized(_loop: PlacedLoop) -> bool:
    """Every latch is rebuilt without its loop ID."""
    return True


@_loses_hints(
    "codegenprepare-drops-empty-latch", "codegenprepare", Shape("empty"), releases=until(19)
)
def empty_latch_is_dropped(loop: PlacedLoop) -> bool:
    """An empty latch is removed with its loop ID."""
    return _has_empty_latch(loop)


@_loses_hints(
    "codegenprepare-overwrites-inner-id",
    "codegenprepare",
    *(Shape("after-inner"), Shape()),
    releases=since(20),
)
def codegenprepare_overwrites(loop: PlacedLoop) -> bool:
    """When an empty outer latch is removed, its loop ID replaces that of the inner loop."""
    return bool(loop.parent and _has_empty_latch(loop.parent))


@_loses_hints("codegenprepare-folds-switch-latch", "codegenprepare", Shape("switch-of-one"))
def codegenprepare_folds_switch(loop: PlacedLoop) -> bool:
    """A switch of one case that is a latch becomes a branch without the loop ID."""
    return _has_switch_latch(loop)


@_loses_groups("instcombine-merges-grouped-stores", "instcombine", "either-store")
def stores_are_sunk(loop: PlacedLoop) -> bool:
    """The store that replaces one on each side of a branch is in no access group, so that
    `omp simd` may fail."""
    return len({each.block for each in _stores(loop)}) > 1


@_loses_groups("simplifycfg-merges-grouped-stores", "simplifycfg", "optional-stores", until(22))
def stores_are_merged(loop: PlacedLoop) -> bool:
    """The store that replaces two conditional stores is in no access group."""
    return len({each.block for each in _stores(loop)}) > 1


@_loses_groups("memcpyopt-forms-ungrouped-memset", "memcpyopt", "run-of-stores")
def stores_become_memset(loop: PlacedLoop) -> bool:
    """The `memset` that replaces a run of stores is in no access group."""
    return len(_stores(loop)) > len({each.block for each in _stores(loop)})


def _outer_loops(loop: PlacedLoop) -> list[PlacedLoop]:
    """Of each pair of loops, one directly inside the other, that this loop is in."""
    return list(filter(None, (loop if loop.children else None, loop.parent)))


def _stores(loop: PlacedLoop) -> list[Instruction]:
    return [each for each in loop.instructions if each.opcode == "store"]


def _has_switch_latch(loop: PlacedLoop) -> bool:
    return any(each.opcode == "switch" for each in loop.branches)


def _is_conditional(branch: Instruction) -> bool:
    return len(names_in(branch)) > 1


def _is_alone(loop: PlacedLoop, branch: Instruction) -> bool:
    return all(each.opcode in ("phi", "br") for each in loop.code.by_block[branch.block])


def _has_empty_latch(loop: PlacedLoop) -> bool:
    return any(_is_alone(loop, each) and not _is_conditional(each) for each in loop.branches)


def _has_empty_header(loop: PlacedLoop) -> bool:
    branch = loop.written.own_blocks[0].terminator
    return _is_alone(loop, branch) and not _is_conditional(branch)


def _comparisons(loop: PlacedLoop) -> list[Instruction]:
    """Those on which its latches branch."""
    names = [names_in(each)[0] for each in loop.branches if each.opcode == "br"]
    found = []
    for made in filter(None, map(loop.code.definitions.get, names)):
        if made.opcode in ("or", "and", "select"):
            names += [each for each in names_in(made) if each not in names]
        found += [made] * (made.opcode == "icmp")
    return found


def _is_decidable(loop: PlacedLoop) -> bool:
    """A latch compares only constants, or values that are compared elsewhere too."""
    return any(
        all(sum(u.opcode == "icmp" for u in loop.code.users[name]) > 1 for name in names_in(each))
        for each in _comparisons(loop)
    )
