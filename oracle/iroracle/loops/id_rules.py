"""What makes a loop ID and an access group well formed, and where a loop ID belongs.

LLVM's verifier checks only the rules that have an `error` pattern.
"""

from iroracle.dialect import since
from iroracle.loops import points
from iroracle.loops.context import Context, Holder
from iroracle.loops.examples import hint, loop
from iroracle.loops.model import LOOP, STRUCTURE, Attribute, Attributes, is_loop_id
from iroracle.loops.nests import Stray, WrittenLoop
from iroracle.loops.owner_rules import own_latches
from iroracle.loops.vocabulary import LANGREF_ONLY, advice_on
from iroracle.rule import Asserts, Complaint, Crashes, Erratic, quirk, rule, verifying, when_broken
from iroracle.sources import implementation, langref, pull_request
from iroracle_grammar.attachments import Placed, PlacedNode
from iroracle_grammar.functions import Function
from iroracle_grammar.locations import subprogram_of

ACCESS_GROUP = langref("llvm-access-group-metadata")
GROUPS_VERIFIED_SINCE = 15


def with_group(attached: str) -> str:
    """A loop whose load has this as its `!llvm.access.group`."""
    text = loop("unroll", hint("parallel_accesses", "!9"))
    return text.replace("i32* %a.at\n", f"i32* %a.at, !llvm.access.group {attached}\n")


@rule("loops.id.self-reference", on=points.each_id, source=LOOP)
def refers_to_itself(id: PlacedNode, _context: Context) -> Complaint | None:
    """The first operand of a loop ID is the loop ID. Otherwise all of it is ignored."""
    if is_loop_id(id):
        return None
    return Complaint("this loop ID is ignored: its first operand must be the loop ID itself")


@quirk(
    "empty-loop-id-crashes-on-load",
    of=refers_to_itself,
    on=when_broken(refers_to_itself),
    releases=since(13),
    kind="crash-on-invalid",
    reproducer=verifying(loop("").replace("distinct !{!0}", "!{}")),
)
def empty_id_crashes(id: PlacedNode, context: Context) -> None:
    """Stripping debug info, which loading does unless `Debug Info Version` is 3, crashes on an
    empty loop ID."""
    if not (id.kind or id.operands or context.keeps_debug_info):
        raise Erratic("loading reads the first operand of an empty loop ID")


@rule(
    "loops.id.location",
    on=points.id_in_function,
    source=implementation("IR/Verifier.cpp"),
    warning="ignoring invalid debug info",
)
def is_located_here(id: PlacedNode, function: Function, context: Context) -> Complaint | None:
    """In a function with debug info, each location in a loop ID lies in that function, or was
    inlined into it. Otherwise all the module's debug info is dropped, with a warning."""
    own = next(context.module.nodes.attached("dbg", *function.header), None)
    if not own or id.kind or not context.keeps_debug_info:
        return None
    nodes = (each for each in id.operands[1:] if isinstance(each, PlacedNode))
    if all(subprogram_of(each) is own.node for each in nodes if each.kind == "DILocation"):
        return None
    return Complaint(
        f"ignoring invalid debug info in {id.file}\n"
        f"a location in this loop ID points at another subprogram than that of @{function.name}"
    )


@rule("loops.id.attribute", on=points.each_operand, source=LOOP)
def is_attribute(value: Placed, holder: Holder) -> Complaint | None:
    """After its self-reference a loop ID holds debug locations and attributes, which are nodes
    that start with a name. So does a followup, after its name."""
    is_location = isinstance(value, PlacedNode) and value.kind == "DILocation"
    if is_location or Attribute.read(value) or is_loop_id(value):
        return None
    if isinstance(value, str):
        return Complaint(f'a bare string in {holder.name} is ignored: write it as !{{!"..."}}')
    what = "null" if value is None else "an operand that is not an attribute"
    return Complaint(
        f"{holder.name} holds {what}; an attribute is a node that starts with a string"
    )


@quirk(
    "nameless-attribute-crashes",
    of=is_attribute,
    on=when_broken(is_attribute),
    kind="crash-on-invalid",
    reproducer=verifying(loop("unroll", "null", hint("unroll.count", 4))),
)
def nameless_attribute_crashes(value: Placed, holder: Holder) -> None:
    """Passes read the name of each attribute without a check, so null, an empty node and a null
    name crash them."""
    is_nameless = isinstance(value, PlacedNode) and not value.kind and _lacks_name(value)
    if (value is None or is_nameless) and holder.is_seen_by_passes:
        raise Erratic("a pass reads the name of an attribute that has none")


@quirk(
    "bare-operand-crashes-versioning",
    of=is_attribute,
    on=when_broken(is_attribute),
    kind="crash-on-invalid",
    symptom_of="nameless-attribute-crashes",
    reproducer=verifying(
        loop("distribute", hint("distribute.enable", True), '!"llvm.loop.x"', body="aliased")
    ),
)
def bare_operand_crashes(value: Placed, holder: Holder) -> None:
    """Where distribution or LICM versions a loop, it takes each operand of the loop ID for a node.
    Other passes skip a bare string or constant."""
    if holder.may_be_versioned and holder.is_seen_by_passes and not isinstance(value, PlacedNode):
        raise Erratic("versioning the loop takes this operand for a node")


def _lacks_name(node: PlacedNode) -> bool:
    return not node.operands or node.operands[0] is None


@rule("loops.followup.nested-id", on=points.each_operand, source=pull_request(131985))
def is_not_nested(value: Placed, holder: Holder) -> Complaint | None:
    """A followup lists attributes, not a loop ID that holds them. No pass looks inside one."""
    if not isinstance(value, PlacedNode) or not is_loop_id(value):
        return None
    lost = ", ".join(Attributes.read(value.operands).texts()) or "nothing"
    return Complaint(
        f"{holder.name} holds a loop ID where its attributes should be, which loses: {lost}",
        place=holder.node,
    )


@rule("loops.id.on-latch", on=points.each_stray, source=LOOP)
def is_on_latch(stray: Stray, context: Context) -> Complaint | None:
    """A loop ID belongs on the branch from a latch to its header. Elsewhere it is ignored,
    which loses nothing if a latch has it too."""
    # The unroller leaves the old loop ID on an exit of the loop that it unrolled.
    if context.is_compiled and stray.around and stray.around.attributes.bit("unroll.disable"):
        return None
    if stray.id in context.on_latches or not (hints := context.hints([stray.id])):
        return None
    # Inside a loop, the branch may become the latch once the blocks after it are merged away.
    unless = " (unless a pass makes it the latch first)" * bool(stray.around)
    lost = ", ".join(hints.texts())
    return Complaint(f"this is not the branch of a loop's latch, which loses: {lost}{unless}")


@rule("loops.id.latches-agree", on=points.each_loop, source=implementation("Analysis/LoopInfo.cpp"))
def latches_agree(written: WrittenLoop, context: Context) -> Complaint | None:
    """Every latch of a loop has the same loop ID. Of two, passes keep at most one. They make up for
    a latch that has none, so only the strict view objects to that."""
    latches = own_latches(context.placed[written]) if len(written.latches) > 1 else []
    latches = [each for each in latches if each.id or context.dialect.strict]
    other = next((each for each in latches if each.id is not latches[0].id), None)
    if not other or not (hints := context.hints(dict.fromkeys(each.id for each in latches))):
        return None
    return Complaint(
        f"the latches %{latches[0].label} and %{other.label} of the loop %{written.header} do not"
        f" have the same loop ID, so passes may ignore any of: {', '.join(hints.texts())}",
        place=other.place,
    )


def is_group(value: Placed) -> bool:
    return (
        isinstance(value, PlacedNode) and value.distinct and not value.kind and not value.operands
    )


@rule(
    "loops.access-group.verifier",
    on=points.each_group,
    source=implementation("IR/Verifier.cpp"),
    releases=since(GROUPS_VERIFIED_SINCE),
    error="Access scope list",
)
def lists_only_groups(attached: PlacedNode, _context: Context) -> Complaint | None:
    """From LLVM 15 the verifier refuses a list that holds anything but access groups."""
    for each in attached.operands:
        if not isinstance(each, PlacedNode):
            return Complaint("Access scope list must consist of MDNodes")
        if not is_group(each):
            return Complaint("Access scope list contains invalid access scope")
    return None


@rule("loops.access-group.shape", on=points.each_group, source=ACCESS_GROUP)
def is_group_or_list(attached: PlacedNode, _context: Context) -> Complaint | None:
    """`!llvm.access.group` is an access group, which is a distinct empty node, or a list of one
    or more."""
    if is_group(attached) or (attached.operands and all(map(is_group, attached.operands))):
        return None
    return Complaint("expected an access group, which is `distinct !{}`, or a list of them")


@quirk(
    "bad-access-group-crashes",
    of=is_group_or_list,
    on=when_broken(lists_only_groups, is_group_or_list),
    kind="crash-on-invalid",
    reproducer=verifying(with_group("!{null}")),
)
def bad_group_crashes(attached: PlacedNode, context: Context) -> None:
    """Null in a list of access groups crashes the verifier, and passes assert on any malformed
    group that it lets through."""
    if context.dialect.release < GROUPS_VERIFIED_SINCE or not attached.operands:
        if context.is_seen_by_passes:
            raise Asserts("a pass asserts that this is an access group", None)
    elif next(each for each in attached.operands if not is_group(each)) is None:
        raise Crashes("the verifier reads a null access group")


@rule("loops.attribute.name", on=points.attribute_name, source=STRUCTURE)
def name_is_known(attribute: Attribute, context: Context) -> Complaint | None:
    """An attribute of LLVM's has a name that the release reads. Any other is silently ignored."""
    is_documented = context.dialect.strict and attribute.name == LANGREF_ONLY
    if attribute.name in context.known or is_documented:
        return None
    is_foreign = attribute.name.startswith('"')
    advice = advice_on(attribute.name[:100], context.dialect)
    if is_foreign and not advice:
        return None
    name = attribute.name if is_foreign else f'"llvm.loop.{attribute.name}"'
    return Complaint(f"unknown loop attribute {name} is ignored" + (advice and f"; {advice}"))
