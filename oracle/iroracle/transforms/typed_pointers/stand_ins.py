"""LLVM 14 has no target types. Each becomes a pointer to an opaque struct, as SPIR-V's were."""

import re

from iroracle.dialect import NEWEST_KNOWN
from iroracle.transforms.typed_pointers.program import Program, Remarks
from iroracle.types.properties import Property, properties
from iroracle_grammar.strings import quote, symbol, unescape
from iroracle_grammar.types import Type, named, pointer_to

# The address spaces that SPIR gives its handles.
_SPACES = {
    **dict.fromkeys(("spirv.Image", "spirv.SampledImage", "spirv.Pipe", "spirv.PipeStorage"), 1),
    "spirv.Sampler": 2,
}


class StandIns:
    def __init__(self, program: Program, remarks: Remarks) -> None:
        self._program, self._remarks = program, remarks
        self._taken = set(program.module.types.spans)
        self._noted: set[str] = set()
        self._is_spir = program.module.triple.startswith("spir")

    def note(self, type_: Type) -> None:
        """Gives a stand-in to each target type in this one. Raises InputError."""
        if type_.typed in self._noted:
            return
        self._noted.add(type_.typed)
        self._program.module.types.require_defined(type_, self._remarks.at)
        if byte := next((each for each in type_.walk() if each.kind == "byte"), None):
            self._remarks.lacks(f"type {byte.typed}")
        pending = [type_] if "target(" in type_.typed else []
        while pending:
            each = pending.pop()
            if each.kind != "target":
                pending += each.members
            elif each.typed not in self._program.stand_ins:
                self._program.stand_ins[each.typed] = self._stand_in(each)

    def _stand_in(self, target: Type) -> Type:
        has = properties(target, NEWEST_KNOWN)
        if Property.SIZED in has and Property.POINTER_SIZED not in has:
            self._remarks.lacks(f"{target.typed[:80]}, which is not laid out as a pointer")
        name, *parameters = (each.typed for each in target.members)
        name = unescape(name[1:-1])
        suffix = "".join("_" + re.sub(r"\W+", ".", each).strip(".") for each in parameters)
        written = f"{name or 'target'}{'.' * bool(suffix)}{suffix}"
        if symbol(f"%{quote(written)}") in self._taken:
            written += f".{len(self._taken)}"
        while (spelt := symbol(f"%{quote(written)}")) in self._taken:
            written += "_"
        self._taken.add(spelt)
        return pointer_to(named(spelt), _SPACES.get(name, 0) * self._is_spir)
