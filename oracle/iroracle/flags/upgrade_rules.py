"""How LLVM rewrites old spellings of flags as it loads a module."""

from collections.abc import Sequence

from iroracle.dialect import since
from iroracle.flags import points
from iroracle.flags.examples import AARCH64, module
from iroracle.flags.model import (
    ERROR,
    MAX,
    MIN,
    MIN_SINCE,
    MODULE_FLAGS,
    OVERRIDE,
    Flag,
    FlagModule,
)
from iroracle.flags.points import HasTriple
from iroracle.flags.triples import is_arm
from iroracle.flags.verifier import is_valid
from iroracle.rule import Crashes, Erratic, deviation, quirk, rule, unimplemented, verifying
from iroracle.run import Run
from iroracle.sources import implementation, pull_request
from iroracle_grammar.values import Constant, Int, node

AUTO_UPGRADE = implementation("IR/AutoUpgrade.cpp")
OBJC_GC = "Objective-C Garbage Collection"
SIGNING = "sign-return-address"
SIGNING_DETAILS = (f"{SIGNING}-all", f"{SIGNING}-with-bkey")
HARDENING = (
    "branch-target-enforcement",
    "branch-protection-pauth-lr",
    "guarded-control-stack",
    SIGNING,
    *SIGNING_DETAILS,
)
ARM_UPGRADE_SINCE = 22
_OBJC_VERSION = "Objective-C Image Info Version"


def _is_about_signing(key: object) -> bool:
    return isinstance(key, str) and key.startswith(SIGNING)


def _is_arm_triple(key: object) -> bool:
    return isinstance(key, HasTriple) and is_arm(key.text, ARM_UPGRADE_SINCE)


def _packed(flag: Flag) -> int | None:
    """The old, wide value of the garbage collection flag, which held the Swift versions too."""
    if isinstance(flag.value, Int):
        return None if flag.value.width == 8 else flag.value.bits
    return flag.value.splat.bits if isinstance(flag.value, Constant) and flag.value.splat else None


def _whole(flags: Sequence[Flag], key: str) -> list[Flag]:
    return [flag for flag in flags if flag.key == key and len(flag.node.operands) == 3]


@rule("flags.upgrade.pic-level", on=points.upgrading_flag("PIC Level"), source=AUTO_UPGRADE)
def pic_level(flag: Flag, release: int) -> Flag | None:
    """`PIC Level` becomes Max if it was Error. From LLVM 16 it becomes Min if it was either."""
    old, new = ((ERROR, MAX), MIN) if release >= 16 else ((ERROR,), MAX)
    return flag.restated(new, "PIC Level", flag.value) if flag.behavior in old else None


@rule("flags.upgrade.pie-level", on=points.upgrading_flag("PIE Level"), source=AUTO_UPGRADE)
def pie_level(flag: Flag, _release: int) -> Flag | None:
    """`PIE Level` becomes Max if it was Error."""
    return flag.restated(MAX, "PIE Level", flag.value) if flag.behavior == ERROR else None


@rule(
    "flags.upgrade.branch-protection",
    on=points.upgrading_flag("branch-target-enforcement", _is_about_signing),
    source=AUTO_UPGRADE,
    releases=since(MIN_SINCE),
)
def branch_protection(flag: Flag, _release: int) -> Flag | None:
    """`branch-target-enforcement` and any `sign-return-address*` become Min if they were Error."""
    return flag.restated(MIN, str(flag.key), flag.value) if flag.behavior == ERROR else None


@rule(
    "flags.upgrade.code-object-version",
    on=points.upgrading_flag("amdgpu_code_object_version"),
    source=AUTO_UPGRADE,
    releases=since(19),
)
def code_object_version(flag: Flag, _release: int) -> Flag:
    """`amdgpu_code_object_version` is renamed `amdhsa_code_object_version`."""
    return flag._replace(key="amdhsa_code_object_version").with_value(flag.value)


@rule(
    "flags.upgrade.objc-section",
    on=points.upgrading_flag("Objective-C Image Info Section"),
    source=AUTO_UPGRADE,
)
def objc_section(flag: Flag, _release: int) -> Flag | None:
    """The value of `Objective-C Image Info Section` loses its spaces."""
    if isinstance(flag.value, str) and " " in flag.value:
        return flag.with_value(flag.value.replace(" ", ""))
    return None


@rule("flags.upgrade.objc-gc", on=points.upgrading_flag(OBJC_GC), source=AUTO_UPGRADE)
def objc_gc(flag: Flag, _release: int) -> Flag | None:
    """An `Objective-C Garbage Collection` wider than `i8` becomes Error with its lowest byte."""
    packed = _packed(flag)
    return None if packed is None else flag.restated(ERROR, OBJC_GC, Int.of(packed, 8))


@quirk(
    "objc-gc-upgrade-crashes",
    of=objc_gc,
    on=points.upgrading_flag(OBJC_GC),
    kind="crash",
    reproducer=verifying(module(f'1, !"{OBJC_GC}", null')),
)
def objc_gc_is_not_integer(flag: Flag, _release: int) -> None:
    """The Objective-C upgrade reads `null`, or any constant that is not `i8`, as an integer, and
    crashes if it is none."""
    if flag.value is None:
        raise Crashes(f"the value of {OBJC_GC} is null")
    if isinstance(flag.value, Constant) and flag.value.type != "i8" and not flag.value.splat:
        raise Erratic(f"the value of {OBJC_GC} is not an integer")


@rule(
    "flags.upgrade.objc-class-properties",
    on=points.adding_flags(_OBJC_VERSION),
    source=AUTO_UPGRADE,
)
def objc_class_properties(flags: Sequence[Flag]) -> list[Flag] | None:
    """A module with `Objective-C Image Info Version` that lacks `Objective-C Class Properties`
    gets it, as Override 0."""
    key = "Objective-C Class Properties"
    versions = _whole(flags, _OBJC_VERSION)
    if not versions or _whole(flags, key):
        return None
    return [versions[0].restated(OVERRIDE, key, Int(32, 0))]


@rule("flags.upgrade.swift-versions", on=points.adding_flags(OBJC_GC), source=AUTO_UPGRADE)
def swift_versions(flags: Sequence[Flag]) -> list[Flag] | None:
    """If the next three bytes of a wide `Objective-C Garbage Collection` are not all zero, they
    become the Swift version flags."""
    for flag in reversed(_whole(flags, OBJC_GC)):
        major, minor, abi, _ = ((_packed(flag) or 0) & 0xFFFFFFFF).to_bytes(4)
        if major or minor or abi:
            return [
                flag.restated(ERROR, "Swift ABI Version", Int(32, abi)),
                flag.restated(ERROR, "Swift Major Version", Int(8, major)),
                flag.restated(ERROR, "Swift Minor Version", Int(8, minor)),
            ]
    return None


@rule(
    "flags.upgrade.arm-hardening",
    on=points.upgrading_flags(_is_arm_triple),
    source=pull_request(86212),
    releases=since(ARM_UPGRADE_SINCE),
)
def arm_hardening(flags: Sequence[Flag]) -> list[Flag] | None:
    """For ARM, Thumb and AArch64, each hardening flag of 1 becomes Min 2, unless one is 2 already.
    The details of return-address signing follow only if signing itself is on."""
    hardening = (f for f in flags if f.key in HARDENING and len(f.node.operands) == 3)
    levels = [(flag.key, flag.value.bits) for flag in hardening if isinstance(flag.value, Int)]
    if any(level == 2 for _, level in levels):
        return None
    raised = {key for key, level in dict(levels).items() if level == 1}
    if SIGNING not in raised:
        raised.difference_update(SIGNING_DETAILS)
    if not raised:
        return None
    upgraded = []
    for flag in flags:
        is_raised = flag.key in raised
        upgraded.append(flag.restated(MIN, str(flag.key), Int(32, 2)) if is_raised else flag)
        raised.discard(flag.key)
    return upgraded


@quirk(
    "arm-upgrade-crashes-on-null",
    of=arm_hardening,
    on=points.upgrading_flags(_is_arm_triple),
    releases=since(ARM_UPGRADE_SINCE),
    kind="crash",
    reproducer=verifying(module('1, !"k", null', before=AARCH64)),
)
def arm_upgrade_meets_null(flags: Sequence[Flag]) -> None:
    """Looking for hardening flags, the upgrade crashes on any flag whose value is `null`."""
    for flag in flags:
        if len(flag.node.operands) != 3:
            continue
        if flag.value is None:
            raise Crashes("the ARM hardening upgrade follows a null value")
        if flag.key in HARDENING and isinstance(flag.value, Int) and flag.value.bits == 2:
            return


@deviation(
    "arm-upgrade-trusts-keys",
    of=arm_hardening,
    releases=since(ARM_UPGRADE_SINCE),
    kind="crash-on-invalid",
    reproducer=verifying(module("1", f'8, !"{HARDENING[0]}", i32 1', before=AARCH64)),
)
def arm_upgrade_meets_bad_key(
    upgraded: list[Flag] | None, flags: Sequence[Flag]
) -> list[Flag] | None:
    """The ARM upgrade takes the key of each earlier flag for a string, and crashes on a malformed
    flag before the verifier can report it."""
    changed = [n for n, new in enumerate(upgraded or ()) if new is not flags[n]]
    if changed and any(flag.key is None for flag in flags[: changed[-1]]):
        raise Erratic("the ARM hardening upgrade reads a key that is not a string")
    return upgraded


@rule("flags.upgrade.keeps-override", on=points.after_upgrading_flag(OVERRIDE), source=MODULE_FLAGS)
def keeps_override(upgraded: Flag, written: Flag) -> Flag | None:
    """An Override stays an Override through an upgrade."""
    if upgraded.behavior == OVERRIDE:
        return None
    made = node((written.node.operands[0], upgraded.key, upgraded.value))
    return upgraded._replace(node=made, behavior=OVERRIDE)


unimplemented(
    "upgrade-drops-override",
    "The Objective-C upgrade turns an Override into Error, and LLVM 22's ARM upgrade into Min.",
    of=keeps_override,
    kind="documentation",
    reproducer=verifying(module(f'4, !"{OBJC_GC}", i32 2')),
)


@rule("flags.upgrade.keeps-valid", on=points.after_upgrading, source=MODULE_FLAGS)
def keeps_valid(upgraded: FlagModule, written: FlagModule, run: Run) -> FlagModule | None:
    """Loading does not make a valid module invalid. If the upgrades would, it stays as is."""
    return written if is_valid(run, written) and not is_valid(run, upgraded) else None


unimplemented(
    "upgrade-breaks-module",
    "Upgrades leave a Require pointing at the old key or value, create duplicate keys, and give"
    " Min or Max a value that it cannot take.",
    of=keeps_valid,
    kind="wrong-result",
    reproducer=verifying(module(f'1, !"{OBJC_GC}", i32 2', f'3, !"r", !{{!"{OBJC_GC}", i32 2}}')),
)
