"""How the implementations and uses that a tool left differ from those that it should."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from iroracle import Source, apply_implements
from iroracle.implements import hazards, rules
from iroracle.implements.analysis import Analysis
from iroracle.implements.linking import is_discardable
from iroracle_conformance.areas.implements import reading
from iroracle_conformance.areas.implements.planning import GLOBALDCE, O2, ImplementsFacts
from iroracle_conformance.experiment import Difference


class Result(NamedTuple):
    """What one step was given, and what it left."""

    step: ImplementsFacts
    after: Analysis
    checksum: str | None


def differences(result: Result, *, has_resolver: bool) -> Iterator[Difference]:
    step, after, checksum = result
    wanted, got = Counter(expected_lines(step)), Counter(lines(step, after))
    if wanted != got:
        missing, extra = ("; ".join(each) or "nothing" for each in (wanted - got, got - wanted))
        yield Difference("result", f"the result differs: it lacks {missing}, and has {extra}")
    elif step.action == "apply" and checksum != step.setting.checksum:
        ran = f"it returns {checksum}, not {step.setting.checksum}"
        yield Difference("checksum", f"the wrong functions run: {ran}")
    elif step.action == O2:
        yield from _after_optimizing(step.before, after, has_resolver)


def _after_optimizing(
    before: Analysis, after: Analysis, has_resolver: bool
) -> Iterator[Difference]:
    left = after.units[0].entities
    for each in before.stated:
        if each.name in left and left[each.name].implements != each.implements:
            yield Difference("attribute", f"the attribute is lost: {each} no longer has it")
    if errors := reading.errors(after):
        is_hazard = errors == [rules.signatures_match.id] and not has_resolver
        text = f"the result is ill formed: it breaks {', '.join(errors)}"
        yield Difference("damage", text, "", hazards.explaining(after) if is_hazard else ())


def expected_lines(step: ImplementsFacts) -> list[str]:
    before = step.before
    if step.action in ("link", GLOBALDCE):
        return (reading.after_link if step.action == "link" else reading.after_globaldce)(before)
    if step.action == O2:
        return lines(step, before)
    module = before.units[0].module
    text = apply_implements(module.index.text, llvm=module.release, limit=step.setting.limit).text
    resolved = reading.read([Source(module.name, text)], before.run.dialect) if text else before
    return lines(step, resolved)


def lines(step: ImplementsFacts, after: Analysis) -> list[str]:
    if step.action in ("link", GLOBALDCE):
        return reading.as_it_is(after)
    if step.action == O2:
        # Whether a discardable one stays is up to the inliner.
        kept = (each for each in after.stated if not is_discardable(each))
        return sorted(f"{each.name} implements {each.implements}" for each in kept)
    return reading.used(step.before, after)
