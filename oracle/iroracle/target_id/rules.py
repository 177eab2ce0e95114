"""The proposal's rules. Its prose is the rule; where its patch differs, that is a deviation."""

from collections.abc import Callable
from typing import NamedTuple

from iroracle.flags import points as flags
from iroracle.flags.destination import Destination
from iroracle.flags.examples import NO_FLAGS, module
from iroracle.flags.model import (
    DESTINATION,
    MERGE_TARGET_ID,
    REQUIRE,
    TARGET_ID_KEY,
    Flag,
    FlagModule,
)
from iroracle.point import Point
from iroracle.rule import (
    Complaint,
    Erratic,
    Unspecified,
    deviation,
    linking,
    quirk,
    rule,
    verifying,
)
from iroracle.sources import review
from iroracle_grammar.strings import to_bytes
from iroracle_grammar.target_id import Feature, TargetId

D80750 = review("D80750")
PROPOSAL = "target-id"
_CONFLICT = r"'target-id': IDs have conflicting values \("
_EMPTY_FEATURE = Feature("", "")
_GFX908 = "amdgcn-amd-amdhsa--gfx908"


def with_id(text: str) -> str:
    return module(f'8, !"{TARGET_ID_KEY}", !"{text}"')


class Side(NamedTuple):
    """One of the two IDs in a merge."""

    id: TargetId
    text: str
    file: str


reading_id: Point[[TargetId], TargetId] = Point("target_id")
lone_id: Point[[Flag], bool] = Point("target_id")
"""Whether the format of an ID that is merged with no other goes unchecked."""
each_id: Point[[Side], Complaint] = Point("target_id")
two_processors: Point[[Side, Side], bool | Complaint] = Point("target_id")
"""A true answer spares the IDs the rules after it."""
two_feature_sets: Point[[Side, Side], Complaint] = Point("target_id")
building_id: Point[[TargetId, TargetId, TargetId], TargetId] = Point("target_id")
"""Given the merged ID so far, which starts empty, and the two that make it."""


@rule(
    "target-id.verify.key",
    on=flags.flag_value(MERGE_TARGET_ID),
    source=D80750,
    proposal=PROPOSAL,
    error="key for 'MergeTargetID'",
)
def key_is_target_id(flag: Flag, _release: int) -> Complaint | None:
    """The key of a MergeTargetID flag is `target-id`."""
    if flag.key == TARGET_ID_KEY:
        return None
    message = "Invalid key for 'MergeTargetID' module flag (expected 'target-id')"
    return Complaint(message, (flag.key,))


@rule(
    "target-id.verify.value",
    on=flags.flag_value(MERGE_TARGET_ID),
    source=D80750,
    proposal=PROPOSAL,
    error="value for 'MergeTargetID'",
)
def value_is_string(flag: Flag, _release: int) -> Complaint | None:
    """The value of a MergeTargetID flag is a string."""
    if isinstance(flag.value, str):
        return None
    message = "invalid value for 'MergeTargetID' module flag (expected string)"
    return Complaint(message, (flag.value,))


@rule("target-id.format", on=each_id, source=D80750, proposal=PROPOSAL, error="incorrect format")
def is_well_formed(side: Side) -> Complaint | None:
    """After the triple and processor come features, each a colon, a name, and `+` or `-`."""
    complaint = Complaint(
        f"invalid module flag '{TARGET_ID_KEY}': incorrect format ('{side.text}' from '{side.file}'"
    )
    features = side.id.features
    if not all(feature.name and feature.sign for feature in features):
        return complaint
    if len(dict(features)) < len(features):
        raise Unspecified("the proposal does not say whether a feature may be repeated", complaint)
    return None


@quirk(
    "target-id-checked-only-on-merge",
    of=is_well_formed,
    on=lone_id,
    kind="missed-check",
    reproducer=verifying(with_id(f"{_GFX908}:xnack")),
)
def skips_lone_id(_flag: Flag) -> bool:
    """The patch checks the format only when it merges two IDs."""
    return True


@quirk(
    "target-id-trailing-colon",
    of=is_well_formed,
    on=reading_id,
    kind="missed-check",
    reproducer=linking(with_id(f"{_GFX908}:"), with_id(_GFX908)),
)
def drops_trailing_colon(id: TargetId) -> TargetId | None:
    """The patch accepts one colon at the end of an ID, and drops it."""
    return id._replace(features=id.features[:-1]) if id.features[-1:] == (_EMPTY_FEATURE,) else None


@deviation(
    "target-id-empty-feature",
    of=is_well_formed,
    kind="crash-on-invalid",
    reproducer=linking(with_id(f"{_GFX908}::xnack+"), with_id(_GFX908)),
)
def reads_empty_feature(complaint: Complaint | None, side: Side) -> Complaint | None:
    """The patch reads the last character of a feature, even of an empty one."""
    seen = set()
    for feature in side.id.features:
        if feature == _EMPTY_FEATURE:
            raise Erratic("the linker reads the sign of an empty feature")
        if not (feature.name and feature.sign) or feature.name in seen:
            break
        seen.add(feature.name)
    return complaint


def _unless_alike(
    first_has: bool, second: FlagModule, is_id: Callable[[Flag], bool]
) -> Complaint | None:
    if first_has == any(map(is_id, second.flags or ())):
        return None
    having, lacking = (DESTINATION, second.file) if first_has else (second.file, DESTINATION)
    return Complaint(
        f"cannot link '{having}' which has target-id with '{lacking}'"
        " which does not have target-id."
    )


@rule(
    "target-id.merge.presence",
    on=flags.joining,
    source=D80750,
    proposal=PROPOSAL,
    error="which has target-id",
)
def all_or_none(first: Destination, second: FlagModule) -> Complaint | None:
    """Rule 1: a module with a `target-id` flag links only with modules that have one."""
    first_has = TARGET_ID_KEY in first.positions
    return _unless_alike(
        first_has, second, lambda f: f.key == TARGET_ID_KEY and f.behavior != REQUIRE
    )


@deviation(
    "target-id-presence-by-behavior",
    of=all_or_none,
    kind="wrong-result",
    reproducer=linking(with_id(_GFX908), module(f'4, !"{TARGET_ID_KEY}", !"{_GFX908}:xnack+"')),
)
def goes_by_behavior(
    _: Complaint | None, first: Destination, second: FlagModule
) -> Complaint | None:
    """The patch looks for the behaviour and not the key, so a target ID cannot be overridden."""
    first_has = first.has_behavior(MERGE_TARGET_ID)
    return _unless_alike(first_has, second, lambda flag: flag.behavior == MERGE_TARGET_ID)


@deviation(
    "target-id-after-flagless-module",
    of=all_or_none,
    kind="wrong-result",
    reproducer=linking(NO_FLAGS, with_id(_GFX908)),
)
def skips_flagless(said: Complaint | None, first: Destination, _: FlagModule) -> Complaint | None:
    """The patch skips rule 1 until some module has had a flag list, so link order decides."""
    return said if first.has_list else None


@rule("target-id.merge.empty", on=two_processors, source=D80750, proposal=PROPOSAL)
def empty_suits_any(first: Side, second: Side) -> bool | None:
    """Rule 2: the empty ID merges with any other."""
    return "" in (first.text, second.text) or None


def _conflict(first: Side, second: Side) -> Complaint:
    return Complaint(
        f"linking module flags '{TARGET_ID_KEY}': IDs have conflicting values ('{second.text}'"
        f" from '{second.file}' with '{first.text}' from '{first.file}'"
    )


@rule(
    "target-id.merge.processor",
    on=two_processors,
    source=D80750,
    proposal=PROPOSAL,
    error=_CONFLICT,
)
def processors_agree(first: Side, second: Side) -> Complaint | None:
    """Rule 3: otherwise the triple and processor are the same, byte for byte."""
    return None if first.id.processor == second.id.processor else _conflict(first, second)


@rule("target-id.merge.keep", on=building_id, source=D80750, proposal=PROPOSAL)
def keeps_first(_merged: TargetId, first: TargetId, second: TargetId) -> TargetId:
    """Rule 4: the first ID's processor and features are kept. If it is empty, it takes the second's
    processor."""
    return first._replace(processor=first.processor or second.processor)


@rule(
    "target-id.merge.sign", on=two_feature_sets, source=D80750, proposal=PROPOSAL, error=_CONFLICT
)
def signs_agree(first: Side, second: Side) -> Complaint | None:
    """Rule 5: a feature that both IDs have has the same sign in both."""
    signs = dict(first.id.features)
    if all(signs.get(name, sign) == sign for name, sign in second.id.features):
        return None
    return _conflict(first, second)


@rule("target-id.merge.add", on=building_id, source=D80750, proposal=PROPOSAL)
def adds_features(merged: TargetId, first: TargetId, second: TargetId) -> TargetId | None:
    """Rule 6: a feature that only the second ID has is added. A merged ID is sorted by feature."""
    signs = dict(first.features)
    added = [feature for feature in second.features if feature.name not in signs]
    features = tuple(sorted([*merged.features, *added], key=lambda each: to_bytes(each.name)))
    return None if features == merged.features else merged._replace(features=features)
