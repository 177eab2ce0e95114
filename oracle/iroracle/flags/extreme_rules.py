"""Max and Min, and how they meet a Warning."""

from collections.abc import Callable, Sequence

from iroracle.dialect import since
from iroracle.flags import points
from iroracle.flags.examples import module
from iroracle.flags.merge_rules import about, shown
from iroracle.flags.model import (
    MAX,
    MIN,
    MIN_SINCE,
    MODULE_FLAGS,
    Flag,
)
from iroracle.rule import (
    Asserts,
    Complaint,
    Crashes,
    Erratic,
    Unspecified,
    deviation,
    linking,
    rule,
    unimplemented,
)
from iroracle_grammar.values import Int


@rule("flags.merge.extreme-operands", on=points.warning_as_integer(MAX, MIN), source=MODULE_FLAGS)
def warning_suits_extreme(warned: Flag, behavior: int) -> Complaint | None:
    """A Warning that meets Max must hold an integer, and one that meets Min a non-negative one."""
    if isinstance(warned.value, Int) and (behavior == MAX or warned.value.signed >= 0):
        return None
    name = "Max" if behavior == MAX else "Min"
    return about(warned.key, f"'{shown(warned.value)}' from {warned.file} is no value for {name}")


@deviation(
    "extreme-with-warning-crashes",
    of=warning_suits_extreme,
    kind="crash",
    reproducer=linking(module('7, !"k", i32 1'), module('2, !"k", !"s"')),
)
def reads_warning_as_integer(said: Complaint | None, warned: Flag, _: int) -> Complaint | None:
    """Max and Min read the value of a Warning as an integer without checking that it is one, and
    crash if it is not."""
    if isinstance(warned.value, Int):
        return said
    fault = Crashes if warned.value is None else Erratic
    raise fault("Max or Min meets a Warning whose value is not an integer")


@deviation(
    "min-takes-negative-warning",
    of=warning_suits_extreme,
    releases=since(MIN_SINCE),
    kind="missed-check",
    symptom_of="extreme-with-warning-crashes",
    reproducer=linking(module('8, !"k", i32 1'), module('2, !"k", i32 -1')),
)
def ignores_sign(said: Complaint | None, warned: Flag, _: int) -> Complaint | None:
    """Min reads a negative Warning as unsigned, and links it without an error. It can win only
    against a value of a wider type, and the output is then invalid."""
    return None if isinstance(warned.value, Int) else said


@rule("flags.merge.max", on=points.merging_integers(MAX), source=MODULE_FLAGS)
def maximum(first: Int, second: Int) -> Int:
    """Max: the greater value, read as unsigned. A tie keeps the first, with its width."""
    greater = second if second.bits > first.bits else first
    if greater.signed != max(first.signed, second.signed):
        raise Unspecified("LangRef does not say whether Max is signed", greater)
    return greater


@rule(
    "flags.merge.min",
    on=points.merging_integers(MIN),
    source=MODULE_FLAGS,
    releases=since(MIN_SINCE),
)
def minimum(first: Int, second: Int) -> Int:
    """Min: the smaller value. A tie keeps the first, with its width."""
    return second if second.bits < first.bits else first


def _by_low_bits(pick: Callable[..., Int], answer: Int, first: Int, second: Int) -> Int:
    if not (first.bits | second.bits) >> 64:
        return answer
    picked = pick(first, second, key=lambda each: each.bits % 2**64)
    raise Asserts("an integer does not fit in 64 bits", picked)


@deviation(
    "max-reads-64-bits",
    of=maximum,
    kind="wrong-result",
    reproducer=linking(module(f'7, !"k", i128 {2**64}'), module('7, !"k", i128 7')),
)
def max_of_low_bits(answer: Int, first: Int, second: Int) -> Int:
    """Max compares only the low 64 bits, and asserts that there are no more."""
    return _by_low_bits(max, answer, first, second)


@deviation(
    "min-reads-64-bits",
    of=minimum,
    releases=since(MIN_SINCE),
    kind="wrong-result",
    symptom_of="max-reads-64-bits",
    reproducer=linking(module(f'8, !"k", i128 {2**64}'), module('8, !"k", i128 7')),
)
def min_of_low_bits(answer: Int, first: Int, second: Int) -> Int:
    """Min compares only the low 64 bits, and asserts that there are no more."""
    return _by_low_bits(min, answer, first, second)


@rule("flags.merge.extreme-of-all", on=points.recalling_warnings, source=MODULE_FLAGS)
def outvoted_still_count(kept: Flag, others: Sequence[Flag]) -> list[Flag] | None:
    """Max and Min range over every module's value, even one that lost to an earlier Warning."""
    return [each for each in others if each.value != kept.value] or None


unimplemented(
    "warning-forgets-values",
    "Two Warnings keep only the first value, so a later Max or Min never sees the second.",
    of=outvoted_still_count,
    kind="documentation",
    symptom_of="override-comes-too-late",
    reproducer=linking(
        module('2, !"k", i32 4'), module('2, !"k", i32 9'), module('7, !"k", i32 2')
    ),
)
