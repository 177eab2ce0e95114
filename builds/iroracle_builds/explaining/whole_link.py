"""The oracle's prediction for a whole link, in this release and in the others."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from iroracle.dialect import RELEASES, Dialect
from iroracle.flags.model import MAX, MIN, MIN_SINCE, FlagModule
from iroracle.flags.prediction import FlagFacts, predict
from iroracle.prediction import Prediction
from iroracle_builds.explaining.survey import likeness
from iroracle_builds.explaining.trials import flag_of
from iroracle_grammar.values import Metadata


def distinct(modules: Sequence[FlagModule]) -> list[FlagModule]:
    """The first and last of each kind, which decide whether the link succeeds."""
    first: dict[Hashable, int] = {}
    last: dict[Hashable, int] = {}
    for position, module in enumerate(modules):
        last[kind := likeness(module)] = position
        first.setdefault(kind, position)
    return [modules[position] for position in sorted({*first.values(), *last.values()})]


def accepting_releases(modules: Sequence[FlagModule], dialect: Dialect) -> tuple[int, ...]:
    return tuple(
        release
        for release in RELEASES
        if predict("link", modules, replace(dialect, release=release)).outcome == "ok"
    )


def without_min(modules: Sequence[FlagModule], dialect: Dialect) -> str | None:
    """Whether these flags would suit the releases before Min if it were edited to Max."""
    edited = [
        module._replace(
            flags=module.flags
            and tuple(
                flag_of(MAX, flag.key, flag.value) if flag.behavior == MIN and flag.key else flag
                for flag in module.flags
            )
        )
        for module in modules
    ]
    now = predict("link", modules, replace(dialect, release=max(dialect.release, MIN_SINCE + 1)))
    then = predict("link", edited, replace(dialect, release=MIN_SINCE - 1))
    keys = {flag.key for each in modules for flag in each.flags or () if flag.behavior == MIN}
    if not keys or now.outcome != "ok" or then.outcome != "ok":
        return None
    # An upgrade may respell "on", so compare with what was written.
    plain = [module._replace(triple=module.triple._replace(text="")) for module in modules]
    before, after = _values(predict("link", plain, now.run.dialect)), _values(then)
    changed = sorted(str(key) for key in keys if before.get(key) != after.get(key))
    verdict = (
        f"is not safe: it changes {', '.join(changed)}" if changed else "changes no value here"
    )
    return f"Min (8) needs LLVM {MIN_SINCE}; editing it to Max (7) {verdict}."


def _values(prediction: Prediction[FlagFacts]) -> dict[str | None, Metadata]:
    flags = prediction.facts.module and prediction.facts.module.flags
    return {flag.key: flag.value for flag in flags or ()}
