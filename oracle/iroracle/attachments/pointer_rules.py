"""Claims about a pointer: `!nonnull`, `!align`, `!dereferenceable` and `!captures`."""

from iroracle.attachments import points
from iroracle.attachments.examples import LOAD_POINTER, STORE_POINTER, attached
from iroracle.attachments.faults import crashing_on_null
from iroracle.attachments.points import Site
from iroracle.dialect import since, until
from iroracle.rule import Complaint, Rules, deviation
from iroracle.sources import langref
from iroracle_grammar.values import Int

rule = Rules(langref("load-instruction"))
_DEREFERENCEABLE = points.on_site("dereferenceable", "dereferenceable_or_null")
_BOTH = "dereferenceable, dereferenceable_or_null"
_COMPONENTS = ("address", "address_is_null", "provenance", "read_provenance")


def _unless_pointer_load(site: Site) -> Complaint | None:
    if site.shape.type.kind != "pointer" or site.shape.opcode == "store":
        return Complaint(f"{site.kind} applies only to pointer types")
    if site.shape.opcode != "load":
        advice = "use attributes for calls or invokes"
        return Complaint(f"{site.kind} applies only to load instructions, {advice}")
    return None


def _unless_one_i64(site: Site, name: str, takes: str) -> Complaint | None:
    match site.operands:
        case [Int(width=64)]:
            return None
        case [other]:
            return Complaint(f"{name} metadata value must be an i64!", (other,))
    return Complaint(f"{name} {takes} one operand!")


@rule("attachments.nonnull.instruction", on=points.placing("nonnull"), error="nonnull applies only")
def nonnull_is_on_pointer_load(site: Site) -> Complaint | None:
    """`!nonnull` is only for a load of a pointer."""
    return _unless_pointer_load(site)


@rule("attachments.nonnull.empty", on=points.placing("nonnull"), error="nonnull metadata must be")
def nonnull_is_empty(site: Site) -> Complaint | None:
    """The node of `!nonnull` is empty."""
    return Complaint("nonnull metadata must be empty") if site.operands else None


@deviation(
    "nonnull-node-is-not-checked",
    of=nonnull_is_empty,
    releases=until(15),
    kind="missed-check",
    reproducer=attached(LOAD_POINTER, "nonnull", "i32 1"),
)
def any_nonnull(*_: object) -> None:
    """The verifier accepts any node for `!nonnull`."""


@rule("attachments.align.instruction", on=points.placing("align"), error="align applies only")
def align_is_on_pointer_load(site: Site) -> Complaint | None:
    """`!align` is only for a load of a pointer."""
    return _unless_pointer_load(site)


@rule(
    "attachments.align.operand",
    on=points.placing("align"),
    error="align takes one|align metadata value must be an i64",
)
def align_is_one_i64(site: Site) -> Complaint | None:
    """The node of `!align` holds one `i64`."""
    return _unless_one_i64(site, "align", "takes")


@rule(
    "attachments.align.value",
    on=points.placing("align"),
    error="align metadata value must be a power|alignment is larger that",
)
def align_is_power_of_two(site: Site) -> Complaint | None:
    """An alignment is a power of two. It is at most 2^32, or before LLVM 14 at most 2^29."""
    match site.operands:
        case [Int(bits=value)] if value.bit_count() != 1:
            return Complaint("align metadata value must be a power of 2!")
        case [Int(bits=value)] if value > 1 << (32 if site.release >= 14 else 29):
            return Complaint("alignment is larger that implementation defined limit")
    return None


@rule(
    "attachments.dereferenceable.instruction",
    on=_DEREFERENCEABLE,
    source=langref("dereferenceable-metadata"),
    error="dereferenceable_or_null apply only",
)
def dereferenceable_is_on_new_pointer(site: Site) -> Complaint | None:
    """`!dereferenceable` and `!dereferenceable_or_null` are only for a `load` or an `inttoptr`
    that gives a pointer."""
    if site.shape.type.kind != "pointer" or site.shape.opcode == "store":
        return Complaint(f"{_BOTH} apply only to pointer types")
    if site.shape.opcode not in ("load", "inttoptr"):
        advice = "use attributes for calls or invokes"
        return Complaint(f"{_BOTH} apply only to load and inttoptr instructions, {advice}")
    return None


@rule(
    "attachments.dereferenceable.operand",
    on=_DEREFERENCEABLE,
    error="dereferenceable_or_null (take one|metadata value)",
)
def dereferenceable_is_one_i64(site: Site) -> Complaint | None:
    """The node of `!dereferenceable` or `!dereferenceable_or_null` holds one `i64`."""
    return _unless_one_i64(site, _BOTH, "take")


@deviation(
    "null-byte-count-crashes-verifier",
    of=(align_is_one_i64, dereferenceable_is_one_i64),
    kind="crash-on-invalid",
    reproducer=attached(LOAD_POINTER, "align", "null"),
)
def null_byte_count(said: Complaint | None, _site: Site) -> Complaint | None:
    """The verifier crashes if the operand of `!align`, `!dereferenceable` or
    `!dereferenceable_or_null` is null."""
    return crashing_on_null(said)


@rule(
    "attachments.captures.instruction",
    on=points.on_site("captures"),
    source=langref("captures-metadata"),
    releases=since(22),
    error="captures metadata can only be applied",
)
def captures_is_on_pointer_store(site: Site) -> Complaint | None:
    """`!captures` is only for a store of a pointer."""
    only = "!captures metadata can only be applied to store"
    if site.shape.opcode != "store":
        return Complaint(f"{only} instructions")
    if site.shape.type.kind != "pointer":
        return Complaint(f"{only} with value operand of pointer type")
    return None


@rule(
    "attachments.captures.components",
    on=points.on_site("captures"),
    source=langref("captures-metadata"),
    releases=since(22),
    error="captures metadata (cannot be empty|must be a list)|invalid entry in !captures",
)
def captures_lists_components(site: Site) -> Complaint | None:
    """`!captures` lists one or more of `address`, `address_is_null`, `provenance` and
    `read_provenance`."""
    for each in site.operands:
        if not isinstance(each, str):
            return Complaint("!captures metadata must be a list of strings", (each,))
        if each not in _COMPONENTS:
            return Complaint("invalid entry in !captures metadata")
    return None if site.operands else Complaint("!captures metadata cannot be empty")


@deviation(
    "null-capture-crashes-verifier",
    of=captures_lists_components,
    releases=since(22),
    kind="crash-on-invalid",
    reproducer=attached(STORE_POINTER, "captures", "null"),
)
def null_capture(said: Complaint | None, _site: Site) -> Complaint | None:
    """The verifier crashes on a null operand in `!captures`."""
    return crashing_on_null(said)
