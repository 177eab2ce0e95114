"""AMDGPU's flags and triples from LLVM 23, which between them hold what a target ID does."""

from iroracle.dialect import since
from iroracle.flags import points
from iroracle.flags.examples import module
from iroracle.flags.model import ERROR, MAX, Flag, FlagModule, Target
from iroracle.flags.target_rules import different_triples
from iroracle.flags.triples import amdgpu_processor, known_names, meaning
from iroracle.rule import Asserts, Complaint, deviation, rule, verifying
from iroracle.sources import pull_request
from iroracle_grammar.values import Int

FEATURE_KEYS = ("amdgpu.sramecc", "amdgpu.xnack")
BOUNDS_KEYS = ("amdgpu.buffer.oob.mode", "amdgpu.tbuffer.oob.mode")
_SUBARCHITECTURES = pull_request(206480)


def _is_a_mode(flag: Flag, behavior: int, name: str, most: int) -> Complaint | None:
    if flag.behavior != behavior:
        fault = f"use '{name}' merge behaviour"
    elif not isinstance(flag.value, Int):
        fault = "have a constant integer value"
    elif flag.value.bits > most:
        fault = "be 0 or 1" if most == 1 else "be 0, 1, or 2"
    else:
        return None
    return Complaint(f"'{flag.key}' module flag must {fault}")


@rule(
    "flags.verify.amdgpu-feature",
    on=points.flag_with_key(*FEATURE_KEYS),
    source=pull_request(204595),
    releases=since(24),
    error=r"'amdgpu\.(sramecc|xnack)' module flag must",
)
def feature_is_on_or_off(flag: Flag, _module: FlagModule) -> Complaint | None:
    """`amdgpu.sramecc` and `amdgpu.xnack` are Error flags whose value is 0 or 1."""
    return _is_a_mode(flag, ERROR, "error", most=1)


@rule(
    "flags.verify.amdgpu-bounds-mode",
    on=points.flag_with_key(*BOUNDS_KEYS),
    source=pull_request(160922),
    releases=since(23),
    only_read=(23,),
    error=r"buffer\.oob\.mode' module flag must",
)
def bounds_mode_is_known(flag: Flag, _module: FlagModule) -> Complaint | None:
    """`amdgpu.buffer.oob.mode` and `amdgpu.tbuffer.oob.mode` are Max flags whose value is 0, 1 or
    2."""
    return _is_a_mode(flag, MAX, "max", most=2)


@deviation(
    "amdgpu-mode-reads-64-bits",
    of=(bounds_mode_is_known, feature_is_on_or_off),
    releases=since(23),
    kind="missed-check",
    reproducer=verifying(module(f'7, !"{BOUNDS_KEYS[0]}", i128 {2**64}')),
)
def mode_of_low_bits(said: Complaint | None, flag: Flag, _module: FlagModule) -> Complaint | None:
    """The verifier checks only the low 64 bits of a mode, and asserts that there are no more."""
    is_out_of_range = said and "must be 0" in said.message
    if not (is_out_of_range and isinstance(flag.value, Int) and flag.value.bits >> 64):
        return said
    most = 2 if flag.key in BOUNDS_KEYS else 1
    raise Asserts(
        "an integer does not fit in 64 bits", said if flag.value.bits % 2**64 > most else None
    )


def _covers(general: str, specific: str, release: int) -> bool:
    """Whether the first triple names no processor, or the same as the second, or its family."""
    processor = amdgpu_processor(specific)
    family = known_names("processor", release).get(processor)
    return amdgpu_processor(general) in (("", processor, family) if family else ("",))


@rule(
    "flags.link.amdgpu-processor",
    on=points.other_triple,
    source=_SUBARCHITECTURES,
    releases=since(23),
    only_read=(23,),
    warning="different target triples",
)
def processors_agree(first: str, second: Target, release: int) -> Complaint | None:
    """Triples such as `amdgpu9.06` give a warning if they name different processors, unless one
    names the other's family, such as `amdgpu9`, or names none, as `amdgcn` does."""
    ours = meaning(first, release)
    if ours.architecture != "amdgcn" or ours != meaning(second.text, release):
        return None
    if _covers(first, second.text, release) or _covers(second.text, first, release):
        return None
    return different_triples(first, second, release)


@rule(
    "flags.link.specific-amdgpu-triple",
    on=points.choosing_triple,
    source=_SUBARCHITECTURES,
    releases=since(23),
    only_read=(23,),
)
def more_specific_triple(first: str, second: Target, release: int) -> Target | None:
    """The result has a later AMDGPU triple of the same vendor and system if that narrows the choice
    of processors."""
    ours, theirs = meaning(first, release), meaning(second.text, release)
    if ours.architecture != "amdgcn" or ours[:3] != theirs[:3]:
        return None
    is_narrower = _covers(first, second.text, release) and not _covers(second.text, first, release)
    return second if is_narrower else None
