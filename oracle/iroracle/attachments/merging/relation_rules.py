"""What a survivor may claim, by how it is related to the instructions that it stands for.

A pass may only refine a program. So whatever a survivor claims on a path, the program must have
claimed there before.
"""

from iroracle.attachments.merging.model import Claim, Grounds
from iroracle.attachments.merging.points import surviving
from iroracle.rule import Complaint, Rules
from iroracle.sources import langref

rule = Rules(source=langref("metadata"))


@rule("attachments.merge.dominates", on=surviving("dominates"))
def dominates(claim: Claim, grounds: Grounds) -> Complaint | None:
    """Where several instructions ran and one stays, it may claim what any of them did. But a
    claim that only spoils the result must have been on the value that each use had, unless it is
    poison that `noundef` made undefined behaviour."""
    held = grounds.ran
    if claim.subject == "use":
        certain = [each for each in grounds.ran if "noundef" in each and claim.kind != "fpmath"]
        held = [*grounds.used, *certain]
    return None if grounds.imply(held) else Complaint("more than what it replaced")


@rule("attachments.merge.either-path", on=surviving("either-path"))
def either_path(_claim: Claim, grounds: Grounds) -> Complaint | None:
    """An instruction that stands for one on each of several paths may claim only what follows on
    each path from what ran there."""
    return None if grounds.imply(grounds.ran) else Complaint("more than what ran on one path")


@rule("attachments.merge.widened", on=surviving("widened"))
def widened(_claim: Claim, grounds: Grounds) -> Complaint | None:
    """An instruction that covers several may claim only what follows for each byte or lane from
    the instruction that had it."""
    return None if grounds.imply(grounds.ran) else Complaint("more than one of its parts")


@rule("attachments.merge.speculated", on=surviving("speculated"))
def speculated(claim: Claim, grounds: Grounds) -> Complaint | None:
    """Where an instruction now runs and nothing did, it may keep a claim that only spoils its
    result. It may keep none that makes the behaviour undefined."""
    if claim.subject == "use" or grounds.imply(()):
        return None
    return Complaint("also where nothing ran before")


@rule("attachments.merge.moved", on=surviving("moved"))
def moved(_claim: Claim, grounds: Grounds) -> Complaint | None:
    """An instruction that was moved, retyped, split or left alone may claim what its original
    did."""
    return None if grounds.imply(grounds.ran) else Complaint("more than its original")


@rule("attachments.merge.inlined", on=surviving("inlined"))
def inlined(_claim: Claim, grounds: Grounds) -> Complaint | None:
    """An instruction that was inlined may claim what it did in the callee, and what the call
    claimed of all that the callee does."""
    held = [*grounds.ran, *grounds.callers]
    return None if grounds.imply(held) else Complaint("more than the callee and the call")


RELATIONS = (dominates, either_path, widened, speculated, moved, inlined)
