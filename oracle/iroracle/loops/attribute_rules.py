"""The operands of each attribute, and attributes that cannot hold together."""

from collections.abc import Iterator

from iroracle.dialect import since
from iroracle.loops import points
from iroracle.loops.context import Context
from iroracle.loops.examples import hint, loop
from iroracle.loops.id_rules import is_group
from iroracle.loops.model import LOOP, Attribute, Attributes
from iroracle.loops.requests import vectorizer_reads
from iroracle.loops.vocabulary import ATTRIBUTES, PREFIX, Known
from iroracle.rule import Asserts, Complaint, Erratic, quirk, rule, verifying, when_broken
from iroracle.sources import implementation, issue, langref
from iroracle_grammar.attachments import PlacedNode
from iroracle_grammar.values import Int

_WANTED = {
    "none": "no operand",
    "mark": "no operand, or one integer",
    "bit": "one operand, an i1",
    "count": "one operand, a positive integer of at most 32 bits",
    "integer": "one operand, an integer of at most 32 bits that is not negative",
    "groups": "one or more access groups, each a `distinct !{}`",
}


@rule("loops.attribute.operands", on=points.attribute_operands, source=LOOP)
def has_its_operands(attribute: Attribute, context: Context) -> Complaint | None:
    """Each attribute has the operands that LangRef gives it, and none of them is null."""
    known = context.known.get(attribute.name)
    if known and known.verified_since and context.dialect.release >= known.verified_since:
        return None
    if known and known.shape in _WANTED and not _fits(attribute, known):
        wanted = _WANTED[known.shape]
        return Complaint(f"llvm.loop.{attribute.name} takes {wanted}; found: {attribute.text()}")
    is_followup = known and known.shape == "followup"
    if attribute.operands == (None,) and not is_followup and not attribute.name.startswith('"'):
        return Complaint(f"the operand of llvm.loop.{attribute.name} is null")
    return None


def _fits(attribute: Attribute, known: Known) -> bool:
    operands = attribute.operands
    if known.shape == "groups":
        return bool(operands) and all(map(is_group, operands))
    if not operands:
        return known.shape in ("none", "mark")
    value = operands[0]
    if known.shape == "none" or len(operands) > 1 or not isinstance(value, Int):
        return False
    if known.shape == "bit":
        return value.width == 1
    return known.shape == "mark" or (known.shape == "count") <= value.bits < 1 << 31


@quirk(
    "malformed-operand-crashes",
    of=has_its_operands,
    on=when_broken(has_its_operands),
    kind="crash-on-invalid",
    upstream=issue(156685),
    reproducer=verifying(loop("unroll", hint("unroll.count"))),
)
def operand_is_cast(attribute: Attribute, context: Context) -> None:
    """Passes take an operand for an integer or a node without a check, so one that is missing,
    null or of another kind crashes them or is read as garbage."""
    known = context.known.get(attribute.name)
    operands = attribute.operands
    if not context.is_seen_by_passes:
        return
    if operands == (None,) and not attribute.name.startswith('"'):
        raise Erratic("the vectorizer reads the only operand of every llvm.loop attribute")
    if not known:
        return
    if known.needs_operand and not operands:
        raise Erratic("a pass reads an operand that is not there")
    if known.is_cast and operands and not isinstance(operands[0], Int):
        raise Erratic("a pass takes this operand for an integer")
    if known.shape == "groups" and not all(isinstance(each, PlacedNode) for each in operands):
        raise Erratic("a pass takes each of these operands for a node")


@quirk(
    "malformed-operand-asserts",
    of=has_its_operands,
    on=when_broken(has_its_operands),
    kind="crash-on-invalid",
    symptom_of="malformed-operand-crashes",
    reproducer=verifying(loop("unroll", hint("unroll.count", 0))),
)
def operand_asserts(attribute: Attribute, context: Context) -> None:
    """A build with assertions aborts on a second operand, a count of 0, an integer beyond 64 bits
    and a node that is no access group. On a second operand any build may crash, as rustc's does."""
    known = context.known.get(attribute.name)
    if not known or not context.is_seen_by_passes:
        return
    operands = attribute.operands
    is_huge = any(isinstance(each, Int) and each.bits >> 64 for each in operands)
    is_zero = known.needs_operand and known.shape == "count" and attribute.number == 0
    is_no_group = known.shape == "groups" and not all(map(is_group, operands))
    is_extra = known.is_cast and len(operands) > 1
    if is_huge or is_zero or is_no_group or is_extra:
        why = "a build with assertions aborts on these operands"
        raise Asserts(why, None, is_unreachable=is_extra)


@rule(
    "loops.attribute.estimated-trip-count",
    on=points.named_node(f"{PREFIX}estimated_trip_count"),
    source=langref("llvm-loop-estimated-trip-count-metadata"),
    releases=since(22),
    error="Expected (two operands|second operand to be an integer)",
)
def estimate_is_integer(node: PlacedNode) -> Complaint | None:
    """`estimated_trip_count` has one operand, an integer of type i32 or smaller."""
    operands = node.operands[1:]
    if len(operands) != 1:
        return Complaint("Expected two operands")
    if isinstance(operands[0], Int) and operands[0].width <= 32:
        return None
    return Complaint("Expected second operand to be an integer constant of type i32 or smaller")


@rule(
    "loops.attribute.vector-factor",
    on=points.attribute_operands("vectorize.width", "interleave.count"),
    source=implementation("Transforms/Vectorize/LoopVectorizationLegality.cpp"),
)
def factor_is_usable(attribute: Attribute, context: Context) -> Complaint | None:
    """A width is 0 or a power of two up to 64, and an interleave count up to 16. The vectorizer
    ignores any other."""
    if not attribute.number or vectorizer_reads(attribute):
        return None
    known = context.known[attribute.name]
    return Complaint(f"{attribute.text()} is ignored: it must be a power of two up to {known.most}")


@rule(
    "loops.hints.duplicate",
    on=points.all_attributes,
    source=implementation("Transforms/Utils/LoopUtils.cpp"),
)
def is_not_repeated(attributes: Attributes, context: Context) -> list[Complaint] | None:
    """A hint with a value is given once. The vectorizer takes the last; every other pass, and the
    warning about missed transformations, takes the first."""
    first: dict[str, Attribute] = {}
    repeats = [each for each in attributes if first.setdefault(each.name, each) is not each]
    known = (each for each in dict.fromkeys(repeats) if each.name in context.known)
    return [said for each in known if (said := _repeating(first[each.name], each))] or None


def _repeating(first: Attribute, again: Attribute) -> Complaint | None:
    known = ATTRIBUTES[first.name]
    is_same = first.text() == again.text()
    # Compilers repeat these, with the same value.
    if known.shape in ("none", "groups", "any") or (is_same and known.shape in ("mark", "bit")):
        return None
    if is_same:
        return Complaint(f"{first.text()} is given twice; the first wins, and they are the same")
    is_vectorizers = first.name.startswith(("vectorize.", "interleave.", "isvectorized"))
    is_last = vectorizer_reads(again) if is_vectorizers else first.is_bare_disable
    winner = f"the last wins: {again.text()}" if is_last else f"the first wins: {first.text()}"
    return Complaint(f"{again.text()} repeats {first.text()}; {winner}")


@rule(
    "loops.hints.contradiction",
    on=points.all_attributes,
    source=implementation("Transforms/Utils/LoopUtils.cpp"),
)
def do_not_contradict(attributes: Attributes, _context: Context) -> list[Complaint] | None:
    """No loop asks for a transformation and against it. Disabling wins, as does a count of 1, and
    a count wins over `unroll.full`."""
    return [
        Complaint(f"{loser.text()} contradicts {winner.text()}; {winner.text()} wins")
        for winner, loser in _contradictions(attributes)
    ] or None


def _contradictions(attributes: Attributes) -> Iterator[tuple[Attribute, Attribute]]:
    """Each hint that wins, with the one that it beats."""
    for name in ("unroll", "unroll_and_jam"):
        disable, count, enable, full = (
            attributes.first(f"{name}.{each}") for each in ("disable", "count", "enable", "full")
        )
        is_once = count is not None and count.number == 1
        if disable and attributes.bit(disable.name):
            yield from ((disable, each) for each in (not is_once and count, enable, full) if each)
        elif count and count.number:
            yield from ((count, each) for each in (is_once and enable, full) if each)

    taken = {each.name: each for each in attributes if vectorizer_reads(each)}
    enable = taken.get("vectorize.enable")
    factors = [taken[name] for name in ("vectorize.width", "interleave.count") if name in taken]
    if enable and not enable.number:
        yield from ((enable, each) for each in factors if each.number != 1)
