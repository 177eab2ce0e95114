"""Every rule and deviation of every area."""

from iroracle.packages import import_area, packages
from iroracle.rule import DEVIATIONS, RULES

__all__ = ["AREAS", "DEVIATIONS", "RULES"]

for _area in packages():
    import_area(_area)

AREAS = tuple(sorted({rule.area for rule in RULES.values()}))
