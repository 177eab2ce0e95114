"""The points at which the rules of loop metadata apply."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from typing import TYPE_CHECKING

from iroracle.point import Point

if TYPE_CHECKING:
    from iroracle.loops.code import PlacedLoop
    from iroracle.loops.context import Context, Holder
    from iroracle.loops.interchange_rules import Reading
    from iroracle.loops.model import Amount, Attribute, Attributes, Duties, Request, Trips, Version
    from iroracle.loops.nests import Stray, WrittenLoop
    from iroracle.loops.setting import Setting
    from iroracle.loops.tree import Tree
    from iroracle.rule import Complaint
    from iroracle_grammar.attachments import Placed, PlacedNode
    from iroracle_grammar.functions import Function

_AREA = "loops"

# The form of the metadata.

each_id: Point[[PlacedNode, Context], Complaint] = Point(_AREA, stops=True)
"""Whatever is attached as `!llvm.loop`."""
id_in_function: Point[[PlacedNode, Function, Context], Complaint] = Point(_AREA)
"""The same, once for each function that has it."""
each_operand: Point[[Placed, Holder], Complaint] = Point(_AREA)
attribute_name: Point[[Attribute, Context], Complaint] = Point(_AREA)
attribute_operands: Point[[Attribute, Context], Complaint] = Point(_AREA, stops=True)
"""Narrowed by the attribute's name."""
all_attributes: Point[[Attributes, Context], list[Complaint]] = Point(_AREA)
"""Those of one loop ID or followup."""
named_node: Point[[PlacedNode], Complaint] = Point(_AREA)
"""Any node in use that starts with a string, even where no pass looks. Narrowed by the string."""
each_stray: Point[[Stray, Context], Complaint] = Point(_AREA)
each_loop: Point[[WrittenLoop, Context], Complaint] = Point(_AREA)
each_group: Point[[PlacedNode, Context], Complaint] = Point(_AREA, stops=True)
"""Whatever an instruction has as `!llvm.access.group`."""

owning_id: Point[[PlacedLoop], Attributes] = Point(_AREA)
"""The attributes that a loop pass finds on the loop."""

# What a pass that is no loop transformation leaves on a loop.

keeping_hints: Point[[Attributes], frozenset[str]] = Point(_AREA)
keeping_groups: Point[[bool], bool] = Point(_AREA)
"""Given whether the loop is parallel."""
losing_hints: Point[[PlacedLoop], bool] = Point(_AREA)
"""For hazards. Narrowed by the pass, as the next is."""
losing_groups: Point[[PlacedLoop], bool] = Point(_AREA)

# What the attributes ask for. Each point is narrowed by the transformation, and the first answer
# of the three counts.

ruling_out: Point[[Attributes], Request] = Point(_AREA)
requesting: Point[[Attributes], Request] = Point(_AREA)
"""Given the attributes that the pass reads. The warning about missed requests asks here too."""
without_request: Point[[Attributes, str], Request] = Point(_AREA)

# What a pass does.

followup_request: Point[[str, Request, Attribute], Complaint] = Point(_AREA)
"""Given a transformation and the request for it, one that is forced in its followups."""
applying: Point[[Request, Setting], Complaint] = Point(_AREA)
"""Narrowed by the transformation, as the next is."""
binding_pass: Point[[Version, bool], Duties] = Point(_AREA)
"""Given a loop that asks for the pass, and whether interchange has moved it outwards."""
refusing_to_unroll: Point[[Version, Request], bool] = Point(_AREA)
unrolling_by_count: Point[[int, Trips], Amount] = Point(_AREA)
unrolling_without_count: Point[[Trips], Amount] = Point(_AREA)
"""Narrowed by `full` or `enable`."""
vector_factor: Point[[Attributes], int] = Point(_AREA)
"""Narrowed by `width` or `copies`."""

# The attributes of the loops that a pass leaves, given those of the original.

new_loop: Point[[Attributes], Attributes] = Point(_AREA)
"""Narrowed by its role."""
unrolled_loop: Point[[Attributes, bool], Attributes] = Point(_AREA)
"""Also given whether the factor leaves a rest of a constant trip count."""
inner_loop_of_jam: Point[[Attributes, Attributes, str | None], Attributes] = Point(_AREA)
"""Given the inner and outer loops, and the name of the followup; None if nothing is jammed."""
vector_epilogue: Point[[Version, int | None], Attributes] = Point(_AREA)
"""Also given the width."""
marking_for_remarks: Point[[Attributes], Attributes] = Point(_AREA)
"""Given those of a loop that the vectorizer left, with remarks on. Narrowed by its role."""
distributed_part: Point[[Attributes, str], Attributes] = Point(_AREA)
"""Also given its role, as the next is."""
marking_distributed: Point[[Attributes, str], Attribute] = Point(_AREA)

# Interchange. Loops are given by their positions in the tree.

swap_round: Point[[Tree, Hashable, Collection[Hashable]], Complaint] = Point(_AREA, stops=True)
"""Given the state of the nest, and the earlier ones. A complaint here or at the next ends it."""
enabled_loops: Point[[Tree, Sequence[int]], Complaint] = Point(_AREA, stops=True)
refusing_to_swap: Point[[Version, Version], bool] = Point(_AREA)
after_request: Point[[Attributes], Attributes] = Point(_AREA)
"""What the loop that asked for a swap keeps."""
swapped_loop: Point[[Attributes, Attributes, str], Attributes] = Point(_AREA)
"""Given its own attributes, those of the loop that asked, and its role."""
loop_around_swap: Point[[Attributes, Attributes], Attributes] = Point(_AREA)
"""Given its own attributes, and the followup for it."""
after_swaps: Point[[Callable[[Reading], Hashable]], None] = Point(_AREA)
"""In the strict view, given the outcome under any reading of the proposal."""
unasked_pairs: Point[[Sequence[int], bool], Sequence[int]] = Point(_AREA)
"""The pairs that the heuristic may swap, given `-loop-interchange-only-when-forced`."""

# After the last pass.

request_left: Point[[str, Version, str], Complaint] = Point(_AREA)
"""Given a transformation that a loop still forces, the loop, and why it was not made."""
forced_together: Point[[Sequence[str]], None] = Point(_AREA)
"""The transformations that one loop ID forces, in the default pipeline."""
