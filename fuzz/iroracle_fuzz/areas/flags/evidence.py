"""Turns the runs that show a conflict into commands, a lit test and a documented case."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from iroracle import Source
from iroracle.flags.link_rules import new_key_is_added
from iroracle.flags.prediction import FlagFacts
from iroracle.prediction import Prediction
from iroracle_conformance.areas.flags.comparing import (
    difference,
    observed_behavior,
    predicted_behavior,
)
from iroracle_conformance.areas.flags.reading import observe
from iroracle_conformance.areas.flags.scripting import lit_step
from iroracle_conformance.case import Case, generated
from iroracle_conformance.lit.script import Script
from iroracle_conformance.lit.writing import single_file_test
from iroracle_conformance.results import Behavior
from iroracle_fuzz.area import Evidence
from iroracle_fuzz.areas.flags.known import predict_invocation
from iroracle_fuzz.evidence import documented_case
from iroracle_fuzz.runner import Runner
from iroracle_toolchains.toolchain import Invocation, Output


class Step(NamedTuple):
    runner: Runner
    invocation: Invocation
    output: Output


def gather(summary: str, steps: Sequence[Step], *, documented: bool) -> Evidence:
    """The test expects what the documents require, or else what the release is known to do."""
    files: dict[str, str] = {}
    commands = []
    behaviors: dict[str, Behavior] = {}
    candidates: list[tuple[bool, Invocation, Prediction[FlagFacts]]] = []
    for runner, invocation, output in steps:
        program, names = invocation.program, [name for name, _ in invocation.files]
        command = shlex.join([*(runner.subject.toolchain.command_line(program) or ()), *names])
        if program == "llvm-as":
            commands.append(f"{command} > {names[0].removesuffix('.ll')}.bc")
            continue
        commands.append(command)
        actual = observe(output, runner.dialect)
        heading = f"{runner.name}, {program} {' '.join(names)}"
        behaviors[heading] = observed_behavior(
            "link" if program == "llvm-link" else "verify", actual
        )
        if names[0].endswith(".ll"):
            files |= invocation.files
            built = predict_invocation(invocation, runner.dialect)
            expected = built.documented if documented or built.run.undefined else built
            departs = difference(expected, actual, hidden=runner.hidden, loosely=documented)
            candidates.append((bool(departs), invocation, expected))
    _, invocation, expected = max(candidates, key=lambda each: each[0])
    compares_tools = steps[0].runner is not steps[-1].runner
    return Evidence(
        summary,
        [Source(*file) for file in files.items()],
        commands,
        behaviors if compares_tools else {"Expected": predicted_behavior(expected), **behaviors},
        _lit_test(summary, invocation, expected),
        _documented_case(summary, invocation, expected.documented),
    )


def _lit_test(summary: str, invocation: Invocation, expected: Prediction[FlagFacts]) -> str:
    files = [Source(*each) for each in invocation.files]
    command = shlex.join([invocation.program, "-S", *(each.name for each in files)])
    return single_file_test(summary, Script(files, [lit_step(command, expected)]))


def _documented_case(
    summary: str, invocation: Invocation, documented: Prediction[FlagFacts]
) -> Case:
    dialect = documented.run.dialect
    case = generated("flags/fuzz", documented.facts.command, map(Source._make, invocation.files))
    # The first rule gives the case its area, and a proposal's id sorts last.
    rules = sorted((rule.id for rule in documented.run.rules), reverse=bool(dialect.proposals))
    return documented_case(case, summary, rules or [new_key_is_added.id], dialect)
