"""What holds across transformations: their order, requests that are left, and the result."""

from collections.abc import Sequence

from iroracle.dialect import since
from iroracle.loops import points
from iroracle.loops.examples import Level, hint, loop, nest, planning, vectorized_by
from iroracle.loops.model import STRUCTURE, Attribute, Duties, Request, Version
from iroracle.loops.setting import Setting
from iroracle.rule import Complaint, Unspecified, deviation, rule
from iroracle.sources import issue, transform_metadata

_ORDER = transform_metadata("ambiguous-transformation-order")
_ORDER_OF_SUM = "the order of a sum that has no fast-math flags"
_NEW_DEPENDENCES = "the dependences that the loop carries since it was moved outwards"
PARTICIPLES = {
    "interchange": "interchanged",
    "distribute": "distributed",
    "vectorize": "vectorized",
    "unroll-and-jam": "unroll-and-jammed",
    "unroll": "unrolled",
}


@rule(
    "loops.leftover",
    on=points.request_left,
    source=transform_metadata("leftover-transformations"),
    warning="loop not ",
)
def leftover(transformation: str, version: Version, why: str) -> Complaint | None:
    """A forced transformation that was not made gives a warning after the last pass. So does one
    in a followup whose pass has already run."""
    if transformation in version.done:
        return None
    return Complaint(f"loop not {PARTICIPLES[transformation]}: {why}")


def _warns_anyway(name: str, answer: Complaint | None, transformation: str) -> Complaint | None:
    if answer or transformation != name:
        return answer
    return Complaint(f"loop not {PARTICIPLES[name]}: it was, but the request stays on the loop")


@deviation(
    "distributed-loop-still-warns",
    of=leftover,
    kind="wrong-result",
    front_end="clang, with `#pragma clang loop distribute(enable)`",
    reproducer=planning(loop("distribute", hint("distribute.enable", True), body="split")),
)
def distribute_warns(answer: Complaint | None, transformation: str, *_: object) -> Complaint | None:
    """Each loop that a forced distribution makes warns that it was not distributed, unless a
    followup replaces its attributes."""
    return _warns_anyway("distribute", answer, transformation)


@deviation(
    "jammed-loop-still-warns",
    of=leftover,
    kind="wrong-result",
    front_end="clang, with `#pragma unroll_and_jam(2)`",
    reproducer=planning(nest("unroll-and-jam", Level((hint("unroll_and_jam.count", 4),)), Level())),
)
def jam_warns(answer: Complaint | None, transformation: str, *_: object) -> Complaint | None:
    """A forced unroll-and-jam that is made warns that it was not, unless a followup replaces the
    outer loop's attributes."""
    return _warns_anyway("unroll-and-jam", answer, transformation)


@deviation(
    "width-zero-hides-warning",
    of=leftover,
    releases=since(12),
    kind="wrong-result",
    reproducer=planning(loop("vectorize", *vectorized_by(0), body="split")),
)
def is_silent(
    answer: Complaint | None, transformation: str, version: Version, _why: str
) -> Complaint | None:
    """A forced vectorization that fails gives no warning if the width is 0, which stands for any,
    and the interleave count is 1."""
    factors = [version.attributes.number(name) for name in ("vectorize.width", "interleave.count")]
    return None if transformation == "vectorize" and factors == [0, 1] else answer


@rule(
    "loops.followup.never-applied",
    on=points.followup_request,
    source=STRUCTURE,
    warning="can never run",
)
def never_applied(transformation: str, own: Request, request: Attribute) -> Complaint | None:
    """The followups of a transformation that is not made go to no loop, and the requests in them
    are skipped."""
    if own.mode != "disabled" or not own.because:
        return None
    return Complaint(
        f"{request.text()} can never run: it is in a followup of {transformation},"
        f" which {own.because.text()} disables"
    )


@rule(
    "loops.pipeline.optional-pass",
    on=points.applying("unroll-and-jam"),
    source=_ORDER,
    warning="is not in the default pipeline",
)
def needs_option(request: Request, setting: Setting) -> Complaint | None:
    """The default pipeline has unroll-and-jam only if an option adds it."""
    if setting.passes is not None or not request.because:
        return None
    asked = request.because.text()
    return Complaint(
        f"{asked} needs -enable-unroll-and-jam: its pass is not in the default pipeline"
    )


@rule("loops.pipeline.one-at-a-time", on=points.forced_together, source=STRUCTURE)
def one_at_a_time(forced: Sequence[str]) -> None:
    """If one loop ID forces several transformations, their order is not defined. Followups give
    them one."""
    if len(forced) > 1:
        raise Unspecified(f"one loop ID forces {' and '.join(forced)}, in no defined order", None)


@rule(
    "loops.same-result", on=points.binding_pass("vectorize"), source=transform_metadata("overview")
)
def same_result(original: Version, was_moved_outwards: bool) -> Duties:
    """Hints change no result: a vectorized loop computes what it would without them."""
    owed = {
        _ORDER_OF_SUM: "strict-sum" in original.traits,
        _NEW_DEPENDENCES: was_moved_outwards,
    }
    return Duties(frozenset(duty for duty, is_owed in owed.items() if is_owed))


@deviation(
    "vectorize-hint-reorders-strict-sum",
    of=same_result,
    kind="by-design",
    front_end="clang, with `#pragma clang loop vectorize(enable)`",
    upstream=issue(198726),
    reproducer=planning(
        loop("vectorize", hint("vectorize.width", 4), trips=8, body="sum"),
    ),
)
def reorders_sum(answer: Duties | None, *_: object) -> Duties | None:
    """A width or `vectorize.enable` lets the vectorizer reorder a floating-point sum that has no
    fast-math flags, which changes its value. Upstream means the hint to permit that."""
    return answer and answer.breaking(_ORDER_OF_SUM)


@deviation(
    "interchange-keeps-parallel-accesses",
    of=same_result,
    releases=since(13),
    kind="wrong-code",
    front_end="clang, with `#pragma clang loop vectorize(assume_safety)`",
    reproducer=planning(
        nest(
            "interchange,unroll,vectorize",
            Level((hint("unroll.full"),), 2),
            Level((hint("parallel_accesses", "!9"), hint("unroll.disable"), *vectorized_by(4)), 64),
            body="diagonal",
        )
    ),
)
def stays_parallel(answer: Duties | None, original: Version, _: bool) -> Duties | None:
    """A loop that interchange moves outwards keeps `parallel_accesses`, although it may now carry a
    dependence. The vectorizer believes it, and the program computes another result."""
    is_believed = original.attributes.first("parallel_accesses")
    return answer.breaking(_NEW_DEPENDENCES) if answer and is_believed else answer
