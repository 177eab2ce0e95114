"""Vectorizing and interleaving: the factors, and the attributes of the loops that are left."""

from iroracle.dialect import since
from iroracle.loops import points
from iroracle.loops.examples import hint, loop, planning, vectorized_by
from iroracle.loops.model import Attribute, Attributes, Version, either
from iroracle.loops.requests import VECTORIZING
from iroracle.rule import deviation, rule
from iroracle.sources import langref, pull_request
from iroracle_grammar.values import Int

_IS_VECTORIZED = Attribute("isvectorized", (Int.of(1),))
_NO_RUNTIME_UNROLL = Attribute("unroll.runtime.disable")


@rule(
    "loops.vectorize.width",
    on=points.vector_factor("width"),
    source=langref("llvm-loop-vectorize-width-metadata"),
)
def width(hints: Attributes) -> int | None:
    """`vectorize.width` is the number of lanes. Without it, or with 0, a heuristic picks."""
    return hints.number("vectorize.width")


@rule(
    "loops.vectorize.interleave",
    on=points.vector_factor("copies"),
    source=langref("llvm-loop-interleave-count-metadata"),
)
def interleave(hints: Attributes) -> int | None:
    """`interleave.count` is the number of copies of the body. Without it, or with 0, a heuristic
    picks."""
    return hints.number("interleave.count")


def _marked(attributes: Attributes) -> Attributes:
    return attributes.without("vectorize.", "interleave.").plus(_IS_VECTORIZED)


def _with_runtime_disable(attributes: Attributes) -> Attributes:
    """The vectorizer means to look for `unroll.disable`, but only the last attribute counts."""
    is_disabled = bool(attributes) and attributes[-1].name == "unroll.disable"
    return attributes if is_disabled else attributes.plus(_NO_RUNTIME_UNROLL)


@rule("loops.vectorize.followup-vectorized", on=points.new_loop("vectorized"), source=VECTORIZING)
def vectorized(attributes: Attributes) -> Attributes:
    """The vector loop gets `followup_all` and `followup_vectorized`, and nothing else. Without
    them it keeps all but the vectorizer's attributes, and gets `isvectorized`."""
    return either(attributes.followup("vectorize", "vectorized"), _marked(attributes))


@rule(
    "loops.vectorize.body-mark",
    on=points.marking_for_remarks("vectorized"),
    source=pull_request(194912),
    releases=since(23),
)
def marked_as_body(attributes: Attributes) -> Attributes:
    """If any remarks are on, the vector loop gets `vectorize.body`, even beside a followup."""
    return attributes.plus(Attribute("vectorize.body", (Int.of(1),)))


@rule(
    "loops.vectorize.epilogue-mark",
    on=points.marking_for_remarks("epilogue"),
    source=pull_request(194912),
    releases=since(23),
)
def marked_as_epilogue(attributes: Attributes) -> Attributes:
    """If any remarks are on, the epilogue gets `vectorize.epilogue`, even beside a followup."""
    return attributes.plus(Attribute("vectorize.epilogue", (Int.of(1),)))


@deviation(
    "vector-loop-gets-runtime-disable",
    of=(vectorized, marked_as_body),
    releases=since(16),
    kind="documentation",
    front_end="clang, with `#pragma clang loop vectorize(enable) unroll(enable)`",
    reproducer=planning(
        loop(
            "vectorize,unroll",
            *vectorized_by(4),
            hint("vectorize.followup_vectorized", hint("unroll.enable")),
        )
    ),
)
def vector_loop_is_disabled(answer: Attributes, _attributes: Attributes) -> Attributes:
    """The vector loop gets `unroll.runtime.disable`, even beside a followup. So `unroll.enable`
    in a followup, as in the documents' own example, fails unless the trip count is constant."""
    return _with_runtime_disable(answer)


@rule("loops.vectorize.followup-epilogue", on=points.vector_epilogue, source=VECTORIZING)
def epilogue(original: Version, _width: int | None) -> Attributes:
    """The epilogue gets `followup_all` and `followup_epilogue`. Without them it is marked as the
    vector loop is, and gets `unroll.runtime.disable` unless it has unroll attributes."""
    attributes = original.attributes
    added = [] if attributes.has_any("unroll.") else [_NO_RUNTIME_UNROLL]
    return either(attributes.followup("vectorize", "epilogue"), _marked(attributes.plus(*added)))


@deviation(
    "epilogue-runtime-disable-ignores-unroll",
    of=epilogue,
    kind="documentation",
    symptom_of="epilogue-lacks-runtime-disable",
    reproducer=planning(loop("vectorize", *vectorized_by(4), hint("unroll.count", 1))),
)
def despite_unroll_attributes(answer: Attributes, original: Version, _: int | None) -> Attributes:
    """The epilogue gets `unroll.runtime.disable` although the loop has unroll attributes."""
    attributes = original.attributes
    if attributes.followup("vectorize", "epilogue") is not None:
        return answer
    return _marked(_with_runtime_disable(attributes))


@deviation(
    "epilogue-lacks-runtime-disable",
    of=epilogue,
    kind="documentation",
    front_end="clang, with `#pragma clang loop vectorize(enable)`",
    reproducer=planning(loop("vectorize", *vectorized_by(4), body="invariant")),
)
def not_always(answer: Attributes, original: Version, width: int | None) -> Attributes:
    """The epilogue gets no `unroll.runtime.disable` if it is also the fallback of a check for
    aliasing or overflow, or if the loop was only interleaved."""
    attributes = original.attributes
    is_spared = not original.traits.isdisjoint({"aliases", "may overflow"}) or width == 1
    if not is_spared or attributes.followup("vectorize", "epilogue") is not None:
        return answer
    return _marked(attributes)
