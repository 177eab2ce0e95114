"""Makes a module whose metadata is mostly valid, and then may damage a few of its nodes."""

from iroracle.attachments.joining import KINDS, NAMED_METADATA
from iroracle_conformance.areas.attachments.verifying.vocabulary import INSTRUCTIONS
from iroracle_fuzz.area import Pick
from iroracle_fuzz.areas.attachments.verifying.nodes import Nodes
from iroracle_fuzz.areas.attachments.verifying.scenario import (
    Holder,
    Operand,
    Sketch,
    Verified,
    replaced,
)

_ACCESSES = "load store call atomicrmw cmpxchg load-pointer store-pointer"
_PLACES = {
    "fpmath": "fdiv fdiv-vector load-float call-pure",
    "range": "load load-byte load-vector call invoke",
    "nonnull": "load-pointer",
    "align": "load-pointer",
    "dereferenceable": "load-pointer inttoptr",
    "dereferenceable_or_null": "load-pointer inttoptr",
    "invariant.group": "load store load-pointer",
    "prof": "select br br-conditional switch indirectbr call invoke callbr",
    "captures": "store-pointer",
    "callees": "call-indirect call",
    "mmra": f"{_ACCESSES} fence invoke",
}
_SUITED = {kind: _PLACES.get(kind, _ACCESSES).split() for kind in KINDS}
_FITTING = {each: [kind for kind in KINDS if each in _SUITED[kind]] for each in INSTRUCTIONS}
# The kinds with the most rules come up most.
_KINDS = (*KINDS, *["tbaa"] * 12, *["prof"] * 4, *["range"] * 3, "noalias")
_ANY_INSTRUCTION = tuple(INSTRUCTIONS)
_STRANGERS = (
    *("i64 0", "i64 1", "i64 2", "i64 4", "i64 8", "i64 -1", "i32 0", "i32 1", "i32 3", "i32 -1"),
    *("i8 4", "i1 true", "i128 18446744073709551616", "i32 undef", "i64 zeroinitializer"),
    *("float 1.0", "float 0.0", "float -1.0", "float 0x7FF8000000000000", "float undef"),
    *("double 1.0", "half 0xH3C00", "i8* null", "i32 ()* @g", "<2 x i32> zeroinitializer"),
    *('!"a"', '!""', '!"none"', '!"unknown"', '!"VP"', '!"branch_weights"', '!"expected"'),
    *("!{}", '!{!"root"}', "!DIExpression()", "null", "null"),
)


def generate(pick: Pick) -> Verified:
    if pick(range(10)) < 9:
        return Verified("verify", (_damaged(pick, _module(pick)),))
    modules = [_with_named(pick, Nodes(pick), Sketch(())) for _ in range(pick((2, 1, 3)))]
    at = pick(range(len(modules)))
    return Verified("link", replaced(tuple(modules), at, _damaged(pick, modules[at])))


def _module(pick: Pick) -> Sketch:
    nodes = Nodes(pick)
    holders = tuple(_holder(pick, nodes) for _ in range(pick((1, 1, 2, 3))))
    profiles = tuple(nodes.entry_count() for _ in range(pick((*[0] * 30, 1, 1, 1, 2))))
    sketch = Sketch(tuple(nodes.definitions), holders, (), profiles, pick((False, True)))
    sketch = sketch._replace(has_debug_info=pick(range(100)) == 99)
    return _with_named(pick, nodes, sketch) if pick(range(8)) == 7 else sketch


def _holder(pick: Pick, nodes: Nodes) -> Holder:
    first = pick(_KINDS)
    instruction = pick(_SUITED[first] if pick(range(12)) < 11 else _ANY_INSTRUCTION)
    others = [pick(_FITTING[instruction] or KINDS) for _ in range(pick((0, 0, 1, 2)))]
    kinds = (first, *others)
    return Holder(instruction, tuple((kind, nodes.of_kind(kind, instruction)) for kind in kinds))


def _with_named(pick: Pick, nodes: Nodes, sketch: Sketch) -> Sketch:
    names = [pick(NAMED_METADATA) for _ in range(pick((1, 2, 3)))]
    named = [(n, tuple(nodes.entry(n) for _ in range(pick((1, 1, 2, 3, 0))))) for n in names]
    return sketch._replace(nodes=tuple(nodes.definitions), named=tuple(named))


def _damaged(pick: Pick, sketch: Sketch) -> Sketch:
    for _ in range(pick((0, 0, 1, 1, 1, 2, 3))):
        if reached := sketch.reached():
            node = sketch.nodes[number := pick(reached)]
            operands = _changed(pick, node.operands, reached)
            distinct = node.distinct != (pick(range(12)) == 11)
            sketch = sketch.with_node(number, node._replace(operands=operands, distinct=distinct))
    return sketch


def _changed(pick: Pick, operands: tuple[Operand, ...], nodes: list[int]) -> tuple[Operand, ...]:
    new: Operand = pick(nodes) if pick(range(4)) == 3 else pick(_STRANGERS)
    if not operands:
        return (new,)
    at = pick(range(len(operands)))
    old = operands[at]
    match pick(("alike", "alike", "alike", "replace", "replace", "drop", "insert", "cut", "copy")):
        case "alike" if isinstance(old, int):
            return replaced(operands, at, pick(nodes))
        case "alike" if isinstance(old, str) and old.startswith(("i64 ", "i32 ")):
            value = pick((0, 1, 2, 3, 4, 8, 12, -1))
            return replaced(operands, at, f"{pick((old[:3], old[:3], 'i32', 'i64'))} {value}")
        case "drop":
            return replaced(operands, at)
        case "insert":
            return replaced(operands, at, old, new)
        case "cut":
            return operands[:at]
        case "copy":
            return replaced(operands, at, pick(operands))
    return replaced(operands, at, new)
