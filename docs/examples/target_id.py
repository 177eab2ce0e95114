"""A toy MergeTargetID. An ID is a processor and some features, such as `gfx90a:sramecc-:xnack+`."""

import re

from iroracle.extend import Refuse, behavior, flag

IDS = ["gfx90a", "gfx90a:xnack+", "gfx90a:xnack-", "", "gfx90a:sramecc+", "gfx908"]
WELL_FORMED = re.compile(r"(\w+(:\w+[+-])*)?")


def parse(id: str) -> tuple[str, dict[str, str]]:
    processor, *features = id.split(":")
    return processor, {each[:-1]: each[-1:] for each in features}


@behavior(9, "ToyTargetID", of=str, examples=IDS)
def merge(first: str, second: str) -> str:
    """The processors are the same, and the features are united. The empty ID suits any."""
    if not first or not second:
        return first or second
    (processor, ours), (other, theirs) = parse(first), parse(second)
    if processor != other:
        raise Refuse("the processors differ")
    if any(theirs.get(name, sign) != sign for name, sign in ours.items()):
        raise Refuse("a feature is both on and off")
    return ":".join([processor, *sorted(name + sign for name, sign in (ours | theirs).items())])


@flag(
    "toy-target-id",
    of=str,
    behavior="ToyTargetID",
    examples=[*IDS, "gfx90a:xnack"],
    in_all_or_none=True,
    means="the GPU that the code is for, and its features",
    option="--offload-arch",
)
def well_formed(id: str) -> str | None:
    """Each feature is a colon, a name, and `+` or `-`."""
    return None if WELL_FORMED.fullmatch(id) else "the target ID is malformed"
