"""Runs the pass."""

from iroracle.checking import Applied
from iroracle.dialect import Dialect
from iroracle.flags.model import FlagModule
from iroracle.transforms.typed_pointers.downgrade import downgrade
from iroracle.transforms.typed_pointers.emitter import Emitter
from iroracle.transforms.typed_pointers.inference import Inference
from iroracle.transforms.typed_pointers.program import Program, Remarks
from iroracle_grammar.module import Module


def recover(module: Module) -> Applied:
    # This refuses a malformed data layout or flag with its line.
    FlagModule.read(module, Dialect(release=module.release))
    program, remarks = Program.read(module), Remarks(module)
    downgrade(program, remarks)
    text = None if remarks.has_refusal else Emitter(program, Inference(program), remarks).text()
    return Applied(None if remarks.has_refusal else text, remarks.diagnostics())
