"""Target IDs as AMDGPU's tools take them. Unlike the proposal's, these name a real processor."""

from collections.abc import Callable, Sequence
from typing import Literal

from iroracle.dialect import since, until
from iroracle.rule import Complaint, Erratic, Reproducer, deviation, quirk, rule
from iroracle.target_id.processors import GENERIC, PROCESSORS, primary_name
from iroracle_grammar.target_id import Feature, TargetId, parse_target_id

USAGE = "https://llvm.org/docs/AMDGPUUsage.html#target-id"
BUNDLER = "https://clang.llvm.org/docs/ClangOffloadBundler.html#target-id"
_DROPS_UNKNOWN_SINCE = 21
Verdict = Literal["ok", "error"] | None
_NO_PART = "Can't find bundles"
_INVALID = f"invalid target ID|unsupported HIP gpu architecture|{_NO_PART}"


def asking(question: str) -> Reproducer:
    return Reproducer("target-id", (question,))


@rule("target-id.amdgpu.syntax", source=BUNDLER, error=_INVALID)
def is_well_formed(id: TargetId) -> Complaint | None:
    """After the processor, each feature is a colon, a name, and `+` or `-`, and comes only once."""
    seen = set()
    for name, sign in id.features:
        if not name:
            return Complaint("a colon is not followed by the name of a feature")
        if not sign:
            return Complaint(f"the feature '{name}' needs + or - after it")
        if name in seen:
            return Complaint(f"the feature '{name}' is given twice")
        seen.add(name)
    return None


@quirk("amdgpu-id-trailing-colon", of=is_well_formed, reproducer=asking("parse gfx908:"))
def drops_trailing_colon(id: TargetId) -> TargetId | None:
    """clang and the bundler accept one colon at the end of an ID, and drop it."""
    is_trailing = id.features[-1:] == (Feature("", ""),)
    return id._replace(features=id.features[:-1]) if is_trailing else None


@rule("target-id.amdgpu.processor", source=USAGE, error=_INVALID)
def processor_is_known(id: TargetId, release: int) -> Complaint | None:
    """The processor is one that the release knows, by its name or by an alias."""
    known = PROCESSORS.get(id.processor)
    if not known:
        return Complaint(f"'{id.processor}' is not an AMDGPU processor")
    if release not in known.releases:
        first, last = known.releases[0], known.releases[-1]
        when = f"came in LLVM {first}" if release < first else f"was dropped after LLVM {last}"
        return Complaint(f"the processor '{id.processor}' {when}")
    return None


@rule("target-id.amdgpu.features", source=USAGE, error=_INVALID)
def features_are_supported(id: TargetId) -> Complaint | None:
    """An ID sets only `sramecc` and `xnack`, and only where its processor has them."""
    supported = PROCESSORS[id.processor].features if id.processor in PROCESSORS else ()
    for name, _ in id.features:
        if name not in supported:
            having = f"only {' and '.join(supported)}" if supported else "no feature"
            return Complaint(f"{id.processor} does not support '{name}': its ID can set {having}")
    return None


@rule("target-id.amdgpu.canonical", source=USAGE)
def canonical(id: TargetId) -> TargetId:
    """The canonical form has the primary name of the processor, and the features sorted."""
    return TargetId(primary_name(id.processor), tuple(sorted(id.features)))


@rule("target-id.amdgpu.merge", source=BUNDLER, error="incompatible (mach|sramecc|xnack)")
def can_be_linked(first: TargetId, second: TargetId) -> Complaint | None:
    """Code links if it is for one processor and no feature is both on and off. A feature that an ID
    leaves out may be either, so the result sets every feature that any of them sets."""
    if first.processor != second.processor:
        return Complaint(f"the processors differ: {first.processor} and {second.processor}")
    signs = dict(first.features)
    for name, sign in second.features:
        if signs.get(name, sign) != sign:
            return Complaint(f"{name}{signs[name]} conflicts with {name}{sign}")
    return None


@rule("target-id.amdgpu.compatible", source=BUNDLER, error=_NO_PART)
def runs_on(code: TargetId, device: TargetId) -> Complaint | None:
    """Code suits a device with its processor, if the device sets each feature that the code sets,
    and sets it alike."""
    if code.processor != device.processor:
        return Complaint(f"the code is for {code.processor}, and the device is {device.processor}")
    for feature in code.features:
        if feature not in device.features:
            return Complaint(f"the code needs {''.join(feature)}, which the device does not state")
    return None


# Each of these gives the bundler's verdict where it does not come to the rule.


@quirk(
    "bundler-crashes-on-malformed-id",
    of=is_well_formed,
    releases=since(16),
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
    releases=until(15),
    reproducer=asking("compatible gfx908 gfx908:xnack+"),
)
def bundler_compares_text(code: str, device: str, release: int) -> Verdict:
    """The bundler finds a part only by its exact name."""
    return "ok" if code == device else "error"


@quirk(
    "bundler-does-not-check-equal-ids",
    of=runs_on,
    releases=since(16),
    reproducer=asking("compatible gfx1030:xnack+ gfx1030:xnack+"),
)
def bundler_trusts_equal(code: str, device: str, release: int) -> Verdict:
    """Two IDs that are spelt alike match, even if they are invalid."""
    return "ok" if code == device else None


@quirk(
    "bundler-accepts-any-feature",
    of=features_are_supported,
    releases=range(16, 18),
    reproducer=asking("compatible gfx1030 gfx1030:xnack+"),
)
def bundler_trusts_features(code: str, device: str, release: int) -> Verdict:
    """The bundler does not check that the processor has the features that an ID sets."""
    if not (_is_known(code, release) and _is_known(device, release)):
        return None
    ours, theirs = (parse_target_id(each.removesuffix(":")) for each in (code, device))
    suits = ours.processor == theirs.processor and set(ours.features) <= set(theirs.features)
    return "ok" if suits else "error"


@quirk(
    "bundler-ignores-aliases",
    of=runs_on,
    releases=range(17, _DROPS_UNKNOWN_SINCE),
    reproducer=asking("compatible fiji gfx803"),
)
def bundler_misses_alias(code: str, device: str, release: int) -> Verdict:
    """The bundler takes an alias or an unknown processor for part of the triple: it matches only
    itself, whatever the features. A generic processor's ID matches only its own spelling."""
    if not (_is_primary(code, release) and _is_primary(device, release)):
        is_same = code.partition(":")[0] == device.partition(":")[0]
        return "ok" if is_same and "-generic" not in code else "error"
    return "error" if "-generic" in code + device else None


@quirk(
    "bundler-drops-unknown-processor",
    of=runs_on,
    releases=since(_DROPS_UNKNOWN_SINCE),
    reproducer=asking("compatible fiji tahiti"),
)
def bundler_drops_id(code: str, device: str, release: int) -> Verdict:
    """The bundler drops an ID whose processor is an alias or unknown. Any two such IDs then match,
    and an alias does not match its own processor."""
    known = {_is_known(code, release), _is_known(device, release)}
    return None if known == {True} else "ok" if known == {False} else "error"


@quirk(
    "bundler-first-drops-unknown-processor",
    of=runs_on,
    releases=range(16, 17),
    reproducer=asking("compatible fiji tahiti"),
)
def bundler_drops_id_early(code: str, device: str, release: int) -> Verdict:
    """As `bundler-drops-unknown-processor`, which went away for four releases."""
    return bundler_drops_id.function(code, device, release)


def _is_known(id: str, release: int) -> bool:
    """Older bundlers take the `generic` at the end of a generic processor for a processor."""
    is_generic = id.partition(":")[0].endswith("-generic")
    return _is_primary(id, release) or (is_generic and release < _DROPS_UNKNOWN_SINCE)


def _is_primary(id: str, release: int) -> bool:
    name = id.partition(":")[0]
    known = PROCESSORS.get(name)
    return bool(known and known.name == name and release in known.releases)


@rule("target-id.amdgpu.generic", source=USAGE.replace("target-id", "processors"))
def generic_covers(code: TargetId, device: TargetId) -> bool | None:
    """Code for a generic processor suits each processor of its family."""
    return device.processor in GENERIC.get(code.processor, ()) or None


@deviation(
    "bundler-ignores-generic",
    of=generic_covers,
    releases=since(_DROPS_UNKNOWN_SINCE),
    reproducer=asking("compatible gfx9-generic gfx900"),
)
def bundler_knows_no_family(_: bool | None, _code: TargetId, _device: TargetId) -> None:
    """The bundler does not pick generic code for a processor of its family."""


@rule("target-id.amdgpu.bundle", source=BUNDLER, error="invalid offload arch combinations")
def sets_same_features(ids: Sequence[TargetId]) -> Complaint | None:
    """In one bundle, a feature is set by all the IDs of a processor or by none."""
    return _unless_alike(ids, lambda first, other: first == other)


@deviation(
    "bundle-check-is-one-sided",
    of=sets_same_features,
    reproducer=asking("bundle gfx908:xnack+ gfx908:sramecc+:xnack+"),
)
def checks_one_side(_: Complaint | None, ids: Sequence[TargetId]) -> Complaint | None:
    """clang checks only that no ID sets a feature which the alphabetically first leaves out."""
    return _unless_alike(ids, lambda first, other: first >= other)


def _unless_alike(
    ids: Sequence[TargetId], is_alike: Callable[[set[str], set[str]], bool]
) -> Complaint | None:
    firsts: dict[str, TargetId] = {}
    for id in sorted(ids, key=str):
        first = firsts.setdefault(id.processor, id)
        if not is_alike(set(dict(first.features)), set(dict(id.features))):
            return Complaint(f"{first} and {id} do not set the same features")
    return None
