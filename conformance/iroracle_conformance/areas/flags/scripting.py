"""A case about flags as a lit test."""

import re
import shlex

from iroracle.api import read_modules
from iroracle.dialect import Dialect
from iroracle.flags.prediction import FlagFacts, as_ir, predict
from iroracle.prediction import Prediction
from iroracle_conformance.areas.flags.reading import PROGRAMS, comparable
from iroracle_conformance.case import Case
from iroracle_conformance.lit.script import Script, Step, literal

_NO_WARNING = "-NOT: warning: {{[Ll]inking|ignoring}}"
_NODE_NUMBER = re.compile(r"!\d+")
_DISTINCT = re.compile(r"(?<=\d) = (?:distinct )?(?=!)")


def script(case: Case, dialect: Dialect) -> Script:
    built = predict(case.command, read_modules(case.inputs, dialect), dialect)
    expected = built.documented if built.deviations else built
    command = shlex.join([PROGRAMS[case.command], "-S", *(name for name, _ in case.inputs)])
    # An assertion stops only some builds, and a stray read may do no harm.
    is_certain = built.ending != "erratic" and not (
        built.run.undefined and built.effect[:-1] == expected.effect[:-1]
    )
    deviations = [each.id for each in built.deviations]
    return Script(case.inputs, [lit_step(command, expected)], deviations, is_certain)


def lit_step(command: str, expected: Prediction[FlagFacts]) -> Step:
    """Diagnostics are known by their rules' patterns, so that rewording them fails nothing."""
    said = [_NO_WARNING]
    for rule in (each.rule for each in expected.run.reports):
        pattern = "{{.*" + _posix(rule.recognised_by or "error") + "}}"
        said += [f": {'warning:' * (rule.severity == 'warning')}{pattern}", _NO_WARNING]
    if expected.ending != "ok" or not expected.facts.module:
        return Step(command, succeeds=False, stderr=said)
    lines = as_ir(comparable(expected.facts.command, expected.facts.module)).split("\n")
    # Whether a node is distinct is left open, as the documents leave it for appended lists.
    printed = [_DISTINCT.sub(" = {{(distinct )?}}", literal(each)) for each in lines if each]
    checks = [f": {each}{{{{$}}}}" for each in printed]
    if any(each.has_debug_info or each.has_linker_options for each in expected.facts.inputs):
        # Other metadata decides the numbers of the nodes.
        checks = [_NODE_NUMBER.sub("!{{[0-9]+}}", each) for each in checks]
    if expected.facts.module.flags is None:
        checks.append("-NOT: !llvm.module.flags")
    return Step(f"{command} 2>&1", stdout=[*said, ": ModuleID", *checks])


def _posix(pattern: str) -> str:
    return (
        pattern.replace("(?:", "(")
        .replace(r"\w", "[[:alnum:]_]")
        .replace(r"\d", "[0-9]")
        .join("()")
    )
