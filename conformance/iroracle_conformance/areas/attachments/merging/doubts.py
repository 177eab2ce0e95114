"""Why a verdict on a user's own function could be a false alarm.

It may give a pass facts that the tracing does not have, and a claim that follows from those would
seem to come from nowhere. The suite's and the fuzzer's functions are judged without these doubts.
"""

from iroracle.attachments.merging.model import Claim
from iroracle_conformance.areas.attachments.merging.comparing import Change, described
from iroracle_conformance.areas.attachments.merging.reading import Unit

_SCOPES = ("alias.scope", "noalias")
_INFERRED_FOR_CALLS = ("range", "callees")


def without_doubt(made: Change) -> Change:
    """The change as it is, or else as one that could not be traced."""
    if not (why := _doubt(made)):
        return made
    suspected = f" (it seems that {described(made.overclaims[0])})" if made.overclaims else ""
    return Change(made.before, made.after, untraced=why + suspected)


def _doubt(made: Change) -> str | None:
    if not made.has_same_effect:
        return "another effect after the passes, on the values that we make up"
    if not made.overclaims:
        return None
    if made.before.has_known_global:
        return "a constant or internal global, whose content we do not follow"
    if all(_may_be_inferred(each.claim, made.before) for each in made.overclaims):
        return "a new claim that a pass may have proved"
    return None


def _may_be_inferred(claim: Claim, before: Unit) -> bool:
    """The inliner and loop versioning make scopes, and other passes learn from code."""
    if claim.kind in _SCOPES:
        lists = (each[kind] for each in before.claims.values() for kind in _SCOPES if kind in each)
        known = {None, *(scope for each in lists for scope in each.operands)}
        return not known.issuperset(claim.node.operands)
    is_of_call = claim.bearer.opcode == "call" and claim.kind in _INFERRED_FOR_CALLS
    return not claim.is_kept and (is_of_call or "@llvm.assume(" in before.shape)
