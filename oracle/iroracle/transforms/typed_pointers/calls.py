"""Calls to intrinsics, as LLVM 14 wants them. Their pointees are fixed, and part of their names."""

from __future__ import annotations

import re

from iroracle.dialect import NEWEST_KNOWN
from iroracle.transforms.typed_pointers.program import Program, Remarks, Symbol, read_symbols
from iroracle.transforms.typed_pointers.replacements import replacement
from iroracle.transforms.typed_pointers.terms import BYTE
from iroracle.transforms.typed_pointers.words import keeping_elementtypes
from iroracle.types import intrinsics
from iroracle.types.elementtypes import declared_pointee
from iroracle_grammar.module import Module
from iroracle_grammar.operations import Operand, Operation, Piece, Value, Word
from iroracle_grammar.strings import quote, symbol
from iroracle_grammar.types import Type, integer, opaque_pointer, pointer_to, struct_of

OUTPUT_RELEASE = 14
_RENAMED = {
    "get.rounding": "flt.rounds",
    "memset.inline": "memset",
    "stepvector": "experimental.stepvector",
    **{
        f"vector.{each}": f"experimental.vector.{each}" for each in ("extract", "insert", "reverse")
    },
}
_NOT_OVERLOADED = """va_start va_end va_copy stacksave stackrestore eh.typeid.for var.annotation
    thread.pointer returnaddress"""
_WITHOUT_SUFFIX = frozenset(_NOT_OVERLOADED.split())
_WITHOUT_EFFECT = ("dbg.", "fake.use")
_ROUND_TO_INTEGER = ("lrint", "llrint", "lround", "llround")
_ANNOTATIONS = ("annotation", "ptr.annotation", "var.annotation")
# In LLVM 14 these take or give pointees that are neither bytes nor their own data.
_PECULIAR = (
    *("coro.", "objc.", "gc", "experimental.gc.", "experimental.patchpoint", "preserve."),
    *("matrix.column", "vp.load", "vp.store", "vp.gather", "vp.scatter", "swift."),
)
# Which argument of a masked access is its address.
_ADDRESSES = {
    **dict.fromkeys(("masked.load", "masked.gather", "masked.expandload"), 0),
    **dict.fromkeys(("masked.store", "masked.scatter", "masked.compressstore"), 1),
}
_POINTER_SUFFIX = re.compile(r"\.(?:v\d+|nxv\d+)?p\d+(?=\.|$)")


class IntrinsicCalls:
    def __init__(self, program: Program, remarks: Remarks) -> None:
        self._program, self._remarks = program, remarks
        self.needed: dict[str, Symbol] = {}
        """The declarations and definitions that the calls now refer to."""

    def translated(self, call: Operation) -> Operation | None:
        """None if the call has no effect."""
        name = call.callee.text
        releases = (NEWEST_KNOWN, OUTPUT_RELEASE)
        base = max((intrinsics.base_name(name, each) or "" for each in releases), key=len)
        if base.startswith(_WITHOUT_EFFECT):
            self._remarks.drop("debug info" if base.startswith("dbg.") else f"llvm.{base}")
            return None
        if base == "threadlocal.address" and call.arguments:
            return Operation.of("freeze", [call.arguments[0]._replace(words=())], call.name)
        if text := replacement(base, helper := self._helper_name(name), call.signature):
            self._add(helper, text)
            return _calling(call, helper, call.arguments)
        if not base:
            self._remarks.unchecked(name)
            return self._declared(keeping_elementtypes(call), name, "")
        if base in _ANNOTATIONS:
            call = _calling(call, name, _with_plain_strings(base, call.arguments))
        old = _RENAMED.get(base, base)
        if intrinsics.base_name(old, OUTPUT_RELEASE) != old or _is_newer_form(base, call):
            self._remarks.lacks(name)
        elif base.startswith(_PECULIAR):
            self._remarks.refuse(f"the pointees that {name} needs in LLVM 14 are not known")
        suffix = "" if base in _WITHOUT_SUFFIX else intrinsics.plain(name).removeprefix(base)
        if base in _ANNOTATIONS:
            suffix = ".".join(suffix.split(".")[:2])
        if base == "assume":
            # Its bundles are promises too, and their tags have grown.
            call = call.with_pieces(call.pieces[: call.pieces.index(")") + 1])
        return self._declared(call, symbol("@" + quote(f"llvm.{old}{suffix}")), base)

    def _helper_name(self, intrinsic: str) -> str:
        name = f"iroracle.{intrinsics.plain(intrinsic)}"
        while symbol(f"@{quote(name)}") in self._program.symbols:
            name += "_"
        return symbol(f"@{quote(name)}")

    def _declared(self, call: Operation, name: str, base: str) -> Operation:
        arguments = _with_old_arguments(base, call.arguments)
        data = call.type if call.type.kind != "void" or not arguments else arguments[0].type
        result, *fixed = call.signature.members
        types = [result, *(fixed if call.type.kind == "function" else (a.type for a in arguments))]
        words = [(), *(each.words for each in arguments), *[()] * len(types)]
        types = [
            _typed(type_, declared_pointee(attributes) or _pointee(base, at, type_, data))
            for at, (type_, attributes) in enumerate(zip(types, words, strict=False))
        ]
        pointers = [each for each in types if "*" in each.typed[-2:]]
        pointers = pointers[-1:] if base.startswith("invariant.") else pointers
        mangled = iter(map(_mangled, pointers))
        name = _POINTER_SUFFIX.sub(lambda found: "." + next(mangled, found[0][1:]), name)
        listed = ", ".join(each.typed for each in types[1:])
        groups = self._groups(call.callee.text) if not base else ""
        self._add(name, f"declare {types[0].typed} {name}({listed}) {groups}")
        return _calling(call, name, arguments)

    def _groups(self, name: str) -> str:
        """LLVM gives attributes only to the intrinsics that it knows."""
        declared = self._program.symbols.get(name)
        words = declared.operation.words if declared else ()
        return " ".join(each.name for each in words if each.name[0] == "#")

    def _add(self, name: str, text: str) -> None:
        if name in self.needed:
            return
        module = Module(text, name=self._program.module.name, release=OUTPUT_RELEASE)
        for each, added in read_symbols(module).items():
            if each not in self._program.symbols or intrinsics.is_reserved(each):
                self.needed[each] = added._replace(start=self._remarks.at)


def _is_newer_form(base: str, call: Operation) -> bool:
    """LLVM 14 has the intrinsic, but not with such arguments."""
    signature, arguments = call.signature, call.arguments
    if base in _WITHOUT_SUFFIX:
        return "addrspace" in signature.opaque
    if base in _ANNOTATIONS:
        return any("addrspace" in each.type.opaque for each in arguments[1:])
    if base in _ROUND_TO_INTEGER:
        return signature.members[0].kind == "vector"
    if base == "memcpy.inline":
        return any(each.constant is None for each in arguments[2:3])
    # Their sizes and event types grew to 64 bits.
    return base.startswith("xray.") and integer(64) in signature.members


def _with_old_arguments(base: str, arguments: list[Operand]) -> list[Operand]:
    """LLVM 22 took away the size of a lifetime, and made an attribute of a masked access's
    alignment."""
    if base.startswith("lifetime.") and len(arguments) == 1:
        return [Operand(integer(64), Value("integer", "-1")), *arguments]
    at = _ADDRESSES.get(base)
    if at is None or len(arguments) != 3 or base in ("masked.expandload", "masked.compressstore"):
        return arguments
    address = arguments[at]
    bytes_ = next((each.rest.strip(" ()") for each in address.words if each.name == "align"), "1")
    alignment = Operand(integer(32), Value("integer", bytes_))
    return [*arguments[:at], address._replace(words=()), alignment, *arguments[at + 1 :]]


def _with_plain_strings(base: str, arguments: list[Operand]) -> list[Operand]:
    """In LLVM 14, an annotation's strings and arguments are in address space 0."""

    def moved(each: Operand) -> Operand:
        if each.type.kind != "pointer" or not each.type.size or each.value.kind == "local":
            return each
        if each.value.kind == "literal":
            return each._replace(type=opaque_pointer())
        pieces: list[Piece] = ["(", each._replace(words=()), Word("to"), opaque_pointer(), ")"]
        cast = Operation.of("addrspacecast", pieces)
        return Operand(opaque_pointer(), Value("expression", cast.opcode, operation=cast))

    # The others give back their first argument.
    kept = arguments[: base != "var.annotation"]
    return [*kept, *map(moved, arguments[len(kept) :])]


def _pointee(base: str, position: int, type_: Type, data: Type) -> Type:
    """`position` is 0 for the result. `data` is the vector that a masked access moves."""
    if base in ("masked.load", "masked.store") and type_.kind == "pointer":
        return _typed(data, BYTE)
    if position == _ADDRESSES.get(base, -2) + 1 and data.members:
        return _typed(data.members[0], BYTE)
    if (base, position) in (("invariant.start", 0), ("invariant.end", 1)):
        return struct_of([])
    return pointer_to(BYTE) if (base, position) == ("stackprotector", 2) else BYTE


def _typed(type_: Type, pointee: Type) -> Type:
    if type_.kind == "pointer":
        return type_ if type_.members else pointer_to(pointee, type_.size)
    return type_.with_members([_typed(each, pointee) for each in type_.members])


def _mangled(type_: Type) -> str:
    if type_.kind == "pointer" and type_.members:
        return f"p{type_.size}{_mangled(type_.members[0])}"
    if type_.kind == "vector":
        return f"{'nx' * type_.is_scalable_vector}v{type_.size}{_mangled(type_.members[0])}"
    floats = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
    # LLVM corrects any other suffix as it reads.
    return floats.get(type_.kind) or re.sub(r"\W", "", type_.typed, flags=re.ASCII)


def _calling(call: Operation, name: str, arguments: list[Operand]) -> Operation:
    """The same call, to another function."""
    callee, opened = call.operands[0], call.pieces.index("(")
    listed: list[Piece] = [piece for each in arguments for piece in (each, ",")]
    before = [*call.pieces[: opened - 1], callee._replace(value=Value("global", name)), "("]
    return call.with_pieces([*before, *listed[:-1], *call.pieces[call.pieces.index(")") :]])
