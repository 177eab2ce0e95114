"""Region annotations."""

from iroracle_fuzz.area import Area
from iroracle_fuzz.areas.regions.generator import generate
from iroracle_fuzz.areas.regions.scenario import size, smaller

AREA = Area(
    name="regions",
    generate=generate,
    case=lambda scenario: scenario.case(),
    smaller=smaller,
    size=size,
    library_cases=20,
    program_cases=6,
    llvmlite_notes=(
        "regions: llvmlite lacks most single passes, and simplifycfg's hoisting but in -O2",
    ),
)
