"""What many of the verifier's deviations have in common."""

from iroracle.rule import Complaint, Crashes

READS_NULL = "the verifier reads through a null operand"


def crashing_on_null(said: Complaint | None) -> Complaint | None:
    if said and any(each is None for each in said.subjects):
        raise Crashes(READS_NULL)
    return said
