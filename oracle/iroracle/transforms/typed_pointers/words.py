"""The flags and attributes that LLVM 14 reads, and what becomes of newer ones."""

from iroracle.transforms.typed_pointers.program import Remarks
from iroracle_grammar.operations import Operand, Operation, Word

NEEDED = "needed"
"""The `rest` of an `elementtype` that LLVM 14 wants too."""
FAST_MATH = frozenset({"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"})
_STRUCTURE = """global constant alias ifunc private internal available_externally linkonce weak
    common appending extern_weak linkonce_odr weak_odr external dso_local dso_preemptable default
    hidden protected dllimport dllexport thread_local unnamed_addr local_unnamed_addr addrspace
    externally_initialized section partition comdat align gc prefix prologue personality to unwind
    caller within from cleanup catch filter inbounds nuw nsw exact volatile atomic syncscope
    unordered monotonic acquire release acq_rel seq_cst xchg add sub and nand or xor max min umax
    umin fadd fsub eq ne ugt uge ult ule sgt sge slt sle oeq ogt oge olt ole one ord ueq une uno
    true false"""
_CONVENTIONS = """cc ccc fastcc coldcc cfguard_checkcc x86_stdcallcc x86_fastcallcc x86_regcallcc
    x86_thiscallcc x86_vectorcallcc arm_apcscc arm_aapcscc arm_aapcs_vfpcc aarch64_vector_pcs
    aarch64_sve_vector_pcs msp430_intrcc avr_intrcc avr_signalcc ptx_kernel ptx_device spir_kernel
    spir_func intel_ocl_bicc x86_64_sysvcc win64cc webkit_jscc anyregcc preserve_mostcc
    preserve_allcc ghccc swiftcc swifttailcc x86_intrcc hhvmcc hhvm_ccc cxx_fast_tlscc amdgpu_vs
    amdgpu_gfx amdgpu_ls amdgpu_hs amdgpu_es amdgpu_gs amdgpu_ps amdgpu_cs amdgpu_kernel tailcc"""
_ATTRIBUTES = """alignstack allocsize alwaysinline argmemonly builtin byref byval cold convergent
    dereferenceable dereferenceable_or_null disable_sanitizer_instrumentation elementtype hot immarg
    inaccessiblememonly inaccessiblemem_or_argmemonly inalloca inlinehint inreg jumptable minsize
    mustprogress naked nest noalias nobuiltin nocallback nocapture nocf_check noduplicate nofree
    noimplicitfloat noinline nomerge nonlazybind nonnull noprofile norecurse noredzone noreturn
    nosanitize_coverage nosync noundef nounwind null_pointer_is_valid optforfuzzing optnone optsize
    preallocated readnone readonly returned returns_twice safestack sanitize_address
    sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_thread shadowcallstack signext
    speculatable speculative_load_hardening sret ssp sspreq sspstrong strictfp swiftasync swiftself
    uwtable vscale_range willreturn writeonly zeroext"""
_KNOWN = FAST_MATH | {*_STRUCTURE.split(), *_CONVENTIONS.split(), *_ATTRIBUTES.split()}
# Each only promises something to the optimiser, so code without it does no less.
_PROMISES = """allocalign allockind allocptr captures dead_on_return dead_on_unwind disjoint
    initializes inrange memory nneg nocreateundeforpoison nodivergencesource noext nofpclass nusw
    optdebug range samesign writable"""
_DROPPED = frozenset(_PROMISES.split())
_TRANSLATED = {
    "captures(none)": "nocapture",
    "memory(none)": "readnone",
    "memory(read)": "readonly",
    "memory(write)": "writeonly",
    "memory(argmem:readwrite)": "argmemonly",
    "memory(inaccessiblemem:readwrite)": "inaccessiblememonly",
    "uwtable(sync)": "uwtable",
    "uwtable(async)": "uwtable",
}
# Each becomes one that keeps the frame pointer in at least as many functions.
_FRAME_POINTERS = {'="non-leaf-no-reserve"': '="non-leaf"', '="reserved"': '="all"'}
# Flags that LLVM 14 has, but not on these opcodes.
_NOT_YET = {
    "getelementptr": {"nuw"},
    "trunc": {"nuw", "nsw"},
    **dict.fromkeys(("fpext", "fptrunc", "uitofp", "sitofp"), FAST_MATH),
}


def for_llvm_14(word: Word, operation: Operation, remarks: Remarks) -> Word | None:
    """None if it is left out."""
    if word.name == '"frame-pointer"':
        return word._replace(rest=_FRAME_POINTERS.get(word.rest, word.rest))
    if word.name[0] in '"#':
        return word
    if translated := word.rest and _TRANSLATED.get("".join(word.text.split())):
        return Word(translated)
    if word.name in _DROPPED:
        remarks.drop(word.name)
    elif word.name in _NOT_YET.get(operation.opcode, ()) or _is_fast_struct(word, operation):
        remarks.drop(f"{word.name} on {operation.opcode}")
    elif word.name in _KNOWN and not (word.name == "addrspace" and '"' in word.rest):
        return word
    elif word.name == "swifterror":
        remarks.refuse("a swifterror value cannot be cast")
    else:
        remarks.lacks(f"'{word.text[:80]}'")
    return None


def keeping_elementtypes(call: Operation) -> Operation:
    def kept(operand: Operand) -> Operand:
        words = (w._replace(rest=NEEDED) if w.name == "elementtype" else w for w in operand.words)
        return operand._replace(words=tuple(words))

    return call.with_pieces(kept(p) if isinstance(p, Operand) else p for p in call.pieces)


def _is_fast_struct(word: Word, operation: Operation) -> bool:
    if word.name not in FAST_MATH:
        return False
    result = operation.operands[1].type if operation.opcode == "select" else operation.type
    return (result.members[0] if result.kind == "function" else result).kind in ("struct", "named")
