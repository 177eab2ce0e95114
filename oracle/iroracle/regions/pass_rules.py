"""What stock LLVM promises about markers, and the hazards that it leaves open.

To LLVM a marker is a call of an unknown function. It promises nothing about the shape of a region,
so a hazard is no fault of a toolchain, unless that toolchain has the proposal.
"""

from iroracle.dialect import Dialect, since
from iroracle.regions import PROPOSAL, structure_rules
from iroracle.regions.examples import DIE, FLAG, REST, Step, branch, program, region, work
from iroracle.regions.points import Change, Damage, Promise, after_pass, on_damage
from iroracle.regions.vocabulary import GUARDS, enforced
from iroracle.rule import AnyDeviation, Reproducer, hazard
from iroracle.run import Run
from iroracle.sources import langref

HOISTING = "simplifycfg-hoisting"
"""simplifycfg as it runs late in the pipeline: it hoists common instructions."""
O2 = "O2"
CONVERGENT_STAYS_SINCE = 17


@enforced("regions.passes.same-trace", on=after_pass, source=langref("operand-bundles"))
def same_trace(change: Change) -> Promise:
    """After any pass or link, the same markers run in the same order, with the same bundles and
    the same values in them."""
    before, after = change.traces
    breach = "when it is executed, other markers run, or with other operands"
    return Promise("the same markers run", breach if before != after else None)


@enforced("regions.passes.noduplicate", on=after_pass, source=langref("function-attributes"))
def not_duplicated(change: Change) -> Promise | None:
    """No pass duplicates a marker that is `noduplicate`."""
    if "noduplicate" not in change.guards:
        return None
    before, after = change.markers
    breach = "a noduplicate marker is duplicated" if after - before else None
    return Promise("no marker is duplicated", breach)


def _after(name: str, *steps: Step, form: str = "region") -> Reproducer:
    return Reproducer("regions", (program(*steps, setting=f"pass={name}", form=form),))


RETESTED = (region(branch((work(1),), (work(2),))), branch((work(3),), on=FLAG))
ON_BOTH_SIDES = (branch((region(work(1)),), (region(REST),)),)
FATAL = (region(DIE),)
_MAY_DIE_IN_LOOP = (Step("loop", 2, (region(Step("assert")),)),)
_NEVER_TAKEN = program(branch((region(),)), setting="pass=instcombine").replace("%a, l", "false, l")


@hazard(
    "jump-threading-duplicates-markers",
    of=structure_rules.single_exit,
    on=on_damage,
    reproducer=_after("jump-threading", *RETESTED),
)
def threading_duplicates(damage: Damage) -> bool:
    """Hazard: jump-threading copies a block whose branch a predecessor decides, so an exit in it
    becomes two. `convergent` or `noduplicate` prevents it."""
    is_copied = damage.by == "jump-threading" and damage.effect != "deletes"
    return is_copied and damage.guards.isdisjoint(GUARDS)


@hazard(
    "jump-threading-deletes-exit",
    of=structure_rules.has_exit,
    on=on_damage,
    reproducer=_after("jump-threading", branch((), (region(Step("assert")),), on=2)),
)
def threading_deletes(damage: Damage) -> bool:
    """Hazard: jump-threading deletes a block that it finds dead, so a region whose other paths
    never return is left without its exit. No attribute prevents it."""
    return damage.by == "jump-threading" and damage.effect == "deletes"


@hazard(
    "simplifycfg-duplicates-markers",
    of=structure_rules.single_exit,
    on=on_damage,
    reproducer=_after("simplifycfg", *RETESTED),
)
def folding_duplicates(damage: Damage) -> bool:
    """Hazard: simplifycfg copies a small block that branches on a phi of constants, so an exit in
    it becomes two. `convergent` or `noduplicate` prevents it."""
    is_folded = damage.by.startswith("simplifycfg") and damage.effect == "duplicates"
    return is_folded and damage.guards.isdisjoint(GUARDS)


@hazard(
    "simplifycfg-fuses-regions",
    of=structure_rules.single_exit,
    on=on_damage,
    reproducer=_after(HOISTING, *ON_BOTH_SIDES),
)
def hoisting_fuses(damage: Damage) -> bool:
    """Hazard: simplifycfg hoists or sinks equal markers from the two sides of a branch, which fuses
    two regions. `convergent` prevents it from LLVM 17; `noduplicate` does not."""
    is_guarded = "convergent" in damage.guards and damage.release >= CONVERGENT_STAYS_SINCE
    return damage.by.startswith("simplifycfg") and damage.effect == "fuses" and not is_guarded


@hazard(
    "simplifycfg-deletes-exit",
    of=structure_rules.has_exit,
    on=on_damage,
    reproducer=_after("simplifycfg", *FATAL),
)
def dead_exit_goes(damage: Damage) -> bool:
    """Hazard: simplifycfg deletes an exit that follows a call that does not return. No attribute
    prevents it."""
    return damage.by.startswith("simplifycfg") and damage.effect == "deletes"


@hazard(
    "instcombine-deletes-exit",
    of=structure_rules.has_exit,
    on=on_damage,
    reproducer=Reproducer("regions", (_NEVER_TAKEN,)),
)
def dead_block_is_emptied(damage: Damage) -> bool:
    """Hazard: instcombine empties a block that it finds dead, but for what makes a token, so an
    entry is left without its exit. No attribute prevents it."""
    return damage.by == "instcombine"


@hazard(
    "ipsccp-deletes-exit",
    of=structure_rules.has_exit,
    on=on_damage,
    releases=since(12),
    reproducer=_after("ipsccp", branch((), (region(Step("assert")),), on=2)),
)
def implied_branch_goes(damage: Damage) -> bool:
    """Hazard: ipsccp deletes an exit that an earlier test shows to be dead, and leaves the entry.
    No attribute prevents it."""
    return damage.by == "ipsccp" and damage.effect == "deletes"


@hazard(
    "loop-unroll-shares-dead-end",
    of=structure_rules.exit_post_dominates,
    on=on_damage,
    reproducer=_after("loop-unroll", *_MAY_DIE_IN_LOOP, form="intrinsic"),
)
def unrolling_shares(damage: Damage) -> bool:
    """Hazard: loop-unroll copies a region, but not a path in it that never returns, so the copies
    share a side exit. `noduplicate` prevents it, and so does the token form."""
    return damage.by == "loop-unroll" and "noduplicate" not in damage.guards


@hazard(
    "unswitch-copies-entry-alone",
    of=structure_rules.has_exit,
    on=on_damage,
    reproducer=_after("simple-loop-unswitch", *_MAY_DIE_IN_LOOP, form="intrinsic"),
)
def unswitching_strands(damage: Damage) -> bool:
    """Hazard: simple-loop-unswitch makes a loop for each side of a branch. If one side never
    returns, that copy of a region has an entry and no exit. `convergent` or `noduplicate` prevents
    it."""
    lacks_exit = damage.by == "simple-loop-unswitch" and damage.effect == "deletes"
    return lacks_exit and damage.guards.isdisjoint(GUARDS)


@hazard(
    "pipeline-damages-regions",
    of=structure_rules.single_exit,
    on=on_damage,
    symptom_of="jump-threading-duplicates-markers",
    reproducer=_after(O2, *RETESTED),
)
def pipeline_damages(damage: Damage) -> bool:
    """Hazard: -O2 runs each of the passes that damage regions. `convergent` prevents the most, but
    no attribute prevents all."""
    return damage.by == O2


def explaining(damage: Damage) -> list[AnyDeviation]:
    """The hazards that do such damage."""
    run = Run(Dialect(release=damage.release, proposals=frozenset({PROPOSAL})))
    run.answers(on_damage, damage)
    return run.met
