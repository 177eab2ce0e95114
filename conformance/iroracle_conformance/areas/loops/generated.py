"""Nests that are legal to transform, under each hint and followup. The oracle answers them."""

import re
from collections.abc import Iterator
from itertools import product

from iroracle.loops.examples import Level, hint, loop, nest, tag, vectorized_by
from iroracle.loops.interchange_rules import ENABLE
from iroracle.loops.setting import ONLY_WHEN_FORCED, ORDINARY_PASSES
from iroracle.loops.shapes import BODIES, LATCHES, PARALLEL_BODIES, Shape, shaped
from iroracle.loops.vocabulary import SWITCHES
from iroracle_conformance.case import Case, generated

Named = Iterator[tuple[str, str, str]]
"""The id, the rule that the case is about, and the module."""
_OWN = tag("own")
_NONFORCED = hint("disable_nonforced")
_DISTRIBUTE = hint("distribute.enable", True)
_REWRITE_BRANCHES = (
    "simplifycfg",
    "ipsccp",
    "jump-threading",
    "simple-loop-unswitch",
    "loop-rotate",
)
_REWRITE_BODIES = ("simplifycfg", "instcombine", "gvn")
_UNROLL_HINTS = {
    "count-1": (hint("unroll.count", 1),),
    "count-2": (hint("unroll.count", 2),),
    "count-3": (hint("unroll.count", 3),),
    "count-8": (hint("unroll.count", 8),),
    "enable": (hint("unroll.enable"),),
    "full": (hint("unroll.full"),),
    "disable": (hint("unroll.disable"),),
    "disable-and-count": (hint("unroll.count", 4), hint("unroll.disable")),
    "full-and-count": (hint("unroll.full"), hint("unroll.count", 4)),
    "nonforced": (_NONFORCED,),
    "nonforced-and-count": (_NONFORCED, hint("unroll.count", 4)),
}


def _followup_sets(transformation: str, *roles: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    def followup(role: str) -> str:
        return hint(f"{transformation}.followup_{role}", tag(role))

    yield "none", ()
    yield from ((role, (followup(role),)) for role in (*roles, "all"))
    yield "every", tuple(map(followup, (*roles, "all")))
    yield "empty", (hint(f"{transformation}.followup_all"),)


def _unrolling() -> Named:
    for (name, hints), trips in product(_UNROLL_HINTS.items(), (None, 8)):
        text = loop("unroll", _OWN, *hints, trips=trips)
        yield f"unroll/{name}/{trips or 'runtime'}", "unroll.request", text
    by_four = hint("unroll.count", 4)
    for name, followups in _followup_sets("unroll", "unrolled", "remainder"):
        text = loop("unroll", _OWN, by_four, *followups)
        yield f"unroll/followup/{name}", "unroll.followup-unrolled", text
    yield "unroll/count-4/1001", "unroll.count", loop("unroll", by_four, trips=1001)
    yield "unroll/nest", "unroll.count", nest("unroll", *[Level((_OWN, by_four))] * 2)


def _jamming() -> Named:
    def jam(*hints: str, trips: int | None = None) -> str:
        return nest("unroll-and-jam", Level((_OWN, *hints), trips), Level((tag("inside"),)))

    by_four = hint("unroll_and_jam.count", 4)
    roles = ("outer", "inner", "remainder_outer", "remainder_inner")
    for name, followups in _followup_sets("unroll_and_jam", *roles):
        yield f"jam/followup/{name}", "unroll-and-jam.followup-outer", jam(by_four, *followups)
    done = hint("unroll_and_jam.followup_outer")
    for count, trips in ((1, None), (2, None), (3, None), (4, 4), (4, 12)):
        text = jam(hint("unroll_and_jam.count", count), done, trips=trips)
        yield f"jam/count-{count}/{trips or 'runtime'}", "unroll-and-jam.request", text
    yield "jam/disable", "unroll-and-jam.request", jam(by_four, hint("unroll_and_jam.disable"))
    yield "jam/enable", "unroll-and-jam.request", jam(hint("unroll_and_jam.enable"))


def _vectorizing() -> Named:
    for width, copies in ((1, 1), (1, 4), (2, 1), (4, 2), (8, 1), (64, 1), (2, 16)):
        text = loop("vectorize", _OWN, *vectorized_by(width, copies))
        yield f"vectorize/width-{width}/interleave-{copies}", "vectorize.width", text
    for name, followups in _followup_sets("vectorize", "vectorized", "epilogue"):
        text = loop("vectorize", _OWN, *vectorized_by(4), *followups)
        yield f"vectorize/followup/{name}", "vectorize.followup-vectorized", text
    factors = vectorized_by(4)[1:]
    for name, hints in {
        "disable": (hint("vectorize.enable", False), *factors),
        "nonforced": (_NONFORCED, *factors),
        "nonforced-and-enable": (_NONFORCED, *vectorized_by(4)),
        "enable": (hint("vectorize.enable", True),),
        "predicate": (*vectorized_by(4), hint("vectorize.predicate.enable", True)),
    }.items():
        yield f"vectorize/{name}", "vectorize.request", loop("vectorize", *hints)
    yield "vectorize/illegal", "leftover", loop("vectorize", *vectorized_by(4), body="split")
    yield "vectorize/outer", "leftover", nest("vectorize", Level(vectorized_by(4)), Level())
    yield "vectorize/inner", "vectorize.width", nest("vectorize", Level(), Level(vectorized_by(4)))


def _distributing() -> Named:
    for name, followups in _followup_sets("distribute", "coincident", "sequential", "fallback"):
        text = loop("distribute", _OWN, _DISTRIBUTE, *followups, body="aliased")
        yield f"distribute/followup/{name}", "distribute.followup-parts", text
    for name, hints, body in (
        ("disable", (hint("distribute.enable", False),), "split"),
        ("nonforced", (_NONFORCED,), "split"),
        ("nothing-to-split", (_DISTRIBUTE,), "plain"),
    ):
        yield f"distribute/{name}", "distribute.request", loop("distribute", *hints, body=body)
    for name, hints in (("free", (_OWN,)), ("nonforced", (_NONFORCED,))):
        text = loop("licm-versioning", *hints, body="invariant")
        yield f"licm-versioning/{name}", "licm-versioning.request", text


def _chaining() -> Named:
    """Each through its passes alone, and through the whole of `-O2`."""
    by_four = hint("unroll.count", 4)
    rest = (_NONFORCED, hint("isvectorized", 1))

    def vectorize(*then: str) -> tuple[str, ...]:
        followups = hint("vectorize.followup_all", *rest)
        return (*vectorized_by(4), followups, hint("vectorize.followup_vectorized", *then))

    def distribute(*then: str) -> tuple[str, ...]:
        followups = hint("distribute.followup_all", _NONFORCED)
        return _DISTRIBUTE, followups, hint("distribute.followup_coincident", *then)

    chains = {
        "vectorize": ("plain", vectorize()),
        "unroll": ("plain", (by_four,)),
        "vectorize,unroll": ("plain", vectorize(by_four)),
        "distribute,vectorize": ("aliased", distribute(*vectorize())),
        "distribute,vectorize,unroll": ("aliased", distribute(*vectorize(by_four))),
        "vectorize,distribute": ("plain", vectorize(_DISTRIBUTE)),
    }
    for (name, (body, hints)), passes in product(
        chains.items(), ("distribute,vectorize,unroll", "O2")
    ):
        text = loop(passes, _NONFORCED, *hints, body=body)
        yield f"chain/{name}/{'O2' if passes == 'O2' else 'passes'}", "leftover", text
    then_vectorize = hint("unroll.followup_unrolled", *vectorized_by(4))
    for count in (3, 4):
        text = loop("unroll,vectorize", hint("unroll.count", count), then_vectorize)
        yield f"chain/unroll-{count},vectorize", "vectorize.followup-epilogue", text
    then_unroll = hint("unroll_and_jam.followup_inner", by_four)
    outer = (hint("unroll_and_jam.count", 2), hint("unroll_and_jam.followup_all"), then_unroll)
    short = Level((hint("vectorize.enable", True),), 3)
    text = nest("vectorize,unroll-and-jam,unroll", Level(outer, 8), short)
    yield "chain/vectorize-short,jam", "leftover", text
    too_short = Level(vectorized_by(2, 2), 3)
    wants_jam = Level((hint("unroll_and_jam.enable"),), 20)
    text = nest("vectorize,unroll-and-jam,unroll", wants_jam, too_short)
    yield "chain/both-declined", "leftover", text
    yield "chain/jam,unroll", "leftover", nest("unroll-and-jam,unroll", Level(outer), Level())


def _in_the_pipeline() -> Named:
    """Single requests through the whole of `-O2`, which is all that clang can be asked for."""
    for id, rule, text in (*_unrolling(), *_vectorizing(), *_distributing()):
        if not id.startswith(("licm", "vectorize/followup", "distribute/followup")):
            yield f"O2/{id}", rule, re.sub(r"passes=\S+", "passes=O2", text, count=1)
    for count, trips in product((2, 3, 5, 8, 16), (None, 37)):
        last = hint("unroll.followup_all", _NONFORCED, _OWN)
        text = loop("O2", _NONFORCED, hint("unroll.count", count), last, trips=trips)
        yield f"O2/unroll/last-{count}/{trips or 'runtime'}", "unroll.followup-unrolled", text
    for trips in (2, 3, 5, 16, 37):
        text = loop("O2", _NONFORCED, hint("unroll.full"), trips=trips)
        yield f"O2/unroll/only-full/{trips}", "unroll.request", text
    disabling = (hint("unroll.disable"), *vectorized_by(1)[1:], hint("distribute.enable", False))
    for (name, hints), body, trips in product(
        {"each": disabling, "nonforced": (_NONFORCED,)}.items(),
        ("plain", "split", "aliased", "invariant"),
        (None, 8),
    ):
        text = loop("O2", _OWN, *hints, body=body, trips=trips)
        yield f"O2/disabled/{name}/{body}/{trips or 'runtime'}", "unroll.request", text


def _malformed() -> Named:
    for name, passes, hints in (
        ("count-null", "unroll", (hint("unroll.count", "null"),)),
        ("count-missing", "unroll", (hint("unroll.count"),)),
        ("count-extra", "unroll", (hint("unroll.count", 4, 2),)),
        ("count-wide", "unroll", (hint("unroll.count", f"i64 {(1 << 32) + 4}"),)),
        ("disable-false", "unroll", (hint("unroll.disable", False), hint("unroll.count", 4))),
        ("width-null", "vectorize", (hint("vectorize.width", "null"),)),
        ("empty-attribute", "unroll", ("!{}", hint("unroll.count", 4))),
        ("integer-attribute", "unroll", ("i32 1", hint("unroll.count", 4))),
        ("two-widths", "vectorize", (*vectorized_by(2), hint("vectorize.width", 8))),
        ("enable-then-not", "vectorize", (*vectorized_by(4), hint("vectorize.enable", False))),
    ):
        yield f"malformed/{name}", "attribute.operands", loop(passes, *hints)


def _spelling() -> Named:
    """Both spellings of each switch, as written, whichever the release takes."""
    for name, (word, operands) in product(
        SWITCHES, (("enable", ()), ("disable", ()), ("enable", (False,)), ("disable", (True,)))
    ):
        is_distribute = name == "distribute"
        hints = (hint(f"{name}.{word}", *operands), *vectorized_by(4)[1:])
        text = loop(name.partition(".")[0], *hints, body="split" if is_distribute else "plain")
        form = f"{word}-{'with' if operands else 'without'}-operand"
        yield f"switch/{name}/{form}", f"switch.{name.rpartition('.')[2]}", text
    for given in ("i32 16", "i32 0", "i32 24", "i64 16", "i32 16, i32 16"):
        name = given.replace(", ", "+").replace(" ", "=")
        yield f"align/{name}", "attribute.align", loop("", hint("align", given))


def _interchanging() -> Named:
    for depth, body in product((2, 3), ("rows", "columns")):
        levels = [Level((tag(f"level-{number}"),)) for number in range(depth)]
        yield (
            f"interchange/free/{body}-{depth}",
            "same-result",
            nest("interchange", *levels, body=body),
        )
    disable = hint("interchange.enable", False)
    marks = {"-": (), "on": (ENABLE,), "off": (disable,)}
    for names in product(marks, repeat=3):
        levels = [Level(marks[name]) for name in names]
        text = nest(ONLY_WHEN_FORCED, *levels, body="rows")
        yield f"interchange/forced/{','.join(names)}", "interchange.request", text
    for name, followups in _followup_sets("interchange", "outer", "inner", "next_outer"):
        levels = [Level((_OWN,)), Level((_OWN, ENABLE, *followups)), Level((_OWN,))]
        text = nest(ONLY_WHEN_FORCED, *levels, body="rows")
        yield f"interchange/followup/{name}", "interchange.followups", text
    text = nest("interchange", Level((disable,)), Level(), body="columns")
    yield "interchange/disabled-though-it-pays", "interchange.request", text


def _keeping() -> Iterator[Case]:
    """Every latch through the passes that rewrite branches, and a few shapes through each other."""
    latches = [(Shape(each),) for each in LATCHES]
    bodies = [(Shape("counted", each),) for each in (*BODIES, *PARALLEL_BODIES) if each != "empty"]
    few = [(Shape("twice", "invariant"),), (Shape("after-inner"), Shape("counted", "diamond"))]
    for name in ORDINARY_PASSES:
        nests = few + latches * (name in _REWRITE_BRANCHES) + bodies[1:] * (name in _REWRITE_BODIES)
        for shapes in nests:
            id = f"loops/keep/{name.replace('<', '-').rstrip('>')}/"
            id += ",".join(f"{each.latch}+{each.body}".removesuffix("+plain") for each in shapes)
            yield generated(id, "hints", [shaped(name, *shapes)], "loops.passes.keep-hints")


def cases() -> Iterator[Case]:
    parts = (
        _unrolling,
        _jamming,
        _vectorizing,
        _distributing,
        _chaining,
        _in_the_pipeline,
        _malformed,
        _spelling,
        _interchanging,
    )
    for id, rule, text in (each for part in parts for each in part()):
        yield generated(f"loops/{id}", "loops", [text], f"loops.{rule}")
    yield from _keeping()
