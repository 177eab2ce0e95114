"""A program and what is done to it, as a value that can be shrunk."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from iroracle.regions.examples import FORMS, Step, around, program
from iroracle.rule import Command
from iroracle_conformance.areas.regions.planning import CONVERT, STRIP
from iroracle_conformance.case import Case, generated

LINK = "link"
Steps = tuple[Step, ...]


class Program(NamedTuple):
    action: str
    """A pass, `link`, `convert` or `strip`."""
    form: str
    guard: str
    steps: Steps
    linked: Steps = ()
    """The body of `@g`, in a second module."""

    def case(self) -> Case:
        options = {"form": self.form, "guard": self.guard}
        if self.action == LINK:
            first = program(*self.steps, Step("extern"), **options)
            texts = [first, program(*self.linked, name="g", **options)]
            return generated("regions/fuzz", "link", texts)
        command: Command = "apply" if self.action in (CONVERT, STRIP) else "regions"
        setting = {CONVERT: "", STRIP: STRIP}.get(self.action, f"pass={self.action}")
        return generated(
            "regions/fuzz", command, [program(*self.steps, setting=setting, **options)]
        )


class Bundled(NamedTuple):
    """A call with any bundles at all, for the verifier."""

    call: str
    """Empty for the entry itself."""
    bundles: tuple[tuple[str, tuple[str, ...]], ...]

    def case(self) -> Case:
        listed = ", ".join(f'"{tag}"({", ".join(operands)})' for tag, operands in self.bundles)
        anchor = "%anchor = call token @llvm.experimental.convergence.anchor()\n  "
        inside = f"{anchor * ('%anchor' in listed)}{self.call} [ {listed} ]"
        text = around(inside=inside) if self.call else around(bundles=listed)
        return generated("regions/fuzz", "verify", [text])


Scenario = Program | Bundled


def size(scenario: Scenario) -> int:
    return sum(len(each.text) for each in scenario.case().inputs)


def smaller(scenario: Scenario) -> Iterator[Scenario]:
    if isinstance(scenario, Bundled):
        bundles = scenario.bundles
        for at in range(len(bundles)) if bundles[1:] else ():
            yield scenario._replace(bundles=bundles[:at] + bundles[at + 1 :])
        return
    yield from (scenario._replace(steps=each) for each in _fewer(scenario.steps))
    yield from (scenario._replace(linked=each) for each in _fewer(scenario.linked))
    if scenario.guard:
        yield scenario._replace(guard="")
    if scenario.form != FORMS[0] and scenario.action != CONVERT:
        yield scenario._replace(form=FORMS[0])


def _fewer(steps: Steps) -> Iterator[Steps]:
    for at, step in enumerate(steps):
        for inside in dict.fromkeys([(), step.body, step.other]):
            yield (*steps[:at], *inside, *steps[at + 1 :])
    for at, step in enumerate(steps):
        for simpler in _simpler(step):
            yield (*steps[:at], simpler, *steps[at + 1 :])


def _simpler(step: Step) -> Iterator[Step]:
    yield from (step._replace(body=each) for each in _fewer(step.body))
    yield from (step._replace(other=each) for each in _fewer(step.other))
    for at, operands in enumerate(step.clauses):
        before, after = step.clauses[:at], step.clauses[at + 1 :]
        yield step._replace(clauses=(*before, *after))
        for gone in range(len(operands)):
            yield step._replace(clauses=(*before, operands[:gone] + operands[gone + 1 :], *after))
    # Two sides may have to stay alike.
    if step.kind == "if" and any(each.clauses for each in (*step.body, *step.other)):
        body, other = (tuple(s._replace(clauses=()) for s in side) for side in step[2:4])
        yield step._replace(body=body, other=other)
