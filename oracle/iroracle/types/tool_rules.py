"""What the linker, the optimiser and the printer owe to target types."""

from collections.abc import Callable, Mapping

from iroracle.dialect import since
from iroracle.rule import (
    Asserts,
    Complaint,
    Crashes,
    Reproducer,
    deviation,
    linking,
    quirk,
    rule,
    verifying,
)
from iroracle.sources import issue, langref, pull_request
from iroracle.types import PROPOSAL, points
from iroracle.types.examples import EVENT, LANE, OPTIMISED, PRINTED, SCALABLE, UNKNOWN, function
from iroracle.types.layout import Layout
from iroracle.types.points import Printed
from iroracle.types.properties import FIRST_RELEASE, Property
from iroracle.types.signatures import difference, external_types
from iroracle.types.survey import Survey
from iroracle.types.type_rules import RFC, TARGET_TYPES
from iroracle_grammar.symbols import Global
from iroracle_grammar.types import Type

READABLE = "readable"
MERGES_BY_NAME = range(FIRST_RELEASE, 21)
"""Later releases merge structs by their members alone."""
OR = ", or "
_STRUCT = "%S = type { i32 }\n"
_TAKES_STRUCT = function(parameters='target("acme.buffer", %S) %x')
BECOMES_VECTOR = (20, 21)


@rule("types.link.preserved", on=points.remapping, source=TARGET_TYPES)
def survives_link(written: Type, linked: Callable[[Type], Type], _release: int) -> Type:
    """Linking keeps each target type, with its name and its parameters. A struct among those may
    be replaced by an equal one of another module."""
    return written.with_members(map(linked, written.members))


@deviation(
    "link-loses-remapped-target-type",
    of=survives_link,
    releases=since(FIRST_RELEASE),
    kind="crash",
    front_end="clang, for two HLSL files with a `RWStructuredBuffer` of one struct",
    reproducer=linking(_STRUCT + "@a = global %S zeroinitializer\n", _STRUCT + _TAKES_STRUCT),
)
def cannot_be_rebuilt(answer: Type, written: Type, _linked: object, release: int) -> Type:
    """The linker cannot rebuild a target type whose parameter it replaces, as it does a struct that
    it has met before. It crashes; 20 and 21 instead turn the type into a vector, silently."""
    if answer.opaque == written.opaque:
        return answer
    effect = "turns it into a vector" if release in BECOMES_VECTOR else "crashes"
    raise Crashes(f"the linker must replace a parameter of a target type, and {effect}")


@rule("types.link.distinct", on=points.distinguishing, source=TARGET_TYPES, releases=MERGES_BY_NAME)
def are_distinct(first: Type, second: Type) -> bool | None:
    """Structs of one name merge only if they are equal, so not if they hold different target
    types."""

    def own(target: Type) -> list[Type]:
        return [each for each in target.members if each.kind in ("name", "word")]

    return own(first) != own(second) or None


@deviation(
    "link-confuses-target-types",
    of=are_distinct,
    releases=MERGES_BY_NAME,
    kind="wrong-result",
    reproducer=linking(
        f"%S = type {{ {EVENT} }}\n" + function(parameters="%S %x"),
        '%S = type { target("spirv.Queue") }\n' + function(parameters="%S %x", name="g"),
    ),
)
def names_are_ignored(_answer: bool | None, _first: Type, _second: Type) -> None:
    """When the linker compares two structs of one name, it ignores the names and integers of their
    target types. It then silently replaces the later type by the earlier, throughout its module."""


@rule("types.link.agreement", on=points.comparing, source=RFC, proposal=PROPOSAL, error="disagree")
def declarations_agree(one: Global, other: Global) -> Complaint | None:
    """Every declaration of a symbol has the pointees and the target types of its definition."""
    found = difference(one, other)
    return Complaint(f"the declarations of {one.symbol} disagree: {found}") if found else None


@rule("types.opt.preserved", on=points.after_passes, source=TARGET_TYPES)
def survives_passes(given: Survey) -> Mapping[str, str]:
    """Passes keep the target types of each external symbol, and cast none."""
    return external_types(given)


def _punning(type_: str, room: str = "i64") -> Reproducer:
    lines = (f"%a = alloca {room}", "store i64 %n, ptr %a", f"%v = load {type_}, ptr %a")
    return verifying(
        OPTIMISED + function(*lines, f"ret {type_} %v", parameters="i64 %n", result=type_)
    )


@quirk(
    "opt-casts-vector-of-target-types",
    of=survives_passes,
    on=points.accessing,
    releases=since(21),
    kind="crash",
    reproducer=_punning(f"<2 x {LANE}>"),
)
def casts_vector(accessed: Layout, _given: Survey) -> None:
    """When memory is written as one type and read as a vector of a target type, or the reverse, opt
    casts between the two and then aborts on its own module."""
    if accessed.holds_vector:
        raise Crashes("opt may cast a vector of a target type")


@quirk(
    "opt-crashes-on-scalable-aggregate",
    of=survives_passes,
    on=points.accessing,
    releases=since(17),
    kind="crash",
    reproducer=_punning(f"[2 x {SCALABLE}]"),
)
def splits_scalable(accessed: Layout, _given: Survey) -> None:
    """SROA crashes when an alloca of a fixed size is read as an array or struct with scalable
    members, whether those are target types or vectors. LLVM 17 crashes on a plain load of such an
    array of target types too."""
    if accessed.is_scalable and accessed.type.kind not in ("target", "vector"):
        raise Crashes("opt may take the size of a scalable type")


@quirk(
    "opt-makes-illegal-alloca",
    of=survives_passes,
    on=points.accessing,
    releases=since(20),
    kind="crash",
    reproducer=_punning('target("amdgcn.named.barrier", 0)', "[4 x i64]"),
)
def retypes_alloca(accessed: Layout, given: Survey) -> None:
    """When an alloca is read or written as a target type that may not be local, opt gives the
    alloca that type and then aborts on its own module."""
    if Property.LOCAL in accessed.lacks and given.has_alloca:
        raise Crashes("opt may give an alloca a target type that cannot be local")


@rule("types.print.readable", on=points.printing, source=langref("abstract"))
def is_read_back(printed: Printed) -> str | None:
    """What a tool prints of a valid module, the same release reads."""
    return READABLE if printed.is_valid else None


@deviation(
    "struct-parameter-printed-with-body",
    of=is_read_back,
    releases=range(FIRST_RELEASE, 20),
    kind="wrong-result",
    front_end="clang, for an HLSL buffer of structs",
    upstream=pull_request(115971),
    reproducer=verifying(PRINTED + _STRUCT + _TAKES_STRUCT),
)
def prints_body(answer: str | None, printed: Printed) -> str | None:
    """A named struct that is a parameter of a target type is printed with its definition, which no
    release reads."""
    return "expected ')' in target extension type" if printed.has_struct_parameter else answer


@deviation(
    "unnamed-struct-parameter-printed-as-address",
    of=is_read_back,
    releases=since(FIRST_RELEASE),
    kind="wrong-result",
    reproducer=verifying(
        PRINTED + "%0 = type { i32 }\n" + function(parameters='target("acme.buffer", { %0 }) %x')
    ),
)
def prints_address(answer: str | None, printed: Printed) -> str | None:
    """A struct without a name, such as `%0`, is printed by its address in memory if it is among the
    parameters of a target type. From 21, linking takes the names of some structs away."""
    return _also(answer, "use of undefined type named") if printed.has_unnamed_parameter else answer


@deviation(
    "opt-writes-illegal-zero",
    of=is_read_back,
    releases=since(FIRST_RELEASE),
    kind="wrong-result",
    upstream=issue(137713),
    reproducer=verifying(
        OPTIMISED
        + function(
            f"%v = extractvalue {{ {UNKNOWN} }} zeroinitializer, 0",
            f"ret {UNKNOWN} %v",
            result=UNKNOWN,
        )
    ),
)
def folds_to_zero(answer: str | None, printed: Printed) -> str | None:
    """A target type that has no `zeroinitializer` gets one when opt folds a read from a zero
    aggregate or from zeroed memory. The same release rejects that, as text and as bitcode, and a
    build with assertions aborts."""
    if printed.may_fold_to_zero:
        raise Asserts("opt may fold a zero", _also(answer, "invalid type for null constant"))
    return answer


def _also(answer: str | None, refusal: str) -> str:
    """The parser stops at whichever it meets first."""
    return refusal if answer == READABLE else f"{answer}{OR}{refusal}"
