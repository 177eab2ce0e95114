"""Distribution and versioning for LICM: the attributes of the loops that they leave."""

from iroracle.dialect import since
from iroracle.loops import points
from iroracle.loops.examples import hint, loop, planning, tag
from iroracle.loops.model import Attribute, Attributes, either
from iroracle.loops.requests import DISTRIBUTING
from iroracle.rule import deviation, rule
from iroracle.sources import langref
from iroracle_grammar.values import Int

_IS_DISTRIBUTED = Attribute("isdistributed", (Int.of(1),))
_ENABLE = hint("distribute.enable", True)


@rule("loops.distribute.followup-parts", on=points.distributed_part, source=DISTRIBUTING)
def part(attributes: Attributes, role: str) -> Attributes | None:
    """The sequential loop and each coincident loop get `followup_all` and the followup of their
    name. Without them they inherit every attribute."""
    return attributes.followup("distribute", role)


@rule("loops.distribute.followup-fallback", on=points.new_loop("fallback"), source=DISTRIBUTING)
def fallback(attributes: Attributes) -> Attributes:
    """The fallback of a run-time check gets `followup_all` and `followup_fallback`. Without them
    it inherits every attribute."""
    return either(attributes.followup("distribute", "fallback"), attributes)


@deviation(
    "fallback-merges-attributes",
    of=fallback,
    kind="documentation",
    front_end="clang, with `#pragma clang loop distribute(enable) unroll_count(2)`",
    reproducer=planning(
        loop(
            "distribute",
            *(_ENABLE, tag("own"), hint("distribute.followup_fallback", tag("fallback"))),
            body="aliased",
        )
    ),
)
def fallback_merges(_answer: Attributes, attributes: Attributes) -> Attributes:
    """The fallback never inherits the distribute attributes and always inherits the others, so
    its followups add to them."""
    followup = attributes.followup("distribute", "fallback")
    return attributes.without("distribute.").plus(*followup or ())


@rule(
    "loops.distribute.mark",
    on=points.marking_distributed,
    source=langref("llvm-loop-isdistributed-metadata"),
    releases=since(22),
)
def mark(attributes: Attributes, role: str) -> Attribute | None:
    """A distributed loop that has no followup gets `isdistributed`."""
    is_marked = role != "fallback" and attributes.followup("distribute", role) is None
    return _IS_DISTRIBUTED if is_marked else None


@deviation(
    "isdistributed-marks-the-fallback",
    of=mark,
    releases=since(22),
    kind="wrong-result",
    front_end="clang, with `#pragma clang loop distribute(enable)`",
    reproducer=planning(loop("distribute", _ENABLE, body="split")),
)
def marks_the_fallback(_: Attribute | None, _attributes: Attributes, role: str) -> Attribute | None:
    """`isdistributed` goes on the fallback, and never on the distributed loops."""
    return _IS_DISTRIBUTED if role == "fallback" else None


def versioned(attributes: Attributes, role: str) -> Attributes:
    """Versioning has no followups, and no document says what its loops get: all, and marks."""
    names = ["licm_versioning.disable", '"llvm.mem.parallel_loop_access"']
    marks = names if role == "versioned" else names[:1]
    return attributes.plus(*(Attribute(name, (Int.of(0),)) for name in marks))
