"""The oracle's prediction for a whole link, in this release and in the others."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from iroracle.dialect import RELEASES, Dialect
from iroracle.flags.model import APPEND, MAX, MIN, MIN_SINCE, REQUIRE, FlagModule
from iroracle.flags.prediction import FlagFacts, predict
from iroracle.prediction import Prediction
from iroracle_builds.explaining.survey import likeness
from iroracle_builds.explaining.trials import flag_of
from iroracle_grammar.values import Metadata, Node, node


def gathered(modules: Sequence[FlagModule]) -> Sequence[FlagModule]:
    """The same link, with each Append list after the first moved into the second.

    Appending copies the list so far, so a `CG Profile` in each input would take quadratic time.
    """
    places: dict[str | None, list[tuple[int, int]]] = {}
    entries: dict[str | None, list[Metadata]] = {}
    others: set[Metadata] = set()
    for number, module in enumerate(modules):
        for position, flag in enumerate(module.flags or ()):
            value = flag.value
            is_list = isinstance(value, Node) and not (value.kind or value.distinct)
            if flag.behavior == APPEND and is_list and isinstance(value, Node):
                if flag.key in places:
                    entries.setdefault(flag.key, []).extend(value.operands)
                    if places[flag.key][-1][0] == number:
                        others.add(flag.key)
                places.setdefault(flag.key, []).append((number, position))
            elif flag.behavior == REQUIRE and isinstance(value, Node):
                others.update(value.operands[:1])
            else:
                others.add(flag.key)
    flags = [dict(enumerate(module.flags or ())) for module in modules]
    for key in entries.keys() - others:
        _, (number, position), *rest = places[key]
        flags[number][position] = flags[number][position].with_value(node(entries[key]))
        for number, position in rest:
            del flags[number][position]
    return [
        module._replace(flags=tuple(kept.values())) if module.flags and entries else module
        for module, kept in zip(modules, flags, strict=True)
    ]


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
