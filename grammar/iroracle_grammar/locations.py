"""Source locations from debug info."""

from typing import NamedTuple

from iroracle_grammar.attachments import Placed, PlacedNode
from iroracle_grammar.strings import unescape
from iroracle_grammar.values import Word


class Location(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f":{self.column}" if self.column else "")


def source_location(value: Placed) -> Location | None:
    """What a `!DILocation` points to. None for anything else, and for line 0, which is nowhere."""
    if not isinstance(value, PlacedNode) or value.kind != "DILocation":
        return None
    line = _number(value.field("line"))
    file = text_in(file_of(value), "filename", "<unknown>")
    return Location(file, line, _number(value.field("column"))) if line else None


def subprogram_of(location: PlacedNode) -> PlacedNode | None:
    """That of the function which holds a `!DILocation`, once inlining is undone."""
    seen = set()
    current: PlacedNode | None = location
    while current and current.kind != "DISubprogram" and current not in seen:
        seen.add(current)
        current = current.reference("inlinedAt") or current.reference("scope")
    return current if current and current.kind == "DISubprogram" else None


def file_of(location: Placed) -> Placed:
    """The `!DIFile` of a `!DILocation`."""
    scope = location.reference("scope") if isinstance(location, PlacedNode) else None
    return scope and scope.reference("file")


def text_in(value: Placed, label: str, default: str = "") -> str:
    """A quoted field of a specialised node."""
    word = _field(value, label)
    return unescape(word.text[1:-1]) if isinstance(word, Word) else default


def _field(value: Placed, label: str) -> Placed:
    return value.field(label) if isinstance(value, PlacedNode) else None


def _number(value: Placed) -> int:
    return int(value.text[:10]) if isinstance(value, Word) and value.text.isdecimal() else 0
