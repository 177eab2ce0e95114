"""One package for each area. It exports `AREA`, and keeps its documented cases in `cases/`.

Their modules have the same names: `generated` makes cases, `experiment` says what to predict and
what to run, `reading` makes facts of what the tools print, and `scripting` makes FileCheck's lines.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from iroracle.dialect import Dialect
from iroracle.rule import Command
from iroracle_conformance.case import Case
from iroracle_conformance.experiment import Experiment
from iroracle_toolchains.toolchain import Toolchain


@dataclass(frozen=True, kw_only=True)
class Area:
    package: str
    generate: Callable[[], Iterable[Case]]
    experiments: Mapping[Command, Experiment[Any, Any]]
    """For each command that its cases may have."""
    parts: tuple[str, ...]
    """What a documented case may state in `expect`, apart from the outcome and diagnostics."""
    generate_for: Callable[[Dialect], Iterable[Case]] = lambda _: ()
    """The cases for what the dialect's extensions add."""
    shorthand: tuple[str, Callable[[dict[str, Any]], str]] | None = None
    """A table that a documented case may give instead of `inputs`, and what makes IR of it."""
    proposal: str | None = None
    probe: Callable[[Toolchain], bool] | None = None
    """Whether a toolchain has the proposal."""
    is_about_stock: bool = False
    """The proposal's cases run on stock toolchains too, unless their experiment says otherwise."""

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2].replace("_", "-")


@cache
def areas() -> dict[str, Area]:
    packages = pkgutil.iter_modules(__path__, f"{__name__}.")
    found = [importlib.import_module(package.name).AREA for package in packages]
    return {area.name: area for area in found}


def experiment_for(case: Case) -> Experiment[Any, Any]:
    return areas()[case.area].experiments[case.command]
