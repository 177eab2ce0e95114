"""Finds a place for the casts that phis need."""

from collections.abc import Iterator

from iroracle.transforms.typed_pointers.inference import Step


class Edges:
    """A cast goes at the end of the block that the value comes from. The result of an `invoke`
    does not exist yet there, so its edge gets a block of its own: a detour."""

    def __init__(self, terminators: dict[str, Step], new_names: Iterator[str]) -> None:
        self.terminators = terminators
        self.detours: dict[str, tuple[str, str]] = {}
        """For the block of an `invoke`, the new block and where that leads."""
        self._new_names = new_names
        self._casts: dict[str, dict[str, str]] = {}

    def cast(self, value: str, conversion: str, origin: str, destination: str) -> str:
        """The name of the cast. A phi that lists a block twice must get the same one."""
        if self.terminators[origin].operation.name == value:
            if origin not in self.detours:
                self.detours[origin] = next(self._new_names), destination
            origin = self.detours[origin][0]
        casts = self._casts.setdefault(origin, {})
        if conversion not in casts:
            casts[conversion] = next(self._new_names)
        return casts[conversion]

    def casts_in(self, label: str) -> list[str]:
        return [f"{name} = bitcast {cast}" for cast, name in self._casts.get(label, {}).items()]

    def rerouted(self, step: Step, label: str) -> Step:
        """The instruction of this block, with each edge that has a detour led through it."""
        opcode = step.operation.opcode
        if not self.detours or opcode not in ("phi", "invoke"):
            return step
        uses = list(step.uses)
        for at, use in enumerate(uses):
            other = use.operand.value.text
            origin, destination = (other, label) if opcode == "phi" else (label, other)
            detour, leads_to = self.detours.get(origin, ("", None))
            if use.operand.type.kind == "label" and leads_to == destination:
                uses[at] = use.named(detour)
        return step._replace(uses=uses)
