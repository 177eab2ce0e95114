"""`!prof`, on instructions and on functions."""

from collections.abc import Sequence

from iroracle.attachments import points
from iroracle.attachments.examples import CALL, SELECT, attached, profiled
from iroracle.attachments.faults import READS_NULL, crashing_on_null
from iroracle.attachments.points import Site
from iroracle.dialect import since
from iroracle.rule import Asserts, Complaint, Crashes, Rules, deviation, quirk
from iroracle.sources import implementation, langref
from iroracle_grammar.operations import CALLS
from iroracle_grammar.values import Constant, Int, Metadata, Node

rule = Rules("https://llvm.org/docs/BranchWeightMetadata.html")
_VERIFIER = implementation("IR/Verifier.cpp")
_WEIGHTS = points.on_profile("branch_weights")
_ORIGIN_SINCE = 19
_UNKNOWN_SINCE = 21
_TOO_SHORT = Complaint("!prof annotations should have no less than 2 operands")
_NO_NAME = "!prof annotations should have|first operand should not be null|name of the !prof"
_NO_COUNT = "first operand should be 'function|integer argument to function_entry"
_CALL_TARGET, _SIZE, _VTABLE = range(3)


def _unless_name(first: Metadata) -> Complaint | None:
    if first is None:
        return Complaint("first operand should not be null")
    if not isinstance(first, str):
        return Complaint("expected string with name of the !prof annotation")
    return None


def _weight_counts(site: Site) -> tuple[int, ...]:
    """How many weights the instruction may have. Empty if it may have none."""
    opcode, successors = site.shape.opcode, site.shape.successors
    if opcode in ("br", "switch", "indirectbr") or (opcode == "callbr" and site.release >= 16):
        return (successors,) if successors or site.release < _UNKNOWN_SINCE else ()
    return {"select": (2,), "call": (1,), "invoke": (1, 2)}.get(opcode, ())


def _weights(site: Site) -> tuple[Metadata, ...]:
    rest = site.operands[1:]
    has_origin = site.release >= _ORIGIN_SINCE and len(rest) > 1 and isinstance(rest[0], str)
    return rest[has_origin:]


@rule(
    "attachments.prof.name",
    on=points.on_site("prof"),
    source=langref("prof-metadata"),
    error=_NO_NAME,
)
def profile_has_name_and_data(site: Site) -> Complaint | None:
    """A profile is a name and then one or more operands. From LLVM 21, `unknown` may be alone."""
    operands = site.operands
    if site.release < _UNKNOWN_SINCE:
        return _TOO_SHORT if len(operands) < 2 else _unless_name(operands[0])
    if not operands:
        return Complaint("!prof annotations should have at least 1 operand")
    is_short = len(operands) < 2 and operands[0] != "unknown"
    return _unless_name(operands[0]) or (_TOO_SHORT if is_short else None)


@rule(
    "attachments.prof.known-name",
    on=points.on_profile,
    source=langref("prof-metadata"),
    releases=since(_UNKNOWN_SINCE),
    error="expected either branch_weights or VP",
)
def profile_is_known(site: Site) -> Complaint | None:
    """The profile of an instruction is `branch_weights`, `VP` or `unknown`."""
    if site.operands[0] in ("branch_weights", "VP", "unknown"):
        return None
    return Complaint("expected either branch_weights or VP profile name")


@rule("attachments.prof.origin", on=_WEIGHTS, releases=since(_ORIGIN_SINCE))
def origin_is_expected(site: Site) -> Complaint | None:
    """The only string that may come before the weights is `expected`."""
    if site.operands[1:] == _weights(site) or site.operands[1] == "expected":
        return None
    return Complaint("the origin of branch weights must be 'expected'")


@deviation(
    "any-weight-origin-is-accepted",
    of=origin_is_expected,
    releases=since(_ORIGIN_SINCE),
    kind="crash-on-invalid",
    reproducer=attached(SELECT, "prof", '!"branch_weights", !"guessed", i32 1, i32 9'),
)
def any_origin(said: Complaint | None, _site: Site) -> None:
    """Another string before the weights fails an assertion, and is accepted without assertions."""
    if said:
        raise Asserts("the verifier takes any string before the weights for 'expected'", None)


@rule(
    "attachments.prof.weight-count",
    on=_WEIGHTS,
    error="branch_weights are not allowed|Wrong number of (InvokeInst|operands)",
)
def has_weight_for_each_way(site: Site) -> Complaint | None:
    """A branch has a weight for each successor, a `select` two, a `call` one, and an `invoke` one
    or two. From LLVM 19 a string, such as `expected`, may come before them."""
    counts = _weight_counts(site)
    if not counts:
        return Complaint("!prof branch_weights are not allowed for this instruction")
    if len(_weights(site)) in counts:
        return None
    what = "InvokeInst branch_weights operands" if site.shape.opcode == "invoke" else "operands"
    return Complaint(f"Wrong number of {what}")


@rule(
    "attachments.prof.weights",
    on=_WEIGHTS,
    error="second operand should not be null|is not a const int",
)
def weights_are_integers(site: Site) -> Complaint | None:
    """Each weight is a constant integer."""
    for each in _weights(site):
        if each is None:
            return Complaint("second operand should not be null")
        if not isinstance(each, Int):
            return Complaint("!prof brunch_weights operand is not a const int")
    return None


@quirk(
    "null-weight-crashes-verifier",
    of=weights_are_integers,
    on=_WEIGHTS,
    releases=since(_ORIGIN_SINCE),
    kind="crash-on-invalid",
    reproducer=attached(SELECT, "prof", '!"branch_weights", null, i32 1'),
)
def null_weight(site: Site) -> None:
    """The verifier crashes if the first of several branch weights is null."""
    if len(site.operands) > 2 and site.operands[1] is None:
        raise Crashes(READS_NULL)


def _unless_unknown_has_source(node: Node) -> Complaint | None:
    match node.operands:
        case [_, ""]:
            return Complaint("the 'unknown' !prof operand should not be an empty string")
        case [_, str()]:
            return None
        case [_, other]:
            message = "'unknown' !prof should have an additional operand of type string"
            return Complaint(message, (other,))
    return Complaint("'unknown' !prof should have a single additional operand")


@rule(
    "attachments.prof.unknown",
    on=points.on_profile("unknown"),
    source=_VERIFIER,
    releases=since(_UNKNOWN_SINCE),
    error="'unknown' !prof",
)
def unknown_stands_for_weights(site: Site) -> Complaint | None:
    """`unknown` is only for an instruction that could have weights. It is alone in LLVM 21, and
    from 22 a string that is not empty says where it is from."""
    if not _weight_counts(site):
        where = "instructions on which 'branch_weights' would"
        return Complaint(f"'unknown' !prof should only appear on {where}")
    if site.release > _UNKNOWN_SINCE:
        return _unless_unknown_has_source(site.node)
    is_alone = len(site.operands) == 1
    return None if is_alone else Complaint("'unknown' !prof should have no additional operands")


@rule(
    "attachments.prof.values",
    on=points.on_profile("VP"),
    source=langref("vp"),
    releases=since(21),
    error="invalid value profiling|VP !prof",
)
def value_profile_has_kind_and_pairs(site: Site) -> Complaint | None:
    """`VP` is followed by a kind from 0 to 2, a total, and one or more pairs of a value and a
    count. The kinds 0 and 1 are only for calls."""
    if len(site.operands) < 5:
        return Complaint("invalid value profiling metadata")
    if not isinstance(kind := site.operands[1], Int):
        return Complaint("VP !prof missing kind argument", (kind,))
    if kind.bits > _VTABLE:
        return Complaint("Invalid VP !prof kind")
    return _unless_pairs_suit(site, kind.bits)


def _unless_pairs_suit(site: Site, kind: int) -> Complaint | None:
    if len(site.operands) % 2 == 0:
        return Complaint("VP !prof should have an even number of arguments after 'VP'")
    if kind in (_CALL_TARGET, _SIZE) and site.shape.opcode not in CALLS:
        what = "VP !prof indirect call or memop size"
        return Complaint(f"{what} expected to be applied to CallBase instructions only")
    return None


@deviation(
    "null-profile-kind-crashes-verifier",
    of=value_profile_has_kind_and_pairs,
    releases=since(21),
    kind="crash-on-invalid",
    reproducer=attached(CALL, "prof", '!"VP", null, i64 1, i64 1, i64 1'),
)
def null_kind(said: Complaint | None, _site: Site) -> Complaint | None:
    """The verifier crashes if the kind of a value profile is null."""
    return crashing_on_null(said)


@deviation(
    "profile-kind-reads-64-bits",
    of=value_profile_has_kind_and_pairs,
    releases=since(21),
    kind="crash-on-invalid",
    reproducer=attached(CALL, "prof", f'!"VP", i128 {1 << 64}, i64 1, i64 1, i64 1'),
)
def wide_kind(said: Complaint | None, site: Site) -> Complaint | None:
    """A kind of more than 64 bits fails an assertion. Without assertions its low bits count."""
    match site.operands:
        case [_, Int(bits=kind), _, _, _, *_] if kind >> 64:
            low = kind % (1 << 64)
            answer = said if low > _VTABLE else _unless_pairs_suit(site, low)
            raise Asserts("the verifier reads a wide kind as 64 bits", answer)
    return said


@rule(
    "attachments.prof.function",
    on=points.on_function_profiles,
    error="may not have a !prof attachment|a single !prof attachment",
)
def only_definition_has_profile(nodes: Sequence[Node], is_definition: bool) -> Complaint | None:
    """A definition has at most one `!prof`, and a declaration has none."""
    if not is_definition:
        return Complaint("function declaration may not have a !prof attachment")
    return Complaint("function must have a single !prof attachment") if nodes[1:] else None


def is_unknown_count(node: Node, release: int) -> bool:
    return release > _UNKNOWN_SINCE and len(node.operands) > 1 and node.operands[0] == "unknown"


@rule(
    "attachments.prof.entry-count",
    on=points.on_function_profile,
    error=f"{_NO_NAME}|{_NO_COUNT}|second operand should not be null|'unknown' !prof",
)
def function_has_entry_count(node: Node, release: int) -> Complaint | None:
    """The profile of a function is `function_entry_count` or `synthetic_function_entry_count`,
    and then a constant. From LLVM 22 it may be `unknown`."""
    if len(node.operands) < 2:
        return _TOO_SHORT
    if is_unknown_count(node, release):
        return _unless_unknown_has_source(node)
    name, count, *_ = node.operands
    if name not in ("function_entry_count", "synthetic_function_entry_count"):
        names = "'function_entry_count' or 'synthetic_function_entry_count'"
        return _unless_name(name) or Complaint(f"first operand should be {names}")
    if count is None:
        return Complaint("second operand should not be null")
    if not isinstance(count, Int | Constant):
        return Complaint("expected integer argument to function_entry_count")
    return None


@deviation(
    "null-profile-source-crashes-verifier",
    of=(unknown_stands_for_weights, function_has_entry_count),
    releases=since(22),
    kind="crash-on-invalid",
    reproducer=attached(SELECT, "prof", '!"unknown", null'),
)
def null_source(said: Complaint | None, *_: object) -> Complaint | None:
    """The verifier crashes if a null follows `unknown` in a profile."""
    return crashing_on_null(said)


@deviation(
    "null-function-profile-crashes-verifier",
    of=function_has_entry_count,
    releases=range(21, 22),
    kind="crash-on-invalid",
    reproducer=profiled("null"),
)
def null_function_profile(said: Complaint | None, node: Node, _release: int) -> Complaint | None:
    """The verifier crashes if the profile of a function holds just a null."""
    if node.operands == (None,):
        raise Crashes(READS_NULL)
    return said
