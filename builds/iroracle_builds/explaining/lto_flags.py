"""What becomes of the flags when only some modules are merged, and others meet by imports."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from iroracle.dialect import Dialect
from iroracle.result import Result
from iroracle_builds.explaining import by_input, requirements, targets
from iroracle_builds.explaining.by_key import examine_key
from iroracle_builds.explaining.diagnosis import unexplained
from iroracle_builds.explaining.findings import Effect, Finding
from iroracle_builds.explaining.inputs import Input
from iroracle_builds.explaining.keys import about
from iroracle_builds.explaining.survey import Survey

_NEVER_MERGED = "lld never merges these modules, so it links them although they disagree."


def merge_findings(merged: Survey, result: Result, *, has_fatal_warnings: bool) -> list[Finding]:
    """`result` is the oracle's for the modules in their order, and decides."""
    effects: dict[str, Effect | None] = {"ok": None, "error": "fails"}
    effect = effects.get(result.outcome, "may-fail")
    found = [*by_input.invalid_inputs(merged, link_fails=bool(effect)), *_disputes(merged)]
    if not any(each.severity == "error" for each in found):
        found += unexplained(result)
    found = [
        replace(each, effect=effect, severity="error" if effect else "warning")
        if each.severity == "error"
        else each
        for each in found
    ]
    warnings = [each for each in result.diagnostics if each.severity == "warning"]
    if has_fatal_warnings and warnings:
        found.append(_fatal_warning(warnings[0].message.strip(), "fails"))
    return found


def import_findings(
    circles: Sequence[Sequence[Input]], dialect: Dialect, *, has_fatal_warnings: bool
) -> Iterator[Finding]:
    """An import merges the flags of two modules, and whether one happens depends on the code."""
    troubled: dict[str | None, list[Input]] = {}
    warns = False
    for circle in (each for each in circles if len(each) > 1):
        survey = Survey(circle, dialect)
        disputes = _disputes(survey)
        for key in {each.key for each in disputes}:
            troubled.setdefault(key, []).extend(circle)
        warns = warns or bool(disputes) or any(targets.different_targets(survey))
    for key, inputs in troubled.items():
        for each in _disputes(Survey(inputs, dialect), only=key):
            effect: Effect | None = "may-fail" if each.severity == "error" else None
            yield replace(each, effect=effect, conditions=("thinlto-import",))
    if has_fatal_warnings and warns:
        yield _fatal_warning("an import between modules that differ gives one", "may-fail")


def whole_link_findings(survey: Survey, reported: set[str | None]) -> Iterator[Finding]:
    """What holds whether or not the modules meet. `reported` are keys that have a finding."""
    for key in survey.keys:
        for each in examine_key(key, survey):
            if each.kind not in ("conflict", "order"):
                if each.severity == "error" or key not in reported:
                    yield replace(each, conditions=())
            elif each.kind == "conflict" and key not in reported and about(key).kind == "abi":
                notes = about(key).description(), _NEVER_MERGED
                yield replace(each, severity="warning", conditions=(), notes=notes)
    for each in targets.target_id_conflicts(survey):
        effect: Effect | None = "may-fail" if each.kind == "conflict" else None
        yield replace(each, effect=effect, conditions=())
    yield from by_input.dropped_debug_info(survey)


def _disputes(survey: Survey, only: str | None = None) -> list[Finding]:
    keys = [key for key in survey.keys if only in (None, key)]
    found = [each for key in keys for each in examine_key(key, survey)]
    found += [each for each in requirements.unmet_requires(survey) if only in (None, each.key)]
    return [replace(each, conditions=()) for each in found if each.kind in ("conflict", "order")]


def _fatal_warning(warning: str, effect: Effect) -> Finding:
    return Finding(
        kind="incompatible",
        severity="error",
        effect=effect,
        rule="link.fatal-warnings",
        message=f"warnings are fatal in this link, and LTO warns: {warning}",
        fix="Mend the warnings, or link without --fatal-warnings.",
    )
