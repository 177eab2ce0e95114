"""Module flags: its cases and its experiment."""

from iroracle_conformance.areas import Area
from iroracle_conformance.areas.flags.experiment import FLAGS
from iroracle_conformance.areas.flags.generated import cases, extended

AREA = Area(
    package=__name__,
    generate=cases,
    generate_for=extended.cases,
    experiments={"link": FLAGS, "verify": FLAGS},
    parts=("flags",),
)
