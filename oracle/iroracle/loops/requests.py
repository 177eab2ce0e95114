"""What a loop's attributes ask of each transformation."""

from iroracle.dialect import since
from iroracle.loops import points
from iroracle.loops.examples import Level, hint, loop, nest, planning, vectorized_by
from iroracle.loops.model import Attribute, Attributes, Request
from iroracle.loops.vocabulary import ATTRIBUTES, PROPOSAL
from iroracle.rule import deviation, rule
from iroracle.run import Run
from iroracle.sources import langref, pull_request, transform_metadata

UNROLLING = transform_metadata("loop-unrolling")
JAMMING = transform_metadata("unroll-and-jam")
VECTORIZING = transform_metadata("loop-vectorization-and-interleaving")
DISTRIBUTING = transform_metadata("loop-distribution")
INTERCHANGING = pull_request(127474)
_VECTORIZER_BITS = (
    *("vectorize.enable", "vectorize.predicate.enable", "vectorize.scalable.enable"),
    "isvectorized",
)


def _by_count(attributes: Attributes, prefix: str, *forcing: str) -> Request | None:
    if attributes.bit(f"{prefix}.disable"):
        return Request("disabled", attributes.first(f"{prefix}.disable"))
    if (count := attributes.first(f"{prefix}.count")) and count.number is not None:
        return Request("disabled" if count.number == 1 else "forced", count)
    found = next(filter(None, (attributes.first(f"{prefix}.{each}") for each in forcing)), None)
    if not found:
        return None
    # The pass goes by the name alone, and the warning by the operand, which should not be there.
    return Request("forced" if attributes.bit(found.name) else "hinted", found)


def _by_bit(attributes: Attributes, name: str) -> Request | None:
    found = attributes.first(name)
    return found and Request("forced" if attributes.bit(name) else "disabled", found)


@rule("loops.unroll.request", on=points.requesting("unroll"), source=UNROLLING)
def unroll(attributes: Attributes) -> Request | None:
    """`unroll.disable` or a count of 1 disables unrolling. Another count, `unroll.enable` or
    `unroll.full` forces it."""
    return _by_count(attributes, "unroll", "enable", "full")


@rule(
    "loops.unroll-and-jam.request",
    on=points.requesting("unroll-and-jam"),
    source=langref("llvm-loop-unroll-and-jam"),
)
def unroll_and_jam(attributes: Attributes) -> Request | None:
    """Unroll-and-jam is asked for as unrolling is, but has no `full`."""
    return _by_count(attributes, "unroll_and_jam", "enable")


@rule(
    "loops.unroll-and-jam.left-to-unroller",
    on=points.without_request("unroll-and-jam"),
    source=langref("llvm-loop-unroll-and-jam"),
)
def left_to_unroller(attributes: Attributes, _transformation: str) -> Request | None:
    """A loop with unroll attributes and no unroll-and-jam attribute is not jammed."""
    found = next((each for each in attributes if each.name.startswith("unroll.")), None)
    return None if attributes.has_any("unroll_and_jam.") else found and Request("disabled", found)


def vectorizer_reads(attribute: Attribute) -> bool:
    """Whether the vectorizer takes this as a hint. Of those with one name, it keeps the last."""
    value = attribute.number
    if value is None or len(attribute.operands) != 1:
        return False
    if attribute.name in _VECTORIZER_BITS:
        return value <= 1
    most = ATTRIBUTES[attribute.name].most if attribute.name in ATTRIBUTES else None
    return most is not None and value <= most and value.bit_count() == 1


def vectorizer_hints(attributes: Attributes) -> Attributes:
    return Attributes(filter(vectorizer_reads, reversed(attributes)))


def is_scalar(hints: Attributes) -> bool:
    is_one = hints.number("vectorize.width") == hints.number("interleave.count") == 1
    return is_one and not hints.number("vectorize.scalable.enable")


@rule("loops.vectorize.request", on=points.requesting("vectorize"), source=VECTORIZING)
def vectorize(hints: Attributes) -> Request | None:
    """`vectorize.enable` forces or disables vectorizing and interleaving, which are one
    transformation. A width and an interleave count that are both 1 disable it."""
    if is_scalar(hints):
        return Request("disabled", hints.first("vectorize.width"))
    return _by_bit(hints, "vectorize.enable")


@rule("loops.vectorize.only-once", on=points.ruling_out("vectorize"), source=VECTORIZING)
def is_vectorized(attributes: Attributes) -> Request | None:
    """A loop with `isvectorized` is not vectorized again."""
    marks = [each for each in attributes if each.name == "isvectorized" and each.number != 0]
    return Request("disabled", max(marks, key=vectorizer_reads)) if marks else None


@deviation(
    "bare-isvectorized-is-ignored",
    of=is_vectorized,
    kind="wrong-result",
    front_end="clang, with `#pragma clang loop vectorize(enable) unroll(enable)`",
    reproducer=planning(loop("vectorize", *vectorized_by(4), hint("isvectorized"))),
)
def needs_operand(answer: Request | None, attributes: Attributes) -> Request | None:
    """The vectorizer heeds `isvectorized` only with the operand 1, which no document gives it and
    clang's followups lack."""
    return answer if vectorizer_hints(attributes).number("isvectorized") else None


@rule(
    "loops.distribute.request",
    on=points.requesting("distribute"),
    source=langref("llvm-loop-distribute-enable-metadata"),
)
def distribute(attributes: Attributes) -> Request | None:
    """`distribute.enable` forces or disables distribution. From LLVM 24 it wins over
    `distribute.disable`, wherever that stands."""
    enabling_first = sorted(attributes, key=lambda each: each.is_bare_disable)
    return _by_bit(Attributes(enabling_first), "distribute.enable")


@rule(
    "loops.distribute.only-once",
    on=points.ruling_out("distribute"),
    source=DISTRIBUTING,
    releases=since(22),
)
def is_distributed(attributes: Attributes) -> Request | None:
    """A loop with `isdistributed` is not distributed again."""
    found = attributes.first("isdistributed")
    return Request("disabled", found) if attributes.bit("isdistributed") else None


@rule(
    "loops.licm-versioning.request",
    on=points.requesting("licm-versioning"),
    source=langref("llvm-loop-licm-versioning-disable-metadata"),
)
def licm_versioning(attributes: Attributes) -> Request | None:
    """`licm_versioning.disable` disables versioning for LICM. Nothing forces it."""
    found = attributes.first("licm_versioning.disable")
    return found and Request("disabled", found)


@rule(
    "loops.interchange.request",
    on=points.requesting("interchange"),
    source=INTERCHANGING,
    proposal=PROPOSAL,
)
def interchange(attributes: Attributes) -> Request | None:
    """`interchange.enable` true asks to swap a loop with the one directly inside it, whether or
    not that pays. With false the loop joins no swap, on either side."""
    return _by_bit(attributes, "interchange.enable")


@rule(
    "loops.disable-nonforced",
    on=points.without_request,
    source=langref("llvm-loop-disable-nonforced"),
)
def nonforced(attributes: Attributes, transformation: str) -> Request | None:
    """`disable_nonforced` disables every transformation that is not forced."""
    found = attributes.first("disable_nonforced")
    return Request("disabled", found) if attributes.bit("disable_nonforced") else None


@deviation(
    "interchange-ignores-disable-nonforced",
    of=nonforced,
    kind="wrong-result",
    reproducer=planning(
        nest("interchange", *[Level((hint("disable_nonforced"),))] * 2, body="columns")
    ),
)
def not_for_interchange(answer: Request | None, _: Attributes, name: str) -> Request | None:
    """Loops with `disable_nonforced` are interchanged all the same."""
    return None if name == "interchange" else answer


@rule(
    "loops.vectorize.hint",
    on=points.without_request("vectorize"),
    source=langref("llvm-loop-vectorize-and-llvm-loop-interleave"),
)
def vectorize_hint(attributes: Attributes, _transformation: str) -> Request | None:
    """A width or an interleave count above 1 asks for it without forcing it."""
    factors = map(vectorizer_hints(attributes).first, ("vectorize.width", "interleave.count"))
    found = next((each for each in factors if each and each.number != 1), None)
    return found and Request("hinted", found)


def request_for(run: Run, transformation: str, attributes: Attributes) -> Request:
    """What the pass of this transformation makes of the attributes."""
    read = vectorizer_hints(attributes) if transformation == "vectorize" else attributes
    return (
        run.ask(points.ruling_out(transformation), attributes)
        or run.ask(points.requesting(transformation), read)
        or run.ask(points.without_request(transformation), attributes, transformation)
        or Request("heuristic")
    )


def still_forced(run: Run, transformation: str, attributes: Attributes) -> Attribute | None:
    """The request that the warning pass finds. It reads the first of each name, valid or not,
    but a bare `.disable` counts wherever it stands."""
    if any(each.is_bare_disable for each in attributes if each.name == f"{transformation}.enable"):
        return None
    if transformation == "vectorize" and attributes.bit("isvectorized"):
        return None
    asked = run.ask(points.requesting(transformation), attributes)
    return asked.because if asked and asked.mode == "forced" else None
