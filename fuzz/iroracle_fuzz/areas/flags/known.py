"""Finds the deviation behind a broken law, by checking the same law on the oracle."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from iroracle import Source
from iroracle.api import read_modules
from iroracle.dialect import Dialect
from iroracle.flags.prediction import FlagFacts, as_ir, predict
from iroracle.prediction import Prediction
from iroracle_conformance.areas.flags.comparing import predicted_behavior
from iroracle_fuzz.areas.flags.laws import check_laws, run_checks
from iroracle_fuzz.areas.flags.scenario import LOCALS
from iroracle_toolchains.toolchain import Invocation, Output

_SYMBOLS = "".join(text for leaf, text in LOCALS.items() if "@" in leaf)
_MOST_FIXED_AT_ONCE = 3


def predict_invocation(invocation: Invocation, dialect: Dialect) -> Prediction[FlagFacts]:
    inputs = read_modules([Source(*file) for file in invocation.files], dialect)
    return predict("link" if invocation.program == "llvm-link" else "verify", inputs, dialect)


def explain_breach(law: str, files: Sequence[Source], dialect: Dialect) -> str | None:
    """A deviation without which the oracle would keep the law. None if it keeps it as it is."""
    met: dict[str, None] = {}
    undefined: list[str] = []

    def is_broken(fixed: Sequence[str]) -> bool:
        def act(invocation: Invocation) -> Output:
            prediction = predict_invocation(invocation, replace(dialect, fixed=frozenset(fixed)))
            met.update(dict.fromkeys(sorted(each.id for each in prediction.run.deviations)))
            if prediction.run.undefined:
                undefined.extend(each.id for each in prediction.deviations[:1])
            ending = "crash" if prediction.ending == "erratic" else prediction.ending
            printed = as_ir(prediction.facts.module) + _SYMBOLS if prediction.facts.module else ""
            return Output(ending, printed, predicted_behavior(prediction)["stderr"])

        check = check_laws(files, dialect, has_assembler=law == "bitcode")
        (breaches,) = run_checks([check], lambda batch: list(map(act, batch)))
        return any(breach.law == law for breach in breaches)

    if not is_broken(()):
        # Where the result depends on the build, any law may break.
        return next(iter(undefined), None)
    for count in range(1, _MOST_FIXED_AT_ONCE + 1):
        for fixed in combinations(list(met), count):
            if not is_broken(fixed):
                return fixed[0]
    return None
