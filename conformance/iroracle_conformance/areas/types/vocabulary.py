"""The types and the uses that cases are made of. In a use, `$T` and `$U` are types."""

from string import Template

from iroracle.types.examples import EVENT, LANE, SCALABLE, UNKNOWN, function

TYPES = {
    "unknown": UNKNOWN,
    "event": EVENT,
    "image": 'target("spirv.Image", float, 1, 0, 0, 0, 0, 0, 0)',
    "signed-image": 'target("spirv.SignedImage", i32, 1, 0, 0, 0, 0, 0)',
    "inline": 'target("spirv.Type", i32, 28, 4, 32)',
    "literal": 'target("spirv.Literal", 3)',
    "constant": 'target("spirv.IntegralConstant", i32, 16)',
    "padding": 'target("spirv.Padding", 4)',
    "buffer": 'target("dx.RawBuffer", i8, 0, 0)',
    "dx-padding": 'target("dx.Padding", 4)',
    "svcount": SCALABLE,
    "tuple": 'target("riscv.vector.tuple", <vscale x 8 x i8>, 2)',
    "barrier": 'target("amdgcn.named.barrier", 0)',
    "stride": 'target("amdgpu.stridemark")',
    "externref": 'target("wasm.externref")',
    "funcref": 'target("wasm.funcref")',
    "lane": LANE,
}


def _doing(*lines: str, parameters: str = "ptr %p") -> str:
    return function(*lines, parameters=parameters, name="$F")


def _giving(*lines: str, parameters: str = "ptr %p") -> str:
    return function(*lines, "ret $T %v", parameters=parameters, name="$F", result="$T")


_VALUES = "$T %x, $T %y, i1 %c, ptr %p"
STORAGE = {
    "zero": _doing("%v = freeze $T zeroinitializer"),
    "global": "@$F = external global $T\n",
    "alloca": _doing("%v = alloca $T"),
    "load": _doing("%v = load $T, ptr %p"),
    "vector": "declare void @$F(<2 x $T>)\n",
    "parameter": "declare void @$F($T)\n",
}
"""Each shows one property."""
ALLOWED = {
    "defined-global": "@$F = global $T poison\n",
    "zero-global": "@$F = global $T zeroinitializer\n",
    "result": "declare $T @$F()\n",
    "store": _doing("store $T undef, ptr %p"),
    "aligned-load": _doing("%v = load $T, ptr %p, align 4"),
    "gep": _doing("%v = getelementptr $T, ptr %p, i64 1"),
    "constant-gep": "@$F = global ptr getelementptr ($T, ptr null, i64 1)\n",
    **{each: f"declare void @$F(ptr {each}($T))\n" for each in ("byval", "byref", "sret")},
    "inalloca": "declare void @$F(ptr inalloca($T))\n",
    "byval-call": _doing("call void %p(ptr byval($T) %p)"),
    "select": _doing("%v = select i1 %c, $T undef, $T poison", parameters="i1 %c"),
    "phi": _doing("a:", "br label %b", "b:", "%v = phi $T [ poison, %a ]"),
    "call": _doing("call void %p($T noundef poison)"),
    "indirect-result": _doing("%v = call $T %p()"),
    "intrinsic": "declare $T @llvm.acme.$F($T)\n",
    "va-arg": _doing("%v = va_arg ptr %p, $T"),
    "member": _doing("%s = insertvalue { i8, $T } poison, $T undef, 1"),
    "metadata": "!$F = !{!$N}\n!$N = !{$T zeroinitializer}\n",
}
"""Some type has what it takes for each."""
FORBIDDEN = {
    "null": _doing("%v = freeze $T null"),
    "number": _doing("%v = freeze $T 0"),
    "address": _doing("%v = freeze $T @$F"),
    "bitcast": _doing("%v = bitcast $T undef to $U"),
    "constant-bitcast": _doing("%v = freeze $U bitcast ($T undef to $U)"),
    "to-pointer": _doing("%v = bitcast $T undef to ptr"),
    "to-token": _doing("%v = bitcast $T undef to token"),
    "from-integer": _doing("%v = bitcast i64 0 to $T"),
    "ptrtoint": _doing("%v = ptrtoint $T undef to i64"),
    "inttoptr": _doing("%v = inttoptr i64 0 to $T"),
    "icmp": _doing("%v = icmp eq $T undef, undef"),
    "fcmp": _doing("%v = fcmp oeq $T undef, undef"),
    "add": _doing("%v = add $T undef, undef"),
    "xor": _doing("%v = xor $T undef, undef"),
    "condition": _doing("%v = select $T undef, i8 0, i8 1"),
    "load-through": _doing("%v = load i8, $T undef"),
    "index": _doing("%v = getelementptr i8, ptr %p, $T undef"),
    "index-into": _doing("%v = getelementptr $T, ptr %p, i64 0, i32 0"),
    "extract": _doing("%v = extractvalue $T undef, 0"),
    "atomic-load": _doing("%v = load atomic $T, ptr %p seq_cst, align 8"),
    "atomic-store": _doing("store atomic $T undef, ptr %p seq_cst, align 8"),
    "atomicrmw": _doing("%v = atomicrmw xchg ptr %p, $T undef seq_cst"),
    "cmpxchg": _doing("%v = cmpxchg ptr %p, $T undef, $T undef seq_cst seq_cst"),
    "zeroext": "declare void @$F($T zeroext)\n",
    "nonnull": "declare nonnull $T @$F()\n",
    "other-use": _doing("%u = freeze $T undef", "%v = freeze $U %u"),
    "other-result": function("ret $U undef", name="$F", result="$T"),
    "other-choice": _doing("%v = select i1 true, $T undef, $U undef"),
    "other-member": _doing("%v = insertvalue { $T } undef, $U undef, 0"),
    "other-element": _doing("%v = freeze [1 x $T] [$U undef]"),
    "other-argument": _doing("call void ($T) %p($U undef)"),
}
"""At least for a bare target type, and if `$U` is another."""
OPTIMISED = {
    "through-memory": _giving(
        "%a = alloca $T", "store $T %x, ptr %a", "%v = load $T, ptr %a", parameters=_VALUES
    ),
    "through-member": _giving(
        "%s = insertvalue { $T, i8 } poison, $T %x, 0",
        "%v = extractvalue { $T, i8 } %s, 0",
        parameters=_VALUES,
    ),
    "chosen": _giving(
        "entry:",
        "br i1 %c, label %a, label %b",
        "a:",
        "br label %b",
        "b:",
        "%v = phi $T [ %x, %entry ], [ %y, %a ]",
        parameters=_VALUES,
    ),
    "copied": _doing("%v = load $T, ptr %p", "store $T %v, ptr %q", parameters="ptr %p, ptr %q"),
    "copied-whole": _giving(
        "%a = alloca $T",
        "call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 8, i1 false)",
        "%v = load $T, ptr %a",
    ),
    "read-as-number": function(
        "%a = alloca $T",
        "store $T %x, ptr %a",
        "%v = load i64, ptr %a",
        "ret i64 %v",
        parameters="$T %x",
        name="$F",
        result="i64",
    ),
    "read-as-other": _giving(
        "store $U %x, ptr %p", "%v = load $T, ptr %p", parameters="$U %x, ptr %p"
    ),
    "read-from-number": _giving(
        "%a = alloca i64", "store i64 %n, ptr %a", "%v = load $T, ptr %a", parameters="i64 %n"
    ),
    "from-zero": _giving("%v = extractvalue { $T } zeroinitializer, 0"),
    "from-zeroed-memory": "@$F.z = constant [4 x i64] zeroinitializer\n"
    + _giving("%v = load $T, ptr @$F.z"),
    "inlined": "define internal $T @$F.id($T %x) {\n  ret $T %x\n}\n"
    + _giving("%v = call $T @$F.id($T %x)", parameters="$T %x"),
}
"""Each gives the passes something to do."""
MEMCPY = "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)\n"
LINKED = {
    "defines": function(parameters="$T %x", name="$F"),
    "calls": "declare void @$F($T)\n" + function("call void @$F($T poison)", name="use.$N"),
    "declares": "declare void @$F($T)\n",
    "defines-weakly": function(parameters="$T %x", name="$F").replace("define", "define weak"),
    "hides": function(parameters="$T %x", name="$F").replace("define", "define internal"),
    "returns": function("ret $T poison", name="$F", result="$T"),
    "holds": "@$F = global $T poison\n",
}

ELEMENTTYPES = {
    "declaration": "declare void @$F($P elementtype($E))\n",
    "definition": function(parameters="$P elementtype($E) %p", name="$F"),
    "call": "declare void @$F.g($P)\n"
    + _doing("call void @$F.g($P elementtype($E) null)", parameters=""),
    "indirect-call": _doing("call void undef($P elementtype($E) null)", parameters=""),
    "variadic": "declare void @$F.g(...)\n"
    + _doing("call void (...) @$F.g($P elementtype($E) null)", parameters=""),
    "result": "declare elementtype($E) $P @$F()\n",
    "call-result": _doing("%v = call elementtype($E) $P undef()", parameters=""),
    "function": "declare void @$F() elementtype($E)\n",
    "group": "declare void @$F() #$N\nattributes #$N = { elementtype($E) }\n",
    "intrinsic-call": "declare void @llvm.acme.$F($P)\n"
    + _doing("call void @llvm.acme.$F($P elementtype($E) null)", parameters=""),
    "intrinsic-declaration": "declare void @llvm.acme.$F($P elementtype($E))\n",
    "number": "declare void @llvm.acme.$F(i32)\n"
    + _doing("call void @llvm.acme.$F(i32 elementtype($E) 0)", parameters=""),
    "string": 'declare "elementtype"="$E" $P @$F($P "elementtype"="$E")\n',
    **{
        f"assembly-{name}": _doing(f'call void asm "", "{constraints}"({arguments})', parameters="")
        for name, constraints, arguments in (
            ("indirect", "=*m,r,~{memory}", "$P elementtype($E) null, i32 0"),
            ("missing", "=*m,*m", "$P elementtype($E) null, $P null"),
            ("direct", "r", "$P elementtype($E) null"),
            ("number", "*m", "i32 0"),
        )
    },
}
"""`$P` is a pointer, and `$E` an element type."""


def fill(use: str, first: str = "", second: str = "", *, name: str = "f", number: int = 0) -> str:
    types = {"T": first, "U": second, "P": first, "E": second}
    return Template(use).substitute(types, F=name, N=number)


def with_declarations(text: str) -> str:
    return text + MEMCPY * ("@llvm.memcpy" in text)
