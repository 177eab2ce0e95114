"""Visits the `elementtype` attributes of one function head, call or attribute group."""

from collections.abc import Iterator, Mapping

from iroracle.checking import Offset
from iroracle.run import Run
from iroracle.types import points
from iroracle.types.elementtypes import callee_of, elements_of
from iroracle.types.points import Marked
from iroracle_grammar.operations import CALLS, Operand, Operation, Value
from iroracle_grammar.types import ELLIPSIS, VOID

_NO_VALUE = Value("absent")


def check_elementtypes(
    run: Run, at: Offset, operation: Operation, calls: Mapping[str, Operation], *, is_typed: bool
) -> None:
    """`is_typed` says that the release reads the module's pointers as typed ones."""
    is_call, callee = operation.opcode in CALLS, callee_of(operation)
    found = [
        Marked(element, position, operand, callee, is_call, is_variadic, is_typed, run.release)
        for position, operand, is_variadic in _bearers(operation)
        for element in elements_of(operand.words)
    ]
    if found and not run.check(at, points.spelling("elementtype"), "elementtype", run.release):
        return
    for each in found:
        if run.check(at, points.positioning, each):
            if each.position != "functions":
                run.check(at, points.permitting, each)
            run.check(at, points.marking, each)
    if is_call:
        for position in range(len(operation.arguments)):
            run.check(at, points.on_argument, operation, position, run.release)
        run.check(at, points.calling, operation, calls, run.release)


def _bearers(operation: Operation) -> Iterator[tuple[str, Operand, bool]]:
    """Whatever has attributes: its position, itself, and whether it is a variadic argument."""
    if operation.opcode == "attributes":
        yield "functions", Operand(VOID, _NO_VALUE, tuple(operation.words)), False
        return
    yield "functions", Operand(VOID, _NO_VALUE, tuple(operation.attributes)), False
    result, *parameters = (each for each in operation.signature.members if each != ELLIPSIS)
    yield "return values", Operand(result, _NO_VALUE, tuple(operation.result_words)), False
    for position, argument in enumerate(operation.arguments):
        yield "parameters", argument, position >= len(parameters)
