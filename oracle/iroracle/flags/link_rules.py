"""Rules about a whole link: its inputs, keys that only some modules have, and requirements."""

from collections.abc import Collection, Sequence

from iroracle.dialect import since
from iroracle.flags import points
from iroracle.flags.examples import NO_FLAGS, OTHER, module
from iroracle.flags.merge_rules import about
from iroracle.flags.model import (
    MIN,
    MIN_SINCE,
    MODULE_FLAGS,
    TARGET_ID_KEY,
    Absence,
    Flag,
    FlagModule,
)
from iroracle.flags.verifier import verify_flags
from iroracle.rule import Complaint, Erratic, deviation, linking, quirk, rule, unimplemented
from iroracle.run import Run
from iroracle_grammar.graph import walk
from iroracle_grammar.values import Constant, Int, Metadata, Node, names_global

_MIN = module('8, !"k", i32 2')
_TARGET_ID = module('8, !"target-id", !"amdgcn-amd-amdhsa--gfx908"')


@rule("flags.link.inputs", on=points.refusing_input, source=MODULE_FLAGS)
def input_is_invalid(given: FlagModule, run: Run) -> bool | None:
    """Each input is valid by itself, although its requirements may be met by the others."""
    return None if verify_flags(run, given, finished=False) else True


unimplemented(
    "link-skips-input-verification",
    "llvm-link verifies only its output, so a merge can hide a fault in an input.",
    of=input_is_invalid,
    kind="missed-check",
    symptom_of="invalid-input-crashes-linker",
    reproducer=linking(module(OTHER), module('7, !"k", i32 1', '7, !"k", i32 2')),
)


@quirk(
    "target-id-is-read-as-min",
    of=input_is_invalid,
    on=points.using_invalid_flag,
    releases=since(MIN_SINCE),
    kind="crash-on-invalid",
    symptom_of="invalid-input-crashes-linker",
    reproducer=linking(_TARGET_ID, _TARGET_ID),
)
def reads_target_id_as_min(flag: Flag) -> None:
    """The target-ID proposal's behaviour 8 is Min to a release, which reads the ID as a number."""
    if _is_target_id(flag):
        raise Erratic("Min meets a target ID")


@quirk(
    "invalid-input-crashes-linker",
    of=input_is_invalid,
    on=points.using_invalid_flag,
    kind="crash-on-invalid",
    reproducer=linking(module('5, !"k", i32 1'), module('5, !"k", i32 2')),
)
def trusts_invalid_flag(flag: Flag) -> None:
    """llvm-link merges flags before it has verified them, and crashes on one whose operands are of
    the wrong kinds."""
    if not _is_target_id(flag):
        raise Erratic("the linker uses a flag that the verifier would refuse")


def _is_target_id(flag: Flag) -> bool:
    return flag.behavior == MIN and flag.key == TARGET_ID_KEY and isinstance(flag.value, str)


@rule("flags.merge.union", on=points.adding_flag, source=MODULE_FLAGS)
def new_key_is_added(flag: Flag, keys: Collection[str | None]) -> Flag | None:
    """The result has every key of every module, in order of first appearance."""
    return None if flag.key in keys else flag


@quirk(
    "globals-become-null",
    of=new_key_is_added,
    on=points.freeing_input,
    kind="wrong-result",
    front_end="`clang -O2 -emit-llvm` with a profile",
    reproducer=linking(module('1, !"k", i32* @v', before="@v = global i32 0")),
)
def loses_globals(flags: Sequence[Node], release: int) -> dict[Node, list[Metadata]]:
    """Flags keep pointing into their own module, which is freed once linked. Each constant that
    names a global becomes `null`, and its node `distinct`. This empties `CG Profile`."""
    return {
        holder: [_freed(operand, release) for operand in holder.operands]
        for holder in walk(flags, names_global)
        if any(isinstance(each, Constant) and each.names_global for each in holder.operands)
    }


def _freed(operand: Metadata, release: int) -> Metadata:
    if not (isinstance(operand, Constant) and operand.names_global):
        return operand
    is_expression = operand.text[0].isalpha()
    return Constant(operand.type, "undef") if release == 13 and is_expression else None


@rule(
    "flags.merge.min-absent",
    on=points.lacking_flag(MIN),
    source=MODULE_FLAGS,
    releases=since(MIN_SINCE),
)
def absent_is_zero(value: Int, _absence: Absence) -> Int:
    """A module that lacks a Min flag counts as 0."""
    return Int(value.width, 0)


@deviation(
    "min-ignores-flagless-module",
    of=absent_is_zero,
    releases=since(MIN_SINCE),
    kind="wrong-result",
    reproducer=linking(_MIN, NO_FLAGS),
)
def ignores_flagless(zero: Int | None, _value: Int, absence: Absence) -> Int | None:
    """A module without any flags does not lower Min, so a hardening flag can stay on."""
    return None if absence.has_no_flags else zero


@deviation(
    "require-masks-absent-min",
    of=absent_is_zero,
    releases=since(MIN_SINCE),
    kind="wrong-result",
    symptom_of="require-is-checked-by-its-own-key",
    reproducer=linking(_MIN, module('1, !"t", i32 1', '3, !"k", !{!"t", i32 1}')),
)
def masked_by_require(zero: Int | None, _value: Int, absence: Absence) -> Int | None:
    """A Require whose own key is that of a Min flag passes for the flag, which is not lowered."""
    return None if absence.is_masked else zero


@deviation(
    "min-forgets-earlier-absence",
    of=absent_is_zero,
    releases=since(MIN_SINCE),
    kind="documentation",
    symptom_of="override-comes-too-late",
    reproducer=linking(module('2, !"k", i32 2'), module(OTHER), _MIN),
)
def forgets_absence(zero: Int | None, _value: Int, absence: Absence) -> Int | None:
    """A module that lacks the key while it is still Warning does not lower a later Min."""
    return None if absence.was_warning else zero


@rule("flags.merge.require-kept", on=points.adding_require, source=MODULE_FLAGS)
def require_is_kept(flag: Flag, keys_of_pair: Collection[str | None]) -> Flag | None:
    """Every Require is preserved. Only one that is already there, key and pair, is not repeated."""
    return None if flag.key in keys_of_pair else flag


@deviation(
    "require-dropped-by-pair",
    of=require_is_kept,
    kind="documentation",
    reproducer=linking(
        module('1, !"k", i32 1', '3, !"r1", !{!"k", i32 1}'),
        module('1, !"k", i32 1', '3, !"r2", !{!"k", i32 1}'),
    ),
)
def drops_by_pair(kept: Flag | None, _: Flag, keys_of_pair: Collection[str | None]) -> Flag | None:
    """A Require is dropped if its pair is already there, even under another key."""
    return None if keys_of_pair else kept


@rule(
    "flags.merge.require",
    on=points.require_in_link,
    source=MODULE_FLAGS,
    error="': does not have the required value",
)
def requirement_is_met(key: str, required: Metadata, found: Flag | None) -> Complaint | None:
    """After linking, each flag that a Require names is present and has the required value."""
    if found and found.value == required:
        return None
    return about(key, "does not have the required value")


@quirk(
    "require-checked-after-each-module",
    of=requirement_is_met,
    on=points.hastening_requirements,
    kind="documentation",
    symptom_of="override-comes-too-late",
    reproducer=linking(
        module('7, !"k", i32 1', '3, !"r", !{!"k", i32 1}'),
        module('7, !"k", i32 2'),
        module('4, !"k", i32 1'),
    ),
)
def checks_after_each_module(modules_to_come: int) -> bool:
    """Requirements are checked as each module is merged, before a later one can meet them."""
    return modules_to_come > 0


@quirk(
    "require-checked-before-min",
    of=requirement_is_met,
    on=points.delaying_absences,
    releases=since(MIN_SINCE),
    kind="wrong-result",
    reproducer=linking(_MIN, module('3, !"r", !{!"k", i32 0}')),
)
def checks_before_lowering(lowered: Sequence[Flag]) -> bool:
    """Requirements are checked against a Min flag's value before its absence lowers it to 0."""
    return bool(lowered)
