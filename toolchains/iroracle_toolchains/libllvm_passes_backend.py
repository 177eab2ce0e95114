"""`opt -passes=` and lli, acted out through libLLVM 13 or newer. Only a worker imports this."""

import ctypes
import platform
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int, c_uint, c_uint64, c_void_p
from typing import Any

from iroracle_toolchains import libllvm_backend
from iroracle_toolchains.worker_main import Answer, Files

OLDEST = 13
HOST = {"x86_64": "X86", "aarch64": "AArch64", "arm64": "AArch64"}.get(platform.machine())
"""LLVM's name for this machine's target, if the JIT can be set up for it."""
# The result, then the parameters.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "LLVMCreateJITCompilerForModule": (c_int, c_void_p, c_void_p, c_uint, c_void_p),
    "LLVMCreatePassBuilderOptions": (c_void_p,),
    "LLVMDisposeExecutionEngine": (None, c_void_p),
    "LLVMGetErrorMessage": (c_char_p, c_void_p),
    "LLVMGetFunctionAddress": (c_uint64, c_void_p, c_char_p),
    "LLVMGetModuleContext": (c_void_p, c_void_p),
    "LLVMParseCommandLineOptions": (None, c_int, c_void_p, c_char_p),
    "LLVMRunPasses": (c_void_p, c_void_p, c_char_p, c_void_p, c_void_p),
}


class Backend(libllvm_backend.Backend):
    def __init__(self, library: str) -> None:
        super().__init__(library)
        self.declare(_SIGNATURES)
        for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter"):
            getattr(self.llvm, f"LLVMInitialize{HOST}{part}")()
        self._builder_options = self.llvm.LLVMCreatePassBuilderOptions()
        self._settings: list[str] | None = None

    def run(self, program: str, files: Files, options: Sequence[str]) -> Answer:
        if program != "lli":
            return super().run(program, files, options)
        llvm, engine, message = self.llvm, c_void_p(), c_void_p()
        self.said.clear()
        context = llvm.LLVMContextCreate()
        module = self._parse(context, *files[0])
        if not module:
            return "error", "", "".join(self.said)
        if llvm.LLVMCreateJITCompilerForModule(byref(engine), module, 0, byref(message)):
            return "error", "", self.take(message.value)
        checksum = ctypes.CFUNCTYPE(ctypes.c_int64)(
            llvm.LLVMGetFunctionAddress(engine, b"checksum")
        )
        printed = f"{checksum()}\n"
        llvm.LLVMDisposeExecutionEngine(engine)
        llvm.LLVMContextDispose(context)
        return "ok", printed, ""

    def transform(self, module: int, options: Sequence[str]) -> str:
        llvm = self.llvm
        *settings, pipeline = options
        self._set(settings)
        # LLVM's own handler prints just the remarks that were asked for, as opt does.
        no_handler = type(self._handler)()
        llvm.LLVMContextSetDiagnosticHandler(llvm.LLVMGetModuleContext(module), no_handler, None)
        passes = (
            "default<O2>" if pipeline == "-O2" else pipeline.removeprefix("-passes=")
        ).encode()
        if error := llvm.LLVMRunPasses(module, passes, None, self._builder_options):
            self.said.append(llvm.LLVMGetErrorMessage(error).decode())
            return "error"
        # opt aborts on a module that its passes broke.
        return "ok" if self.verify(module) else "crash"

    def _set(self, settings: list[str]) -> None:
        """LLVM's options are global, and can be given once."""
        if self._settings is None:
            words = [word.encode() for word in ("opt", *settings)]
            self.llvm.LLVMParseCommandLineOptions(len(words), (c_char_p * len(words))(*words), b"")
            self._settings = settings
        elif settings != self._settings:
            raise ValueError("the invocations of one batch must have the same options")
