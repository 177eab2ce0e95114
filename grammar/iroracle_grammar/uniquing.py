"""Placed nodes as LLVM holds them, for rules that ask whether two nodes are the same."""

from collections.abc import Iterable

from iroracle_grammar.attachments import PlacedNode
from iroracle_grammar.graph import Draft, build, unique_as_parsed
from iroracle_grammar.values import Node


def uniqued(roots: Iterable[PlacedNode]) -> dict[PlacedNode, Node]:
    """The value of each node that the roots reach.

    A specialised node is not looked into, since it may reach all of a module's debug info. It has
    its kind and no operands, and equals no other node.
    """
    found = dict.fromkeys(roots)
    pending = list(found)
    for node in pending:
        for operand in () if node.kind else node.operands:
            if type(operand) is PlacedNode and operand not in found:
                found[operand] = None
                pending.append(operand)
    # A node that is written in place has its holder's offset, and LLVM makes it first.
    pending.reverse()
    placed = sorted(pending, key=lambda each: each.offset)
    drafts = {each: Draft([], each.distinct or bool(each.kind), each.kind) for each in placed}
    for node, draft in drafts.items():
        if not node.kind:
            draft.operands = [drafts[e] if isinstance(e, PlacedNode) else e for e in node.operands]
    in_order = list(drafts.values())
    return dict(zip(placed, build(unique_as_parsed(in_order, in_order)), strict=True))
