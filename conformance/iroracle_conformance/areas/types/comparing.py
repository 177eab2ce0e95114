"""From a prediction about types and what the tools did, to a verdict."""

import re
from collections.abc import Mapping
from itertools import chain, combinations
from typing import NamedTuple

from iroracle.catalogue import RULES
from iroracle.checking import Offset
from iroracle.prediction import Prediction
from iroracle.types.prediction import TypeFacts
from iroracle.types.tool_rules import OR, READABLE, folds_to_zero, retypes_alloca
from iroracle_conformance.areas.types.experiment import Observation, files_of, has_cast
from iroracle_conformance.results import Behavior, Verdict
from iroracle_conformance.verdict import Judgement
from iroracle_toolchains.toolchain import Output

_PARSE_ERROR = re.compile(r":\d+:\d+: (error: .*)")
_PROGRAM = re.compile(r"^\S*(?:llvm-as|opt|llvm-link)\S*: ")
_NOISE = re.compile(r"assembly parsed, but|LLVM IR parsing error|^\s*$")
_ADDRESS = re.compile(r"0x[0-9a-f]{6,}")
_ZERO_ASSERTION = "not allowed to have a zeroinitializer"
_ILLEGAL_ALLOCA = "Alloca has illegal target extension type"
_LANES = re.compile(r"<\s*(\d+)\s+x\b")
_MOST_SHOWN = 300


class Difference(NamedTuple):
    kind: str
    """`outcome`, `diagnostic`, `printed text`, `types` or `cast`."""
    text: str


def compare(built: Prediction[TypeFacts], actual: Observation) -> Judgement:
    documented = built.documented
    if built.ending == "erratic":
        is_lucky = not difference(documented, actual)
        return Judgement(Verdict.PASS) if is_lucky else Judgement.expected(built.deviations)
    if built.ending == "crash":
        fixed = built.fixing(filter(None, [built.run.undefined_by]))
        if is_optimised(built):
            has_failed = actual.is_printers and actual.output.ending in ("crash", "error")
            # llvmlite does not verify after the passes, so there it shows on reading back.
            refusal = actual.read_back.stderr if actual.read_back else ""
            has_failed |= built.run.undefined_by is retypes_alloca and _ILLEGAL_ALLOCA in refusal
            return Judgement.expected(built.deviations) if has_failed else compare(fixed, actual)
        # The linker reaches code that its compiler was told is unreachable, so anything may follow.
        if difference(fixed, actual) and difference(documented, actual):
            return Judgement.expected(built.deviations)
        if fixed.ending == "error" or _is_in_replaceable(built):
            # An error or a later definition that hides the damage is no sign of a fix.
            return compare(fixed, actual)
    if folds_to_zero in built.deviations and _ZERO_ASSERTION in actual.output.stderr:
        return Judgement.expected(built.deviations)
    if not (departure := difference(built, actual)):
        return Judgement.expected(built.deviations)
    shown = built.deviations
    subsets = (each for size in range(len(shown)) for each in combinations(shown, size + 1))
    for fixed in chain(map(built.fixing, subsets), [documented]):
        if not difference(fixed, actual):
            if _is_up_to_the_passes(built, fixed):
                return Judgement.expected(fixed.deviations)
            gone = [each for each in built.deviations if each not in fixed.deviations]
            return Judgement.fixed(gone)
    return Judgement.unexpected((actual.read_back or actual.output).ending, departure.text)


def _is_in_replaceable(built: Prediction[TypeFacts]) -> bool:
    place = built.run.undefined[-1].place
    return isinstance(place, Offset) and any(
        start <= place.at < end and survey.linkage(name) in ("weak", "linkonce")
        for survey in built.facts.surveys
        if survey.module is place.module
        for name, (start, end) in survey.code.symbols.items()
    )


def _is_up_to_the_passes(built: Prediction[TypeFacts], other: Prediction[TypeFacts]) -> bool:
    """They need not fold a zero, and may delete what would be printed wrongly."""
    return is_optimised(built) and built.ending == other.ending


def is_optimised(case: Prediction[TypeFacts]) -> bool:
    return case.facts.command == "verify" and bool(case.facts.surveys[0].passes)


def difference(expected: Prediction[TypeFacts], actual: Observation) -> Difference | None:
    output, said = actual.output, first_message(actual.output)
    if output.ending != expected.ending:
        cause = f": {said}" * bool(said)
        return Difference("outcome", f"expected {expected.ending}, got {output.ending}{cause}")
    if output.ending == "error":
        rules = {each.rule.id for each in expected.run.reports}
        others = recognising(said, expected)
        if others and not others & rules:
            return Difference("diagnostic", f"expected {', '.join(sorted(rules))}, got: {said}")
    if not actual.read_back:
        return None
    refusal = first_message(actual.read_back) or actual.read_back.ending
    is_read = actual.read_back.ending == "ok"
    if expected.facts.read_back not in (None, READABLE):
        is_alike = any(each in refusal for each in str(expected.facts.read_back).split(OR))
        return (
            None if is_alike else Difference("printed text", f"expected {expected.facts.read_back}")
        )
    if not is_read:
        return Difference("printed text", f"it cannot read what it printed: {refusal}")
    if actual.has_cast and not has_cast(expected):
        return Difference("cast", "it casts a target type, which its input does not")
    if expected.facts.command == "link" and _has_new_vector(expected, output.stdout):
        return Difference("types", "it has a vector type that no input has")
    return _type_difference(expected, actual.types)


def _has_new_vector(case: Prediction[TypeFacts], printed: str) -> bool:
    given = {each for _, text in files_of(case) for each in _LANES.findall(text)}
    return not given.issuperset(_LANES.findall(printed))


def _type_difference(
    expected: Prediction[TypeFacts], found: Mapping[str, str] | None
) -> Difference | None:
    if found is None:
        return Difference("types", "iroracle cannot read what it printed")
    wanted = expected.facts.types or {}
    for name in sorted({*wanted, *found}):
        # Passes delete what is unused, and declare the intrinsics that they need.
        is_optional = is_optimised(expected) and (name not in wanted or name not in found)
        if wanted.get(name) != found.get(name) and not (is_optional and may_go(expected, name)):
            now = found.get(name, "no target type")
            return Difference("types", f"{name} should have {wanted.get(name)}, and has {now}")
    return None


def may_go(case: Prediction[TypeFacts], name: str) -> bool:
    survey = case.facts.surveys[0]
    return name not in survey.code.symbols or survey.linkage(name) not in ("external", "weak")


def recognising(message: str, prediction: Prediction[TypeFacts]) -> set[str]:
    return {
        rule.id
        for rule in RULES.values()
        if rule.area == "types" and rule.applies_to(prediction.run.dialect)
        if rule.recognised_by and re.search(rule.recognised_by, message)
    }


def first_message(output: Output) -> str:
    """Without the program's path. A crash's words hold addresses, so it has none."""
    if output.ending != "error":
        return ""
    if parsing := _PARSE_ERROR.search(output.stderr):
        return _ADDRESS.sub("0x0", parsing[1])[:_MOST_SHOWN]
    lines = (each for each in output.stderr.splitlines() if not _NOISE.search(each))
    return _PROGRAM.sub("", next(lines, ""))[:_MOST_SHOWN]


def predicted_behavior(prediction: Prediction[TypeFacts]) -> Behavior:
    run = prediction.run
    lines = [f"error: {each.complaint.message}" for each in run.reports]
    lines += [f"undefined: {remark.why}" for remark in run.undefined]
    if prediction.facts.read_back not in (None, READABLE):
        lines.append(f"reading it back: error: {prediction.facts.read_back}")
    ir = _listed(prediction.facts.types)
    return {"outcome": prediction.outcome, "ir": ir, "stderr": "\n".join(dict.fromkeys(lines))}


def observed_behavior(actual: Observation) -> Behavior:
    said = first_message(actual.output)
    if actual.read_back and actual.read_back.ending != "ok":
        said = f"reading it back: {first_message(actual.read_back) or actual.read_back.ending}"
    return {"outcome": actual.output.ending, "ir": _listed(actual.types), "stderr": said}


def _listed(types: Mapping[str, str] | None) -> str:
    return "".join(f"; {name}: {type_}\n" for name, type_ in sorted((types or {}).items()))
