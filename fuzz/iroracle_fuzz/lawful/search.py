"""Looks for a smallest link that breaks each law: among all small ones, then by Hypothesis."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import partial
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hypothesis import Phase, find, settings
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import NoSuchExample

from iroracle.catalogue import DEVIATIONS
from iroracle.dialect import Dialect
from iroracle.flags.examples import NO_FLAGS
from iroracle.flags.prediction import FlagFacts, as_ir, predict
from iroracle.prediction import Prediction
from iroracle_fuzz.areas.flags.laws import LAWS, Linked
from iroracle_fuzz.lawful.subjects import Member, Subject, as_module, is_valid, subjects
from iroracle_grammar.printer import inline
from iroracle_toolchains.bench import Steps, together

Members = tuple[Member, ...]
_RANDOM_LINKS = 25
_RANDOM_LINKS_OF_A_NEW_BEHAVIOR = 250


class Standing(IntEnum):
    """Of a law. The worst that was found is the one that is shown."""

    HOLDS = 0
    BY_DESIGN = 1
    """The documents, or the extension, give the law up here."""
    DEVIATION = 2
    """A known defect of the release breaks it."""
    BROKEN = 3


class Shown(NamedTuple):
    """One of the links that a counterexample compares."""

    inputs: list[str]
    output: str | None
    """The file in which a later link finds the result."""
    outcome: str
    flags: list[str]
    errors: list[str]


@dataclass
class Entry:
    behavior: str
    law: str
    standing: Standing = Standing.HOLDS
    checked: int = 0
    """On how many different links."""
    counterexample: list[str] | None = None
    """The modules `m0.ll`, `m1.ll` and so on."""
    links: list[Shown] = field(default_factory=list)
    deviation: str | None = None

    @property
    def status(self) -> str:
        return self.standing.name.lower().replace("_", "-")

    def as_json(self) -> dict[str, object]:
        return {
            "behavior": self.behavior,
            "law": self.law,
            "holds": self.standing is Standing.HOLDS,
            "status": self.status,
            "checked": self.checked,
            "deviation": self.deviation,
            "counterexample": self.counterexample,
            "links": [each._asdict() for each in self.links],
        }


def check_dialect(dialect: Dialect, names: Sequence[str] = ()) -> list[Entry]:
    """One entry for each law and each behaviour, or pair of them that may meet, or is named."""
    entries: dict[tuple[str, str], Entry] = {}
    with _leaving_no_files():
        for subject in subjects(dialect):
            name = subject.name
            if names and name.lower() not in map(str.lower, names):
                continue
            own = [entries.setdefault((name, law), Entry(name, law)) for law in LAWS]
            _Search(subject, dialect, own).run()
    return list(entries.values())


@contextmanager
def _leaving_no_files() -> Iterator[None]:
    """Hypothesis would make a folder in the current one."""
    with TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)


class _Made(NamedTuple):
    member: Member
    prediction: Prediction[FlagFacts] | None = None


class _Oracle:
    """The oracle as the linker that a law takes."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._inputs: dict[Member, Linked] = {}
        self._results: dict[Members, Linked] = {}

    def shown(self, law: str, members: Members, *, exactly: bool) -> Sequence[Linked] | None:
        """As the law gives them. It does not apply where a result is not defined."""
        steps = LAWS[law].check(self._link, list(map(self._input, members)), exactly)
        (shown,) = together([steps], lambda _: [])
        return None if any(each.ending not in ("ok", "error") for each in shown or ()) else shown

    def _input(self, member: Member) -> Linked:
        if member not in self._inputs:
            module = as_module(member, self.dialect)
            self._inputs[member] = Linked("ok", module, False, _Made(member))
        return self._inputs[member]

    def _link(self, *inputs: Linked) -> Steps[Linked]:
        yield from ()
        members = tuple(each.made.member for each in inputs)
        if members not in self._results:
            modules = [module for each in members if (module := self._input(each).module)]
            said = predict("link", modules, self.dialect)
            module = said.facts.module if said.outcome == "ok" else None
            flags = module.flags if module else None
            made = _Made(None if flags is None else tuple(flag.node for flag in flags), said)
            is_invalid = said.outcome == "error" and said.facts.module is not None
            self._results[members] = Linked(said.outcome, module, is_invalid, made)
        return self._results[members]


class _Search:
    def __init__(self, subject: Subject, dialect: Dialect, entries: Sequence[Entry]) -> None:
        self._subject, self._dialect, self._entries = subject, dialect, entries
        self._oracle = _Oracle(dialect)
        # A defect of a proposal's patch is not excused: that is what its author needs to know.
        self._excused = frozenset(id for id, each in DEVIATIONS.items() if not each.proposal)
        self._mended = _Oracle(replace(dialect, fixed=self._excused))
        self._tried: dict[Members, dict[str, Standing]] = {}
        self._is_new = bool(dialect.extensions) and len(subject.behaviors) == 1

    def run(self) -> None:
        for members in self._subject.small_links(self._dialect):
            self._record(members)
        options = settings(
            database=None,
            deadline=None,
            phases=(Phase.generate, Phase.shrink),
            max_examples=_RANDOM_LINKS_OF_A_NEW_BEHAVIOR if self._is_new else _RANDOM_LINKS,
        )
        search = partial(find, self._subject.links(), self._is_news, settings=options)
        with suppress(NoSuchExample):
            while True:
                self._record(search(random=Random(0)))
        for entry in self._entries:
            entry.checked += sum(entry.law in each for each in self._tried.values())

    def _is_news(self, members: Members) -> bool:
        if not all(is_valid(each, self._dialect) for each in members):
            return False
        found = self._standings(members)
        return any(found.get(each.law, 0) > each.standing for each in self._entries)

    def _standings(self, members: Members) -> dict[str, Standing]:
        if members not in self._tried:
            found = {law: self._standing(law, members) for law in LAWS}
            self._tried[members] = {law: each for law, each in found.items() if each is not None}
        return self._tried[members]

    def _standing(self, law: str, members: Members) -> Standing | None:
        if not (shown := self._oracle.shown(law, members, exactly=True)):
            return None if shown is None else Standing.HOLDS
        if not self._mended.shown(law, members, exactly=True):
            return Standing.DEVIATION
        given_up = (pair for each in self._dialect.extensions for pair in each.given_up)
        if any(behavior in self._subject.behaviors and law == each for behavior, each in given_up):
            return Standing.BY_DESIGN
        is_promised = self._mended.shown(law, members, exactly=False)
        return Standing.BROKEN if is_promised else Standing.BY_DESIGN

    def _record(self, members: Members) -> None:
        found = self._standings(members)
        for entry in self._entries:
            if found.get(entry.law, 0) > entry.standing:
                shown = self._oracle.shown(entry.law, members, exactly=True) or ()
                entry.standing = found[entry.law]
                entry.counterexample = [
                    as_ir(as_module(each, self._dialect)) or NO_FLAGS for each in members
                ]
                entry.links = _described(entry.law, len(members), shown)
                entry.deviation = self._cause(entry.law, members, shown)

    def _cause(self, law: str, members: Members, shown: Sequence[Linked]) -> str | None:
        """A deviation without which this link would keep the law, alone or with the others."""
        met = sorted({d.id for each in shown for d in each.made.prediction.run.deviations})

        def is_kept(*fixed: str) -> bool:
            oracle = _Oracle(replace(self._dialect, fixed=frozenset(fixed)))
            return not oracle.shown(law, members, exactly=True)

        return next(filter(is_kept, met), met[0] if met and is_kept(*DEVIATIONS) else None)


def _described(law: str, count: int, shown: Sequence[Linked]) -> list[Shown]:
    names = [f"m{position}.ll" for position in range(count)]
    inputs = {
        "order": [names, names[::-1]],
        "grouping": [names, names[1:], [names[0], "rest.ll"]],
        "own-copy": [names, ["rest.ll"] * 2 if count > 1 else names * 2],
    }.get(law, [names])
    return [
        Shown(
            given,
            "rest.ll" if at + 1 < len(shown) and "rest.ll" in inputs[at + 1] else None,
            each.ending,
            [inline(flag.node) for flag in (each.module and each.module.flags) or ()],
            [r.rule.id for r in each.made.prediction.run.reports if r.rule.severity == "error"],
        )
        for at, (given, each) in enumerate(zip(inputs, shown, strict=False))
    ]
