"""The generated cases: each known name in each use, and links of each kind."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from iroracle.dialect import since
from iroracle.rule import Command
from iroracle.types import examples
from iroracle.types.examples import EVENT, SCALABLE, UNKNOWN, function
from iroracle.types.properties import FIRST_RELEASE
from iroracle_conformance.areas.types import vocabulary
from iroracle_conformance.areas.types.vocabulary import LINKED, STORAGE, TYPES, fill
from iroracle_conformance.case import Case, generated

_QUEUE = 'target("spirv.Queue")'
_AGGREGATES = {"struct": "{ i8, %s }", "array": "[2 x %s]", "nested": "{ [2 x %s] }"}
_PARAMETERS = {
    "types": '"a", void, label, ptr, target("b")',
    "largest": '"a", 4294967295',
    "too-large": '"a", 4294967296',
    "negative": '"a", -1',
    "out-of-order": '"a", 1, i8',
    "no-name": '""',
    "svcount": '"aarch64.svcount", 1',
    "tuple": '"riscv.vector.tuple"',
    "barrier": '"amdgcn.named.barrier", i8, 1',
    "stride": '"amdgpu.stridemark", 1, 2',
    "image": '"spirv.Image"',
}
_NEEDING = {
    "preserve.array.access.index.p0i32.p0i32": ("i32*", "i32* null, i32 0, i32 0"),
    "aarch64.ldxr.p0i32": ("i64", "i32* null"),
    "arm.strex.p0i32": ("i32", "i32 0, i32* null"),
}
_OF_S = 'target("acme.buffer", %S, 1)'
_S, _T = "%S = type { i32 }\n", "%T = type { i32 }\n"
# The structs and the type of a first module, and of a second.
_LINKS = {
    "same-type": ("", EVENT, "", EVENT),
    "other-integer": ("", 'target("a", 1)', "", 'target("a", 2)'),
    "new-struct": ("", EVENT, _S, _OF_S),
    "same-struct": (_S, _OF_S, _S, _OF_S),
    "equal-struct": (_T, "%T", _S, _OF_S),
    "other-struct": ("%S = type { i64 }\n", "%S", _S, _OF_S),
    "unused-struct": (_S, EVENT, _S, _OF_S),
    "opaque-struct": (_S, "%S", "%S = type opaque\n", _OF_S),
    "literal-struct": ("", 'target("a", { i32 })', "", 'target("a", { i32 })'),
    "nested-struct": (_S, "%S", _S, 'target("a", [2 x %S])'),
    "equal-in-one": ("", EVENT, _T + _S, f"{{ %T, {_OF_S} }}"),
    "held-alike": (*(f"{_S}%H = type {{ {_OF_S} }}\n", "%H") * 2,),
    "loses-name": (
        *(f"%S = type {{ {EVENT} }}\n", "%S"),
        *(f"%S = type {{ {_QUEUE} }}\n", _OF_S),
    ),
    "held-same": (*(f"%H = type {{ {EVENT} }}\n", "%H") * 2,),
    "held-other-name": (f"%H = type {{ {EVENT} }}\n", "%H", f"%H = type {{ {_QUEUE} }}\n", "%H"),
    "held-other-parameter": (
        *('%H = type { target("a", i8) }\n', "%H"),
        *('%H = type { target("a", i16) }\n', "%H"),
    ),
}


def _case(id: str, command: Command, *texts: str, first: int = FIRST_RELEASE) -> Case:
    return replace(generated(f"types/{id}", command, texts), releases=since(first))


def cases() -> Iterator[Case]:
    yield from _uses()
    yield from _elementtypes()
    for name, (structs, type_, other_structs, other) in _LINKS.items():
        first = structs + fill(LINKED["defines"], type_)
        yield _case(
            f"link/{name}", "link", first, other_structs + fill(LINKED["defines"], other, name="g")
        )
    for name, one, other in (("legal", UNKNOWN, EVENT), ("illegal", EVENT, UNKNOWN)):
        first = f"%S = type {{ {one} }}\n" + fill(LINKED["defines"], "%S")
        second = f"%S = type {{ {other} }}\n" + fill(LINKED["holds"], "%S", name="v")
        yield _case(f"link/{name}-global-of-other-name", "link", first, second)
    for name in ("calls", "declares", "defines-weakly", "hides"):
        texts = fill(LINKED[name], EVENT), fill(LINKED["defines"], _QUEUE)
        yield _case(f"link/{name}-another", "link", *texts)
    for name, use in vocabulary.OPTIMISED.items():
        type_ = TYPES["image" if "zero" in name else "event"]
        text = vocabulary.with_declarations(fill(use, type_, _QUEUE))
        yield _case(f"opt/{name}", "verify", examples.OPTIMISED + text)


def _uses() -> Iterator[Case]:
    for (name, type_), (use, text) in product(TYPES.items(), STORAGE.items()):
        yield _case(f"property/{name}/{use}", "verify", fill(text, type_))
    held = {"unknown": UNKNOWN, "svcount": SCALABLE, "barrier": TYPES["barrier"]}
    for name, kind, use in product(held, _AGGREGATES, ("global", "alloca")):
        text = fill(STORAGE[use], _AGGREGATES[kind] % held[name])
        yield _case(f"aggregate/{name}/{kind}/{use}", "verify", text)
    for use, text in vocabulary.ALLOWED.items():
        is_stored = (
            any(each in text for each in ("global", "ptr %p", "($T))")) and "call $T" not in text
        )
        for name in ("event", "unknown" if is_stored and use not in ("phi", "call") else "buffer"):
            yield _case(f"use/{use}/{name}", "verify", fill(text, TYPES[name]))
    lanes = f"{{ <vscale x 2 x {TYPES['lane']}> }}"
    for use, (name, type_) in product(
        ("gep", "constant-gep"), {"struct": lanes, "array": f"[2 x {lanes}]"}.items()
    ):
        yield _case(f"scalable/{use}/{name}", "verify", fill(vocabulary.ALLOWED[use], type_))
    for use, text in vocabulary.FORBIDDEN.items():
        yield _case(f"misuse/{use}", "verify", fill(text, EVENT, _QUEUE))
    for name, parameters in _PARAMETERS.items():
        yield _case(f"parameters/{name}", "verify", f"declare void @f(target({parameters}))\n")


def _elementtypes() -> Iterator[Case]:
    """LLVM 16 and later read a typed pointer as `ptr`."""
    for name, text in vocabulary.ELEMENTTYPES.items():
        yield _case(f"elementtype/{name}", "verify", fill(text, "i32*", "i32"), first=11)
    call = vocabulary.ELEMENTTYPES["intrinsic-call"]
    yield _case("elementtype/other-pointee", "verify", fill(call, "i32*", "i8"), first=11)
    yield _case("elementtype/void", "verify", fill(call, "ptr", "void"), first=15)
    yield _case("elementtype/opaque-pointer", "verify", fill(call, "ptr", "i8"), first=15)
    for name, (result, arguments) in _NEEDING.items():
        parameters = arguments.replace(" null", "").replace(" 0", "")
        text = f"declare {result} @llvm.{name}({parameters})\n"
        text += function(f"%v = call {result} @llvm.{name}({arguments})")
        yield _case(f"elementtype/missing/{name}", "verify", text, first=11)
