"""A statepoint wraps a call, and its `elementtype` is the type of the function that it calls."""

from collections.abc import Mapping

from iroracle.dialect import since
from iroracle.rule import Complaint, rule
from iroracle.sources import langref
from iroracle.types import intrinsics, points
from iroracle.types.elementtypes import callee_of, elements_of
from iroracle_grammar.operations import Operation
from iroracle_grammar.types import ELLIPSIS, VOID, Type

FIRST_RELEASE = 15
# The positions of a statepoint's arguments.
_CALLEE, _COUNT, _FIRST_PASSED = 2, 3, 5


@rule(
    "types.elementtype.statepoint",
    on=points.calling,
    source=langref("llvm-experimental-gc-statepoint-intrinsic"),
    releases=since(FIRST_RELEASE),
    error=r"elementtype must be function|gc.statepoint (mismatch in number|doesn't|call arg)",
)
def wraps_its_call(
    call: Operation, _calls: Mapping[str, Operation], release: int
) -> Complaint | None:
    """On `gc.statepoint` it is a function type, which the arguments that are passed on fit."""
    wrapped = _wrapped(call, release)
    if not wrapped:
        return None
    if wrapped.kind != "function":
        return Complaint("gc.statepoint callee elementtype must be function type")
    result, *parameters = (each for each in wrapped.members if each != ELLIPSIS)
    count = call.arguments[_COUNT].constant
    if ELLIPSIS not in wrapped.members:
        if count not in (None, len(parameters)):
            return Complaint("gc.statepoint mismatch in number of call args")
    elif count is not None and count < len(parameters):
        return Complaint("gc.statepoint mismatch in number of vararg call args")
    elif result != VOID:
        return Complaint("gc.statepoint doesn't support wrapping non-void vararg functions yet")
    passed = zip(call.arguments[_FIRST_PASSED:], parameters, strict=False)
    if any(argument.type.opaque != parameter.opaque for argument, parameter in passed):
        return Complaint("gc.statepoint call argument does not match wrapped function type")
    return None


@rule(
    "types.elementtype.statepoint-result",
    on=points.calling,
    source=langref("llvm-experimental-gc-result-intrinsic"),
    releases=since(FIRST_RELEASE),
    error="gc.result result type does not match",
)
def gives_its_result(
    call: Operation, calls: Mapping[str, Operation], release: int
) -> Complaint | None:
    """`gc.result` has the result type that its statepoint's `elementtype` names."""
    if not _is_call_of("experimental.gc.result", call, release) or not call.arguments:
        return None
    statepoint = calls.get(call.arguments[0].value.text)
    wrapped = statepoint and _wrapped(statepoint, release)
    if not wrapped or wrapped.kind != "function":
        return None
    is_same = wrapped.members[0].opaque == call.signature.members[0].opaque
    return None if is_same else Complaint("gc.result result type does not match wrapped callee")


def _wrapped(call: Operation, release: int) -> Type | None:
    """None unless it is a statepoint with an `elementtype`."""
    arguments = call.arguments
    if len(arguments) < _FIRST_PASSED or not _is_call_of(
        "experimental.gc.statepoint", call, release
    ):
        return None
    return next(iter(elements_of(arguments[_CALLEE].words)), None)


def _is_call_of(base: str, call: Operation, release: int) -> bool:
    callee = callee_of(call)
    return intrinsics.is_reserved(callee) and intrinsics.base_name(callee, release) == base
