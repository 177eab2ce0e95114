"""What instructions may do with a value of a target type."""

from iroracle.dialect import since
from iroracle.rule import Complaint, Erratic, deviation, quirk, rule, verifying, when_broken
from iroracle.sources import langref
from iroracle.types import points
from iroracle.types.examples import EVENT, SCALABLE, function
from iroracle.types.layout import Layouts
from iroracle.types.properties import FIRST_RELEASE, Property, properties
from iroracle.types.type_rules import PROPERTIES, TARGET_TYPES
from iroracle_grammar.operations import CASTS, Operation, Word
from iroracle_grammar.results import is_indexed_soundly
from iroracle_grammar.types import Type

_INVALID = "invalid operand type for instruction"
# By opcode, what LLVM says of a target type as each operand. None if it is allowed there.
_OPERANDS: dict[str, tuple[str | None, ...]] = {
    **dict.fromkeys(("add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl"), (_INVALID,)),
    **dict.fromkeys(("lshr", "ashr", "fadd", "fsub", "fmul", "fdiv", "frem", "fneg"), (_INVALID,)),
    **dict.fromkeys(
        ("and", "or", "xor"), ("instruction requires integer or integer vector operands",)
    ),
    "icmp": ("icmp requires integer operands",),
    "fcmp": ("fcmp requires floating point operands",),
    "select": ("select condition must be i1 or <n x i1>", None),
    "br": ("branch condition must have 'i1' type",),
    "switch": ("switch condition must have integer type",),
    "indirectbr": ("indirectbr address must have pointer type",),
    "alloca": ("element count must have integer type",),
    "load": ("load operand must be a pointer to a first class type",),
    "store": (None, "store operand must be a pointer"),
    "atomicrmw": ("atomicrmw operand must be a pointer", None),
    "cmpxchg": ("cmpxchg operand must be a pointer", None),
    "getelementptr": (
        "base of getelementptr must be a pointer",
        "getelementptr index must be an integer",
    ),
    "extractvalue": ("extractvalue operand must be aggregate type",),
    "insertvalue": ("insertvalue operand must be aggregate type", None),
    "extractelement": ("invalid extractelement operands",),
    "insertelement": ("invalid insertelement operands", None, "invalid insertelement operands"),
    "shufflevector": ("invalid shufflevector operands",),
}
_ADDRESSES = {"load": 0, "store": 1, "atomicrmw": 0, "cmpxchg": 0, "getelementptr": 0}
_VECTOR_OPERANDS = {
    ("extractelement", 0),
    ("insertelement", 0),
    ("shufflevector", 0),
    ("shufflevector", 1),
}
_FOR_OTHER_TYPES = """zeroext signext allocalign range nofpclass align nonnull noalias nocapture
    captures nest readnone readonly writeonly dereferenceable dereferenceable_or_null byval byref
    sret inalloca preallocated swifterror allocptr writable dead_on_unwind dead_on_return
    initializes"""
_NOT_FOR_TARGET_TYPES = frozenset(_FOR_OTHER_TYPES.split())
_MISMATCHES = {
    "ret": "value doesn't match function result type '{expected}'",
    "select": "both values to select must have same type",
    "insertvalue": "insertvalue operand and field disagree in type:"
    " '{given}' instead of '{expected}'",
    "insertelement": "invalid insertelement operands",
    "shufflevector": "invalid shufflevector operands",
    "cmpxchg": "compare value and new value type do not match",
    "call": "argument is not of expected type '{expected}'",
    "constant": "constant expression type mismatch: got type '{given}' but expected '{expected}'",
}
_TOKEN_USES = {
    "parameter": "Function takes token but isn't an intrinsic",
    "result": "Function returns a token but isn't an intrinsic",
    "argument": "Function has token parameter but isn't an intrinsic",
    "indirect": "Return type cannot be token for indirect call!",
    "phi": "PHI nodes cannot have token type!",
}


def is_target(type_: Type) -> bool:
    """A target type, or a vector of one."""
    return type_.element.kind == "target"


def accessed(operation: Operation) -> Type:
    """What it loads, stores, allocates or steps over."""
    if operation.opcode in ("store", "atomicrmw", "cmpxchg"):
        return operation.operands[operation.opcode != "store"].type
    return operation.type


@rule(
    "types.target.cast",
    on=points.operating(*CASTS),
    source=TARGET_TYPES,
    error="invalid cast opcode",
)
def is_not_cast(cast: Operation, layouts: Layouts) -> Complaint | None:
    """No cast takes or gives a target type."""
    source, result = cast.operands[0].type, cast.type
    if not (layouts.held(source) or layouts.held(result)):
        return None
    return Complaint(f"invalid cast opcode for cast from '{source.opaque}' to '{result.opaque}'")


@deviation(
    "bitcast-between-target-types",
    of=is_not_cast,
    releases=since(FIRST_RELEASE),
    kind="missed-check",
    reproducer=verifying(
        function(f'%q = bitcast {EVENT} %e to target("spirv.Queue")', parameters=f"{EVENT} %e")
    ),
)
def bitcast_is_accepted(
    answer: Complaint | None, cast: Operation, _layouts: Layouts
) -> Complaint | None:
    """A bitcast between any two target types is accepted, as is one to or from `token` or `label`:
    all of them count as 0 bits wide."""
    source, result = cast.operands[0].type, cast.type
    has_no_bits = [is_target(each) or each.kind in ("token", "label") for each in (source, result)]
    is_same_size = source.is_scalable_vector == result.is_scalable_vector
    return None if cast.opcode == "bitcast" and all(has_no_bits) and is_same_size else answer


@rule(
    "types.target.operand",
    on=points.on_operand,
    source=TARGET_TYPES,
    error=r"invalid (operand type|\w+ operands)|requires"
    r" (integer|floating)|(condition|count|address|operand|index|getelementptr) must",
)
def is_not_inspected(operation: Operation, position: int, layouts: Layouts) -> Complaint | None:
    """A value of a target type is only passed on: it is not compared, computed with, branched on,
    taken apart or used as an address."""
    opcode, operand = operation.opcode, operation.operands[position].type
    is_no_address = _ADDRESSES.get(opcode) == position and operand.element.kind != "pointer"
    if not (layouts.held(operand) or is_no_address):
        return None
    if operand.kind == "vector" and (opcode, position) in _VECTOR_OPERANDS:
        return None
    if opcode in ("extractvalue", "insertvalue") and not is_target(operand):
        return None
    messages = _OPERANDS.get(opcode, (None,))
    message = messages[min(position, len(messages) - 1)]
    return Complaint(message) if message else None


@rule(
    "types.target.members",
    on=points.indexing,
    source=TARGET_TYPES,
    error="invalid (getelementptr )?indices",
)
def has_no_members(operation: Operation, layouts: Layouts) -> Complaint | None:
    """No index leads into a target type."""
    if is_indexed_soundly(operation, layouts.bodies):
        return None
    opcode = operation.opcode
    is_address = opcode == "getelementptr"
    return Complaint(
        "invalid getelementptr indices" if is_address else f"invalid indices for {opcode}"
    )


@rule(
    "types.target.atomic",
    on=points.operating("load", "store", "atomicrmw", "cmpxchg"),
    source=langref("atomic-memory-ordering-constraints"),
    error=r"(atomic \w+|atomicrmw( \w+)?|cmpxchg) operand (must|may not)",
)
def is_not_atomic(operation: Operation, layouts: Layouts) -> Complaint | None:
    """Atomic operations take numbers and pointers, and no target type."""
    opcode, words = operation.opcode, operation.words
    is_atomic = opcode in ("atomicrmw", "cmpxchg") or operation.word("atomic")
    if not (is_atomic and layouts.held(accessed(operation))):
        return None
    if opcode == "cmpxchg":
        return Complaint("cmpxchg operand must have integer or pointer type")
    if opcode == "atomicrmw":
        name = next((each.name for each in words if each.name != "volatile"), "")
        kinds = "a floating point type" if name.startswith("f") else "an integer"
        kinds = "an integer, floating point, or pointer type" if name == "xchg" else kinds
        return Complaint(f"atomicrmw {name} operand must be {kinds}")
    kinds = "floating point, or vector" if layouts.release >= 22 else "or floating point"
    return Complaint(f"atomic {opcode} operand must have integer, pointer, {kinds} type!")


@quirk(
    "cmpxchg-of-target-type-crashes",
    of=is_not_atomic,
    on=when_broken(is_not_atomic),
    releases=since(FIRST_RELEASE),
    kind="crash-on-invalid",
    reproducer=verifying(
        function(
            f"%r = cmpxchg ptr %p, {SCALABLE} %x, {SCALABLE} %x seq_cst seq_cst",
            parameters=f"ptr %p, {SCALABLE} %x",
        )
    ),
)
def cmpxchg_needs_size(operation: Operation, layouts: Layouts) -> None:
    """The parser asks for the size of a `cmpxchg`'s operand before anything has checked its type.
    It crashes or hangs if that is unsized or scalable."""
    type_ = accessed(operation)
    # The size of an array is scalable even where the release's checks do not see that.
    while type_.kind == "array":
        type_ = type_.members[0]
    value = layouts.of(type_)
    if operation.opcode == "cmpxchg" and (value.is_scalable or not value.is_sized):
        raise Erratic("the parser takes the size of a type that has none", or_hangs=True)


@rule(
    "types.target.identity",
    on=points.matching,
    source=TARGET_TYPES,
    error="defined with type|same type|disagree in type|doesn't match|type mismatch"
    "|not of (expected )?type|element .* type|do not match|forward referenced with type"
    "|invalid (insertelement|shufflevector)",
)
def is_same_type(what: str, given: Type, expected: Type) -> Complaint | None:
    """Two target types are the same only if their names and all of their parameters are. One
    cannot stand where another type is expected."""
    if given.opaque == expected.opaque:
        return None
    message = _MISMATCHES.get(
        what, "'{what}' defined with type '{given}' but expected '{expected}'"
    )
    return Complaint(message.format(what=what, given=given.opaque, expected=expected.opaque))


@rule(
    "types.target.attribute",
    on=points.on_attribute,
    source=langref("parameter-attributes"),
    error="incompatible type",
)
def attribute_fits(word: Word) -> Complaint | None:
    """An attribute for integers, floating point or pointers does not apply to a target type."""
    is_wrong = word.name in _NOT_FOR_TARGET_TYPES
    return Complaint(f"Attribute '{word.text}' applied to incompatible type!") if is_wrong else None


@rule(
    "types.target.token-like",
    on=points.passing,
    source=PROPERTIES,
    releases=since(22),
    error=r"\btoken\b",
)
def is_not_token_like(type_: Type, use: str, release: int) -> Complaint | None:
    """A token-like target type, such as `dx.*`, goes through no phi, and is passed to or returned
    by intrinsics only."""
    is_token = type_.kind == "target" and Property.TOKEN_LIKE in properties(type_, release)
    return Complaint(_TOKEN_USES[use]) if is_token else None
