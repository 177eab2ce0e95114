"""The one function that gives a verdict. docs/conformance.md says what counts as evidence."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, Generic, NamedTuple

from iroracle.dialect import OLDEST
from iroracle.prediction import F, Prediction
from iroracle.rule import AnyDeviation, rules_in
from iroracle_conformance import messages, own_cases
from iroracle_conformance.case import Case
from iroracle_conformance.experiment import Difference, Experiment
from iroracle_conformance.observation import Observation, S
from iroracle_conformance.results import Verdict
from iroracle_toolchains.bench import Bench, Steps
from iroracle_toolchains.toolchain import HAPPENED

OUTCOME, DIAGNOSTIC = "outcome", "diagnostic"
_ENDINGS = {"ok": "success", "error": "an error", "crash": "a crash", "erratic": "a crash"}
_FAILURES = {"crash": Verdict.CRASH, "timeout": Verdict.TIMEOUT}
_ASSERTION = re.compile(r"Assertion|UNREACHABLE")
_MOST_FIXES_TRIED = 64
_MOST_LISTED = 4
_UNKNOWN_REFUSAL = Difference(
    DIAGNOSTIC,
    "it refuses the input, as it would with a deviation fixed, but in words that we do not know,"
    " so the error may have another cause",
)


class Judgement(NamedTuple):
    verdict: Verdict
    expected: Prediction[Any]
    """As built, with the choices that the tool made where it has any."""
    reason: str = ""
    deviations: Sequence[AnyDeviation] = ()
    """Those that showed, or for an XPASS those that are gone."""
    differences: Sequence[Difference] = ()


class Trial(NamedTuple, Generic[F, S]):
    """One case on one toolchain, with its prediction and its observation."""

    case: Case
    experiment: Experiment[F, S]
    bench: Bench
    built: Prediction[F]
    actual: Observation[S]

    @property
    def said(self) -> tuple[messages.Message, ...]:
        return messages.read_messages(self.actual.output.stderr, self.experiment.areas)


def judge(
    trial: Trial[F, S], disagreement: str | None = None, *, tells_known: bool = True
) -> Steps[Judgement]:
    """Its steps are those of a control, if the verdict needs one.

    `disagreement` is how the oracle contradicts what a documented case states. Without
    `tells_known`, a result that is just as built is a PASS, which spares finding its deviations.
    """
    experiment, built, ending = trial.experiment, trial.built, trial.actual.output.ending
    fit = _fit(trial, built)

    def failed(*differences: Difference) -> Judgement:
        texts = list(dict.fromkeys(each.text for each in differences))
        reason = "; ".join([*texts[:_MOST_LISTED], *_snapshot_caveats(trial)])
        return Judgement(_FAILURES.get(ending, Verdict.FAIL), fit.expected, reason, (), differences)

    if disagreement:
        return (yield from _as_stated(trial, own_cases.DISAGREES.format(disagreement)))
    match, gone = fit, []
    if _ends_as_declared(trial):
        match, shown = _Fit(built, []), _cause_of_undefined(built)
    elif not fit.faults:
        shown = _shown(trial, fit.expected) if tells_known or fit.differences else []
    elif fixed := _fit_with_fixes(trial, fit.expected):
        match, shown = fixed, _shown(trial, fixed.expected)
        is_other = fixed.expected.effect != fit.expected.effect
        if is_other and not experiment.may_give(built, fixed.expected):
            gone = [each for each in fit.expected.deviations if each not in shown]
    elif rest := _fit_of_the_rest(trial):
        if rest.faults:
            return failed(*rest.faults)
        match, shown = rest, _cause_of_undefined(built)
    else:
        return failed(*fit.faults)

    if gone and match.is_reworded:
        return failed(_UNKNOWN_REFUSAL)
    # A tool that fails on everything gives each error and crash that is due, and means none.
    needs_control = ending != "ok" or match.is_reworded
    if needs_control and (refusal := (yield from _refused_control(trial, match.is_reworded))):
        return failed(refusal)
    if unseen := experiment.unseen(trial.case, fit.expected, trial.bench):
        return Judgement(Verdict.UNSUPPORTED, fit.expected, f"{unseen}; all else is as expected")
    if gone:
        return Judgement(
            Verdict.XPASS, fit.expected, "this toolchain no longer deviates here", gone
        )
    hazards = [hazard for each in match.differences for hazard in each.hazards]
    reason = " ".join(each.summary for each in shown or hazards)
    return Judgement(
        Verdict.XFAIL if shown else Verdict.PASS, fit.expected, reason, shown or hazards
    )


def _as_stated(trial: Trial[F, S], note: str) -> Steps[Judgement]:
    """A built-in case must agree with the oracle. A user's own is taken at its word."""
    case, experiment, bench, built, actual = trial
    if not own_cases.decides(case):
        return Judgement(Verdict.FAIL, built, note)
    found = list(own_cases.differences(case, experiment, actual, bench))
    ending = actual.output.ending
    if not found and ending != "ok" and (refusal := (yield from _refused_control(trial, True))):
        found.append(refusal)
    if found:
        reason = "; ".join([*(each.text for each in found[:_MOST_LISTED]), note])
        return Judgement(_FAILURES.get(ending, Verdict.FAIL), built, reason, (), found)
    if unseen := own_cases.unseen(case, experiment, bench):
        return Judgement(Verdict.UNSUPPORTED, built, f"{unseen}; all else is as stated")
    return Judgement(Verdict.PASS, built)


def _snapshot_caveats(trial: Trial[F, S]) -> Iterator[str]:
    """Two snapshots of one release differ, so a failure may only mean that this one is early."""
    release, version = trial.bench.dialect.release, trial.bench.toolchain.version
    if version.startswith(f"{release}.0.0"):
        for id in sorted(trial.experiment.rules(trial.case, trial.built)):
            if (rule := rules_in(trial.bench.dialect)[id]).releases[0] == release > OLDEST:
                yield f"an older snapshot may lack {id}, which came with {rule.source}"


class _Fit(NamedTuple):
    expected: Prediction[Any]
    differences: list[Difference]

    @property
    def faults(self) -> list[Difference]:
        return [each for each in self.differences if not (each.hazards or each.is_wording)]

    @property
    def is_reworded(self) -> bool:
        return any(each.is_wording for each in self.differences)


def _fit(trial: Trial[F, S], expected: Prediction[F]) -> _Fit:
    expected = trial.experiment.nearest(expected, trial.actual.facts, partial(differences, trial))
    return _Fit(expected, differences(trial, expected))


def differences(trial: Trial[F, S], expected: Prediction[F]) -> list[Difference]:
    """Each way in which the observation is not this prediction."""
    actual = trial.actual
    if (ending := actual.output.ending) != expected.ending:
        first = messages.first_error(trial.said) if ending in ("error", "unstarted") else None
        words = f": {first.text[:300]}" if first else ""
        text = f"expected {_ENDINGS[expected.ending]}, but it {HAPPENED[ending]}{words}"
        odd_one = ending in ("ok", "error") and next(_in_diagnostics(trial, expected), None)
        cause = odd_one.cause if odd_one else f"{ending} instead of {expected.ending}"
        return [Difference(OUTCOME, text, cause)]
    if actual.unusable:
        return [Difference("output", actual.unusable, "unreadable output")]
    found = [] if ending == "crash" else list(_in_diagnostics(trial, expected))
    if actual.facts is not None:
        found += trial.experiment.differences(expected, actual.facts)
    return found


def _in_diagnostics(trial: Trial[F, S], expected: Prediction[F]) -> Iterator[Difference]:
    reports_all = trial.experiment.reports_every_fault
    if not reports_all and expected.ending == "ok":
        return
    agree = messages.agree_on_all if reports_all else messages.agree_on_first
    reports = trial.experiment.due(expected, trial.bench)
    for severity in ("warning", "error") if reports_all else ("error",):
        due = [each for each in reports if each.rule.severity == severity]
        said = messages.adopted([each for each in trial.said if each.severity == severity], due)
        agreement = agree(due, said)
        # A warning in other words comes with a result, which is evidence enough.
        if not agreement or (agreement, severity) == ("unknown", "error"):
            wanted = ", ".join(dict.fromkeys(map(messages.label, due))) or "none"
            got = "; ".join(each.text[:120] for each in said[:_MOST_LISTED]) or "none"
            text = f"expected {severity}s: {wanted}; got: {got}"
            yield Difference(
                DIAGNOSTIC, text, messages.odd_one(due, said), is_wording=bool(agreement)
            )


def _ends_as_declared(trial: Trial[F, S]) -> bool:
    run, (ending, _, stderr) = trial.built.run, trial.actual.output
    if run.fault:
        return ending == "crash" or (ending == "timeout" and run.fault.or_hangs)
    is_assertion = run.reaches_unreachable or _ASSERTION.search(stderr)
    return bool(run.undefined and ending == "crash" and is_assertion)


def _cause_of_undefined(built: Prediction[F]) -> list[AnyDeviation]:
    """The deviation that strikes, and those that lead the tool to it."""
    leading = (d for d in built.deviations if built.fixing([d]).ending != built.ending)
    causes = {*leading, *filter(None, [built.run.undefined_by])}
    return sorted(causes, key=lambda each: each.id)


def _agrees(trial: Trial[F, S], other: Prediction[F]) -> bool:
    """In all that the documents have a say in."""
    return not any(each.is_documented for each in _Fit(other, differences(trial, other)).faults)


def _shown(trial: Trial[F, S], expected: Prediction[F]) -> list[AnyDeviation]:
    """The deviations that the observation has, given that it is this prediction."""
    deviations = expected.deviations
    if not deviations or _agrees(trial, expected.documented):
        return []
    if len(deviations) == 1:
        return deviations
    return [d for d in deviations if not _agrees(trial, expected.fixing([d]))] or deviations


def _fit_with_fixes(trial: Trial[F, S], built: Prediction[F]) -> _Fit | None:
    """That of a toolchain which lacks some of the deviations. No crash is a sign of a fix."""
    ending = trial.actual.output.ending
    if ending not in ("ok", "error") or trial.actual.unusable or not built.run.deviations:
        return None
    for fixed in (*islice(built.with_fixes(), _MOST_FIXES_TRIED), built.documented):
        if fixed.ending == ending:
            fit = _fit(trial, fixed)
            is_fix = fit.expected.effect != built.effect
            if not any(each.is_documented or not is_fix for each in fit.faults):
                return fit
    return None


def _fit_of_the_rest(trial: Trial[F, S]) -> _Fit | None:
    """Where a deviation makes one value unpredictable, everything else is still compared."""
    has_gone_on = trial.built.run.fault and trial.actual.output.ending in ("ok", "error")
    if not has_gone_on or not (rest := trial.experiment.predictable(trial.built, trial.actual)):
        return None
    return _fit(trial._replace(actual=rest[1]), rest[0])


def _refused_control(trial: Trial[F, S], is_close: bool) -> Steps[Difference | None]:
    """An error in unknown words needs the closest control. Else a plain sample will do."""
    experiment, bench = trial.experiment, trial.bench

    def refusal(control: Case) -> Steps[str | None]:
        """Empty if the tool accepts it, and None if it is not valid."""
        planned = experiment.plan(control, bench)
        if isinstance(planned, str) or planned[1].outcome != "ok":
            return None
        actual = yield from experiment.observe(*planned, bench)
        return actual.unusable if actual.output.ending == "ok" else HAPPENED[actual.output.ending]

    plain = experiment.controls(trial.case, close=False)
    for control in experiment.closest_controls(trial.case, trial.built) if is_close else plain:
        why = yield from bench.once(
            (control.area, control.command, control.inputs), refusal(control)
        )
        if why is not None:
            text = f"it does not accept a valid control either ({why}), so its failure says nothing"
            return Difference("control", text) if why else None
    return Difference("control", "there is no valid control to tell its failure from any other")
