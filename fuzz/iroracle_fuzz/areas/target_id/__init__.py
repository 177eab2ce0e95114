"""Target IDs."""

from iroracle_fuzz.area import Area
from iroracle_fuzz.areas.target_id.generator import generate
from iroracle_fuzz.areas.target_id.observer import LoweringObserver
from iroracle_fuzz.areas.target_id.scenario import case, size, smaller

AREA = Area(
    name="target-id",
    generate=generate,
    case=case,
    observer=LoweringObserver,
    smaller=smaller,
    size=size,
    library_cases=400,
    program_cases=8,
    notes=(
        "where the target-id proposal is absent, IDs are lowered to Error flags: that checks its"
        " rules 3 to 6, takes rule 2 for granted, and cannot check rule 1 or an ID's format",
    ),
)
