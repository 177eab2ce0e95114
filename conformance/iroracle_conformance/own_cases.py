"""A user's own case that the oracle disagrees with. The toolchain is held to what it states."""

from collections.abc import Iterator
from typing import Any

from iroracle.prediction import Prediction
from iroracle.rule import Complaint, rules_in
from iroracle.run import Report
from iroracle_conformance import messages
from iroracle_conformance.case import Case, Expectation
from iroracle_conformance.experiment import Difference, Experiment
from iroracle_conformance.lit import checks
from iroracle_conformance.lit.script import (
    NO_WARNING,
    PRINTED_A_MODULE,
    Script,
    Step,
    command_of,
    files_of,
    literal,
    recognising,
)
from iroracle_conformance.observation import Observation
from iroracle_conformance.results import Behavior
from iroracle_toolchains.bench import Bench
from iroracle_toolchains.toolchain import HAPPENED

DISAGREES = "the oracle disagrees with this case: {}"


class _Nowhere:
    file = ""
    line = None


def decides(case: Case) -> bool:
    """Whether its `expect` outranks the oracle. No tool can show that a result is unspecified."""
    return case.is_own and _expect(case).outcome != "unspecified"


def _expect(case: Case) -> Expectation:
    assert case.expect
    return case.expect


def unseen(case: Case, experiment: Experiment[Any, Any], bench: Bench) -> str | None:
    """Why a part of what it states cannot be seen on this toolchain."""
    if _hides_warnings(case, bench) and _expect(case).warnings is not None:
        return f"{bench.toolchain.name} hides link warnings"
    return _unreadable(case, experiment)


def _hides_warnings(case: Case, bench: Bench) -> bool:
    return case.command == "link" and bench.toolchain.hides_link_warnings


def _unreadable(case: Case, experiment: Experiment[Any, Any]) -> str | None:
    parts = [name for name, _ in _expect(case).parts if name not in experiment.printed_parts]
    return f"the oracle disagrees, and no tool prints `{parts[0]}`" if parts else None


def differences(
    case: Case, experiment: Experiment[Any, Any], actual: Observation[Any], bench: Bench
) -> Iterator[Difference]:
    expect, (ending, stdout, stderr) = _expect(case), actual.output
    said = messages.read_messages(stderr, experiment.areas)
    if ending != expect.outcome:
        first = messages.first_error(said)
        words = f": {first.text[:300]}" if first else ""
        text = (
            f"the case states the outcome {expect.outcome}, but the tool {HAPPENED[ending]}{words}"
        )
        yield Difference("outcome", text)
        return
    if actual.unusable:
        yield Difference("output", actual.unusable)
    warnings = None if _hides_warnings(case, bench) else expect.warnings
    for severity, ids in (("error", expect.errors), ("warning", warnings)):
        due = [Report(rules_in(bench.dialect)[id], Complaint(""), _Nowhere) for id in ids or ()]
        given = messages.adopted([each for each in said if each.severity == severity], due)
        agree = messages.agree_on_all if experiment.reports_every_fault else messages.agree_on_first
        if ids is not None and not agree(due, given):
            got = "; ".join(each.text[:120] for each in given) or "none"
            yield Difference("diagnostic", f"stated {severity}s: {list(ids)}; got: {got}")
    if expect.message and expect.message not in stderr:
        yield Difference("diagnostic", f"the tool does not say {expect.message!r}")
    for name, stated in expect.parts if actual.facts is not None else ():
        if name not in experiment.printed_parts:
            continue
        seen = experiment.printed_part(name, actual.facts)
        if _without_sharing(seen) != _without_sharing(stated):
            yield Difference(name, f"stated {name}: {list(stated)}; got: {list(seen)}")
    if case.lit:
        for each, path in zip(case.inputs, case.lit.paths, strict=False):
            stdout, stderr = (text.replace(each.name, path) for text in (stdout, stderr))
        if failure := checks.failing_check(case.lit, stdout=stdout, stderr=stderr):
            yield Difference("output", f"the tool's output does not pass `{failure}`")


def _without_sharing(lines: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(each.replace("distinct !", "!") for each in lines)


def behavior(case: Case, note: str) -> Behavior:
    expect = _expect(case)
    said = [f"error: {id}" for id in expect.errors or ()]
    said += [f"warning: {id}" for id in expect.warnings or ()]
    return {
        "outcome": expect.outcome,
        "ir": "".join(f"{line}\n" for _, lines in expect.parts for line in lines),
        "stderr": "\n".join([*said, *filter(None, [expect.message]), f"note: {note}"]),
    }


def script(case: Case, experiment: Experiment[Any, Any], built: Prediction[Any]) -> Script | str:
    """Text says why FileCheck cannot check it."""
    if case.lit:
        return "they came from lit tests that the oracle disagrees with"
    if why := _unreadable(case, experiment):
        return why
    expect, rules = _expect(case), rules_in(built.run.dialect)
    invocation = experiment.invocation(case, built)
    command, is_ok = command_of(invocation), expect.outcome == "ok"
    said = [NO_WARNING] * (expect.warnings is not None)
    for id in expect.warnings or ():
        said += [f": warning:{{{{.*}}}}{recognising([rules[id]])}", NO_WARNING]
    # A message of the fork's own may stand for the error of any rule.
    said += [f": {recognising([rules[id]])}" for id in expect.errors or () if not expect.message]
    printed = [PRINTED_A_MODULE] * (is_ok and invocation.program in ("llvm-link", "opt"))
    for name, stated in expect.parts if is_ok else ():
        if (lines := experiment.checks_of_part(name, _without_sharing(stated), built)) is None:
            return f"the `{name}` that they state cannot be read as IR"
        printed += lines
    steps = [Step(command, is_ok, printed, said)]
    if expect.message:
        steps.append(Step(command, is_ok, stderr=[f": {literal(expect.message)}"]))
    return Script(files_of(invocation), steps)
