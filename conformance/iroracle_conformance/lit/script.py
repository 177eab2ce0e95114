"""What an area says of a case so that it can become a lit test."""

import re
import shlex
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from iroracle import Source
from iroracle.rule import AnyRule
from iroracle_toolchains.toolchain import Invocation

NO_CRASH = "-NOT: {{PLEASE submit a bug report|Stack dump|#0 0x}}"
NO_WARNING = "-NOT: warning: {{[Ll]inking|ignoring}}"
PRINTED_A_MODULE = ": ModuleID"
A_NUMBER = ": {{^-?[0-9]+$}}"
_POSIX = {"(?:": "(", r"\w": "[[:alnum:]_]", r"\d": "[0-9]", r"\S": "[^ ]", r"\b": ""}
_SPECIAL = re.compile(r"\{\{+|\[\[+|(?<=[A-Z]{3}):|(?<=END)\.")


class Step(NamedTuple):
    """One RUN line, in the folder that holds the files. `%t` is a scratch file."""

    command: str
    """A pipeline of LLVM's programs by their plain names. The last one's output is checked."""
    succeeds: bool = True
    """If not, the last program must fail with an error, and not crash."""
    stdout: Sequence[str] = ()
    """FileCheck directives without the prefix, such as `: text`, `-NEXT: text` or `-NOT: text`."""
    stderr: Sequence[str] = ()


class Script(NamedTuple):
    files: Sequence[Source]
    steps: Sequence[Step]
    deviations: Sequence[str] = ()
    """The ids of those that make the steps fail on this release."""
    is_certain: bool = True
    """False if the deviations may or may not show, such as an assertion or a stray read."""


def literal(text: str) -> str:
    """A FileCheck pattern for just this text, in which lit finds no keyword."""
    return _SPECIAL.sub(lambda found: "{{" + f"[{found[0][0]}]" * len(found[0]) + "}}", text)


def command_of(invocation: Invocation) -> str:
    prints_text = invocation.program in ("llvm-link", "opt")
    return shlex.join([invocation.program, *["-S"] * prints_text, *invocation.arguments])


def files_of(invocation: Invocation) -> list[Source]:
    return list(map(Source._make, invocation.files))


def recognising(rules: Iterable[AnyRule]) -> str:
    """A FileCheck pattern, in POSIX's syntax, for the diagnostic of any of these rules."""
    pattern = "|".join(dict.fromkeys(rule.recognised_by or "." for rule in rules))
    for ours, posix in _POSIX.items():
        pattern = pattern.replace(ours, posix)
    return "{{(" + pattern + ")}}"


def refusal(invocation: Invocation, rules: Iterable[AnyRule]) -> Script:
    """For a tool that must give the error of one of these rules."""
    said = [f": {recognising(rules)}"]
    return Script(files_of(invocation), [Step(command_of(invocation), succeeds=False, stderr=said)])
