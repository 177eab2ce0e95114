"""The flags that ask for signed pointers to constructors and destructors, from LLVM 23."""

from collections.abc import Mapping, Sequence

from iroracle.dialect import since
from iroracle.flags import points
from iroracle.flags.examples import module
from iroracle.flags.model import Flag
from iroracle.flags.verifier_rules import PAUTHABI_KEYS
from iroracle.rule import Asserts, Complaint, deviation, rule, verifying
from iroracle.sources import pull_request
from iroracle_grammar.values import Int

SIGNED = "ptrauth-init-fini"
DISCRIMINATED = f"{SIGNED}-address-discrimination"
_SOURCE = pull_request(193087)


@rule(
    "flags.verify.ptrauth-integer",
    on=points.listed_flag(SIGNED, DISCRIMINATED, *PAUTHABI_KEYS),
    source=_SOURCE,
    releases=since(23),
    only_read=(23,),
    error="module flag expects integer value",
)
def is_integer(flag: Flag) -> Complaint | None:
    """The values of the two `ptrauth-init-fini` flags and the two pauthabi flags are integers."""
    if isinstance(flag.value, Int):
        return None
    return Complaint(f"{flag.key}: module flag expects integer value")


@rule(
    "flags.verify.ptrauth-init-fini",
    on=points.flags_together(SIGNED, DISCRIMINATED),
    source=_SOURCE,
    releases=since(23),
    only_read=(23,),
    error="ptrauth-init-fini.* (must be 0 or 1|module flag requires)",
)
def signing_is_consistent(flags: Sequence[Flag]) -> Complaint | None:
    """`ptrauth-init-fini` and `ptrauth-init-fini-address-discrimination` are 0 or 1, and the second
    is 1 only if the first is. One that is absent counts as 0."""
    return _unless_consistent(dict(_levels(flags)), flags)


@deviation(
    "ptrauth-flag-reads-64-bits",
    of=signing_is_consistent,
    releases=since(23),
    kind="missed-check",
    reproducer=verifying(module(f'1, !"{SIGNED}", i128 {2**64}')),
)
def of_low_bits(said: Complaint | None, flags: Sequence[Flag]) -> Complaint | None:
    """The verifier checks only the low 64 bits of these flags, and asserts that there are no
    more."""
    levels = _levels(flags)
    if all(level < 2**64 for _, level in levels):
        return said
    low = {key: level % 2**64 for key, level in levels}
    raise Asserts("an integer does not fit in 64 bits", _unless_consistent(low, flags))


def _levels(flags: Sequence[Flag]) -> list[tuple[str, int]]:
    own = (f for f in flags if f.key in (SIGNED, DISCRIMINATED) and len(f.node.operands) == 3)
    return [(str(flag.key), flag.value.bits) for flag in own if isinstance(flag.value, Int)]


def _unless_consistent(levels: Mapping[str, int], flags: Sequence[Flag]) -> Complaint | None:
    signed, discriminated = levels.get(SIGNED, 0), levels.get(DISCRIMINATED, 0)
    if signed > 1:
        key, fault = SIGNED, "must be 0 or 1"
    elif discriminated > 1:
        key, fault = DISCRIMINATED, "must be 0 or 1, if set"
    elif discriminated and not signed:
        key, fault = DISCRIMINATED, f"module flag requires {SIGNED}"
    else:
        return None
    return Complaint(f"{key} {fault}", place=next(flag for flag in flags if flag.key == key))
