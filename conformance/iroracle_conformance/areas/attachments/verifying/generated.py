"""The generated cases: each kind in and out of its place, odd nodes, and links of each name."""

from collections.abc import Iterator

from iroracle.attachments.examples import INT
from iroracle_conformance.areas.attachments.verifying.vocabulary import (
    VALID,
    VALID_ENTRIES,
    Use,
    lists,
    module,
)
from iroracle_conformance.case import Case, generated

_PLACES = {
    "fpmath": "fdiv-vector load-float call-pure fcmp store-float",
    "range": "call invoke load-vector load-byte atomicrmw",
    "noalias.addrspace": "store atomicrmw cmpxchg call invoke",
    "invariant.group": "store call",
    "nonnull": "load load-pointers call-pointer store-pointer",
    "dereferenceable": "inttoptr load call-pointer",
    "dereferenceable_or_null": "inttoptr alloca",
    "tbaa": "store call va-arg atomicrmw cmpxchg invoke fence",
    "align": "load inttoptr",
    "prof": "br br-conditional switch indirectbr indirectbr-nowhere call invoke callbr ret",
    "mmra": "fence cmpxchg call call-pure invoke va-arg",
    "captures": "store load-pointer",
}
_NEW_INT = '!{!{!"root"}, i64 4, !"int"}'
_NEW_PAIR = f'!{{!{{!"root"}}, i64 8, !"pair", {_NEW_INT}, i64 0, i64 4, {_NEW_INT}, i64 4, i64 4}}'
_PAIR = f'!{{!"pair", {INT}, i64 0, {INT}, i64 4}}'
_NODES = {
    "range": {
        "wrapped": "i32 5, i32 -5",
        "three": "i32 -9, i32 -7, i32 0, i32 2, i32 7, i32 -10",
        "last-touches-first": "i32 -9, i32 -7, i32 0, i32 2, i32 7, i32 -9",
        "last-overlaps-first": "i32 -9, i32 -7, i32 0, i32 2, i32 7, i32 -8",
        "full": "i32 -1, i32 -1",
        "undef": "i32 undef, i32 1",
    },
    "align": {f"2-to-{power}": f"i64 {1 << power}" for power in (29, 30, 32, 33)},
    "fpmath": {
        "zero": "float 0.0",
        "subnormal": "float 0x36A0000000000000",
        "infinite": "float 0x7FF0000000000000",
        "double": "double 2.5",
        "undef": "float undef",
    },
    "tbaa": {
        "second-field": f"{_PAIR}, {INT}, i64 4",
        "struct-access": f"{_PAIR}, {_PAIR}, i64 0",
        "immutable": f"{INT}, {INT}, i64 0, i64 1",
        "new-field": f"{_NEW_PAIR}, {_NEW_INT}, i64 4, i64 4",
        "new-struct-access": f"{_NEW_PAIR}, {_NEW_PAIR}, i64 0, i64 8",
        "new-inside-field": f"{_NEW_PAIR}, {_NEW_INT}, i64 5, i64 4",
        "new-without-size": f"{_NEW_INT}, {_NEW_INT}, i64 0",
        "root": '!"root"',
    },
    "prof": {
        "expected": '!"branch_weights", !"expected", i32 1, i32 9',
        "unknown": '!"unknown"',
        "unknown-with-source": '!"unknown", !"pass"',
        "vtable-values": '!"VP", i32 2, i64 9, i64 1, i64 9',
    },
    "mmra": {"list": '!{!"a", !"b"}, !{!"a", !"c"}'},
}
_ODD = {"empty": "", "string": '!"text"', "two-integers": "i32 1, i32 1"}


def _verifying(id: str, instruction: str, kind: str, node: str) -> Case:
    text = module([Use(instruction, ((kind, "!0"),))], f"!0 = {node}\n")
    return generated(f"attachments/{id}", "verify", [text])


def cases() -> Iterator[Case]:
    for kind, (home, node) in VALID.items():
        for instruction in (home, "add", *_PLACES.get(kind, "").split()):
            yield _verifying(f"placed/{kind}/{instruction}", instruction, kind, node)
        for name, operands in (_ODD | _NODES.get(kind, {})).items():
            yield _verifying(f"node/{kind}/{name}", home, kind, f"!{{{operands}}}")
    for name, entry in VALID_ENTRIES.items():
        links = {
            "twice": ([entry], [entry]),
            "repeated": ([entry, entry],),
            "distinct": ([f"distinct {entry}"], [f"distinct {entry}"]),
            "no-entries": ([], []),
            "first-has-none": ([], [entry]),
            "empty-entry": ([entry], ["!{}"]),
        }
        for title, inputs in links.items():
            texts = [lists([(name, each)]) for each in inputs]
            yield generated(f"attachments/link/{name}/{title}", "link", texts)
