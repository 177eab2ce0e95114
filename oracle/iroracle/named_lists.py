"""Named metadata apart from its module, so that a link need not keep the text of its inputs."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from iroracle_grammar.module import Entry, Module


class NamedLists(NamedTuple):
    file: str
    lists: Mapping[str, tuple[Entry, ...]]
    """By name, in the order of the text."""

    @classmethod
    def read(cls, module: Module, names: Collection[str]) -> NamedLists:
        present = (name for name in module.metadata_names if name in names)
        return cls(module.name, {name: module.named_metadata(name) or () for name in present})
