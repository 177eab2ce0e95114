"""Where linking flags through lld or clang differs from llvm-link. docs/toolchains.md lists it."""

from iroracle.flags import debug_info
from iroracle.flags.model import FLAG_LIST, Flag, FlagModule, Target
from iroracle.flags.prediction import FlagFacts
from iroracle.prediction import Prediction
from iroracle_grammar.values import Int
from iroracle_toolchains.routes.driven import Driven
from iroracle_toolchains.routes.lld import Lld
from iroracle_toolchains.toolchain import Invocation, Route

_LLD_UPGRADES_SINCE = 15
_LLD_MARKS_UNTIL = 16
_LLD_VERIFIES_SINCE = 19
_LLD_READS_KEYS_SINCE = 20
_LLD_READS_TARGET_ABI_SINCE = 24
_MARK = (1, "LTOPostLink", Int(32, 1))


def obstacle(route: Route, expected: Prediction[FlagFacts]) -> str | None:
    """Why the route cannot decide the case."""
    run = expected.run
    if isinstance(route, Driven) and debug_info.KEY in str(run.fault):
        return f"{route.name} may abort on any invalid module, so an abort on load tells nothing"
    if not isinstance(route, Lld):
        return None
    is_for_verifier = expected.facts.module is not None and expected.ending != "ok"
    if is_for_verifier and run.release < _LLD_VERIFIES_SINCE:
        return f"before {_LLD_VERIFIES_SINCE}, lld writes the linked module without verifying it"
    is_upgraded = any(rule.id.startswith("flags.upgrade.") for rule in run.rules)
    if is_upgraded and run.release < _LLD_UPGRADES_SINCE:
        return f"before {_LLD_UPGRADES_SINCE}, lld links flags without upgrading them"
    written = (flag for each in expected.facts.inputs for flag in each.flags or ())
    if any(_is_misread_by_lld(flag, run.release) for flag in written):
        return "lld looks flags up before it verifies them, and may crash on this one"
    return None


def _is_misread_by_lld(flag: Flag, release: int) -> bool:
    """It takes each key for a string, and from LLVM 24 the value of `target-abi` too."""
    if release >= _LLD_READS_TARGET_ABI_SINCE:
        return flag.key is None or (flag.key == "target-abi" and not isinstance(flag.value, str))
    return release >= _LLD_READS_KEYS_SINCE and flag.node.operands[1:2] in ((), (None,))


def without_its_own(
    route: Route, invocation: Invocation, result: FlagModule, release: int
) -> FlagModule:
    """The result, less what the route puts in every module."""
    if not route.keeps_layout:
        result = result._replace(data_layout=Target())
    flags = result.flags or ()
    is_marked = bool(flags) and (flags[-1].behavior, flags[-1].key, flags[-1].value) == _MARK
    if is_marked and isinstance(route, Lld) and release <= _LLD_MARKS_UNTIL:
        had_list = any(FLAG_LIST in text for _, text in invocation.files)
        return result._replace(flags=flags[:-1] if had_list else flags[:-1] or None)
    return result
