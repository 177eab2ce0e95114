"""A case about flags as a lit test."""

import re

from iroracle.flags.model import FlagModule
from iroracle.flags.prediction import FlagFacts, as_ir
from iroracle.prediction import Prediction
from iroracle_conformance.areas.flags.reading import comparable
from iroracle_conformance.lit.script import (
    NO_WARNING,
    PRINTED_A_MODULE,
    Script,
    Step,
    command_of,
    files_of,
    literal,
    recognising,
)
from iroracle_toolchains.toolchain import Invocation

_NODE_NUMBER = re.compile(r"!\d+")
_DISTINCT = re.compile(r"(?<=\d) = (?:distinct )?(?=!)")


def script(invocation: Invocation, expected: Prediction[FlagFacts]) -> Script:
    """Diagnostics are known by their rules' patterns, so that rewording them fails nothing."""
    command, files, module = command_of(invocation), files_of(invocation), expected.facts.module
    said = [NO_WARNING]
    for rule in (each.rule for each in expected.run.reports):
        severity = "warning:{{.*}}" * (rule.severity == "warning")
        said += [f": {severity}{recognising([rule])}", NO_WARNING]
    if expected.ending != "ok" or not module:
        return Script(files, [Step(command, succeeds=False, stderr=said)])
    checks = printing(comparable(expected.facts.command, module), expected)
    return Script(files, [Step(f"{command} 2>&1", stdout=[*said, PRINTED_A_MODULE, *checks])])


def printing(module: FlagModule, expected: Prediction[FlagFacts]) -> list[str]:
    """The checks that a tool printed this module, for the inputs of the prediction."""
    lines = as_ir(module).split("\n")
    # Whether a node is distinct is left open, as the documents leave it for appended lists.
    printed = [_DISTINCT.sub(" = {{(distinct )?}}", literal(each)) for each in lines if each]
    checks = [f": {each}{{{{$}}}}" for each in printed]
    if any(each.has_debug_info or each.has_linker_options for each in expected.facts.inputs):
        # Other metadata decides the numbers of the nodes.
        checks = [_NODE_NUMBER.sub("!{{[0-9]+}}", each) for each in checks]
    if module.flags is None:
        checks.append("-NOT: !llvm.module.flags")
    return checks
