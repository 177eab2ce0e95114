"""Hints that are well formed, and that may do what their writer did not expect."""

import re
from collections.abc import Callable

from iroracle.loops import points
from iroracle.loops.code import PlacedLoop, names_in
from iroracle.loops.context import Context
from iroracle.loops.nests import WrittenLoop
from iroracle.loops.requests import UNROLLING, VECTORIZING, is_scalar, vectorizer_hints
from iroracle.rule import Complaint, rule
from iroracle_grammar.instructions import Instruction

Carried = Callable[[Instruction], list[str]]
"""Gives the operands through which a step may carry a running result."""
_MANY_COPIES = 10_000
_MOST_ITERATIONS = 1_000_000
_ITERATIONS_LIMITED_SINCE = 19
_FLOAT_ARITHMETIC = re.compile(r"\bf(?:add|sub|mul)")
_MULTIPLY_ADD = re.compile(r"@llvm\.fmuladd\.")
_MAY_REASSOCIATE = re.compile(r"(?<![-\w$.%@])(?:fast|reassoc)\b")


@rule("loops.unroll.huge", on=points.each_loop, source=UNROLLING, warning="copies of its body")
def is_not_huge(written: WrittenLoop, context: Context) -> Complaint | None:
    """`unroll.full` is followed however large the result, so on a very long loop the compiler
    seems to hang. From LLVM 19 it is refused above a million iterations."""
    loop = context.placed[written]
    if (own := _copies(loop, context)) == 1 or loop.code.is_optnone:
        return None
    if own > _MOST_ITERATIONS and context.dialect.release >= _ITERATIONS_LIMITED_SINCE:
        return Complaint(
            f"unroll.full asks %{written.header} for {own:,} copies of its body; this release"
            " refuses that many, and older ones may hang"
        )
    if (inner := _inner_copies(loop, context)) >= _MANY_COPIES or own * inner < _MANY_COPIES:
        return None
    return Complaint(
        f"unroll.full asks %{written.header} for {own * inner:,} copies of its body"
        f"{', counting its inner loops' * (inner > 1)}, which can hang the compiler"
    )


def _copies(loop: PlacedLoop, context: Context) -> int:
    held = loop.written.attributes
    is_full = held.first("unroll.full") and not held.first("unroll.disable")
    trips = context.trips(loop) if is_full and not held.first("unroll.count") else 1
    return trips if isinstance(trips, int) else 1


def _inner_copies(loop: PlacedLoop, context: Context) -> int:
    most, pending = 1, [(each, 1) for each in loop.children]
    for inner, outside in pending:
        copies = outside * _copies(inner, context)
        most = max(most, copies)
        pending += [(each, copies) for each in inner.children if most < _MANY_COPIES]
    return most


@rule("loops.vectorize.sum", on=points.each_loop, source=VECTORIZING, warning="may reorder")
def keeps_sums_in_order(written: WrittenLoop, context: Context) -> Complaint | None:
    """`vectorize.enable`, or a width above 1, allows the vectorizer to reorder a floating-point
    sum or product that has no fast-math flags."""
    hints, loop = vectorizer_hints(written.attributes), context.placed[written]
    is_on = hints.number("vectorize.enable")
    is_asked = is_on or (is_on is None and (hints.number("vectorize.width") or 0) > 1)
    if not is_asked or is_scalar(hints) or hints.number("isvectorized") or loop.code.is_optnone:
        return None
    if not loop.code.function.has(_FLOAT_ARITHMETIC):
        return None
    for kind, carried in (("sum", _addends), ("product", _factors)):
        if name := _strict_reduction(loop, carried):
            return Complaint(
                f"with this hint the vectorizer may reorder the floating-point {kind} in %{name},"
                " which has no fast-math flags, and so change its value"
            )
    return None


def _addends(step: Instruction) -> list[str]:
    if step.opcode == "call" and step.has(_MULTIPLY_ADD):
        return [step.operation.arguments[2].local or ""]
    if step.opcode == "fsub":
        return [step.operation.operands[0].local or ""]
    return names_in(step) if step.opcode == "fadd" else []


def _factors(step: Instruction) -> list[str]:
    return names_in(step) if step.opcode == "fmul" else []


def _strict_reduction(loop: PlacedLoop, carried: Carried) -> str | None:
    """The phi or variable that each iteration takes through such steps, one of them strict."""
    made = {each.result: each for each in loop.instructions if each.result}
    for end in loop.instructions:
        if end.opcode == "phi" and end.block == loop.written.header:
            name, starts = end.result, [end]
        elif end.opcode == "store" and len(names := names_in(end)) == 2 and names[1] not in made:
            name = names[1]
            starts = [u for u in loop.code.users[name] if u.opcode == "load" and u.result in made]
        else:
            continue
        if any(_is_strict(each) for each in _steps(loop, starts, end, carried)):
            return name
    return None


def _steps(
    loop: PlacedLoop, starts: list[Instruction], end: Instruction, carried: Carried
) -> list[Instruction]:
    """Those from `starts` to `end`. There are none if the loop uses a partial result otherwise,
    since then it is no reduction."""
    reached, is_closed = dict.fromkeys(starts), False
    for value in (pending := [*starts]):
        name = value.result or ""
        for user in (each for each in loop.code.users[name] if each.block in loop.own_labels):
            if user is end:
                is_closed = True
            elif user.opcode not in ("phi", "select") and name not in carried(user):
                return []
            elif user not in reached:
                reached[user] = None
                pending.append(user)
    return list(reached) if is_closed else []


def _is_strict(step: Instruction) -> bool:
    return step.opcode not in ("phi", "select", "load") and not step.has(_MAY_REASSOCIATE)
