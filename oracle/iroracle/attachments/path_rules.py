"""The type nodes of `!tbaa`, and the path from a tag's base type to its access type."""

from iroracle.attachments import points
from iroracle.attachments.examples import INT, LOAD, attached, function
from iroracle.attachments.faults import READS_NULL, crashing_on_null
from iroracle.attachments.tag_rules import VERIFIER
from iroracle.attachments.type_graph import Field, Step, Tag
from iroracle.rule import Asserts, Complaint, Crashes, Erratic, Rules, deviation, quirk, verifying
from iroracle.sources import langref
from iroracle_grammar.values import Int, Node

rule = Rules(langref("tbaa-node-representation"))
_SEMANTICS = langref("tbaa-node-semantics")


@rule("attachments.tbaa.scalar-type", on=points.on_type)
def pair_is_scalar(step: Step) -> Complaint | None:
    """A type node with two operands is a scalar type."""
    if len(step.type.operands) == 2 and (flaw := step.flaw_as_scalar):
        return Complaint("Type node with two operands must be a valid scalar type", flaw)
    return None


@deviation(
    "null-in-scalar-type-crashes-verifier",
    of=pair_is_scalar,
    kind="crash-on-invalid",
    reproducer=attached(LOAD, "tbaa", f'!{{null, !{{!"root"}}}}, {INT}, i64 0'),
)
def null_in_scalar(said: Complaint | None, _step: Step) -> Complaint | None:
    """The verifier crashes on a null name or offset in a scalar type or in one of its parents."""
    return crashing_on_null(said)


@deviation(
    "malformed-scalar-base-is-accepted",
    of=pair_is_scalar,
    kind="missed-check",
    reproducer=attached(LOAD, "tbaa", f'!{{i32 1, !"not a parent"}}, {INT}, i64 0'),
)
def malformed_scalar(said: Complaint | None, _step: Step) -> bool | None:
    """At a malformed type node with two operands, the verifier stops checking the tag and gives
    no error."""
    return True if said else None


@rule(
    "attachments.tbaa.struct-type",
    on=points.on_type,
    error="Struct tag nodes|Access tag nodes must|Type size nodes",
)
def type_has_head_and_fields(step: Step) -> Complaint | None:
    """A longer type node has a name, and two operands for each field. In the new format it has a
    parent, a constant size and a name, and three operands for each field."""
    operands = step.type.operands
    if len(operands) == 2:
        return None
    if step.is_new and len(operands) % 3:
        what = "the number of operands that is a multiple of 3"
        return Complaint(f"Access tag nodes must have {what}!")
    if step.is_new:
        is_sized = isinstance(operands[1], Int)
        return None if is_sized else Complaint("Type size nodes must be constants!")
    if len(operands) % 2 == 0:
        return Complaint("Struct tag nodes must have an odd number of operands!")
    if not isinstance(operands[0], str):
        return Complaint("Struct tag nodes have a string as their first operand", operands[:1])
    return None


@rule(
    "attachments.tbaa.field",
    on=points.on_field,
    error="Incorrect field entry|Offset entries must|Bitwidth between the offsets",
)
def field_has_type_and_offset(field: Field) -> Complaint | None:
    """A field is a type node and a constant offset. The offsets in one type have one width."""
    if not isinstance(field.type, Node):
        return Complaint("Incorrect field entry in struct type node!", (field.type,))
    if not isinstance(field.offset, Int):
        return Complaint("Offset entries must be constants!")
    if field.previous and field.previous.width != field.offset.width:
        return Complaint("Bitwidth between the offsets and struct type entries must match")
    return None


@rule("attachments.tbaa.field-order", on=points.on_field, error="Offsets must be increasing")
def offsets_do_not_decrease(field: Field) -> Complaint | None:
    """No field has a lower offset than the one before it."""
    if field.previous and isinstance(field.offset, Int) and field.offset.bits < field.previous.bits:
        return Complaint("Offsets must be increasing!")
    return None


@rule("attachments.tbaa.field-size", on=points.on_field, source=VERIFIER, error="Member size")
def field_size_is_integer(field: Field) -> Complaint | None:
    """In the new format, the size of a field is a constant integer."""
    if field.size and not isinstance(field.size[0], Int):
        return Complaint("Member size entries must be constants!")
    return None


@deviation(
    "null-in-struct-type-crashes-verifier",
    of=(field_has_type_and_offset, type_has_head_and_fields),
    kind="crash-on-invalid",
    reproducer=attached(LOAD, "tbaa", f'!{{!"struct", null, i64 0}}, {INT}, i64 0'),
)
def null_in_struct(said: Complaint | None, *_: object) -> Complaint | None:
    """The verifier crashes if the name of a struct type, or the type of a field, is null."""
    return crashing_on_null(said)


@quirk(
    "type-is-checked-in-one-format",
    of=type_has_head_and_fields,
    on=points.reusing,
    kind="crash-on-invalid",
    reproducer=verifying(
        function(
            f"{LOAD}, !tbaa !{{!0, !0, i64 0}}",
            'store i32 0, i32* %p, !tbaa !{!0, !{!{!"root"}, i64 4, !"int"}, i64 0, i64 4}',
            after=f"\n!0 = {INT}\n",
        )
    ),
)
def checked_in_one_format(_step: Step, was_sound: bool) -> bool:
    """The verifier remembers its verdict on a type node, and reuses it under a tag of the other
    format. It then takes a node for an integer, or the reverse."""
    if was_sound:
        raise Erratic("the verifier reads a type node in a format that it does not have")
    return True


@rule(
    "attachments.tbaa.scalar-offset",
    on=points.on_step,
    source=_SEMANTICS,
    error="Offset not zero at the point",
)
def scalar_is_accessed_whole(step: Step, access: Node | None) -> Complaint | None:
    """The path comes to the access type, and to any scalar type, at offset 0."""
    if step.offset.bits and (step.type is access or not step.flaw_as_scalar):
        return Complaint("Offset not zero at the point of scalar access")
    return None


@quirk(
    "null-below-struct-type-crashes-verifier",
    of=scalar_is_accessed_whole,
    on=points.on_step,
    kind="crash-on-invalid",
    symptom_of="null-in-scalar-type-crashes-verifier",
    reproducer=attached(
        LOAD, "tbaa", f'!{{!"outer", !{{!"inner", {INT}, null}}, i64 0}}, {INT}, i64 0'
    ),
)
def null_below_struct(step: Step, _access: Node | None) -> None:
    """The verifier asks whether each type on the path is a scalar, and crashes if that leads it
    to a null name or offset."""
    if step.flaw_as_scalar == (None,):
        raise Crashes(READS_NULL)


@rule(
    "attachments.tbaa.offset-width",
    on=points.on_step,
    source=VERIFIER,
    error="Access bit-width not the same",
)
def offsets_have_one_width(step: Step, _access: Node | None) -> Complaint | None:
    """The offset of a tag has the same width as the offsets in the types on its path."""
    starts = step.field_starts
    if starts and step.offset_at(starts[0]).width != step.offset.width:
        return Complaint("Access bit-width not the same as description bit-width")
    return None


@rule(
    "attachments.tbaa.field-at-offset",
    on=points.descending,
    source=_SEMANTICS,
    error="Could not find TBAA parent",
)
def offset_is_in_field(step: Step) -> Complaint | None:
    """An access does not lie before the first field of a struct type."""
    starts = step.field_starts
    if starts and step.offset.bits < step.offset_at(starts[0]).bits:
        return Complaint("Could not find TBAA parent in struct type node")
    return None


@quirk(
    "size-is-taken-for-offset",
    of=offsets_have_one_width,
    on=points.descending,
    kind="crash-on-invalid",
    reproducer=attached(
        LOAD,
        "tbaa",
        '!{!1, i64 0, !"inner"}, !{!{}, i64 4, !"other"}, i32 0, i64 4',
        '!1 = !{!"root"}\n',
    ),
)
def size_as_offset(step: Step) -> None:
    """Where a path in the new format leaves a type without fields, the verifier subtracts that
    type's size from the offset. It fails an assertion if the two differ in width."""
    if step.is_new and len(step.type.operands) == 3:
        widths = {step.offset.width, step.offset_at(0).width}
        if len(widths) > 1 and max(widths) > 64:
            raise Erratic("the verifier subtracts a size of more or fewer words from an offset")
        if len(widths) > 1:
            raise Asserts("the verifier subtracts a size of another width from an offset", None)


@quirk(
    "parent-is-taken-for-node",
    of=type_has_head_and_fields,
    on=points.descending,
    kind="crash-on-invalid",
    reproducer=attached(
        LOAD, "tbaa", '!{i64 0, i64 4, !"orphan"}, !{!{}, i64 4, !"int"}, i64 0, i64 4'
    ),
)
def parent_as_node(step: Step) -> None:
    """Where a path in the new format leaves a type without fields, the verifier reads the parent
    as a node, even if it is a string or a constant."""
    parent, *rest = step.type.operands
    if step.is_new and len(rest) == 2 and not isinstance(parent, Node):
        raise Erratic("the verifier reads a string or a constant as a type node")


@rule("attachments.tbaa.acyclic", on=points.revisiting, source=_SEMANTICS, error="Cycle detected")
def path_has_no_cycle(step: Step, passed: set[Node]) -> Complaint | None:
    """The path from the base type passes through no type twice."""
    return Complaint("Cycle detected in struct path") if step.type in passed else None


@rule(
    "attachments.tbaa.path",
    on=points.ending,
    source=_SEMANTICS,
    error="Did not see access type",
)
def path_has_access_type(tag: Tag, passed: set[Node]) -> Complaint | None:
    """The access type is on the path that leads from the base type through the field at the
    tag's offset, and on through the parents of scalar types."""
    if tag.operands[1] in passed:
        return None
    return Complaint("Did not see access type in access path!")
