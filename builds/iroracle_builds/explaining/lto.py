"""Which modules lld's LTO merges, and the mixes of LTO modes that it refuses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from iroracle.flags.model import find
from iroracle_builds.explaining.findings import Finding
from iroracle_builds.explaining.incompatible import refusal
from iroracle_builds.explaining.inputs import Input
from iroracle_builds.explaining.remedies import listed
from iroracle_builds.linking.files import LinkFile
from iroracle_builds.reading.origin import Summary

_NO_SUMMARY = Summary(0, is_thin=False, is_split=False, is_unified=False, has_type_tests=False)


class Plan(NamedTuple):
    merged: list[Input]
    """Into one module, in this order."""
    thin: list[Input]
    """Each is compiled by itself, with what it imports."""


def _summary(input: Input) -> Summary:
    return input.origin.summary or _NO_SUMMARY


def plan(inputs: Sequence[Input], lto_mode: str | None) -> Plan:
    thin = [each for each in inputs if each.origin.is_thin and lto_mode != "full"]
    others = [each for each in inputs if not each.origin.is_thin or lto_mode == "full"]
    # A module with a summary waits until the dead symbols are known.
    return Plan(sorted(others, key=lambda each: each.origin.summary is not None), thin)


def import_circles(thin: Sequence[Input], files: Mapping[str, LinkFile]) -> list[list[Input]]:
    """Sets of modules that are joined by references. No import can go from one set to another."""
    # A profile or devirtualization can make a call that no symbol shows.
    if any(
        e.origin.declares_type_tests or find(e.module.flags or (), "ProfileSummary") for e in thin
    ):
        return [list(thin)]
    leaders = list(range(len(thin)))

    def leader(position: int) -> int:
        while leaders[position] != position:
            leaders[position] = position = leaders[leaders[position]]
        return position

    symbols = [files[each.origin.file].symbols for each in thin]
    definers = {name: position for position, each in enumerate(symbols) for name in each.defined}
    for position, each in enumerate(symbols):
        for other in {definers.get(name, position) for name in (*each.defined, *each.undefined)}:
            leaders[leader(other)] = leader(position)
    circles: dict[int, list[Input]] = {}
    for position, module in enumerate(thin):
        circles.setdefault(leader(position), []).append(module)
    return list(circles.values())


def mixed_modes(inputs: Sequence[Input], lto_mode: str | None) -> Iterator[Finding]:
    """The first unified module makes the link unified, unless --lto= has done so."""
    marks = [_summary(each).is_unified for each in inputs]
    start = 0 if lto_mode else marks.index(True) if any(marks) else len(marks)
    if not all(marks[start:]):
        unified = [each.origin.file for each in inputs if _summary(each).is_unified]
        plain = [each.origin.file for each in inputs if not _summary(each).is_unified]
        cause = f"--lto={lto_mode}" if lto_mode else inputs[start].name
        fix = f"Rebuild {listed(plain)} with -funified-lto" + (
            f", or link without {cause}." if lto_mode else f", or {listed(unified)} without it."
        )
        message = f"{cause} makes this a unified LTO link, which some inputs were not built for"
        groups = {"-funified-lto": unified, "not unified": plain}
        yield replace(
            refusal("unified-lto", message, groups, fix), blamed=tuple(sorted(set(plain)))
        )


def mixed_splitting(inputs: Sequence[Input], merged: Sequence[Input]) -> Iterator[Finding]:
    split = [each.origin.file for each in inputs if _summary(each).is_split]
    whole = [each.origin.file for each in inputs if not _summary(each).is_split]
    testing = [each for each in inputs if _summary(each).has_type_tests]
    # A test that its summary does not list counts only if its function outlives the merge.
    suspects = testing or [each for each in merged if each.origin.declares_type_tests]
    if split and whole and suspects:
        message = "only some LTO units are split, and there are type tests"
        fix = f"Rebuild {listed(whole)} with -flto=thin -fsplit-lto-unit (rustc: -Zsplit-lto-unit)."
        yield replace(
            refusal("split-lto-unit", message, {"split": split, "not split": whole}, fix),
            effect="fails" if testing else "may-fail",
            blamed=tuple(sorted(set(whole))),
            notes=(
                "Type tests come from -fsanitize=cfi and -fwhole-program-vtables. They are in"
                f" {listed(each.origin.file for each in suspects)}.",
                None if testing else "lld objects only if the functions that hold them are live.",
            ),
        )
