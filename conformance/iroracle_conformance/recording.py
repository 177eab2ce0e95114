"""Takes one case of the suite to the judge, and writes down what happened."""

from collections.abc import Sequence
from typing import Any

from iroracle.prediction import Prediction
from iroracle.rule import rules_in
from iroracle.run import Report
from iroracle_conformance import own_cases
from iroracle_conformance.areas import experiment_for
from iroracle_conformance.batching import trials
from iroracle_conformance.case import Case
from iroracle_conformance.experiment import ABSENT, Experiment
from iroracle_conformance.judge import Judgement, Trial, judge
from iroracle_conformance.messages import first_error
from iroracle_conformance.pasting import in_new_folder
from iroracle_conformance.results import Behavior, CaseRecord, Verdict
from iroracle_conformance.stated import absent_proposal, assumed_dialect, oracle_disagrees
from iroracle_conformance.subject import Subject
from iroracle_toolchains.routes.driven import Driven

_MOST_SHOWN = 4000


def run_case(case: Case, subject: Subject) -> CaseRecord:
    return run_batch([case], subject)[0]


def run_batch(cases: Sequence[Case], subject: Subject) -> list[CaseRecord]:
    """They must have the same `batch_key`."""
    ran = zip(cases, _trials_on(cases, subject), strict=True)
    return [_record(case, trial, subject) for case, trial in ran]


def _record(case: Case, trial: Trial[Any, Any] | str, subject: Subject) -> CaseRecord:
    record: CaseRecord = {
        "type": "case",
        "id": case.id,
        "area": case.area,
        "title": case.title,
        "source": case.source,
        "toolchain": subject.toolchain.name,
        "verdict": Verdict.UNSUPPORTED,
        "reason": "",
        "rules": list(case.rules),
        "deviations": [],
        "inputs": [{"name": name, "text": text} for name, text in case.inputs],
    }
    if isinstance(trial, str):
        record["reason"] = trial
        return record
    dialect = assumed_dialect(case, subject.dialect)
    disagreement, rules = oracle_disagrees(case, dialect), rules_in(dialect)
    judgement = with_culprit(trial, trial.bench.alone(judge(trial, disagreement)))
    expected = judgement.expected
    record["verdict"], record["reason"] = judgement.verdict, judgement.reason
    record["deviations"] = [each.id for each in judgement.deviations]
    record["rules"] = sorted(id for id in _rules(trial, judgement) if rules[id].applies_to(dialect))
    record["command"] = in_new_folder(*trial.experiment.replay(expected, trial.actual, trial.bench))
    record["route"] = subject.toolchain.route_for(trial.actual.invocations[0]).name
    record["expected"] = predicted_behavior(trial, expected)
    record["actual"] = observed_behavior(trial)
    if disagreement and own_cases.decides(case):
        record["note"] = own_cases.DISAGREES.format(disagreement)
        record["expected"] = own_cases.behavior(case, record["note"])
        # It says nothing of whether the toolchain keeps the oracle's other rules.
        record["rules"] = sorted(case.rules)
        return record
    if expected.deviations:
        record["documented"] = predicted_behavior(trial, expected.documented)
    if judgement.verdict is Verdict.PASS and not expected.run.undefined:
        record["reworded"] = _rewordings(trial, expected)
    return record


def planned(case: Case, subject: Subject) -> tuple[Case, Prediction[Any]] | str:
    """Text says why the toolchain cannot be asked."""
    proposal = absent_proposal(case, subject.dialect)
    return ABSENT.format(proposal) if proposal else experiment_for(case).plan(case, subject.bench)


def trial_on(case: Case, subject: Subject) -> Trial[Any, Any] | str:
    """Runs the case, if the toolchain can be asked."""
    return _trials_on([case], subject)[0]


def _trials_on(cases: Sequence[Case], subject: Subject) -> list[Trial[Any, Any] | str]:
    plans = [planned(case, subject) for case in cases]
    able = [each for each in plans if not isinstance(each, str)]
    ran = iter(subject.bench.alone(trials(able, subject.bench)) if able else ())
    return [each if isinstance(each, str) else next(ran) for each in plans]


def with_culprit(trial: Trial[Any, Any], judgement: Judgement) -> Judgement:
    """A hazard of a pipeline is given with the pass that has it."""
    if judgement.verdict is not Verdict.PASS or not judgement.deviations:
        return judgement
    if not (harm := trial.bench.alone(trial.experiment.culprit(judgement.expected, trial.bench))):
        return judgement
    reason = " ".join([judgement.reason, harm.text, *(each.summary for each in harm.hazards)])
    return judgement._replace(reason=reason, deviations=[*judgement.deviations, *harm.hazards])


def _rules(trial: Trial[Any, Any], judgement: Judgement) -> set[str]:
    both = (judgement.expected, judgement.expected.documented)
    rules = {id for each in both for id in trial.experiment.rules(trial.case, each)}
    rules |= {rule.id for each in judgement.deviations for rule in each.rules}
    if judgement.differences and trial.experiment.reports_every_fault:
        rules |= {id for message in trial.said for id in message.rules}
    return rules


def _rewordings(trial: Trial[Any, Any], expected: Prediction[Any]) -> list[str]:
    if trial.experiment.reports_every_fault:
        predicted = {each.complaint.message.partition("\n")[0] for each in expected.run.reports}
        # clang and lld have their own names for the files, and words of their own around ours.
        is_driven = isinstance(trial.bench.toolchain.route_for(trial.actual.invocations[0]), Driven)
        return [
            m.text for m in trial.said if m.text not in predicted and not (is_driven and m.rules)
        ]
    first = first_error(trial.said) if expected.ending == "error" else None
    return [first.text] if first and not first.rules else []


def predicted_behavior(trial: Trial[Any, Any], expected: Prediction[Any]) -> Behavior:
    return behavior_of(trial.experiment, expected, trial.experiment.due(expected, trial.bench))


def behavior_of(
    experiment: Experiment[Any, Any], expected: Prediction[Any], due: list[Report]
) -> Behavior:
    lines = [f"{each.rule.severity}: {each.complaint.message}" for each in due]
    lines += [f"undefined: {remark.why}" for remark in expected.run.undefined]
    return {
        "outcome": "undefined" if expected.ending == "erratic" else expected.ending,
        "ir": experiment.expected_text(expected) if expected.ending == "ok" else "",
        "stderr": "\n".join(lines),
    }


def observed_behavior(trial: Trial[Any, Any]) -> Behavior:
    output, facts = trial.actual.output, trial.actual.facts
    ir = output.stdout[:_MOST_SHOWN]
    return {
        "outcome": output.ending,
        "ir": ir if facts is None else trial.experiment.observed_text(trial.built, facts),
        "stderr": output.stderr.strip()[:_MOST_SHOWN],
    }
