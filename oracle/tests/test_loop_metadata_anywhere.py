"""Loop metadata away from a latch, against what real `opt` says of it."""

import pytest

import iroracle
import llvm
from iroracle_toolchains.toolchain import Invocation


def agree(text, release):
    real = llvm.toolchain(release).run(Invocation("opt", (("m0.ll", text),)))
    result = iroracle.verify(text, llvm=release)
    assert result.outcome == real.ending, real.stderr
    warnings = [each.message for each in result.diagnostics if each.severity == "warning"]
    assert any("invalid debug info" in each for each in warnings) == (
        "invalid debug info" in real.stderr
    )
    return real


ESTIMATE = '!{!"llvm.loop.estimated_trip_count"}'
USES = {
    "named": "!x = !{!0}",
    "nested": "!x = !{!1}\n!1 = !{!2}\n!2 = !{!{!0}}",
    "in-place": f"!x = !{{!1}}\n!1 = !{{{ESTIMATE}}}",
    "instruction": "define void @f() {\n  ret void, !x !0\n}",
    "instruction-in-place": f"define void @f() {{\n  ret void, !x {ESTIMATE}\n}}",
    "function": "define void @f() !x !0 {\n  ret void\n}",
    "declaration": "declare !x !0 void @f()",
    "variable": "@v = global i8 0, !x !0",
    "argument": "declare i1 @llvm.type.test(ptr, metadata)\ndefine void @f() {\n"
    "  call i1 @llvm.type.test(ptr null, metadata !0)\n  ret void\n}",
    "unused": "!x = !{}",
    "unused-cycle": "!1 = !{!0, !2}\n!2 = !{!1}",
    "comment": f"; {ESTIMATE}",
}


@pytest.mark.parametrize("use", USES)
def test_an_estimate_is_checked_wherever_it_is_used(use):
    text = f"{USES[use]}\n!0 = {ESTIMATE}\n"
    is_used = not use.startswith(("unused", "comment", "variable"))
    assert agree(text, 22).ending == ("error" if is_used else "ok")
    assert agree(text.replace('count"', 'count", i32 1'), 22).ending == "ok"


@pytest.mark.parametrize("kind", ["llvm.access.group", "llvm.loop"])
@pytest.mark.parametrize(
    "holder",
    ["define void @f() {} {{\n  ret void\n}}", "declare {} void @f()", "@v = global i8 0, {}"],
)
def test_only_an_instruction_has_a_group_or_a_loop_id(holder, kind):
    text = holder.format(f"!{kind} !0") + '\n!0 = !{!"a"}\n'
    assert agree(text, 22).ending == "ok"
    assert iroracle.verify(text).diagnostics == ()


LOCATED = """define void @spin() !dbg !4 {
entry:
  br label %again
again:
  br label %again, !llvm.loop !6
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "spin.c", directory: "")
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "spin", type: !3, spFlags: DISPFlagDefinition, unit: !1)
!5 = distinct !DISubprogram(name: "other", type: !3, spFlags: DISPFlagDefinition, unit: !1)
!6 = distinct !{!6, !7}
!7 = !DILocation(line: 2, scope: !5)
!8 = distinct !DILexicalBlock(scope: !4, file: !2)
!9 = distinct !DILexicalBlock(scope: !5, file: !2)
"""
HERE, THERE = "!DILocation(line: 1, scope: !4)", "!DILocation(line: 1, scope: !5)"


@pytest.mark.parametrize("release", [14, 22])
@pytest.mark.parametrize(
    ("old", "new", "warns"),
    [
        ("", "", True),
        ("2, scope: !5", "2, scope: !4", False),
        ("2, scope: !5", "2, scope: !8", False),
        ("2, scope: !5", "2, scope: !9", True),
        ("2, scope: !5", f"2, scope: !5, inlinedAt: {HERE}", False),
        ("2, scope: !5", f"2, scope: !4, inlinedAt: {THERE}", True),
        ("!6, !7", f"!6, {HERE}, {THERE}", True),
        ("!6, !7", '!6, !{!"x", !7}', False),
        (" !dbg !4", "", False),
        ("i32 3}", "i32 2}", False),
    ],
)
def test_a_location_in_another_function_drops_the_debug_info(old, new, warns, release):
    real = agree(LOCATED.replace(old, new), release)
    assert ("invalid debug info" in real.stderr) == warns
