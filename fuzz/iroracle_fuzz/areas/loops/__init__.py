"""Loop metadata."""

from iroracle_fuzz.area import Area
from iroracle_fuzz.areas.loops.generator import generate
from iroracle_fuzz.areas.loops.scenario import Scenario, size, smaller

AREA = Area(
    name="loops",
    generate=generate,
    case=Scenario.case,
    smaller=smaller,
    size=size,
    library_cases=100,
    program_cases=8,
    llvmlite_notes=(
        "loops: llvmlite runs only unrolling and unroll-and-jam, and shows no warnings for them",
    ),
)
