"""What linking or verifying makes of the flags."""

from __future__ import annotations

from collections.abc import Container, Hashable, Sequence
from typing import NamedTuple

from iroracle.dialect import Dialect
from iroracle.flags.linker import link_flags
from iroracle.flags.load import load
from iroracle.flags.model import APPEND, APPEND_UNIQUE, FLAG_LIST, Flag, FlagModule
from iroracle.flags.verifier import verify_flags
from iroracle.prediction import Prediction
from iroracle.rule import Command, Crashes, Ending
from iroracle.run import Refused, Run
from iroracle_grammar.printer import Numbering
from iroracle_grammar.strings import quote
from iroracle_grammar.values import Node, node


class FlagFacts(NamedTuple):
    command: Command
    inputs: Sequence[FlagModule]
    module: FlagModule | None
    """What the verifier was given, if the tool got that far."""

    def again(self, dialect: Dialect) -> Prediction[FlagFacts]:
        return predict(self.command, self.inputs, dialect)

    def effect(self, prediction: Prediction[FlagFacts]) -> Hashable:
        """Two refusals have the same effect."""
        if prediction.ending != "ok" or not self.module:
            return None
        return essence(self.module), tuple(report.rule.id for report in prediction.run.reports)


def predict(
    command: Command, inputs: Sequence[FlagModule], dialect: Dialect
) -> Prediction[FlagFacts]:
    return predict_in(Run(dialect), command, inputs)


def predict_in(run: Run, command: Command, inputs: Sequence[FlagModule]) -> Prediction[FlagFacts]:
    module = None
    ending: Ending
    try:
        module = link_flags(run, inputs) if command == "link" else load(run, inputs[0])
        ending = "ok" if verify_flags(run, module) else "error"
    except Refused:
        ending = "error"
    except Crashes as crash:
        ending = crash.ending
    return Prediction(run, ending, FlagFacts(command, inputs, module))


def as_ir(module: FlagModule) -> str:
    """The module's targets and flags, as LLVM prints them."""
    layout, triple = module.data_layout.text, module.triple.text
    targets = f"target datalayout = {quote(layout)}\n" if layout else ""
    targets += f"target triple = {quote(triple)}\n" if triple else ""
    if module.flags is None:
        return targets
    flags = Numbering([flag.node for flag in module.flags]).named_metadata(FLAG_LIST)
    return f"{targets}\n{flags}" if targets else flags


def essence(module: FlagModule) -> str:
    """The same, leaving out whether appended lists are `distinct`, which no document mentions."""
    return as_ir(with_plain_lists(module, (APPEND, APPEND_UNIQUE)))


def with_plain_lists(module: FlagModule, behaviors: Container[int | None]) -> FlagModule:
    def plain(flag: Flag) -> Flag:
        if flag.behavior in behaviors and isinstance(flag.value, Node) and not flag.value.kind:
            return flag.with_value(node(flag.value.operands))
        return flag

    return module._replace(flags=module.flags and tuple(map(plain, module.flags)))
