"""The tree of regions that users see."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass

from iroracle.regions import model
from iroracle.regions.analysis import Analysis, Annotated
from iroracle.result import Diagnostic
from iroracle_grammar import limits
from iroracle_grammar.strings import quote


@dataclass(frozen=True)
class Clause:
    name: str
    operands: tuple[str, ...]
    """With their types, and without their attributes."""
    non_pod: tuple[tuple[str, ...], ...]
    """Those of the operands that are a variable, its constructor and its destructor."""


@dataclass(frozen=True)
class Region:
    function: str
    directive: str
    """Empty if its entry names none."""
    operands: tuple[str, ...]
    clauses: tuple[Clause, ...]
    form: str
    line: int
    exit_lines: tuple[int, ...]
    sound: bool
    blocks: tuple[str, ...]
    """Each block that is wholly or partly inside it. Empty unless it is sound."""
    children: tuple[Region, ...]


@dataclass(frozen=True)
class RegionTree:
    outcome: str
    regions: tuple[Region, ...]
    """The outermost, in the order of the text."""
    diagnostics: tuple[Diagnostic, ...]

    @classmethod
    def of(cls, analysis: Analysis) -> RegionTree:
        roots = tuple(root for each in analysis.functions for root in _roots(each))
        return cls(analysis.findings.outcome, roots, analysis.findings.diagnostics)

    def as_json(self) -> dict[str, object]:
        return {
            "outcome": self.outcome,
            "regions": list(map(_as_json, self.regions)),
            "diagnostics": list(map(asdict, self.diagnostics)),
        }

    def as_text(self) -> str:
        lines, function = [], None
        for root in self.regions:
            lines += [f"@{root.function}"] if root.function != function else []
            lines += _lines(root)
            function = root.function
        return "\n".join(lines)

    def walk(self) -> Iterator[tuple[int, Region]]:
        """Each region with its depth, before those inside it."""
        return (each for root in self.regions for each in _walk(root))


def _roots(function: Annotated) -> list[Region]:
    body, regions = function
    children: dict[model.Region | None, list[model.Region]] = {}
    for region in regions:
        children.setdefault(region.parent, []).append(region)
    levels = [children.get(None, [])]
    while level := [child for each in levels[-1] for child in children.get(each, ())]:
        levels.append(level)
        if len(levels) > limits.NESTING:
            cause = f"regions nest deeper than the limit of {limits.NESTING}"
            raise body.module.index.error(level[0].entry.place.at, cause)
    order = {label: position for position, label in enumerate(body.function.blocks)}
    made: dict[model.Region, Region] = {}
    for region in (each for level in reversed(levels) for each in level):
        inner = tuple(made[each] for each in children.get(region, ()))
        blocks = region.own_blocks.union(*(each.blocks for each in inner))
        made[region] = Region(
            body.function.name,
            region.directive.name,
            _clause(region.directive).operands,
            tuple(map(_clause, region.clauses)),
            region.form,
            region.entry.place.line,
            tuple(each.site.place.line for each in region.exits),
            region.is_sound,
            tuple(sorted(blocks, key=order.__getitem__)) if region.is_sound else (),
            inner,
        )
    return [made[each] for each in levels[0]]


def _clause(clause: model.Clause) -> Clause:
    non_pod = (tuple(map(str, each)) for each in clause.items if isinstance(each, model.NonPod))
    return Clause(clause.name, tuple(map(str, clause.operands)), tuple(non_pod))


def _as_json(region: Region) -> dict[str, object]:
    fields = {k: list(v) if isinstance(v, tuple) else v for k, v in vars(region).items()}
    fields["clauses"] = [
        {"name": c.name, "operands": list(c.operands), "non_pod": list(map(list, c.non_pod))}
        for c in region.clauses
    ]
    fields["children"] = list(map(_as_json, region.children))
    return fields


def _walk(root: Region) -> Iterator[tuple[int, Region]]:
    stack = [(1, root)]
    while stack:
        depth, region = stack.pop()
        yield depth, region
        stack += ((depth + 1, each) for each in reversed(region.children))


def _lines(root: Region) -> Iterator[str]:
    for depth, region in _walk(root):
        indent = "  " * depth
        name = _called(region.directive, region.operands) if region.directive else "(no directive)"
        if region.sound:
            blocks = " ".join(f"%{each}" for each in region.blocks)
            yield f"{indent}{name}, lines {region.line}-{region.exit_lines[0]}, in {blocks}"
        else:
            yield f"{indent}{name}, line {region.line}, not well formed"
        for clause in region.clauses:
            yield f"{indent}  | {_called(clause.name, clause.operands)}"
            for variable, constructor, destructor in clause.non_pod:
                yield f"{indent}  |   non-POD {variable}: {constructor}, {destructor}"


def _called(name: str, operands: tuple[str, ...]) -> str:
    shown = name if name.isprintable() and name else quote(name)
    return f"{shown}({', '.join(operands)})" if operands else shown
