"""What every LLVM demands of operand bundles. Messages are worded as its own are."""

import re

from iroracle.dialect import since, until
from iroracle.regions.body import Site
from iroracle.regions.examples import around
from iroracle.regions.points import Tagged, calling, on_bundle
from iroracle.regions.vocabulary import enforced
from iroracle.rule import Complaint, deviation, verifying
from iroracle.sources import langref
from iroracle_grammar.operations import Operand

BUNDLES = langref("operand-bundles")
ATTACHED_CALL = "clang.arc.attachedcall"
_ONCE = {
    "deopt": (11, "Multiple deopt operand bundles"),
    "funclet": (11, "Multiple funclet operand bundles"),
    "gc-transition": (11, "Multiple gc-transition operand bundles"),
    "gc-live": (11, "Multiple gc-live operand bundles"),
    "cfguardtarget": (11, "Multiple CFGuardTarget operand bundles"),
    "preallocated": (11, "Multiple preallocated operand bundles"),
    ATTACHED_CALL: (13, f'Multiple "{ATTACHED_CALL}" operand bundles'),
    "ptrauth": (15, "Multiple ptrauth operand bundles"),
    "kcfi": (16, "Multiple kcfi operand bundles"),
    "convergencectrl": (18, "The 'convergencectrl' bundle can occur at most once on a call"),
}


@enforced(
    "regions.bundle.syntax",
    on=calling,
    source=BUNDLES,
    error=r"in operand bundle|set must not be empty|expected (type|value|string constant|',')",
)
def syntax(site: Site) -> Complaint | None:
    """A list of bundles is not empty. Each is a string, then typed values in parentheses."""
    flaw = site.instruction.bundle_flaw
    return Complaint(flaw) if flaw else None


@enforced(
    "regions.bundle.no-metadata",
    on=on_bundle,
    source=BUNDLES,
    releases=until(19),
    error=r"expected value token",
)
def no_metadata(bundle: Tagged, _release: int) -> Complaint | None:
    """Before LLVM 20, a bundle holds no metadata."""
    has_metadata = any(each.type.kind == "metadata" for each in bundle.operands)
    message = "expected value token\na bundle can hold metadata only from LLVM 20"
    return Complaint(message) if has_metadata else None


@enforced(
    "regions.bundle.once",
    on=on_bundle(*_ONCE),
    source=BUNDLES,
    error=r"Multiple .* bundles|at most once on a",
)
def once(bundle: Tagged, release: int) -> Complaint | None:
    """A call has at most one bundle of each tag that the release knows. Other tags may repeat."""
    known_since, message = _ONCE[bundle.tag]
    return Complaint(message) if bundle.earlier and release >= known_since else None


@enforced(
    "regions.bundle.one-operand",
    on=on_bundle("funclet", "preallocated", "cfguardtarget"),
    source=BUNDLES,
    error=r"one (funclet|cfguardtarget|preallocated) bundle|FuncletPadInst|must be a token from",
)
def one_operand(bundle: Tagged, _release: int) -> Complaint | None:
    """`funclet` holds one pad, `preallocated` the token of one setup, and `cfguardtarget` one
    value."""
    if len(bundle.operands) != 1:
        return Complaint(f"Expected exactly one {bundle.tag} bundle operand")
    if bundle.tag == "funclet" and _producer(bundle) not in ("catchpad", "cleanuppad"):
        return Complaint("Funclet bundle operands should correspond to a FuncletPadInst")
    if bundle.tag == "preallocated" and _producer(bundle) != "llvm.call.preallocated.setup":
        return Complaint(
            '"preallocated" argument must be a token from llvm.call.preallocated.setup'
        )
    return None


@enforced(
    "regions.bundle.ptrauth",
    on=on_bundle("ptrauth"),
    source="https://llvm.org/docs/PointerAuth.html#operand-bundle",
    releases=since(15),
    error=r"ptrauth bundle",
)
def ptrauth(bundle: Tagged, _release: int) -> Complaint | None:
    """`ptrauth` is on an indirect call, and holds a constant i32 and an i64."""
    if len(bundle.operands) != 2:
        return Complaint("Expected exactly two ptrauth bundle operands")
    key, discriminator = bundle.operands
    if not _is_constant_i32(key):
        return Complaint("Ptrauth bundle key operand must be an i32 constant")
    if discriminator.type.typed != "i64":
        return Complaint("Ptrauth bundle discriminator operand must be an i64")
    is_direct = bundle.site.callee is not None
    return Complaint("Direct call cannot have a ptrauth bundle") if is_direct else None


@enforced(
    "regions.bundle.kcfi",
    on=on_bundle("kcfi"),
    source=langref("kcfi-operand-bundles"),
    releases=since(16),
    error=r"kcfi bundle",
)
def kcfi(bundle: Tagged, _release: int) -> Complaint | None:
    """`kcfi` holds one constant i32."""
    if len(bundle.operands) != 1:
        return Complaint("Expected exactly one kcfi bundle operand")
    is_sound = _is_constant_i32(bundle.operands[0])
    return None if is_sound else Complaint("Kcfi bundle operand must be an i32 constant")


@enforced(
    "regions.bundle.attached-call",
    on=on_bundle(ATTACHED_CALL),
    source=langref("objc-arc-attached-call-operand-bundles"),
    releases=since(13),
    error=r'bundle "clang\.arc\.attachedcall"|invalid function argument',
)
def attached_call(bundle: Tagged, release: int) -> Complaint | None:
    """`clang.arc.attachedcall` is on a call that returns a pointer or never returns. From LLVM 14
    it holds one of the Objective-C runtime's functions that take over a result."""
    returned = bundle.site.instruction.unchecked_operation.signature.members[0]
    never_returns = returned.kind == "void" and "noreturn" in (_attributes(bundle) or ())
    if not (returned.kind == "pointer" or never_returns):
        return Complaint(
            f'a call with operand bundle "{ATTACHED_CALL}" must call a function returning a pointer'
            " or a non-returning function that has a void return type"
        )
    if release >= 14 and [each.value.kind for each in bundle.operands] != ["global"]:
        return Complaint(f'operand bundle "{ATTACHED_CALL}" requires one function as an argument')
    known = ("retain", "unsafeClaim", *["claim"] * (release >= 21))
    pattern = rf"@(objc_|llvm\.objc\.)({'|'.join(known)})AutoreleasedReturnValue"
    is_known = release < 14 or re.fullmatch(pattern, bundle.operands[0].value.text)
    return None if is_known else Complaint("invalid function argument")


@enforced(
    "regions.bundle.convergence",
    on=on_bundle("convergencectrl"),
    source=langref("convergence-control-operand-bundles"),
    releases=since(17),
    error=r"requires exactly one token|Convergence control tokens can only be produced",
)
def convergence(bundle: Tagged, release: int) -> Complaint | None:
    """`convergencectrl` holds one token, from a convergence intrinsic. LLVM 17 takes that of any
    call."""
    # LLVM 17 allows several, and looks only at the first.
    if bundle.earlier:
        return None
    if [each.type.kind for each in bundle.operands] != ["token"]:
        return Complaint("The 'convergencectrl' bundle requires exactly one token use.")
    prefix, producers = (
        ("llvm.", "call instructions")
        if release == 17
        else ("llvm.experimental.convergence.", "calls to the convergence control intrinsics")
    )
    if _producer(bundle).startswith(prefix):
        return None
    return Complaint(f"Convergence control tokens can only be produced by {producers}.")


@enforced(
    "regions.bundle.convergent-call",
    on=on_bundle("convergencectrl"),
    source=langref("convergence-control-operand-bundles"),
    releases=since(17),
    error=r"controlled convergent call|can only be used in a convergent call",
)
def convergent_call(bundle: Tagged, release: int) -> Complaint | None:
    """`convergencectrl` is only on a convergent call."""
    attributes = _attributes(bundle)
    if bundle.earlier or attributes is None or "convergent" in attributes:
        return None
    if release == 17:
        return Complaint("Expected convergent attribute on a controlled convergent call.")
    return Complaint("Convergence control token can only be used in a convergent call.")


_CONTROLLED = """%anchor = call token @llvm.experimental.convergence.anchor()
  call void @rest() [ "convergencectrl"(token %anchor) ]"""


@deviation(
    "convergence-bundle-on-any-call",
    of=convergent_call,
    releases=since(21),
    kind="missed-check",
    reproducer=verifying(around(inside=_CONTROLLED)),
)
def any_call_is_controlled(*_: object) -> None:
    """From LLVM 21 the verifier accepts `convergencectrl` on a call that is not convergent."""


def _is_constant_i32(operand: Operand) -> bool:
    return operand.type.typed == "i32" and operand.constant is not None


def _producer(bundle: Tagged) -> str:
    """What defines its first operand: the name of the function called, or else the opcode."""
    source = bundle.site.body.definition(bundle.operands[0])
    return (source.callee or source.instruction.opcode) if source else ""


def _attributes(bundle: Tagged) -> set[str] | None:
    """Of the call and its callee. None for an intrinsic of LLVM's, which has them unstated."""
    site = bundle.site
    is_llvms = (site.callee or "").startswith("llvm.") and not site.role
    return None if is_llvms else site.attributes
