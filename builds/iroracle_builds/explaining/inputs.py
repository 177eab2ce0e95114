"""The modules of a build, and where each came from."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from iroracle.areas import link_findings, matters_to_link
from iroracle.dialect import DEFAULT_RELEASE, Dialect
from iroracle.flags.model import REQUIRE, Flag, FlagModule
from iroracle.flags.triples import meaning
from iroracle.named_lists import NamedLists
from iroracle.result import Findings
from iroracle.target_id.attributes import ids_in
from iroracle_builds.reading.origin import Origin
from iroracle_grammar.errors import InputError
from iroracle_grammar.module import Entry, Module
from iroracle_grammar.target_id import TargetId


@dataclass(frozen=True, eq=False)
class Input:
    origin: Origin
    module: FlagModule
    """As written."""
    target_ids: tuple[TargetId, ...] = ()
    """That its functions' attributes state."""
    code: Module | None = None
    """The whole text, if more than its flags may matter to a link."""
    named: Mapping[str, tuple[Entry, ...]] = field(default_factory=dict)
    """The named metadata that its parser was asked for."""

    @property
    def name(self) -> str:
        return self.origin.name


class InputParser:
    """Most objects of a build have the same outline, which is then parsed only once."""

    def __init__(self, dialect: Dialect, names: Collection[str] = ()) -> None:
        self._dialect = dialect
        self._names = names
        self._parsed: dict[str, Input] = {}
        self._is_shareable: dict[str, bool] = {}

    def parse(self, origin: Origin, text: str, code: str | None = None) -> Input:
        """Raises InputError. `code` is the whole text of bitcode, of which `text` is an outline."""
        if code:
            whole = Module(code, name=origin.name, release=self._dialect.release)
            return replace(self.parse(origin, text), code=whole)
        if not origin.is_bitcode:
            return self._parse(origin, text)
        if self._is_shareable.get(text):
            return _moved(self._parsed[text], origin)
        try:
            fresh = _without_lines_of_named(_moved(self._parse(origin, text), origin))
        except InputError as error:
            raise InputError(origin.name, None, f"damaged bitcode: {error.cause}") from None
        if text in self._parsed:
            # Not so if a node is distinct, or otherwise equals nothing in another module.
            old = self._parsed[text]
            is_same = nodes(fresh.module) == nodes(old.module) and fresh.named == old.named
            self._is_shareable[text] = is_same
        self._parsed[text] = fresh
        return fresh

    def _parse(self, origin: Origin, text: str) -> Input:
        module = Module(text, name=origin.name, release=self._dialect.release)
        code = module if matters_to_link(module, self._dialect) else None
        named = NamedLists.read(module, self._names).lists
        return Input(origin, FlagModule.read(module, self._dialect), ids_in(module), code, named)


def nodes(module: FlagModule) -> tuple[object, ...] | None:
    """Equal for modules whose flags are the same to LLVM."""
    return None if module.flags is None else tuple(flag.node for flag in module.flags)


def _moved(input: Input, origin: Origin) -> Input:
    """Under another name, and without lines, which bitcode does not have."""
    old, name = input.module, origin.name
    module = old._replace(
        file=name,
        line=None,
        flags=old.flags
        and tuple(Flag(f.node, f.behavior, f.key, f.value, name) for f in old.flags),
        triple=old.triple._replace(file=name, line=None),
        data_layout=old.data_layout._replace(file=name, line=None),
    )
    return Input(origin, module, input.target_ids, None, input.named)


def _without_lines_of_named(input: Input) -> Input:
    named = {name: tuple(Entry(e.node, None) for e in each) for name, each in input.named.items()}
    return replace(input, named=named) if named else input


def with_behaviors(input: Input, behaviors: Mapping[str, int]) -> Input:
    def changed(flag: Flag) -> Flag:
        if flag.key is None or flag.key not in behaviors or flag.behavior == REQUIRE:
            return flag
        return flag.restated(behaviors[flag.key], flag.key, flag.value)

    flags = input.module.flags
    return replace(input, module=input.module._replace(flags=flags and tuple(map(changed, flags))))


def check_code(inputs: Sequence[Input], dialect: Dialect) -> list[Findings]:
    """What the other areas say of the link of these inputs. Bitcode has no lines."""
    bitcode = {each.name for each in inputs if each.origin.is_bitcode}
    return [
        found._replace(
            diagnostics=tuple(
                replace(each, line=None) if each.file in bitcode else each
                for each in found.diagnostics
            )
        )
        for found in link_findings([each.code for each in inputs if each.code], dialect)
    ]


def architecture(input: Input) -> str:
    return meaning(input.module.triple.text, DEFAULT_RELEASE).architecture
