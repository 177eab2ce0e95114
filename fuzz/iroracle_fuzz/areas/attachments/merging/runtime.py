"""What makes a generated function a program: its data, its helpers and `@checksum`.

The helpers are weak, so no pass looks into them. They add what they see to a sum in `state`.
"""

from iroracle_conformance.areas.attachments.merging.vocabulary import RETURNS, TYPES
from iroracle_fuzz.areas.attachments.merging.programs import World
from iroracle_fuzz.areas.attachments.merging.statements import ARGUMENTS, Address

_MIX = """\
define weak void @mix(ptr %state, i128 %whole) argmemonly nounwind willreturn nofree nosync {
  %shifted = lshr i128 %whole, 61
  %folded = xor i128 %whole, %shifted
  %bits = trunc i128 %folded to i64
  %old = load i64, ptr %state
  %scaled = mul i64 %old, 31
  %new = add i64 %scaled, %bits
  store i64 %new, ptr %state
  ret void
}
"""
_BITS = {"i16": 16, "i32": 32, "float": 32, "<2 x i16>": 32, "<4 x i32>": 128, "<4 x float>": 128}


def _weak(head: str, *lines: str, memory: str = "argmemonly") -> str:
    body = "".join(f"  {each}\n" for each in lines)
    return f"define weak {head} {memory} {RETURNS} {{\n{body}}}\n"


def _mixing(bits: str) -> str:
    return f"call void @mix(ptr %state, i128 {bits})"


def _helpers() -> dict[str, str]:
    found = {}
    for type_, suffix in TYPES.items():
        bits = f"i{_BITS.get(type_, 64)}"
        found[f"drop.{suffix}"] = _weak(f"void @drop.{suffix}(ptr %state, {type_} %x)", "ret void")
        found[f"use.{suffix}"] = _weak(
            f"void @use.{suffix}(ptr %state, {type_} %x)",
            f"%bits = {'ptrtoint' if type_ == 'ptr' else 'bitcast'} {type_} %x to {bits}",
            f"%wide = zext {bits} %bits to i128",
            *(_mixing("%wide"), "ret void"),
        )
    for each in ("i32", "float"):
        load, result = f"%x = load {each}, ptr %p", f"ret {each} %x"
        pure, read = f"{each} @pure.{each}({each} %x)", f"{each} @read.{each}(ptr %p)"
        found[f"pure.{each}"] = _weak(pure, result, memory="readnone speculatable")
        found[f"read.{each}"] = _weak(read, load, result, memory="readonly argmemonly")
        found[f"any.{each}"] = _weak(
            f"{each} @any.{each}(ptr %p)", load, "store i32 9, ptr %p", result
        )
    for number, each in enumerate(("left", "right"), 1):
        found[each] = _weak(f"void @{each}(ptr %state)", _mixing(str(number)), "ret void")
    found["more"] = _weak(
        "i1 @more(ptr %state)",
        *("%at = getelementptr i8, ptr %state, i64 8", "%old = load i32, ptr %at"),
        *("%new = add i32 %old, 1", "store i32 %new, ptr %at", "%turn = and i32 %new, 3"),
        *("%wants = icmp ult i32 %turn, 2", "%may = icmp ult i32 %new, 10"),
        *("%more = and i1 %wants, %may", "ret i1 %more"),
    )
    return found


_HELPERS = _helpers()
_DATA = "".join(
    f"@{each} = global [4 x i32] [{', '.join(f'i32 {4 * n + k}' for k in range(4))}], align 16\n"
    for n, each in enumerate(ARGUMENTS, 1)
)


def runtime(function: str, name: str, world: World) -> str:
    arguments = [f"ptr @{world.object_at(Address(each))}" for each in ARGUMENTS]
    arguments += (f"i1 {str(each).lower()}" for each in world.conditions)
    arguments += ("i32 21", "i32 22", "float 3.0", "float 4.0", "ptr @one", "ptr %state")
    helpers = (text for helper, text in _HELPERS.items() if f"@{helper}(" in function)
    return f"""\
{_DATA}define i64 @checksum() noinline optnone {{
  %state = alloca i128
  store i128 0, ptr %state
  %result = call i32 @{name}({", ".join(arguments)})
  %wide = zext i32 %result to i128
  {_mixing("%wide")}
  %p = load i128, ptr @p
  {_mixing("%p")}
  %q = load i128, ptr @q
  {_mixing("%q")}
  %sum = load i64, ptr %state
  ret i64 %sum
}}
{_MIX}{_weak("i32 @one(i32 %x)", "ret i32 %x", memory="readnone")}{"".join(helpers)}"""
