"""Attachments: modules for the verifier, and functions and programs for the passes."""

from collections.abc import Callable, Iterable

from iroracle.dialect import Dialect
from iroracle_conformance.case import Case
from iroracle_fuzz.area import Area, Pick
from iroracle_fuzz.areas.attachments.merging import scenario as merging
from iroracle_fuzz.areas.attachments.merging.scenario import Optimised
from iroracle_fuzz.areas.attachments.verifying import scenario as verifying
from iroracle_fuzz.areas.attachments.verifying.generator import generate as verified
from iroracle_fuzz.areas.attachments.verifying.scenario import Verified

Scenario = Verified | Optimised
# A function brings many relatives, and a program costs as much as all of them.
_MAKERS: list[Callable[[Pick], Scenario]] = [verified] * 8
_MAKERS += [*[merging.function] * 7, merging.program]


def _generate(pick: Pick) -> Scenario:
    return pick(_MAKERS)(pick)


def _relatives(pick: Pick, it: Scenario) -> Iterable[Scenario]:
    return merging.relatives(pick, it) if isinstance(it, Optimised) else ()


def _smaller(it: Scenario) -> Iterable[Scenario]:
    return merging.smaller(it) if isinstance(it, Optimised) else verifying.smaller(it)


def _suits(case: Case, dialect: Dialect) -> bool:
    return dialect.release in case.releases


AREA: Area[Scenario] = Area(
    name="attachments",
    generate=_generate,
    relatives=_relatives,
    case=lambda it: it.case(),
    smaller=_smaller,
    size=lambda it: merging.size(it) if isinstance(it, Optimised) else verifying.size(it),
    suits=_suits,
    # A known crash is told by its stack dump, which a library does not print.
    library_differs=lambda case, _: "!invariant.group" in case.inputs[0].text,
    library_cases=2000,
    program_cases=64,
    shares_processes=True,
    llvmlite_notes=(
        "attachments: llvmlite lacks most single passes, and cannot say which pass of -O2 is at"
        " fault, so there a deviation of any pass explains a claim of its kind",
        "attachments: on llvmlite, faults with invariant.group are not told from a known crash",
    ),
)
