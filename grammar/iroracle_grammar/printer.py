"""Values back to text, as LLVM prints them."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from iroracle_grammar.graph import walk
from iroracle_grammar.strings import quote
from iroracle_grammar.values import OPERAND_LIST, Constant, Int, Metadata, Node, Word

# LLVM writes these out wherever they are used.
_NEVER_NUMBERED = frozenset({"DIExpression", "DIArgList"})
_BRACKETS = {"": ("!{", "}"), OPERAND_LIST: ("{", "}")}
# Characters that writing shared nodes out again and again may add to an inlined value.
_REPEATS_ALLOWED = 100_000


def integer_text(value: Int) -> str:
    if value.width == 1:
        return "true" if value.bits else "false"
    # Python refuses to print a very long int, but not a Decimal.
    return str(value.signed if value.width <= 64 else Decimal(value.signed))


@lru_cache(maxsize=4096)
def leaf(value: Int | Constant | Word | str | None) -> str:
    if isinstance(value, Int):
        return f"i{value.width} {integer_text(value)}"
    if isinstance(value, str):
        return "!" + quote(value)
    if isinstance(value, Constant):
        return f"{value.type} {value.text}"
    return "null" if value is None else value.text


def _is_numbered(node: Node) -> bool:
    if node.kind == OPERAND_LIST:
        return False
    return node.kind not in _NEVER_NUMBERED or any(type(each) is Node for each in node.operands)


def _pieces(node: Node) -> tuple[str | Node, ...]:
    """The text of one node, leaving the nodes inside it to the caller. The node remembers it."""
    if node.pieces:
        return node.pieces
    opening, closing = _BRACKETS.get(node.kind) or (f"!{node.kind}(", ")")
    pieces: list[str | Node] = []
    text = [f"distinct {opening}" if node.distinct else opening]
    for position, operand in enumerate(node.operands):
        if position:
            text.append(", ")
        if node.labels and node.labels[position]:
            text.append(f"{node.labels[position]}: ")
        if isinstance(operand, Node):
            pieces += "".join(text), operand
            text = []
        else:
            text.append(leaf(operand))
    object.__setattr__(node, "pieces", (*pieces, "".join(text) + closing))
    return node.pieces


def body(node: Node, reference: Callable[[Node], str]) -> str:
    """One node, with `reference` naming those inside it."""
    text = []
    for piece in _pieces(node):
        if isinstance(piece, str):
            text.append(piece)
        elif piece.kind and not _is_numbered(piece):
            text.append(body(piece, reference))
        else:
            text.append(reference(piece))
    return "".join(text)


class Numbering:
    """The numbers that LLVM gives to everything reachable from `roots`."""

    def __init__(self, roots: Sequence[Node]) -> None:
        self._roots = roots
        numbered = [node for node in walk(roots) if not node.kind or _is_numbered(node)]
        self._names = {node: f"!{number}" for number, node in enumerate(numbered)}

    def reference(self, node: Node) -> str:
        return self._names.get(node) or body(node, self.reference)

    def definition(self, value: Metadata) -> str:
        if not isinstance(value, Node):
            return leaf(value)
        text = body(value, self.reference)
        return f"{self._names[value]} = {text}" if value in self._names else text

    def named_metadata(self, name: str) -> str:
        """`!name = !{...}` and the definitions that it needs."""
        return self._listing({name: self._roots}, 0)

    def further(self, lists: Mapping[str, Sequence[Node]]) -> str:
        """More named metadata, to follow that of the roots, whose nodes keep their numbers."""
        both = Numbering([*self._roots, *(node for each in lists.values() for node in each)])
        return both._listing(lists, len(self._names))

    def _listing(self, lists: Mapping[str, Sequence[Node]], first_defined: int) -> str:
        names, reference, heads = self._names, self.reference, ""
        for name, roots in lists.items():
            heads += f"!{name} = !{{{', '.join([names.get(n) or reference(n) for n in roots])}}}\n"
        lines = [heads]
        for node, number in islice(names.items(), first_defined, None):
            # Most nodes hold no other, and so are one piece of text.
            text = node.pieces[0] if len(node.pieces) == 1 else body(node, reference)
            lines.append(f"{number} = {text}")
        return "\n".join([*lines, ""]) if len(lines) > 1 else heads


def inline(value: Metadata) -> str:
    """A value with its references written out. `^N` points to the enclosing node at depth N.

    Sharing can make that text exponentially long. Then each node is written only once, as
    `#N=!{...}`, and is `#N` from there on.
    """
    if not isinstance(value, Node):
        return leaf(value)
    return _inline_repeating(value) or _inline_once(value)


def _inline_repeating(root: Node) -> str | None:
    held = sum(sum(len(p) if isinstance(p, str) else 1 for p in _pieces(n)) for n in walk([root]))
    budget = held + _REPEATS_ALLOWED
    text: list[str] = []
    path = {root: 0}
    stack = [iter(_pieces(root))]
    while stack:
        piece = next(stack[-1], None)
        if piece is None:
            stack.pop()
            path.popitem()
        elif isinstance(piece, Node) and piece not in path:
            path[piece] = len(path)
            stack.append(iter(_pieces(piece)))
        else:
            text.append(piece if isinstance(piece, str) else f"^{path[piece]}")
            budget -= len(text[-1])
            if budget < 0:
                return None
    return "".join(text)


def _inline_once(root: Node) -> str:
    text: list[str] = []
    numbers = {root: 0}
    stack = [iter(_pieces(root))]
    while stack:
        piece = next(stack[-1], None)
        if piece is None:
            stack.pop()
        elif isinstance(piece, str):
            text.append(piece)
        elif piece in numbers:
            text.append(f"#{numbers[piece]}")
        else:
            numbers[piece] = len(numbers)
            text.append(f"#{numbers[piece]}=")
            stack.append(iter(_pieces(piece)))
    return "#0=" + "".join(text)
