"""What a loop's metadata asks of each pass, as the oracle reads it."""

from collections.abc import Iterator
from typing import NamedTuple, get_args

from iroracle.dialect import Dialect
from iroracle.loops.model import Attribute, Attributes, is_loop_id
from iroracle.loops.requests import request_for, vectorizer_reads
from iroracle.loops.vocabulary import ATTRIBUTES
from iroracle.run import Run
from iroracle_builds.auditing.pragmas import Family
from iroracle_grammar.attachments import PlacedNode

FAMILIES: tuple[Family, ...] = get_args(Family)
PASSES: dict[Family, str] = {
    "distribute": "loop-distribute",
    "vectorize": "loop-vectorize",
    "interleave": "loop-vectorize",
    "predicate": "loop-vectorize",
    "unroll-and-jam": "loop-unroll-and-jam",
    "unroll": "loop-unroll",
    "pipeline": "pipeliner",
}
_FOLLOWUPS: dict[str, Family] = {
    "distribute.followup_all": "distribute",
    "vectorize.followup_all": "vectorize",
    "unroll_and_jam.followup_outer": "unroll-and-jam",
    "unroll.followup_all": "unroll",
}
"""Those in which clang puts a loop's later transformations."""


class Ask(NamedTuple):
    family: Family
    is_wanted: bool
    """Otherwise the pragma forbids it."""
    factor: str | None = None
    """As a remark would give it, such as `4` or `vscale x 4`; or `full`."""
    flaw: str | None = None
    """Why the pass ignores the factor."""
    is_limit: bool = False
    """Any factor up to this one will do, as with OpenMP's `safelen`."""
    after: Family | None = None
    """The transformation whose followup holds the request."""
    is_buried: bool = False
    """The followup holds a loop ID, where no pass looks, and not attributes."""


def asks_of(attributes: Attributes, release: int) -> dict[Family, Ask]:
    run = Run(Dialect(release=release))
    asks: dict[Family, Ask] = {}
    for ask in _asks(run, attributes, None, is_buried=False):
        asks.setdefault(ask.family, ask)
    return asks


def _asks(run: Run, held: Attributes, after: Family | None, *, is_buried: bool) -> Iterator[Ask]:
    for family in FAMILIES:
        if ask := _ask(run, family, held):
            yield ask._replace(after=after, is_buried=is_buried)
    for name, family in _FOLLOWUPS.items():
        if followup := held.first(name):
            ids = [n for n in followup.operands if isinstance(n, PlacedNode) and is_loop_id(n)]
            inside = Attributes.read(ids[0].operands if ids else followup.operands)
            yield from _asks(run, inside, family, is_buried=is_buried or bool(ids))


def _ask(run: Run, family: Family, held: Attributes) -> Ask | None:
    if family in ("vectorize", "interleave"):
        return _of_vectorizer(run, family, held)
    if family == "predicate":
        is_wanted = held.bit("vectorize.predicate.enable")
        return None if is_wanted is None else Ask(family, is_wanted)
    if family == "pipeline":
        return Ask(family, not held.bit("pipeline.disable")) if held.has_any("pipeline.") else None
    request = request_for(run, family, held)
    because = request.because
    if not because or not because.name.startswith(f"{family.replace('-', '_')}."):
        return None
    factors = {"count": str(because.number), "full": "full"}
    return Ask(family, request.is_asked, factors.get(because.name.rpartition(".")[2]))


def _of_vectorizer(run: Run, family: Family, held: Attributes) -> Ask | None:
    factor = held.first("vectorize.width" if family == "vectorize" else "interleave.count")
    is_scalable = family == "vectorize" and held.bit("vectorize.scalable.enable")
    if factor and (factor.number != 1 or is_scalable):
        return Ask(
            family, True, f"{'vscale x ' if is_scalable else ''}{factor.number}", _flaw(factor)
        )
    if factor:
        return Ask(family, False)
    request = request_for(run, "vectorize", held)
    return Ask(family, request.is_asked) if held.has_any("vectorize.enable") else None


def _flaw(factor: Attribute) -> str | None:
    if vectorizer_reads(factor):
        return None
    return f"{factor.number} is not a power of 2 up to {ATTRIBUTES[factor.name].most}"
