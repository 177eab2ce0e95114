"""Target IDs as AMDGPU's tools take them. Unlike the proposal's, these name a real processor."""

from collections.abc import Callable, Sequence
from typing import Literal

from iroracle.dialect import since
from iroracle.point import Point
from iroracle.rule import Complaint, Reproducer, deviation, driver, quirk, rule
from iroracle.run import Conflict, Run
from iroracle.target_id.attributes import is_amdgpu
from iroracle.target_id.processors import GENERIC, PROCESSORS, primary_name
from iroracle_grammar.target_id import Feature, TargetId

USAGE = "https://llvm.org/docs/AMDGPUUsage.html#target-id"
BUNDLER = "https://clang.llvm.org/docs/ClangOffloadBundler.html#target-id"
DROPS_UNKNOWN_SINCE = 21
_NO_PART = "Can't find bundles"
_INVALID = f"invalid target ID|unsupported HIP gpu architecture|{_NO_PART}"

given_triples: Point[[Sequence[str]], None] = Point("target_id")
"""The different triples that the IDs start with."""
reading_id: Point[[TargetId], TargetId] = Point("target_id")
each_id: Point[[TargetId, int], TargetId | Complaint] = Point("target_id")
"""Also given the release. The answer is the form that is used from then on."""
linking_ids: Point[[TargetId, TargetId], TargetId | Complaint] = Point("target_id")
unbundling: Point[[str, str, int], Literal["ok"] | Complaint] = Point("target_id")
"""Given the text of the code's ID and the device's, a verdict that does not come to the rules."""
code_for_device: Point[[TargetId, TargetId], TargetId] = Point("target_id")
"""What the code's ID stands for on this device."""
running_code: Point[[TargetId, TargetId], Complaint] = Point("target_id")
bundling: Point[[Sequence[TargetId]], Complaint] = Point("target_id")


def asking(question: str) -> Reproducer:
    return Reproducer("target-id", (question,))


@rule("target-id.amdgpu.syntax", on=each_id, source=BUNDLER, error=_INVALID)
def is_well_formed(id: TargetId, _release: int) -> Complaint | None:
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


@quirk(
    "amdgpu-id-trailing-colon",
    of=is_well_formed,
    on=reading_id,
    kind="missed-check",
    front_end="`clang -mcpu=gfx908:`",
    reproducer=asking("parse gfx908:"),
)
def drops_trailing_colon(id: TargetId) -> TargetId | None:
    """clang and the bundler accept one colon at the end of an ID, and drop it."""
    is_trailing = id.features[-1:] == (Feature("", ""),)
    return id._replace(features=id.features[:-1]) if is_trailing else None


@rule("target-id.amdgpu.processor", on=each_id, source=USAGE, error=_INVALID)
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


@rule("target-id.amdgpu.features", on=each_id, source=USAGE, error=_INVALID)
def features_are_supported(id: TargetId, release: int) -> Complaint | None:
    """An ID sets only `sramecc` and `xnack`, and only where its processor has them."""
    supported = PROCESSORS[id.processor].features_in(release) if id.processor in PROCESSORS else ()
    for name, _ in id.features:
        if name not in supported:
            having = f"only {' and '.join(supported)}" if supported else "no feature"
            return Complaint(f"{id.processor} does not support '{name}': its ID can set {having}")
    return None


@rule("target-id.amdgpu.canonical", on=each_id, source=USAGE)
def canonical(id: TargetId, _release: int) -> TargetId:
    """The canonical form has the primary name of the processor, and the features sorted."""
    return TargetId(primary_name(id.processor), tuple(sorted(id.features)))


@rule(
    "target-id.amdgpu.merge",
    on=linking_ids,
    source=BUNDLER,
    error="incompatible (mach|sramecc|xnack)",
)
def can_be_linked(first: TargetId, second: TargetId) -> TargetId | Complaint:
    """Code links if it is for one processor and no feature is both on and off. A feature that an ID
    leaves out may be either, so the result sets every feature that any of them sets."""
    if first.processor != second.processor:
        return Complaint(f"the processors differ: {first.processor} and {second.processor}")
    signs = dict(first.features)
    for name, sign in second.features:
        if signs.get(name, sign) != sign:
            return Complaint(f"{name}{signs[name]} conflicts with {name}{sign}")
    return first._replace(features=tuple(sorted({*first.features, *second.features})))


@driver(on=given_triples)
def check_triples(_run: Run, triples: Sequence[str]) -> None:
    """No tool is given the triples, so these have no rule of their own to be held to."""
    if len(triples) > 1:
        complaint = Complaint(f"the triples differ: {triples[0]} and {triples[1]}")
        raise Conflict(can_be_linked, complaint)
    if triples and not is_amdgpu(triples[0]):
        raise Conflict(processor_is_known, Complaint(f"'{triples[0]}' is not an AMDGPU triple"))


@rule("target-id.amdgpu.compatible", on=running_code, source=BUNDLER, error=_NO_PART)
def runs_on(code: TargetId, device: TargetId) -> Complaint | None:
    """Code suits a device with its processor, if the device sets each feature that the code sets,
    and sets it alike."""
    if code.processor != device.processor:
        return Complaint(f"the code is for {code.processor}, and the device is {device.processor}")
    for feature in code.features:
        if feature not in device.features:
            return Complaint(f"the code needs {''.join(feature)}, which the device does not state")
    return None


@rule(
    "target-id.amdgpu.generic", on=code_for_device, source=USAGE.replace("target-id", "processors")
)
def generic_covers(code: TargetId, device: TargetId) -> TargetId | None:
    """Code for a generic processor suits each processor of its family."""
    is_covered = device.processor in GENERIC.get(code.processor, ())
    return code._replace(processor=device.processor) if is_covered else None


@deviation(
    "bundler-ignores-generic",
    of=generic_covers,
    releases=since(DROPS_UNKNOWN_SINCE),
    kind="wrong-result",
    front_end="`clang --offload-arch=gfx9-generic`",
    reproducer=asking("compatible gfx9-generic gfx900"),
)
def bundler_knows_no_family(_: TargetId | None, _code: TargetId, _device: TargetId) -> None:
    """The bundler does not pick generic code for a processor of its family."""


@rule(
    "target-id.amdgpu.bundle",
    on=bundling,
    source=BUNDLER,
    error="invalid offload arch combinations",
)
def sets_same_features(ids: Sequence[TargetId]) -> Complaint | None:
    """In one bundle, a feature is set by all the IDs of a processor or by none."""
    return _unless_alike(ids, lambda first, other: first == other)


@deviation(
    "bundle-check-is-one-sided",
    of=sets_same_features,
    kind="missed-check",
    front_end="clang, with two `--offload-arch`",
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
