"""How a target type is written, and which constants and storage it may have."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from iroracle.dialect import since
from iroracle.rule import Complaint, deviation, rule, verifying
from iroracle.sources import implementation, langref, pull_request
from iroracle.types import PROPOSAL, points
from iroracle.types.examples import LANE, UNKNOWN
from iroracle.types.layout import Layouts
from iroracle.types.points import Storage
from iroracle.types.properties import FIRST_RELEASE, Property, name_of, properties
from iroracle.types.survey import Survey
from iroracle_grammar.operations import AGGREGATES, Operand
from iroracle_grammar.types import VOID, Type

TARGET_TYPES = langref("target-extension-type")
PROPERTIES = "https://llvm.org/doxygen/classllvm_1_1TargetExtType.html"
RFC = "https://discourse.llvm.org/t/rfc-better-support-for-typed-pointers-in-an-opaque-pointer-world/63339"
SIZED_ATTRIBUTES = ("byval", "byref", "inalloca", "preallocated")
_KEYWORDS = points.spelling("target", "opaque")
_SIZED_INITIALIZER_SINCE = 21
# How many types and integers, and how LLVM says so.
_PARAMETERS = {
    "aarch64.svcount": (0, 0, "no parameters"),
    "riscv.vector.tuple": (1, 1, "one type parameter and one integer parameter"),
    "amdgcn.named.barrier": (0, 1, "no type parameters and one integer parameter"),
}
_WRONG_CONSTANT = {
    "null": "null must be a pointer type",
    "none": "invalid type for none constant",
    "integer": "integer constant must have integer type",
    "float": "floating point constant invalid for type",
    "global": "global variable reference must have pointer type",
}
_UNSIZED = {
    "alloca": "Cannot allocate unsized type",
    "load": "loading unsized types is not allowed",
    "store": "storing unsized types is not allowed",
    "getelementptr": "base element of getelementptr must be sized",
    "initializer": "Global variable initializer must be sized",
}


@rule("types.opaque.keyword", on=_KEYWORDS, source=RFC, proposal=PROPOSAL)
def proposal_has_keywords(keyword: str, release: int) -> bool | None:
    """`opaque("name")` is the same type as `target("name")`. Any release with the proposal reads
    both."""
    return keyword == "opaque" or release < FIRST_RELEASE or None


@rule("types.target.keyword", on=_KEYWORDS, source=TARGET_TYPES, error="error: expected type")
def has_keyword(keyword: str, release: int) -> Complaint | None:
    """A target extension type is written `target("name", ...)`, from LLVM 16."""
    return None if keyword == "target" and release >= FIRST_RELEASE else Complaint("expected type")


@rule(
    "types.target.parameters",
    on=points.on_target_type,
    source=TARGET_TYPES,
    error="expected (uint32|(32-bit )?integer)",
)
def parameters_in_order(target: Type) -> Complaint | None:
    """The type parameters come first. Each integer after them is unsigned and has 32 bits."""
    follows_integer = False
    for each in target.members[1:]:
        if each.kind != "word" and follows_integer:
            return Complaint("expected uint32 param")
        follows_integer = each.kind == "word"
        if follows_integer and each.typed[0] in "-s":
            return Complaint("expected integer")
        if follows_integer and (len(each.typed) > 10 or int(each.typed) >> 32):
            return Complaint("expected 32-bit integer (too large)")
    return None


@rule(
    "types.target.parameter-counts",
    on=points.on_target_type,
    source=implementation("IR/Type.cpp"),
    releases=since(20),
    error=r"target extension type \S+ should have",
)
def parameter_counts(target: Type) -> Complaint | None:
    """Three names have a fixed number of parameters: `aarch64.svcount` none, `riscv.vector.tuple`
    a type and an integer, and `amdgcn.named.barrier` an integer."""
    name, integers = name_of(target), sum(each.kind == "word" for each in target.members)
    *counts, words = _PARAMETERS.get(name, (None, None, None))
    if not words or counts == [len(target.members) - 1 - integers, integers]:
        return None
    return Complaint(f"target extension type {name} should have {words}")


@rule(
    "types.target.stridemark",
    on=points.on_target_type,
    source=pull_request(198930),
    releases=since(23),
    error=r"amdgpu\.stridemark should have",
)
def stride_is_optional(target: Type) -> Complaint | None:
    """`amdgpu.stridemark` has no parameter but, perhaps, one integer."""
    name, kinds = name_of(target), [each.kind for each in target.members[1:]]
    if name != "amdgpu.stridemark" or kinds in ([], ["word"]):
        return None
    words = "no type parameters and at most one integer parameter"
    return Complaint(f"target extension type {name} should have {words}")


@rule(
    "types.target.recursion",
    on=points.on_structs,
    source=langref("structure-type"),
    releases=since(20),
    error="structure type .* is recursive",
)
def is_not_recursive(survey: Survey) -> Complaint | None:
    """A struct may not hold itself, not even as the parameter of a target type."""
    spans = survey.types.spans
    bodies = {name: survey.types.body(name) or VOID for name in spans if name in survey.holders}
    holds = {n: [each.typed for each in bodies[n].walk() if each.kind == "named"] for n in bodies}
    try:
        TopologicalSorter(holds).prepare()
    except CycleError as cycle:
        last = max(cycle.args[1], key=spans.__getitem__)
        message = f"identified structure type '{last[1:]}' is recursive"
        return Complaint(message, place=survey.at(spans[last].start))
    return None


@rule(
    "types.target.vector",
    on=points.on_types,
    source=langref("vector-type"),
    error="invalid vector element type",
)
def may_be_element(types: Sequence[Type], survey: Survey) -> Complaint | None:
    """A target type is the element of a vector only if it has that property, as one has from 21."""
    for each in _parts(types, spelt_with="target("):
        if each.kind != "vector" or each.element.kind != "target":
            continue
        if Property.VECTOR_ELEMENT not in properties(each.element, survey.module.release):
            return Complaint("invalid vector element type")
    return None


@rule(
    "types.target.constants",
    on=points.on_constant,
    source=TARGET_TYPES,
    error="must (be a|have) (pointer|integer) type|constant (invalid|expression type)"
    "|for none|empty array",
)
def is_allowed_constant(constant: Operand, _layouts: Layouts) -> Complaint | None:
    """The only constants of a target type are `zeroinitializer`, `undef` and `poison`."""
    value = constant.value
    is_aggregate = value.kind in AGGREGATES and constant.type.kind != "target"
    if is_aggregate or value.text in ("zeroinitializer", "undef", "poison"):
        return None
    message = _WRONG_CONSTANT.get(value.text) or _WRONG_CONSTANT.get(value.kind)
    return Complaint(message or "constant expression type mismatch")


@rule(
    "types.target.zero",
    on=points.on_constant,
    source=PROPERTIES,
    error="invalid type for null constant",
)
def may_be_zero(constant: Operand, layouts: Layouts) -> Complaint | None:
    """A target type has `zeroinitializer` only if it has that property."""
    is_zero = constant.type.kind == "target" and constant.value.text == "zeroinitializer"
    is_refused = is_zero and Property.ZERO in layouts.of(constant.type).lacks
    return Complaint("invalid type for null constant") if is_refused else None


@rule(
    "types.target.sized",
    on=points.storing(*_UNSIZED, *SIZED_ATTRIBUTES),
    source=TARGET_TYPES,
    error="unsized type|must be sized",
)
def is_sized(storage: Storage, release: int) -> Complaint | None:
    """Memory holds only sized types. A target type is sized if the release knows a layout for its
    name, and a struct that holds a scalable one is not."""
    layout, use, _ = storage
    if use == "initializer" and release < _SIZED_INITIALIZER_SINCE:
        return None
    message = _UNSIZED.get(use) or f"Attribute '{use}' does not support unsized types!"
    return None if layout.is_sized else Complaint(message)


@rule(
    "types.target.scalable",
    on=points.storing("global", "offset", "constant offset"),
    source=langref("global-variables"),
    releases=since(18),
    error="cannot contain scalable|invalid base element for constant|cannot target structure",
)
def has_fixed_size(storage: Storage, release: int) -> Complaint | None:
    """A global cannot have a scalable type. No GEP steps over a scalable struct, and from 22 no
    constant GEP over anything scalable."""
    layout, use, _ = storage
    if not layout.is_scalable:
        return None
    if use == "global":
        return Complaint("Globals cannot contain scalable types")
    if use == "offset" and layout.is_sized and layout.type.kind in ("struct", "named"):
        return Complaint("getelementptr cannot target structure that contains scalable vector type")
    if use == "constant offset" and release >= 22:
        return Complaint("invalid base element for constant getelementptr")
    return None


@rule(
    "types.target.global",
    on=points.storing("global"),
    source=PROPERTIES,
    error="Global .* has illegal target extension type",
)
def may_be_global(storage: Storage, _release: int) -> Complaint | None:
    """A global holds a target type only if the type has that property."""
    layout, _, name = storage
    is_allowed = Property.GLOBAL not in layout.lacks
    return None if is_allowed else Complaint(f"Global {name} has illegal target extension type")


@deviation(
    "aggregate-hides-illegal-global",
    of=may_be_global,
    releases=range(16, 20),
    kind="missed-check",
    upstream=pull_request(116639),
    reproducer=verifying(f"@g = external global {{ {UNKNOWN} }}\n"),
)
def aggregates_hide(answer: Complaint | None, storage: Storage, _release: int) -> Complaint | None:
    """A target type that cannot be global is accepted inside a global struct or array."""
    return answer if storage.layout.type.kind == "target" else None


@deviation(
    "vector-hides-illegal-global",
    of=may_be_global,
    releases=since(21),
    kind="missed-check",
    reproducer=verifying(f"@g = external global <2 x {LANE}>\n"),
)
def vectors_hide(answer: Complaint | None, storage: Storage, _release: int) -> Complaint | None:
    """A target type that cannot be global is accepted inside a global vector."""
    return answer if Property.GLOBAL in storage.layout.lacks_outside_vectors else None


@rule(
    "types.target.local",
    on=points.storing("alloca", "byval"),
    source=PROPERTIES,
    releases=since(20),
    error="(Alloca|argument) has illegal target extension type",
)
def may_be_local(storage: Storage, _release: int) -> Complaint | None:
    """An `alloca` or a `byval` argument holds a target type only if the type has that property."""
    what = "Alloca" if storage.use == "alloca" else "'byval' argument"
    is_allowed = Property.LOCAL not in storage.layout.lacks
    return None if is_allowed else Complaint(f"{what} has illegal target extension type")


@rule(
    "types.pointer.typed", on=points.on_types, source=RFC, proposal=PROPOSAL, error="typed pointer"
)
def is_opaque(types: Sequence[Type], survey: Survey) -> Complaint | None:
    """A typed pointer type is for the output of the typing pass. It is illegal beside `ptr`."""
    for each in _parts(types, spelt_with="*") if survey.has_opaque_pointers else ():
        if each.kind == "pointer" and each.members:
            shown = each.typed[:80]
            return Complaint(f"the typed pointer {shown} is illegal in IR with opaque pointers")
    return None


def _parts(types: Sequence[Type], *, spelt_with: str) -> Iterator[Type]:
    return (part for each in types if spelt_with in each.typed for part in each.walk())
