"""Attachments that say all by being there, and whose nodes the verifier does not look into."""

from iroracle.attachments import points
from iroracle.attachments.examples import LOAD, attached
from iroracle.attachments.points import Site
from iroracle.dialect import since
from iroracle.rule import Complaint, Rules, deviation
from iroracle.sources import langref
from iroracle_grammar.values import Int

rule = Rules(langref("load-instruction"))


def _unless_empty(site: Site) -> Complaint | None:
    return Complaint(f"{site.kind} metadata must be empty") if site.operands else None


@rule(
    "attachments.invariant.group.instruction",
    on=points.placing("invariant.group"),
    source=langref("invariant-group-metadata"),
    releases=since(14),
    error="invariant.group metadata is only for",
)
def group_is_on_load_or_store(site: Site) -> Complaint | None:
    """`!invariant.group` is only for `load` and `store`."""
    if site.shape.opcode in ("load", "store"):
        return None
    return Complaint("invariant.group metadata is only for loads and stores")


@rule("attachments.invariant.group.empty", on=points.on_site("invariant.group"))
def group_is_empty(site: Site) -> Complaint | None:
    """The node of `!invariant.group` is empty."""
    return _unless_empty(site)


@rule("attachments.invariant.load.empty", on=points.on_site("invariant.load"))
def invariant_load_is_empty(site: Site) -> Complaint | None:
    """The node of `!invariant.load` is empty."""
    return _unless_empty(site)


@rule("attachments.noundef.empty", on=points.on_site("noundef"), releases=since(12))
def noundef_is_empty(site: Site) -> Complaint | None:
    """The node of `!noundef` is empty."""
    return _unless_empty(site)


@deviation(
    "invariant-node-is-not-checked",
    of=(invariant_load_is_empty, group_is_empty),
    kind="missed-check",
    reproducer=attached(LOAD, "invariant.load", "i32 1"),
)
def any_invariant(*_: object) -> None:
    """The verifier accepts any node for `!invariant.load` and `!invariant.group`."""


@deviation(
    "noundef-node-is-not-checked",
    of=noundef_is_empty,
    releases=since(12),
    kind="missed-check",
    reproducer=attached(LOAD, "noundef", "i32 1"),
)
def any_noundef(*_: object) -> None:
    """The verifier accepts any node for `!noundef`."""


@rule("attachments.nontemporal.operand", on=points.on_site("nontemporal"))
def nontemporal_is_one(site: Site) -> Complaint | None:
    """The node of `!nontemporal` holds just `i32 1`."""
    if site.operands == (Int(32, 1),):
        return None
    return Complaint("nontemporal metadata must be a single i32 1")


@deviation(
    "nontemporal-node-is-not-checked",
    of=nontemporal_is_one,
    kind="missed-check",
    reproducer=attached(LOAD, "nontemporal", "i32 0"),
)
def any_nontemporal(*_: object) -> None:
    """The verifier accepts any node for `!nontemporal`, even `i32 0`."""
