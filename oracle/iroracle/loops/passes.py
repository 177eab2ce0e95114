"""What each pass makes of one loop. A loop is taken to be legal to transform unless it says not."""

from iroracle.loops import distribute_rules, points
from iroracle.loops.model import Amount, Attributes, Choices, Part, Request, Version, either
from iroracle.loops.requests import vectorizer_hints
from iroracle.run import Run

_DECLINED = "its cost model declined"
# With a constant trip count below this the vectorizer may shrink the factors, or fold the tail.
_SHORT = 16
# What the vectorizer can prove of a loop that was unrolled at run time, as measured.
_COUNTS_UNROLLED_SINCE = 14
_RULES_OUT_OVERFLOW_SINCE = 17
_UNROLL_REQUESTS = ("unroll.count", "unroll.enable", "unroll.full")
_PARTS: tuple[Part, ...] = ("sequential", "coincident")


class Passes:
    """Each method gives the loops that one loop becomes, or says why it stays."""

    def __init__(self, run: Run, choices: Choices, *, has_remarks: bool) -> None:
        self._run, self._choices, self._has_remarks = run, choices, has_remarks

    def unroll(self, loop: Version, request: Request) -> list[Version] | str:
        amount = self._amount(loop, request)
        if amount == "not":
            return "its trip count is not constant, or it may not be unrolled at run time"
        if amount == "fully":
            return []
        run, attributes = self._run, loop.attributes
        times = None if amount == "some" else amount
        rest = run.ask(points.new_loop("remainder"), attributes)
        if isinstance(loop.trips, int) and times:
            is_uneven = loop.trips % times > 0
        else:
            is_uneven = loop.trips != "runtime" and self._choices.take("is uneven")
        given = run.ask(points.unrolled_loop, attributes, is_uneven)
        return [
            loop.becomes("unrolled", given, times=times),
            loop.becomes("remainder", rest, is_certain=_needs_rest(loop, times), trips="unknown"),
        ]

    def unroll_and_jam(
        self, outer: Version, inner: Version, request: Request
    ) -> tuple[list[Version], list[Version]] | str:
        """Gives what becomes of both loops."""
        # The documents give these two requests on one loop no order.
        is_claimed = any(outer.attributes.first(name) for name in _UNROLL_REQUESTS)
        if is_claimed and not self._choices.take("goes first"):
            return "a loop that also asks to be unrolled is left to the unroller"
        amount = self._amount(outer, request)
        if amount == "not":
            return _DECLINED
        run, attributes = self._run, outer.attributes
        times = outer.trips if amount == "fully" else amount
        copies = times if isinstance(times, int) else None
        needs_rest = amount != "fully" and _needs_rest(outer, copies)

        def inner_loop(role: str, followup: str, times: int | None, is_certain: bool) -> Version:
            given = run.ask(points.inner_loop_of_jam, inner.attributes, attributes, followup)
            kept = either(given, inner.attributes)
            return inner.becomes(role, kept, times=times, is_certain=is_certain, trips=inner.trips)

        jammed = inner_loop("jammed", "inner", copies, True)
        if amount == "fully":
            return [], [jammed]
        unrolled = outer.becomes(
            "unroll-and-jammed",
            run.ask(points.new_loop("unroll-and-jammed"), attributes),
            times=copies,
        )
        rest = run.ask(points.new_loop("outer remainder"), attributes)
        return [
            _satisfied(unrolled, "unroll-and-jam", request),
            outer.becomes("remainder", rest, is_certain=needs_rest, trips="unknown"),
        ], [jammed, inner_loop("in the remainder", "remainder_inner", 1, needs_rest)]

    def _amount(self, loop: Version, request: Request) -> Amount:
        run, take, trips = self._run, self._choices.take, loop.trips
        name = request.because.name.rpartition(".")[2] if request.because else None
        if run.ask(points.refusing_to_unroll, loop, request):
            return "not"
        count = request.because.number if request.because and name == "count" else None
        if count:
            amount = run.ask(points.unrolling_by_count, count, trips) or "some"
            # For all we know it has no more iterations than that.
            return "fully" if trips == "unknown" and take("is short") else amount
        if name == "full" or (name == "enable" and loop.attributes.first("unroll.full")):
            usual = run.ask(points.unrolling_without_count("full"), trips) or "some"
            if usual == "fully" and isinstance(trips, int) and trips <= _SHORT:
                return usual
        elif name == "enable":
            usual = run.ask(points.unrolling_without_count("enable"), trips) or "not"
        else:
            usual = "not" if name == "count" else "some"
        # Without a count, the pass weighs the size of the result.
        others: list[Amount] = ["some", "not"] if trips == "runtime" else ["some", "fully", "not"]
        return next((each for each in others if each != usual and take(f"unrolls {each}")), usual)

    def vectorize(self, loop: Version, request: Request) -> list[Version] | str:
        run, take, hints = self._run, self._choices.take, vectorizer_hints(loop.attributes)
        is_unrolled = loop.trips == "runtime" and "unrolled" in loop.roles
        if is_unrolled and run.release < _COUNTS_UNROLLED_SINCE and take("cannot count"):
            return "it cannot tell the trip count of a loop that was unrolled at run time"
        if is_unrolled and run.release < _RULES_OUT_OVERFLOW_SINCE and take("checks for overflow"):
            loop = loop._replace(traits=loop.traits | {"may overflow"})
        width = run.ask(points.vector_factor("width"), hints)
        copies = run.ask(points.vector_factor("copies"), hints)
        step = (width or 1) * (copies or 1)
        is_short = isinstance(loop.trips, int) and loop.trips < max(_SHORT, 2 * step)
        is_short = is_short or (loop.trips == "unknown" and bool(loop.roles))
        is_folded = hints.number("vectorize.predicate.enable") == 1
        is_scalable = hints.number("vectorize.scalable.enable") == 1
        is_open = is_folded or is_scalable or (is_short and take("is short"))
        if (is_open or step == 1) and request.is_asked and take("declines"):
            # LLVM 22 says that it vectorized a loop that is too short, and then leaves it.
            return [loop.refusing("vectorize", request.because, _DECLINED)]
        if is_open:
            width = copies = None
        if width is None and take("only interleaves"):
            width = 1
        attributes = self._marked(
            "vectorized", run.ask(points.new_loop("vectorized"), loop.attributes)
        )
        left = self._marked("epilogue", run.ask(points.vector_epilogue, loop, width))
        vector = loop.becomes("vectorized", attributes, times=copies, is_certain=not is_open)
        is_needed = loop.trips == "runtime" and not is_open
        rest = loop.becomes("epilogue", left, is_certain=is_needed)
        return [vector._replace(width=width), rest]

    def _marked(self, role: str, attributes: Attributes | None) -> Attributes | None:
        if not self._has_remarks:
            return attributes
        return self._run.rewrite(points.marking_for_remarks(role), attributes or Attributes())

    def distribute(self, loop: Version, request: Request) -> list[Version] | str:
        run, attributes = self._run, loop.attributes
        made = []
        for role in _PARTS:
            given = either(run.ask(points.distributed_part, attributes, role), attributes)
            part = loop.becomes(role, given, trips=loop.trips)
            cannot = {"vectorize"} if role == "sequential" else set()
            made.append(part._replace(part=role, cannot=frozenset(cannot), traits=frozenset()))
        kept = run.ask(points.new_loop("fallback"), attributes)
        is_needed = "aliases" in loop.traits
        made.append(loop.becomes("fallback", kept, is_certain=is_needed, trips=loop.trips))
        for position, each in enumerate(made):
            if mark := run.ask(points.marking_distributed, attributes, each.roles[-1]):
                each = each._replace(attributes=each.attributes.plus(mark))
            made[position] = _satisfied(each, "distribute", request)
        return made

    def licm_versioning(self, loop: Version, _request: Request) -> list[Version] | str:
        versioned, plain = (
            loop.becomes(role, distribute_rules.versioned(loop.attributes, role), trips=loop.trips)
            for role in ("versioned", "unversioned")
        )
        return [versioned._replace(traits=loop.traits - {"aliases"}), plain]


def _needs_rest(loop: Version, times: int | None) -> bool:
    """One iteration that is left over needs no loop, nor does a pass that keeps every exit."""
    return loop.trips == "runtime" and (times or 0) > 2 and not loop.roles


def _satisfied(loop: Version, transformation: str, request: Request) -> Version:
    is_inherited = request.because in loop.attributes
    return loop._replace(done=loop.done | {transformation}) if is_inherited else loop
