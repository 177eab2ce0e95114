"""What follows for a type from the target types that it holds by value."""

from collections.abc import Callable
from typing import NamedTuple

from iroracle.types.properties import Property, properties
from iroracle_grammar.types import Type

_UNSIZED = ("void", "label", "metadata", "token", "function", "named")
_ARRAYS_ARE_SCALABLE_SINCE = 18
_STRUCTS_ARE_SCALABLE_SINCE = 20


class Layout(NamedTuple):
    type: Type
    is_sized: bool
    is_scalable: bool = False
    """As far as the release looks into aggregates."""
    holds_target: bool = False
    lacks: Property = Property.NONE
    """What some target type in it lacks."""
    lacks_outside_vectors: Property = Property.NONE
    holds_vector: bool = False
    """Of a target type, and of a fixed length."""


class Layouts:
    def __init__(self, bodies: Callable[[str], Type | None], release: int) -> None:
        self.bodies, self.release = bodies, release
        self._known: dict[str, Layout] = {}

    def held(self, type_: Type) -> Layout | None:
        """None if no target type is in it."""
        if "target(" not in type_.typed and "%" not in type_.typed:
            return None
        layout = self.of(type_)
        return layout if layout.holds_target else None

    def of(self, type_: Type) -> Layout:
        """Without recursion, since structs may hold each other to any depth."""
        pending = [(type_, False)]
        while pending:
            each, has_parts = pending.pop()
            parts = self._parts(each)
            if has_parts:
                self._known[each.typed] = self._made(each, [self._known[p.typed] for p in parts])
            elif each.typed not in self._known:
                # This stands if it holds itself.
                self._known[each.typed] = Layout(each, is_sized=False)
                pending += [(each, True), *((part, False) for part in parts)]
        return self._known[type_.typed]

    def _parts(self, type_: Type) -> tuple[Type, ...]:
        if type_.kind == "named" and (body := self.bodies(type_.typed)):
            return (body,)
        return type_.members if type_.kind in ("array", "vector", "struct") else ()

    def _made(self, type_: Type, parts: list[Layout]) -> Layout:
        if type_.kind == "target":
            has = properties(type_, self.release)
            return Layout(type_, Property.SIZED in has, Property.SCALABLE in has, True, ~has, ~has)
        if type_.kind == "named" and parts:
            return parts[0]._replace(type=type_)
        lacks = outside = Property.NONE
        for each in parts:
            lacks, outside = lacks | each.lacks, outside | each.lacks_outside_vectors
        is_sized = type_.kind not in _UNSIZED and all(each.is_sized for each in parts)
        is_scalable = any(each.is_scalable for each in parts)
        if type_.kind == "vector":
            is_scalable, outside = type_.is_scalable_vector, Property.NONE
        elif type_.kind == "array":
            is_scalable &= self.release >= _ARRAYS_ARE_SCALABLE_SINCE
        elif type_.kind == "struct":
            is_uniform = len(set(type_.members)) == 1 and type_.members[0].is_scalable_vector
            is_sized &= is_uniform or not is_scalable
            is_scalable &= self.release >= _STRUCTS_ARE_SCALABLE_SINCE
        holds_target = any(each.holds_target for each in parts)
        is_vector = type_.kind == "vector" and holds_target and not is_scalable
        holds_vector = is_vector or any(each.holds_vector for each in parts)
        return Layout(type_, is_sized, is_scalable, holds_target, lacks, outside, holds_vector)
