"""Writes the suite as lit tests that need only lit, FileCheck and LLVM's programs."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from string import Template
from textwrap import wrap

from iroracle.catalogue import DEVIATIONS
from iroracle.dialect import PROPOSALS, Dialect
from iroracle.prediction import F, Prediction
from iroracle_conformance import own_cases
from iroracle_conformance.areas import experiment_for
from iroracle_conformance.case import Case
from iroracle_conformance.experiment import ABSENT, Experiment
from iroracle_conformance.lit.script import PRINTED_A_MODULE, Script, Step, command_of, files_of
from iroracle_conformance.lit.writing import programs_needed, suite_test
from iroracle_conformance.observation import S
from iroracle_conformance.stated import absent_proposal, assumed_dialect, oracle_disagrees
from iroracle_grammar.strings import to_bytes

CONFIG = "lit.cfg.py"
_LONGEST_NAME = 80


@dataclass
class Exported:
    tests: dict[str, Case] = field(default_factory=dict)
    """By their paths below the folder."""
    expected_failures: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    """How many cases, for each reason."""
    at_odds: list[str] = field(default_factory=list)
    """The ids of the user's own cases that are exported although the oracle disagrees."""


def export(cases: Sequence[Case], dialect: Dialect, folder: Path) -> Exported:
    exported = Exported()
    taken: set[str] = set()
    deviations: set[str] = set()
    programs: set[str] = set()
    for case in (each for each in cases if dialect.release in each.releases):
        script = _script(case, dialect)
        if isinstance(script, str):
            exported.left_out[script] += 1
            continue
        path = folder / _path(case.id, taken)
        inputs = path.parent / "Inputs" / path.stem
        inputs.mkdir(parents=True, exist_ok=True)
        for name, text in script.files:
            (inputs / name).write_bytes(to_bytes(text))
        path.write_bytes(to_bytes(suite_test(case, script, f"Inputs/{path.stem}")))
        exported.tests[path.relative_to(folder).as_posix()] = case
        exported.expected_failures += bool(script.deviations and script.is_certain)
        exported.at_odds += [case.id] * _is_at_odds(case, dialect)
        deviations.update(script.deviations)
        programs.update(programs_needed(script))
    if exported.tests:
        (folder / CONFIG).write_text(_config(dialect, deviations, programs), encoding="utf-8")
    return exported


def _is_at_odds(case: Case, dialect: Dialect) -> bool:
    """It is the user's own, and the oracle disagrees with it."""
    return own_cases.decides(case) and bool(oracle_disagrees(case, assumed_dialect(case, dialect)))


def _script(case: Case, dialect: Dialect) -> Script | str:
    proposal = absent_proposal(case, dialect)
    experiment = experiment_for(case)
    built = ABSENT.format(proposal) if proposal else experiment.predict(case, dialect)
    if isinstance(built, str):
        needed = (each for each in PROPOSALS if built == ABSENT.format(each))
        return next((f"they need --with {each}" for each in needed), built)
    if _is_at_odds(case, dialect):
        own = own_cases.script(case, experiment, built)
        if isinstance(own, str) or own.steps[0].succeeds:
            return own
        return _with_control(own, case, experiment, built)
    script = script_for(case, experiment, built.documented if built.deviations else built)
    if isinstance(script, str):
        return script
    fails = experiment.fails_script(built) if built.deviations else False
    shown = DEVIATIONS.get(case.id.partition("/deviation/")[2])
    if fails is not False:
        ids = [each.id for each in built.deviations]
        return script._replace(deviations=ids, is_certain=bool(fails))
    if shown and shown.applies_to(dialect):
        # It would pass, and so say that the deviation is gone.
        return "they reproduce a deviation that FileCheck cannot see"
    return script


def script_for(case: Case, experiment: Experiment[F, S], expected: Prediction[F]) -> Script | str:
    """Where no words are known for an error, the test runs the case's control too."""
    script = experiment.script(case, expected)
    errors = [each.rule for each in expected.run.reports if each.rule.severity == "error"]
    is_known = expected.ending != "error" or all(each.recognised_by for each in errors)
    if isinstance(script, str) or is_known:
        return script
    return _with_control(script, case, experiment, expected)


def _with_control(
    script: Script, case: Case, experiment: Experiment[F, S], expected: Prediction[F]
) -> Script:
    dialect = replace(expected.run.dialect, strict=False)
    predicted = (
        (c, experiment.predict(c, dialect)) for c in experiment.closest_controls(case, expected)
    )
    control = next(c for c, p in predicted if not isinstance(p, str) and p.outcome == "ok")
    renamed = tuple((f"control-{name}", text) for name, text in control.inputs)
    given = experiment.invocation(case, expected)._replace(files=renamed)
    accepted = Step(command_of(given), stdout=[PRINTED_A_MODULE])
    return Script([*script.files, *files_of(given)], [accepted, *script.steps])


def _path(id: str, taken: set[str]) -> str:
    """A name that every file system and shell takes, and that no other test has in any case."""
    *folders, name = (
        re.sub(r"^\W|[^-\w+=,.]", "_", each, flags=re.ASCII) for each in id.split("/")
    )
    stem = "/".join([*(each[:_LONGEST_NAME] for each in folders), name[:_LONGEST_NAME]])
    if stem != id or stem.lower() in taken:
        stem += f"-{hashlib.sha256(to_bytes(id)).hexdigest()[:6]}"
    taken.add(stem.lower())
    return f"{stem}.test"


def _config(dialect: Dialect, deviations: set[str], programs: set[str]) -> str:
    template = Template((files(__package__) / "lit.cfg.template").read_text("utf-8"))
    listed = [
        f"    {line}\n"
        for id in sorted(deviations)
        for line in (*(f"# {each}" for each in wrap(DEVIATIONS[id].summary, 90)), f'"{id}",')
    ]
    return template.substitute(
        release=dialect.release, deviations="".join(listed), programs=repr(sorted(programs))
    )
