"""Sites: functions that make one pass merge or move instructions, with slots for attachments.

In a body, `A` and `B` stand for two instructions alike, which give `%a` and `%b` of type `T`. A
line that mentions a result is left out for an instruction that has none. `$A` and `$B` are slots.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from iroracle.attachments.merging.model import ALIASING, Relation
from iroracle_conformance.areas.attachments.merging.vocabulary import RETURNS, TYPES, VALUES, module

CONTROL = "control"
OF_POINTERS = ("nonnull", "align", "dereferenceable", "dereferenceable_or_null", "captures")
_SCOPED = ("tbaa", "alias.scope", "noalias")
_OF_MEMORY = (*_SCOPED, "noalias.addrspace", "mmra")
_OF_WORDS = ("range", "noundef", "invariant.load", "invariant.group", *_OF_MEMORY)


class Operation(NamedTuple):
    text: str
    kinds: tuple[str, ...]


def _copy(to: str, source: str, size: int = 8) -> str:
    return f"call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {source}, i64 {size}, i1 false)"


OPERATIONS = {
    "load": Operation("load T, ptr %p, align 8", (*_OF_WORDS, *OF_POINTERS[:-1])),
    "word": Operation("load T, ptr %p, align 8", _OF_WORDS),
    "store": Operation("store T %v, ptr %p, align 8", (*_OF_MEMORY, "invariant.group", "captures")),
    "put": Operation("store T %v, ptr %p, align 8", (*_OF_MEMORY, "invariant.group")),
    "rmw": Operation("atomicrmw xchg ptr %p, T %v seq_cst", _OF_MEMORY),
    "copy": Operation(_copy("%p", "%q"), ALIASING),
    "fdiv": Operation("fdiv T %v, %w", ("fpmath",)),
    "pure": Operation("call T @pure.T(T %v)", ("range", "fpmath")),
    "read": Operation("call T @read.T(ptr %p)", ("range", "fpmath", *_SCOPED)),
    "call": Operation("call T @any.T(ptr %p)", ("range", "fpmath", *_SCOPED, "mmra")),
    "indirect": Operation(f"call T %fp(T %v) readnone {RETURNS}", ("range", "callees")),
}


class Site(NamedTuple):
    name: str
    passes: str
    relation: Relation
    operation: str
    body: str
    callee: str = ""

    @property
    def slots(self) -> int:
        return 1 + bool(re.search(r"\bB\b", f"{self.body} {self.callee}"))


def _diamond(first: str, second: str, then: str = "") -> str:
    joined = then or "%r = phi T [%a, %t], [%b, %f]; use %r"
    return f"br %c t f; t: {first}; br j; f: {second}; br j; j: {joined}"


def _triangle(inside: str, then: str) -> str:
    return f"br %c t j; t: {inside}; br j; j: {then}"


def _loop(inside: str) -> str:
    return f"br h; h: %k = call i1 @more(); br %k t x; t: {inside}; br h; x: left"


def _next(pointer: str, offset: int = 4) -> str:
    return f"%{pointer}{offset} = getelementptr inbounds i8, ptr %{pointer}, i64 {offset}"


def _both(text: str, at: str) -> str:
    """Two neighbours, which the pass must find next to each other."""
    return "; ".join([_next("p"), _next("q"), text, at])


_REDUNDANT = "A; %z = freeze T %a; br %c t j; t: B; use %b; br j; j: use %z"
_ADJACENT = "A; B; use %a; use %b"
_PARTLY_REDUNDANT = _diamond("A; use %a", "left", "B; use %b")
_HOISTABLE = _diamond("A; left", "B; right")
_SINKABLE = _diamond("left; A", "right; B")
_SINKABLE_WITH_USE = _diamond("left; A; store T %a, ptr %q", "right; B; store T %b, ptr %q", "left")
_CONDITIONAL = _triangle("A", "%r = phi T [%a, %t], [%w, %e]; use %r")
_ON_TWO_EXITS = (
    "br %c t m; t: store T %v, ptr %p; br j; m: br %d j x;"
    " x: B; left; use %b; ret void; j: A; use %a"
)
_TESTED = "%k = icmp eq T %b, zeroinitializer; br %k y z; y: right; br z; z: use %b"
_SLOT = "%m = alloca T, align 8; store T %v, ptr %m, align 8"
_THROUGH = "%a = load T, ptr %s, align 8$A; use %a"
_PHI = "%s = phi ptr [%p, %t], [%m, %e]"
_TWO_LOADS = "%a = load T, ptr %p, align 16$A; %b = load T, ptr %p4, align 4$B"
_COPIED = "store T %a, ptr %q, align 16; store T %b, ptr %q4, align 4"
_STORED = "store T %a, ptr %q, align 16$A; store T %b, ptr %q4, align 4$B"
_PLAIN_LOADS = _TWO_LOADS.replace("$A", "").replace("$B", "")
_BUFFER = "%m = alloca [4 x i32], align 16"
_CSE = "load fdiv pure read indirect"
_ALL = f"{_CSE} store rmw copy call"
_HOISTING, _SINKING = "simplifycfg<hoist-common-insts>", "simplifycfg<sink-common-insts>"

_TABLE: list[tuple[str, str, Relation, str, str]] = [
    *((each, each, "dominates", _CSE, _REDUNDANT) for each in ("early-cse", "gvn", "newgvn")),
    ("gvn-adjacent", "gvn", "dominates", "load", _ADJACENT),
    ("gvn-pre", "gvn", "either-path", "load fdiv pure", _PARTLY_REDUNDANT),
    ("gvn-pre-hoist", "gvn", "either-path", "load", _ON_TWO_EXITS),
    ("gvn-coerce", "gvn", "dominates", "word", "A; use %a; %b = load i16, ptr %p; use i16 %b"),
    ("gvn-hoist", "gvn-hoist", "either-path", "load fdiv pure indirect store", _HOISTABLE),
    ("gvn-sink", "gvn-sink", "either-path", f"{_CSE} store copy call", _SINKABLE_WITH_USE),
    ("hoist", _HOISTING, "either-path", _ALL, _HOISTABLE),
    ("sink", _SINKING, "either-path", _ALL, _SINKABLE),
    ("speculate", "simplifycfg", "speculated", "load fdiv pure", _CONDITIONAL),
    (
        *("speculate-store", "simplifycfg", "either-path", "store"),
        "store T %w, ptr %p, align 8$B; " + _triangle("A", "left"),
    ),
    (
        *("conditional-stores", "simplifycfg", "either-path", "store"),
        _triangle("A", "br %d y x; y: store T %w, ptr %p, align 8$B; br x; x: left"),
    ),
    (
        *("fold-branch", "simplifycfg<bonus-inst-threshold=4>", "speculated", "load"),
        "br %c t x; t: A; %k = icmp eq T %a, %v; br %k y x; y: left; ret void; x: right",
    ),
    ("speculative-execution", "speculative-execution", "speculated", "fdiv pure", _CONDITIONAL),
    ("instcombine", "instcombine", "dominates", "load", _ADJACENT),
    (
        *("instcombine-phi", "instcombine", "either-path", "load"),
        _diamond("left; A", "right; %b = load T, ptr %q, align 8$B"),
    ),
    (
        *("instcombine-phi", "instcombine", "either-path", "fdiv"),
        _diamond("left; A", "right; %b = fdiv T %u, %w$B"),
    ),
    (
        *("instcombine-select", "instcombine", "either-path", "fdiv"),
        "A; %b = fdiv T %u, %w$B; %r = select i1 %c, T %a, T %b; use %r",
    ),
    (
        *("instcombine-select", "instcombine", "speculated", "load"),
        f"%s = select i1 %c, ptr %p, ptr %q; {_THROUGH}",
    ),
    ("instcombine-sink", "instcombine", "either-path", "store", _SINKABLE),
    (
        *("instcombine-retype", "instcombine", "moved", "word"),
        "A; %r = bitcast T %a to <2 x i16>; use <2 x i16> %r",
    ),
    (
        *("instcombine-retype", "instcombine", "moved", "put"),
        "%r = bitcast <2 x i16> %pair to T; store T %r, ptr %p, align 8$A",
    ),
    ("instcombine-expand", "instcombine", "moved", "copy", f"{_copy('%p', '%q', 4)}$A"),
    (
        *("jump-threading", "jump-threading", "either-path", "load"),
        _diamond("A; use %a", "left", f"B; {_TESTED}"),
    ),
    ("mldst-motion", "mldst-motion", "either-path", "store", _SINKABLE),
    (
        *("dse", "dse", "dominates", "put"),
        "store T 0, ptr %p, align 8$A; store i16 7, ptr %p, align 8$B",
    ),
    ("licm-hoist", "licm", "speculated", "load fdiv pure", _loop("A; use %a")),
    (
        *("licm-promote", "licm", "moved", "load"),
        "br h; h: A; use %a; store T %v, ptr %p, align 8; %k = call i1 @more(); br %k h x; x: left",
    ),
    (
        *("licm-promote", "licm", "either-path", "store"),
        "br h; h: A; br %c t l; t: store T %w, ptr %p, align 8$B; br l;"
        " l: %k = call i1 @more(); br %k h x; x: left",
    ),
    (
        *("licm-promote-conditional", "licm", "speculated", "store"),
        f"%m = alloca T, align 8; {_loop('store T %w, ptr %m, align 8$A')};"
        " call void @escape(ptr %m)",
    ),
    (
        "sroa-select",
        "sroa",
        "speculated",
        "load",
        f"{_SLOT}; %s = select i1 %c, ptr %p, ptr %m; {_THROUGH}",
    ),
    ("sroa-phi", "sroa", "moved", "load", f"{_SLOT}; {_triangle('left', _PHI)}; {_THROUGH}"),
    (
        *("sroa-phi-two", "sroa", "dominates", "load"),
        f"{_SLOT}; {_triangle('left', _PHI)}; %a = load T, ptr %s, align 8$A;"
        " %b = load T, ptr %s, align 8$B; use %a; use %b",
    ),
    (
        *("sroa-split", "sroa", "moved", "copy"),
        f"%m = alloca i64; {_copy('%m', '%q')}$A; {_copy('%p', '%m')}$B",
    ),
    (
        *("memcpyopt-aggregate", "memcpyopt", "widened", "put"),
        "%a = load [4 x i32], ptr %q$A; store [4 x i32] %a, ptr %p$B",
    ),
    (
        *("memcpyopt-forward", "memcpyopt", "widened", "copy"),
        f"{_BUFFER}; {_copy('%m', '%q')}$A; {_copy('%p', '%m')}$B; call void @escape(ptr %m)",
    ),
    (
        *("memcpyopt-call-slot", "memcpyopt", "widened", "copy"),
        f"{_BUFFER}; %n = alloca [4 x i32], align 16; call void @fill(ptr %m)$A;"
        f" {_copy('%n', '%m', 16)}$B; call void @escape(ptr %n)",
    ),
    (
        *("memcpyopt-stack-move", "memcpyopt", "moved", "put"),
        f"{_BUFFER}; %n = alloca [4 x i32], align 16; store T %v, ptr %m$A;"
        f" {_copy('%n', '%m', 16)}; %b = load T, ptr %n$B; use %b",
    ),
    (
        *("memcpyopt-memset", "memcpyopt", "widened", "put"),
        f"{_next('p')}; {_next('p', 8)}; store T 0, ptr %p$A; store T 0, ptr %p4$B;"
        " call void @llvm.memset.p0.i64(ptr %p8, i8 0, i64 24, i1 false)",
    ),
    *(
        (name, passes, "widened", operation, _both(*parts))
        for name, passes in (("slp", "slp-vectorizer"), ("lsv", "load-store-vectorizer"))
        for operation, parts in (("word", (_TWO_LOADS, _COPIED)), ("put", (_PLAIN_LOADS, _STORED)))
    ),
    (
        *("slp", "slp-vectorizer", "widened", "fdiv"),
        _both(
            f"{_PLAIN_LOADS}; %x = fdiv T %a, 3.0$A; %y = fdiv T %b, 5.0$B",
            _COPIED.replace("%a", "%x").replace("%b", "%y"),
        ),
    ),
    (
        *("aggressive-instcombine", "aggressive-instcombine", "widened", "word"),
        f"{_next('p')}; {_TWO_LOADS}; %x = zext T %a to i64; %y = zext T %b to i64;"
        " %s = shl i64 %y, 32; %r = or i64 %x, %s; use i64 %r",
    ),
    (
        *("aggressive-instcombine", "aggressive-instcombine", "widened", "put"),
        f"{_next('q')}; %a = trunc i64 %long to T; %s = lshr i64 %long, 32;"
        f" %b = trunc i64 %s to T; {_STORED}",
    ),
    (
        *("vector-combine-widen", "vector-combine", "speculated", "word"),
        "%a = load T, ptr %p, align 16$A; %r = insertelement <4 x i32> poison, T %a, i32 0;"
        " use <4 x i32> %r",
    ),
    (
        *("vector-combine-narrow", "vector-combine", "moved", "word"),
        "%a = load <4 x i32>, ptr %p, align 16$A; %r = extractelement <4 x i32> %a, i32 2; use %r",
    ),
    (
        *("vector-combine-narrow", "vector-combine", "moved", "put"),
        "%a = load <4 x i32>, ptr %p, align 16$B; %r = insertelement <4 x i32> %a, T %v, i32 2;"
        " store <4 x i32> %r, ptr %p, align 16$A",
    ),
    (
        *("vector-combine-shuffle", "vector-combine", "widened", "fdiv"),
        "%x = load <2 x float>, ptr %p; %y = load <2 x float>, ptr %q;"
        " %a = fdiv <2 x float> %x, %y$A; %b = fdiv <2 x float> %y, %y$B; %r = shufflevector"
        " <2 x float> %a, <2 x float> %b, <4 x i32> <i32 0, i32 1, i32 2, i32 3>;"
        " use <4 x float> %r",
    ),
    (
        *("scalarizer", "scalarizer<load-store>", "moved", "word"),
        "%a = load <2 x i32>, ptr %p, align 8$A; use <2 x i32> %a",
    ),
    ("O2-redundant", "O2", "dominates", "load", _REDUNDANT),
    ("O2-common", "O2", "either-path", "load", _HOISTABLE),
    ("O2-conditional", "O2", "speculated", "load", _CONDITIONAL),
]
_WITH_CALLEE: list[tuple[str, str, Relation, str, str, str]] = [
    ("inline", "inline", "inlined", "load store call", "callee$B", "A; use %a"),
    ("argpromotion", "argpromotion", "dominates", "load", "callee", _REDUNDANT),
    ("argpromotion-conditional", "argpromotion", "speculated", "load", "callee", _CONDITIONAL),
]


def sites() -> Iterator[Site]:
    """Those of one pipeline are neighbours, so that they share a process."""
    rows = [*((*each, "") for each in _TABLE), *_WITH_CALLEE]
    rows.append(("mergefunc", "mergefunc", "either-path", _ALL, "A; use %a", "B; use %b"))
    for name, passes, relation, operations, body, callee in sorted(rows, key=lambda row: row[1]):
        for operation in operations.split():
            yield Site(name, passes, relation, operation, body, callee)


def functions(site: Site, name: str, kind: str, first: str, second: str) -> str:
    """`first` and `second` are the attachments, each with its comma."""
    type_ = "ptr" if kind in OF_POINTERS else "float" if kind == "fpmath" else "i32"
    operation = OPERATIONS[site.operation].text
    pointer = "ptr noalias align 16 dereferenceable(64)"
    parameters = f"{pointer} %p, {pointer} %q, i1 %c, i1 %d, T %u, T %v, T %w, ptr %fp"
    parameters += ", i64 %long, <2 x i16> %pair"

    def defined(head: str, body: str) -> str:
        lines = "\n".join(_lines(body, operation))
        return (
            f"define {head}({parameters}) nounwind nofree nosync {{\ne:\n{lines}\n  ret void\n}}\n"
        )

    if site.passes == "mergefunc":
        # A constant of its own keeps the pair from being merged with any other.
        mark = f"; use i64 {int.from_bytes(name.encode()) % ((1 << 61) - 1)}"
        text = defined(f"void @{name}", site.body + mark)
        text += defined(f"void @{name}.twin", site.callee + mark)
    else:
        # The inliner makes scopes of its own for a callee's noalias arguments.
        parameters = parameters.replace(" noalias", "") if site.callee else parameters
        body = site.body.replace("callee", f"call void @{name}.callee({parameters})")
        text = defined(f"void @{name}", body)
        text += defined(f"internal void @{name}.callee", site.callee) if site.callee else ""
    return re.sub(r"\bT\b", type_, text).replace("$A", first).replace("$B", second)


def _lines(body: str, operation: str) -> Iterator[str]:
    has_result = not operation.startswith(("store", "call void"))
    for line in body.split("; "):
        if label := re.match(r"(\w+): ", line):
            yield label[0].strip()
            line = line[label.end() :]
        match line.split():
            case ["A" | "B"]:
                yield f"  {f'%{line.lower()} = ' * has_result}{operation}${line}"
            case ["left" | "right"]:
                yield f"  call void @{line}()"
            case ["br", target]:
                yield f"  br label %{target}"
            case ["br", condition, taken, other]:
                yield f"  br i1 {condition}, label %{taken}, label %{other}"
            case _ if (
                not has_result
                and re.search(r"\b[AB]\b(?<!\$.)", body)
                and re.search(r"%[abr]\b", line)
            ):
                continue
            case ["use", *type_, value]:
                spelt = " ".join(type_) or "T"
                yield f"  call void @use.{TYPES.get(spelt, spelt)}({spelt} {value})"
            case _:
                yield f"  {line}"


def control(passes: str) -> str:
    """A function with a claim of each kind, in which no pass finds anything to merge."""

    def claims(*kinds: str) -> str:
        return "".join(f", !{each} {VALUES[each].weak}" for each in kinds)

    return module(
        passes,
        f"""\
define void @{CONTROL}(ptr %p, ptr %q, ptr %r, ptr %s, ptr %fp, float %x, float %y) {{
  %a = load i32, ptr %p{claims(*_OF_WORDS)}
  %b = call i32 %fp(i32 %a){claims("callees")}
  call void @use.i32(i32 %b)
  %c = load ptr, ptr %q{claims(*OF_POINTERS[:-1])}
  store ptr %c, ptr %r{claims("captures")}
  {_copy("%s", "%c", 64)}{claims("tbaa.struct")}
  %d = fdiv float %x, %y{claims("fpmath")}
  call void @use.float(float %d)
  ret void
}}
""",
        is_alone=True,
    )
