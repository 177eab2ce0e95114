"""The verdicts that the offload bundler gives without coming to the rules."""

from typing import Literal

from iroracle.dialect import since, until
from iroracle.rule import Complaint, Erratic, quirk
from iroracle.target_id.amdgpu_rules import (
    DROPS_UNKNOWN_SINCE,
    asking,
    features_are_supported,
    is_well_formed,
    runs_on,
    unbundling,
)
from iroracle.target_id.processors import PROCESSORS
from iroracle_grammar.target_id import parse_target_id

Verdict = Literal["ok"] | Complaint | None
_NO_MATCH = Complaint("the bundler finds no such part")


@quirk(
    "bundler-crashes-on-malformed-id",
    of=is_well_formed,
    on=unbundling,
    releases=since(16),
    kind="crash-on-invalid",
    reproducer=asking("compatible gfx908:xnack gfx908:xnack"),
)
def bundler_trusts_syntax(code: str, device: str, release: int) -> Verdict:
    """The bundler compares uninitialised memory if an ID of a known processor has a feature twice
    or without its sign. The same program crashes on one CPU, and gives either answer on another."""
    for text in (code, device):
        features = parse_target_id(text.removesuffix(":")).features
        is_repeated = len(dict(features)) < len(features)
        if _is_known(text, release) and (is_repeated or not all(sign for _, sign in features)):
            raise Erratic("the bundler reads the result of a parse that failed")
    return None


@quirk(
    "bundler-matches-only-equal-ids",
    of=runs_on,
    on=unbundling,
    releases=until(15),
    kind="documentation",
    front_end="`clang --offload-arch=gfx908`",
    reproducer=asking("compatible gfx908 gfx908:xnack+"),
)
def bundler_compares_text(code: str, device: str, release: int) -> Verdict:
    """The bundler finds a part only by its exact name."""
    return "ok" if code == device else _NO_MATCH


@quirk(
    "bundler-does-not-check-equal-ids",
    of=runs_on,
    on=unbundling,
    releases=since(16),
    kind="missed-check",
    reproducer=asking("compatible gfx1030:xnack+ gfx1030:xnack+"),
)
def bundler_trusts_equal(code: str, device: str, release: int) -> Verdict:
    """Two IDs that are spelt alike match, even if they are invalid."""
    return "ok" if code == device else None


@quirk(
    "bundler-accepts-any-feature",
    of=features_are_supported,
    on=unbundling,
    releases=range(16, 18),
    kind="missed-check",
    reproducer=asking("compatible gfx1030 gfx1030:xnack+"),
)
def bundler_trusts_features(code: str, device: str, release: int) -> Verdict:
    """The bundler does not check that the processor has the features that an ID sets."""
    if not (_is_known(code, release) and _is_known(device, release)):
        return None
    ours, theirs = (parse_target_id(each.removesuffix(":")) for each in (code, device))
    suits = ours.processor == theirs.processor and set(ours.features) <= set(theirs.features)
    return "ok" if suits else _NO_MATCH


@quirk(
    "bundler-ignores-aliases",
    of=runs_on,
    on=unbundling,
    releases=range(17, DROPS_UNKNOWN_SINCE),
    kind="wrong-result",
    reproducer=asking("compatible fiji gfx803"),
)
def bundler_misses_alias(code: str, device: str, release: int) -> Verdict:
    """The bundler takes an alias or an unknown processor for part of the triple: it matches only
    itself, whatever the features. A generic processor's ID matches only its own spelling."""
    if not (_is_primary(code, release) and _is_primary(device, release)):
        is_same = code.partition(":")[0] == device.partition(":")[0]
        return "ok" if is_same and "-generic" not in code else _NO_MATCH
    return _NO_MATCH if "-generic" in code + device else None


@quirk(
    "bundler-drops-unknown-processor",
    of=runs_on,
    on=unbundling,
    releases=since(DROPS_UNKNOWN_SINCE),
    kind="wrong-result",
    reproducer=asking("compatible fiji tahiti"),
)
def bundler_drops_id(code: str, device: str, release: int) -> Verdict:
    """The bundler drops an ID whose processor is an alias or unknown. Any two such IDs then match,
    and an alias does not match its own processor."""
    return _dropping_unknown(code, device, release)


@quirk(
    "bundler-first-drops-unknown-processor",
    of=runs_on,
    on=unbundling,
    releases=range(16, 17),
    kind="wrong-result",
    reproducer=asking("compatible fiji tahiti"),
)
def bundler_drops_id_early(code: str, device: str, release: int) -> Verdict:
    """The bundler drops an ID whose processor is an alias or unknown, so any two such IDs match.
    LLVM 17 mended that, and 21 brought it back as `bundler-drops-unknown-processor`."""
    return _dropping_unknown(code, device, release)


def _dropping_unknown(code: str, device: str, release: int) -> Verdict:
    known = {_is_known(code, release), _is_known(device, release)}
    return None if known == {True} else "ok" if known == {False} else _NO_MATCH


def _is_known(id: str, release: int) -> bool:
    """Older bundlers take the `generic` at the end of a generic processor for a processor."""
    is_generic = id.partition(":")[0].endswith("-generic")
    return _is_primary(id, release) or (is_generic and release < DROPS_UNKNOWN_SINCE)


def _is_primary(id: str, release: int) -> bool:
    name = id.partition(":")[0]
    known = PROCESSORS.get(name)
    return bool(known and known.name == name and release in known.releases)
