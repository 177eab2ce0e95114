"""Metadata as the plain values that an extension's functions take and give."""

from collections.abc import Callable, Iterable, Iterator
from types import CodeType
from typing import Any

from iroracle.extending.model import Values
from iroracle_grammar.values import Constant, Int, Metadata, Node, node

NOUNS = {int: "constant integer", str: "string", list: "a metadata node"}
_MOST_MINED = 12
_DEEPEST = 32
_USUAL: dict[type, list[Any]] = {
    int: [1, 2, 3, 0, 4, 6, 255, 256, 2**31 - 1],
    str: ["a", "b", "ab", "", "B", "a,b", "b,a"],
    list: [["a"], ["b"], ["a", "b"], [], ["b", "a"], ["c", "b"], ["a", "a"], ["a", "b", "c"]],
}


class Integer(int):
    """An integer constant, read as unsigned. Returned as it is, it keeps its width."""

    width: int
    signed: int


def is_of(value: Metadata, kind: type) -> bool:
    if kind is list:
        return isinstance(value, Node) and not value.kind
    return isinstance(value, Int if kind is int else str)


def plain(value: Metadata, depth: int = 0) -> Any:
    """A list within a list is a tuple, so that a set can hold it. Anything else stays opaque."""
    if isinstance(value, Int):
        number = Integer(value.bits)
        number.width, number.signed = value.width, value.signed
        return number
    if not isinstance(value, Node) or value.kind or depth > _DEEPEST:
        return value
    if not depth:
        return [plain(each, 1) for each in value.operands]
    # A node that holds others may be part of a cycle, or share them many times over.
    is_flat = not value.distinct and Node not in map(type, value.operands)
    return tuple(plain(each, depth + 1) for each in value.operands) if is_flat else value


def metadata(value: object, width: int = 32) -> Metadata:
    """A new integer wraps at `width`. Raises TypeError for what no flag can hold."""
    if isinstance(value, int):
        return Int.of(int(value), value.width if isinstance(value, Integer) else width)
    if value is None or isinstance(value, str | Node | Constant):
        return value
    if isinstance(value, list | tuple):
        return node(map(metadata, value))
    raise TypeError(type(value).__name__)


def values_for(function: Callable[..., Any], kind: type, examples: Iterable[Any] | None) -> Values:
    """Without examples: some usual values, and those that the function's own code mentions."""
    if examples is not None:
        return Values(kind, tuple(dict.fromkeys(map(metadata, examples))), True)
    found = list(dict.fromkeys(_constants(function)))
    words = [each for each in found if isinstance(each, str) and " " not in each][:_MOST_MINED]
    numbers = [each for each in found if type(each) is int and 0 < each < 2**31 - 1]
    mined: dict[type, list[Any]] = {
        int: [each + step for each in numbers[:_MOST_MINED] for step in (0, 1, -1)],
        str: words,
        list: [[each] for each in words],
    }
    usual = _USUAL[kind]
    ordered = [*usual[:4], *mined[kind], *usual[4:]]
    return Values(kind, tuple(dict.fromkeys(map(metadata, ordered))), False)


def _constants(function: Callable[..., Any]) -> Iterator[object]:
    pending: list[object] = [function.__code__]
    seen: set[int] = set()
    for each in pending:
        if id(each) in seen:
            continue
        seen.add(id(each))
        if isinstance(each, CodeType):
            pending += [*each.co_consts, *map(function.__globals__.get, each.co_names)]
        elif isinstance(each, tuple | list | dict):
            pending += each
        elif isinstance(each, set | frozenset):
            pending += sorted(each, key=repr)
        elif isinstance(each, int | str) and each != function.__doc__:
            yield each
