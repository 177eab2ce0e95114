"""Small modules for reproducers and cases. Their pointers are typed, which every release reads."""

from iroracle.rule import Reproducer, verifying

LOAD = "%v = load i32, i32* %p"
LOAD_POINTER = "%v = load i8*, i8** %q"
STORE_POINTER = "store i8* null, i8** %q"
CALL = "%v = call i32 @g()"
SELECT = "%v = select i1 %c, i32 1, i32 2"
INT = '!{!"int", !{!"root"}, i64 0}'
"""A scalar type for `!tbaa`."""
DEBUG_INFO_VERSION = '!llvm.module.flags = !{!999}\n!999 = !{i32 2, !"Debug Info Version", i32 3}\n'


def function(*instructions: str, after: str = "") -> str:
    body = "".join(f"  {each}\n" for each in instructions)
    declared = "declare i32 @g()\n\n" * ("@g" in body + after)
    head = "define void @f(i32* %p, i8** %q, i1 %c, float %x)"
    return f"{declared}{head} {{\n{body}  ret void\n}}\n{after}"


def attached(instruction: str, kind: str, operands: str, after: str = "") -> Reproducer:
    return verifying(
        function(f"{instruction}, !{kind} !0", after=f"\n!0 = !{{{operands}}}\n{after}")
    )


def profiled(operands: str) -> Reproducer:
    return verifying(f"define void @f() !prof !0 {{\n  ret void\n}}\n\n!0 = !{{{operands}}}\n")


def named(name: str, *entries: str) -> str:
    """Each entry is given by its operands."""
    listed = ", ".join(f"!{number}" for number in range(len(entries)))
    nodes = "".join(f"!{number} = !{{{each}}}\n" for number, each in enumerate(entries))
    return f"!{name} = !{{{listed}}}\n{nodes}"
