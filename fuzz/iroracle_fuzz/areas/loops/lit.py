"""A finding as a lit test, which fails while opt departs from what is expected."""

import shlex
from collections.abc import Iterator, Sequence

from iroracle import Source
from iroracle.loops.examples import FIRST_MARKER, HEADERS
from iroracle.loops.pipeline_rules import PARTICIPLES
from iroracle.loops.prediction import LoopFacts
from iroracle.prediction import Prediction
from iroracle_conformance.areas.loops.comparing import differences
from iroracle_conformance.areas.loops.reading import Observation
from iroracle_conformance.areas.loops.running import FILE, driver
from iroracle_conformance.areas.loops.scripting import as_string
from iroracle_conformance.case import Case
from iroracle_conformance.execution import MAIN
from iroracle_conformance.lit.script import Script, Step
from iroracle_conformance.lit.writing import single_file_test
from iroracle_fuzz.evidence import through_the_suite


def lit_test(
    documented: Case, options: Sequence[str], expected: Prediction[LoopFacts], actual: Observation
) -> str:
    text = expected.facts.loops.module.index.text
    kinds = {each.kind for each in differences(expected, actual)}
    files = [Source(FILE, text)]
    checks = list(_plain_checks(expected, actual)) if actual.output.ending == "ok" else []
    if "result" in kinds:
        files.append(Source("driver.ll", f"{driver(text)}{MAIN}"))
        checks += [f"cat {name} driver.ll | lli > {name}.out" for name in (FILE, "after.ll")]
        checks.append(f"diff {FILE}.out after.ll.out")
    if not checks and "outcome" not in kinds:
        return single_file_test(documented.title, through_the_suite(documented))
    opt = "not " * (expected.ending == "error") + shlex.join(["opt", "-S", *options, FILE])
    steps = list(map(Step, [f"{opt} > after.ll 2> said", *checks]))
    return single_file_test(documented.title, Script(files, steps))


def _plain_checks(expected: Prediction[LoopFacts], actual: Observation) -> Iterator[str]:
    """What grep can see of the conflict: a warning, or a name or copies that are missing."""
    printed = actual.output.stdout
    warned = expected.facts.warnings
    for name, participle in PARTICIPLES.items() if actual.warnings is not None else ():
        is_said = name in (actual.warnings or ())
        if (is_said and name not in warned) or (not is_said and warned.get(name)):
            yield f"{'not ' * is_said}grep -q 'warning: .*loop not {participle}' said"
    for slot in expected.facts.slots:
        certain = [each for each in slot.versions if each.is_certain]
        for name in sorted({attribute.name for each in certain for attribute in each.attributes}):
            if (spelt := as_string(name)) not in printed:
                yield f"grep -qF '{spelt}' after.ll"
        marker = str(FIRST_MARKER + 10 * HEADERS.index(slot.loop.header))
        copies = sum(each.copies for each in certain if each.part != "coincident")
        if 0 < sum(marker in line for line in printed.splitlines()) < copies:
            yield f"grep {marker} after.ll | head -n {copies} | wc -l | grep -qw {copies}"
