"""Which loop a loop ID belongs to, where a loop has several latches or shares one."""

from iroracle.dialect import since, until
from iroracle.loops import points
from iroracle.loops.code import PlacedLoop
from iroracle.loops.model import LOOP, Attributes, is_loop_id
from iroracle.loops.nests import Latch
from iroracle.loops.shapes import Shape, passing, shaped
from iroracle.rule import Reproducer, deviation, rule

_SHARED = passing("loop-simplify", Shape("shared"), Shape())
_TWO_LATCHES = shaped("loop-simplify", Shape("shared"), Shape("twice"))
_SHARED_AMONG_TWO = Reproducer("hints", (_TWO_LATCHES.replace(", !llvm.loop !1", "", 1),))


def own_latches(loop: PlacedLoop) -> list[Latch]:
    """Less those of its inner loops, unless it has no other."""
    inner = {label for child in loop.children for label in child.latch_labels}
    latches = loop.written.latches
    return [each for each in latches if each.label not in inner or len(latches) == 1]


@rule("loops.id.owner", on=points.owning_id, source=LOOP)
def owner(loop: PlacedLoop) -> Attributes | None:
    """Before a loop pass, a loop is given one latch, which keeps the loop ID that any of its
    latches had. The ID on a latch of two loops is the inner loop's, and also the outer loop's if
    that has no other latch."""
    ids = list(filter(None, dict.fromkeys(each.id for each in own_latches(loop))))
    if len(ids) != 1 or not is_loop_id(ids[0]):
        return None
    return loop.written.attributes or Attributes.read(ids[0].operands[1:])


def _lends_its_only_latch(inner: PlacedLoop) -> bool:
    outer = inner.parent
    return bool(outer and len(outer.latch_labels) == 1 and outer.latch_labels <= inner.latch_labels)


@deviation(
    "shared-latch-id-stays-inside",
    of=owner,
    releases=until(11),
    reproducer=_SHARED,
    kind="wrong-result",
)
def stays_inside(answer: Attributes | None, loop: PlacedLoop) -> Attributes | None:
    """If one branch is the only latch of two loops, the outer loop loses its loop ID."""
    return None if any(map(_lends_its_only_latch, loop.children)) else answer


@deviation(
    "shared-latch-id-moves-outside",
    of=owner,
    releases=range(12, 15),
    reproducer=_SHARED,
    kind="wrong-result",
    upstream="https://github.com/llvm/llvm-project/issues/55416",
)
def moves_outside(answer: Attributes | None, loop: PlacedLoop) -> Attributes | None:
    """If one branch is the only latch of two loops, its loop ID moves to the outer loop's new
    latch, and the inner loop loses it."""
    return None if _lends_its_only_latch(loop) and len(loop.latch_labels) == 1 else answer


@deviation(
    "shared-latch-id-leaves-many-edges",
    of=owner,
    releases=since(12),
    reproducer=_SHARED_AMONG_TWO,
    kind="wrong-result",
)
def leaves_many_edges(answer: Attributes | None, loop: PlacedLoop) -> Attributes | None:
    """If the only latch of a loop is also a latch of an inner loop that has several back edges, its
    loop ID moves to the outer loop's new latch. The inner loop loses it, unless another of its
    latches has it too."""
    if not loop.parent or not _lends_its_only_latch(loop):
        return answer
    blocks = loop.code.function.blocks
    edges = sum(blocks[each].successors.count(loop.written.header) for each in loop.latch_labels)
    others = (each for each in loop.written.latches if each.label not in loop.parent.latch_labels)
    return None if edges > 1 and not any(each.id for each in others) else answer
