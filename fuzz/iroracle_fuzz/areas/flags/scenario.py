"""A scenario is nested tuples of text: cheap to make, hash and shrink, and fit for any release."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import repeat
from typing import Literal, NamedTuple, TypeAlias

from iroracle import Source
from iroracle.dialect import Dialect
from iroracle.flags.debug_info import COMPILE_UNIT
from iroracle.flags.model import NO_TARGET, Flag, FlagModule, Target
from iroracle.flags.triples import is_arm
from iroracle.flags.upgrade_rules import ARM_UPGRADE_SINCE
from iroracle.rule import Command
from iroracle_conformance.case import Case, generated
from iroracle_grammar.module import Module
from iroracle_grammar.values import Metadata, node

Value: TypeAlias = "str | tuple[Value, ...]"
"""One operand as IR text, or a node of them."""
Operands: TypeAlias = tuple[Value, ...]
Kind = Literal["link", "verify", "laws"]

# Operands that belong to one module, and what each needs that module to define.
LOCALS = {
    "!900": '!900 = distinct !{!"a"}\n',
    "!901": "!901 = distinct !{}\n",
    "!902": '!902 = !{!902, !"a"}\n',
    "!903": '!903 = !{!904}\n!904 = !{!903, !"b"}\n',
    "!905": '!905 = distinct !DIBasicType(name: "b")\n',
    "void ()* @f": "declare void @f()\n",
    "i32* @v": "@v = external global i32\n",
}
_PLAIN_STRING = re.compile(r'!"[-\w. ]*"')
_TRIPLE = re.compile(r'target triple = "(.*)"')
_RECENT_MODULES = 16
NAMES = tuple(f"m{position}.ll" for position in range(16))


class Sketch(NamedTuple):
    """One module."""

    flags: tuple[Operands, ...] | None
    triple: str = ""
    data_layout: str = ""
    has_debug_info: bool = False
    has_linker_options: bool = False


class Scenario(NamedTuple):
    kind: Kind
    modules: tuple[Sketch, ...]
    names: tuple[str, ...] = NAMES
    """A module keeps its name in another order, so that it need not be read again."""

    @property
    def command(self) -> Command:
        return "verify" if self.kind == "verify" else "link"


def leaves(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    else:
        for each in value:
            yield from leaves(each)


def _spell(value: Value) -> str:
    return value if isinstance(value, str) else f"!{{{', '.join(map(_spell, value))}}}"


@lru_cache(maxsize=1 << 15)
def _flag_text(flag: Operands) -> tuple[str, tuple[str, ...]]:
    """The flag, and the definitions that it needs."""
    return f" = {_spell(flag)}\n", tuple(LOCALS[each] for each in leaves(flag) if each in LOCALS)


@lru_cache(maxsize=256)
def _list_text(count: int) -> str:
    return f"!llvm.module.flags = !{{{', '.join(f'!{n}' for n in range(count))}}}\n"


@lru_cache(maxsize=_RECENT_MODULES)
def text_of(sketch: Sketch) -> str:
    flags, triple, data_layout, has_debug_info, has_linker_options = sketch
    text = f'target datalayout = "{data_layout}"\n' if data_layout else ""
    if triple:
        text += f'target triple = "{triple}"\n'
    if flags is not None:
        listed = _list_text(len(flags))
        needed: tuple[str, ...] = ()
        for number, flag in enumerate(flags):
            definition, needs = _flag_text(flag)
            listed += f"!{number}{definition}"
            needed += needs
        text += "".join(dict.fromkeys(needed)) + listed if needed else listed
    if has_debug_info:
        text += COMPILE_UNIT + "\n"
    if has_linker_options:
        text += "!llvm.linker.options = !{}\n"
    return text or "; no module flags\n"


def sources(scenario: Scenario) -> list[Source]:
    return list(map(Source, scenario.names, map(text_of, scenario.modules)))


def case_of(scenario: Scenario) -> Case:
    return generated("flags/fuzz", scenario.command, sources(scenario))


def library_differs(case: Case, dialect: Dialect) -> bool:
    """A library starts a new linker for each module, and that runs the ARM upgrade on all that is
    linked so far. llvm-link does not."""
    triples = (each for _, text in case.inputs for each in _TRIPLE.findall(text))
    has_upgrade = case.command == "link" and dialect.release >= ARM_UPGRADE_SINCE
    return has_upgrade and any(is_arm(each, dialect.release) for each in triples)


class Reader:
    """Gives what parsing a sketch's text would, but parses each operand only once."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._module = lru_cache(maxsize=_RECENT_MODULES)(self._read_module)
        self._flag = lru_cache(maxsize=1 << 15)(self._read_flag)
        self._leaf = lru_cache(maxsize=1 << 12)(self._read_leaf)
        # Never evicted: parsing one again would give another node, unequal to the first.
        self._local = cache(lambda text, _name: self._read_leaf(text))

    def modules(self, scenario: Scenario) -> list[FlagModule]:
        return list(map(self._module, scenario.modules, scenario.names))

    def _read_module(self, sketch: Sketch, name: str) -> FlagModule:
        flags, triple, layout, has_debug_info, has_linker_options = sketch
        return FlagModule(
            name,
            None if flags is None else tuple(map(self._flag, flags, repeat(name))),
            Target(triple, name) if triple else NO_TARGET,
            Target(layout, name) if layout else NO_TARGET,
            has_debug_info,
            has_linker_options,
        )

    def _read_flag(self, flag: Operands, name: str) -> Flag:
        return Flag.read(node([self._value(each, name) for each in flag]), self._dialect, name)

    def _value(self, value: Value, name: str) -> Metadata:
        if isinstance(value, str):
            return self._local(value, name) if value in LOCALS else self._leaf(value)
        return node([self._value(each, name) for each in value])

    def _read_leaf(self, text: str) -> Metadata:
        if _PLAIN_STRING.fullmatch(text):
            return text[2:-1]
        module = Module(
            f"{LOCALS.get(text, '')}!x = !{{!0}} !0 = !{{{text}}}",
            name=text,
            release=self._dialect.release,
        )
        return (module.named_metadata("x") or ())[0].node.operands[0]
