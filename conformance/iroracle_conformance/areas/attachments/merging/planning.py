"""What is done to a case, and which of the claims that a pass leaves its release is known for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from iroracle import InputError
from iroracle.attachments.merging.law import Overclaim
from iroracle.attachments.merging.points import aborting
from iroracle.catalogue import DEVIATIONS
from iroracle.dialect import Dialect
from iroracle.prediction import Prediction
from iroracle.rule import AnyDeviation, Command, Crashes
from iroracle.run import Run
from iroracle_conformance.areas.attachments.merging import pipelines
from iroracle_conformance.case import Case
from iroracle_grammar.settings import settings
from iroracle_toolchains.toolchain import Invocation

COMMAND: Command = "apply"
PROGRAM = "checksum"
"""A case that defines this function is also executed."""
_ENTRY = re.compile(
    r"\n[ \t]*+define\s++(?!internal|private|linkonce|available_externally)[^@\n]*@([-\w$.]+)\("
)


class Question(NamedTuple):
    passes: str
    entries: list[str]
    """The functions that are traced."""
    invocation: Invocation
    is_own: bool

    @classmethod
    def of(cls, case: Case, release: int) -> Question:
        name, text = case.inputs[0]
        passes = settings(text).get("passes", "")
        if not pipelines.is_well_formed(passes):
            cause = "it needs a comment such as `; iroracle: passes=sroa,gvn` near its top"
            raise InputError(name, None, cause)
        if not (entries := _ENTRY.findall(text)):
            raise InputError(name, None, "it must define an external function with a plain name")
        invocation = Invocation("opt", case.inputs, pipelines.opt_options(passes, release))
        return cls(passes, [PROGRAM] if PROGRAM in entries else entries, invocation, case.is_own)

    @property
    def is_program(self) -> bool:
        return self.entries == [PROGRAM]


class Found(NamedTuple):
    function: str
    overclaim: Overclaim


class Seen(NamedTuple):
    """The part of an observation that the prediction follows."""

    found: Sequence[Found] = ()
    unproven: str | None = None
    """Why it proves nothing."""
    last_words: str = ""
    """Of a tool that crashed."""


NOTHING = Seen()


class Allowed(NamedTuple):
    """A pass may leave whatever the law allows, so the prediction follows what it did."""

    question: Question
    seen: Seen
    faults: Sequence[tuple[Found, str]]
    """The overclaims that no deviation explains, each with the rule's words."""
    due: AnyDeviation | None
    """The deviation whose reproducer this is, unless it has been seen."""

    def again(self, dialect: Dialect) -> Prediction[Allowed]:
        return predict(self.question, dialect, self.seen)

    def effect(self, prediction: Prediction[Allowed]) -> tuple[int, bool]:
        return len(self.faults), self.due is None


@cache
def _by_reproducer() -> dict[str, AnyDeviation]:
    ours = (each for each in DEVIATIONS.values() if each.reproducer.command == COMMAND)
    return {each.reproducer.inputs[0]: each for each in ours}


def predict(question: Question, dialect: Dialect, seen: Seen = NOTHING) -> Prediction[Allowed]:
    run, text = Run(dialect), question.invocation.files[0][1]
    faults = [
        (each, said.message) for each in seen.found if (said := each.overclaim.complaint(run))
    ]
    if seen.last_words:
        with suppress(Crashes):
            run.ask(aborting, question.passes, text, seen.last_words)
    due = _by_reproducer().get(text)
    if due and due.applies_to(dialect) and due not in run.deviations:
        run.deviations.add(due)
    else:
        due = None
    return Prediction(run, "crash" if run.fault else "ok", Allowed(question, seen, faults, due))
