"""Takes one nest through the passes."""

from iroracle.loops import points
from iroracle.loops.interchange import swap_as_requested
from iroracle.loops.model import Attributes, Choices, Request, Version
from iroracle.loops.nests import is_optnone
from iroracle.loops.passes import Passes
from iroracle.loops.pipeline_rules import PARTICIPLES
from iroracle.loops.requests import request_for, still_forced
from iroracle.loops.setting import O2, ONLY_WHEN_FORCED, TRANSFORMATIONS, Setting
from iroracle.loops.tree import Slot, Tree
from iroracle.loops.vocabulary import PROPOSAL
from iroracle.run import Run

_FULL_UNROLL = "full-unroll"
# With this many copies of a body, more may pass the size that even a forced unroll keeps to.
_BULKY = 32
_INNERMOST_ONLY = ("licm-versioning", "distribute", "vectorize")
_NOT_INNERMOST = "only an innermost loop can be"
_SHORT = 16
_O2 = (_FULL_UNROLL, "distribute", "vectorize", "unroll")


def pipeline(setting: Setting, proposals: frozenset[str]) -> tuple[str, ...]:
    if setting.passes is None:
        first = ("interchange",) if PROPOSAL in proposals else ()
        return (*first, _FULL_UNROLL, *TRANSFORMATIONS[1:])
    if setting.passes == (O2,):
        return _O2
    return tuple("interchange" if each == ONLY_WHEN_FORCED else each for each in setting.passes)


def may_be_unrolled_early(run: Run, loop: Version) -> bool:
    """Unasked, and before any other transformation. It also takes a small body."""
    is_short = isinstance(loop.trips, int) and loop.trips <= _SHORT
    return is_short and request_for(run, "unroll", loop.attributes).mode == "heuristic"


class Planner:
    def __init__(
        self, run: Run, tree: Tree, setting: Setting, choices: Choices, *, only_when_forced: bool
    ) -> None:
        self.tree = tree
        self.is_optnone = is_optnone(tree.nest.definition)
        self.ends = True
        self.keeps_result = True
        self.made: set[str] = set()
        """The transformations that were made."""
        self.warnings: dict[str, bool] = {}
        """The transformations that give a warning, and whether that is certain."""
        pairs = list(self.tree.pairs())[::-1]
        allowed = run.ask(points.unasked_pairs, pairs, only_when_forced)
        self.only_when_forced = allowed is not None and not allowed
        self._unasked_pairs = pairs if allowed is None else allowed
        self._run, self._setting, self._choices = run, setting, choices
        self._passes = Passes(run, choices, has_remarks=setting.has_remarks)
        self._pipeline = pipeline(setting, run.dialect.proposals)
        self.unrolls_early = _FULL_UNROLL in self._pipeline

    def plan(self) -> None:
        if self.is_optnone:
            return
        if self._setting.passes is None:
            self._unroll_short_inner_loops()
        for name in self._pipeline:
            if name == "interchange":
                self._interchange()
            else:
                self._each_loop(name)
        for slot in self.tree.slots:
            for version in slot.versions:
                self._warn(slot, version)

    def _unroll_short_inner_loops(self) -> None:
        """The one heuristic that the plan allows for: it often makes a hinted loop innermost."""
        tree, is_within = self.tree, list[bool]()
        for parent in tree.parents:
            around = tree.written[parent].attributes if parent is not None else Attributes()
            is_asked = any(
                request_for(self._run, name, around).is_asked for name in _INNERMOST_ONLY
            )
            is_within.append(is_asked or (parent is not None and is_within[parent]))
        for at in (each for each in reversed(range(len(tree.slots))) if is_within[each]):
            loop, inside = tree.written[at], (tree.slots[each] for each in tree.children[at])
            tree.slots[at].is_unrolled_unasked = may_be_unrolled_early(self._run, loop) and all(
                each.is_unrolled_unasked for each in inside
            )

    def _interchange(self) -> None:
        run, tree = self._run, self.tree
        written = [slot.versions for slot in tree.slots]
        if any(len(versions) != 1 for versions in written):
            return
        if PROPOSAL in run.dialect.proposals:
            self.ends = swap_as_requested(run, tree)
            if any(slot.may_move_outwards for slot in tree.slots):
                self.made.add("interchange")
        pairs = self._unasked_pairs
        # As a bubble sort, which can reach every order. A round without a swap is the last.
        for turn in range(len(pairs)):
            if not sum(self._may_swap(outer, turn) for outer in pairs):
                break

    def _may_swap(self, outer: int, turn: int) -> bool:
        slots = self.tree.slots[outer : outer + 2]
        for (version,) in (slot.versions for slot in slots):
            request = request_for(self._run, "interchange", version.attributes)
            if request.mode == "disabled" or "interchange" in version.cannot:
                return False
        slots[1].may_move_outwards = True
        self._choices.at = ("interchange", self.tree.nest.loops[0], outer, turn)
        if is_swapped := self._choices.take("is made"):
            self.tree.swap(outer)
            self.made.add("interchange")
        return is_swapped

    def _each_loop(self, name: str) -> None:
        """Inner loops first. A loop that the pass makes is not looked at again."""
        tree = self.tree
        inside: list[list[Slot]] = [[] for _ in tree.slots]
        for position in reversed(range(len(tree.slots))):
            slot = tree.slots[position]
            slot.versions = [
                result
                for version in slot.versions
                for result in self._transform(name, slot, version, inside[position])
            ]
            if (parent := tree.parents[position]) is not None:
                tree.slots[parent].is_bulky |= slot.is_bulky
                # A fully unrolled loop leaves several copies of its inner loops.
                inside[parent] += [slot] if slot.versions else inside[position][:1] * 2

    def _transform(self, name: str, slot: Slot, loop: Version, inside: list[Slot]) -> list[Version]:
        run = self._run
        transformation = "unroll" if name == _FULL_UNROLL else name
        request = request_for(run, transformation, loop.attributes)
        self._check_followups(name, slot, loop.attributes, request)
        run.place = slot.loop.place
        self._choices.at = (transformation, name, slot.loop, loop.roles)
        if name == _FULL_UNROLL:
            if slot.is_unrolled_unasked:
                return []
            is_full = request.because is not None and request.because.name == "unroll.full"
            if not is_full or loop.trips == "runtime":
                return [loop]
        elif request.mode == "disabled":
            cause = f"{request.because.text()} disables it" if request.because else ""
            return [self._refusing(name, loop, cause)]
        if name == "unroll-and-jam" and len(inside) == 1 and len(inside[0].versions) > 1:
            self._keep_one(inside[0])
        if why := _obstacle(transformation, loop, inside):
            if name == "distribute" and request.mode == "forced" and not inside:
                # This pass also warns by itself, so a later one cannot drop the warning.
                self._note_warning(name, loop)
            is_open = self._setting.passes is None and why == _NOT_INNERMOST
            if is_open and all(self._may_go(v) for each in inside for v in each.versions):
                why += ", unless a heuristic first unrolls the loops inside it fully"
            return [self._refusing(transformation, loop, why)]
        made: list[Version] | str = "a hint for it is malformed"
        if request.is_asked or self._choices.take("is made"):
            made = self._apply(transformation, slot, loop, request, inside)
        if isinstance(made, str):
            if name == "unroll-and-jam" and self._setting.passes:
                (inner,) = inside[0].versions
                kept = run.ask(points.inner_loop_of_jam, inner.attributes, loop.attributes, None)
                inside[0].versions = [inner._replace(attributes=kept or Attributes())]
            return [self._refusing(transformation, loop, made)]
        self.made.add(transformation)
        is_long = not isinstance(loop.trips, int) or loop.trips >= _BULKY
        sizes = [each.is_multiplied or each.copies >= _BULKY for each in made]
        slot.is_bulky |= any(sizes) if made else is_long
        return made

    def _may_go(self, inner: Version) -> bool:
        is_allowed = request_for(self._run, "unroll", inner.attributes).mode != "disabled"
        return is_allowed and inner.trips != "runtime"

    def _keep_one(self, inner: Slot) -> None:
        """An earlier pass may have needed only one of the loops that it can leave."""
        for kept in inner.versions:
            is_enough = not any(each.is_certain for each in inner.versions if each is not kept)
            if is_enough and self._choices.take(f"finds only {kept.roles}"):
                inner.versions = [kept]
                return

    def _refusing(self, name: str, loop: Version, why: str) -> Version:
        return loop.refusing(name, still_forced(self._run, name, loop.attributes), why)

    def _apply(
        self, name: str, slot: Slot, loop: Version, request: Request, inside: list[Slot]
    ) -> list[Version] | str:
        run, passes = self._run, self._passes
        if name.startswith("unroll") and slot.is_bulky and self._choices.take("is too large"):
            request = Request("heuristic")
        run.check(slot.loop.place, points.applying(name), request, self._setting)
        if name == "unroll-and-jam":
            both = passes.unroll_and_jam(loop, inside[0].versions[0], request)
            if isinstance(both, str):
                return both
            made, inside[0].versions = both
            return made
        if request.is_asked and run.covers(points.binding_pass)(name):
            duties = run.ask(points.binding_pass(name), loop, slot.may_move_outwards)
            self.keeps_result &= duties is not None and not duties.broken
        methods = {
            "licm-versioning": passes.licm_versioning,
            "distribute": passes.distribute,
            "vectorize": passes.vectorize,
            "unroll": passes.unroll,
        }
        return methods[name](loop, request)

    def _check_followups(self, name: str, slot: Slot, own: Attributes, request: Request) -> None:
        run, prefix = self._run, f"{name.replace('-', '_')}.followup"
        for followup in (each for each in own if each.name.startswith(prefix)):
            held = Attributes.read(followup.operands)
            for other in PARTICIPLES:
                if asked := still_forced(run, other, held):
                    place = followup.node or slot.loop.place
                    run.check(place, points.followup_request, name, request, asked)

    def _warn(self, slot: Slot, loop: Version) -> None:
        run = self._run
        for name in PARTICIPLES:
            # Distribution gives a warning of its own, even where a bare `.disable` hides the other.
            refused = (asked for each, asked, _ in loop.refusals if each == name == "distribute")
            if not (request := still_forced(run, name, loop.attributes) or next(refused, None)):
                continue
            why = f"%{slot.loop.header} asks for {request.text()}, but {self._why(name, loop)}"
            if not run.check(slot.loop.place, points.request_left, name, loop, why):
                self._note_warning(name, loop)

    def _note_warning(self, name: str, loop: Version) -> None:
        self.warnings[name] = self.warnings.get(name, False) or loop.is_certain

    def _why(self, name: str, loop: Version) -> str:
        if name not in self._pipeline:
            return "that pass is not in the pipeline"
        asked_when_met = [why for each, _, why in loop.refusals if each == name]
        if asked_when_met:
            return asked_when_met[-1]
        return "it can never run: it is in a followup, and its pass has run by then"


def _obstacle(name: str, loop: Version, inside: list[Slot]) -> str | None:
    if name in loop.cannot:
        return "that is not legal"
    if name in _INNERMOST_ONLY and inside:
        return _NOT_INNERMOST
    if name == "unroll-and-jam" and sum(len(slot.versions) for slot in inside) != 1:
        return "by then it does not have exactly one loop inside"
    return None
