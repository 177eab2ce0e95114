"""Target types and `elementtype`."""

from iroracle_fuzz.area import Area
from iroracle_fuzz.areas.types.generator import generate
from iroracle_fuzz.areas.types.scenario import Scenario, library_differs, size, smaller, suits

AREA = Area(
    name="types",
    generate=generate,
    case=Scenario.case,
    suits=suits,
    library_differs=library_differs,
    smaller=smaller,
    size=size,
    library_cases=150,
    program_cases=12,
    notes=("types: a cmpxchg that crashes or hangs the parser is left to the suite",),
    llvmlite_notes=(
        "types: a conflict is dropped if llvmlite may have merged other structs than llvm-link",
    ),
)
