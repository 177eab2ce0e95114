"""What the verifier of LLVM 24 asks of single attributes, wherever they stand."""

from iroracle.dialect import since
from iroracle.loops import points
from iroracle.loops.vocabulary import BARE_SWITCHES_SINCE, PREFIX
from iroracle.point import Point
from iroracle.rule import Complaint, rule
from iroracle.sources import pull_request
from iroracle_grammar.attachments import PlacedNode
from iroracle_grammar.values import Int

_BARE = since(BARE_SWITCHES_SINCE)
_HAS_OPERAND = "Expecting only the metadata name"


def _switch(name: str) -> Point[[PlacedNode], Complaint]:
    return points.named_node(f"{PREFIX}{name}.enable", f"{PREFIX}{name}.disable")


def _unless_bare(node: PlacedNode) -> Complaint | None:
    return Complaint(_HAS_OPERAND) if node.operands[1:] else None


@rule(
    "loops.switch.distribute",
    on=_switch("distribute"),
    source=pull_request(201077),
    releases=_BARE,
    error=f"{_HAS_OPERAND}|Expected one operand for llvm.loop.distribute",
)
def distribute_is_bare(node: PlacedNode) -> Complaint | None:
    """`distribute.enable` has no operand. `distribute.disable` says what the operand 0 did."""
    return _unless_bare(node)


@rule(
    "loops.switch.vectorize",
    on=_switch("vectorize"),
    source=pull_request(210932),
    releases=_BARE,
    error=_HAS_OPERAND,
)
def vectorize_is_bare(node: PlacedNode) -> Complaint | None:
    """`vectorize.enable` has no operand. `vectorize.disable` says what the operand 0 did."""
    return _unless_bare(node)


@rule(
    "loops.switch.predicate",
    on=_switch("vectorize.predicate"),
    source=pull_request(213902),
    releases=_BARE,
    error=_HAS_OPERAND,
)
def predicate_is_bare(node: PlacedNode) -> Complaint | None:
    """`vectorize.predicate.enable` has no operand. `vectorize.predicate.disable` says what the
    operand 0 did."""
    return _unless_bare(node)


@rule(
    "loops.switch.scalable",
    on=_switch("vectorize.scalable"),
    source=pull_request(215742),
    releases=_BARE,
    error=_HAS_OPERAND,
)
def scalable_is_bare(node: PlacedNode) -> Complaint | None:
    """`vectorize.scalable.enable` has no operand. `vectorize.scalable.disable` says what the
    operand 0 did."""
    return _unless_bare(node)


@rule(
    "loops.attribute.align",
    on=points.named_node(f"{PREFIX}align"),
    source=pull_request(221933),
    releases=since(24),
    error="Expected (two operands|the alignment to be)",
)
def alignment_is_power_of_two(node: PlacedNode) -> Complaint | None:
    """`align` has one operand, an i32 that is a power of two."""
    _name, *operands = node.operands
    if len(operands) != 1:
        return Complaint("Expected two operands")
    if not isinstance(alignment := operands[0], Int) or alignment.width != 32:
        return Complaint("Expected the alignment to be an integer constant of type i32")
    if alignment.bits.bit_count() != 1:
        return Complaint("Expected the alignment to be a power of two")
    return None
