"""The `implements` attribute."""

from iroracle_fuzz.area import Area
from iroracle_fuzz.areas.implements.generator import generate
from iroracle_fuzz.areas.implements.scenario import Scenario, size, smaller

AREA = Area(
    name="implements",
    generate=generate,
    case=Scenario.case,
    smaller=smaller,
    size=size,
    library_cases=40,
    program_cases=8,
)
