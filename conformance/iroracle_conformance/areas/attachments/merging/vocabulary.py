"""The claims, helpers and nodes from which cases are written, and how cases share a module."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple


class Values(NamedTuple):
    """Some nodes for one kind. A kind that is only there or not has just `weak`."""

    weak: str
    strong: str = ""
    """It implies `weak`."""
    other: str = ""
    """It neither implies `strong` nor follows from it."""


def fields(first: int, second: int) -> str:
    return f"!{{i64 0, i64 4, !{first}, i64 4, i64 4, !{second}}}"


# tbaa: `narrow` and `other` are under `wide`, which is under `any`. Each is followed by its tag.
ANY, WIDE, NARROW, OTHER, FIELD, CONSTANT = 2, 4, 6, 8, 10, 11
SCOPES, FOREIGN_SCOPES = (22, 23, 24), (25, 26, 27)
"""Two of each are in one domain, and the last is in another."""
NODES = {
    0: '!{!"root"}',
    1: '!{!"any", !0, i64 0}',
    ANY: "!{!1, !1, i64 0}",
    3: '!{!"wide", !1, i64 0}',
    WIDE: "!{!3, !3, i64 0}",
    5: '!{!"narrow", !3, i64 0}',
    NARROW: "!{!5, !5, i64 0}",
    7: '!{!"other", !3, i64 0}',
    OTHER: "!{!7, !7, i64 0}",
    9: '!{!"pair", !5, i64 0, !7, i64 4}',
    FIELD: "!{!9, !5, i64 0}",
    CONSTANT: "!{!5, !5, i64 0, i64 1}",
    20: 'distinct !{!20, !"D"}',
    21: 'distinct !{!21, !"E"}',
    **{
        number: f'distinct !{{!{number}, !{20 + at // 2}, !"{name}"}}'
        for scopes, names in ((SCOPES, "abc"), (FOREIGN_SCOPES, "xyz"))
        for at, (number, name) in enumerate(zip(scopes, names, strict=True))
    },
}
VALUES = {
    "range": Values("!{i32 0, i32 100}", "!{i32 0, i32 10}", "!{i32 20, i32 30}"),
    "nonnull": Values("!{}"),
    "align": Values("!{i64 4}", "!{i64 16}"),
    "noundef": Values("!{}"),
    "dereferenceable": Values("!{i64 4}", "!{i64 16}"),
    "dereferenceable_or_null": Values("!{i64 4}", "!{i64 16}"),
    "invariant.load": Values("!{}"),
    "invariant.group": Values("!{}"),
    "tbaa": Values(f"!{WIDE}", f"!{NARROW}", f"!{OTHER}"),
    "tbaa.struct": Values(fields(WIDE, WIDE), fields(NARROW, WIDE), fields(OTHER, NARROW)),
    "alias.scope": Values("!{!22, !23}", "!{!22, !24}", "!{!23}"),
    "noalias": Values("!{!25}", "!{!25, !26}", "!{!27}"),
    "noalias.addrspace": Values("!{i32 5, i32 6}", "!{i32 3, i32 6}", "!{i32 7, i32 8}"),
    "fpmath": Values("!{float 1.0}", "!{float 2.5}"),
    "callees": Values("!{ptr @one, ptr @two}", "!{ptr @one}", "!{ptr @two}"),
    "mmra": Values(
        '!{!{!"p", !"a"}, !{!"p", !"b"}}', '!{!{!"p", !"a"}, !{!"q", !"a"}}', '!{!"p", !"b"}'
    ),
    "captures": Values('!{!"address", !"read_provenance"}', '!{!"address"}', '!{!"provenance"}'),
}
TYPES = {"i16": "i16", "i32": "i32", "i64": "i64", "ptr": "ptr", "float": "float"}
TYPES |= {"<2 x i16>": "v2i16", "<2 x i32>": "v2i32", "<4 x i32>": "v4i32", "<4 x float>": "v4f32"}
"""Each with its suffix in the names of helpers."""
RETURNS = "nounwind willreturn nofree nosync"
_ASIDE = f"inaccessiblememonly {RETURNS}"
_HELPERS = {
    **{
        f"{name}.{suffix}": f"void @{name}.{suffix}({each}) {_ASIDE}"
        for name in ("use", "drop")
        for each, suffix in TYPES.items()
    },
    **{
        f"{name}.{each}": f"{each} @{name}.{each}({argument or each}) {attributes}"
        for each in ("i32", "float")
        for name, argument, attributes in (
            ("pure", "", f"readnone speculatable {RETURNS}"),
            ("read", "ptr", f"readonly argmemonly {RETURNS}"),
            ("any", "ptr", RETURNS),
        )
    },
    **{name: f"void @{name}() {_ASIDE}" for name in ("left", "right")},
    **{name: f"i32 @{name}(i32)" for name in ("one", "two")},
    "more": f"i1 @more() {_ASIDE}",
    "fill": f"void @fill(ptr nocapture) writeonly argmemonly {RETURNS}",
    "escape": "void @escape(ptr)",
    "llvm.memcpy.p0.p0.i64": "void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",
    "llvm.memset.p0.i64": "void @llvm.memset.p0.i64(ptr, i8, i64, i1)",
}
_GROUPS = {"#0": "nounwind nofree nosync", "#1": f"readnone {RETURNS}", "#2": "noinline"}
"""For a function that is defined, for a call that only computes, and for a program's function."""
_MENTION = re.compile(r"[@!#](?:\d+|(?<=@)[\w.]+)")
_SHARED = "\n; shared\n"


def module(passes: str, functions: str, *, is_alone: bool = False) -> str:
    """The functions, with the helpers and nodes that they use and do not define.

    Unless it `is_alone`, their names must differ from those in any other case.
    """
    mentioned = frozenset(_MENTION.findall(functions)) & _KNOWN
    if is_alone:
        mentioned -= frozenset(re.findall(r"^define [^@]*(@[\w.]+)", functions, re.MULTILINE))
        return f"; iroracle: passes={passes}\n{functions}{_definitions(mentioned)}"
    return f"; iroracle: passes={passes} batch\n{functions}{_SHARED}{_definitions(mentioned)}"


_KNOWN = frozenset([*(f"@{each}" for each in _HELPERS), *(f"!{each}" for each in NODES), *_GROUPS])


@lru_cache(maxsize=4096)
def _definitions(mentioned: frozenset[str]) -> str:
    numbers = [int(each[1:]) for each in mentioned if each[0] == "!"]
    for number in numbers:
        numbers += (
            n for used in re.findall(r"!\d+", NODES[number]) if (n := int(used[1:])) not in numbers
        )
    declared = (f"declare {each}\n" for name, each in _HELPERS.items() if f"@{name}" in mentioned)
    groups = (f"attributes {n} = {{ {each} }}\n" for n, each in _GROUPS.items() if n in mentioned)
    return "".join(
        [*declared, *groups, *(f"!{each} = {NODES[each]}\n" for each in sorted(set(numbers)))]
    )


def joined(texts: Iterable[str]) -> str:
    """One module with the functions of them all. A case may come twice."""
    parts = [each.partition(_SHARED) for each in dict.fromkeys(texts)]
    shared = {line: None for tail in {e[2]: None for e in parts} for line in tail.splitlines(True)}
    return "".join([*(each[0] for each in parts), _SHARED, *shared])
