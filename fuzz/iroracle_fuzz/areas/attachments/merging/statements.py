"""The code of a generated function, and its text with a slot for each instruction's attachments.

The text is as LLVM prints it, so a function that a pass leaves alone need not be traced.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from iroracle_conformance.areas.attachments.merging.vocabulary import TYPES

Kind = Literal[
    "load", "store", "rmw", "copy", "fill", "pure", "read", "any", "indirect", "fdiv",
    "pair", "select", "aside", "if", "exit", "loop", "inlined",
]  # fmt: skip
Use = Literal["use", "keep", "test", "drop"]
"""A result is given to a helper, kept for later statements, branched on, or frozen and ignored."""
ARGUMENTS, SLOTS, CONDITIONS = ("p", "q", "r"), ("m", "n"), ("c", "d", "e")
READ_ONLY = "r"
OBJECT_BYTES = 16
LIMIT = 1 << 21
"""Every value is below it. A `range` that says otherwise changes what `use` sees."""
_ZEROS = {"float": "0.000000e+00", "ptr": "null", "<2 x i32>": "zeroinitializer"}


class Address(NamedTuple):
    base: str
    offset: int = 0
    other: str = ""
    """With this second base, the condition `c` chooses between them."""
    by_phi: bool = False


class Statement(NamedTuple):
    kind: Kind
    slot: int
    type: str = "i32"
    at: Address = Address("p")
    source: Address = Address("q")
    value: str = "v"
    """`v`, `w`, `0`, or `kept`; for a branch, its condition; for a copy, its size."""
    use: Use = "use"
    body: tuple[Statement, ...] = ()
    otherwise: tuple[Statement, ...] = ()


Body = tuple[Statement, ...]


def walk(body: Body) -> Iterator[Statement]:
    for each in body:
        yield each
        yield from walk((*each.body, *each.otherwise))


def _parameters(*, is_restricted: bool) -> list[str]:
    pointer = f"ptr{' noalias' * is_restricted} align 16 dereferenceable({OBJECT_BYTES})"
    listed = [*(f"{pointer} %{each}" for each in ARGUMENTS), *(f"i1 %{c}" for c in CONDITIONS)]
    return [*listed, "i32 %v", "i32 %w", "float %x", "float %y", "ptr %fp"]


def _starts_as_copy(body: Body, slot: str) -> bool:
    """The first thing that is done with the slot is to overwrite it, on every path."""
    first = next(each for each in walk(body) if slot in (*each.at[::2], *each.source[::2]))
    is_whole = (first.kind, first.at, first.value) == ("copy", Address(slot), str(OBJECT_BYTES))
    return is_whole and first in body


@lru_cache(maxsize=256)
def template(body: Body, is_restricted: bool, is_program: bool) -> tuple[str, int]:
    """For `format`, with `name`, and the attachments of so many slots."""
    writer = _Writer(is_program)
    used = {base for each in walk(body) for at in (each.at, each.source) for base in at[::2]}
    slots = [each for each in SLOTS if each in used]
    for each in slots:
        writer.emit(f"%{each} = alloca [{OBJECT_BYTES // 4} x i32], align 16")
    for each in (slot for slot in slots if not _starts_as_copy(body, slot)):
        writer.emit(f"store i{OBJECT_BYTES * 8} 0, ptr %{each}, align 16")
    inner = [*_parameters(is_restricted=False), *(f"ptr %{each}" for each in slots)]
    writer.inner = ", ".join([*inner, *["ptr %state"] * is_program])
    code, given = writer.code(body), _parameters(is_restricted=is_restricted)
    if is_program:
        head = f"i32 @{{name}}({', '.join(given)}, ptr noalias %state) #2"
    else:
        named = set(re.findall(r"%\w+", code))
        head = f"i32 @{{name}}({', '.join(each for each in given if each.split()[-1] in named)})"
    count = 1 + max((each.slot for each in walk(body)), default=0)
    return "".join([f"define {head} {code}", *writer.callees]), count


class _Writer:
    def __init__(self, is_program: bool) -> None:
        self._is_program = is_program
        # An address differs from run to run, so a program's result must not depend on one.
        self._address = "null" if is_program else "%fp"
        self._lines: list[str] = []
        self._count = 0
        self._block = "entry"
        self._kept = {"i32": "%w", "float": "%y", "ptr": self._address}
        self.inner = ""
        """The parameters of a callee."""
        self.callees: list[str] = []

    def code(self, body: Body) -> str:
        self._statements(body)
        self.emit(f"ret i32 {self._kept['i32']}")
        return f"#0 {{{{\nentry:\n{''.join(self._lines)}}}}}\n"

    def emit(self, line: str) -> None:
        self._lines.append(f"  {line}\n")

    def _helper(self, name: str, *arguments: str) -> str:
        """In a program, helpers keep what they have seen in `state`."""
        return f"@{name}({', '.join([*['ptr %state'] * self._is_program, *arguments])})"

    def _use(self, type_: str, value: str, helper: str = "use") -> None:
        self.emit(f"call void {self._helper(f'{helper}.{TYPES[type_]}', f'{type_} {value}')}")

    def _name(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def _define(self, text: str) -> str:
        self.emit(f"{(name := self._name('%v'))} = {text}")
        return name

    def _start(self, label: str) -> None:
        self._lines.append(f"\n{label}:\n")
        self._block = label

    def _statements(self, body: Body, join: str = "") -> None:
        """With `join` it ends by going there, straight from its last branch if that is an exit."""
        for at, each in enumerate(body, 1):
            if each.kind == "exit":
                self._exit(each, join if at == len(body) else "")
            else:
                self._statement(each, f"{{{each.slot}}}")
        if join and not (body and body[-1].kind == "exit"):
            self.emit(f"br label %{join}")

    def _statement(self, it: Statement, slot: str) -> None:
        type_ = it.type
        match it.kind:
            case "load":
                self._consume(it, self._define(f"load {type_}, {self._pointer(it.at)}{slot}"))
            case "store":
                self.emit(f"store {type_} {self._value(it)}, {self._pointer(it.at)}{slot}")
            case "rmw":
                pointer = self._pointer(it.at).partition(",")[0]
                text = f"atomicrmw xchg {pointer}, i32 {self._value(it)} monotonic, align 4{slot}"
                self._consume(it, self._define(text))
            case "copy":
                to, source = (self._pointer(each).partition(",")[0] for each in (it.at, it.source))
                sized = f"{to}, {source}, i64 {it.value}, i1 false"
                self.emit(f"call void @llvm.memcpy.p0.p0.i64({sized}){slot}")
            case "fill":
                sized = f"{self._pointer(it.at).partition(',')[0]}, i8 0, i64 {it.value}, i1 false"
                self.emit(f"call void @llvm.memset.p0.i64({sized}){slot}")
            case "pure":
                call = f"call {type_} @pure.{type_}({type_} {self._value(it)}){slot}"
                self._consume(it, self._define(call))
            case "read" | "any":
                pointer = self._pointer(it.at).partition(",")[0]
                self._consume(it, self._define(f"call {type_} @{it.kind}.{type_}({pointer}){slot}"))
            case "indirect":
                call = f"call i32 %fp(i32 {self._value(it)}) #1{slot}"
                self._consume(it, self._define(call))
            case "fdiv":
                self._consume(it, self._define(f"fdiv float {self._value(it)}, %y{slot}"))
            case "select":
                chosen = (
                    f"{type_} {self._kept[type_]}, {type_} {self._value(it._replace(value='v'))}"
                )
                self._consume(it, self._define(f"select i1 %{it.value}, {chosen}"))
            case "pair":
                self._pair(it)
            case "aside":
                self.emit(f"call void {self._helper('left' if it.slot % 2 else 'right')}")
            case "if":
                self._branch(f"%{it.value}", it.body, it.otherwise)
            case "loop":
                self._loop(it)
            case "inlined":
                self._inlined(it, slot)

    def _value(self, it: Statement) -> str:
        if it.value == "kept" and it.type in self._kept:
            return self._kept[it.type]
        given = {
            "i32": f"%{it.value}",
            "float": "%x" if it.value == "v" else "%y",
            "ptr": self._address,
        }
        is_given = it.value in ("v", "w") and it.type in given
        return given[it.type] if is_given else _ZEROS.get(it.type, "0")

    def _pointer(self, at: Address) -> str:
        pointer = f"%{at.base}"
        if at.other and at.by_phi:
            before, taken, join = self._block, self._name("t"), self._name("j")
            self.emit(f"br i1 %c, label %{taken}, label %{join}")
            self._start(taken)
            self.emit(f"br label %{join}")
            self._start(join)
            pointer = self._define(f"phi ptr [ {pointer}, %{taken} ], [ %{at.other}, %{before} ]")
        elif at.other:
            pointer = self._define(f"select i1 %c, ptr {pointer}, ptr %{at.other}")
        if at.offset:
            pointer = self._define(f"getelementptr inbounds i8, ptr {pointer}, i64 {at.offset}")
        return f"ptr {pointer}, align {at.offset & -at.offset or 16}"

    def _consume(self, it: Statement, value: str) -> None:
        type_, use = it.type, it.use
        if use == "keep" and type_ in self._kept:
            self._kept[type_] = value
        elif use == "drop":
            self._use(type_, self._define(f"freeze {type_} {value}"), "drop")
        elif use == "test" and type_ == "i32":
            # If the pass that makes a claim also folds the test by it, this use still shows why.
            if self._is_program:
                self._use(type_, value)
            test = self._define(f"icmp eq i32 {value}, 0")
            self._branch(test, (Statement("aside", it.slot),), ())
        else:
            self._use(type_, value)
            if self._is_program and type_ == "i32":
                test = self._define(f"icmp ult i32 {value}, {LIMIT}")
                self._use("i32", self._define(f"zext i1 {test} to i32"))

    def _pair(self, it: Statement) -> None:
        """Two loads that are put together, as code that reads bytes does."""
        loaded = [self._define(f"load i32, {self._pointer(e.at)}{{{e.slot}}}") for e in it.body]
        low, high = (self._define(f"zext i32 {each} to i64") for each in loaded)
        whole = self._define(f"or i64 {low}, {self._define(f'shl i64 {high}, 32')}")
        self._use("i64", whole)

    def _branch(self, condition: str, *arms: Body) -> None:
        join, kept, start = self._name("j"), self._kept, self._block
        labels = [self._name("b") if arm else join for arm in arms]
        self.emit(f"br i1 {condition}, label %{labels[0]}, label %{labels[1]}")
        ends = []
        for label, arm in zip(labels, arms, strict=True):
            self._kept, self._block = dict(kept), start
            if arm:
                self._start(label)
                self._statements(arm, join)
            ends.append((self._block, self._kept))
        self._start(join)
        self._join(ends)

    def _join(self, ends: Sequence[tuple[str, dict[str, str]]]) -> None:
        self._kept = dict(ends[0][1])
        for type_ in self._kept:
            if len({kept[type_] for _, kept in ends}) > 1:
                incoming = ", ".join(f"[ {kept[type_]}, %{block} ]" for block, kept in ends)
                self._kept[type_] = self._define(f"phi {type_} {incoming}")

    def _exit(self, it: Statement, join: str) -> None:
        leaving, staying = self._name("x"), join or self._name("b")
        self.emit(f"br i1 %{it.value}, label %{leaving}, label %{staying}")
        kept, block = dict(self._kept), self._block
        self._start(leaving)
        self._statements(it.body)
        self.emit(f"ret i32 {self._kept['i32']}")
        self._kept, self._block = kept, block
        if not join:
            self._start(staying)

    def _loop(self, it: Statement) -> None:
        """`otherwise` runs before each test, and `body` after each that says to go on."""
        head, inside, after = self._name("h"), self._name("b"), self._name("a")
        self.emit(f"br label %{head}")
        self._start(head)
        self._statements(it.otherwise)
        more, kept = self._define(f"call i1 {self._helper('more')}"), dict(self._kept)
        self.emit(f"br i1 {more}, label %{inside if it.body else head}, label %{after}")
        if it.body:
            self._start(inside)
            self._statements(it.body, head)
        self._kept = kept
        self._start(after)

    def _inlined(self, it: Statement, slot: str) -> None:
        name, callee = f"{{name}}.{it.slot}", _Writer(self._is_program)
        callee.inner = self.inner
        self.callees += [
            f"define internal i32 @{name}({self.inner}) {callee.code(it.body)}",
            *callee.callees,
        ]
        self._consume(it, self._define(f"call i32 @{name}({self.inner}){slot}"))
