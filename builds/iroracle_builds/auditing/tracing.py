"""Follows each hinted loop of one compile through the passes."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from iroracle_builds.auditing import advice
from iroracle_builds.auditing.bisection import Bisection, Culprit, State
from iroracle_builds.auditing.compiler import Stages
from iroracle_builds.auditing.fates import FRONT_END, OPTNONE, Evidence, fates
from iroracle_builds.auditing.findings import Fate, rank, together
from iroracle_builds.auditing.hinted import FrontEnd, HintedLoop
from iroracle_builds.auditing.pragmas import Family, Written
from iroracle_builds.auditing.remarks import Remark, read_remarks
from iroracle_builds.auditing.requests import FAMILIES, PASSES, Ask
from iroracle_builds.auditing.snapshot import Snapshot
from iroracle_grammar.module import Module
from iroracle_grammar.strings import to_bytes

NO_CODE = Fate("removed", None, "no code is left of the loop", "drop the pragma")
_UNOPTIMISED = Fate("not-attempted", None, "no loop pass runs at -O0", "compile with -O2")
_OFF_THE_LATCH = Fate(
    "unattached",
    FRONT_END,
    "clang put the hint on a branch that is not the loop's latch, as it does when a continue"
    " leaves the scope of a variable",
    "declare the body's variables before the loop, or do without continue",
)
_LAST = "transform-warning"
"""It follows the last pass that acts on a hint."""
_REMOVING = ("loop-unroll", "loop-unroll-full", "loop-deletion", "loop-idiom")
_MEMORY_REMARKS = ("UnsafeDep", "UnsafeMemDep", "CantIdentifyArrayBounds", "CantReorderMemOps")


class Tracer:
    """Raises CompileError."""

    def __init__(self, stages: Stages, front: FrontEnd, read: Callable[[str], Module]) -> None:
        self._job = stages.job
        self._bisection = Bisection(stages, read)
        self._evidence: dict[int, dict[str, Evidence]] = defaultdict(dict)
        self._astray: dict[int, dict[str, list[Remark]]] = defaultdict(dict)
        """For each loop, the functions where a copy may be without its hints, with the remarks
        about such copies."""
        if self._job.is_optimising and front.loops:
            final, record = stages.optimised(to_bytes(front.marked_text))
            snapshot, remarks = Snapshot(read(final)), read_remarks(record)
            for loop in front.loops:
                self._sort(loop, snapshot, remarks[loop.number])
            self._bisection.suspects = frozenset(
                each.number
                for each in front.loops
                if each.is_parallel
                or each.number in self._astray
                or not all(it.is_conclusive for it in self._evidence[each.number].values())
            )

    def _sort(self, loop: HintedLoop, snapshot: Snapshot, remarks: list[Remark]) -> None:
        number, sightings = loop.number, snapshot.sightings[loop.number]
        seen = [each for each in sightings if not each.is_anothers]
        everything: dict[str, Evidence] = defaultdict(lambda: Evidence([], []))
        for remark in remarks:
            everything[remark.function].remarks.append(remark)
        for each in seen:
            everything[each.function.name].loops.extend([each] if each.attributes else [])
        for function, evidence in everything.items():
            # An early refusal is not final: the loop may yet be inlined, and tried again.
            has_hints = evidence.is_conclusive or any(
                each.mark.is_on_id and each.is_late for each in evidence.remarks
            )
            if has_hints:
                self._evidence[number][function] = evidence
            strays = list(filter(_shows_no_hints, evidence.remarks))
            has_loop = any(each.function.name == function for each in seen)
            if strays or (has_loop and not has_hints):
                self._astray[number][function] = strays
        is_unexplained = number not in self._evidence and number not in self._astray
        if is_unexplained and number in snapshot.with_code:
            self._astray[number][loop.symbol] = []

    def copies(self, loop: HintedLoop, pragma: Written) -> Iterator[tuple[str, Fate]]:
        """The function and the fate of each copy of the loop. There is none of dead code."""
        families = [each for each in FAMILIES if each in pragma.families]
        settled = {each: self._foregone(loop, pragma, each) for each in families}
        if all(settled.values()):
            yield loop.symbol, together(filter(None, settled.values()))
            return
        everywhere = self._evidence[loop.number]
        is_unrolled = any(each.made("unroll") for each in everywhere.values())
        for function, evidence in everywhere.items():
            if is_unrolled and families == ["unroll"] and evidence.is_inlined_after_unrolling:
                continue
            each_family = [
                [known] if known else self._fates(loop, _ask(loop, pragma, family), evidence)
                for family, known in settled.items()
            ]
            if len(set(map(len, each_family))) > 1:
                each_family = [[min(each, key=lambda f: rank(f.status))] for each in each_family]
            yield from ((function, together(each)) for each in zip(*each_family, strict=True))
        for function, strays in self._astray.get(loop.number, {}).items():
            if fate := self._loss(loop, function, strays):
                yield function, fate

    def _foregone(self, loop: HintedLoop, pragma: Written, family: Family) -> Fate | None:
        """What is certain before any pass runs."""
        if pragma.is_openmp and {"-fopenmp", "-fopenmp-simd"}.isdisjoint(self._job.words):
            why = "clang ignores OpenMP's pragmas unless asked"
            return Fate("unattached", FRONT_END, why, "compile with -fopenmp-simd")
        if not self._job.is_optimising:
            return _UNOPTIMISED
        if loop.is_optnone:
            return OPTNONE
        if family not in loop.asks:
            why = f"clang made no {family} metadata for this loop"
            return Fate("unattached", FRONT_END, why, "ask for one transformation in this nest")
        is_missing = family == "unroll-and-jam" and not self._job.has_option(
            "enable-unroll-and-jam"
        )
        if is_missing and loop.asks[family].is_wanted:
            why, to_try = "the pass is not in the pipeline", "add -mllvm -enable-unroll-and-jam"
            return Fate("not-attempted", PASSES[family], why, to_try)
        return None

    def _fates(self, loop: HintedLoop, ask: Ask, evidence: Evidence) -> list[Fate]:
        found = fates(ask, evidence) or [self._late_fate(loop, ask, evidence)]
        is_refused = ask.family == "vectorize" and any(each.status == "refused" for each in found)
        if is_refused and loop.is_parallel and (lost := self._lost_group(loop, evidence)):
            return [
                lost._replace(reason=f"{lost.reason}; {each.reason}")
                if each.status == "refused"
                else each
                for each in found
            ]
        return found

    def _late_fate(self, loop: HintedLoop, ask: Ask, evidence: Evidence) -> Fate:
        """Some pass saw the hints, but this request's own pass says nothing of them."""
        if not evidence.is_conclusive:
            functions = {loop.symbol, evidence.remarks[0].function}
            if culprit := self._bisection.find(loop.number, _lacks_hint, functions, before=_LAST):
                return _fate_by(culprit, [])
            if not ask.is_wanted:
                return Fate("honoured", PASSES[ask.family], "the hint outlasted the loop passes")
        return Fate("unknown", PASSES[ask.family], "no remark says what was done")

    def _lost_group(self, loop: HintedLoop, evidence: Evidence) -> Fate | None:
        """A promise that iterations are independent holds only while every access carries it."""
        refusals = [each for each in evidence.of("vectorize") if not each.is_passed]
        is_memory = any(r.name in _MEMORY_REMARKS for each in refusals for r in each.reasons)
        accesses = set(filter(None, (each.ungrouped_access for each in evidence.loops)))
        if not refusals or not (is_memory or accesses - {"load", "store"}):
            return None
        functions = {loop.symbol, refusals[0].function}
        culprit = self._bisection.find(
            loop.number, lambda s: bool(s.ungrouped_access), functions, before="loop-vectorize"
        )
        if not culprit:
            return None
        why = (
            f"the pass made a {culprit.after.ungrouped_access} without the loop's access group,"
            " which voids the promise that iterations are independent"
        )
        return Fate("lost", culprit.pass_name, why, "use restrict, or merge the accesses by hand")

    def _loss(self, loop: HintedLoop, function: str, strays: list[Remark]) -> Fate | None:
        """None if it was a false alarm, such as the remainder of a loop that was unrolled."""
        has_evidence = bool(self._evidence[loop.number])
        if not loop.is_on_latch and not has_evidence:
            return _OFF_THE_LATCH
        before = "loop-vectorize" if any(each.is_late for each in strays) else _LAST
        functions = {loop.symbol, function}
        culprit = self._bisection.find(loop.number, _lacks_hint, functions, before=before)
        if culprit and ((fate := _fate_by(culprit, strays)).status == "lost" or not has_evidence):
            return fate
        is_explained = function in self._evidence[loop.number] or (has_evidence and not strays)
        why = "a copy of the loop is without its hints, and no one pass lost them"
        return None if is_explained else Fate("unknown", None, why)


def _lacks_hint(state: State) -> bool:
    return not state.has_hint


def _fate_by(culprit: Culprit, strays: list[Remark]) -> Fate:
    name = culprit.pass_name
    if not culprit.after.has_loop or name in _REMOVING:
        return NO_CODE._replace(pass_name=name, reason="the loop was folded away")
    later = "".join(f"; later: {each.text}" for each in strays[:1] if each.is_passed)
    why = f"the pass kept the loop but not its hints{later}"
    return Fate("lost", name, why, advice.for_loss(name))


def _ask(loop: HintedLoop, pragma: Written, family: Family) -> Ask:
    is_limit = pragma.is_openmp and "simdlen" not in pragma.text
    return loop.asks[family]._replace(is_limit=is_limit)


def _shows_no_hints(remark: Remark) -> bool:
    """After the vectorizer, a loop ID may lack its location and still have its hints."""
    if remark.mark.is_on_id or remark.pass_name == "loop-idiom":
        return False
    return remark.pass_name == "loop-vectorize" or (remark.is_passed and not remark.is_late)
