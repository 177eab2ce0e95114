"""Target types and `elementtype`: its cases, its experiment, and the probe."""

from iroracle.types import PROPOSAL
from iroracle_conformance.areas import Area
from iroracle_conformance.areas.types.experiment import TYPES
from iroracle_conformance.areas.types.generated import cases
from iroracle_conformance.case import numbered
from iroracle_toolchains.toolchain import Invocation, Toolchain


def _probe(toolchain: Toolchain) -> bool:
    """On a result the parser refuses it, so a lax verifier cannot pass for the proposal."""
    text = "declare elementtype(i32) i32* @f()\n" + "@g = global i32* ()* @f\n"
    output = toolchain.attempt(Invocation("llvm-link", numbered([text])))
    return output.ending == "ok" and "elementtype(i32)" in output.stdout


AREA = Area(
    package=__name__,
    generate=cases,
    proposal=PROPOSAL,
    probe=_probe,
    experiments={"verify": TYPES, "link": TYPES},
    parts=("types", "printed"),
)
