"""Target extension types, `elementtype`, and the recovery of pointee types.

The checks are imported late, so that a module without any of these does not pay for them.
"""

import re
from collections.abc import Sequence

from iroracle.dialect import Dialect
from iroracle.result import Findings
from iroracle_grammar.module import Module

PROPOSAL = "element-types"
# Each starts with its keyword, which makes the search quick.
TARGET_TYPE = re.compile(r"target(?<![-\w$.@%!]target)\s*\(")
OPAQUE_TYPE = re.compile(r"opaque(?<![-\w$.@%!]opaque)\s*\(")
_ABOUT_CALLS = ("asm", "@llvm.preserve.", "@llvm.aarch64.", "@llvm.arm.", "gc.statepoint")


def has_target_types(module: Module) -> bool:
    return any(each.search(module.index.masked) for each in (TARGET_TYPE, OPAQUE_TYPE))


def concerns(module: Module, dialect: Dialect) -> bool:
    """Whether the module's signatures may matter to this area."""
    is_proposed = PROPOSAL in dialect.proposals
    return is_proposed or "elementtype" in module.index.masked or has_target_types(module)


def check(module: Module, dialect: Dialect) -> Findings | None:
    """This area's part of `verify`."""
    if not concerns(module, dialect) and not any(w in module.index.masked for w in _ABOUT_CALLS):
        return None
    from iroracle.types.prediction import findings, predict

    return findings(predict("verify", [module], dialect))


def matters_to_link(module: Module, dialect: Dialect) -> bool:
    """Its structs may stand in for those of a module that has target types."""
    return bool(module.index.entities("type")) or concerns(module, dialect)


def check_link(modules: Sequence[Module], dialect: Dialect) -> Findings | None:
    """This area's part of `link`."""
    if not any(concerns(each, dialect) for each in modules):
        return None
    from iroracle.types.prediction import findings, predict

    return findings(predict("link", modules, dialect))
