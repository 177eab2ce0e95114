"""Region annotations: its cases, its experiment, and the probe for the proposal."""

from iroracle.regions import PROPOSAL
from iroracle.regions.examples import program, region, work
from iroracle_conformance.areas import Area
from iroracle_conformance.areas.regions.experiment import REGIONS
from iroracle_conformance.areas.regions.generated import cases
from iroracle_toolchains.toolchain import Invocation, Toolchain


def _probe(toolchain: Toolchain) -> bool:
    """Its verifier refuses a region without an exit, and only that."""
    sound = program(region(work()))
    unended = "".join(each for each in sound.splitlines(True) if "(token %" not in each)

    def ending(text: str) -> str:
        return toolchain.attempt(Invocation("opt", (("probe.ll", text),))).ending

    return ending(unended) == "error" and ending(sound) == "ok"


AREA = Area(
    package=__name__,
    generate=cases,
    proposal=PROPOSAL,
    probe=_probe,
    is_about_stock=True,
    experiments=dict.fromkeys(("regions", "verify", "link", "apply"), REGIONS),
    parts=("tree", "calls", "promised"),
)
