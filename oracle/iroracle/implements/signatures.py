"""Whether a call that was made for one function is right for another."""

from __future__ import annotations

import re
from collections.abc import Iterator

from iroracle.implements.model import Entity, Unit
from iroracle_grammar.types import Type

# These change where an argument is passed. Others, such as `noundef`, only say more about it.
_PASSING = (
    *("byval", "byref", "sret", "inalloca", "preallocated", "inreg", "nest"),
    *("swiftself", "swifterror", "swiftasync"),
)
_FLOATS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double", "f128": "fp128"}
_OVERLOADED = re.compile(rf"llvm\.(\w+)\.(?:v(\d{{1,9}}))?({'|'.join(_FLOATS)})", re.ASCII)
_MATH = (
    "sqrt sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10 fabs floor ceil"
    " trunc rint nearbyint round roundeven",
    "pow atan2 copysign minnum maxnum minimum maximum",
    "fma fmuladd",
)
MATH_ARITY = {name: arity for arity, names in enumerate(_MATH, 1) for name in names.split()}
"""The intrinsics whose result and operands all have the type in their name."""


def describe(function: Entity) -> str:
    signature = function.head.signature
    return signature.typed if function.unit.has_typed_pointers else signature.opaque


def of_intrinsic(name: str) -> str | None:
    """A math intrinsic's type follows from its name, so it is known without a declaration."""
    found = _OVERLOADED.fullmatch(name)
    if not found or found[1] not in MATH_ARITY:
        return None
    type_ = f"<{found[2]} x {_FLOATS[found[3]]}>" if found[2] else _FLOATS[found[3]]
    return f"{type_} ({', '.join([type_] * MATH_ARITY[found[1]])})"


def differences(ours: Entity, theirs: Entity) -> Iterator[str]:
    """Each is worded with `ours` first."""
    one, other = ours.head, theirs.head
    same = _Comparison(ours.unit, theirs.unit).same
    if not same(one.signature, other.signature):
        yield f"its type is {describe(ours)[:200]}, not {describe(theirs)[:200]}"
    if one.convention != other.convention:
        yield f"its calling convention is {one.convention}, not {other.convention}"
    if one.address_space != other.address_space:
        yield f"its address space is {one.address_space}, not {other.address_space}"
    for number, both in enumerate(zip(one.arguments, other.arguments, strict=False), 1):
        left, right = ({word.name: word.type for word in each.words} for each in both)
        for name in _PASSING:
            if (name in left) != (name in right):
                yield f"parameter {number} is {name} in only one of them"
            elif left.get(name) and right.get(name) and not same(left[name], right[name]):
                yield f"parameter {number} is {name} with another type"


class _Comparison:
    """In one module a named type equals only itself. The linker matches them by their bodies."""

    def __init__(self, left: Unit, right: Unit) -> None:
        self._units = left, right
        self._is_typed = left.has_typed_pointers and right.has_typed_pointers
        self._assumed: set[tuple[str, ...]] = set()

    def same(self, one: Type | None, other: Type | None) -> bool:
        if one is None or other is None:
            return False
        pending = [(one, other)]
        for left, right in pending:
            if left.kind == right.kind == "named" and self._units[0] is not self._units[1]:
                pending += self._bodies(left.typed, right.typed)
            elif left.kind == right.kind == "pointer" and not self._is_typed:
                if left.size != right.size:
                    return False
            elif left.outline == right.outline:
                pending += zip(left.members, right.members, strict=True)
            else:
                return False
        return True

    def _bodies(self, *names: str) -> list[tuple[Type, Type]]:
        """What is left to compare. An opaque struct matches any, and a pair is compared once."""
        if names in self._assumed:
            return []
        self._assumed.add(names)
        first, second = (u.module.types.body(n) for u, n in zip(self._units, names, strict=True))
        return [(first, second)] if first and second else []
