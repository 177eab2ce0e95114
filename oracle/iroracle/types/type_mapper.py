"""Which type of the linked module each type of an input becomes.

Named structs of different inputs are different types, until the linker finds them equal: by name
before it links an input (until LLVM 20), and by their members as it meets them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial
from itertools import count

from iroracle.run import Run
from iroracle.types import points
from iroracle.types.tool_rules import MERGES_BY_NAME
from iroracle_grammar import limits
from iroracle_grammar.errors import Malformed
from iroracle_grammar.named_types import NamedTypes
from iroracle_grammar.types import VOID, Type, named

_SUFFIX = re.compile(r"(?<=.)\.\d[^.]*$")
Pairs = dict[str, tuple[Type, Type]]
"""By the later type's spelling, the earlier one and the later."""


class TypeMapper:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._bodies: dict[str, Type | None] = {}
        self._by_name: dict[str, Type] = {}
        """Which struct has a name. A later one of that name is renamed as it is read."""
        self._names: dict[str, str] = {}
        self._suffixes = count()
        self._linked: set[str] = set()
        self._by_members: dict[str, Type] = {}
        self._mapped: dict[str, Type] = {}
        self._inputs = 0

    def begin(self, types: NamedTypes, used: Iterable[str]) -> None:
        """The next input. `used` names the structs that anything in it refers to."""
        self._inputs += 1
        self._mapped = {}
        for written in types.spans:
            struct, body = self.own(named(written)), types.body(written)
            self._bodies[struct.typed] = body and self.own(body)
            if not written[1:].isdecimal() and written not in types.aliases:
                name = wanted = written[1:].strip('"')
                while name in self._by_name:
                    name = f"{wanted}.{next(self._suffixes)}"
                self._by_name[name], self._names[struct.typed] = struct, name
        for written in used:
            struct = self.own(named(written))
            earlier = self._by_name.get(_SUFFIX.sub("", self._names.get(struct.typed, "")))
            if not earlier or earlier.typed not in self._linked:
                continue
            if self._run.release in MERGES_BY_NAME:
                self._merge(earlier, struct)
            else:
                self._unname(earlier, struct, {}, 0)

    def own(self, type_: Type) -> Type:
        """A type of the current input, with names that no other input has."""
        if type_.kind == "named":
            return named(f"{type_.typed}#{self._inputs}")
        if type_.kind == "pointer" or "%" not in type_.typed:
            return type_
        return type_.with_members([self.own(each) for each in type_.members])

    def body(self, name: str) -> Type | None:
        return self._bodies.get(name)

    def has_name(self, struct: Type) -> bool:
        return struct.typed in self._names

    def linked(self, type_: Type, depth: int = 0) -> Type:
        if type_.opaque not in self._mapped:
            _check_depth(depth)
            self._mapped[type_.opaque] = type_
            self._mapped[type_.opaque] = self._remapped(type_, depth + 1)
        return self._mapped[type_.opaque]

    def _remapped(self, type_: Type, depth: int) -> Type:
        if type_.kind == "named":
            return self._struct(type_, depth)
        if type_.kind == "pointer":
            return type_
        linked = partial(self.linked, depth=depth)
        if type_.kind != "target":
            return type_.with_members(map(linked, type_.members))
        return self._run.ask(points.remapping, type_, linked, self._run.release) or VOID

    def _struct(self, struct: Type, depth: int) -> Type:
        if body := self._bodies.get(struct.typed):
            members = body.with_members([self.linked(each, depth) for each in body.members])
            if equal := self._by_members.get(members.opaque):
                self._rename(struct, None)
                return equal
            if members.opaque != body.opaque:
                self._rename(struct, struct := named(f"{struct.typed}'"))
                self._bodies[struct.typed] = members
            self._by_members[members.opaque] = struct
        self._linked.add(struct.typed)
        return struct

    def _rename(self, struct: Type, heir: Type | None) -> None:
        """A struct that is replaced gives up its name."""
        if name := self._names.pop(struct.typed, None):
            del self._by_name[name]
            if heir:
                self._by_name[name], self._names[heir.typed] = heir, name

    def _merge(self, earlier: Type, struct: Type) -> None:
        pairs: Pairs = {}
        if not self._are_equal(earlier, struct, pairs, 0):
            return
        for key, (old, new) in pairs.items():
            self._mapped[key] = old
            self._rename(new, None)
        for old, new in pairs.values():
            if (body := self.body(new.typed)) and not self.body(old.typed):
                members = body.with_members([self.linked(each) for each in body.members])
                self._bodies[old.typed] = members
                self._by_members.setdefault(members.opaque, old)

    def _unname(self, old: Type, new: Type, known: dict[tuple[str, str], bool], depth: int) -> bool:
        """From LLVM 21, all that comes of looking alike is that the later struct loses its name."""
        _check_depth(depth)
        key, struct = (old.opaque, new.opaque), new
        if old.kind != new.kind or key in known:
            return known.get(key, False)
        if old.opaque == new.opaque:
            return True
        if new.kind == "named" and not (self.body(old.typed) and self.body(new.typed)):
            return False
        old, new = self.body(old.typed) or old, self.body(new.typed) or new
        pairs = zip(_parts(old), _parts(new), strict=False)
        known[key] = _outline(old) == _outline(new) and all(
            self._unname(*pair, known, depth + 1) for pair in pairs
        )
        if known[key]:
            self._rename(struct, None)
        return known[key]

    def _are_equal(self, old: Type, new: Type, pairs: Pairs, depth: int) -> bool:
        """`pairs` gathers what is taken to be equal on the way."""
        _check_depth(depth)
        if old.kind != new.kind:
            return False
        if settled := self._mapped.get(new.opaque) or pairs.get(new.opaque, (None,))[0]:
            return settled.opaque == old.opaque
        if old.opaque == new.opaque:
            self._mapped[new.opaque] = old
            return True
        pairs[new.opaque] = old, new
        if old.kind == "named":
            bodies = self.body(old.typed), self.body(new.typed)
            if not bodies[0] or not bodies[1]:
                # An opaque struct is filled in only once.
                fillers = (each for met, each in pairs.values() if met == old)
                return not bodies[1] or sum(bool(self.body(each.typed)) for each in fillers) == 1
            old, new = bodies[0], bodies[1]
        if old.kind == "target" and self._run.ask(points.distinguishing, old, new):
            return False
        olds, news = _parts(old), _parts(new)
        if _outline(old) != _outline(new):
            return False
        return all(
            self._are_equal(*pair, pairs, depth + 1) for pair in zip(olds, news, strict=True)
        )


def _parts(type_: Type) -> list[Type]:
    if type_.kind == "target":
        return [each for each in type_.members if each.kind not in ("name", "word")]
    return [] if type_.kind == "pointer" else list(type_.members)


def _outline(type_: Type) -> tuple[object, ...]:
    return len(_parts(type_)), type_.size, type_.is_packed, type_.is_scalable_vector


def _check_depth(depth: int) -> None:
    if depth > limits.CODE_NESTING:
        raise Malformed(f"structs nest deeper than the limit of {limits.CODE_NESTING}")
