"""How much a deviation matters: its kind, who can meet it, and what upstream knows of it."""

from typing import Literal, TypedDict

Kind = Literal[
    "wrong-code",
    "wrong-result",
    "crash",
    "crash-on-invalid",
    "missed-check",
    "documentation",
    "by-design",
]
KINDS: dict[Kind, str] = {
    "wrong-code": "A valid program computes something else after it is compiled.",
    "wrong-result": "On valid input, a tool gives other IR or another diagnostic than it should.",
    "crash": "A tool crashes or hangs on valid input.",
    "crash-on-invalid": "A tool crashes on invalid input, where it should give an error.",
    "missed-check": "A tool accepts invalid input.",
    "documentation": "What the tool does is reasonable, but the documents say something else.",
    "by-design": "Upstream means it to be so, or it is a hazard: harm that no document forbids.",
}
"""The worst first."""
SERIOUS: tuple[Kind, ...] = ("wrong-code", "wrong-result", "crash")
"""Whoever adds one of these searches LLVM's tracker for it."""


class Context(TypedDict, total=False):
    front_end: str
    """What makes such input from ordinary source. Without it, no front end is known to."""
    upstream: str
    """The address of the issue or the fix."""
    symptom_of: str
    """The id of a deviation with the same cause. Lists and counts show the two as that one."""


class Triage(Context):
    kind: Kind
