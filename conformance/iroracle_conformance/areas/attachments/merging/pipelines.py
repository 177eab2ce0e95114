"""How each release's opt is asked for the passes that a case names in its `passes=`."""

import re
from functools import lru_cache

from iroracle_toolchains.toolchain import O2

_OLDEST_WITH_PTR = 14
PTR_BY_DEFAULT_SINCE = 15
_LEGACY_UNTIL = 12
_SCALARIZER_HAS_PARAMETERS_SINCE = 20
_FIXPOINT_IS_CHECKED_SINCE = 18
"""Asked for by name, instcombine then fails if a second round would do more, which is no fault."""
_LOOP_PASSES = ("licm", "loop-rotate", "simple-loop-unswitch", "loop-idiom")
_CALL_GRAPH_PASSES = ("inline", "argpromotion")
_MODULE_PASSES = ("mergefunc", "ipsccp", "globalopt", "globaldce", "attributor")
_TARGET = ("-mtriple=x86_64--", "-mattr=+avx2", "-data-layout=e-m:e-i64:64-n8:16:32:64-S128")
_SETTINGS = {
    "slp-vectorizer": (*_TARGET, "-slp-threshold=-100", "-slp-min-reg-size=64"),
    "load-store-vectorizer": _TARGET,
    "aggressive-instcombine": _TARGET,
    "vector-combine": _TARGET,
}
_CLASSES = {
    "mergefunctions": "mergefunc",
    "argumentpromotion": "argpromotion",
    "mergedloadstoremotion": "mldst-motion",
    "inliner": "inline",
    **{each.replace("-", ""): each for each in (*_LOOP_PASSES, *_SETTINGS)},
    **{each.replace("-", ""): each for each in ("early-cse", "jump-threading", "gvn-hoist")},
    **{each.replace("-", ""): each for each in ("gvn-sink", "speculative-execution")},
}
DUMPING = ("-print-changed=quiet", "-print-module-scope")


def only_pass(passes: str) -> str | None:
    """Its name without parameters, unless there are several."""
    return None if passes == "O2" or "," in passes else passes.partition("<")[0]


def oldest_for_pointers(passes: str) -> int:
    """LLVM 14 takes `ptr` as an experiment, on which some of its passes crash."""
    is_ready = not re.search("argpromotion|scalarizer", passes)
    return _OLDEST_WITH_PTR if is_ready else PTR_BY_DEFAULT_SINCE


def pass_of(dumped: str) -> str:
    """The name for `-passes` of one that a dump calls `EarlyCSEPass` or the like."""
    letters = dumped.lower().removesuffix("pass")
    return _CLASSES.get(letters, letters)


@lru_cache(maxsize=1024)
def opt_options(passes: str, release: int) -> tuple[str, ...]:
    settings = ["-opaque-pointers"] * (release == _OLDEST_WITH_PTR)
    if passes == "O2":
        return (*settings, O2[release > _LEGACY_UNTIL])
    stages = []
    for each in passes.split(","):
        name = each.partition("<")[0]
        settings += _SETTINGS.get(name, ())
        if name == "scalarizer" and release < _SCALARIZER_HAS_PARAMETERS_SINCE:
            settings.append("-scalarize-load-store")
            each = name
        if each == "instcombine" and release >= _FIXPOINT_IS_CHECKED_SINCE:
            each += "<no-verify-fixpoint>"
        stages.append(f"-{name}" if release <= _LEGACY_UNTIL else _nested(name, each))
    chosen = stages if release <= _LEGACY_UNTIL else ["-passes=" + ",".join(stages)]
    return (*dict.fromkeys(settings), *chosen)


def _nested(name: str, stage: str) -> str:
    if name in _MODULE_PASSES:
        return stage
    if name in _CALL_GRAPH_PASSES:
        return f"cgscc({stage})"
    return f"function(loop-mssa({stage}))" if name in _LOOP_PASSES else f"function({stage})"


def is_well_formed(passes: str) -> bool:
    return bool(re.fullmatch(r"(?:[-\w]+(?:<[-\w;=]+>)?(?:,(?!$)|$))+", passes))
