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
    name = _field(_field(value.field("scope"), "file"), "filename")
    file = unescape(name.text[1:-1]) if isinstance(name, Word) else "<unknown>"
    return Location(file, line, _number(value.field("column"))) if line else None


def subprogram_of(location: PlacedNode) -> PlacedNode | None:
    """That of the function which holds a `!DILocation`, once inlining is undone."""
    seen = set()
    current: PlacedNode | None = location
    while current and current.kind != "DISubprogram" and current not in seen:
        seen.add(current)
        current = current.reference("inlinedAt") or current.reference("scope")
    return current if current and current.kind == "DISubprogram" else None


def _field(value: Placed, label: str) -> Placed:
    return value.field(label) if isinstance(value, PlacedNode) else None


def _number(value: Placed) -> int:
    return int(value.text[:10]) if isinstance(value, Word) and value.text.isdecimal() else 0
