"""Attachments and named metadata."""

from iroracle_fuzz.area import Area
from iroracle_fuzz.areas.attachments.verifying.generator import generate
from iroracle_fuzz.areas.attachments.verifying.scenario import Verified, size, smaller

AREA = Area(
    name="attachments",
    generate=generate,
    case=Verified.case,
    smaller=smaller,
    size=size,
    library_cases=300,
    program_cases=20,
)
