"""How two flags with one key merge. `first` is what is linked so far, and `second` joins it."""

from collections.abc import Callable, Sequence

from iroracle.dialect import since
from iroracle.flags import points
from iroracle.flags.destination import Destination
from iroracle.flags.examples import module
from iroracle.flags.model import (
    DESTINATION,
    ERROR,
    MAX,
    MIN,
    MIN_SINCE,
    MODULE_FLAGS,
    OVERRIDE,
    WARNING,
    Flag,
)
from iroracle.flags.upgrade_rules import OBJC_GC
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
from iroracle.sources import langref
from iroracle_grammar.printer import body, leaf
from iroracle_grammar.values import Int, Metadata, Node

OBJC_SECTION = langref("objective-c-garbage-collection-module-flags-metadata")
OBJC_GC_ONLY = "Objective-C GC Only"
_ERROR_SHOWS_VALUES_SINCE = 20
# LLVM names a node by its address in these messages.
_ADDRESS = "<0x0>"


def about(key: Metadata, fault: str) -> Complaint:
    return Complaint(f"linking module flags '{key}': {fault}")


def _shown(value: Metadata) -> str:
    if isinstance(value, Node):
        return f"{_ADDRESS} = {body(value, lambda _: _ADDRESS)}"
    return leaf(value)


@rule(
    "flags.merge.override-conflict",
    on=points.meeting(OVERRIDE),
    source=MODULE_FLAGS,
    error="conflicting override",
)
def overrides_agree(first: Flag, second: Flag, _release: int) -> Complaint | None:
    """Two Overrides with different values are an error."""
    if not first.behavior == second.behavior == OVERRIDE or first.value == second.value:
        return None
    return about(
        first.key, f"IDs have conflicting override values in '{second.file}' and '{DESTINATION}'"
    )


@rule("flags.merge.override", on=points.meeting(OVERRIDE), source=MODULE_FLAGS)
def override(first: Flag, second: Flag, _release: int) -> Flag | None:
    """An Override wins, whatever the other flag's behaviour and value."""
    if first.behavior == OVERRIDE:
        return first
    return second if second.behavior == OVERRIDE else None


@rule("flags.merge.override-anywhere", on=points.excusing_conflict, source=MODULE_FLAGS)
def overridden_later(first: Flag, is_to_come: Callable[[str | None, int], bool]) -> bool | None:
    """An Override settles its key wherever it stands in the link, so the others cannot conflict."""
    return (first.behavior != OVERRIDE and is_to_come(first.key, OVERRIDE)) or None


unimplemented(
    "override-comes-too-late",
    "Modules are merged two at a time, so a conflict ends the link before its Override is reached.",
    of=overridden_later,
    reproducer=linking(
        module('1, !"k", i32 1'), module('1, !"k", i32 2'), module('4, !"k", i32 3')
    ),
)


def _number(flag: Flag | None) -> int | None:
    return flag.value.bits if flag and isinstance(flag.value, Int) else None


@rule("flags.merge.objc-gc", on=points.meeting(OBJC_GC), source=OBJC_SECTION)
def objc_gc(first: Flag, second: Flag, _release: int) -> Flag | None:
    """Objective-C without garbage collection (0) and with it (2) merge to without."""
    if {_number(first), _number(second)} != {0, 2}:
        return None
    return first if _number(first) == 0 else second


unimplemented(
    "objc-gc-does-not-merge",
    "The linker treats the garbage collection flag like any other, so 0 with 2 is an error.",
    of=objc_gc,
    reproducer=linking(module(f'1, !"{OBJC_GC}", i8 0'), module(f'1, !"{OBJC_GC}", i8 2')),
)


@rule(
    "flags.merge.behaviors", on=points.meeting, source=MODULE_FLAGS, error="conflicting behaviors"
)
def behaviors_agree(first: Flag, second: Flag, release: int) -> Complaint | None:
    """Two behaviours for one key are an error, but for Warning with Max or with Min. (The LangRefs
    of 15 and 16 do not yet mention Warning with Min.)"""
    if first.behavior == second.behavior:
        return None
    behaviors = {first.behavior, second.behavior}
    if behaviors == {WARNING, MAX}:
        return None
    if behaviors == {WARNING, MIN} and release >= MIN_SINCE:
        return None
    return about(
        first.key, f"IDs have conflicting behaviors in '{second.file}' and '{DESTINATION}'"
    )


@rule(
    "flags.merge.error", on=points.merging(ERROR), source=MODULE_FLAGS, error="conflicting values"
)
def error(first: Flag, second: Flag, release: int) -> Complaint | None:
    """Error: different values are an error. Type and width count, and a distinct node, a cycle or a
    named struct equals nothing in another module."""
    if first.value == second.value:
        return None
    if release < _ERROR_SHOWS_VALUES_SINCE:
        return about(
            first.key, f"IDs have conflicting values in '{second.file}' and '{DESTINATION}'"
        )
    return about(
        first.key,
        f"IDs have conflicting values: '{_shown(second.value)}' from {second.file},"
        f" and '{_shown(first.value)}' from {DESTINATION}",
    )


@rule(
    "flags.merge.warning",
    on=points.merging(WARNING),
    source=MODULE_FLAGS,
    warning="conflicting values",
)
def warning(first: Flag, second: Flag, _release: int) -> Complaint | None:
    """Warning: different values give a warning. The first is kept, unless Max or Min decides."""
    if first.value == second.value:
        return None
    return about(
        first.key,
        f"IDs have conflicting values ('{_shown(second.value)}' from {second.file}"
        f" with '{_shown(first.value)}' from {DESTINATION})",
    )


def _printing_both(complaint: Complaint | None, first: Flag, second: Flag) -> Complaint | None:
    if complaint and None in (first.value, second.value):
        raise Crashes("the linker prints a null value in its message")
    return complaint


@deviation(
    "null-crashes-error-message",
    of=error,
    releases=since(_ERROR_SHOWS_VALUES_SINCE),
    reproducer=linking(module('1, !"k", i32 1'), module('1, !"k", null')),
)
def error_prints_null(
    said: Complaint | None, first: Flag, second: Flag, _: int
) -> Complaint | None:
    """When two Error values differ and one is `null`, printing the message crashes."""
    return _printing_both(said, first, second)


@deviation(
    "null-crashes-warning-message",
    of=warning,
    reproducer=linking(module('2, !"k", i32 1'), module('2, !"k", null')),
)
def warning_prints_null(
    said: Complaint | None, first: Flag, second: Flag, _: int
) -> Complaint | None:
    """When two Warning values differ and one is `null`, printing the message crashes."""
    return _printing_both(said, first, second)


@rule("flags.merge.extreme-operands", on=points.warning_as_integer(MAX, MIN), source=MODULE_FLAGS)
def warning_suits_extreme(warned: Flag, behavior: int) -> Complaint | None:
    """A Warning that meets Max must hold an integer, and one that meets Min a non-negative one."""
    if isinstance(warned.value, Int) and (behavior == MAX or warned.value.signed >= 0):
        return None
    name = "Max" if behavior == MAX else "Min"
    return about(warned.key, f"'{_shown(warned.value)}' from {warned.file} is no value for {name}")


@deviation(
    "extreme-with-warning-crashes",
    of=warning_suits_extreme,
    reproducer=linking(module('7, !"k", i32 1'), module('2, !"k", !"s"')),
)
def reads_warning_as_integer(said: Complaint | None, warned: Flag, _: int) -> Complaint | None:
    """Max and Min read the value of a Warning as an integer without looking."""
    if isinstance(warned.value, Int):
        return said
    fault = Crashes if warned.value is None else Erratic
    raise fault("Max or Min meets a Warning whose value is not an integer")


@deviation(
    "min-takes-negative-warning",
    of=warning_suits_extreme,
    releases=since(MIN_SINCE),
    reproducer=linking(module('8, !"k", i32 1'), module('2, !"k", i32 -1')),
)
def ignores_sign(said: Complaint | None, warned: Flag, _: int) -> Complaint | None:
    """Min reads a negative Warning as unsigned. If it wins, valid inputs give an invalid output."""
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
    reproducer=linking(module(f'7, !"k", i128 {2**64}'), module('7, !"k", i128 7')),
)
def max_of_low_bits(answer: Int, first: Int, second: Int) -> Int:
    """Max compares only the low 64 bits, and asserts that there are no more."""
    return _by_low_bits(max, answer, first, second)


@deviation(
    "min-reads-64-bits",
    of=minimum,
    releases=since(MIN_SINCE),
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
    reproducer=linking(
        module('2, !"k", i32 4'), module('2, !"k", i32 9'), module('7, !"k", i32 2')
    ),
)


@rule("flags.merge.objc-gc-only", on=points.linked(OBJC_GC_ONLY), source=OBJC_SECTION)
def objc_gc_only(linked: Destination) -> Complaint | None:
    """Objective-C without garbage collection (0) cannot be linked with GC Only (6)."""
    only = linked.get(OBJC_GC_ONLY)
    if (_number(linked.get(OBJC_GC)), _number(only)) != (0, 6):
        return None
    return about(OBJC_GC_ONLY, f"cannot be linked with '{OBJC_GC}' 0")._replace(place=only)


unimplemented(
    "objc-gc-only-is-not-checked",
    "The linker joins a module without garbage collection and one that needs it.",
    of=objc_gc_only,
    reproducer=linking(module(f'1, !"{OBJC_GC}", i8 0'), module(f'1, !"{OBJC_GC_ONLY}", i32 6')),
)
