"""What is saved of a finding: commands, a lit test and a documented case."""

from dataclasses import replace
from typing import Any

from iroracle import Source
from iroracle.catalogue import DEVIATIONS
from iroracle.prediction import Prediction
from iroracle.rule import rules_in
from iroracle_conformance.areas import areas
from iroracle_conformance.case import Case
from iroracle_conformance.documented import as_toml
from iroracle_conformance.judge import DIAGNOSTIC, OUTCOME, Judgement, Trial, differences
from iroracle_conformance.lit.export import script_for
from iroracle_conformance.lit.script import Script, Step, command_of, files_of
from iroracle_conformance.lit.writing import single_file_test
from iroracle_conformance.recording import observed_behavior, predicted_behavior, with_culprit
from iroracle_conformance.stated import assumed_dialect
from iroracle_fuzz.area import HAZARD, Evidence, Signature
from iroracle_toolchains.routes.driven import bitcode_name


def gather(
    signature: Signature, trial: Trial[Any, Any], judgement: Judgement, summary: str = ""
) -> Evidence:
    """Its test expects what the documents require, or else what the release is known to do."""
    judgement = with_culprit(trial, judgement)
    built = judgement.expected
    is_documented = signature.known or signature.kind == "law" or built.run.undefined
    expected = built.documented if is_documented else built
    summary = summary or _summary(signature, judgement.reason)
    documented = _documented_case(trial, built.documented, summary)
    files, commands = trial.experiment.replay(built, trial.actual, trial.bench)
    # A route that takes bitcode is given ours, which people cannot read.
    names = {name for name, _ in files}
    files += (each for each in trial.case.inputs if bitcode_name(each.name) in names)
    behaviors = {
        "Expected": predicted_behavior(trial, expected),
        trial.bench.toolchain.name: observed_behavior(trial),
    }
    script = _hazard_test(trial) if signature.kind == HAZARD else _test(trial, expected, documented)
    test = single_file_test(summary, script)
    return Evidence(summary, files or trial.case.inputs, commands, behaviors, test, documented)


def _summary(signature: Signature, reason: str) -> str:
    if signature.kind == "fixed":
        return f"This toolchain does not have the deviation {signature.known}."
    if signature.kind == HAZARD:
        return reason
    return DEVIATIONS[signature.known].summary if signature.known else f"Unexpected: {reason}."


def _documented_case(trial: Trial[Any, Any], documented: Prediction[Any], title: str) -> Case:
    case, dialect = trial.case, assumed_dialect(trial.case, trial.bench.dialect)
    answer = trial.experiment.answer(case, replace(dialect, strict=True))
    if answer.outcome != "ok":
        answer = answer._replace(parts={})
    known = rules_in(dialect)
    # The first rule gives a case its area and its source.
    of_area = [
        id for id, rule in known.items() if rule.area == case.area and rule.applies_to(dialect)
    ]
    met = trial.experiment.rules(case, documented)
    rules = sorted(met.intersection(of_area)) or of_area[:1]
    return replace(
        case,
        title=title,
        source=known[rules[0]].source,
        rules=(*rules, *sorted(id for id in met - {*rules} if known[id].applies_to(dialect))),
        releases=range(dialect.release, dialect.release + 1),
        expect=answer.as_expectation(),
    )


def _test(trial: Trial[Any, Any], expected: Prediction[Any], documented: Case) -> Script:
    """If FileCheck cannot see the conflict, the test runs the case through iroracle."""
    visible = {OUTCOME, DIAGNOSTIC, "output", *trial.experiment.lit_sees}
    kinds = {each.kind for each in differences(trial, expected)}
    script = script_for(trial.case, trial.experiment, expected)
    if not isinstance(script, str) and (kinds & visible or not kinds):
        return script
    files = [Source("cases/finding.toml", as_toml(documented))]
    return Script(files, [Step("iroracle conformance --strict --cases cases --filter '*/finding'")])


def _hazard_test(trial: Trial[Any, Any]) -> Script:
    invocation, proposal = trial.actual.invocations[0], areas()[trial.case.area].proposal
    commands = f"{command_of(invocation)} > after.ll", f"iroracle verify --with {proposal} after.ll"
    return Script(files_of(invocation), list(map(Step, commands)))
