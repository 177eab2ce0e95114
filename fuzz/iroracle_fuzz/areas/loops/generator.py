"""Nests with hints and followups: mostly sensible, and now and then contradictory or malformed."""

from iroracle.loops.setting import ONLY_WHEN_FORCED
from iroracle.loops.vocabulary import ATTRIBUTES
from iroracle_fuzz.area import Pick
from iroracle_fuzz.areas.loops.scenario import Hint, Hints, Level, Scenario

_SOMETIMES = (False, False, True)
_RARELY = (False,) * 9 + (True,)
# By depth. A nest that is unrolled fully must still compile and run in a moment.
_TRIPS = {1: (None, None, None, None, 8, 3, 37, 256), 2: (None, None, None, 8, 3, 20)}
_COUNTS = (4, 2, 3, 8, 1, 5)
_DEEPEST_FOLLOWUP = 2
_ROLES = {
    name: [each for each in ATTRIBUTES if each.startswith(name.replace("-", "_") + ".followup")]
    for name in ("interchange", "distribute", "vectorize", "unroll-and-jam", "unroll")
}
# The depth, the body, and the pipelines that have something to do with it.
_SHAPES: tuple[tuple[int, str, tuple[str, ...]], ...] = (
    (1, "plain", ("unroll", "vectorize", "vectorize,unroll", "distribute,vectorize,unroll")),
    (1, "plain", ("unroll", "vectorize,unroll", "unroll,vectorize")),
    (1, "split", ("distribute", "distribute,vectorize", "distribute,vectorize,unroll")),
    (1, "aliased", ("distribute", "distribute,unroll", "distribute,vectorize,unroll")),
    (1, "invariant", ("licm-versioning", "vectorize", "licm-versioning,unroll")),
    (2, "plain", ("unroll-and-jam", "unroll-and-jam,unroll", "vectorize,unroll-and-jam,unroll")),
    (2, "plain", ("unroll-and-jam", "unroll", "vectorize,unroll")),
    (3, "plain", ("unroll", "vectorize")),
    (2, "columns", ("interchange", ONLY_WHEN_FORCED)),
    (3, "columns", ("interchange", ONLY_WHEN_FORCED)),
    (4, "rows", ("interchange", ONLY_WHEN_FORCED)),
)
_HARMLESS = (
    Hint("!own"),
    Hint("disable_nonforced"),
    Hint("mustprogress"),
    Hint("unroll.runtime.disable"),
    Hint("isvectorized", (1,)),
    Hint("isvectorized"),
    Hint("isdistributed", (1,)),
    Hint("licm_versioning.disable"),
)
_ODD = (
    Hint("unroll_count", (4,)),
    Hint("unroll.followup", (Hint("!next"),)),
    Hint("unroll.disable", (False,)),
    Hint("unroll.count", (f"i64 {(1 << 32) + 2}",)),
    Hint("unroll.count", (0,)),
    Hint("unroll.count", (4, 2)),
    Hint("unroll.count"),
    Hint("vectorize.width", (3,)),
    Hint("vectorize.width", (0,)),
    Hint("vectorize.width", ("null",)),
    Hint("vectorize.enable"),
    Hint("vectorize.disable"),
    Hint("distribute.disable", (True,)),
    Hint("interleave.count", (32,)),
    Hint("estimated_trip_count", ("i64 8",)),
    Hint("!", ("i32 1",)),
    Hint("!", ('!"llvm.loop.unroll.disable"',)),
    Hint("!", ("null",)),
)


def generate(pick: Pick) -> Scenario:
    depth, body, pipelines = pick(_SHAPES)
    passes = tuple(pick(pipelines).split(","))
    names = ["interchange" if each == ONLY_WHEN_FORCED else each for each in passes]
    is_perfect = names == ["interchange"]
    levels = []
    for level in range(depth):
        is_innermost = level == depth - 1
        fitting = [n for n in names if n in ("unroll", "interchange") or _fits(n, is_innermost)]
        # Three levels of a run-time bound would take too long to execute.
        trips = None if is_perfect else pick((5, 2) if depth - level > 2 else _TRIPS[min(depth, 2)])
        levels.append(Level(_hints(pick, fitting or names, names, 0), trips))
    return Scenario(passes, body, tuple(levels))


def _fits(transformation: str, is_innermost: bool) -> bool:
    return is_innermost != (transformation == "unroll-and-jam")


def _hints(pick: Pick, fitting: list[str], passes: list[str], depth: int) -> Hints:
    hints: list[Hint] = []
    for _ in range(pick((1, 1, 1, 0, 2))):
        name = pick(list(_ROLES) if pick(_RARELY) else fitting)
        hints += _request(pick, name)
        for role in _ROLES.get(name, ()) if depth < _DEEPEST_FOLLOWUP else ():
            if pick(_SOMETIMES):
                later = _hints(pick, passes, passes, depth + 1) if pick(_SOMETIMES) else ()
                mark = (Hint(f"!{role.rpartition('followup_')[2]}"),) * pick((1, 1, 1, 0))
                hints.append(Hint(role, (*mark, *later)))
    for _ in range(pick((0, 1, 1, 2))):
        extra = pick(_ODD if pick(_RARELY) else _HARMLESS[: pick((2, 3, len(_HARMLESS)))])
        hints.insert(pick(range(len(hints) + 1)), extra)
    return tuple(hints)


def _request(pick: Pick, name: str) -> list[Hint]:
    if name in ("unroll", "unroll-and-jam"):
        prefix = name.replace("-", "_")
        kind = pick(("count", "count", "count", "disable", "enable", "full"))
        return [Hint(f"{prefix}.{kind}", (pick(_COUNTS),) * (kind == "count"))]
    if name == "licm-versioning":
        return [Hint("licm_versioning.disable")] * pick((0, 1))
    enable = Hint(f"{name}.enable", (pick((True, True, True, False)),))
    if name != "vectorize":
        return [enable]
    usual = (
        enable,
        Hint("vectorize.width", (pick((4, 2, 8, 1)),)),
        Hint("interleave.count", (pick((1, 2, 4)),)),
    )
    folded = [Hint("vectorize.predicate.enable", (pick((True, False)),))] * pick(_RARELY)
    return [*(each for each in usual if not pick(_RARELY)), *folded]
