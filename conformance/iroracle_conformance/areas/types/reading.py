"""What a tool printed of a module's target types, and how that differs from a prediction."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from iroracle import InputError
from iroracle.dialect import Dialect
from iroracle.prediction import Prediction
from iroracle.types.prediction import TypeFacts, predict
from iroracle.types.signatures import external_types
from iroracle.types.survey import Survey
from iroracle.types.tool_rules import OR, READABLE
from iroracle.types.use_rules import is_not_cast
from iroracle_conformance.experiment import Difference
from iroracle_conformance.messages import Message
from iroracle_grammar.module import Module

PRINTED = "printed.ll"
_LANES = re.compile(r"<\s*(\d+)\s+x\b")


class Printed(NamedTuple):
    text: str | None = None
    """None if the module was only read."""
    types: Mapping[str, str] | None = None
    has_cast: bool = False
    refusal: Message | None = None
    """What the toolchain says if it cannot read the text."""


def read(text: str, dialect: Dialect) -> Printed:
    with suppress(InputError):
        module = Module(text, name=PRINTED, release=dialect.release)
        is_cast = "bitcast" in text and has_cast(predict("verify", [module], dialect))
        return Printed(text, external_types(Survey(module)), is_cast)
    return Printed(text)


def has_cast(prediction: Prediction[TypeFacts]) -> bool:
    return is_not_cast in prediction.run.rules


def is_optimised(facts: TypeFacts) -> bool:
    return facts.command == "verify" and bool(facts.surveys[0].passes)


def may_go(facts: TypeFacts, name: str) -> bool:
    """Passes delete what is unused, and declare the intrinsics that they need."""
    survey = facts.surveys[0]
    if name not in survey.module.globals:
        return is_optimised(facts) and name.startswith("@llvm.")
    return is_optimised(facts) and survey.linkage(name) not in ("external", "weak")


def has_new_vector(facts: TypeFacts, text: str) -> bool:
    given = {each for survey in facts.surveys for each in _LANES.findall(survey.module.index.text)}
    return not given.issuperset(_LANES.findall(text))


def differences(expected: Prediction[TypeFacts], printed: Printed) -> Iterator[Difference]:
    facts, refusal = expected.facts, printed.refusal
    if printed.text is None:
        return
    if facts.read_back not in (None, READABLE):
        if not refusal or not any(each in refusal.text for each in str(facts.read_back).split(OR)):
            text = f"on reading back what it printed, expected: {facts.read_back}"
            yield Difference("printed text", text, is_wording=bool(refusal and not refusal.rules))
    elif refusal:
        yield Difference("printed text", f"it cannot read what it printed: {refusal.text[:300]}")
    elif printed.has_cast and not has_cast(expected):
        yield Difference("cast", "it casts a target type, which its input does not")
    elif facts.command == "link" and has_new_vector(facts, printed.text):
        yield Difference("types", "it has a vector type that no input has")
    elif printed.types is None:
        yield Difference("types", "iroracle cannot read what it printed")
    else:
        yield from _in_types(facts, facts.types or {}, printed.types)


def _in_types(
    facts: TypeFacts, wanted: Mapping[str, str], found: Mapping[str, str]
) -> Iterator[Difference]:
    for name in sorted({*wanted, *found}):
        is_optional = (name not in wanted or name not in found) and may_go(facts, name)
        if wanted.get(name) != found.get(name) and not is_optional:
            now = found.get(name, "no target type")
            yield Difference("types", f"{name} should have {wanted.get(name)}, and has {now}")


def listed(types: Mapping[str, str] | None) -> str:
    return "".join(f"; {name}: {type_}\n" for name, type_ in sorted((types or {}).items()))
