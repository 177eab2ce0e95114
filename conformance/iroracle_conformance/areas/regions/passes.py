"""How each release's opt is asked for a pass."""

from iroracle.regions.pass_rules import HOISTING, O2

_PIPELINES = {
    "jump-threading": "function(jump-threading)",
    "simplifycfg": "function(simplifycfg)",
    HOISTING: "function(simplifycfg<hoist-common-insts>)",
    "simplifycfg-sinking": "function(simplifycfg<sink-common-insts>)",
    "gvn-hoist": "function(gvn-hoist)",
    "loop-rotate": "function(loop(loop-rotate))",
    "loop-unroll": "function(loop-unroll)",
    "simple-loop-unswitch": "function(loop-mssa(simple-loop-unswitch<nontrivial>))",
    "licm": "function(loop-mssa(licm))",
    "inline": "cgscc(inline)",
    "ipsccp": "ipsccp",
    "instcombine": "function(instcombine)",
    "gvn": "function(gvn)",
    "sroa": "function(sroa)",
    "dse": "function(dse)",
    "adce": "function(adce)",
    O2: "default<O2>",
}
PASSES = tuple(_PIPELINES)
# Until then the new pass manager lacks some of the passes and their parameters.
_LEGACY_UNTIL = 12
_LEGACY = {
    HOISTING: ("-simplifycfg",),
    "simplifycfg-sinking": ("-simplifycfg", "-sink-common-insts"),
    "simple-loop-unswitch": ("-simple-loop-unswitch", "-enable-nontrivial-unswitch"),
}


def opt_options(name: str, release: int) -> tuple[str, ...]:
    if release > _LEGACY_UNTIL:
        return (f"-passes={_PIPELINES[name]}",)
    # LLVM 11 always hoists.
    hoists = ("-hoist-common-insts",) if name == HOISTING and release == _LEGACY_UNTIL else ()
    return (*_LEGACY.get(name, (f"-{name}",)), *hoists)
