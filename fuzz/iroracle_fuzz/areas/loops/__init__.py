"""Loop metadata."""

from iroracle_fuzz.area import Area, Pick
from iroracle_fuzz.areas.loops import control_flow, generator
from iroracle_fuzz.areas.loops.control_flow import Flow
from iroracle_fuzz.areas.loops.scenario import Scenario, smaller


def _generate(pick: Pick) -> Scenario | Flow:
    return control_flow.generate(pick) if pick((False, False, True)) else generator.generate(pick)


AREA = Area[Scenario | Flow](
    name="loops",
    generate=_generate,
    case=lambda each: each.case(),
    smaller=lambda each: each.smaller() if isinstance(each, Flow) else smaller(each),
    size=lambda each: len(each.text()),
    library_cases=100,
    program_cases=8,
    llvmlite_notes=(
        "loops: llvmlite runs only unrolling and unroll-and-jam, and shows no warnings for them",
    ),
)
