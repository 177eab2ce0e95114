"""Runs the pass."""

from iroracle.checking import Applied
from iroracle.dialect import Dialect
from iroracle.flags.layouts import check_layout
from iroracle.flags.model import FlagModule
from iroracle.run import Run
from iroracle.transforms.typed_pointers.downgrade import downgrade
from iroracle.transforms.typed_pointers.emitter import Emitter
from iroracle.transforms.typed_pointers.inference import Inference
from iroracle.transforms.typed_pointers.program import Program, Remarks
from iroracle_grammar.errors import InputError
from iroracle_grammar.module import Module


def recover(module: Module) -> Applied:
    run = Run(Dialect(release=module.release))
    # Reading the flags refuses a malformed one with its line.
    layout = FlagModule.read(module, run.dialect).data_layout
    if not check_layout(run, layout):
        cause = run.reports[0].complaint.message
        raise InputError(layout.file, layout.line, f"malformed data layout: {cause}")
    program, remarks = Program.read(module), Remarks(module)
    downgrade(program, remarks)
    text = None if remarks.has_refusal else Emitter(program, Inference(program), remarks).text()
    return Applied(None if remarks.has_refusal else text, remarks.diagnostics())
