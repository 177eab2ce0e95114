"""How two flags with one key merge. `first` is what is linked so far, and `second` joins it."""

from collections.abc import Callable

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
    Complaint,
    Crashes,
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


def shown(value: Metadata) -> str:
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
    kind="documentation",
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
    kind="documentation",
    front_end="`clang -Xclang -fobjc-gc`",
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
        f"IDs have conflicting values: '{shown(second.value)}' from {second.file},"
        f" and '{shown(first.value)}' from {DESTINATION}",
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
        f"IDs have conflicting values ('{shown(second.value)}' from {second.file}"
        f" with '{shown(first.value)}' from {DESTINATION})",
    )


def _printing_both(complaint: Complaint | None, first: Flag, second: Flag) -> Complaint | None:
    if complaint and None in (first.value, second.value):
        raise Crashes("the linker prints a null value in its message")
    return complaint


@deviation(
    "null-crashes-error-message",
    of=error,
    releases=since(_ERROR_SHOWS_VALUES_SINCE),
    kind="crash",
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
    kind="crash",
    reproducer=linking(module('2, !"k", i32 1'), module('2, !"k", null')),
)
def warning_prints_null(
    said: Complaint | None, first: Flag, second: Flag, _: int
) -> Complaint | None:
    """When two Warning values differ and one is `null`, printing the message crashes."""
    return _printing_both(said, first, second)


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
    kind="documentation",
    symptom_of="objc-gc-does-not-merge",
    reproducer=linking(module(f'1, !"{OBJC_GC}", i8 0'), module(f'1, !"{OBJC_GC_ONLY}", i32 6')),
)
