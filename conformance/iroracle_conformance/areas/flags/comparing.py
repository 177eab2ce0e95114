"""From a prediction about module flags and what a tool did, to a verdict."""

import re

from iroracle.catalogue import RULES
from iroracle.flags.prediction import FlagFacts, as_ir, essence
from iroracle.prediction import Prediction
from iroracle.rule import Command
from iroracle.run import Report
from iroracle_conformance.areas.flags.reading import Observation, comparable
from iroracle_conformance.messages import Message
from iroracle_conformance.results import Behavior, Verdict
from iroracle_conformance.verdict import Judgement

_MOST_SHOWN = 4000
_KEY = re.compile(r"linking module flags '(.*?)': ")


def can_be_hidden(rule_id: str) -> bool:
    """Whether the rule's only effect is a warning from the linker."""
    rule = RULES[rule_id]
    is_link_rule = rule_id.startswith(("flags.link.", "flags.merge."))
    return is_link_rule and (rule.severity == "warning" or rule_id == "flags.link.libdevice")


def difference(
    expected: Prediction[FlagFacts],
    actual: Observation,
    *,
    hidden: bool = False,
    loosely: bool = False,
) -> str | None:
    """The first way in which the tool departs from the prediction, or None.

    With `hidden`, the toolchain shows no link warnings. With `loosely`, it may differ in what
    no document mentions: whether an appended list is `distinct`.
    """
    ending = actual.output.ending
    if expected.ending == "erratic" or (expected.run.undefined and ending == "crash"):
        return None
    if ending != expected.ending:
        return f"expected {_ENDINGS[expected.ending]}, but it {_HAPPENED[ending]}"
    return message_difference(expected, actual.messages, hidden=hidden) or (
        _result_difference(expected, actual, loosely) if ending == "ok" else None
    )


_ENDINGS = {"ok": "success", "error": "an error", "crash": "a crash"}
_HAPPENED = {"ok": "succeeded", "error": "failed", "crash": "crashed", "timeout": "timed out"}


def message_difference(
    expected: Prediction[FlagFacts], messages: tuple[Message, ...], *, hidden: bool = False
) -> str | None:
    reports = [r for r in expected.run.reports if not (hidden and can_be_hidden(r.rule.id))]
    for severity in ("warning", "error"):
        wanted = [report for report in reports if report.rule.severity == severity]
        said = [message for message in messages if message.severity == severity]
        if not _accounts_for(said, wanted):
            wanted_text = ", ".join(map(_label, wanted)) or "none"
            said_text = "; ".join(message.text[:120] for message in said) or "none"
            return f"expected {severity}s: {wanted_text}; got: {said_text}"
    return None


def _label(report: Report) -> str:
    key = _KEY.match(report.complaint.message)
    return f"{report.rule.id} on '{key[1]}'" if key else report.rule.id


def _accounts_for(said: list[Message], wanted: list[Report]) -> bool:
    """Each report is one message, in order. Only chatter may be left over."""
    matched = {0}
    for message in said:
        advanced = {n + 1 for n in matched if n < len(wanted) and _is(message, wanted[n])}
        matched = advanced if message.rules or message.is_marked else advanced | matched
    return len(wanted) in matched


def _is(message: Message, report: Report) -> bool:
    if message.rules and report.rule.id not in message.rules:
        return False
    keys = [_KEY.match(text) for text in (message.text, report.complaint.message)]
    return not (keys[0] and keys[1]) or keys[0][1] == keys[1][1]


def _result_difference(
    expected: Prediction[FlagFacts], actual: Observation, loosely: bool
) -> str | None:
    if not actual.module:
        return f"cannot read {actual.unreadable}"
    assert expected.facts.module
    spell = essence if loosely else as_ir
    sides = [
        comparable(expected.facts.command, each) for each in (expected.facts.module, actual.module)
    ]
    return None if spell(sides[0]) == spell(sides[1]) else "the resulting module differs"


def rewordings(expected: Prediction[FlagFacts], messages: tuple[Message, ...]) -> list[str]:
    """The messages that are not worded as predicted."""
    predicted = {report.complaint.message.partition("\n")[0] for report in expected.run.reports}
    return [message.text for message in messages if message.text not in predicted]


def compare(
    built: Prediction[FlagFacts], actual: Observation, *, hidden: bool = False
) -> Judgement:
    departure = difference(built, actual, hidden=hidden)
    if built.ending == "erratic" and not difference(built.documented, actual, hidden=hidden):
        # It may be luck, so it is no sign of a fix.
        return Judgement(Verdict.PASS)
    if not departure:
        if actual.output.ending == "ok" and built.run.undefined and _is_documented(built, actual):
            return Judgement(Verdict.PASS)
        return Judgement.expected(built.deviations)

    if fixed := matching_fix(built, actual, hidden=hidden):
        gone = [each for each in built.deviations if each not in fixed.deviations]
        if gone and fixed.effect != built.effect:
            return Judgement.fixed(gone)
        return Judgement.expected(fixed.deviations)
    return Judgement.unexpected(actual.output.ending, departure)


def matching_fix(
    built: Prediction[FlagFacts], actual: Observation, *, hidden: bool
) -> Prediction[FlagFacts] | None:
    """The prediction with some deviations fixed that the tool agrees with, if there is one."""
    for fixed in built.with_fixes():
        loosely = fixed.effect != built.effect
        if fixed.ending != "erratic" and not difference(
            fixed, actual, hidden=hidden, loosely=loosely
        ):
            return fixed
    return None


def _is_documented(built: Prediction[FlagFacts], actual: Observation) -> bool:
    return not difference(built.documented, actual, loosely=True)


def predicted_behavior(prediction: Prediction[FlagFacts]) -> Behavior:
    lines = [f"{each.rule.severity}: {each.complaint.message}" for each in prediction.run.reports]
    lines += [f"undefined: {remark.why}" for remark in prediction.run.undefined]
    module = prediction.facts.module if prediction.ending == "ok" else None
    return {
        "outcome": "undefined" if prediction.ending == "erratic" else prediction.ending,
        "ir": as_ir(comparable(prediction.facts.command, module)) if module else "",
        "stderr": "\n".join(lines),
    }


def observed_behavior(command: Command, actual: Observation) -> Behavior:
    module, output = actual.module, actual.output
    return {
        "outcome": output.ending,
        "ir": as_ir(comparable(command, module)) if module else output.stdout[:_MOST_SHOWN],
        "stderr": output.stderr.strip()[:_MOST_SHOWN],
    }
