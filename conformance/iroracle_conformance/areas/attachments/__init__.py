"""Attachments and named metadata: its cases and its experiments."""

from iroracle_conformance.areas import Area
from iroracle_conformance.areas.attachments.verifying.experiment import VERIFYING
from iroracle_conformance.areas.attachments.verifying.generated import cases

AREA = Area(
    package=__name__,
    generate=cases,
    experiments={"verify": VERIFYING, "link": VERIFYING},
    parts=("metadata",),
)
