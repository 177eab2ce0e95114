"""Every loop attribute that LLVM reads or writes, without its `llvm.loop.` prefix."""

import difflib
from functools import lru_cache
from typing import Literal, NamedTuple

from iroracle.dialect import OLDEST, Dialect

PREFIX = "llvm.loop."
PROPOSAL = "interchange"
LANGREF_ONLY = "unroll.followup"
SWITCHES = ("distribute", "vectorize", "vectorize.predicate", "vectorize.scalable")
"""Each has an `.enable` with an i1, or from LLVM 24 a bare `.enable` and a bare `.disable`."""
BARE_SWITCHES_SINCE = 24
Shape = Literal["none", "mark", "bit", "count", "integer", "groups", "followup", "any"]
"""`mark` is nothing or one integer, and `count` a positive one."""


class Known(NamedTuple):
    shape: Shape
    since: int = OLDEST
    is_cast: bool = True
    """Some pass takes its operand for an integer without looking."""
    needs_operand: bool = False
    """Some pass reads its operand without looking whether it has one."""
    most: int | None = None
    """The vectorizer takes only a power of two up to this."""
    proposal: str | None = None
    verified_since: int | None = None
    """From this release the verifier checks its operands, by a rule of its own."""

    def is_in(self, dialect: Dialect) -> bool:
        return dialect.release >= self.since and self.proposal in (None, *dialect.proposals)


def _followups(transformation: str, roles: str, proposal: str | None = None) -> dict[str, Known]:
    known = Known("followup", is_cast=False, proposal=proposal)
    return {f"{transformation}.followup_{role}": known for role in [*roles.split(), "all"]}


_BARE_DISABLE = Known("none", since=BARE_SWITCHES_SINCE, verified_since=BARE_SWITCHES_SINCE)
ATTRIBUTES: dict[str, Known] = {
    "disable_nonforced": Known("none"),
    "mustprogress": Known("none", since=12),
    "parallel_accesses": Known("groups", is_cast=False),
    "estimated_trip_count": Known("any", since=22, is_cast=False, verified_since=22),
    "unroll.count": Known("count", needs_operand=True),
    "unroll.disable": Known("none"),
    "unroll.enable": Known("none"),
    "unroll.full": Known("none"),
    "unroll.runtime.disable": Known("none", is_cast=False),
    **_followups("unroll", "unrolled remainder"),
    "unroll_and_jam.count": Known("count", needs_operand=True),
    "unroll_and_jam.disable": Known("none"),
    "unroll_and_jam.enable": Known("none"),
    **_followups("unroll_and_jam", "outer inner remainder_outer remainder_inner"),
    "vectorize.enable": Known("bit", verified_since=BARE_SWITCHES_SINCE),
    "vectorize.predicate.enable": Known("bit", is_cast=False, verified_since=BARE_SWITCHES_SINCE),
    "vectorize.scalable.enable": Known("bit", since=12, verified_since=BARE_SWITCHES_SINCE),
    **dict.fromkeys((f"{each}.disable" for each in SWITCHES), _BARE_DISABLE),
    "vectorize.width": Known("integer", most=64),
    "interleave.count": Known("integer", most=16),
    "isvectorized": Known("mark"),
    "vectorize.body": Known("mark", since=23),
    "vectorize.epilogue": Known("mark", since=23),
    **_followups("vectorize", "vectorized epilogue"),
    "distribute.enable": Known("bit", needs_operand=True, verified_since=BARE_SWITCHES_SINCE),
    "isdistributed": Known("mark", since=22),
    **_followups("distribute", "coincident sequential fallback"),
    # LangRef gives it no operand, but the pass itself writes it with one.
    "licm_versioning.disable": Known("mark"),
    '"llvm.licm.disable"': Known("none"),
    "interchange.enable": Known("bit", proposal=PROPOSAL),
    **_followups("interchange", "outer inner next_outer", PROPOSAL),
    # No document has these. Passes and clang write them.
    "peeled.count": Known("integer"),
    "pipeline.disable": Known("mark", is_cast=False),
    "pipeline.initiationinterval": Known("count", is_cast=False),
    "unswitch.partial.disable": Known("none", since=12, is_cast=False),
    "unswitch.injection.disable": Known("none", since=17, is_cast=False),
    "align": Known("count", since=18, is_cast=False, verified_since=24),
    "isvectorized.tailfoldingstyle": Known("any", since=21, is_cast=False),
    '"llvm.mem.parallel_loop_access"': Known("any", is_cast=False),
}

BOOKKEEPING = frozenset(
    {
        *("mustprogress", "isvectorized", "isvectorized.tailfoldingstyle", "isdistributed"),
        *("peeled.count", "estimated_trip_count", "vectorize.body", "vectorize.epilogue"),
        *("unswitch.partial.disable", "unswitch.injection.disable"),
    }
)
"""These ask for nothing, so nothing is lost with them."""
ADDED_UNASKED = frozenset({"unroll.disable", "unroll.runtime.disable", "licm_versioning.disable"})
"""Hints that compilers also put on loops of their own accord."""


@lru_cache(maxsize=256)
def known_in(dialect: Dialect) -> dict[str, Known]:
    return {name: each for name, each in ATTRIBUTES.items() if each.is_in(dialect)}


@lru_cache(maxsize=1024)
def advice_on(name: str, dialect: Dialect) -> str:
    """For a name that the dialect lacks. It may be empty."""
    if other := ATTRIBUTES.get(name):
        if other.proposal:
            return f"no release reads it; it needs --with {other.proposal}"
        return f"it is new in LLVM {other.since}"
    if name == LANGREF_ONLY:
        return f'LangRef has it, but did you mean "{PREFIX}unroll.followup_unrolled"?'
    is_foreign = name.startswith('"')
    bare = name.strip('"')
    in_full = {
        each: each.strip('"') if '"' in each else PREFIX + each for each in known_in(dialect)
    }
    # A foreign name is somebody's own, unless it is all but one of LLVM's.
    spellings = {full: full for full in in_full.values()} if is_foreign else {}
    spellings |= {short.strip('"'): full for short, full in in_full.items() if "." in short}
    spellings |= {} if is_foreign else in_full
    close = difflib.get_close_matches(bare, spellings, n=1, cutoff=0.9 if is_foreign else 0.6)
    return f'did you mean "{spellings[close[0]]}"?' if close else ""
