"""Generated cases for the keys that LLVM checks from 23 or 24. Earlier releases accept them all."""

from collections.abc import Iterator
from itertools import product

from iroracle.flags.amdgpu_rules import BOUNDS_KEYS, FEATURE_KEYS
from iroracle.flags.codegen_rules import CHOICES
from iroracle.flags.examples import OTHER, module
from iroracle.flags.ptrauth_rules import DISCRIMINATED, SIGNED
from iroracle.flags.verifier_rules import PAUTHABI_KEYS
from iroracle_conformance.areas.flags.vocabulary import flag
from iroracle_conformance.case import Case, generated

_MODES = ("i32 0", "i32 1", "i32 2", "i32 3", "i32 -1", "i1 true", "i64 4294967296", '!"1"')
# For each key: its rule, the behaviour that it should have, and values. The first two are valid.
_KEYS = {
    **{
        key: (key, "error", (*(f'!"{each}"' for each in (*choices, "default", "")), "i32 1"))
        for key, choices in CHOICES.items()
    },
    "target-abi": ("target-abi", "error", ('!"lp64"', '!"lp64d"', '!""', "i32 1")),
    **dict.fromkeys(FEATURE_KEYS, ("amdgpu-feature", "error", _MODES)),
    **dict.fromkeys(BOUNDS_KEYS, ("amdgpu-bounds-mode", "max", _MODES)),
    SIGNED: ("ptrauth-init-fini", "error", _MODES),
}


def cases() -> Iterator[Case]:
    for family in (_single_keys, _pointer_authentication, _powerpc):
        yield from family()


def _named(value: str) -> str:
    return value.strip('!"').replace(" ", "=") or "empty"


def _single_keys() -> Iterator[Case]:
    for key, (name, usual, values) in _KEYS.items():
        rule = f"flags.verify.{name}"
        others = [(each, values[1]) for each in ("error", "warning", "override") if each != usual]
        for behavior, value in [*product([usual], values), *others]:
            id = f"flags/key/{key}/{behavior}/{_named(value)}"
            text = module(flag(behavior, value, key))
            yield generated(id, "verify", [text], rule)
            yield generated(f"{id}/linked", "link", [module(OTHER), text], rule)
        pair = [module(flag(usual, value, key)) for value in values[:2]]
        yield generated(f"flags/key/{key}/different", "link", pair, rule)


def _pointer_authentication() -> Iterator[Case]:
    for signed, discriminated in product(("absent", "0", "1"), ("0", "1", "2")):
        first = OTHER if signed == "absent" else flag("error", f"i32 {signed}", SIGNED)
        second = flag("error", f"i32 {discriminated}", DISCRIMINATED)
        id, rule = f"flags/key/{DISCRIMINATED}/{signed}+{discriminated}", "ptrauth-init-fini"
        yield generated(id, "verify", [module(first, second)], f"flags.verify.{rule}")
        yield generated(
            f"{id}/linked", "link", [module(first), module(second)], f"flags.verify.{rule}"
        )
    for key in (DISCRIMINATED, *PAUTHABI_KEYS):
        text = module(flag("error", '!"1"', key))
        yield generated(f"flags/key/{key}/string", "verify", [text], "flags.verify.ptrauth-integer")


def _powerpc() -> Iterator[Case]:
    values = ('!"doubledouble"', '!"ieeequad"', '!"ieeedouble"', '!"hard"', "i32 1")
    for architecture, value in product(("powerpc64le", "ppc32", "x86_64"), values):
        triple = f'target triple = "{architecture}-unknown-linux-gnu"'
        yield generated(
            f"flags/upgrade/float-abi/{architecture}/{_named(value)}",
            "verify",
            [module(flag("error", value, "float-abi"), before=triple)],
            "flags.upgrade.powerpc-float-abi",
        )
