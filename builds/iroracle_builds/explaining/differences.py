"""Where two values differ, for when that is hard to see."""

from collections.abc import Iterator
from itertools import islice

from iroracle_grammar.printer import inline, integer_text
from iroracle_grammar.values import Int, Metadata, Node

_MOST_FIELDS = 12
_LONGEST_PATH = 80


def shortened(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def differences(first: Metadata, second: Metadata) -> list[str]:
    if first == second:
        return []
    if not (isinstance(first, Node) and isinstance(second, Node)):
        why = _why_unlike(first, second)
        return [f"{_pair(first, second)}: {why}"] if why else []
    found = list(islice(_fields(first, second), _MOST_FIELDS + 1))
    if not found:
        return ["the contents are equal, but a distinct node or a cycle equals only itself"]
    return [*found[:_MOST_FIELDS], *["and more"][: len(found) > _MOST_FIELDS]]


def _pair(first: Metadata, second: Metadata) -> str:
    return f"{shortened(inline(first))} against {shortened(inline(second))}"


def _plain(value: Metadata) -> object:
    return integer_text(value._replace(width=value.width + 1)) if isinstance(value, Int) else value


def _why_unlike(first: Metadata, second: Metadata) -> str | None:
    for wrapper, other in ((first, second), (second, first)):
        if isinstance(wrapper, Node) and list(map(_plain, wrapper.operands)) == [_plain(other)]:
            return "only the shape differs"
    is_same_signed = (
        isinstance(first, Int) and isinstance(second, Int) and (first.signed == second.signed)
    )
    if is_same_signed or _plain(first) == _plain(second):
        return "only the type differs"
    if inline(first) == inline(second):
        return "a named struct or a local symbol equals nothing in another module"
    return None


def _label(node: Metadata) -> str | None:
    """A node such as `!{!"TotalCount", i64 20}` is a named field."""
    if isinstance(node, Node) and len(node.operands) == 2 and isinstance(node.operands[0], str):
        return node.operands[0]
    return None


def _named(node: Node) -> dict[str, Metadata]:
    labels = [_label(each) for each in node.operands]
    if None in labels or len(set(labels)) < len(labels):
        return {
            (node.labels and node.labels[position]) or f"[{position}]": each
            for position, each in enumerate(node.operands)
        }
    pairs = (each.operands for each in node.operands if isinstance(each, Node))
    return {str(name): value for name, value in pairs}


def _fields(first: Node, second: Node) -> Iterator[str]:
    seen: set[tuple[Node, Node]] = set()
    pending: list[tuple[str, Metadata, Metadata]] = [("", first, second)]
    while pending:
        path, ours, theirs = pending.pop()
        if not (isinstance(ours, Node) and isinstance(theirs, Node) and ours.kind == theirs.kind):
            why = _why_unlike(ours, theirs)
            yield f"{path or 'value'}: {_pair(ours, theirs)}" + (f" ({why})" if why else "")
        elif (ours, theirs) not in seen:
            seen.add((ours, theirs))
            left, right = _named(ours), _named(theirs)
            for name in left | right:
                if name not in left or name not in right:
                    side = "first" if name in left else "second"
                    yield f"{_joined(path, name)}: only in the {side}"
            if list(left) != list(right) and left.keys() == right.keys():
                yield f"{path or 'value'}: the fields are in another order"
            pending += [
                (_joined(path, name), left[name], right[name])
                for name in reversed(left)
                if name in right and left[name] != right[name]
            ]


def _joined(path: str, name: str) -> str:
    return (path + ("." if path and not name.startswith("[") else "") + name)[-_LONGEST_PATH:]
