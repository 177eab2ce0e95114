"""A function, its claims and the passes to run on it, and how to make it smaller."""

from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from iroracle.dialect import since
from iroracle_conformance.areas.attachments.merging.generated import rule_of
from iroracle_conformance.areas.attachments.merging.pipelines import PTR_BY_DEFAULT_SINCE
from iroracle_conformance.areas.attachments.merging.planning import COMMAND
from iroracle_conformance.areas.attachments.merging.vocabulary import module
from iroracle_conformance.case import Case, numbered
from iroracle_fuzz.area import Pick
from iroracle_fuzz.areas.attachments.merging import programs
from iroracle_fuzz.areas.attachments.merging.claims import Claims, claims_for
from iroracle_fuzz.areas.attachments.merging.generator import code
from iroracle_fuzz.areas.attachments.merging.programs import World
from iroracle_fuzz.areas.attachments.merging.runtime import runtime
from iroracle_fuzz.areas.attachments.merging.statements import Address, Body, template, walk
from iroracle_fuzz.areas.attachments.merging.tastes import MERGING_FUNCTIONS, TASTES

_EXPLOITING = ("gvn,instcombine", "early-cse<memssa>,instcombine,dse", "licm,gvn,dse")
_VARIANTS = 256
_VARIANTS_AT_O2 = 12
_NAME = "f"
_NAMELESS = "\0"


class Optimised(NamedTuple):
    body: Body
    passes: str
    claims: Claims
    is_restricted: bool = False
    """The pointer arguments are `noalias`."""
    twin: Claims | None = None
    """Those of a second function with the same code."""
    world: World | None = None
    """With one, it is a program."""

    def case(self) -> Case:
        text = self._function(self.claims, _NAMELESS)
        if self.twin is not None:
            text += self._function(self.twin, f"{_NAMELESS}.twin")
        number = crc32(text.encode())
        if self.twin is not None:
            # A constant of its own keeps the pair from being merged with any other.
            text = text.replace("entry:\n", f"entry:\n  call void @use.i64(i64 {number})\n")
        text = text.replace(_NAMELESS, _NAME if self.world else f"{_NAME}{number:x}")
        text += runtime(text, _NAME, self.world) if self.world else ""
        kinds = {attachment.split(" ", 2)[1][1:] for _, attachment in self.claims}
        return Case(
            id="attachments/fuzzed",
            title="",
            command=COMMAND,
            inputs=numbered([module(self.passes, text, is_alone=self._is_alone)]),
            rules=tuple(map(rule_of, sorted(kinds))),
            releases=since(PTR_BY_DEFAULT_SINCE),
        )

    @property
    def _is_alone(self) -> bool:
        """The callees of different pairs could be merged with each other."""
        calls = self.twin is not None and any(each.kind == "inlined" for each in walk(self.body))
        return calls or bool(self.world)

    def _function(self, claims: Claims, name: str) -> str:
        text, slots = template(self.body, self.is_restricted, bool(self.world))
        attached = [""] * slots
        for slot, attachment in claims:
            attached[slot] += attachment
        return text.format(*attached, name=name)


def function(pick: Pick) -> Optimised:
    passes, taste = pick(TASTES)
    body = code(pick, taste)
    twin = claims_for(pick, body) if passes == MERGING_FUNCTIONS else None
    return Optimised(body, passes, claims_for(pick, body), pick((False, True)), twin)


def program(pick: Pick) -> Optimised:
    """Later passes act on whatever the first has claimed."""
    first, taste = pick(TASTES)
    body = code(pick, taste)
    world, passes = programs.world_for(pick, body), "O2"
    if first not in (passes, MERGING_FUNCTIONS):
        passes = pick((*(f"{first},{each}" for each in _EXPLOITING), passes))
    return Optimised(body, passes, programs.true_claims(pick, body, world), world=world)


def relatives(pick: Pick, it: Optimised) -> Iterator[Optimised]:
    """The same code with other claims. Where a pass leaves it the same shape, it is traced once."""
    if not it.world and it.twin is None:
        others = (
            claims_for(pick, it.body)
            for _ in range(_VARIANTS_AT_O2 if it.passes == "O2" else _VARIANTS)
        )
        yield from (it._replace(claims=each) for each in dict.fromkeys(others) if each != it.claims)


def size(it: Optimised) -> int:
    statements = sum(4 + bool(each.at.other) + bool(each.at.offset) for each in walk(it.body))
    return (
        statements + len(it.claims) + len(it.twin or ()) + it.passes.count(",") + it.is_restricted
    )


def smaller(it: Optimised) -> Iterator[Optimised]:
    """No cut makes a program run what it did not, so its claims stay true."""
    for body in _cuts(it.body, is_program=bool(it.world)):
        slots = {each.slot for each in walk(body)}
        claims, twin = (
            tuple(c for c in each or () if c[0] in slots) for each in (it.claims, it.twin)
        )
        yield it._replace(body=body, claims=claims, twin=None if it.twin is None else twin)
    for at in range(len(it.claims)):
        yield it._replace(claims=it.claims[:at] + it.claims[at + 1 :])
    for at in range(len(twin := it.twin or ())):
        yield it._replace(twin=twin[:at] + twin[at + 1 :])
    stages = it.passes.split(",")
    for at in range(len(stages) if len(stages) > 1 else 0):
        yield it._replace(passes=",".join(stages[:at] + stages[at + 1 :]))
    if it.is_restricted:
        yield it._replace(is_restricted=False)


def _cuts(body: Body, *, is_program: bool) -> Iterator[Body]:
    for at, each in enumerate(body):
        before, after = body[:at], body[at + 1 :]
        if not is_program or all(inner.kind != "exit" for inner in walk((each,))):
            yield before + after
        if each.kind == "pair":
            continue
        if not is_program:
            yield from (before + arm + after for arm in (each.body, each.otherwise) if arm)
            if each.at.other:
                yield (*before, each._replace(at=Address(*each.at[:2])), *after)
        for arm in ("body", "otherwise"):
            for cut in _cuts(getattr(each, arm), is_program=is_program):
                changed = each._replace(body=cut) if arm == "body" else each._replace(otherwise=cut)
                yield (*before, changed, *after)
