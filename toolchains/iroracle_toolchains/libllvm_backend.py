"""llvm-link, opt and llvm-as, acted out through libLLVM's C API. Only a worker imports this."""

import ctypes
import re
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

from iroracle_toolchains.worker_main import Answer, Files

_HANDLER = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
_SEVERITIES = ("error", "warning", "remark", "note")
_RETURN_STATUS = 2
# llvm-link runs it once more on each input. The C API has no name for it.
_UPGRADE_DEBUG_INFO = "_ZN4llvm16UpgradeDebugInfoERNS_6ModuleE"
# The result, then the parameters.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "LLVMContextCreate": (c_void_p,),
    "LLVMContextDispose": (None, c_void_p),
    "LLVMContextSetDiagnosticHandler": (None, c_void_p, _HANDLER, c_void_p),
    "LLVMCreateMemoryBufferWithMemoryRangeCopy": (c_void_p, c_char_p, c_size_t, c_char_p),
    "LLVMDisposeMemoryBuffer": (None, c_void_p),
    "LLVMDisposeMessage": (None, c_void_p),
    "LLVMGetBufferSize": (c_size_t, c_void_p),
    "LLVMGetBufferStart": (c_void_p, c_void_p),
    "LLVMGetDiagInfoDescription": (c_void_p, c_void_p),
    "LLVMGetDiagInfoSeverity": (c_int, c_void_p),
    "LLVMLinkModules2": (c_int, c_void_p, c_void_p),
    "LLVMModuleCreateWithNameInContext": (c_void_p, c_char_p, c_void_p),
    "LLVMParseIRInContext": (c_int, c_void_p, c_void_p, c_void_p, c_void_p),
    "LLVMPrintModuleToString": (c_void_p, c_void_p),
    "LLVMVerifyModule": (c_int, c_void_p, c_int, c_void_p),
    "LLVMWriteBitcodeToMemoryBuffer": (c_void_p, c_void_p),
    _UPGRADE_DEBUG_INFO: (None, c_void_p),
}


class Backend:
    def __init__(self, library: str) -> None:
        self.llvm = ctypes.CDLL(library)
        self.declare(_SIGNATURES)
        self.version = self._version(library)
        self.said: list[str] = []
        self._handler = _HANDLER(self._on_diagnostic)
        self._module, self._message = c_void_p(), c_void_p()
        self._to_module, self._to_message = byref(self._module), byref(self._message)

    def _version(self, library: str) -> str:
        """Before LLVM 16, only the file's name tells."""
        if not hasattr(self.llvm, "LLVMGetVersion"):
            found = re.search(r"\d+", Path(library).resolve().name)
            return found[0] if found else ""
        parts = c_uint(), c_uint(), c_uint()
        self.llvm.LLVMGetVersion(*map(byref, parts))
        return ".".join(str(each.value) for each in parts)

    def declare(self, signatures: dict[str, tuple[Any, ...]]) -> None:
        for name, (result, *parameters) in signatures.items():
            function = getattr(self.llvm, name)
            function.restype, function.argtypes = result, parameters

    def run(self, program: str, files: Files, options: Sequence[str]) -> Answer:
        llvm = self.llvm
        self.said.clear()
        # A fresh context, so that no case sees another's types or nodes. It owns the modules.
        context = llvm.LLVMContextCreate()
        llvm.LLVMContextSetDiagnosticHandler(context, self._handler, None)
        module = (
            self._link(context, files)
            if program == "llvm-link"
            else self._parse(context, *files[0])
        )
        ending, printed = "error", ""
        if module and self.verify(module):
            ending = self.transform(module, options) if options else "ok"
        if ending == "ok" and program == "llvm-as":
            printed = self._bitcode(module)
        elif ending == "ok":
            printed = self.take(llvm.LLVMPrintModuleToString(module))
        llvm.LLVMContextDispose(context)
        return ending, printed, "".join(self.said)

    def transform(self, module: int, options: Sequence[str]) -> str:
        """For a backend that runs passes. It gives the ending."""
        raise ValueError(f"this backend cannot act out {options[0]}")

    def verify(self, module: int) -> bool:
        # Most modules are valid, and asking for no message saves making and freeing an empty one.
        if not self.llvm.LLVMVerifyModule(module, _RETURN_STATUS, None):
            return True
        self.llvm.LLVMVerifyModule(module, _RETURN_STATUS, self._to_message)
        self.said.append(self.take(self._message.value))
        return False

    def take(self, message: int | None) -> str:
        """The text of a string that LLVM allocated, which is then freed."""
        text = c_char_p(message).value or b""
        self.llvm.LLVMDisposeMessage(message)
        return text.decode("utf-8", "surrogateescape")

    def _link(self, context: int, files: Files) -> int | None:
        linked: int = self.llvm.LLVMModuleCreateWithNameInContext(b"llvm-link", context)
        for name, text in files:
            module = self._parse(context, name, text)
            if not module:
                return None
            getattr(self.llvm, _UPGRADE_DEBUG_INFO)(module)
            if self.llvm.LLVMLinkModules2(linked, module):
                return None
        return linked

    def _parse(self, context: int, name: str, text: str) -> int | None:
        raw = text.encode("utf-8", "surrogateescape")
        buffer = self.llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy(raw, len(raw), name.encode())
        if self.llvm.LLVMParseIRInContext(context, buffer, self._to_module, self._to_message):
            self.said.append(self.take(self._message.value))
            return None
        return self._module.value

    def _bitcode(self, module: int | None) -> str:
        llvm = self.llvm
        buffer = llvm.LLVMWriteBitcodeToMemoryBuffer(module)
        raw = ctypes.string_at(llvm.LLVMGetBufferStart(buffer), llvm.LLVMGetBufferSize(buffer))
        llvm.LLVMDisposeMemoryBuffer(buffer)
        return raw.decode("utf-8", "surrogateescape")

    def _on_diagnostic(self, diagnostic: int, _context: int) -> None:
        severity = _SEVERITIES[self.llvm.LLVMGetDiagInfoSeverity(diagnostic)]
        self.said.append(
            f"{severity}: {self.take(self.llvm.LLVMGetDiagInfoDescription(diagnostic))}\n"
        )
