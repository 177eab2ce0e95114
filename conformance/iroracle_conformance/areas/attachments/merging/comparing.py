"""Holds the functions that a pass left to those that it was given."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from iroracle.attachments.merging.law import Overclaim, overclaims
from iroracle.attachments.merging.model import Survivor
from iroracle.dialect import Dialect
from iroracle.run import Run
from iroracle_conformance.areas.attachments.merging.lineage import lineage
from iroracle_conformance.areas.attachments.merging.pipelines import pass_of
from iroracle_conformance.areas.attachments.merging.reading import Unit, Units
from iroracle_conformance.observation import dumps_in
from iroracle_grammar.printer import leaf
from iroracle_grammar.values import Metadata, Node

_DEEPEST_SHOWN = 3


class Change(NamedTuple):
    """What became of one function."""

    before: Unit
    after: Unit
    survivors: Sequence[Survivor] = ()
    overclaims: Sequence[Overclaim] = ()
    has_fired: bool = False
    has_same_effect: bool = True
    untraced: str = ""
    """What could not be followed."""

    def lines(self) -> Iterator[str]:
        """Each instruction that still claims something."""
        if self.before == self.after:
            yield "unchanged"
        for each in sorted(self.survivors, key=lambda each: each.instruction):
            if claims := self.after.claims.get(each.instruction):
                listed = (f"!{kind} {brief(node)}" for kind, node in sorted(claims.items()))
                yield f"{each.bearer.opcode} {' '.join(listed)}"


@lru_cache(maxsize=64)
def documented(dialect: Dialect) -> Dialect:
    return replace(dialect, strict=True)


def change(run: Run, by: str, before: Unit, after: Unit) -> Change:
    """`run` must be without deviations."""
    if before == after:
        return Change(before, after)
    traced = lineage(before.shape, after.shape)
    if isinstance(traced, str):
        return Change(before, after, untraced=traced)
    found = list(overclaims(run, by, traced.survivors, before.claims, after.claims))
    return Change(before, after, traced.survivors, found, traced.has_fired, traced.has_same_effect)


def by_each_pass(run: Run, name: str, whole: Change, dumps: str) -> list[Overclaim]:
    """The overclaims in a pipeline, each with the pass that made it.

    A pass is examined only once the function claims more than it did when it was last known to be
    sound, since one pass may turn a claim into an assumption, and another turn it back.
    """
    found: list[Overclaim] = []
    sound = previous = whole.before
    dumped = ((pass_of(by), Units(text, "its dump", run.release)) for by, text in dumps_in(dumps))
    stages = [(by, units.unit(name)) for by, units in dumped if name in units.defined]
    # What is printed in the end counts too, whatever the dumps say.
    for by, now in (*stages, ("opt", whole.after)):
        if now == previous:
            continue
        if so_far := change(run, by, sound, now).overclaims:
            # No pass is at fault if one speculates a load in a callee, and the inliner then gives
            # it what the call claimed.
            step = change(run, by, previous, now)
            found += so_far if step.untraced else step.overclaims
            sound = now
        previous = now
    return found


def brief(value: Metadata, depth: int = 0) -> str:
    """Inside another node, a type or a scope is given by its name."""
    if not isinstance(value, Node):
        return value if isinstance(value, str) else leaf(value)
    names = [each for each in value.operands if isinstance(each, str)]
    if depth and names:
        return ":".join(names)
    if depth == _DEEPEST_SHOWN:
        return "..."
    return "{" + ", ".join(brief(each, depth + 1) for each in value.operands) + "}"


def described(found: Overclaim) -> str:
    claim = found.claim
    verb = "keeps" if claim.is_kept else "adds"
    what = f"!{claim.kind} {brief(claim.node)}"
    return f"{claim.by or 'a pass'} {verb} {what} on a {claim.bearer.opcode}"
