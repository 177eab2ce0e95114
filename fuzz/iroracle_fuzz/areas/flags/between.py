"""How two toolchains differ, by the deviation or rule that changed between their releases."""

from collections.abc import Iterator

from iroracle.dialect import Dialect
from iroracle.flags.model import NO_TARGET, FlagModule
from iroracle.flags.prediction import FlagFacts, essence
from iroracle.prediction import Prediction
from iroracle_conformance.areas.flags.reading import comparable, read
from iroracle_conformance.judge import Trial
from iroracle_fuzz.area import Signature

FlagTrial = Trial[FlagFacts, FlagModule]


def both(one: str, other: str) -> str:
    return f"{one} and {other}"


def between(first: FlagTrial, second: FlagTrial) -> Iterator[Signature]:
    one, other = first.built, second.built
    hidden = any(each.bench.toolchain.hides_link_warnings for each in (first, second))
    # clang and lld are given a triple, and choose a data layout.
    has_targets = all(each.bench.toolchain.routes[0].keeps_layout for each in (first, second))
    gists = (_gist(each, hidden, has_targets) for each in (first, second))
    if "erratic" in (one.ending, other.ending) or len(set(gists)) == 1:
        return
    name = both(first.bench.toolchain.name, second.bench.toolchain.name)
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


def _gist(trial: FlagTrial, hidden: bool, has_targets: bool) -> tuple[object, ...]:
    output, (invocation,) = trial.actual[:2]
    # Both are read as the newest release, which spells each constant in one way.
    printed = read(invocation, output, Dialect()).facts
    if printed and not has_targets:
        printed = printed._replace(triple=NO_TARGET, data_layout=NO_TARGET)
    module = printed and essence(comparable(trial.case.command, printed))
    said = [(each.severity, each.rules) for each in trial.said if each.is_diagnostic]
    shown = [each for each in said if not (hidden and each[0] == "warning")]
    return output.ending, module, () if output.ending == "crash" else tuple(shown)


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
