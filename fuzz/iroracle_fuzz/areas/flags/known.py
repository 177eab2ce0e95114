"""What comes of a broken law: the deviation behind it, and the evidence for it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from iroracle import Source
from iroracle.dialect import Dialect
from iroracle.flags.prediction import FlagFacts, as_ir
from iroracle.prediction import Prediction
from iroracle_conformance.areas.flags.experiment import FLAGS
from iroracle_conformance.case import Case, generated
from iroracle_conformance.judge import Trial, differences, judge
from iroracle_conformance.lit.script import files_of
from iroracle_conformance.recording import observed_behavior
from iroracle_fuzz.area import Evidence, Signature
from iroracle_fuzz.areas.flags.breaches import SUMMARIES, Breach, check_laws
from iroracle_fuzz.areas.flags.scenario import LOCALS
from iroracle_fuzz.evidence import gather
from iroracle_toolchains.bench import Bench
from iroracle_toolchains.routes.driven import bitcode_name
from iroracle_toolchains.toolchain import Invocation, Output

_HEADER = 'source_filename = "oracle"\n'
_SYMBOLS = "".join(text for leaf, text in LOCALS.items() if "@" in leaf)
_MOST_FIXED_AT_ONCE = 3


def _case(invocation: Invocation) -> Case:
    is_link = invocation.program == "llvm-link"
    return generated("flags/fuzz", "link" if is_link else "verify", files_of(invocation))


def is_predicted(
    law: str,
    files: Sequence[Source],
    dialect: Dialect,
    watch: Callable[[Prediction[FlagFacts]], None] = lambda _: None,
) -> bool:
    """Whether the oracle breaks the law too. `watch` sees each prediction."""

    def act(invocation: Invocation) -> Output:
        prediction = FLAGS.predict(_case(invocation), dialect)
        watch(prediction)
        ending = "crash" if prediction.ending == "erratic" else prediction.ending
        module, reports = prediction.facts.module, prediction.run.reports
        said = "".join(f"{each.rule.severity}: {each.complaint.message}\n" for each in reports)
        return Output(ending, _HEADER + as_ir(module) + _SYMBOLS if module else "", said)

    (breaches,) = check_laws(
        [files], dialect, lambda batch: list(map(act, batch)), has_assembler=law == "bitcode"
    )
    return any(breach.law == law for breach in breaches)


def explain_breach(law: str, files: Sequence[Source], dialect: Dialect) -> str | None:
    """A deviation without which the oracle would keep the law. None if it keeps it as it is."""
    met: dict[str, None] = {}
    undefined: list[str] = []

    def watch(prediction: Prediction[FlagFacts]) -> None:
        met.update(dict.fromkeys(sorted(each.id for each in prediction.run.deviations)))
        if prediction.run.undefined:
            undefined.extend(each.id for each in prediction.deviations[:1])

    def is_broken(fixed: Sequence[str]) -> bool:
        return is_predicted(law, files, replace(dialect, fixed=frozenset(fixed)), watch)

    if not is_broken(()):
        # Where the result depends on the build, any law may break.
        return next(iter(undefined), None)
    for count in range(1, _MOST_FIXED_AT_ONCE + 1):
        for fixed in combinations(list(met), count):
            if not is_broken(fixed):
                return fixed[0]
    return None


def law_evidence(signature: Signature, breach: Breach, bench: Bench) -> Evidence:
    """Its test is of a link of text that the documents would have go otherwise, if one is."""
    files: dict[str, str] = {}
    commands, behaviors, trials = [], {}, []
    for actual in breach.observations:
        (invocation,) = actual.invocations
        commands.append(bench.shell(invocation))
        if invocation.program == "llvm-as":
            commands[-1] += f" > {bitcode_name(invocation.files[0][0])}"
            continue
        # Bitcode stands for the text that was linked first.
        is_text = invocation.files[0][0].endswith(".ll")
        case = _case(invocation) if is_text else _case(breach.observations[0].invocations[0])
        files |= case.inputs
        trials.append(Trial(case, FLAGS, bench, FLAGS.predict(case, bench.dialect), actual))
        heading = f"{bench.toolchain.name}, llvm-link {' '.join(invocation.arguments)}"
        behaviors[heading] = observed_behavior(trials[-1])
    trial = max(
        trials, key=lambda t: any(d.is_documented for d in differences(t, t.built.documented))
    )
    evidence = gather(signature, trial, bench.alone(judge(trial)), SUMMARIES[breach.law])
    return evidence._replace(
        files=list(map(Source._make, files.items())),
        commands=commands,
        behaviors={"Expected": evidence.behaviors["Expected"], **behaviors},
    )
