"""Sets one request against what the passes did with a loop in one function."""

from collections.abc import Iterator
from typing import NamedTuple

from iroracle_builds.auditing import advice
from iroracle_builds.auditing.findings import Fate
from iroracle_builds.auditing.pragmas import Family
from iroracle_builds.auditing.remarks import Remark
from iroracle_builds.auditing.requests import PASSES, Ask
from iroracle_builds.auditing.snapshot import Sighting

FRONT_END = "clang-codegen"
OPTNONE = Fate("not-attempted", None, "no pass runs on an optnone function", "remove optnone")
_DONE: dict[Family, str] = {
    "distribute": "distributed",
    "vectorize": "vectorized",
    "interleave": "interleaved",
    "predicate": "predicated",
    "unroll-and-jam": "unrolled and jammed",
    "unroll": "unrolled",
    "pipeline": "pipelined",
}
_UNROLLED = ("FullyUnrolled", "PartialUnrolled")
_NO_CAUSE = ("InterleavingNotBeneficial", "InvalidUserVF", "CantVectorizeInstruction")


class Evidence(NamedTuple):
    """About a loop that still had its hints when a pass saw it, or has them in the final IR."""

    remarks: list[Remark]
    loops: list[Sighting]
    """In the final IR, with their loop ID."""

    @property
    def is_conclusive(self) -> bool:
        """The hints lasted to the end, or until a pass transformed the loop."""
        done = (each for each in self.remarks if each.is_passed and each.name != "Peeled")
        return bool(self.loops) or any(each.mark.is_on_id for each in done)

    @property
    def is_inlined_after_unrolling(self) -> bool:
        """Some releases follow a count in the early unroller, which runs before inlining."""
        is_left = any(_has_request(each, "unroll") for each in self.loops)
        return bool(self.loops) and not is_left and not self.made("unroll")

    def of(self, family: Family) -> list[Remark]:
        """One remark for each copy that this family's pass dealt with."""
        own = [each for each in self.remarks if each.pass_name == PASSES[family]]
        if family.startswith("unroll"):
            # The vectorizer may leave the location out of the loop IDs that it makes.
            is_remade = self.made("vectorize") or self.made("distribute")
            done = (each for each in own if each.name in _UNROLLED)
            return [each for each in done if each.mark.is_on_id or (is_remade and each.is_late)]
        # If neither pays, there is one remark about vectorizing and one about interleaving.
        return [r for r in own if r.mark.is_on_id and (r.is_passed or "Interleav" not in r.name)]

    def made(self, family: Family) -> bool:
        return any(each.is_passed for each in self.of(family))


def fates(ask: Ask, evidence: Evidence) -> list[Fate]:
    """One for each copy in the function, or none if the evidence says nothing."""
    found = list(_removals(ask, evidence))
    if not found or evidence.loops or any(each.is_late for each in evidence.remarks):
        found += _not_reached(ask, evidence) or _JUDGES[ask.family](ask, evidence)
    elif ask.family == "unroll" and not ask.after:
        found += _unrolling(ask, evidence)
    return found


def _removals(ask: Ask, evidence: Evidence) -> Iterator[Fate]:
    idiom = next((each for each in evidence.remarks if each.pass_name == "loop-idiom"), None)
    drop = "drop the pragma"
    for each in (each for each in evidence.remarks if each.mark.is_on_id and not each.is_late):
        if each.pass_name == "loop-delete" and idiom:
            call = idiom.arguments.get("NewFunction", "a call").split(".")[:2][-1]
            to_try = f"{drop}, or keep the loop with -fno-builtin"
            yield Fate("removed", "loop-idiom", f"the loop was replaced by {call}", to_try)
        elif each.pass_name == "loop-delete":
            why = "the loop was deleted: it runs at most once, or its result needs no loop"
            yield Fate("removed", "loop-deletion", why, drop)
        elif _is_early_unroll(each) and (ask.family != "unroll" or ask.after):
            why = f"the loop was first {_unrolled(each)}"
            yield Fate("removed", "loop-unroll-full", why, f"add unroll(disable), or {drop}")


def _is_early_unroll(remark: Remark) -> bool:
    return (remark.pass_name, remark.name) == (
        "loop-unroll",
        "FullyUnrolled",
    ) and not remark.is_late


def _not_reached(ask: Ask, evidence: Evidence) -> list[Fate]:
    done = _DONE[ask.family]
    if evidence.loops and all(each.is_optnone for each in evidence.loops):
        return [OPTNONE]
    if ask.after and ask.is_wanted and not evidence.made(ask.after):
        why = f"it was to be {done} only once {_DONE[ask.after]}, so that request is lost"
        return [Fate("lost", PASSES[ask.after], why, f"ask only for it to be {done}")]
    if ask.is_buried and ask.is_wanted:
        why = f"clang put the request to be {done} in a nested loop ID, where no pass looks"
        to_try = "ask for one transformation on this loop, or use a newer clang"
        return [Fate("unattached", FRONT_END, why, to_try)]
    return []


def _vectorizing(ask: Ask, evidence: Evidence) -> list[Fate]:
    found = [_vectorized(ask, each, evidence) for each in evidence.of(ask.family)]
    return found or _unseen(ask, evidence)


def _vectorized(ask: Ask, remark: Remark, evidence: Evidence) -> Fate:
    is_count, name = ask.family == "interleave", remark.pass_name
    used = remark.arguments.get("InterleaveCount" if is_count else "VectorizationFactor", "1")
    used = used if remark.is_passed else "1"
    done = f"interleaved by {used}" if is_count else f"vectorized at width {used}"
    if ask.family == "predicate" and used != "1":
        return _predicated(ask, evidence)
    if not ask.is_wanted and used == "1":
        return Fate("honoured", name, f"not {_DONE[ask.family]}")
    if not ask.is_wanted:
        return Fate("refused", name, f"{done} all the same", "report it to LLVM")
    if ask.flaw:
        why = f"{ask.flaw}, so it is ignored; {done if used != '1' else 'nothing was done'}"
        return Fate("invalid", name, why, "ask for a power of 2 within that limit")
    causes = [each for each in remark.reasons if each.name not in _NO_CAUSE] or remark.reasons
    said = "; ".join(dict.fromkeys(each.text for each in causes[:2]))
    if used == "1":
        why = f"not {_DONE[ask.family]}: {said or 'the pass gives no reason'}"
        otherwise = "simplify the loop's body" if said else "add vectorize(enable), and use -O2"
        return Fate("refused", name, why, advice.for_reasons(causes, otherwise))
    is_within = ask.is_limit and used.isdecimal() and int(used) < int(ask.factor or 0)
    if ask.factor in (None, used) or is_within:
        return Fate("honoured", name, done)
    why = f"{done}, not {ask.factor}" + f": {said}" * bool(said)
    return Fate("other-factor", name, why, advice.for_reasons(causes, f"ask for {used}"))


def _predicated(ask: Ask, evidence: Evidence) -> Fate:
    name = PASSES[ask.family]
    has_remainder = any(each.is_remainder for each in evidence.loops)
    if has_remainder and not ask.is_wanted:
        return Fate("honoured", name, "a scalar loop does the last iterations")
    if ask.is_wanted and not has_remainder and any(each.is_masked for each in evidence.loops):
        return Fate("honoured", name, "the vector loop is masked, and has no scalar remainder")
    return Fate("unknown", name, "vectorized, but no remark says whether the tail was folded")


def _distributing(ask: Ask, evidence: Evidence) -> list[Fate]:
    found = []
    for each in evidence.of(ask.family):
        said = "".join(f": {reason.text}" for reason in each.reasons[-1:] if not each.is_passed)
        why = "distributed" if each.is_passed else f"not distributed{said}"
        if each.is_passed == ask.is_wanted:
            found.append(Fate("honoured", each.pass_name, why))
        else:
            to_try = advice.for_reasons(each.reasons, "split the loop by hand")
            found.append(Fate("refused", each.pass_name, why, to_try))
    return found or _unseen(ask, evidence)


def _unseen(ask: Ask, evidence: Evidence) -> list[Fate]:
    """The pass made no remark, and it makes one whenever it transforms a loop."""
    name, done = PASSES[ask.family], _DONE[ask.family]
    if not ask.is_wanted:
        return [Fate("honoured", name, f"not {done}")]
    why = f"not {done}: only an innermost loop can be"
    outer = [each for each in evidence.loops if each.loop.children]
    return [Fate("refused", name, why, "put the pragma on the innermost loop") for _ in outer]


def _unrolling(ask: Ask, evidence: Evidence) -> list[Fate]:
    name, done = PASSES[ask.family], _DONE[ask.family]
    found = [_unrolled_as(ask, each) for each in evidence.of(ask.family)]
    if not ask.is_wanted:
        return found or [Fate("honoured", name, f"not {done}")] * evidence.is_conclusive
    missed = [r.text for r in evidence.remarks if r.pass_name == name and not r.is_passed]
    # Unroll-and-jam leaves its request on the loop even when it follows it.
    for each in evidence.loops if ask.family == "unroll" or not found else ():
        if _has_request(each, ask.family) and not each.is_remainder:
            why, to_try = _why_not_unrolled(ask, each)
            found.append(Fate("refused", name, f"not {done}: {(missed or [why])[-1]}", to_try))
    return found


def _has_request(loop: Sighting, family: Family) -> bool:
    names = [f"{family.replace('-', '_')}.{each}" for each in ("count", "enable", "full")]
    return any(each.name in names for each in loop.attributes or ())


def _why_not_unrolled(ask: Ask, left: Sighting) -> tuple[str, str]:
    """The unroller seldom gives a reason."""
    if ask.family == "unroll-and-jam":
        return "the pass gives no reason", "use one inner loop, whose bounds do not change"
    if ask.factor == "full":
        why = "the trip count is not a constant, or the loop is too large"
        return why, "make the trip count a constant, or give a count"
    if left.attributes and left.attributes.bit("isvectorized") and not ask.after:
        why = "it was vectorized first, and the vector loop still has the request"
        return why, "use interleave_count instead"
    why = "the final IR still has the request, and the pass gives no reason"
    return why, "make the trip count a constant, or give a count that divides it"


def _unrolled_as(ask: Ask, remark: Remark) -> Fate:
    name = "loop-unroll-full" if _is_early_unroll(remark) else remark.pass_name
    done, count = _unrolled(remark), remark.arguments.get("UnrollCount", "0")
    if not ask.is_wanted:
        return Fate("refused", name, f"{done} all the same", "report it to LLVM")
    if remark.name == "FullyUnrolled":
        # A count that is at least the trip count asks for full unrolling.
        is_as_asked = ask.factor in (None, "full") or int(count) <= int(ask.factor or 0)
    else:
        is_as_asked = ask.factor in (None, count)
    if is_as_asked:
        return Fate("honoured", name, done)
    if ask.factor == "full":
        return Fate("other-factor", name, f"{done}, not fully", "make the trip count a constant")
    to_try = "give a count that divides the trip count"
    return Fate("other-factor", name, f"{done}, not by {ask.factor}", to_try)


def _unrolled(remark: Remark) -> str:
    count = remark.arguments.get("UnrollCount")
    done = "unrolled and jammed" if "jam" in remark.pass_name else "unrolled"
    if remark.name == "FullyUnrolled":
        return f"fully {done} ({count} iteration{'s' * (count != '1')})"
    return f"{done} by {count}"


def _pipelining(ask: Ask, _evidence: Evidence) -> list[Fate]:
    why = "software pipelining is done by the code generator, which the audit does not run"
    return [Fate("unknown", PASSES[ask.family], why, "compile with -Rpass=pipeliner")]


_JUDGES = {
    "distribute": _distributing,
    "vectorize": _vectorizing,
    "interleave": _vectorizing,
    "predicate": _vectorizing,
    "unroll-and-jam": _unrolling,
    "unroll": _unrolling,
    "pipeline": _pipelining,
}
