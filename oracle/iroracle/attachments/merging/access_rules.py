"""What the attachments about an access claim, and when one such claim follows from others."""

from collections.abc import Iterable, Iterator, Sequence

from iroracle.attachments.merging.intervals import covers, intervals
from iroracle.attachments.merging.model import Claims
from iroracle.attachments.merging.points import at_byte, following
from iroracle.attachments.merging.value_rules import nodes
from iroracle.dialect import since
from iroracle.rule import rule
from iroracle.sources import langref
from iroracle_grammar.values import Int, Metadata, Node

_SCOPES = langref("noalias-and-alias-scope-metadata")


@rule("attachments.claim.tbaa", on=following("tbaa"), source=langref("tbaa-metadata"))
def tbaa_follows(claimed: Node, given: Sequence[Claims]) -> bool:
    """`tbaa` claims that the access is to a place of some type. A tag follows from one whose way
    from its base type up to the root passes through it, and is immutable only if that one is."""
    base, offset = _place(claimed)
    if not any(_members(base)):
        return True
    return any(
        (base, offset) in _way_to_root(*_place(tag))
        and _is_immutable(claimed) <= _is_immutable(tag)
        for tag in nodes(given, "tbaa")
    )


def _place(tag: Node) -> tuple[Metadata, int]:
    base, _, offset, *_ = (*tag.operands, None, None, None)
    return (base, offset.bits) if isinstance(offset, Int) else (None, 0)


def _has_sizes(type_: Metadata) -> bool:
    """In the newer format a type starts with its parent, and not with its name."""
    return isinstance(type_, Node) and any(isinstance(each, Node) for each in type_.operands[:1])


def _is_immutable(tag: Node) -> bool:
    flags = tag.operands[4 if _has_sizes(_place(tag)[0]) else 3 :]
    return any(isinstance(each, Int) and each.bits for each in flags)


def _members(type_: Metadata) -> Iterator[tuple[Node, int]]:
    """Each with its offset. A scalar's only member is its parent, and a root has none."""
    operands = type_.operands if isinstance(type_, Node) else ()
    if _has_sizes(type_):
        pairs = list(zip(operands[3::3], operands[4::3], strict=False)) or [(operands[0], None)]
    else:
        pairs = list(zip(operands[1::2], (*operands[2::2], None), strict=False))
    for member, offset in pairs:
        if isinstance(member, Node):
            yield member, offset.bits if isinstance(offset, Int) else 0


def _way_to_root(type_: Metadata, offset: int) -> set[tuple[Metadata, int]]:
    way: set[tuple[Metadata, int]] = set()
    seen: set[Metadata] = set()
    while type_ not in seen:
        seen.add(type_)
        way.add((type_, offset))
        holding = [each for each in _members(type_) if each[1] <= offset]
        if holding:
            type_, offset = holding[-1][0], offset - holding[-1][1]
    return way


@rule("attachments.claim.tbaa-struct", on=at_byte, source=langref("tbaa-struct-metadata"))
def field_is_tagged(claims: Claims, offset: int) -> Claims | None:
    """`tbaa.struct` claims for each byte of a copy what the tag of the field there claims."""
    operands = claims["tbaa.struct"].operands
    for start, size, tag in zip(operands[::3], operands[1::3], operands[2::3], strict=False):
        match start, size, tag:
            case Int(bits=first), Int(bits=length), Node() if 0 <= offset - first < length:
                return {"tbaa": tag}
    return None


def _follows_by_group(claimed: Node, given: Iterable[Node], group: int) -> bool:
    """Each group in the claimed list has all that some other list has in that group."""

    def grouped(listed: Node) -> list[tuple[Metadata, set[Node]]]:
        # A lone `mmra` tag needs no list around it.
        is_lone = any(isinstance(each, str) for each in listed.operands)
        groups: dict[tuple[int, Metadata], set[Node]] = {}
        copy = 0
        for entry in [listed] if is_lone else listed.operands:
            copy += entry is None
            if isinstance(entry, Node) and len(entry.operands) > group:
                groups.setdefault((copy, entry.operands[group]), set()).add(entry)
        return [(name, entries) for (_, name), entries in groups.items()]

    others = [each for listed in given for each in grouped(listed)]
    return all(
        any(name == other and fewer <= entries for other, fewer in others)
        for name, entries in grouped(claimed)
    )


@rule("attachments.claim.alias-scope", on=following("alias.scope"), source=_SCOPES)
def alias_scope_follows(claimed: Node, given: Sequence[Claims]) -> bool:
    """`alias.scope` claims, for each domain that it names, that the access is in no other scopes
    than those listed. So more scopes in a domain claim less, and one more domain claims more."""
    return _follows_by_group(claimed, nodes(given, "alias.scope"), group=1)


@rule("attachments.claim.noalias", on=following("noalias"), source=_SCOPES)
def noalias_follows(claimed: Node, given: Sequence[Claims]) -> bool:
    """`noalias` claims that the access aliases nothing in its scopes. It follows if each of them
    was listed before."""
    listed = {scope for each in nodes(given, "noalias") for scope in each.operands}
    return listed.issuperset(claimed.operands)


@rule(
    "attachments.claim.noalias-addrspace",
    on=following("noalias.addrspace"),
    source=langref("noalias-addrspace-metadata"),
    releases=since(20),
)
def address_spaces_follow(claimed: Node, given: Sequence[Claims]) -> bool:
    """`noalias.addrspace` claims that the access is in none of its address spaces. It follows if
    each of them was ruled out before."""
    ruled_out = (each for node in nodes(given, "noalias.addrspace") for each in intervals(node))
    return covers(ruled_out, intervals(claimed))


@rule(
    "attachments.claim.invariant-load",
    on=following("invariant.load"),
    source=langref("load-instruction"),
)
def invariant_load_follows(_claimed: Node, given: Sequence[Claims]) -> bool:
    """`invariant.load` claims that the memory never changes. It follows only from itself."""
    return bool(nodes(given, "invariant.load"))


@rule(
    "attachments.claim.mmra",
    on=following("mmra"),
    source="https://llvm.org/docs/MemoryModelRelaxationAnnotations.html",
    releases=since(19),
)
def relaxation_follows(claimed: Node, given: Sequence[Claims]) -> bool:
    """`mmra` claims, for each prefix that it names, that the access need be ordered only with
    those that share a tag. So more tags of a prefix claim less, and one more prefix claims more."""
    return _follows_by_group(claimed, nodes(given, "mmra"), group=0)
