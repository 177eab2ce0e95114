"""Loop metadata: what is well formed, and what the passes make of it."""

from iroracle.dialect import Dialect
from iroracle.result import Findings
from iroracle_grammar.module import Module


def check(module: Module, dialect: Dialect) -> Findings | None:
    """This area's part of `verify`."""
    is_attached = any(kind in module.index.masked for kind in ("!llvm.loop", "!llvm.access.group"))
    if not (is_attached or '"llvm.loop.' in module.index.text):
        return None
    # Imported late, so that a module without loop metadata does not pay for it.
    from iroracle.loops.nests import LoopModule
    from iroracle.loops.verifier import verify_loops

    return verify_loops(LoopModule.read(module, only_hinted=True), dialect).findings
