"""What each pass has most to do with. Code is generated to a taste, and then given to its pass."""

from typing import NamedTuple

from iroracle_fuzz.areas.attachments.merging.statements import READ_ONLY, Kind

MERGING_FUNCTIONS = "mergefunc"
ODD_TYPES = ("ptr", "float", "i16", "i64", "<2 x i32>")


class Taste(NamedTuple):
    """An option that is repeated is likelier."""

    simple: tuple[Kind, ...] = (
        *("load", "load", "load", "load", "load", "store", "store", "store", "pure", "read"),
        *("fdiv", "aside", "select", "copy", "any", "indirect", "fill", "rmw", "pair"),
    )
    compound: tuple[Kind, ...] = ("if", "if", "if", "if", "exit", "loop", "loop", "inlined")
    bases: tuple[tuple[str, ...], ...] = (
        *(("p", "q"), ("p", READ_ONLY), (READ_ONLY, READ_ONLY, READ_ONLY, "p"), ("p", "m")),
        *(("m", "n", "p"), ("p", "q", READ_ONLY, "m")),
    )
    types: tuple[str, ...] = (*["i32"] * 8, *ODD_TYPES, "ptr")
    offsets: tuple[int, ...] = (0, 0, 0, 4, 8)
    is_chosen: tuple[bool, ...] = (False, False, False, False, False, True)
    """Whether an address is one of two."""
    echoes: tuple[str, ...] = ("same", "same", "same", "opposite", "next", "retyped", "elsewhere")
    other_arms: tuple[str, ...] = ("alike", "none", "alike", "own", "exit")
    moves_slot: bool = False
    """The code works on `m`, copies all of it to `n`, and goes on with that."""


_ANY = Taste()
_BRANCHING = Taste(compound=("if",))
_ONE_PLACE = _BRANCHING._replace(
    simple=("load", "load", "store"),
    bases=(("p",), (READ_ONLY,)),
    types=("i32", "i32", "i32", "ptr"),
    offsets=(0,),
    is_chosen=(False,),
    echoes=("same", "same", "opposite"),
    other_arms=("exit", "own", "exit", "none"),
)
_GUARDED = _BRANCHING._replace(
    simple=("load", "pure", "fdiv", "store", "select"), other_arms=("none", "own")
)
_LOOPING = Taste(compound=("loop", "loop", "if"), bases=(("p", "m"), ("m",), (READ_ONLY, "p")))
_CALLING = Taste(compound=("inlined", "inlined", "if"))
_ON_STACK = Taste(bases=(("p", "m"), ("m", "n", READ_ONLY)), is_chosen=(False, True))
_CHOOSING = _ONE_PLACE._replace(
    simple=("load", "load", "load", "store"),
    bases=(("p", "m"), (READ_ONLY, "m")),
    types=("i32",),
    is_chosen=(True, False),
    echoes=("same", "elsewhere"),
)
_COPYING = Taste(
    simple=("copy", "copy", "copy", "store", "load", "load", "fill", "read", "any"),
    compound=("if",),
    bases=(("m", "n"), ("m", "n", "p"), ("p", "q", "m")),
    offsets=(0, 0, 0, 4),
    is_chosen=(False,),
)
_NEIGHBOURS = _BRANCHING._replace(
    simple=("load", "store", "store", "pair", "fdiv", "fill"),
    is_chosen=(False,),
    echoes=("next", "next", "retyped", "opposite"),
)
_COMMON = "simplifycfg<hoist-common-insts;sink-common-insts>"
TASTES = (
    *((each, _ANY) for each in ("gvn", "early-cse", "early-cse<memssa>", "newgvn", "instcombine")),
    *((each, _ANY) for each in ("O2", "O2", "dse", "vector-combine", MERGING_FUNCTIONS)),
    *((each, _BRANCHING) for each in (_COMMON, _COMMON, "gvn-hoist", "gvn-sink", "instcombine")),
    *((each, _ONE_PLACE) for each in ("gvn", "gvn", "jump-threading", "mldst-motion", "O2")),
    *((each, _GUARDED) for each in ("simplifycfg", "speculative-execution")),
    *((each, _LOOPING) for each in ("licm", "licm", "loop-rotate,licm")),
    *((each, _CALLING) for each in ("inline", "argpromotion")),
    *((each, _ON_STACK) for each in ("sroa", "instcombine")),
    *((each, _CHOOSING) for each in ("sroa", "sroa")),
    ("memcpyopt", _ANY._replace(bases=(("n",), ("n", "p")), is_chosen=(False,), moves_slot=True)),
    *((each, _COPYING) for each in ("memcpyopt", "memcpyopt", "sroa", "dse")),
    *((each, _NEIGHBOURS) for each in ("slp-vectorizer", "load-store-vectorizer", "memcpyopt")),
    *((each, _NEIGHBOURS) for each in ("aggressive-instcombine", "scalarizer<load-store>")),
)
