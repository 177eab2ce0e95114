"""Finds the areas, which are the packages inside `iroracle`, and imports their declarations."""

import importlib
import pkgutil
from functools import cache
from types import ModuleType


@cache
def packages() -> dict[str, ModuleType]:
    found = pkgutil.iter_modules(importlib.import_module(__package__).__path__)
    names = [each.name for each in found if each.ispkg]
    return {name: importlib.import_module(f"{__package__}.{name}") for name in names}


@cache
def import_area(area: str) -> None:
    """Import every module of the area, and of each area whose `EXTENDS` names it."""
    for name, package in packages().items():
        if name == area or area in getattr(package, "EXTENDS", ()):
            for each in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                importlib.import_module(each.name)
