"""Target IDs: its cases, its experiments, and the probe for the proposal."""

from iroracle.flags.examples import module
from iroracle.target_id.rules import PROPOSAL, with_id
from iroracle_conformance.areas import Area
from iroracle_conformance.areas.flags.experiment import FLAGS
from iroracle_conformance.areas.target_id.experiment import QUESTIONS
from iroracle_conformance.areas.target_id.generated import GFX90A, cases
from iroracle_conformance.case import numbered
from iroracle_toolchains.toolchain import Invocation, Toolchain


def _probe(toolchain: Toolchain) -> bool:
    """It takes a sign of the proposal itself: merely accepting the flag may be a lax verifier."""
    two_ids = numbered([with_id(f"{GFX90A}:sramecc+"), with_id(f"{GFX90A}:xnack+")])
    output = toolchain.attempt(Invocation("llvm-link", two_ids))
    if output.ending == "ok" and all(each in output.stdout for each in ("sramecc+", "xnack+")):
        return True
    wrong_key = numbered([module(f'8, !"k", !"{GFX90A}"')])
    return "MergeTargetID" in toolchain.attempt(Invocation("llvm-link", wrong_key)).stderr


AREA = Area(
    package=__name__,
    generate=cases,
    proposal=PROPOSAL,
    probe=_probe,
    experiments={"link": FLAGS, "verify": FLAGS, "target-id": QUESTIONS},
    parts=("flags", "id"),
)
