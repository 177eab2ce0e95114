"""A case about well-formed metadata as a lit test."""

from iroracle.attachments.prediction import MetadataFacts
from iroracle.prediction import Prediction
from iroracle_conformance.lit.script import (
    PRINTED_A_MODULE,
    Script,
    Step,
    command_of,
    files_of,
    literal,
    refusal,
)
from iroracle_toolchains.toolchain import Invocation

_REFERENCE = "!{{[0-9]+}}"


def script(invocation: Invocation, expected: Prediction[MetadataFacts]) -> Script:
    """Each kind is still attached, and each named list has as many entries as it should."""
    if expected.ending != "ok":
        return refusal(invocation, (each.rule for each in expected.run.reports))
    facts = expected.facts
    patterns = [f"!{kind} {_REFERENCE}" for kind, _ in facts.attached]
    for name, entries in facts.named.items():
        patterns.append(
            f"!{literal(name)} = !{{{', '.join([_REFERENCE] * len(entries))}{{{{[}}]}}}}"
        )
    checks = [PRINTED_A_MODULE, *(f"-DAG: {each}" for each in patterns)]
    return Script(files_of(invocation), [Step(command_of(invocation), stdout=checks)])
