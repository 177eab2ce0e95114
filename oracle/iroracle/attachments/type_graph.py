"""Reads the nodes of type-based alias analysis, in the old format and in the new one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from iroracle_grammar.values import Int, Metadata, Node

Flaw = tuple[Metadata, ...]
"""The operand or node at fault, or nothing if all is well."""


def is_root(type: Node) -> bool:
    return len(type.operands) < 2


class Scalars(dict[Node, Flaw]):
    """For each node, why it is not a scalar type of the old format. It follows each link once."""

    def __missing__(self, type: Node) -> Flaw:
        chain: dict[Node, None] = {}
        while (flaw := self.get(type)) is None:
            flaw = (type,) if type in chain else _flaw_as_scalar(type)
            chain[type] = None
            parent = None if flaw else type.operands[1]
            if not isinstance(parent, Node) or is_root(parent):
                break
            type = parent
        self.update(dict.fromkeys(chain, flaw))
        return flaw


def _flaw_as_scalar(type: Node) -> Flaw:
    if len(type.operands) not in (2, 3):
        return (type,)
    name, parent, *offset = type.operands
    if not isinstance(name, str):
        return (name,)
    if offset and not (isinstance(offset[0], Int) and offset[0].bits == 0):
        return (offset[0],)
    return () if isinstance(parent, Node) else (type,)


class Tag(NamedTuple):
    node: Node
    scalars: Scalars

    @property
    def operands(self) -> tuple[Metadata, ...]:
        return self.node.operands

    @property
    def is_new(self) -> bool:
        """In the new format, the access type starts with its parent and not with its name."""
        access = self.operands[1]
        parts = access.operands if isinstance(access, Node) else ()
        return len(parts) >= 3 and isinstance(parts[0], Node)


class Field(NamedTuple):
    type: Metadata
    offset: Metadata
    size: tuple[Metadata, ...]
    """Empty in the old format."""
    previous: Int | None
    """The offset of the last field before it that has a sound type and offset."""


class Step(NamedTuple):
    """A type node on the path of an access, and the offset of the access within that type."""

    type: Node
    offset: Int
    is_new: bool
    flaw_as_scalar: Flaw

    @classmethod
    def to(cls, type: Node, offset: Int, is_new: bool, scalars: Scalars) -> Step:
        return cls(type, offset, is_new, scalars[type])

    @property
    def field_starts(self) -> range:
        """The position of each field's type among the operands."""
        count = len(self.type.operands)
        return range(3, count, 3) if self.is_new else range(1, count - 1, 2)

    def fields(self) -> Iterator[Field]:
        operands, previous = self.type.operands, None
        for at in self.field_starts:
            type, offset = operands[at : at + 2]
            yield Field(type, offset, operands[at + 2 : at + 2 + self.is_new], previous)
            is_sound = isinstance(type, Node) and isinstance(offset, Int)
            if is_sound and isinstance(offset, Int) and (previous or offset).width == offset.width:
                previous = offset

    def offset_at(self, start: int) -> Int:
        """Of a field in a sound type."""
        offset = self.type.operands[start + 1]
        assert isinstance(offset, Int)
        return offset
