"""The passes that crash on valid attachments. Each is known by what opt says as it dies."""

import re

from iroracle.attachments.merging import reproducers
from iroracle.attachments.merging.points import aborting
from iroracle.attachments.merging.value_rules import invariant_group_follows
from iroracle.attachments.mmra_rules import mmra_is_on_memory_operation
from iroracle.dialect import since
from iroracle.rule import Crashes, quirk
from iroracle.sources import issue


@quirk(
    "newgvn-puts-mmra-on-phi",
    of=mmra_is_on_memory_operation,
    on=aborting,
    releases=since(19),
    reproducer=reproducers.RELAXED_AS_PHI,
    kind="crash",
)
def newgvn_marks_phi(passes: str, _module: str, said: str) -> None:
    """When `newgvn` replaces a load that has `mmra` by a phi, it gives the phi an empty `mmra`, and
    `opt` aborts on the broken module."""
    if "newgvn" in passes and re.match(r"!mmra metadata attached to .*\n.* = phi ", said):
        raise Crashes("newgvn leaves a phi with !mmra")


@quirk(
    "gvn-crashes-on-invariant-group",
    of=invariant_group_follows,
    on=aborting,
    releases=since(14),
    reproducer=reproducers.GROUP_LOSES_MEMBER,
    kind="crash",
    upstream=issue(219885),
)
def gvn_reads_deleted_load(passes: str, module: str, said: str) -> None:
    """When `gvn` deletes a load that has `invariant.group` and gives no pointer, it may still find
    that load for another one in the group, and crash."""
    grouped = re.findall(r"= load (\w*).*!invariant\.group", module)
    may_lose_member = len(grouped) > 1 and set(grouped) != {"ptr"}
    # Older releases name no pass, and in some the verifier is the first to touch the load.
    running = ["gvn", *re.findall(r'Running pass "([-\w]+)', said)][-1]
    is_in_gvn = running in ("gvn", "verify") and not {"gvn", "O2"}.isdisjoint(passes.split(","))
    if may_lose_member and is_in_gvn and "Stack dump" in said and "LLVM ERROR" not in said:
        raise Crashes("gvn reads a load that it has deleted")
