"""A case about types as a lit test."""

import re
from collections.abc import Iterator

from iroracle.prediction import Prediction
from iroracle.types.prediction import TypeFacts
from iroracle_conformance.areas.types.reading import has_cast, may_go
from iroracle_conformance.case import Case
from iroracle_conformance.lit.script import (
    PRINTED_A_MODULE,
    Script,
    Step,
    command_of,
    literal,
    refusal,
)
from iroracle_toolchains.toolchain import Invocation

TARGET_NAME = re.compile(r'target\("[^"]*"')
_IS_BITCODE = ": BC"


def script(case: Case, printing: Invocation | None, expected: Prediction[TypeFacts]) -> Script:
    assembling = Invocation("llvm-as", case.inputs, ("-o", "-"))
    if expected.ending != "ok":
        first = printing if printing and case.command == "link" else assembling
        return refusal(first, (each.rule for each in expected.run.reports))
    if not printing:
        return Script(case.inputs, [Step(command_of(assembling), stdout=[_IS_BITCODE])])
    steps = [
        Step(f"{command_of(printing)} -o %t.ll"),
        Step("cat %t.ll", stdout=[PRINTED_A_MODULE]),
        Step("llvm-as %t.ll -o -", stdout=[_IS_BITCODE]),
    ]
    return Script(case.inputs, [*steps, *_types(expected)])


def _types(expected: Prediction[TypeFacts]) -> Iterator[Step]:
    """Each target type is still there. FileCheck cannot follow a symbol into its structs."""
    facts = expected.facts
    kept = {name: spelt for name, spelt in (facts.types or {}).items() if not may_go(facts, name)}
    for name in sorted({each for spelt in kept.values() for each in TARGET_NAME.findall(spelt)}):
        yield Step("cat %t.ll", stdout=[f": {literal(name)}"])
    for name, spelt in sorted(kept.items()):
        if "{" not in spelt and "opaque" not in spelt and "..." not in spelt:
            for target in dict.fromkeys(re.findall(r"target\([^()]*\)", spelt)):
                symbol = "{{" + re.sub(r"([^\w@])", r"[\1]", name) + "[( ]"
                escaped = re.sub(r"([^\w ,\"])", r"\\\1", target)
                line = f"{symbol}.*{escaped}|{escaped}.*{symbol[2:]}" + "}}"
                yield Step("cat %t.ll", stdout=[f": {line}"])
    if not has_cast(expected):
        yield Step("cat %t.ll", stdout=["-NOT: bitcast target("])
