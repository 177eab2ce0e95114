"""Everything that can be said of one link."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from iroracle.dialect import Dialect
from iroracle.flags.model import MIN_SINCE
from iroracle.flags.prediction import predict
from iroracle.result import Findings, Result
from iroracle_builds.explaining import by_input, requirements, targets, whole_link
from iroracle_builds.explaining.by_key import examine_key
from iroracle_builds.explaining.findings import Finding, Row
from iroracle_builds.explaining.inputs import Input, check_code
from iroracle_builds.explaining.links import Link, divide
from iroracle_builds.explaining.survey import Survey
from iroracle_builds.explaining.traps import traps

_SEVERITIES = ("error", "warning", "note")


class Question(NamedTuple):
    dialect: Dialect
    required: Sequence[str] = ()
    behaviors: Mapping[str, int] | None = None
    """Gives some keys another behaviour than the inputs have."""
    deep: bool | None = None


@dataclass(frozen=True)
class Diagnosis:
    link: Link
    result: Result
    """What llvm-link gives for the inputs in their order."""
    findings: Sequence[Finding]
    releases: tuple[int, ...] = ()
    """Those in which these flags link."""
    older_releases: str | None = None
    """What it would take to go further back."""
    target_id: str | None = None


def diagnose(
    inputs: Sequence[Input], dialect: Dialect, *, required: Sequence[str] = ()
) -> list[Diagnosis]:
    return [_diagnose(link, dialect, required) for link in divide(inputs)]


def by_severity(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda e: (_SEVERITIES.index(e.severity), e.effect != "fails"))


def _diagnose(link: Link, dialect: Dialect, required: Sequence[str]) -> Diagnosis:
    survey = Survey(link.inputs, dialect)
    modules = [each.module for each in link.inputs]
    flags, of_code = predict("link", modules, dialect), check_code(link.inputs, dialect)
    result = Result(flags)
    findings = [
        *by_input.invalid_inputs(survey, link_fails=result.outcome != "ok"),
        *(finding for key in survey.keys for finding in examine_key(key, survey)),
        *requirements.unmet_requires(survey),
        *targets.target_id_conflicts(survey),
        *targets.different_targets(survey),
        *by_input.dropped_debug_info(survey),
        *by_input.newer_producers(survey),
        *by_input.upgrades(survey),
        # The exit status of this form is promised.
        *(replace(each, severity="warning") for each in traps(survey)),
    ]
    if not any(
        each.kind in ("conflict", "invalid") and each.severity == "error" for each in findings
    ):
        findings += unexplained(result)
    findings += about_code(of_code)
    if pointers := list(by_input.mixed_pointers(survey)):
        findings, of_code = [*findings, *pointers], [*of_code, Findings("error", (), ())]
    if link.without_code:
        message = f"some bundles have no code for {link.target}"
        rows = (Row(None, None, None, link.without_code),)
        findings.append(Finding(kind="other", severity="warning", message=message, rows=rows))
    findings += [each for text in required for each in requirements.unmet_by_inputs(text, survey)]

    distinct = whole_link.distinct(modules)
    target_id = targets.joined(id for each in link.inputs for id in targets.ids_of(each))
    releases = whole_link.accepting_releases(distinct, dialect)
    needs_min = releases[:1] == (MIN_SINCE,) or dialect.release < MIN_SINCE
    return Diagnosis(
        link,
        Result(flags, *of_code),
        by_severity(findings),
        releases,
        whole_link.without_min(distinct, dialect) if needs_min else None,
        targets.spelt(target_id) if target_id and any(target_id) else None,
    )


def unexplained(result: Result) -> Iterator[Finding]:
    """A failure that takes several keys, or that is LLVM's own, comes in the oracle's words."""
    for each in result.diagnostics if result.outcome != "ok" else ():
        if each.severity != "warning":
            is_cause = each.severity == "error" or each.message.startswith("the result is")
            yield Finding(
                kind="other",
                severity="error" if is_cause else "note",
                rule=each.rule,
                message=each.message,
                rows=(Row(None, None, None, (each.file,)),) if each.file else (),
            )


def about_code(of_code: Sequence[Findings]) -> Iterator[Finding]:
    """A note is a warning here: it is a difference that the linker overlooks."""
    for each in (each for found in of_code for each in found.diagnostics):
        if not each.message.startswith("the other side"):
            is_cause = each.severity == "error" or each.message.startswith("the result is")
            is_aside = each.message.startswith("deviation ")
            yield Finding(
                kind="other",
                severity="error" if is_cause else "note" if is_aside else "warning",
                rule=each.rule,
                message=each.message,
                rows=(Row(None, None, None, (each.file,)),) if each.file else (),
            )
