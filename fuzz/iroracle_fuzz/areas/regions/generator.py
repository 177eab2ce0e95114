"""Generates programs whose regions are sound, and calls whose bundles are anything."""

from iroracle.regions.examples import FLAG, FORMS, OPERANDS, Step
from iroracle.regions.pass_rules import HOISTING, O2
from iroracle.regions.vocabulary import LLVM_TAGS
from iroracle_conformance.areas.regions.passes import PASSES
from iroracle_conformance.areas.regions.planning import CONVERT, STRIP
from iroracle_fuzz.area import Pick
from iroracle_fuzz.areas.regions.scenario import LINK, Bundled, Program, Scenario

_LEAVES = (*["work"] * 12, *["rest"] * 6, "die", "assert")
_KINDS = ("leaf", "leaf", "region", "region", "region", "if", "if", "if", "loop", "while", "call")
# The passes that move control flow about get more turns than those that only change values.
_ACTIONS = (*PASSES, *["jump-threading", HOISTING] * 5, "simplifycfg", O2, O2)
_GUARDS = ("", "", "", "", "", "convergent", "noduplicate", "convergent noduplicate")


_CALLS = (
    *("", "call void @rest()", "call void @rest() convergent", "call void @die()"),
    *("call void %p()", "call i8* @pointer()"),
)
_VALUES = ("i32 1", "i32 %n", "i64 %wide", "i32 %late", "token none", "token %t", 'metadata !"m"')
_RUNTIME = ("retain", "claim", "unsafeClaim")
# For each tag, operands that it takes or nearly takes.
_APT = {
    "ptrauth": (("i32 1", "i64 %wide"), ("i32 1", "i32 1")),
    "kcfi": (("i32 1",),),
    "convergencectrl": (("token %anchor",),),
    "clang.arc.attachedcall": (
        ("i8* ()* @pointer",),
        *((f"i8* (i8*)* @objc_{each}AutoreleasedReturnValue",) for each in _RUNTIME),
    ),
}
_TAGS = ("QUAL.X", "QUAL.X", *sorted(LLVM_TAGS), *_APT)


def generate(pick: Pick) -> Scenario:
    return pick((*[_program] * 5, _bundled))(pick)


def _bundled(pick: Pick) -> Scenario:
    first = pick(_TAGS)
    tags = (first, *pick(((), (), (), (first,), (pick(_TAGS),))))
    return Bundled(pick(_CALLS), tuple((tag, _bundle_operands(pick, tag)) for tag in tags))


def _bundle_operands(pick: Pick, tag: str) -> tuple[str, ...]:
    wild = tuple(pick(_VALUES) for _ in range(pick((1, 1, 0, 2))))
    return pick((wild, *_APT.get(tag, ()) * 2))


def _program(pick: Pick) -> Scenario:
    action = pick((*_ACTIONS, LINK, LINK, CONVERT, STRIP))
    form = "intrinsic" if action == CONVERT else pick(FORMS)
    steps = _with_region(pick, 3)
    linked = _with_region(pick, 2) if action == LINK else ()
    return Program(action, form, pick(_GUARDS), steps, linked)


def _with_region(pick: Pick, depth: int) -> tuple[Step, ...]:
    steps = _steps(pick, depth - pick((0, 1, 1)), (1, 1, 2, 3))
    if not any(map(_has_region, steps)) or pick((0, 0, 1)):
        steps = (Step("region", 0, steps),)
    if pick((0, 1, 1)):
        # A test of what an earlier branch decided, as error handling has.
        steps += (Step("if", FLAG, _steps(pick, 1, (1,)), _steps(pick, 0)),)
    return steps


def _has_region(step: Step) -> bool:
    return step.kind == "region" or any(map(_has_region, (*step.body, *step.other)))


def _steps(pick: Pick, depth: int, lengths: tuple[int, ...] = (0, 1, 1, 1, 2)) -> tuple[Step, ...]:
    return tuple(_step(pick, depth) for _ in range(pick(lengths)))


def _step(pick: Pick, depth: int) -> Step:
    kind = pick(_KINDS) if depth else "leaf"
    if kind == "leaf":
        leaf = pick(_LEAVES)
        return Step(leaf, pick((1, 2, 3, 0)) if leaf == "work" else 0)
    body = _steps(pick, depth - 1)
    if kind == "region":
        clauses = tuple(_operands(pick) for _ in range(pick((0, 0, 1, 2))))
        return Step(kind, pick((0, 0, 0, 1, 2)), body, clauses=clauses)
    if kind == "if":
        other = _steps(pick, depth - 1)
        if pick((0, 0, 1)):
            # Front ends put the same directive on both sides, as for an `if` clause.
            body, other = (Step("region", 0, body),), (Step("region", 0, other),)
        return Step(kind, pick((0, 0, FLAG, FLAG, 1, 2)), body, other)
    return Step(kind, pick((2, 3, 0, 0)) if kind != "call" else 0, body)


def _operands(pick: Pick) -> tuple[str, ...]:
    return tuple(pick(OPERANDS) for _ in range(pick((1, 1, 0, 2, 3))))
