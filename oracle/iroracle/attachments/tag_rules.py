"""The access tags of `!tbaa`, and the fields of `!tbaa.struct`."""

from iroracle.attachments import points
from iroracle.attachments.examples import CALL, INT, LOAD, attached
from iroracle.attachments.faults import crashing_on_null
from iroracle.attachments.points import Site
from iroracle.attachments.type_graph import Tag
from iroracle.dialect import until
from iroracle.rule import Complaint, Crashes, Erratic, Rules, deviation, quirk
from iroracle.sources import implementation, langref
from iroracle_grammar.values import Int, Node, node

rule = Rules(langref("tbaa-node-representation"))
VERIFIER = implementation("IR/Verifier.cpp")
"""LangRef does not describe the new format."""
_ZERO = Int(64, 0)


def _has_path(tag: Node) -> bool:
    return len(tag.operands) >= 3 and isinstance(tag.operands[0], Node)


@rule(
    "attachments.tbaa.upgrade",
    on=points.parsing("tbaa"),
    source=implementation("IR/AutoUpgrade.cpp"),
)
def scalar_tag_is_upgraded(tag: Node, release: int) -> Node | None:
    """A scalar type in place of a tag is read as an access to that type at offset 0. A third
    operand becomes the tag's immutability."""
    if _has_path(tag) or (not tag.operands and release >= 17):
        return None
    if len(tag.operands) == 3:
        type = node(tag.operands[:2])
        return node([type, type, _ZERO, tag.operands[2]])
    return node([tag, tag, _ZERO])


@quirk(
    "empty-tag-crashes-parser",
    of=scalar_tag_is_upgraded,
    on=points.parsing("tbaa"),
    releases=until(16),
    kind="crash-on-invalid",
    reproducer=attached(LOAD, "tbaa", ""),
)
def empty_tag(tag: Node, _release: int) -> None:
    """The parser reads beyond an empty `!tbaa` node, and may crash."""
    if not tag.operands:
        raise Erratic("the parser reads the first operand of an empty node")


@quirk(
    "null-base-crashes-parser",
    of=scalar_tag_is_upgraded,
    on=points.parsing("tbaa"),
    kind="crash-on-invalid",
    reproducer=attached(LOAD, "tbaa", f"null, {INT}, i64 0"),
)
def null_base(tag: Node, release: int) -> None:
    """The parser crashes if a `!tbaa` node starts with a null."""
    if tag.operands[:1] != (None,):
        return
    if len(tag.operands) < 3 and release >= 17:
        # The answer does not matter to a short node, so some compilers leave the read out.
        raise Erratic("the parser may read through a null operand")
    raise Crashes("the parser reads through a null operand")


@rule("attachments.tbaa.instruction", on=points.on_site("tbaa"), error="shall not have a TBAA")
def tag_is_on_access(site: Site) -> Complaint | None:
    """`!tbaa` is only for `load`, `store`, `call`, `va_arg`, `atomicrmw` and `cmpxchg`."""
    is_access = site.shape.opcode in ("load", "store", "call", "va_arg", "atomicrmw", "cmpxchg")
    # An empty node is reported as such, wherever it is.
    if is_access or not site.operands:
        return None
    return Complaint("This instruction shall not have a TBAA access tag!")


@rule(
    "attachments.tbaa.tag",
    on=points.on_tag,
    error="cannot have 0 operands|Old-style TBAA|tag metadata must have either",
)
def tag_has_its_operands(tag: Tag) -> Complaint | None:
    """A tag has a base type, an access type, an offset, in the new format a size, and then
    perhaps its immutability."""
    if not tag.operands:
        return Complaint("TBAA metadata cannot have 0 operands")
    if not _has_path(tag.node):
        message = "Old-style TBAA is no longer allowed, use struct-path TBAA instead"
        return Complaint(message, tag.operands[:1])
    if tag.is_new and len(tag.operands) not in (4, 5):
        return Complaint("Access tag metadata must have either 4 or 5 operands")
    if not tag.is_new and len(tag.operands) > 4:
        return Complaint("Struct tag metadata must have either 3 or 4 operands")
    return None


@rule("attachments.tbaa.size", on=points.on_tag, source=VERIFIER, error="Access size field")
def size_is_integer(tag: Tag) -> Complaint | None:
    """In the new format, the size of an access is a constant integer."""
    if tag.is_new and not isinstance(tag.operands[3], Int):
        return Complaint("Access size field must be a constant")
    return None


@rule("attachments.tbaa.immutability", on=points.on_tag, error="Immutability")
def immutability_is_0_or_1(tag: Tag) -> Complaint | None:
    """A tag's immutability is the integer 0 or 1."""
    match tag.operands[3 + tag.is_new :]:
        case [] | [Int(bits=0 | 1)]:
            return None
        case [Int()]:
            return Complaint("Immutability part of the struct tag metadata must be either 0 or 1")
    return Complaint("Immutability tag on struct tag metadata must be a constant")


@rule(
    "attachments.tbaa.access-type",
    on=points.on_tag,
    error="Malformed struct tag metadata|must be a valid scalar type",
)
def access_type_is_scalar(tag: Tag) -> Complaint | None:
    """The access type is a node. In the old format it is a scalar type: a name, a parent that is
    a scalar type or a root, and perhaps the offset 0."""
    if not isinstance(access := tag.operands[1], Node):
        what = "base and access-type should be non-null and point to Metadata nodes"
        return Complaint(f"Malformed struct tag metadata: {what}")
    if not tag.is_new and (flaw := tag.scalars[access]):
        return Complaint("Access type node must be a valid scalar type", flaw)
    return None


@rule("attachments.tbaa.offset", on=points.on_tag, error="Offset must be constant integer")
def offset_is_integer(tag: Tag) -> Complaint | None:
    """The offset of an access is a constant integer."""
    if isinstance(tag.operands[2], Int):
        return None
    return Complaint("Offset must be constant integer")


@deviation(
    "null-in-tag-crashes-verifier",
    of=(access_type_is_scalar, tag_has_its_operands),
    kind="crash-on-invalid",
    reproducer=attached(LOAD, "tbaa", "!1, !1, i64 0", '!1 = !{null, !{!"root"}}\n'),
)
def null_in_tag(said: Complaint | None, _tag: Tag) -> Complaint | None:
    """The verifier crashes on a null name or offset in the access type or in one of its parents,
    and on a tag in `!llvm.errno.tbaa` that starts with a null."""
    return crashing_on_null(said)


@rule(
    "attachments.tbaa.struct.fields",
    on=points.on_site("tbaa.struct"),
    source=langref("tbaa-struct-metadata"),
)
def struct_has_triples(site: Site) -> Complaint | None:
    """`!tbaa.struct` has three operands for each field: an offset, a size and a tag."""
    kinds = [type(each) for each in site.operands]
    if kinds == [Int, Int, Node] * (len(kinds) // 3):
        return None
    return Complaint("tbaa.struct metadata must have an offset, a size and a tag for each field")


@deviation(
    "tbaa-struct-is-not-checked",
    of=struct_has_triples,
    kind="missed-check",
    reproducer=attached(CALL, "tbaa.struct", "i64 0, i64 4"),
)
def any_struct(*_: object) -> None:
    """The verifier accepts any node for `!tbaa.struct`."""
