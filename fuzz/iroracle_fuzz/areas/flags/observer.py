"""Runs scenarios on the toolchains, and finds where they conflict with anything."""

from collections.abc import Iterator, Sequence
from functools import partial

from iroracle.catalogue import DEVIATIONS, RULES
from iroracle.flags.link_rules import loses_globals
from iroracle.flags.prediction import FlagFacts, as_ir, predict
from iroracle.flags.triples import is_arm
from iroracle.flags.upgrade_rules import ARM_UPGRADE_SINCE
from iroracle.prediction import Prediction
from iroracle.rule import AnyRule, Command
from iroracle_conformance.areas.flags.comparing import can_be_hidden
from iroracle_conformance.areas.flags.reading import observe
from iroracle_conformance.messages import SUBJECT, without_addresses
from iroracle_fuzz.area import Evidence, Signature, Trial, apart
from iroracle_fuzz.areas.flags import signatures
from iroracle_fuzz.areas.flags.evidence import Step, gather
from iroracle_fuzz.areas.flags.known import explain_breach
from iroracle_fuzz.areas.flags.laws import SUMMARIES, Breach, check_laws, run_checks
from iroracle_fuzz.areas.flags.scenario import Reader, Scenario, sources, text_of
from iroracle_fuzz.evidence import summary_of
from iroracle_fuzz.runner import Runner
from iroracle_toolchains import embedded
from iroracle_toolchains.toolchain import Invocation, Output

Found = Iterator[tuple[Signature, Scenario]]
Printout = tuple[str, str, str]
"""How a tool ends, the targets and flags that it prints, and its messages."""


class FlagObserver:
    """A trial keeps only its invocation and what each toolchain should print, which is quick to
    compare. Whatever does not match to the letter is predicted again and compared in full."""

    def __init__(self, runners: Sequence[Runner], strict: bool) -> None:
        self._runners = runners
        self._strict = strict
        self._readers = [Reader(runner.dialect) for runner in runners]
        self._pairs = list(zip(runners, self._readers, strict=True))
        self._has_opt = all(runner.has("opt") for runner in runners)
        # A rule whose only effect cannot be seen has not been reached.
        is_blind = all(runner.hidden for runner in runners)
        self._unseen = {rule for id, rule in RULES.items() if is_blind and can_be_hidden(id)}

    def predict(self, scenario: Scenario) -> Trial[Scenario] | None:
        if scenario.kind != "link" and not self._has_opt:
            return None
        printouts = []
        reached: frozenset[AnyRule] = frozenset()
        rationed = None
        for runner, reader in self._pairs:
            prediction = _predict(reader, scenario)
            run = prediction.run
            if run.undefined:
                if prediction.ending == "erratic" and not self._strict:
                    return None
                # A crash costs as much as a hundred other cases.
                rationed = run.undefined[0].why
            elif loses_globals in run.deviations and _library_may_differ(runner, scenario):
                rationed = "the library may crash on the null that a global leaves"
            reached = reached.union(run.rules)
            printouts.append(_printout(prediction))
        if self._unseen:
            reached -= self._unseen
        return Trial(scenario, reached, (invocation_of(scenario), printouts), rationed)

    def check(self, trials: Sequence[Trial[Scenario]], *, programs: bool) -> Found:
        for batch in apart(trials):
            yield from self._check_batch(batch, programs)
        for_laws = [trial.scenario for trial in trials if trial.scenario.kind == "laws"]
        for runner in self._runners:
            yield from self._check_laws(runner, for_laws, programs)

    def _check_batch(self, trials: Sequence[Trial[Scenario]], programs: bool) -> Found:
        batch = [trial.expected[0] for trial in trials]
        outputs: list[list[Output | None]] = []
        for which, (runner, reader) in enumerate(self._pairs):
            outputs.append([])
            for trial, output in zip(trials, runner.run(batch, programs=programs), strict=True):
                kept: Output | None = output
                departure = None
                if not _is_exactly(trial.expected[1][which], output):
                    built = _predict(reader, trial.scenario)
                    kept, departure = _compare(runner, trial, built, output, programs)
                outputs[which].append(kept)
                if departure:
                    yield departure, trial.scenario
                elif self._strict and kept:
                    built = _predict(reader, trial.scenario)
                    for signature in signatures.against_documents(built, kept, runner):
                        yield signature, trial.scenario
        for which in range(1, len(self._runners)):
            pair = (self._runners[0], self._runners[which])
            for trial, first, other in zip(trials, outputs[0], outputs[which], strict=True):
                if first and other and first != other:
                    expected = [_predict(self._readers[n], trial.scenario) for n in (0, which)]
                    for signature in signatures.between(pair, expected, [first, other]):
                        yield signature, trial.scenario

    def _check_laws(self, runner: Runner, scenarios: Sequence[Scenario], programs: bool) -> Found:
        for scenario, found in zip(scenarios, _breaches(runner, scenarios, programs), strict=True):
            files = sources(scenario) if found else []
            known = {each.law: explain_breach(each.law, files, runner.dialect) for each in found}
            if None in known.values() and _library_may_differ(runner, scenario, programs):
                if runner.library != embedded.NAME:
                    yield from self._check_laws(runner, [scenario], True)
                continue
            for law, deviation in known.items():
                if self._strict or not deviation:
                    yield Signature("law", runner.name, law, deviation), scenario

    def evidence(self, scenario: Scenario, signature: Signature) -> Evidence:
        kind, toolchain, cause, known = signature
        first = self._runners[0]
        involved = {each.name: [each] for each in self._runners}
        involved |= {signatures.both(first, each): [first, each] for each in self._runners}
        runners = involved[toolchain]
        invocation = invocation_of(scenario)
        steps = [Step(r, invocation, r.run([invocation], programs=True)[0]) for r in runners]
        summary = summary_of(signature, cause)
        if kind == "law":
            summary = SUMMARIES[cause]
            for breach in _breaches(runners[0], [scenario], True)[0]:
                if breach.law == cause:
                    steps = [Step(runners[0], *step) for step in breach.steps]
        elif kind == "difference":
            changed = DEVIATIONS.get(cause) or RULES.get(cause)
            summary = f"They differ in {cause}. {changed.summary if changed else ''}".strip()
        documented = kind == "law" or (kind != "difference" and known is not None)
        return gather(summary, steps, documented=documented)


def _predict(reader: Reader, scenario: Scenario) -> Prediction[FlagFacts]:
    command: Command = "verify" if scenario.kind == "verify" else "link"
    return predict(command, reader.modules(scenario), reader.dialect)


def _compare(
    runner: Runner,
    trial: Trial[Scenario],
    built: Prediction[FlagFacts],
    output: Output,
    programs: bool,
) -> tuple[Output | None, Signature | None]:
    """The output that counts, if any does, and how it departs from the prediction."""
    signature = signatures.against_oracle(built, observe(output, runner.dialect), runner)
    if not signature or not _library_may_differ(runner, trial.scenario, programs):
        return output, signature
    if runner.library == embedded.NAME:
        return None, None
    return _compare(runner, trial, built, runner.run([trial.expected[0]], programs=True)[0], True)


def _library_may_differ(runner: Runner, scenario: Scenario, programs: bool = False) -> bool:
    """A library starts a new linker for each module, and that runs the ARM upgrade on all that is
    linked so far. llvm-link does not, so there its word decides."""
    release = runner.dialect.release
    is_library = runner.library == embedded.NAME or (runner.library and not programs)
    if not is_library or release < ARM_UPGRADE_SINCE or scenario.kind == "verify":
        return False
    return any(is_arm(module.triple, release) for module in scenario.modules)


def succeeds(trial: Trial[Scenario]) -> bool:
    """Whether it should, on every toolchain."""
    printouts: list[Printout] = trial.expected[1]
    return not trial.rationed and all(ending == "ok" for ending, _, _ in printouts)


def invocation_of(scenario: Scenario) -> Invocation:
    files = tuple(zip(scenario.names, map(text_of, scenario.modules), strict=False))
    return Invocation("opt" if scenario.kind == "verify" else "llvm-link", files)


def _breaches(runner: Runner, scenarios: Sequence[Scenario], programs: bool) -> list[list[Breach]]:
    has_assembler = bool(scenarios) and runner.has("llvm-as")
    checks = [
        check_laws(sources(s), runner.dialect, has_assembler=has_assembler) for s in scenarios
    ]
    return run_checks(checks, partial(runner.run, programs=programs))


def _printout(prediction: Prediction[FlagFacts]) -> Printout:
    module, reports = prediction.facts.module, prediction.run.reports
    return (
        prediction.ending,
        as_ir(module) if module and prediction.ending == "ok" else "",
        "".join([f"{r.rule.severity}: {r.complaint.message}\n" for r in reports])
        if reports
        else "",
    )


def _is_exactly(expected: Printout, output: Output) -> bool:
    ending, stdout, stderr = output
    # The first two lines name the module.
    printed = stdout.split("\n", 2)[-1].lstrip("\n")
    if ending != expected[0] or printed != expected[1]:
        return False
    return stderr == expected[2] or _tidied(stderr) == expected[2]


def _tidied(stderr: str) -> str:
    """Each message as the oracle gives it, without what the verifier prints below."""
    lines = filter(None, without_addresses(stderr).split("\n"))
    return "".join(
        f"{line}\n" if line.startswith(("error: ", "warning: ")) else f"error: {line}\n"
        for line in lines
        if not SUBJECT.match(line)
    )
