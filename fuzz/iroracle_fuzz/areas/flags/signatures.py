"""Names a conflict by its cause, so that the same fault gives the same signature in any case."""

from collections.abc import Iterator
from itertools import zip_longest

from iroracle.dialect import Dialect
from iroracle.flags.model import FlagModule
from iroracle.flags.prediction import FlagFacts, essence
from iroracle.prediction import Prediction
from iroracle_conformance.areas.flags.comparing import (
    can_be_hidden,
    difference,
    matching_fix,
    message_difference,
)
from iroracle_conformance.areas.flags.reading import Observation, comparable, observe
from iroracle_fuzz.area import Signature
from iroracle_fuzz.runner import Runner
from iroracle_grammar.printer import inline
from iroracle_toolchains.toolchain import Output

_MOST_FLAGS_IN_A_CASE = 80
_KINDS = {"crash": "crash", "timeout": "timeout"}


def against_oracle(
    built: Prediction[FlagFacts], actual: Observation, runner: Runner
) -> Signature | None:
    """How the tool departs from the release as we know it."""
    if not difference(built, actual, hidden=runner.hidden):
        return None
    # Trying each set of fixes would take seconds on a pack, which is about to be split anyway.
    is_pack = sum(len(each.flags or ()) for each in built.facts.inputs) > _MOST_FLAGS_IN_A_CASE
    if not is_pack and (fixed := matching_fix(built, actual, hidden=runner.hidden)):
        deviation = min(fixed.run.dialect.fixed)
        return Signature("fixed", runner.name, deviation, deviation)
    kind = _KINDS.get(actual.output.ending, "mismatch")
    return Signature(
        kind, runner.name, f"{built.facts.command}: {_cause(built, actual, runner.hidden)}"
    )


def against_documents(
    built: Prediction[FlagFacts], output: Output, runner: Runner
) -> Iterator[Signature]:
    """For a tool that did as predicted: the known deviations that showed."""
    # Whatever asserts counts as a deviation, even if the difference that shows is another's.
    is_mixed = built.run.undefined and built.ending in ("ok", "error") and built.deviations[1:]
    if not built.deviations or is_mixed:
        return
    actual = observe(output, runner.dialect)
    if difference(built.documented, actual, hidden=runner.hidden, loosely=True):
        # By the prediction, since an erratic tool ends differently from run to run.
        is_crash = built.ending in ("crash", "erratic")
        culprits = [built.run.undefined_by] if is_crash else built.deviations
        kind = "crash" if is_crash else "mismatch"
        yield from (Signature(kind, runner.name, each.id, each.id) for each in culprits if each)


def _cause(built: Prediction[FlagFacts], actual: Observation, hidden: bool) -> str:
    ending = actual.output.ending
    if ending in _KINDS:
        return f"{ending} instead of {built.ending}"
    if message_difference(built, actual.messages, hidden=hidden):
        wanted = [r.rule.id for r in built.run.reports if not (hidden and can_be_hidden(r.rule.id))]
        said = [each.rules for each in actual.messages if each.rules or each.is_marked]
        for rules in said:
            if not (match := next((id for id in wanted if id in rules), None)):
                return f"unexpected {min(rules, default='message')}"
            wanted.remove(match)
        return (
            f"missing {wanted[0]}" if wanted else "diagnostics of other keys, or in another order"
        )
    if ending != built.ending:
        return f"{ending} instead of {built.ending}"
    if not (built.facts.module and actual.module):
        return "unreadable output"
    return _first_difference(built.facts.module, actual.module)


def _first_difference(one: FlagModule, other: FlagModule) -> str:
    for ours, theirs in zip_longest(one.flags or (), other.flags or ()):
        if not (ours and theirs) or ours.key != theirs.key:
            return "keys or their order differ"
        if inline(ours.node) != inline(theirs.node):
            return f"a flag of behaviour {ours.behavior} differs"
    return "targets or sharing differ"


def both(one: Runner, other: Runner) -> str:
    return f"{one.name} and {other.name}"


def between(
    runners: tuple[Runner, Runner], predictions: list[Prediction[FlagFacts]], outputs: list[Output]
) -> Iterator[Signature]:
    """How two toolchains differ, by the deviation or rule that changed between their releases."""
    one, other = predictions
    if "erratic" in (one.ending, other.ending):
        return
    hidden = any(runner.hidden for runner in runners)
    first, second = (_gist(one, output, hidden) for output in outputs)
    if first == second:
        return
    name = both(*runners)
    changed = sorted(
        each.id
        for each in {*one.deviations} ^ {*other.deviations}
        if (one.run.release in each.releases) != (other.run.release in each.releases)
    )
    if changed and one.documented.effect == other.documented.effect:
        yield from (Signature("difference", name, id, id) for id in changed)
    elif one.ending == other.ending and (asserted := one.run.undefined_by):
        # Only one of them was built with assertions.
        yield Signature("difference", name, asserted.id, asserted.id)
    else:
        yield Signature("difference", name, _changed_rule(one, other))


def _gist(prediction: Prediction[FlagFacts], output: Output, hidden: bool) -> tuple[object, ...]:
    # Both are read as the newest release, which spells each constant in one way.
    actual = observe(output, Dialect())
    module = actual.module and essence(comparable(prediction.facts.command, actual.module))
    said = [(m.severity, m.rules) for m in actual.messages if m.rules or m.is_marked]
    shown = [each for each in said if not (hidden and each[0] == "warning")]
    return output.ending, module, [] if output.ending == "crash" else shown


def _changed_rule(one: Prediction[FlagFacts], other: Prediction[FlagFacts]) -> str:
    """Upgrades and the verifier come first, since the rest follows from them."""
    reported = {r.rule for r in one.run.reports} ^ {r.rule for r in other.run.reports}
    applied = one.run.rules ^ other.run.rules
    upgrades = {rule for rule in one.run.rules | other.run.rules if ".upgrade." in rule.id}
    verifier = {rule for rule in reported if ".verify." in rule.id}
    for rules in (applied & upgrades, verifier, upgrades, reported, applied):
        if rules:
            return min(rule.id for rule in rules)
    return "the result"
