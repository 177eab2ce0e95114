"""Divides inputs into links. There is one, unless some file holds parts for several targets."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from iroracle_builds.explaining.inputs import Input, architecture
from iroracle_builds.explaining.targets import ids_of, joined, stated_id
from iroracle_grammar.target_id import TargetId


class Link(NamedTuple):
    target: str | None
    inputs: Sequence[Input]
    without_code: tuple[str, ...] = ()
    """Bundles that have code for other targets of this architecture, and none for this one."""


def divide(inputs: Sequence[Input]) -> list[Link]:
    bundled = {architecture(each) for each in inputs if each.origin.bundle}
    families: dict[str | None, list[Input]] = {}
    for each in inputs:
        family = architecture(each)
        families.setdefault(family if family in bundled else None, []).append(each)
    links = [link for members in families.values() for link in _by_target(members)]
    if len(links) == 1:
        return [links[0]._replace(target=None)]
    return sorted(links, key=lambda link: link.target or "")


def _slot(input: Input) -> TargetId:
    """What a part is for. In a universal file that is a name such as `arm64e`."""
    if input.origin.target:
        return stated_id(input.origin.target)
    return joined(ids_of(input)) or TargetId("")


def _by_target(inputs: list[Input]) -> Iterator[Link]:
    slots = {each: _slot(each) for each in inputs}
    files: dict[object, list[Input]] = {}
    for each in inputs:
        files.setdefault(each.origin.bundle or each, []).append(each)
    # Only targets that stand side by side in one file are known to be meant as separate links.
    offered = [{slots[each] for each in parts} for parts in files.values()]
    apart = {slot for each in offered if len(each) > 1 for slot in each}
    targets = [a for a in apart if not any(b != a and joined([a, b]) == b for b in apart)]
    if not targets:
        names = {each.module.triple.text.partition("-")[0] or "no triple" for each in inputs}
        yield Link(", ".join(sorted(names)), inputs)
    for target in targets:
        chosen: list[Input] = []
        without_code = []
        for parts in files.values():
            fitting = [each for each in parts if joined([slots[each], target])]
            strays = [each for each in parts if not any(joined([slots[each], t]) for t in targets)]
            if not fitting and not strays and parts[0].origin.bundle:
                without_code.append(parts[0].origin.bundle)
            chosen += fitting or strays
        yield Link(str(target), chosen, tuple(sorted(without_code)))
