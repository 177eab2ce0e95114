"""The passes that llvmlite can run, and lli acted out with its JIT. Only a worker imports this."""

import ctypes
from collections.abc import Sequence
from functools import cache

import llvmlite.binding as llvm

from iroracle_toolchains.llvmlite_pipelines import ADDERS, passes_in
from iroracle_toolchains.toolchain import O2
from iroracle_toolchains.worker_main import Answer

_set_once = cache(llvm.set_option)


def transform(module: llvm.ModuleRef, options: Sequence[str]) -> None:
    """Act out `-O2` or `-passes=`. Any other option is one of LLVM's own, and stays set."""
    *settings, pipeline = options
    for setting in settings:
        _set_once("opt", setting)
    builder = llvm.create_pass_builder(_machine(2), llvm.create_pipeline_tuning_options(2))
    if pipeline in O2:
        builder.getModulePassManager().run(module, builder)
        return
    manager = llvm.create_new_module_pass_manager()
    for name in passes_in(pipeline):
        getattr(manager, ADDERS[name])()
    manager.run(module, builder)


def execute(module: llvm.ModuleRef) -> Answer:
    """Gives what `main` would print: the value of `i64 @checksum()`."""
    engine = llvm.create_mcjit_compiler(module, _machine(0))
    engine.finalize_object()
    checksum = ctypes.CFUNCTYPE(ctypes.c_int64)(engine.get_function_address("checksum"))
    return "ok", f"{checksum()}\n", ""


def _machine(level: int) -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_default_triple().create_target_machine(opt=level)
