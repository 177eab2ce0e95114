"""The terms of the law. docs/attachments.md explains them with an example."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from iroracle_grammar.values import Node

Claims = Mapping[str, Node]
"""The attachments of one instruction, by kind. Equal content is the same Node in any module, so a
domain and the inliner's copy of it look alike. If one `alias.scope` has both, null parts them."""
Relation = Literal["dominates", "either-path", "widened", "speculated", "moved", "inlined"]
Subject = Literal["access", "value", "use"]
"""What a claim is about. If one about an access or a value is false, the behaviour is undefined as
soon as the instruction runs. A claim about a use only spoils the result, for whoever uses it."""

ALIASING = ("tbaa", "tbaa.struct", "alias.scope", "noalias")
POISONING = ("range", "nonnull", "align")
POISON_SINCE = 16
"""Before it, a false `range`, `nonnull` or `align` was undefined behaviour."""
ALIKE_FOR_ALL_SLOTS = ("noalias.addrspace", "mmra", "captures")
"""What they say of an access holds in any stack slot, so a pass may change the slot under them."""
ANY_BYTE = -1
_OF_ACCESSES = (*ALIASING, "noalias.addrspace", "mmra", "invariant.load")


def subject_of(kind: str, release: int) -> Subject:
    if kind == "fpmath" or (kind in POISONING and release >= POISON_SINCE):
        return "use"
    return "access" if kind in _OF_ACCESSES else "value"


class Original(NamedTuple):
    """An instruction from before the pass."""

    instruction: int
    offset: int = 0
    """Of the byte in question, in what the instruction accesses, or ANY_BYTE."""
    is_caller: bool = False
    """It is a call, and the callee made the access."""


class Stand(NamedTuple):
    """What a survivor stands in for on one path, at some of its bytes or lanes."""

    relation: Relation
    ran: tuple[Original, ...]
    """Those that made the same access on that path, or gave the same value."""
    used: tuple[Original, ...] = ()
    """For one use of the survivor's value, those whose value that use had."""
    offset: int = 0
    is_on_stack: bool = False


class Bearer(NamedTuple):
    """What tells the work of one defect from that of another in the same pass."""

    opcode: str
    """`copy` for an intrinsic that copies or fills memory."""
    is_new: bool
    """Its result has no name from before the pass."""
    is_beside_phi: bool
    """Its function has a phi."""


class Survivor(NamedTuple):
    """An instruction from after the pass."""

    instruction: int
    bearer: Bearer
    stands: Mapping[Subject, Sequence[Stand]]
    itself: tuple[int, ...]
    """The originals that it stands for everywhere. It may keep whatever one of them claimed."""


class Claim(NamedTuple):
    """One attachment of a survivor."""

    kind: str
    node: Node
    subject: Subject
    bearer: Bearer
    by: str
    """The pass, as `-passes` names it. Empty if it is not known which pass of a pipeline."""
    is_kept: bool
    """It follows from what some instruction claimed before, so the pass did not make it up."""


class Grounds(NamedTuple):
    """The claims of the originals in a Stand."""

    ran: Sequence[Claims]
    used: Sequence[Claims]
    callers: Sequence[Claims]
    imply: Callable[[Sequence[Claims]], bool]
    """Whether the survivor's claim follows if all of these hold."""
