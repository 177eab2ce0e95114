"""Loop metadata: its cases, its experiment, and the probe for interchange."""

from iroracle.loops.examples import Level, nest
from iroracle.loops.interchange_rules import ENABLE
from iroracle.loops.vocabulary import PROPOSAL
from iroracle_conformance.areas import Area
from iroracle_conformance.areas.loops.experiment import LOOPS
from iroracle_conformance.areas.loops.generated import cases
from iroracle_conformance.areas.loops.keeping import KEEPING
from iroracle_conformance.areas.loops.reading import interchanged_order
from iroracle_conformance.areas.loops.running import FILE
from iroracle_conformance.areas.loops.shorthand import read_nest
from iroracle_toolchains.toolchain import Invocation, Toolchain


def _probe(toolchain: Toolchain) -> bool:
    """A nest that is best as it is gets swapped with the request, and only with it."""

    def swaps(*hints: str) -> bool:
        text = nest("interchange", Level(hints), Level(), body="rows")
        output = toolchain.attempt(
            Invocation("opt", ((FILE, text),), ("-passes=loop-interchange",))
        )
        return output.ending == "ok" and interchanged_order(text, output.stdout) == ("j", "i")

    return swaps(ENABLE) and not swaps()


AREA = Area(
    package=__name__,
    generate=cases,
    proposal=PROPOSAL,
    probe=_probe,
    experiments={"loops": LOOPS, "verify": LOOPS, "hints": KEEPING},
    parts=("loops", "final_order", "disabled", "result"),
    shorthand=("nest", read_nest),
)
