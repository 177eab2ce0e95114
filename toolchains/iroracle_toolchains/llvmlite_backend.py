"""llvm-link, opt and llvm-as, acted out with llvmlite. Only a worker process imports this."""

from collections.abc import Sequence
from contextlib import suppress

import llvmlite.binding as llvm

from iroracle_toolchains import llvmlite_passes
from iroracle_toolchains.worker_main import Answer, Files

_BITCODE = ("BC\udcc0", "\udcde\udcc0")
_LINK_ERROR = "linking module flags '"


class Backend:
    def __init__(self, _library: str) -> None:
        self.version = ".".join(map(str, llvm.llvm_version_info))

    def run(self, program: str, files: Files, options: Sequence[str]) -> Answer:
        # Modules of different contexts would link without their flags ever being equal.
        context = llvm.create_context()
        linked = None
        if program == "llvm-link":
            linked = llvm.parse_assembly("", context)
            linked.name = "llvm-link"
        for name, text in files:
            try:
                module = _parse(text, context)
            except RuntimeError as error:
                return "error", "", f"{error}\n"
            module.name = name
            if program == "llvm-link" and "Debug Info Version" in text:
                _load_again(module)
            if linked is None:
                linked = module
                continue
            try:
                linked.link_in(module)
            except RuntimeError as error:
                # Any warnings come glued to the front of the error.
                _, start, rest = str(error).rpartition(_LINK_ERROR)
                return "error", "", f"error: {start}{rest}\n"
        assert linked
        try:
            linked.verify()
        except RuntimeError as error:
            return "error", "", f"{error}\n"
        if program == "lli":
            return llvmlite_passes.execute(linked)
        if options:
            llvmlite_passes.transform(linked, options)
            try:
                linked.verify()
            except RuntimeError as error:
                # opt aborts on a module that its passes broke.
                return "crash", "", f"{error}\n"
        if program == "llvm-as":
            return "ok", linked.as_bitcode().decode("utf-8", "surrogateescape"), ""
        return "ok", str(linked), ""


def _load_again(module: llvm.ModuleRef) -> None:
    """llvm-link repeats the check of debug info on each upgraded input, and it may abort."""
    with suppress(RuntimeError):
        llvm.parse_assembly(str(module), llvm.create_context())


def _parse(text: str, context: llvm.ContextRef) -> llvm.ModuleRef:
    if text.startswith(_BITCODE):
        return llvm.parse_bitcode(text.encode("utf-8", "surrogateescape"), context)
    return llvm.parse_assembly(text, context)
