"""What the rules need to know of an instruction, read with as little parsing as will do."""

import re

from iroracle.attachments.points import Shape
from iroracle_grammar.instructions import Instruction
from iroracle_grammar.operations import CALLS
from iroracle_grammar.statements import Statement
from iroracle_grammar.types import Type

_NEED_TYPE = frozenset(
    (
        "fpmath",
        "range",
        "nonnull",
        "align",
        "dereferenceable",
        "dereferenceable_or_null",
        "captures",
    )
)
_LABEL = re.compile(r"(?<![-\w$.%@])label\s*+%", re.ASCII)
_PLAIN_LOAD = re.compile(r"(?:%[-\w$.]++ = )?(load [\w ]++),", re.ASCII)
_PLACES = ("argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1", "other")
_ACCESSES = {"none": "", "read": "r", "write": "w", "readwrite": "rw"}
_OLD_EFFECTS = {
    "readnone": "none",
    "readonly": "read",
    "writeonly": "write",
    "argmemonly": "argmem: readwrite",
    "inaccessiblememonly": "inaccessiblemem: readwrite",
    "inaccessiblemem_or_argmemonly": "argmem: readwrite, inaccessiblemem: readwrite",
}
_BUNDLES_WITHOUT_EFFECT = ("ptrauth", "kcfi", "convergencectrl")


class Shapes:
    """Of the instructions in one module."""

    def __init__(self) -> None:
        self._loaded: dict[str, Type] = {}

    def of(self, instruction: Instruction, kind: str) -> Shape:
        opcode = instruction.opcode
        if kind in _NEED_TYPE:
            return Shape(opcode, type=self._type(instruction))
        if kind == "prof":
            labels = _LABEL.findall(instruction.module.index.masked, *instruction.span)
            return Shape(opcode, successors=len(labels))
        if kind == "mmra" and opcode in CALLS:
            return Shape(opcode, may_access_memory=_may_access_memory(instruction))
        return Shape(opcode)

    def _type(self, instruction: Instruction) -> Type:
        if instruction.opcode == "store":
            return instruction.operation.operands[0].type
        # Most of these claims are on loads, of which a module has only a few sorts.
        load = _PLAIN_LOAD.match(instruction.module.index.masked, instruction.start)
        if not load:
            return instruction.type
        if load[1] not in self._loaded:
            self._loaded[load[1]] = instruction.type
        return self._loaded[load[1]]


def _may_access_memory(call: Instruction) -> bool:
    effects, callee = _effects(call), call.operation.callee
    function = call.module.globals.get(callee.text) if callee.kind == "global" else None
    is_plain = all(each.tag in _BUNDLES_WITHOUT_EFFECT for each in call.bundles)
    if function and function.kind == "function" and is_plain:
        effects &= _effects(function)
    return bool(effects)


def _effects(statement: Statement) -> set[tuple[str, str]]:
    """Each place that the attributes let it read (`r`) or write (`w`)."""
    effects = _allowed_by("readwrite")
    for word, _ in statement.attributes:
        if word.name == "memory":
            effects &= _allowed_by(word.rest.strip("() "))
        elif word.name in _OLD_EFFECTS:
            effects &= _allowed_by(_OLD_EFFECTS[word.name])
    return effects


def _allowed_by(listed: str) -> set[tuple[str, str]]:
    parts = (each.rpartition(":") for each in "".join(listed.split()).split(","))
    stated = {place: _ACCESSES.get(access, "rw") for place, _, access in parts}
    return {(place, way) for place in _PLACES for way in stated.get(place, stated.get("", ""))}
