"""A module for each defect. Most are programs, whose `@checksum` the passes change."""

from iroracle.rule import Reproducer

_TAGS = """\
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{!"enum", !0, i64 0}
!4 = !{!3, !3, i64 0}
"""
_SET = """\
define weak void @set(ptr %p, i32 %v) {
  store i32 %v, ptr %p
  ret void
}
"""


def _applying(passes: str, text: str) -> Reproducer:
    helpers = _SET * ("@set(" in text) + _TAGS * ("!tbaa" in text)
    return Reproducer("apply", (f"; iroracle: passes={passes}\n{text}{helpers}",))


def _running(passes: str, arguments: str, functions: str) -> Reproducer:
    """`%cell` holds 50 when `@f` is called."""
    checksum = f"""\
define i64 @checksum() noinline optnone {{
  %cell = alloca i32
  store i32 50, ptr %cell
  %result = call i32 @f({arguments})
  %wide = sext i32 %result to i64
  ret i64 %wide
}}
"""
    return _applying(passes, functions + checksum)


SELECTED_POINTER = _running(
    "sroa,early-cse,gvn",
    "ptr %cell, ptr %cell, i1 false",
    """\
define i32 @f(ptr %shared, ptr %alias, i1 %never) noinline {
  %own = alloca i32
  store i32 100, ptr %own, !tbaa !4
  store i32 1, ptr %shared, !tbaa !2
  store i32 2, ptr %alias, !tbaa !2
  %chosen = select i1 %never, ptr %shared, ptr %own
  %enum = load i32, ptr %chosen, !tbaa !4
  %int = load i32, ptr %shared, !tbaa !2
  %sum = add i32 %enum, %int
  ret i32 %sum
}
""",
)


def _twice(first: str, second: str) -> str:
    """The first result is poison, but frozen. The second is 50."""
    return f"""\
define i32 @f(ptr %p, ptr %out) noinline {{
  %first = {first}, !range !{{i32 0, i32 8}}
  %frozen = freeze i32 %first
  %second = {second}
  store i32 %frozen, ptr %out
  %is.high = icmp uge i32 %second, 8
  %high = zext i1 %is.high to i32
  %sum = add i32 %second, %high
  ret i32 %sum
}}
"""


_GET = """\
define weak i32 @get(ptr %p) readonly nounwind willreturn {
  %v = load i32, ptr %p
  ret i32 %v
}
"""
_CALL = "call i32 @get(ptr %p)"
SAME_CALL = _running("early-cse,instsimplify", "ptr %cell, ptr %cell", _twice(_CALL, _CALL) + _GET)
SAME_LOAD = _running(
    "gvn,instsimplify", "ptr %cell, ptr %cell", _twice("load i32, ptr %p", "load i32, ptr %p")
)
SAME_RESULT = _running(
    "newgvn,correlated-propagation",
    "ptr %cell, ptr %cell",
    """\
define i32 @f(ptr %p, ptr %out) noinline {
  %first = load i32, ptr %p, !range !{i32 0, i32 8}
  %poison = shl i32 %first, 1
  %frozen = freeze i32 %poison
  %second = load i32, ptr %p
  %twice = shl i32 %second, 1
  store i32 %frozen, ptr %out
  %is.high = icmp uge i32 %twice, 16
  %high = zext i1 %is.high to i32
  %sum = add i32 %twice, %high
  ret i32 %sum
}
""",
)
SAME_AS_PHI = _running(
    "newgvn,correlated-propagation",
    "ptr %cell, i1 true",
    """\
define i32 @f(ptr %p, i1 %either) noinline {
  br i1 %either, label %one, label %other
one:
  %first = call i32 @get(ptr %p), !range !{i32 0, i32 8}
  br label %join
other:
  %again = call i32 @get(ptr %p), !range !{i32 0, i32 8}
  br label %join
join:
  %poison = phi i32 [ %first, %one ], [ %again, %other ]
  %frozen = freeze i32 %poison
  %second = call i32 @get(ptr %p)
  store i32 %frozen, ptr %p
  %is.high = icmp uge i32 %second, 8
  %high = zext i1 %is.high to i32
  %sum = add i32 %second, %high
  ret i32 %sum
}
"""
    + _GET,
)
RELAXED_AS_PHI = _applying(
    "newgvn",
    """\
define i32 @f(ptr %p, i1 %either) {
  br i1 %either, label %one, label %other
one:
  %first = load i32, ptr %p
  br label %join
other:
  %again = load i32, ptr %p
  br label %join
join:
  %known = phi i32 [ %first, %one ], [ %again, %other ]
  %relaxed = load i32, ptr %p, !mmra !{!"prefix", !"tag"}
  %sum = add i32 %known, %relaxed
  ret i32 %sum
}
""",
)
GROUP_LOSES_MEMBER = _applying(
    "gvn",
    """\
declare void @use(i32) inaccessiblememonly nounwind willreturn
define i32 @f(ptr %other, ptr %p, i1 %either, i32 %v) {
  %first = load i32, ptr %p, !invariant.group !{}
  store i32 %v, ptr %other
  br i1 %either, label %plain, label %grouped
plain:
  %again = load i32, ptr %p
  call void @use(i32 %again)
  store i32 %v, ptr %other
  br label %join
grouped:
  %same = load i32, ptr %p, !invariant.group !{}, !tbaa !2
  br label %join
join:
  %known = phi i32 [ %first, %plain ], [ %same, %grouped ]
  %last = load i32, ptr %p, !invariant.group !{}
  ret i32 %last
}
""",
)
SAME_USER = _running(
    "gvn-hoist,correlated-propagation",
    "ptr %cell, i1 false",
    """\
define weak i32 @same(i32 %v) readnone nounwind willreturn {
  ret i32 %v
}
define i32 @f(ptr %p, i1 %never) noinline {
  %v = load i32, ptr %p
  br i1 %never, label %small, label %any
small:
  %known = call i32 @same(i32 %v), !range !{i32 0, i32 8}
  %doubled = shl i32 %known, 1
  ret i32 %doubled
any:
  %poison = call i32 @same(i32 %v), !range !{i32 0, i32 8}
  %plain = call i32 @same(i32 %v)
  %twice = shl i32 %plain, 1
  %frozen = freeze i32 %poison
  store i32 %frozen, ptr %p
  %is.high = icmp uge i32 %twice, 16
  %high = zext i1 %is.high to i32
  %sum = add i32 %twice, %high
  ret i32 %sum
}
""",
)
SAME_DIVISION = _applying(
    "early-cse",
    """\
define float @f(float %a, float %b, i1 %is.draft) {
  %roughly = fdiv float %a, %b, !fpmath !{float 2.5}
  %exactly = fdiv float %a, %b
  %quotient = select i1 %is.draft, float %roughly, float %exactly
  ret float %quotient
}
""",
)
DIVISION_BEHIND_PHI = _applying(
    "gvn",
    """\
declare void @use(float)
define float @f(i1 %c, i1 %d, float %x, float %y) {
entry:
  br i1 %c, label %choose, label %end
choose:
  br i1 %d, label %idle, label %early
idle:
  call void @use(float %x)
  br label %join
early:
  %first = fdiv float %x, %y
  call void @use(float %first)
  br label %join
join:
  %rough = fdiv float %x, %y, !fpmath !{float 2.5}
  call void @use(float %rough)
  br label %end
end:
  %exact = fdiv float %x, %y
  ret float %exact
}
""",
)
ONE_SIDE_IN_GROUP = _running(
    "simplifycfg<hoist-common-insts>,gvn",
    "ptr %cell, i1 false",
    """\
define i32 @f(ptr %p, i1 %never) noinline {
  store i32 7, ptr %p, !invariant.group !{}
  call void @set(ptr %p, i32 8)
  br i1 %never, label %grouped, label %plain
grouped:
  %same = load i32, ptr %p, !invariant.group !{}
  call void @set(ptr %p, i32 9)
  ret i32 %same
plain:
  %new = load i32, ptr %p
  ret i32 %new
}
""",
)
PARTLY_OVERWRITTEN = _running(
    "dse,gvn",
    "ptr %cell",
    """\
define i32 @f(ptr %p) noinline {
  store i32 256, ptr %p, !invariant.group !{}
  store i8 1, ptr %p
  call void @set(ptr %p, i32 256)
  %same = load i32, ptr %p, !invariant.group !{}
  ret i32 %same
}
""",
)


def _on_two_exits(claim: str, own: str) -> str:
    """The load that has the claim never runs."""
    return f"""\
define i32 @f(ptr %p, ptr %alias, i1 %never, i1 %nor) noinline {{
  br i1 %never, label %known, label %unknown
known:
  store i32 3, ptr %p
  br label %join
unknown:
  call void @update(ptr %p, ptr %alias)
  br i1 %nor, label %join, label %leave
leave:
  %last = load i32, ptr %p{own}
  ret i32 %last
join:
  %unreached = load i32, ptr %p, {claim}
  ret i32 %unreached
}}
define void @update(ptr %p, ptr %alias) {{
  store i32 1, ptr %p{own}
  store i32 2, ptr %alias{own}
  ret void
}}
"""


_EXIT_PASSES, _EXIT_ARGUMENTS = "gvn,inline,gvn", "ptr %cell, ptr %cell, i1 false, i1 false"
INVARIANT_ON_ONE_EXIT = _running(
    _EXIT_PASSES, _EXIT_ARGUMENTS, _on_two_exits("!invariant.load !{}", "")
)
TAG_ON_ONE_EXIT = _running(_EXIT_PASSES, _EXIT_ARGUMENTS, _on_two_exits("!tbaa !4", ", !tbaa !2"))
TWIN_SETTERS = _running(
    "mergefunc,inline,gvn",
    "ptr %cell, ptr %cell",
    """\
@kept = global ptr @clear.enum
define internal void @clear.enum(ptr %p) unnamed_addr {
  store i32 0, ptr %p, !tbaa !4
  ret void
}
define internal void @clear.int(ptr %p) unnamed_addr {
  store i32 0, ptr %p, !tbaa !2
  ret void
}
define i32 @f(ptr %p, ptr %alias) noinline {
  store i32 6, ptr %p, !tbaa !2
  call void @clear.int(ptr %alias)
  %cleared = load i32, ptr %p, !tbaa !2
  ret i32 %cleared
}
""",
)
TWIN_GETTERS = _applying(
    "mergefunc",
    """\
declare void @use(ptr)
define void @checked(ptr %p) {
  %v = load ptr, ptr %p, !nonnull !{}
  call void @use(ptr %v)
  ret void
}
define void @unchecked(ptr %p) {
  %v = load ptr, ptr %p
  call void @use(ptr %v)
  ret void
}
""",
)
STORE_IN_LOOP = _applying(
    "licm",
    """\
declare i1 @more() inaccessiblememonly nounwind willreturn
declare void @escape(ptr)
define void @f() {
  %flag = alloca i32
  br label %test
test:
  %again = call i1 @more()
  br i1 %again, label %body, label %done
body:
  store i32 1, ptr %flag, !tbaa !2
  br label %test
done:
  call void @escape(ptr %flag)
  ret void
}
""",
)
GUARDED_CALL = _applying(
    "speculative-execution",
    """\
declare i32 @pure(i32) readnone speculatable nounwind willreturn
define i32 @f(i32 %v, i1 %is.small) {
entry:
  br i1 %is.small, label %small, label %done
small:
  %known = call i32 @pure(i32 %v), !range !{i32 0, i32 8}
  br label %done
done:
  %result = phi i32 [ %known, %small ], [ 0, %entry ]
  ret i32 %result
}
""",
)
COPIED_TO_OTHER_TYPE = _running(
    "memcpyopt,dse",
    "i64 1",
    """\
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define i32 @f(i64 %index) noinline {
  %ints = alloca [3 x i32]
  %enums = alloca [3 x i32]
  %middle = getelementptr i32, ptr %ints, i64 1
  store i32 12345, ptr %middle, !tbaa !2
  call void @llvm.memcpy.p0.p0.i64(ptr %enums, ptr %ints, i64 12, i1 false)
  %at = getelementptr i32, ptr %enums, i64 %index
  %enum = load i32, ptr %at, !tbaa !4
  ret i32 %enum
}
""",
)
DECLARED_CALLEE = _running(
    "globalopt,attributor",
    "i32 -7",
    """\
@name = constant [4 x i8] c"abs\\00"
declare i32 @abs(i32)
declare ptr @dlsym(ptr, ptr)
define i32 @same(i32 %v) {
  ret i32 %v
}
define i32 @f(i32 %v) noinline {
  %callee = call ptr @dlsym(ptr null, ptr @name)
  %result = call i32 %callee(i32 %v), !callees !{ptr @abs, ptr @same}
  ret i32 %result
}
""",
)
