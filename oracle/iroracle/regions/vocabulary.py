"""The names of the markers, and what the names of directives and qualifiers mean."""

import re
from typing import Literal

from iroracle.regions import PROPOSAL
from iroracle.rule import Rules

THREAD = "https://lists.llvm.org/pipermail/llvm-dev/2017-February/109750.html"
"""The month's index. The thread is "[RFC] IR-level Region Annotations"."""
proposed = Rules(source=THREAD, proposal=PROPOSAL)
enforced = Rules(proposal=PROPOSAL)
"""For the rules that every real verifier of those releases has, on which the token form relies."""

Role = Literal["entry", "exit", "directive", "qual", "opnd", "opndlist", "unknown"]
MARKER_PREFIXES = ("llvm.directive.", "llvm.experimental.dir")
TOKEN_ROLES = ("entry", "exit")
QUALIFIER_ROLES = ("qual", "opnd", "opndlist")
_ROLES: tuple[tuple[Role, re.Pattern[str]], ...] = (
    ("entry", re.compile(r"llvm\.directive\.(scope|region)\.entry")),
    ("exit", re.compile(r"llvm\.directive\.(scope|region)\.exit")),
    ("directive", re.compile(r"llvm\.experimental\.directive")),
    ("qual", re.compile(r"llvm\.experimental\.dir\.qual")),
    # It is overloaded on its operand's type.
    ("opnd", re.compile(r"llvm\.experimental\.dir\.qual\.opnd(\..+)?")),
    # The proposal's third example spells it `opnslist`.
    ("opndlist", re.compile(r"llvm\.experimental\.dir\.qual\.opn[ds]list(\..+)?")),
    ("unknown", re.compile(r"llvm\.(directive\.(scope|region)|experimental\.dir(ective)?)\..*")),
)

NON_POD = "QUAL.OPND.NONPOD"
NON_POD_TAG = ":NONPOD"
"""How a bundle says it, since bundles hold no metadata before LLVM 20."""
LIST_END = "DIR.QUAL.LIST.END"
"""Some front ends close each directive's qualifiers with this directive."""
GUARDS = ("convergent", "noduplicate")
LLVM_TAGS = frozenset(
    {"deopt", "funclet", "gc-transition", "gc-live", "cfguardtarget", "preallocated", "ptrauth"}
    | {"kcfi", "clang.arc.attachedcall", "convergencectrl", "deactivation-symbol"}
)
"""Bundles that mean something to LLVM, and so are neither directives nor clauses."""


def role_of(function: str) -> Role | None:
    """`function` is a name without its `@`. None unless it is a marker."""
    if not function.startswith(MARKER_PREFIXES):
        return None
    return next((role for role, pattern in _ROLES if pattern.fullmatch(function)), None)


def is_qualifier(name: str) -> bool:
    return name.startswith("QUAL.")


def is_end(name: str) -> bool:
    return "END" in _words(name)


def stem(name: str) -> tuple[str, ...]:
    """The same for `DIR.OMP.TEAMS` and `DIR.OMP.END.TEAMS`, or `parallel` and `end parallel`."""
    return tuple(word for word in _words(name) if word != "END")


def _words(name: str) -> list[str]:
    return ["END" if word == "end" else word for word in re.split(r"[._ ]", name)]
