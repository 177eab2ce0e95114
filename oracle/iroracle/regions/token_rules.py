"""What every LLVM demands of tokens and intrinsics. Messages are worded as its own are."""

from iroracle.dialect import until
from iroracle.regions.body import Site
from iroracle.regions.points import MarkerUse, mentioning_marker, on_operation, on_signature, using
from iroracle.regions.vocabulary import enforced
from iroracle.rule import Complaint
from iroracle.sources import langref
from iroracle_grammar.operations import Operand, Operation
from iroracle_grammar.types import TOKEN

TOKEN_TYPE = langref("token-type")
INTRINSICS = langref("intrinsic-functions")
_IN_TYPES = {
    "pointer": "pointer to this type is invalid",
    "struct": "invalid element type for struct",
    "array": "invalid array element type",
    "vector": "invalid vector element type",
}
_IN_MEMORY = {
    "alloca": "invalid type for alloca",
    "global": "invalid type for global variable",
    "load": "loading unsized types is not allowed",
    "store": "storing unsized types is not allowed",
}
_CHOOSERS = {
    "phi": "PHI nodes cannot have token type!",
    "select": "select values cannot have token type",
}


@enforced(
    "regions.token.not-chosen", on=on_operation, source=TOKEN_TYPE, error=r"cannot have token type"
)
def not_chosen(operation: Operation) -> Complaint | None:
    """No phi or select has the type token, so each use of a token has one definition."""
    message = _CHOOSERS.get(operation.opcode)
    return Complaint(message) if message and _handles_token(operation) else None


@enforced(
    "regions.token.not-stored",
    on=on_operation,
    source=TOKEN_TYPE,
    error=r"pointer to this type|invalid (\w+ )?(element )?type( for|$)|ing unsized types",
)
def not_stored(operation: Operation) -> Complaint | None:
    """A token is never in memory, nor part of a struct, array or vector."""
    for written in operation.written_types():
        for each in written.walk():
            if each.kind in _IN_TYPES and TOKEN in each.members:
                return Complaint(_IN_TYPES[each.kind])
    message = _IN_MEMORY.get(operation.opcode)
    return Complaint(message) if message and _handles_token(operation) else None


def _handles_token(operation: Operation) -> bool:
    return TOKEN in (operation.type, *(each.type for each in operation.operands))


@enforced(
    "regions.token.intrinsics-only",
    on=on_signature,
    source=INTRINSICS,
    error=r"but isn't an intrinsic|token for indirect call|invalid function return type",
)
def intrinsics_only(function: str | None, operation: Operation, release: int) -> Complaint | None:
    """Only a function whose name starts with `llvm.` takes a token or metadata, or returns a
    token. No indirect call does."""
    returns = operation.signature.members[0].kind
    parameters = (each.type.kind for each in operation.arguments)
    special = next((each for each in parameters if each in ("token", "metadata")), None)
    if returns == "metadata":
        return Complaint("invalid function return type")
    if function is None and special:
        return Complaint(f"Function has {special} parameter but isn't an intrinsic")
    if function is None:
        is_token = returns == "token"
        return Complaint("Return type cannot be token for indirect call!") if is_token else None
    if function.startswith("llvm."):
        return None
    if special:
        return Complaint(f"Function takes {special} but isn't an intrinsic")
    subject = "Functions" if release <= 12 else "Function"
    message = f"{subject} returns a token but isn't an intrinsic"
    return Complaint(message) if returns == "token" else None


@enforced(
    "regions.token.no-poison",
    on=using,
    source=langref("poison-values"),
    releases=until(11),
    error=r"expected value token",
)
def no_poison(operand: Operand, _site: Site) -> Complaint | None:
    """Before LLVM 12 a token cannot be `poison`, which is then no constant."""
    is_poison = operand.type == TOKEN and operand.value.text == "poison"
    return Complaint("expected value token") if is_poison else None


@enforced(
    "regions.token.dominates",
    on=using,
    source=langref("well-formedness"),
    error=r"does not dominate all uses|use of undefined value '%|Only PHI nodes may reference",
)
def dominates_use(operand: Operand, site: Site) -> Complaint | None:
    """The definition of a token, of a marker's argument or of a bundle's operand dominates that
    use."""
    name, definition = operand.local, site.body.definition(operand)
    if name and not site.body.is_defined(name):
        return Complaint(f"use of undefined value '%{name}'")
    if definition is None or site.body.dominates(definition, site):
        return None
    return Complaint(
        f"Instruction does not dominate all uses!\n%{name} is not defined on every path to here"
    )


@enforced(
    "regions.marker.declared",
    on=mentioning_marker,
    source=INTRINSICS,
    error=r"use of undefined value '@|unknown intrinsic '",
)
def declared(use: MarkerUse, release: int) -> Complaint | None:
    """A marker is declared. Only LLVM 18 declares an unknown intrinsic by itself."""
    if use.is_declared or release == 18:
        return None
    is_new = release >= 22
    return Complaint(
        f"unknown intrinsic '{use.name}'" if is_new else f"use of undefined value '@{use.name}'"
    )


@enforced(
    "regions.marker.only-called",
    on=mentioning_marker,
    source=INTRINSICS,
    error=r"Cannot invoke an intrinsic|address of an intrinsic|user of intrinsic|cannot be defined",
)
def only_called(use: MarkerUse, release: int) -> Complaint | None:
    """As with any intrinsic, a marker is not defined or invoked, and its address is not taken."""
    if use.how == "define":
        return Complaint("llvm intrinsics cannot be defined!")
    if use.how == "invoke":
        return Complaint("Cannot invoke an intrinsic other than donothing")
    if use.how == "call":
        return None
    is_old = release <= 12
    return Complaint(
        "Cannot take the address of an intrinsic!"
        if is_old
        else "Invalid user of intrinsic instruction!"
    )
