"""Attachments and named metadata: the verifier's checks, and what passes may leave of claims."""

from itertools import chain

from iroracle_conformance.areas import Area
from iroracle_conformance.areas.attachments.merging.experiment import MERGING
from iroracle_conformance.areas.attachments.merging.generated import cases as sites
from iroracle_conformance.areas.attachments.verifying.experiment import VERIFYING
from iroracle_conformance.areas.attachments.verifying.generated import cases as checks

AREA = Area(
    package=__name__,
    generate=lambda: chain(checks(), sites()),
    experiments={"verify": VERIFYING, "link": VERIFYING, "apply": MERGING},
    parts=("metadata", "overclaims"),
)
