"""What is wrong with an input by itself, or changes as it is read."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from iroracle.flags.bitcode import producer_release
from iroracle.flags.model import MIN, MIN_SINCE, Flag
from iroracle.flags.prediction import predict
from iroracle.flags.verifier import verify_flags
from iroracle.run import Report, Run
from iroracle_builds.explaining.findings import Finding, Row, minority_first
from iroracle_builds.explaining.inputs import Input
from iroracle_builds.explaining.keys import about, behavior_name
from iroracle_builds.explaining.remedies import listed
from iroracle_builds.explaining.survey import Survey, having, rows
from iroracle_builds.explaining.trials import in_any_order
from iroracle_grammar.printer import inline

_WITH_BOTH_POINTERS = 15
_OWN_FAULT = (
    "No other input is involved: this is a bug in whatever wrote the file, and not a mismatch of"
    " options."
)


def invalid_inputs(survey: Survey, *, link_fails: bool) -> Iterator[Finding]:
    faults: dict[tuple[str, str, str | None, bool], dict[Input, None]] = {}
    for shape in survey.shapes:
        run = Run(survey.dialect)
        verify_flags(run, shape.loaded, finished=False)
        for report in run.reports:
            flag = report.place if isinstance(report.place, Flag) else None
            is_too_new = bool(flag and flag.behavior == MIN and survey.dialect.release < MIN_SINCE)
            fault = report.rule.id, report.complaint.message, flag and flag.key, is_too_new
            faults.setdefault(fault, {}).update(dict.fromkeys(shape.inputs))
    for (rule, message, key, is_too_new), inputs in faults.items():
        yield Finding(
            kind="invalid",
            severity="error" if link_fails else "warning",
            rule=rule,
            key=key,
            message=message,
            rows=(Row.of(inputs),),
            notes=(f"Behaviour 8 (Min) is new in LLVM {MIN_SINCE}." if is_too_new else _OWN_FAULT,),
            fix=f"Link with LLVM {MIN_SINCE} or later."
            if is_too_new
            else f"Rebuild {_listed(inputs)} with another release of the compiler.",
        )


def dropped_debug_info(survey: Survey) -> Iterator[Finding]:
    dropping: list[Input] = []
    for shape in survey.shapes:
        if shape.written.has_debug_info:
            reports: list[Report] = predict("verify", [shape.written], survey.dialect).run.reports
            if any(report.rule.id == "flags.load.debug-info-version" for report in reports):
                dropping += shape.inputs
    if dropping:
        yield Finding(
            kind="other",
            severity="warning",
            rule="flags.load.debug-info-version",
            key="Debug Info Version",
            message="it is not 3, so LLVM drops the debug info of these inputs",
            rows=(Row.of(dropping),),
            fix=f"Rebuild {_listed(dropping)} with a current compiler.",
        )


def newer_producers(survey: Survey) -> Iterator[Finding]:
    release = survey.dialect.release
    newer: dict[str, list[Input]] = {}
    for each in survey.inputs:
        if (producer_release(each.origin.producer) or 0) > release:
            newer.setdefault(each.origin.producer, []).append(each)
    if newer:
        yield Finding(
            kind="other",
            severity="warning",
            message=f"LLVM {release} may be unable to read bitcode from a later release at all",
            rows=minority_first(Row.of(inputs, None, by) for by, inputs in newer.items()),
            fix=f"Link with LLVM {max(producer_release(each) or 0 for each in newer)} or later.",
        )


def mixed_pointers(survey: Survey) -> Iterator[Finding]:
    """llvm-link 15 settles on the kind of pointer that it meets first. lld 15 always upgrades."""
    kinds = [each for each in survey.inputs if each.origin.pointers]
    opaque = [each for each in kinds if each.origin.pointers == "opaque"]
    if survey.dialect.release == _WITH_BOTH_POINTERS and opaque and kinds[0] is not opaque[0]:
        typed = [each for each in kinds if each.origin.pointers == "typed"]
        yield Finding(
            kind="incompatible",
            severity="error",
            rule="link.opaque-pointers",
            message="llvm-link 15 cannot read opaque pointers after typed ones",
            rows=minority_first([Row.of(typed, None, "typed"), Row.of(opaque, None, "opaque")]),
            fix=f"Rebuild {_listed(typed)} with clang 15, or give llvm-link -opaque-pointers.",
        )


def _listed(inputs: Iterable[Input]) -> str:
    return listed(each.name for each in inputs)


def upgrades(survey: Survey) -> Iterator[Finding]:
    """Only those that make a difference: the inputs did not all write the key alike."""
    changes: dict[str, dict[str, None]] = {}
    for shape in survey.shapes:
        for old, new in zip(shape.written.flags or (), shape.loaded.flags or (), strict=False):
            if old.node is not new.node and old.key is not None:
                changes.setdefault(old.key, {})[_change(old, new)] = None
    for key, made in sorted(changes.items()):
        written = survey.groups(key, as_written=True)
        is_renamed = key not in survey.flags and len(written) > 1
        if len(having(written)) < 2 and not is_renamed:
            continue
        # The releases before Min cannot say what it would have done.
        dialect = replace(survey.dialect, release=max(survey.dialect.release, MIN_SINCE))
        would_fail = any(trial.error for trial in in_any_order(written, dialect))
        yield Finding(
            kind="upgraded",
            severity="note",
            key=key,
            message=f"LLVM {survey.dialect.release} upgrades it while reading a file: "
            + "; ".join(sorted(made)[:4]),
            rows=rows(key, having(written)),
            notes=(
                "As written they conflict. A module that a compiler builds in memory is not read,"
                " so linking into it can fail where the files link."
                if would_fail
                else None,
                about(key).frontends(),
            ),
        )


def _change(old: Flag, new: Flag) -> str:
    if old.key != new.key:
        return f"it is renamed {new.key}"
    before, after = (behavior_name(each.behavior or 0) for each in (old, new))
    if old.value == new.value:
        return f"{before} becomes {after}"
    return f"{before} {inline(old.value)} becomes {after} {inline(new.value)}"
