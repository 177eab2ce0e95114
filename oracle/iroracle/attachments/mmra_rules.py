"""`!mmra`, the annotations that relax the memory model."""

from collections.abc import Sequence

from iroracle.attachments import points
from iroracle.attachments.examples import LOAD, attached
from iroracle.attachments.faults import crashing_on_null
from iroracle.attachments.points import Site
from iroracle.dialect import since
from iroracle.rule import Complaint, Rules, deviation
from iroracle.sources import langref
from iroracle_grammar.operations import CALLS
from iroracle_grammar.values import Metadata, Node

rule = Rules(langref("mmra-metadata"))
_RELEASES = since(19)


@rule(
    "attachments.mmra.instruction",
    on=points.on_site("mmra"),
    releases=_RELEASES,
    error="mmra metadata attached to",
)
def mmra_is_on_memory_operation(site: Site) -> Complaint | None:
    """`!mmra` is only for a load, a store, an atomic, a fence, or a call that may access memory."""
    opcodes = ("load", "store", "atomicrmw", "cmpxchg", "fence", *CALLS)
    if site.shape.opcode in opcodes and site.shape.may_access_memory:
        return None
    return Complaint("!mmra metadata attached to unexpected instruction kind")


@rule(
    "attachments.mmra.tags",
    on=points.on_site("mmra"),
    releases=_RELEASES,
    error="mmra expected to be|not an MMRA tag",
)
def mmra_is_tags(site: Site) -> Complaint | None:
    """The node of `!mmra` is a tag, which is a pair of strings, or a list of tags."""
    if site.node.kind:
        return Complaint("!mmra expected to be a metadata tuple")
    as_tag = _flaw_as_tag(site.node)
    for each in site.operands if as_tag else ():
        if flaw := _flaw_as_tag(each):
            return Complaint("!mmra metadata tuple operand is not an MMRA tag", (*as_tag, *flaw))
    return None


@deviation(
    "null-in-mmra-crashes-verifier",
    of=mmra_is_tags,
    releases=_RELEASES,
    kind="crash-on-invalid",
    reproducer=attached(LOAD, "mmra", '!"prefix", null'),
)
def null_in_mmra(said: Complaint | None, _site: Site) -> Complaint | None:
    """The verifier crashes on a null in place of an `!mmra` tag, or of one of its strings."""
    return crashing_on_null(said)


def _flaw_as_tag(value: Metadata) -> Sequence[Metadata]:
    """The first thing that keeps it from being a tag, if anything does."""
    if not isinstance(value, Node) or len(value.operands) != 2:
        return [value]
    return [each for each in value.operands if not isinstance(each, str)][:1]
