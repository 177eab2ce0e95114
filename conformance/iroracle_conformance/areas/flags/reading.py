"""Reads back what a tool made of the flags."""

from iroracle.dialect import Dialect
from iroracle.flags.model import FlagModule, Target
from iroracle.rule import Command
from iroracle_conformance.observation import Observation, observed
from iroracle_grammar.module import Module
from iroracle_toolchains.toolchain import Invocation, Output

AREAS = ("flags", "target-id")
"""Those that have rules about flags."""


def observe(invocation: Invocation, output: Output, dialect: Dialect) -> Observation[FlagModule]:
    def read(text: str) -> FlagModule:
        return FlagModule.read(Module(text, name="its output", release=dialect.release), dialect)

    return observed(invocation, output, read)


def comparable(command: Command, module: FlagModule) -> FlagModule:
    """opt fills in a missing data layout from the triple, which is not ours to predict."""
    return module._replace(data_layout=Target()) if command == "verify" else module
