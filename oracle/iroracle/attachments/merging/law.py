"""Holds each claim of each survivor to the rule of each relation that it is in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from iroracle.attachments.merging.model import (
    ALIKE_FOR_ALL_SLOTS,
    ANY_BYTE,
    Claim,
    Claims,
    Grounds,
    Original,
    Relation,
    Stand,
    Survivor,
    subject_of,
)
from iroracle.attachments.merging.points import at_byte, following, surviving
from iroracle.rule import Complaint
from iroracle.run import Run
from iroracle_grammar.values import Int, Node

Attached = Mapping[int, Claims]
"""By instruction. One without attachments is left out."""
_FIELDS = "tbaa.struct"
_NOTHING: Claims = {}


class Overclaim(NamedTuple):
    """A claim that the program did not make before the pass."""

    claim: Claim
    relation: Relation
    grounds: Grounds
    instruction: int

    def complaint(self, run: Run) -> Complaint | None:
        """None if a deviation of the run's release does just this."""
        return run.ask(surviving(self.relation), self.claim, self.grounds)


def is_judged(run: Run, kind: str) -> bool:
    return kind == _FIELDS or run.has_rules(following(kind))


def overclaims(
    run: Run, by: str, survivors: Iterable[Survivor], before: Attached, after: Attached
) -> Iterator[Overclaim]:
    """At most one for each attachment and relation. `by` is the pass."""
    for survivor in survivors:
        if not (claims := after.get(survivor.instruction)):
            continue
        own = before.get(survivor.itself[0], _NOTHING) if survivor.itself else _NOTHING
        for kind, node in claims.items():
            if own.get(kind) is not node and is_judged(run, kind):
                found = _of_attachment(run, by, survivor, kind, node, before)
                yield from {each.relation: each for each in found}.values()


def _of_attachment(
    run: Run, by: str, survivor: Survivor, kind: str, attached: Node, before: Attached
) -> Iterator[Overclaim]:
    subject = subject_of(kind, run.release)
    for stand in survivor.stands[subject]:
        if stand.is_on_stack and kind in ALIKE_FOR_ALL_SLOTS:
            continue
        stated = _of_byte(run, {kind: attached}, stand.offset)[-1]
        for judged, node in stated.items():
            if judged == _FIELDS:
                continue
            imply = partial(_implies, run, judged, node)
            grounds = Grounds(*_claims_in(run, stand, before), imply)
            claim = Claim(kind, node, subject, survivor.bearer, by, is_kept=True)
            if run.ask(surviving(stand.relation), claim, grounds):
                everything = (each for claims in before.values() for each in _of_bytes(run, claims))
                claim = claim._replace(is_kept=any(imply([each]) for each in everything))
                yield Overclaim(claim, stand.relation, grounds, survivor.instruction)


def _implies(run: Run, kind: str, node: Node, given: Sequence[Claims]) -> bool:
    return run.ask(following(kind), node, given) is not False


def _claims_in(
    run: Run, stand: Stand, before: Attached
) -> tuple[list[Claims], list[Claims], list[Claims]]:
    return (
        _claims_of(run, [each for each in stand.ran if not each.is_caller], before),
        _claims_of(run, stand.used, before),
        _claims_of(run, [each for each in stand.ran if each.is_caller], before),
    )


def _claims_of(run: Run, originals: Sequence[Original], before: Attached) -> list[Claims]:
    return [
        claims
        for each in originals
        for claims in _of_byte(run, before.get(each.instruction, _NOTHING), each.offset)
    ]


def _of_byte(run: Run, claims: Claims, offset: int) -> list[Claims]:
    if offset == ANY_BYTE:
        return list(_of_bytes(run, claims))
    of_field = run.ask(at_byte, claims, offset) if _FIELDS in claims else None
    return [claims, of_field] if of_field else [claims]


def _of_bytes(run: Run, claims: Claims) -> Iterator[Claims]:
    """With the tag of each field, which its start picks out."""
    starts = claims[_FIELDS].operands[::3] if _FIELDS in claims else ()
    for start in (0, *(each.bits for each in starts if isinstance(each, Int))):
        yield from _of_byte(run, claims, start)
