"""A tool's diagnostics, and whether they are the ones that the oracle predicts."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from iroracle.catalogue import AREAS, RULES
from iroracle.rule import Severity
from iroracle.run import Report

# Lines that are part of no rule's diagnostic: a tool's first and last word on an invalid module,
# and what opt says when it was built without the module's target.
_ASIDE = re.compile(
    r"module is broken|assembly parsed, but|^LLVM IR parsing error|^\d+ .* generated\.$"
    r"|^ ?loading file '|failed to (infer data layout|create target machine)"
)
# What the verifier prints below a message: a node, a string, or a constant with its type.
# Some messages start with the name of an attachment, as in `!prof annotations should...`.
SUBJECT = re.compile(
    r"!(?![a-z]+ [a-z])|[<\[{%\s]|(i\d+|ptr|void|b?float|half|double|\w*fp\d+|target)\b(?!-| ext)"
)
_SEVERITY = re.compile(r"(?:\S[^']*?: )??(error|warning): ", re.IGNORECASE)
# The parser quotes the line at fault, and points into it.
_QUOTED_LINE = re.compile(r"^(.*:\d+:\d+: error: .*\n).*\n[ \t~]*\^.*", re.MULTILINE)
_ADDRESS = re.compile(r"<0x[0-9a-f]+>")
_KEY = re.compile(r"linking module flags '(.*?)': ")

Agreement = Literal["known", "unknown"]
"""Whether each diagnostic that is due was given in words that we know."""


class Message(NamedTuple):
    severity: Severity
    text: str
    rules: frozenset[str]
    """The rules that it may belong to. Empty if the wording is new to us."""
    is_marked: bool
    """It says `error:` or `warning:`. The verifier's messages do not, and nor does chatter."""

    @property
    def is_diagnostic(self) -> bool:
        """Anything else may be chatter, such as a wrapper's banner."""
        return bool(self.rules) or self.is_marked

    @property
    def key(self) -> str | None:
        return _key(self.text)


def without_addresses(stderr: str) -> str:
    return _ADDRESS.sub("<0x0>", stderr)


def read_messages(stderr: str, areas: tuple[str, ...] = AREAS) -> tuple[Message, ...]:
    """The rules of these areas say which words are known."""
    lines = _QUOTED_LINE.sub(r"\1", without_addresses(stderr)).split("\n")
    return tuple(filter(None, (_read_line(each, areas) for each in lines)))


@lru_cache(maxsize=8192)
def _read_line(line: str, areas: tuple[str, ...]) -> Message | None:
    marked = _SEVERITY.match(line)
    if not line or (SUBJECT.match(line) and not line.startswith("<string>:")):
        return None
    severity: Severity = "warning" if marked and marked[1].lower() == "warning" else "error"
    text = line[marked.end() :] if marked else line
    patterns = _patterns(severity, areas, len(RULES))
    rules = frozenset(id for id, pattern in patterns if pattern.search(f"{severity}: {text}"))
    if not rules and _ASIDE.search(text):
        return None
    return Message(severity, text, rules, bool(marked))


@lru_cache(maxsize=64)
def _patterns(
    severity: Severity, areas: tuple[str, ...], _declared: int
) -> list[tuple[str, re.Pattern[str]]]:
    return [
        (rule.id, re.compile(rule.recognised_by, re.IGNORECASE))
        for rule in RULES.values()
        if rule.recognised_by and rule.severity == severity and rule.area in areas
    ]


def adopted(said: list[Message], due: Sequence[Report]) -> list[Message]:
    """An extension's rule has no pattern. It is known by its own words, or by borrowed ones."""
    for rule, complaint, _, _ in (each for each in due if each.rule.extension):
        words = _KEY.sub("", complaint.message)
        said = [
            each._replace(rules=each.rules | {rule.id})
            if (words and words in each.text) or not each.rules.isdisjoint(rule.borrows)
            else each
            for each in said
        ]
    return said


def first_error(messages: Sequence[Message]) -> Message | None:
    errors = [each for each in messages if each.severity == "error"]
    return next((each for each in errors if each.is_diagnostic), next(iter(errors), None))


def agree_on_first(due: Sequence[Report], said: Sequence[Message]) -> Agreement | None:
    """For a tool that stops at whichever fault it meets first."""
    if not due:
        return "known"
    if not (first := first_error(said)):
        return None
    if not first.rules:
        return "unknown"
    return "known" if any(each.rule.id in first.rules for each in due) else None


def agree_on_all(due: Sequence[Report], said: Sequence[Message]) -> Agreement | None:
    """Each report is one message, in order. Only chatter may be left over."""
    for agreement in ("known", "unknown"):
        matched = {0}
        for message in said:
            is_usable = message.rules or agreement == "unknown"
            advanced = {
                n + 1 for n in matched if is_usable and n < len(due) and _is(message, due[n])
            }
            matched = advanced if message.is_diagnostic else advanced | matched
        if len(due) in matched:
            return agreement
    return None


def _is(message: Message, report: Report) -> bool:
    if message.rules and report.rule.id not in message.rules:
        return False
    keys = message.key, _key(report.complaint.message)
    return None in keys or keys[0] == keys[1]


def odd_one(due: Sequence[Report], said: Sequence[Message]) -> str:
    """Names the diagnostic that is too many or too few."""
    wanted = [each.rule.id for each in due]
    for rules in (each.rules for each in said if each.is_diagnostic):
        if not (match := next((id for id in wanted if id in rules), None)):
            return f"unexpected {min(rules, default='message')}"
        wanted.remove(match)
    return f"missing {wanted[0]}" if wanted else "diagnostics of other keys, or in another order"


def label(report: Report) -> str:
    key = _key(report.complaint.message)
    return report.rule.id if key is None else f"{report.rule.id} on '{key}'"


def _key(text: str) -> str | None:
    found = _KEY.search(text)
    return found[1] if found else None
