"""The typing pass on small modules. LLVM 14 verifies each output."""

import pytest

import iroracle
from iroracle import InputError
from iroracle.types.examples import EVENT, function
from typing_pass import compiled, executed, signatures, typed

PRINTF = '@format = constant [4 x i8] c"%d \\00"\ndeclare i32 @printf(ptr, ...)\n'


def printing(*lines, values, declarations=""):
    prints = [f"call i32 (ptr, ...) @printf(ptr @format, i32 {each})" for each in values]
    return PRINTF + declarations + function(*lines, *prints, "ret i32 0", name="main", result="i32")


@pytest.mark.parametrize(
    ("parameters", "lines", "signature"),
    [
        ("ptr %p", [], "i8*"),
        ("ptr %p", ["call void @llvm.acme(ptr elementtype(half) %p)"], "half*"),
        ("ptr addrspace(3) %p", ["store half 0.0, ptr addrspace(3) %p"], "half addrspace(3)*"),
        ("ptr byval({ ptr }) %p", ["load i8, ptr %p"], "{ i8* }*"),
        ("ptr elementtype(i16) %p", ["getelementptr [2 x i8], ptr %p, i32 0, i32 1"], "i16*"),
        ('ptr "elementtype"="[2 x i8*]" %p', ["load i8, ptr %p"], "[2 x i8*]*"),
        ("ptr %p", ["%q = getelementptr i8, ptr %p, i32 4", "load i64, ptr %p"], "i64*"),
        (
            "ptr %p",
            ["load i8, ptr %p", "getelementptr { i8, i8 }, ptr %p, i32 0, i32 1"],
            "{ i8, i8 }*",
        ),
        (
            "ptr %p",
            ["%q = addrspacecast ptr %p to ptr addrspace(4)", "load i1, ptr addrspace(4) %q"],
            "i1*",
        ),
        ("ptr %p", ["%r = call ptr %p(i8 1, ptr null)", "load float, ptr %r"], "float* (i8, i8*)*"),
        (
            "ptr %p, ptr %q",
            ["icmp eq ptr %p, %q", "atomicrmw add ptr %q, i16 1 seq_cst"],
            "i16*, i16*",
        ),
        (
            "<2 x ptr> %v",
            ["%p = extractelement <2 x ptr> %v, i8 0", "load i16, ptr %p"],
            "<2 x i16*>",
        ),
        ("<2 x ptr> %v", ["getelementptr float, <2 x ptr> %v, i8 1"], "<2 x float*>"),
        ("[2 x ptr] %a", ["%p = extractvalue [2 x ptr] %a, 1", "load i16, ptr %p"], "[2 x i16*]"),
        (
            "ptr %slot, ptr %old, ptr %new",
            [
                "%pair = cmpxchg ptr %slot, ptr %old, ptr %new seq_cst seq_cst",
                "%was = extractvalue { ptr, i1 } %pair, 0",
                "load double, ptr %was",
            ],
            "double**, double*, double*",
        ),
        (f"{EVENT} %e, ptr %p", [f"store {EVENT} %e, ptr %p"], "%spirv.Event*, %spirv.Event**"),
    ],
)
def test_what_the_uses_decide(parameters, lines, signature):
    found = signatures(typed(function(*lines, parameters=parameters)))["@f"]
    assert found == f"void ({signature})"


def test_a_declared_pointee_wins_on_both_sides_of_a_call():
    text = "declare elementtype(i16) ptr @g(ptr elementtype(float), ptr)\n" + function(
        "%a = alloca i64",
        "%r = call ptr @g(ptr elementtype(i64) %a, ptr elementtype(half) %a)",
        "store i64 0, ptr %r",
    )
    output = typed(text)
    assert signatures(output)["@g"] == "i16* (float*, half*)"
    assert output.count("bitcast") == 3


def test_a_target_type_is_never_cast():
    text = 'declare void @g(target("a", i8, 1), target("a.", i8, 1))\n%a._i8_1 = type { i8 }\n'
    text += function(
        f"store {EVENT} %e, ptr %p",
        '%h = load target("spirv.Sampler"), ptr %p',
        "%q = load ptr, ptr %p",
        "load i8, ptr %q",
        parameters=f"{EVENT} %e, ptr %p",
    )
    output = typed(text)
    casts = [each for each in output.splitlines() if "bitcast" in each]
    assert len(casts) == 2
    assert all(" %p to " in each for each in casts)
    assert len(set(signatures(output)["@g"][6:-1].split(", "))) == 2


def test_casts_for_phis_and_for_the_result_of_an_invoke():
    text = """
    @wide = global i64 7
    declare i32 @personality(...)
    define ptr @get() { ret ptr @wide }
    define i32 @pick(i32 %n) personality ptr @personality {
      %cast.0 = alloca i32
      %other = alloca float
      store i32 1, ptr %cast.0
      store i32 2, ptr %other
      switch i32 %n, label %call [ i32 0, label %join  i32 1, label %join  i32 2, label %7 ]
    7:
      br label %join
    call:
      %got = invoke elementtype(i64) ptr @get() to label %join unwind label %pad
    pad:
      %caught = landingpad { ptr, i32 } cleanup
      resume { ptr, i32 } %caught
    join:
      %p = phi ptr [ %cast.0, %7 ], [ %other, %0 ], [ %other, %0 ], [ %got, %call ]
      %tens = phi i32 [ 10, %7 ], [ 20, %0 ], [ 20, %0 ], [ 30, %call ]
      %v = load i32, ptr %p
      %sum = add i32 %v, %tens
      ret i32 %sum
    }
    """.replace("@personality", "@__gxx_personality_v0")
    calls = [f"%v{at} = call i32 @pick(i32 {at})" for at in range(4)]
    program = printing(*calls, values=[f"%v{at}" for at in range(4)], declarations=text)
    assert executed(typed(program), 14) == "22 22 11 37 "


def test_constants_are_cast_as_constants():
    text = """
    $group = comdat any
    module asm "; text"
    %T = type { ptr, [2 x ptr] }
    @n = global i16 5, comdat($group)
    @m = global { i8, i32 } { i8 1, i32 6 }
    @t = global %T { ptr @t,
                     [2 x ptr] [ptr @n, ptr getelementptr inbounds nuw (i8, ptr @m, i64 4)] }
    @v = global <2 x ptr> splat (ptr @n)
    @alias = alias i8, getelementptr (i8, ptr @m, i64 4)
    @far = alias i8, addrspacecast (ptr @m to ptr addrspace(1))
    @llvm.used = appending global [2 x ptr] [ptr @n, ptr @v], section "llvm.metadata"
    !kernels = !{!0}
    !0 = !{ptr @n, !{null, !"a"}}
    """
    loads = ["%p = load ptr, ptr getelementptr (%T, ptr @t, i32 0, i32 1, i32 1)"]
    loads += ["%a = load i32, ptr %p, !note !{ptr @m}", "%b = load i32, ptr @alias"]
    output = typed(printing(*loads, values=["%a", "%b"], declarations=text))
    assert '!0 = !{i16* @n, !{null, !"a"}}' in output
    assert executed(output.replace('module asm "; text"', ""), 14) == "6 6 "


def test_windows_exceptions_and_indirect_functions():
    typed("""
    @chosen = ifunc void (i8), ptr @resolve
    @relative = constant i64 ptrtoint (ptr dso_local_equivalent @g to i64)
    declare void @g(ptr)
    define ptr @resolve() { ret ptr @g }
    define void @f(ptr %p) personality ptr @g {
      invoke void @g(ptr %p) to label %done unwind label %which
    which:
      %switch = catchswitch within none [label %catch] unwind label %clean
    catch:
      %pad = catchpad within %switch [ptr @relative, i32 0, ptr %p]
      call void @chosen(i8 0) [ "funclet"(token %pad) ]
      catchret from %pad to label %done
    clean:
      %last = cleanuppad within none []
      cleanupret from %last unwind to caller
    done:
      ret void
    }""")


def test_cycles_end_and_long_chains_stay_short():
    chain = [f"%p{at + 1} = load ptr, ptr %p{at}" for at in range(1500)]
    doubling = [f"call void %f{at + 1}(ptr %f{at}, ptr %f{at})" for at in range(60)]
    text = "@a = global ptr @b\n@b = global ptr @a\n%R = type { ptr }\n@r = global %R { ptr @r }\n"
    text += function(
        "store ptr %p, ptr %p", "ret ptr @self", parameters="ptr %p", name="self", result="ptr"
    )
    text += function(*chain, parameters="ptr %p0")
    text += function(*doubling, parameters=", ".join(f"ptr %f{at}" for at in range(61)), name="g")
    output = typed(text)
    assert "%R = type { %R* }" in output
    assert len(output) < 30 * len(text)


def test_typed_input_keeps_its_types():
    text = (
        "define i32 (i8**)* @f({ float* } %s, i16 addrspace(2)* %p) {\n  ret i32 (i8**)* null\n}\n"
    )
    assert typed(text) == text


def test_newer_intrinsics_compute_what_langref_says():
    doubles = "<2 x double> <double -0.0, double 2.5>"
    lines = [
        "%a = call i32 @llvm.scmp.i32.i8(i8 -1, i8 1)",
        "%b = call i32 @llvm.ucmp.i32.i8(i8 -1, i8 1)",
        f"%classes = call <2 x i1> @llvm.is.fpclass.v2f64({doubles}, i32 32)",
        "%c = call i32 @llvm.experimental.cttz.elts.i32.v2i1(<2 x i1> %classes, i1 false)",
        f"%split = call {{ <2 x double>, <2 x i32> }} @llvm.frexp.v2f64.v2i32({doubles})",
        "%exponents = extractvalue { <2 x double>, <2 x i32> } %split, 1",
        "%d = call i32 @llvm.experimental.vector.extract.last.active.v2i32"
        "(<2 x i32> %exponents, <2 x i1> splat (i1 true), i32 9)",
        f"%scaled = call <2 x double> @llvm.ldexp.v2f64.v2i32({doubles}, <2 x i32> splat (i32 3))",
        "%second = extractelement <2 x double> %scaled, i32 1",
        "%e = fptosi double %second to i32",
        "%both = call { float, float } @llvm.sincos.f32(float 0.0)",
        "%cosine = extractvalue { float, float } %both, 1",
        "%f = fptosi float %cosine to i32",
        "%slot = alloca ptr",
        "%four = alloca <4 x i32>",
        "call void @llvm.lifetime.start.p0(ptr %four)",
        "store ptr null, ptr %slot",
        "atomicrmw xchg ptr %slot, ptr %four seq_cst",
        "%p = atomicrmw xchg ptr %slot, ptr null seq_cst",
        "call void @llvm.masked.store.v4i32.p0"
        "(<4 x i32> splat (i32 8), ptr align 4 %p, <4 x i1> splat (i1 1))",
        "%places = getelementptr i32, ptr %p, <2 x i32> <i32 3, i32 0>",
        "%got = call <2 x i32> @llvm.masked.gather.v2i32.v2p0"
        "(<2 x ptr> align 4 %places, <2 x i1> %classes, <2 x i32> zeroinitializer)",
        "%g = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %got)",
        "%held = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)",
        'call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %slot) ]',
        "call void (...) @llvm.fake.use(ptr %p)",
    ]
    program = printing(*lines, values=[f"%{each}" for each in "abcdefg"])
    # The values follow from LangRef. lli 22 cannot give them: it hangs on `extract.last.active`.
    assert executed(typed(program), 14) == "-1 1 0 2 20 1 8 "


def test_newer_flags_are_dropped_or_translated():
    text = """
    define range(i8 0, 2) i8 @f(ptr captures(none) initializes((0, 4)) %p, i16 %n) #0 #1 {
      %t = trunc nuw i16 %n to i8
      %o = or disjoint i8 %t, 1
      %l = load ptr, ptr %p, !nonnull !{}
      %k = load ptr, ptr %p, !nonnull !{}, !noundef !{}
      %s = call nnan { float } null()
      call void @llvm.amdgcn.s.barrier()
      ret i8 %o
    }
    declare void @llvm.amdgcn.s.barrier() #2
    attributes #0 = { memory(read) uwtable(sync) "frame-pointer"="non-leaf-no-reserve" }
    attributes #1 = { memory(argmem: read) }
    attributes #2 = { convergent }
    !llvm.module.flags = !{!0}
    !0 = !{i32 8, !"k", i32 2}
    """
    output = typed(text)
    assert '{ readonly uwtable "frame-pointer"="non-leaf" }' in output
    assert "i8** nocapture %p" in output
    assert output.count("!nonnull") == 1
    assert '!{i32 1, !"k", i32 2}' in output
    warning, note = iroracle.type_pointers(text).diagnostics
    assert (warning.severity, warning.line) == ("warning", 8)
    assert note.message.endswith(
        "!nonnull, disjoint, initializes, memory, nnan on call, nuw on trunc, range"
    )


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("atomicrmw uinc_wrap ptr null, i32 1 seq_cst", "uinc_wrap"),
        ("load atomic <2 x i8>, ptr null seq_cst, align 2", "atomic load of a vector"),
        ("ptrtoaddr ptr null to i64", "ptrtoaddr"),
        ("call preserve_nonecc void null()", "preserve_nonecc"),
        ("call void null(ptr swifterror null)", "swifterror"),
        ('call void null() [ "kcfi"(i32 1) ]', "kcfi"),
        ("call i64 @llvm.readsteadycounter()", "@llvm.readsteadycounter"),
        ("call half @llvm.tan.f16(half 0.0)", "@llvm.tan.f16"),
        ("call i1 @llvm.coro.done(ptr null)", "@llvm.coro.done"),
        ("call ptr addrspace(5) @llvm.stacksave.p5()", "@llvm.stacksave.p5"),
        ("call <2 x i64> @llvm.lrint.v2i64.v2f32(<2 x float> undef)", "@llvm.lrint"),
        ("call void @llvm.memcpy.inline.p0.p0.i8(ptr null, ptr null, i8 undef, i1 0)", "inline"),
        ("call void @llvm.xray.customevent(ptr null, i64 1)", "@llvm.xray.customevent"),
        ("call i8 @llvm.experimental.cttz.elts.i8.v2f32(<2 x float> undef, i1 0)", "cttz.elts"),
        ("freeze <vscale x 1 x i8> splat (i8 1)", "splat"),
        ('freeze target("aarch64.svcount") undef', "aarch64.svcount"),
        (f'bitcast {EVENT} undef to target("a")', "cannot be cast"),
    ],
)
def test_the_rest_is_refused_by_name_and_line(line, name):
    text, (refusal,) = iroracle.type_pointers(function("alloca i8", line))
    assert (text, refusal.severity, refusal.line) == (None, "error", 3)
    assert name in refusal.message


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("load i8, ptr %nothing", "undefined value %nothing"),
        ("load i8, ptr @nothing", "undefined value @nothing"),
        ("alloca { %Nothing }", "undefined type %Nothing"),
        ("load i8, ptr %n", "%n has the type i8, not ptr"),
        ("load i8, i8 %n", "expected a pointer"),
        ("%n = alloca i8", "defined twice"),
        ("extractvalue { i8 } undef, 1", "no such member"),
        ("call void (i8) null()", "too few arguments"),
        ("store i8 0, ptr null, ptr null", "too many operands"),
        ("phi i8 [ 0, %nowhere ]", "undefined label"),
        ('call void null(ptr "elementtype"="3" null)', "does not name a type"),
        ("store i8 0 ptr null ?", "unexpected"),
    ],
)
def test_invalid_code_is_an_error_with_its_line(line, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        iroracle.type_pointers(function("alloca i8", line, parameters="i8 %n"))
    assert refusal.value.line == 3


def test_an_annotation_in_opencl_has_its_strings_where_llvm_14_wants_them(tmp_path):
    (path := tmp_path / "a.cl").write_text(
        """struct cell { int weight __attribute__((annotate("hot", 1))); };
        kernel void bump(global struct cell *c, int n __attribute__((annotate("count")))) {
          c->weight += __builtin_annotation(n, "step");
        }"""
    )
    output = typed(compiled(path, 22, "-O0"))
    assert all(f"@llvm.{each}annotation" in output for each in ("", "ptr.", "var."))


def test_floats_and_assembly_as_llvm_24_prints_them():
    lines = (
        "%a = fmul float f0x3EAAAAAB, 3.000000e+01",
        "%b = fmul float %a, 1.000000e-01",
        "%c = fptosi float %b to i32",
        "%d = fcmp olt double -inf, 0x1.8p1",
        "%e = zext i1 %d to i32",
    )
    assert executed(typed(printing(*lines, values=["%c", "%e"])), 14) == "1 1 "
    assert typed('module asm\n  "a"\n  "b"\n') == 'module asm "a"\nmodule asm "b"\n'
    for text in ("@g = global b8 1", 'module asm(target_features: "+a") "a"'):
        assert iroracle.type_pointers(text).outcome == "error"
