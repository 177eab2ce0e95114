"""Sets aside each flag whose value a deviation makes unpredictable."""

from dataclasses import replace

from iroracle.flags.model import ERROR, REQUIRE, Flag, FlagModule
from iroracle.flags.prediction import FlagFacts, predict
from iroracle.prediction import Prediction
from iroracle_conformance.areas.flags.reading import AREAS
from iroracle_conformance.messages import read_messages
from iroracle_conformance.observation import Observation
from iroracle_grammar.printer import inline
from iroracle_grammar.values import Int, Node, node

_ZERO = Int(32, 0)


def without_those_flags(
    built: Prediction[FlagFacts], actual: Observation[FlagModule]
) -> tuple[Prediction[FlagFacts], Observation[FlagModule]] | None:
    """Each keeps its place, as a flag that merges in silence. What is said of it is left out."""
    rest, printed = built, actual.facts
    aside: list[Flag] = []
    while rest.ending == "erratic":
        flag = rest.run.undefined[-1].place
        if not isinstance(flag, Flag) or flag in aside:
            return None
        aside.append(flag)
        key = f"unpredictable flag {len(aside)}"
        inputs = [_standing_in(each, flag, key) for each in rest.facts.inputs]
        rest = predict(built.facts.command, inputs, built.run.dialect)
        printed = printed and _standing_in(printed, flag, key)
    if not aside:
        return None
    lines = actual.output.stderr.split("\n")
    about = [each for each in lines if _is_about(each, aside, rest)]
    output = actual.output._replace(stderr="\n".join(each for each in lines if each not in about))
    errors = [each for each in read_messages("\n".join(about), AREAS) if each.severity == "error"]
    if errors:
        rest = replace(rest, ending="error")
    if any(each.key for each in errors):
        # The link stopped at such a flag, so what would have come later is not due.
        del rest.run.reports[len(read_messages(output.stderr, AREAS)) :]
    return rest, actual._replace(output=output, facts=printed)


def _standing_in(module: FlagModule, culprit: Flag, key: str) -> FlagModule:
    def replaced(flag: Flag) -> Flag:
        if culprit.key is None or culprit.behavior == REQUIRE:
            is_aside = inline(flag.node) == inline(culprit.node)
        elif flag.behavior != REQUIRE:
            is_aside = flag.key == culprit.key
        else:
            is_required = isinstance(flag.value, Node) and flag.value.operands[:1] == (culprit.key,)
            return flag.with_value(node((key, _ZERO))) if is_required else flag
        return flag.restated(ERROR, key, _ZERO) if is_aside else flag

    return module._replace(flags=module.flags and tuple(map(replaced, module.flags)))


def _is_about(line: str, aside: list[Flag], rest: Prediction[FlagFacts]) -> bool:
    """The verifier names no key, so what it says beyond the rest is taken to be about these."""
    due = {each.rule.id for each in rest.run.reports}
    return any(
        each.rules and each.rules.isdisjoint(due)
        if each.key is None
        else any(each.key == flag.key for flag in aside)
        for each in read_messages(line, AREAS)
    )
