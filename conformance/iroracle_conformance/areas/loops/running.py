"""How each release's opt is asked for the passes of a case, and how a nest is executed."""

import math
import re

from iroracle.loops.setting import O2, ONLY_WHEN_FORCED
from iroracle_grammar.floats import in_old_form

FILE = "nest.ll"
_PASSES = {
    "interchange": "loop(loop-interchange)",
    ONLY_WHEN_FORCED: "loop(loop-interchange)",
    "licm-versioning": "loop(loop-versioning-licm)",
    "distribute": "loop-distribute",
    "vectorize": "loop-vectorize",
    "unroll-and-jam": "loop-unroll-and-jam",
    "unroll": "loop-unroll",
}
# LLVM 11 has interchange and versioning only in the legacy pass manager.
_LEGACY_UNTIL = 11
_DEFAULT_ALIAS_ANALYSIS_SINCE = 13
_CACHE_LINE_SINCE = 15
_SETTINGS = (
    "-pass-remarks=loop-(unroll|vectorize|distribute|interchange|versioning)",
    "-allow-unroll-and-jam",
    "-enable-interleaved-mem-accesses",
)


def opt_options(passes: tuple[str, ...], release: int, *, warns: bool = True) -> tuple[str, ...]:
    """The pipeline comes last. Without `warns`, it lacks the pass that warns of leftovers."""
    settings = [*_SETTINGS]
    if release >= _CACHE_LINE_SINCE:
        settings.append("-cache-line-size=64")
    if ONLY_WHEN_FORCED in passes:
        settings.append("-loop-interchange-only-when-forced")
    if passes == (O2,):
        # SLP would make one vector operation of the copies of a loop's body.
        return (*settings, "-vectorize-slp=false", "-O2")
    steps = ["loop-simplify", "lcssa"]
    for position, name in enumerate(passes):
        # As in the default pipeline, blocks that an earlier pass left are merged first.
        steps += ["simplifycfg"] * (name == "vectorize" and "unroll" in passes[:position])
        steps.append(_PASSES[name])
    steps += ["transform-warning"] * warns
    if release <= _LEGACY_UNTIL:
        return (*settings, *("-" + re.sub(r"loop\((.*)\)", r"\1", each) for each in steps))
    if release < _DEFAULT_ALIAS_ANALYSIS_SINCE:
        settings.append("-aa-pipeline=default")
    return (*settings, f"-passes=function({','.join(steps)})")


_PIPELINES = {
    "loop-rotate": "loop(loop-rotate)",
    "loop-simplifycfg": "loop(loop-simplifycfg)",
    "indvars": "loop(indvars)",
    "loop-flatten": "loop(loop-flatten)",
    "licm": "loop-mssa(licm)",
    "simple-loop-unswitch": "loop-mssa(simple-loop-unswitch<nontrivial>)",
    "codegenprepare": "require<profile-summary>,function(codegenprepare)",
}
NEW_PASSES = {
    "loop-flatten": 12,
    "simplifycfg<no-keep-loops>": 13,
    "simplifycfg<switch-range-to-icmp>": 14,
}
"""The first release whose opt can be asked for each."""
_LAST_WITH_LEGACY_PASSES = 12
_LAST_WITH_LOWERSWITCH = 18
_LAST_WITH_LEGACY_CODEGENPREPARE = 17
_BOTH_PASS_MANAGERS = (13, 14)


def ordinary_options(name: str, release: int) -> tuple[str, ...]:
    """For one of the passes that no hint asks for."""
    is_old_name = name == "lower-switch" and release <= _LAST_WITH_LOWERSWITCH
    spelt = "lowerswitch" if is_old_name else name
    target = ("-mtriple=x86_64",) * (name == "codegenprepare")
    if target and release <= _LAST_WITH_LEGACY_CODEGENPREPARE:
        return (*target, *("-enable-new-pm=0",) * (release in _BOTH_PASS_MANAGERS), f"-{name}")
    if release <= _LAST_WITH_LEGACY_PASSES:
        return (*("-enable-nontrivial-unswitch",) * ("unswitch" in name), f"-{spelt}")
    return (*target, f"-passes={_PIPELINES.get(name, spelt)}")


_ENTRY = re.compile(r"^define (?:\w+ )*void @f\(i64[^,)]*\)", re.MULTILINE)
_ARRAY = re.compile(r"^(@\w+) = (?:\w+ )*global ((?:\[\d+ x )+i32\]+) zeroinit", re.MULTILINE)
# What says nothing of the result, or ties the code to one processor.
_BESIDE_THE_CODE = re.compile(
    r'^(?:;|!|target |source_filename).*\n|, ![\w.]+ !\d+|"target-\w+"="[^"]*"| +;.*'
    r"|, target_mem\d*: none",
    re.MULTILINE,
)
# The spare JIT is LLVM 22, which reads neither these floats nor every later kind of `memory`.
_NEW_FLOAT = re.compile(r"\b(float|double) (f0x[0-9A-F]+)")
_BOUNDS = (1, 2, 7, 37, 300)
_DRIVER = """
define i64 @iroracle.mix(i32* %array, i64 %size, i64 %seed) {
entry:
  br label %each
each:
  %k = phi i64 [0, %entry], [%next, %each]
  %hash = phi i64 [%seed, %entry], [%mixed, %each]
  %at = getelementptr i32, i32* %array, i64 %k
  %value = load i32, i32* %at
  %wide = zext i32 %value to i64
  %scaled = mul i64 %hash, 6364136223846793005
  %mixed = add i64 %scaled, %wide
  %high = lshr i64 %mixed, 32
  %fresh = trunc i64 %high to i32
  store i32 %fresh, i32* %at
  %next = add i64 %k, 1
  %more = icmp ne i64 %next, %size
  br i1 %more, label %each, label %done
done:
  ret i64 %mixed
}
"""


def driver(text: str) -> str | None:
    """IR that fills the module's arrays, calls `@f` with several bounds and gives their hash."""
    arrays = _ARRAY.findall(text)
    if not arrays or not _ENTRY.search(text):
        return None
    lines, turn = ["define i64 @checksum() {", "  %hash.0 = add i64 1, 0"], 0
    # Hashing refills the arrays, so that a later call cannot mend what an earlier one got wrong.
    for bound in (None, *_BOUNDS):
        lines += [f"  call void @f(i64 {bound})"] if bound else []
        for name, type_ in arrays:
            size = math.prod(map(int, re.findall(r"(\d+) x", type_)))
            operands = f"i32* bitcast ({type_}* {name} to i32*), i64 {size}, i64 %hash.{turn}"
            turn += 1
            lines.append(f"  %hash.{turn} = call i64 @iroracle.mix({operands})")
    return "\n".join([*lines, f"  ret i64 %hash.{turn}", "}", _DRIVER])


def execution(text: str, its_driver: str) -> str:
    """Without the metadata, so that two modules with the same code need one run."""
    code = _NEW_FLOAT.sub(lambda f: f"{f[1]} {in_old_form(f[1], f[2])}", text)
    return _BESIDE_THE_CODE.sub("", code) + its_driver
