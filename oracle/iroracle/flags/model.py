"""A flag, and the part of a module that the flag rules look at."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, NamedTuple

from iroracle.dialect import Dialect
from iroracle.flags.specialised import operands
from iroracle.sources import langref
from iroracle_grammar.module import Module
from iroracle_grammar.values import Int, Metadata, Node, node

MODULE_FLAGS = langref("module-flags-metadata")
FLAG_LIST = "llvm.module.flags"
DESTINATION = "llvm-link"
"""What llvm-link calls everything that it has linked so far."""

ERROR: Final = 1
WARNING: Final = 2
REQUIRE: Final = 3
OVERRIDE: Final = 4
APPEND: Final = 5
APPEND_UNIQUE: Final = 6
MAX: Final = 7
MIN: Final = 8
MERGE_TARGET_ID: Final = -8
"""Written as 8 too: the proposal took that number before Min did."""
NAMES = {
    **dict(enumerate(("Error", "Warning", "Require", "Override", "Append", "AppendUnique"), 1)),
    MAX: "Max",
    MIN: "Min",
    MERGE_TARGET_ID: "MergeTargetID",
}
MIN_SINCE = 15
TARGET_ID_KEY = "target-id"

Operands = tuple[Metadata, ...]


class Flag(NamedTuple):
    """One operand of `!llvm.module.flags`, valid or not."""

    node: Node
    behavior: int | None
    key: str | None
    value: Metadata
    file: str = ""
    line: int | None = None
    owns_list: bool = False
    """The linker made the value, so nothing else points to it."""

    @classmethod
    def read(cls, node: Node, dialect: Dialect, file: str = "", line: int | None = None) -> Flag:
        first, second, value = (*operands(node, dialect.release), None, None, None)[:3]
        behavior = first.bits if isinstance(first, Int) else None
        key = second if isinstance(second, str) else None
        if behavior == MIN and "target-id" in dialect.proposals:
            is_target_id = key == TARGET_ID_KEY or isinstance(value, str)
            behavior = MERGE_TARGET_ID if is_target_id or dialect.release < MIN_SINCE else MIN
        return cls(node, behavior, key, value, file, line)

    def restated(self, behavior: int, key: str, value: Metadata) -> Flag:
        """A flag in this one's place, as an upgrade writes it."""
        made = node((Int(32, behavior), key, value))
        return Flag(made, behavior, key, value, self.file, self.line)

    def with_value(self, value: Metadata, *, distinct: bool = False) -> Flag:
        made = node((self.node.operands[0], self.key, value), distinct=distinct)
        return Flag(made, self.behavior, self.key, value, self.file, self.line, distinct)


class Target(NamedTuple):
    """A triple or data layout, and where it was written."""

    text: str = ""
    file: str = ""
    line: int | None = None


NO_TARGET = Target()


class Exempt(NamedTuple):
    """The differences in target that give no warning."""

    triple: bool = False
    data_layout: bool = False


class Absence(NamedTuple):
    """How one module came to lack a key."""

    has_no_flags: bool = False
    """It has no flag list, or an empty one and no module before it has a flag."""
    is_masked: bool = False
    """The key appears again in the module that is being linked, as the key of a Require."""
    was_warning: bool = False
    """The key was still Warning at the time."""


class FlagModule(NamedTuple):
    file: str
    flags: tuple[Flag, ...] | None
    """None if the module has no flag list, which LLVM does not treat like an empty one."""
    triple: Target = NO_TARGET
    data_layout: Target = NO_TARGET
    has_debug_info: bool = False
    has_linker_options: bool = False
    line: int | None = None

    @classmethod
    def read(cls, module: Module, dialect: Dialect) -> FlagModule:
        name, entries = module.name, module.named_metadata(FLAG_LIST)
        layout = Target(module.data_layout, name, module.target_line("datalayout"))
        names = module.metadata_names
        return cls(
            name,
            None
            if entries is None
            else tuple(Flag.read(each.node, dialect, name, each.line) for each in entries),
            Target(module.triple, name, module.target_line("triple")),
            layout,
            any(each.startswith("llvm.dbg.") or each == "llvm.gcov" for each in names)
            or module.has_attachment("dbg"),
            "llvm.linker.options" in names,
            module.index.line(names[FLAG_LIST][0].start) if FLAG_LIST in names else None,
        )


def find(flags: Iterable[Flag], key: str) -> Flag | None:
    return next((flag for flag in flags if flag.key == key and flag.behavior != REQUIRE), None)


def has_known_behavior(flag: Flag, release: int) -> bool:
    last = MIN if release >= MIN_SINCE else MAX
    return flag.behavior == MERGE_TARGET_ID or ERROR <= (flag.behavior or 0) <= last
