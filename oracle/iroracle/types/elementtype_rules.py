"""Where `elementtype` may stand, and where it must."""

from iroracle.dialect import since
from iroracle.rule import Complaint, deviation, rule, verifying
from iroracle.sources import langref, pull_request
from iroracle.types import PROPOSAL, intrinsics, points
from iroracle.types.elementtypes import callee_of, elements_of
from iroracle.types.examples import function
from iroracle.types.points import Marked
from iroracle.types.type_rules import RFC
from iroracle_grammar.operations import Operation

ELEMENTTYPE = langref("attr-elementtype")
FIRST_RELEASE = 13
ON_ASSEMBLY_SINCE = 14
RANGE_WITH_IMMARG_SINCE = 21
_EXCLUSIVE_LOADS = ("aarch64.ldxr", "aarch64.ldaxr", "arm.ldrex", "arm.ldaex")
_EXCLUSIVE_STORES = ("aarch64.stxr", "aarch64.stlxr", "arm.strex", "arm.stlex")
# Which argument needs it, and from which release.
_NEEDED_BY = {
    **{f"preserve.{each}.access.index": (0, 13) for each in ("array", "struct")},
    **dict.fromkeys(_EXCLUSIVE_LOADS, (0, 15)),
    **dict.fromkeys(_EXCLUSIVE_STORES, (1, 15)),
    "experimental.gc.statepoint": (2, 15),
}


@rule(
    "types.elementtype.keyword",
    on=points.spelling("elementtype"),
    source=ELEMENTTYPE,
    error=r"error: expected ('\)' at end|value token|type|top-level)|unterminated attribute",
)
def has_keyword(_keyword: str, release: int) -> Complaint | None:
    """`elementtype` is an attribute from LLVM 13."""
    return None if release >= FIRST_RELEASE else Complaint("expected ')' at end of argument list")


@rule(
    "types.elementtype.boundary",
    on=(points.positioning, points.permitting),
    source=RFC,
    proposal=PROPOSAL,
)
def proposal_allows(marked: Marked) -> bool | None:
    """It may also be on the parameters and the result of any function or call."""
    return (marked.position != "functions" and marked.callee != "asm") or None


@rule(
    "types.elementtype.result",
    on=points.positioning,
    source=pull_request(186811),
    releases=since(23),
)
def may_be_on_result(marked: Marked) -> bool | None:
    """It may also be on the result of any call, as `llvm.structured.alloca` needs."""
    return marked.position == "return values" or None


@rule(
    "types.elementtype.position",
    on=points.positioning,
    source=ELEMENTTYPE,
    error="attribute does not apply to",
)
def is_on_parameter(marked: Marked) -> Complaint | None:
    """It is an attribute of an argument, and not of a result or a function."""
    if marked.position == "parameters":
        return None
    return Complaint(f"this attribute does not apply to {marked.position}")


@rule(
    "types.elementtype.immarg",
    on=points.marking,
    source=langref("parameter-attributes"),
    error="'immarg' is incompatible",
)
def is_not_immediate(marked: Marked) -> Complaint | None:
    """What it is on does not have `immarg` too."""
    if all(each.name != "immarg" for each in marked.operand.words):
        return None
    but = " except the 'range' attribute" * (marked.release >= RANGE_WITH_IMMARG_SINCE)
    return Complaint(f"Attribute 'immarg' is incompatible with other attributes{but}")


@rule(
    "types.elementtype.pointer",
    on=points.marking,
    source=ELEMENTTYPE,
    error="incompatible type|void type only",
)
def is_on_pointer(marked: Marked) -> Complaint | None:
    """What it is on is a pointer, and what it names is not `void`."""
    if marked.element.kind == "void":
        return Complaint("void type only allowed for function results")
    message = f"Attribute 'elementtype({marked.element.typed})' applied to incompatible type!"
    return None if marked.operand.type.kind == "pointer" else Complaint(message)


@rule(
    "types.elementtype.pointee",
    on=points.marking,
    source=ELEMENTTYPE,
    releases=range(FIRST_RELEASE, 16),
    error="type does not match parameter",
)
def is_pointee(marked: Marked) -> Complaint | None:
    """On a typed pointer, it names the pointee."""
    differs = marked.is_typed and marked.operand.type.members not in ((), (marked.element,))
    return Complaint("Attribute 'elementtype' type does not match parameter!") if differs else None


@rule(
    "types.elementtype.intrinsic",
    on=points.permitting,
    source=ELEMENTTYPE,
    error="can only be applied to intrinsics",
)
def is_for_intrinsic(marked: Marked) -> Complaint | None:
    """Only a call to an intrinsic has it on an argument or, from 14, one to inline assembly."""
    if marked.position == "return values":
        return None
    has_assembly = marked.release >= ON_ASSEMBLY_SINCE
    if intrinsics.is_reserved(marked.callee) or (has_assembly and marked.callee == "asm"):
        return None
    others = " and inline asm" * has_assembly
    return Complaint(f"Attribute 'elementtype' can only be applied to intrinsics{others}.")


@deviation(
    "elementtype-on-variadic-argument",
    of=is_for_intrinsic,
    releases=since(FIRST_RELEASE),
    kind="missed-check",
    reproducer=verifying(
        "declare void @g(...)\n" + function("call void (...) @g(i8* elementtype(i8) null)")
    ),
)
def variadic_is_unchecked(answer: Complaint | None, marked: Marked) -> Complaint | None:
    """`elementtype` is accepted on the variadic arguments of any call."""
    return None if marked.is_variadic else answer


@rule(
    "types.elementtype.call-site",
    on=points.permitting,
    source=ELEMENTTYPE,
    error="can only be applied to a callsite",
)
def is_at_call(marked: Marked) -> Complaint | None:
    """It is never on the parameter or the result of a declaration."""
    message = "Attribute 'elementtype' can only be applied to a callsite."
    return None if marked.is_call else Complaint(message)


@deviation(
    "elementtype-on-intrinsic-declaration",
    of=(is_at_call, is_not_immediate, is_on_pointer, is_pointee),
    releases=since(FIRST_RELEASE),
    kind="missed-check",
    reproducer=verifying("declare void @llvm.prefetch.p0i8(i8* elementtype(i8), i32, i32, i32)\n"),
)
def declaration_is_replaced(answer: Complaint | None, marked: Marked) -> Complaint | None:
    """`elementtype` is accepted on the declaration of a real intrinsic, whose attributes are
    replaced as it is read."""
    name, release = marked.callee, marked.release
    is_real = intrinsics.base_name(name, release) or intrinsics.is_of_target(name, release)
    return None if is_real and not marked.is_call else answer


@rule(
    "types.elementtype.assembly",
    on=points.on_argument,
    source=langref("indirect-inputs-and-outputs"),
    releases=since(ON_ASSEMBLY_SINCE),
    error="indirect constraint",
)
def marks_indirect_operand(call: Operation, position: int, _release: int) -> Complaint | None:
    """An operand of inline assembly has it if, and only if, its constraint is indirect."""
    constraints = _operand_constraints(call.callee.text) if call.callee.kind == "asm" else []
    if position >= len(constraints):
        return None
    operand = call.arguments[position]
    has_it = bool(elements_of(operand.words))
    if not constraints[position].lstrip("=").startswith("*"):
        message = "Elementtype attribute can only be applied for indirect constraints"
        return Complaint(message) if has_it else None
    if operand.type.kind != "pointer":
        return Complaint("Operand for indirect constraint must have pointer type")
    message = "Operand for indirect constraint must have elementtype attribute"
    return None if has_it else Complaint(message)


@rule(
    "types.elementtype.required",
    on=points.on_argument,
    source=langref("llvm-preserve-array-access-index-intrinsic"),
    error="requires elementtype|must have elementtype",
)
def is_not_needed(call: Operation, position: int, release: int) -> Complaint | None:
    """Some intrinsics need it: `preserve.array.access.index` and `preserve.struct.access.index`,
    and from 15 `gc.statepoint` and the exclusive loads and stores of Arm and AArch64."""
    if not intrinsics.is_reserved(callee_of(call)) or elements_of(call.arguments[position].words):
        return None
    name = intrinsics.plain(callee_of(call)) + "."
    for base, (needed_at, first) in _NEEDED_BY.items():
        if name.startswith(base + ".") and position == needed_at and release >= first:
            if base.endswith("statepoint"):
                return Complaint("gc.statepoint callee argument must have elementtype attribute")
            which = "second" if position else "first"
            return Complaint(f"Intrinsic requires elementtype attribute on {which} argument.")
    return None


def _operand_constraints(assembly: str) -> list[str]:
    """Those that take an argument: not clobbers, labels or outputs that are returned."""
    constraints = assembly.rsplit('"', 2)[1].split(",")
    return [each for each in constraints if each.startswith("=*") or each[:1] not in "=~!"]
