"""Sorts the inputs of one link by their flags, so that later work is done once for each kind."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from iroracle.dialect import Dialect
from iroracle.flags.load import upgrade
from iroracle.flags.model import MIN, REQUIRE, Flag, FlagModule
from iroracle.rule import Crashes
from iroracle.run import Run
from iroracle_builds.explaining.findings import Row, minority_first
from iroracle_builds.explaining.inputs import Input, architecture, nodes
from iroracle_builds.explaining.keys import about, behavior_name
from iroracle_grammar.printer import inline
from iroracle_grammar.values import Int


@dataclass(eq=False)
class Shape:
    """Inputs that no flag rule can tell apart."""

    written: FlagModule
    loaded: FlagModule
    inputs: list[Input] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.as_written, self.as_loaded = _by_key(self.written), _by_key(self.loaded)


@dataclass(eq=False)
class Group:
    """Inputs that are alike in one key."""

    flag: Flag | None
    has_flags: bool
    """False if they have no flags at all, which LLVM does not treat like lacking one."""
    inputs: list[Input]

    @property
    def level(self) -> int:
        """How far on the flag is. Any value but a number counts as on."""
        if not self.flag:
            return 0
        return self.flag.value.bits if isinstance(self.flag.value, Int) else 1


class Survey:
    def __init__(self, inputs: Sequence[Input], dialect: Dialect) -> None:
        self.inputs, self.dialect = inputs, dialect
        self.position = {each: position for position, each in enumerate(inputs)}
        shapes: dict[Hashable, Shape] = {}
        for each in inputs:
            key = likeness(each.module)
            if key not in shapes:
                shapes[key] = Shape(each.module, _upgraded(each.module, dialect))
            shapes[key].inputs.append(each)
        self.shapes = list(shapes.values())
        self.flags: dict[str, list[Flag]] = {}
        """For each key, its flag in each shape that has it."""
        for shape in self.shapes:
            for key, flag in shape.as_loaded.items():
                self.flags.setdefault(key, []).append(flag)
        self.keys = sorted(self.flags)

    def is_undisputed(self, key: str) -> bool:
        """Some inputs have the key, they agree, and the others cannot change it by lacking it."""
        written = {(flag.behavior, flag.value) for flag in self.flags.get(key, ())}
        return len(written) == 1 and self.flags[key][0].behavior != MIN

    def groups(self, key: str, *, as_written: bool = False) -> list[Group]:
        found: dict[Hashable, Group] = {}
        for shape in self.shapes:
            flag = (shape.as_written if as_written else shape.as_loaded).get(key)
            has_flags = shape.loaded.flags is not None
            alike = (flag.behavior, flag.value) if flag else has_flags
            found.setdefault(alike, Group(flag, has_flags, [])).inputs += shape.inputs
        return list(found.values())


def likeness(module: FlagModule) -> Hashable:
    return nodes(module), module.triple.text, module.has_debug_info, module.has_linker_options


def _upgraded(module: FlagModule, dialect: Dialect) -> FlagModule:
    with suppress(Crashes):
        return upgrade(Run(dialect), module)
    return module


def _by_key(module: FlagModule) -> dict[str, Flag]:
    return {
        flag.key: flag
        for flag in reversed(module.flags or ())
        if flag.key is not None and flag.behavior not in (None, REQUIRE)
        if len(flag.node.operands) == 3
    }


def having(groups: Iterable[Group]) -> list[Group]:
    return [group for group in groups if group.flag]


def among(groups: Iterable[Group], keep: Callable[[Input], bool]) -> list[Group]:
    kept = (Group(each.flag, each.has_flags, list(filter(keep, each.inputs))) for each in groups)
    return [each for each in kept if each.inputs]


def names(groups: Iterable[Group]) -> tuple[str, ...]:
    return tuple(sorted(each.name for group in groups for each in group.inputs))


def rows(key: str, groups: Sequence[Group]) -> tuple[Row, ...]:
    relevant = {architecture(each) for group in having(groups) or groups for each in group.inputs}
    made = []
    for group in groups:
        if flag := group.flag:
            meaning = ", ".join(about(key).words(flag.value)) or None
            behavior = behavior_name(flag.behavior or 0)
            made.append(Row.of(group.inputs, inline(flag.value), meaning, behavior))
            continue
        lack = "lacks the key" if group.has_flags else "has no flag list"
        near = [each for each in group.inputs if architecture(each) in relevant]
        far = [each for each in group.inputs if architecture(each) not in relevant]
        made += [Row.of(near, None, lack), Row.of(far, None, f"{lack}, other architecture")]
    return minority_first(row for row in made if row.inputs)
