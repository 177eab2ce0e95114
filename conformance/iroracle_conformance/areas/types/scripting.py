"""A case about types as a lit test."""

import re
import shlex
from collections.abc import Iterator

from iroracle.dialect import Dialect
from iroracle.prediction import Prediction
from iroracle.types.prediction import TypeFacts
from iroracle_conformance.areas.types.comparing import is_optimised, may_go
from iroracle_conformance.areas.types.experiment import files_of, has_cast, predict_case, printing
from iroracle_conformance.case import Case
from iroracle_conformance.lit.script import Script, Step, literal

_NAME = re.compile(r'target\("[^"]*"')


def script(case: Case, dialect: Dialect) -> Script:
    built = predict_case(case, dialect)
    documented, files = built.documented, files_of(built)
    names = shlex.join(name for name, _ in files)
    step = printing(built)
    prints = step and " ".join([step.program, "-S", *step.options, names])
    first = prints if prints and built.facts.command == "link" else f"llvm-as {names} -o %t.bc"
    if documented.ending != "ok":
        patterns = dict.fromkeys(each.rule.recognised_by for each in documented.run.reports)
        # FileCheck has POSIX expressions, which lack Python's classes.
        pattern = "|".join(filter(None, patterns)).replace(r"\w", "[a-z_]").replace(r"\S", "[^ ]")
        steps = [Step(first, succeeds=False, stderr=[": {{" + pattern.replace(r"\b", "") + "}}"])]
    elif prints:
        steps = [Step(f"{prints} -o %t.ll"), Step("llvm-as %t.ll -o %t.bc"), *_types(documented)]
    else:
        steps = [Step(first)]
    is_certain = built.ending != "erratic" and (
        not is_optimised(built) or documented.ending != "ok" or not built.deviations
    )
    ids = [each.id for each in built.deviations]
    return Script(files, steps, ids, is_certain or _is_reproducer(built))


def _is_reproducer(built: Prediction[TypeFacts]) -> bool:
    text = built.facts.surveys[0].module.index.text
    return is_optimised(built) and any(text in each.reproducer.inputs for each in built.deviations)


def _types(documented: Prediction[TypeFacts]) -> Iterator[Step]:
    """Each target type is still there. FileCheck cannot follow a symbol into its structs."""
    kept = [
        spelt
        for name, spelt in (documented.facts.types or {}).items()
        if not (is_optimised(documented) and may_go(documented, name))
    ]
    for name in sorted({each for spelt in kept for each in _NAME.findall(spelt)}):
        yield Step("cat %t.ll", stdout=[f": {literal(name)}"])
    for name, spelt in sorted((documented.facts.types or {}).items()):
        is_plain = "{" not in spelt and "opaque" not in spelt and "..." not in spelt
        if is_plain and spelt in kept:
            for target in dict.fromkeys(re.findall(r"target\([^()]*\)", spelt)):
                symbol = "{{" + re.sub(r"([^\w@])", r"[\1]", name) + "[( ]"
                escaped = re.sub(r"([^\w ,\"])", r"\\\1", target)
                line = f"{symbol}.*{escaped}|{escaped}.*{symbol[2:]}" + "}}"
                yield Step("cat %t.ll", stdout=[f": {line}"])
    if not has_cast(documented):
        yield Step("cat %t.ll", stdout=["-NOT: bitcast target("])
