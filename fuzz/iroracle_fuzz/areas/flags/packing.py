"""Puts many cases into one link, each under keys of its own."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from iroracle_fuzz.area import Candidate, Pick
from iroracle_fuzz.areas.flags import vocabulary as words
from iroracle_fuzz.areas.flags.generator import flags_for, plain_themes, renamed
from iroracle_fuzz.areas.flags.observer import succeeds
from iroracle_fuzz.areas.flags.scenario import Scenario, Sketch, Value
from iroracle_fuzz.areas.flags.vocabulary import Theme
from iroracle_fuzz.observing import Observer

_MODULE_COUNTS = (2, 3, 2, 4, 3, 5)
_PACK = 200


def pack(
    pick: Pick,
    observer: Observer[Scenario],
    cases: int,
    themes_of: Callable[[Pick], list[Theme]] = plain_themes,
) -> Iterator[Candidate[Scenario]]:
    """The first error ends a link, so only cases that succeed can share one."""
    for start in range(0, cases, _PACK):
        count = pick(_MODULE_COUNTS)
        members: list[Candidate[Scenario]] = []
        while len(members) < min(cases - start, _PACK):
            themes = themes_of(pick)
            modules = tuple(Sketch(flags_for(pick, themes)) for _ in range(count))
            # A module without flags would not be without them in the pack.
            if not all(module.flags for module in modules):
                continue
            candidate = observer.predict(Scenario("link", modules))
            # Only one conflict of a pack is seen, and a waived one must not hide another.
            if candidate and any(each.is_reached_by(candidate) for each in observer.waivers):
                continue
            if candidate and succeeds(candidate):
                members.append(candidate)
        yield _packed(observer, members)


def _packed(
    observer: Observer[Scenario], members: Sequence[Candidate[Scenario]]
) -> Candidate[Scenario]:
    if len(members) == 1:
        return members[0]
    modules = tuple(
        Sketch(
            tuple(
                renamed(flag, _names(slot))
                for slot, module in enumerate(column)
                for flag in module.flags or ()
            )
        )
        for column in zip(*(member.scenario.modules for member in members), strict=True)
    )
    # The oracle is asked about the whole pack, so nothing rests on the cases being independent.
    candidate = observer.predict(Scenario("link", modules))
    assert candidate
    halves = (members[: len(members) // 2], members[len(members) // 2 :])
    return candidate._replace(
        cases=len(members), halves=lambda: (_packed(observer, half) for half in halves)
    )


@cache
def _names(slot: int) -> dict[Value, str]:
    return {key: f'!"{slot}.{key[2:]}' for key in words.KEYS + words.REQUIRE_KEYS}
