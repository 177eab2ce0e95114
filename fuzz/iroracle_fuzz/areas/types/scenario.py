"""Modules made of uses of types, as a value that can be shrunk."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from iroracle.dialect import Dialect
from iroracle.types import examples
from iroracle.types.properties import FIRST_RELEASE
from iroracle_conformance.areas.types import vocabulary
from iroracle_conformance.case import Case, generated

USES = {
    **vocabulary.STORAGE,
    **vocabulary.ALLOWED,
    **vocabulary.FORBIDDEN,
    **vocabulary.OPTIMISED,
    **vocabulary.LINKED,
    **{f"elementtype-{name}": each for name, each in vocabulary.ELEMENTTYPES.items()},
}
_HEADERS = {"print": examples.PRINTED, "optimise": examples.OPTIMISED}
_SYNTAX_SINCE = {"poison": 12, "ptr": FIRST_RELEASE, "target(": FIRST_RELEASE}
_LITERAL_STRUCT = re.compile(r"(?<!type )(?<!type <)\{[ }]")
# The generator's structs, unlike its values, have names in upper case or digits.
_STRUCT_PARAMETER = re.compile(r"target\(.*%[A-Z0-9]")


class Tree(NamedTuple):
    """A type. Each `?` in its form stands for a member."""

    form: str
    members: tuple[Tree, ...] = ()

    def text(self) -> str:
        first, *rest = self.form.split("?")
        return first + "".join(m.text() + r for m, r in zip(self.members, rest, strict=True))

    def by_value(self, structs: dict[str, Tree | None]) -> Iterator[Tree]:
        """Itself and all that it holds, but for the parameters of target types."""
        yield self
        body = structs.get(self.form)
        for each in () if self.form.startswith("target") else [body] if body else self.members:
            yield from each.by_value(structs)

    def names(self) -> set[str]:
        own = {self.form} if self.form[0] == "%" else set()
        return own.union(*(each.names() for each in self.members))


NUMBER = Tree("i32")


class Item(NamedTuple):
    use: str
    name: str
    first: Tree
    second: Tree = NUMBER


class Unit(NamedTuple):
    """A module. A struct refers only to those before it."""

    structs: tuple[tuple[str, Tree | None], ...]
    items: tuple[Item, ...]

    def text(self, position: int) -> str:
        lines = [
            f"{name} = type {body.text() if body else 'opaque'}\n" for name, body in self.structs
        ]
        for at, (use, name, first, second) in enumerate(self.items):
            number = 10 * position + at
            lines.append(
                vocabulary.fill(USES[use], first.text(), second.text(), name=name, number=number)
            )
        return vocabulary.with_declarations("".join(lines))

    @property
    def is_about_types(self) -> bool:
        """Whatever is wrong with it is wrong by the rules of this area."""
        structs: dict[str, Tree | None] = {}
        for name, body in self.structs:
            if body and not (body.names() <= structs.keys() and _is_whole(body, structs)):
                return False
            structs[name] = body
        return all(_is_about_types(each, structs) for each in self.items)


class Scenario(NamedTuple):
    action: str
    """`verify`, `print`, `optimise` or `link`."""
    units: tuple[Unit, ...]

    def case(self) -> Case:
        header = _HEADERS.get(self.action, "")
        texts = (header + each.text(at) for at, each in enumerate(self.units))
        return generated("types/fuzz", "link" if self.action == "link" else "verify", texts)


def _is_whole(tree: Tree, structs: dict[str, Tree | None]) -> bool:
    """An opaque struct has no values."""
    return all(structs[each.form] for each in tree.by_value(structs) if each.form[0] == "%")


def _is_about_types(item: Item, structs: dict[str, Tree | None]) -> bool:
    trees = item.first, item.second
    if not all(each.names() <= structs.keys() and _is_whole(each, structs) for each in trees):
        return False
    if item.use.startswith("elementtype-"):
        return item.first.form.startswith("ptr") or item.first.form.endswith("*")
    has_target = any(each.form.startswith("target") for each in item.first.by_value(structs))
    if item.use in ("vector", "index-into", "extract", "intrinsic"):
        return item.first.form.startswith("target")
    return has_target or item.use in vocabulary.LINKED


def suits(case: Case, dialect: Dialect) -> bool:
    too_new = [word for word, since in _SYNTAX_SINCE.items() if dialect.release < since]
    return not any(word in text for word in too_new for _, text in case.inputs)


def library_differs(case: Case, _dialect: Dialect) -> bool:
    """llvm-link keeps its list of structs from module to module. The C API makes a new one from
    the result so far, so it lacks those of a replaced definition, and has the literal ones too."""
    texts = [text for _, text in case.inputs]
    forgets = any("define weak" in text for text in texts[:-2])
    return forgets or any(
        _STRUCT_PARAMETER.search(text) and any(map(_LITERAL_STRUCT.search, texts[:at]))
        for at, text in enumerate(texts)
    )


def size(scenario: Scenario) -> int:
    return sum(len(text) for _, text in scenario.case().inputs)


def smaller(scenario: Scenario) -> Iterator[Scenario]:
    action, units = scenario
    for at in range(len(units) if len(units) > 1 else 0):
        yield Scenario(action, units[:at] + units[at + 1 :])
    for at, unit in enumerate(units):
        for simpler in (each for each in _smaller_units(unit) if each.is_about_types):
            yield Scenario(action, (*units[:at], simpler, *units[at + 1 :]))
    if action in _HEADERS:
        yield Scenario("verify", units)


def _smaller_units(unit: Unit) -> Iterator[Unit]:
    structs, items = unit
    for at in range(len(items)):
        yield Unit(structs, items[:at] + items[at + 1 :])
    for at in range(len(structs)):
        yield Unit(structs[:at] + structs[at + 1 :], items)
    for at, item in enumerate(items):
        changed = [item._replace(first=each) for each in _smaller_trees(item.first)]
        changed += [item._replace(second=each) for each in _smaller_trees(item.second)]
        yield from (Unit(structs, (*items[:at], each, *items[at + 1 :])) for each in changed)
    for at, (name, body) in enumerate(structs):
        for each in _smaller_trees(body) if body else ():
            if each.form[0] in "{<" and "x" not in each.form:
                yield Unit((*structs[:at], (name, each), *structs[at + 1 :]), items)


def _smaller_trees(tree: Tree) -> Iterator[Tree]:
    yield from [NUMBER] * (tree != NUMBER)
    yield from tree.members
    for at, member in enumerate(tree.members if " x ?>" not in tree.form else ()):
        for each in _smaller_trees(member):
            yield Tree(tree.form, (*tree.members[:at], each, *tree.members[at + 1 :]))
