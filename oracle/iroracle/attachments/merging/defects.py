"""The passes that leave a claim which the law forbids.

Each covers only its passes, kinds and instructions. Nearly all are measured from LLVM 14, the first
that reads the opaque pointers in which their reproducers are written.
"""

from collections.abc import Collection

from iroracle.attachments.merging import reproducers
from iroracle.attachments.merging.model import ALIASING, POISON_SINCE, POISONING, Claim, Grounds
from iroracle.attachments.merging.relation_rules import (
    RELATIONS,
    dominates,
    either_path,
    moved,
    speculated,
)
from iroracle.dialect import since
from iroracle.rule import Complaint, deviation
from iroracle.sources import issue, pull_request

Said = Complaint | None
_MEASURED_SINCE = 14
_ALIAS_TAGS = (*ALIASING, "noalias.addrspace")
_ELIMINATING = ("early-cse", "gvn", "newgvn", "instcombine", "jump-threading", "argpromotion")
_JOINING = ("simplifycfg", "gvn-hoist", "gvn-sink", "mldst-motion", "memcpyopt")
_UNGUARDED = (speculated, either_path, dominates, moved)
"""An access that runs on a new path is in any of these, by what else touches its bytes there."""


def _is_by(claim: Claim, *passes: str) -> bool:
    return not claim.by or claim.by in passes


def _keeps(claim: Claim, passes: Collection[str], kinds: Collection[str], *opcodes: str) -> bool:
    is_there = claim.kind in kinds and claim.bearer.opcode in opcodes
    return is_there and claim.is_kept and _is_by(claim, *passes)


def _makes(claim: Claim, passes: Collection[str], kinds: Collection[str], *opcodes: str) -> bool:
    return claim.bearer.is_new and _keeps(claim, passes, kinds, *opcodes)


@deviation(
    "sroa-speculates-alias-tags",
    of=_UNGUARDED,
    releases=since(_MEASURED_SINCE),
    reproducer=reproducers.SELECTED_POINTER,
    kind="wrong-code",
    front_end="clang -O1, from C that reads through `c ? (long long *)&global : &local`",
)
def sroa_speculates(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When `sroa` turns a load through a select into a load of each pointer, both keep the alias
    tags, although only one pointer was to be read as that type."""
    return None if _makes(claim, ["sroa"], _ALIAS_TAGS, "load") else said


@deviation(
    "early-cse-keeps-call-range",
    of=dominates,
    releases=since(POISON_SINCE),
    reproducer=reproducers.SAME_CALL,
    kind="wrong-code",
)
def early_cse_keeps_range(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When `early-cse` replaces a call by an earlier one, that one keeps its `range`, so the later
    call's users may get poison."""
    return None if _keeps(claim, ["early-cse"], ["range"], "call") else said


@deviation(
    "early-cse-keeps-fpmath",
    of=dominates,
    reproducer=reproducers.SAME_DIVISION,
    kind="wrong-code",
)
def early_cse_keeps_fpmath(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When `early-cse` replaces a division or a call by an earlier one, that one keeps its
    `fpmath`. For AMDGPU, `llc` then emits no exact division where the program asked for one."""
    return None if _keeps(claim, ["early-cse"], ["fpmath"], "fdiv", "call") else said


@deviation(
    "gvn-keeps-fpmath-behind-phi",
    of=dominates,
    reproducer=reproducers.DIVISION_BEHIND_PHI,
    kind="wrong-result",
)
def gvn_uses_own_phi(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When `gvn` replaces a division by a phi that it made for another, the divisions behind that
    phi keep their `fpmath`, so its users may get a less accurate value."""
    is_kept = _keeps(claim, ["gvn"], ["fpmath"], "fdiv")
    return None if is_kept and claim.bearer.is_beside_phi else said


@deviation(
    "cse-keeps-poison-claims",
    of=dominates,
    releases=range(POISON_SINCE, POISON_SINCE + 1),
    reproducer=reproducers.SAME_LOAD,
    kind="wrong-code",
)
def cse_keeps_poison(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """A load or call that replaces a later one keeps its `range`, `nonnull` and `align`, as was
    right while breaking them was undefined behaviour. The later one's users may get poison."""
    is_listed_apart = (claim.by, claim.bearer.opcode) == ("early-cse", "call")
    is_kept = _keeps(claim, _ELIMINATING, POISONING, "load", "call")
    return None if is_kept and not is_listed_apart else said


@deviation(
    "newgvn-keeps-claims-behind-phi",
    of=dominates,
    releases=since(POISON_SINCE + 1),
    reproducer=reproducers.SAME_AS_PHI,
    kind="wrong-code",
)
def newgvn_uses_phi(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When `newgvn` replaces an instruction by a phi of others like it, those keep their `range`,
    `nonnull`, `align` and `fpmath`, so its users may get poison."""
    is_kept = _keeps(claim, ["newgvn"], (*POISONING, "fpmath"), "load", "call", "fdiv")
    return None if is_kept and claim.bearer.is_beside_phi else said


@deviation(
    "newgvn-keeps-claims-of-operands",
    of=dominates,
    releases=range(POISON_SINCE + 1, 18),
    reproducer=reproducers.SAME_RESULT,
    kind="wrong-code",
)
def newgvn_skips_operands(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When `newgvn` replaces a load's user by an earlier one, and so deletes the load as dead, the
    earlier load keeps its `range`, `nonnull` and `align`."""
    is_kept = _keeps(claim, ["newgvn"], POISONING, "load", "call")
    return None if is_kept and not claim.bearer.is_beside_phi else said


@deviation(
    "gvn-hoist-keeps-claims-of-operands",
    of=dominates,
    releases=since(POISON_SINCE),
    reproducer=reproducers.SAME_USER,
    kind="wrong-code",
)
def gvn_hoist_skips_operands(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When `gvn-hoist` merges two instructions whose operands are equal in value, it takes one's
    operand as it is, with a `range`, `nonnull`, `align` or `fpmath` that the other's lacked."""
    is_kept = _keeps(claim, ["gvn-hoist"], (*POISONING, "fpmath"), "load", "call", "fdiv")
    return None if is_kept else said


@deviation(
    "merge-keeps-invariant-group",
    of=_UNGUARDED,
    releases=range(_MEASURED_SINCE, 23),
    reproducer=reproducers.ONE_SIDE_IN_GROUP,
    kind="wrong-code",
    upstream=pull_request(200551),
)
def merge_keeps_group(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When a pass merges two loads or two stores, the result has `invariant.group` if one did."""
    passes = (*_ELIMINATING, *_JOINING)
    return None if _keeps(claim, passes, ["invariant.group"], "load", "store") else said


@deviation(
    "dse-keeps-invariant-group",
    of=RELATIONS,
    releases=since(_MEASURED_SINCE),
    reproducer=reproducers.PARTLY_OVERWRITTEN,
    kind="wrong-code",
)
def dse_keeps_group(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When `dse` folds a narrow store of a constant into a wider one before it, the result keeps
    `invariant.group`, although it now stores another value."""
    return None if _keeps(claim, ["dse"], ["invariant.group"], "store") else said


@deviation(
    "gvn-pre-hoists-invariant-load",
    of=_UNGUARDED,
    releases=since(17),
    reproducer=reproducers.INVARIANT_ON_ONE_EXIT,
    kind="wrong-code",
    upstream=issue(196787),
)
def gvn_hoists_invariance(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When load PRE in `gvn` puts one load before a branch for those on both sides of it, that load
    has the `invariant.load` of just one of them."""
    return None if _makes(claim, ["gvn"], ["invariant.load"], "load") else said


@deviation(
    "gvn-pre-hoists-alias-tags",
    of=_UNGUARDED,
    releases=range(20, 23),
    reproducer=reproducers.TAG_ON_ONE_EXIT,
    kind="wrong-code",
    upstream=issue(196787),
    symptom_of="gvn-pre-hoists-invariant-load",
)
def gvn_hoists_tags(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """The load that `gvn` puts before a branch also has the alias tags of just one side."""
    return None if _makes(claim, ["gvn"], _ALIAS_TAGS, "load") else said


@deviation(
    "mergefunc-ignores-attachments",
    of=RELATIONS,
    releases=since(_MEASURED_SINCE),
    reproducer=reproducers.TWIN_SETTERS,
    kind="wrong-code",
    upstream=issue(123462),
)
def mergefunc_ignores(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """`mergefunc` merges functions whose attachments differ, and keeps those of one. It compares
    the `range` of a call, and those of a load unless both have nodes of one kind and form."""
    is_ignored = claim.bearer.opcode != "load" or claim.kind in (*_ALIAS_TAGS, "mmra")
    return None if claim.by == "mergefunc" and claim.kind != "range" and is_ignored else said


@deviation(
    "mergefunc-ignores-loads",
    of=RELATIONS,
    releases=range(_MEASURED_SINCE, 17),
    reproducer=reproducers.TWIN_GETTERS,
    kind="wrong-result",
    upstream=issue(123462),
    symptom_of="mergefunc-ignores-attachments",
)
def mergefunc_ignores_loads(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """Of a load's attachments, `mergefunc` compares only `range`."""
    is_ignored = claim.bearer.opcode == "load" and claim.kind != "range"
    return None if claim.by == "mergefunc" and is_ignored else said


@deviation(
    "licm-tags-promoted-accesses",
    of=_UNGUARDED,
    releases=range(_MEASURED_SINCE, 20),
    reproducer=reproducers.STORE_IN_LOOP,
    kind="wrong-result",
    upstream=pull_request(117204),
)
def licm_tags(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When `licm` keeps memory in a register, the load before the loop and the store after it have
    the alias tags of accesses that may never have run."""
    return None if _keeps(claim, ["licm"], ALIASING, "load", "store") else said


@deviation(
    "speculation-keeps-call-range",
    of=speculated,
    releases=range(11, POISON_SINCE),
    reproducer=reproducers.GUARDED_CALL,
    kind="wrong-result",
)
def speculation_keeps_range(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """`speculative-execution` keeps the `range` of a call that it hoists, although breaking one is
    undefined behaviour in these releases."""
    return None if _keeps(claim, ["speculative-execution"], ["range"], "call") else said


@deviation(
    "memcpyopt-keeps-tbaa",
    of=RELATIONS,
    releases=range(18, 20),
    reproducer=reproducers.COPIED_TO_OTHER_TYPE,
    kind="wrong-code",
    upstream=issue(133984),
)
def memcpyopt_keeps_tbaa(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """When `memcpyopt` makes one stack slot of a copy's source and destination, the accesses of
    both keep their `tbaa`, and so seem not to alias."""
    kinds, opcodes = ("tbaa", "tbaa.struct", "alias.scope"), ("load", "store", "call", "copy")
    return None if _keeps(claim, ["memcpyopt"], kinds, *opcodes, "atomicrmw") else said


@deviation(
    "callees-loses-declarations",
    of=RELATIONS,
    releases=since(_MEASURED_SINCE),
    reproducer=reproducers.DECLARED_CALLEE,
    kind="wrong-code",
    upstream=issue(121265),
)
def callees_loses(said: Said, claim: Claim, _grounds: Grounds) -> Said:
    """`globalopt` and `globaldce` delete a declaration that only `callees` names, and leave null in
    the list. From LLVM 18 the Attributor then calls the functions that remain, directly."""
    has_gap = claim.kind == "callees" and None in claim.node.operands
    return None if has_gap and _is_by(claim, "globalopt", "globaldce") else said
