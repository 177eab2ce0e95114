"""What a campaign is. The same plan gives the same shards on any machine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from iroracle.dialect import Dialect
from iroracle.extending.model import Extension
from iroracle_conformance.subject import Subject
from iroracle_fuzz.area import Area, all_areas
from iroracle_fuzz.runner import Runner, usable_library
from iroracle_fuzz.waivers import Waiver
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.routes.in_process import LLVMLITE
from iroracle_toolchains.toolchain import ROUTES, Limits, ToolchainError


class Entrant(NamedTuple):
    """A toolchain, described so that another process can run it."""

    name: str
    location: str
    version: str
    release: int
    proposals: tuple[str, ...]
    library: str | None
    route: str | None = None

    @classmethod
    def of(cls, subject: Subject, limits: Limits, *, use_library: bool = True) -> Entrant:
        toolchain, dialect = subject.toolchain, subject.dialect
        best = toolchain.routes[0]
        return cls(
            toolchain.name,
            LLVMLITE if best.name == LLVMLITE else toolchain.location,
            toolchain.version,
            dialect.release,
            tuple(sorted(dialect.proposals)),
            usable_library(toolchain, limits) if use_library or best.is_library else None,
            best.name if best.name in ROUTES else None,
        )

    def runner(self, limits: Limits, extensions: tuple[Extension, ...] = ()) -> Runner:
        toolchain = find_toolchain(self.location, limits, self.route)
        if toolchain.version != self.version:
            raise ToolchainError(
                f"{self.location} is LLVM {toolchain.version} here, but the campaign is on"
                f" {self.version}"
            )
        toolchain.name = self.name
        dialect = Dialect(
            release=self.release, proposals=frozenset(self.proposals), extensions=extensions
        )
        return Runner(Subject(toolchain, dialect, ()), self.library, limits)


class Shard(NamedTuple):
    number: int
    area: str
    cases: int


class Plan(NamedTuple):
    seed: int
    strict: bool
    entrants: tuple[Entrant, ...]
    limits: Limits
    turn: tuple[tuple[str, int], ...]
    """The area and size of each shard in one turn. Turns repeat."""
    waivers: tuple[Waiver, ...] = ()
    extensions: tuple[Extension, ...] = ()
    """They are not saved, since only the command line may name code to run."""

    @classmethod
    def of(
        cls,
        entrants: Sequence[Entrant],
        limits: Limits,
        *,
        areas: Sequence[str],
        seed: int,
        strict: bool,
        cases: int | None,
    ) -> Plan:
        has_library = all(entrant.library for entrant in entrants)
        chosen = [area for area in all_areas().values() if not areas or area.name in areas]
        # Telling causes apart is slow, and a shard should still take under a second.
        slowness = 8 if len(entrants) > 1 else 3 if strict else 1
        turn = [
            (area.name, -(-area.library_cases // slowness) if has_library else area.program_cases)
            for repeat in range(max(area.shards_in_turn for area in chosen))
            for area in chosen
            if repeat < area.shards_in_turn
        ]
        # A short campaign still has a share of every area.
        total = sum(size for _, size in turn)
        wanted = min(cases or total, total)
        scaled = tuple((name, -(-size * wanted // total)) for name, size in turn)
        return cls(seed, strict, tuple(entrants), limits, scaled)

    def area(self, name: str) -> Area[Any]:
        return _extended(name, self.extensions) if self.extensions else all_areas()[name]

    @property
    def wants_hazards(self) -> bool:
        """Every stock toolchain has them, so they are not sought in a campaign on all areas."""
        return self.strict or len(dict(self.turn)) < len(all_areas())

    @property
    def notes(self) -> list[str]:
        """What the campaign cannot check."""
        areas = [all_areas()[name] for name in dict(self.turn)]
        notes = [note for area in areas for note in area.notes]
        if any(entrant.library == LLVMLITE for entrant in self.entrants):
            notes += (note for area in areas for note in area.llvmlite_notes)
        if "flags" in dict(self.turn) and any(e.route in ("lld", "clang") for e in self.entrants):
            notes.append("flags: the laws of linking are not checked through clang or lld")
        return notes

    def shards(self, first: int, cases: int | None) -> Iterator[Shard]:
        """From shard `first` on, until there are `cases` more."""
        for number in count(first):
            area, size = self.turn[number % len(self.turn)]
            if cases is not None:
                if cases <= 0:
                    return
                size, cases = min(size, cases), cases - size
            yield Shard(number, area, size)

    def as_json(self) -> dict[str, Any]:
        return {
            **{name: each for name, each in self._asdict().items() if name != "extensions"},
            "entrants": [entrant._asdict() for entrant in self.entrants],
            "limits": self.limits._asdict(),
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Plan:
        entrants = (each | {"proposals": tuple(each["proposals"])} for each in saved["entrants"])
        return cls(
            saved["seed"],
            saved["strict"],
            tuple(Entrant(**each) for each in entrants),
            Limits(**saved["limits"]),
            tuple((name, size) for name, size in saved["turn"]),
            tuple(map(Waiver.from_json, saved.get("waivers", ()))),
        )


@lru_cache(maxsize=16)
def _extended(name: str, extensions: tuple[Extension, ...]) -> Area[Any]:
    area = all_areas()[name]
    return area.extended(area, Dialect(extensions=extensions)) if area.extended else area
