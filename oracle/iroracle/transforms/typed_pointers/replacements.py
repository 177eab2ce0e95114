"""Newer intrinsics, written as functions that LLVM 14 can compile."""

from iroracle_grammar.types import Type, function_of, integer

# The C library has these under the same names, which is what a backend calls too.
_IN_LIBM = {"acos", "asin", "atan", "atan2", "cosh", "exp10", "ldexp", "sinh", "tan", "tanh"}
_LIBM_SUFFIXES = {"float": "f", "double": "", "x86_fp80": "l"}
_SEARCHES = ("experimental.cttz.elts", "experimental.vector.extract.last.active")
_MOST_LANES = 256
# The bits of each binary format, and of its fraction.
_FORMATS = {
    "half": (16, 10),
    "bfloat": (16, 7),
    "float": (32, 23),
    "double": (64, 52),
    "x86_fp80": (80, 63),
    "fp128": (128, 112),
}


def replacement(base: str, name: str, signature: Type) -> str | None:
    """IR that defines `name` to do what the intrinsic does. None if we have none."""
    result, *parameters = signature.members
    if not parameters:
        return None
    first = parameters[0]
    if base in ("scmp", "ucmp"):
        lines, declarations = _three_way(base[0], first, result), ""
    elif base == "is.fpclass" and first.element.kind in _FORMATS and not first.is_scalable_vector:
        lines, declarations = _classification(first), ""
    elif first.is_scalable_vector or first.size > _MOST_LANES:
        return None
    elif base in _SEARCHES and _can_search(base, result, first):
        lines, declarations = _search(base, result, parameters), ""
    elif (first.kind == "vector" and (found := _by_lanes(base, name, signature))) or (
        found := _from_libm(base, result, parameters)
    ):
        lines, declarations = found
    else:
        return None
    listed = ", ".join(f"{each.typed} %a{at}" for at, each in enumerate(parameters))
    body = "\n".join([*lines, f"ret {result.typed} %result"])
    return (
        f"define internal {result.typed} {name}({listed}) nounwind {{\n{body}\n}}\n{declarations}"
    )


def _three_way(sign: str, operand: Type, result: Type) -> list[str]:
    bit = operand.with_element(integer(1)).typed
    return [
        f"%more = icmp {sign}gt {operand.typed} %a0, %a1",
        f"%less = icmp {sign}lt {operand.typed} %a0, %a1",
        f"%up = zext {bit} %more to {result.typed}",
        f"%down = zext {bit} %less to {result.typed}",
        f"%result = sub {result.typed} %up, %down",
    ]


def _classification(operand: Type) -> list[str]:
    """The magnitudes of the classes lie in order, so each test is one comparison of the bits."""
    width, fraction = _FORMATS[operand.element.kind]
    bits, bit, mask = (operand.with_element(integer(each)).typed for each in (width, 1, 32))
    # x87's format spells out the 1 before the point.
    unit = 1 << fraction
    normal, infinite = unit, (1 << width - 1) - unit

    def constant(value: int, of: int = width) -> str:
        return f"splat (i{of} {value})" if operand.kind == "vector" else str(value)

    lines = [
        f"%bits = bitcast {operand.typed} %a0 to {bits}",
        f"%size = and {bits} %bits, {constant((1 << width - 1) - 1)}",
        f"%negative = icmp slt {bits} %bits, zeroinitializer",
        f"%class0 = select {bit} %negative, {mask} {constant(32, 32)}, {mask} {constant(64, 32)}",
    ]
    # From which magnitude on the class has which bit of the mask, when negative and when positive.
    classes = [
        (1, 16, 128),
        (normal, 8, 256),
        (infinite, 4, 512),
        (infinite + 1, 1, 1),
        (infinite + unit // 2, 2, 2),
    ]
    for at, (least, negative, positive) in enumerate(classes, 1):
        signed = f"{mask} {constant(negative, 32)}, {mask} {constant(positive, 32)}"
        lines += [
            f"%reaches{at} = icmp uge {bits} %size, {constant(least)}",
            f"%signed{at} = select {bit} %negative, {signed}",
            f"%class{at} = select {bit} %reaches{at}, {mask} %signed{at}, {mask} %class{at - 1}",
        ]
    if operand.kind == "vector":
        lines += [
            f"%lane = insertelement {mask} undef, i32 %a1, i32 0",
            f"%asked = shufflevector {mask} %lane, {mask} undef, {mask} zeroinitializer",
        ]
    asked = "%asked" if operand.kind == "vector" else "%a1"
    return [
        *lines,
        f"%both = and {mask} %class{len(classes)}, {asked}",
        f"%result = icmp ne {mask} %both, zeroinitializer",
    ]


def _can_search(base: str, result: Type, lanes: Type) -> bool:
    is_counted = result.kind == lanes.element.kind == "integer"
    return lanes.kind == "vector" and (is_counted or base != _SEARCHES[0])


def _search(base: str, result: Type, parameters: list[Type]) -> list[str]:
    """The position of the first lane that is set, or the value in the last."""
    wants_position = base == _SEARCHES[0]
    mask, lanes = parameters[not wants_position], parameters[0].size
    element, best = mask.members[0].typed, str(lanes) if wants_position else "%a2"
    lines = []
    for at in reversed(range(lanes)) if wants_position else range(lanes):
        value = str(at) if wants_position else f"%value{at}"
        if not wants_position:
            lines.append(f"{value} = extractelement {parameters[0].typed} %a0, i32 {at}")
        lines += [
            f"%lane{at} = extractelement {mask.typed} %a{int(not wants_position)}, i32 {at}",
            f"%set{at} = icmp ne {element} %lane{at}, 0",
            f"%best{at} = select i1 %set{at}, {result.typed} {value}, {result.typed} {best}",
        ]
        best = f"%best{at}"
    return [*lines, f"%result = bitcast {result.typed} {best} to {result.typed}"]


def _by_lanes(base: str, name: str, signature: Type) -> tuple[list[str], str] | None:
    """Calls the scalar form for each lane."""
    result, *parameters = signature.members
    vectors = result.members if result.kind == "struct" else (result,)
    one = (
        result.with_members(each.element for each in vectors)
        if result.kind == "struct"
        else result.element
    )
    callee = f"{name}.lane"
    scalar = replacement(base, callee, function_of(one, *(each.element for each in parameters)))
    if not scalar or any(each.kind != "vector" for each in (*vectors, *parameters)):
        return None
    lines, built = [], ["undef"] * len(vectors)
    for at in range(parameters[0].size):
        arguments = []
        for which, each in enumerate(parameters):
            lines.append(f"%a{which}.{at} = extractelement {each.typed} %a{which}, i32 {at}")
            arguments.append(f"{each.element.typed} %a{which}.{at}")
        lines.append(f"%r{at} = call {one.typed} {callee}({', '.join(arguments)})")
        for which, each in enumerate(vectors):
            part, whole = f"%r{at}", f"%v{which}.{at}"
            if result.kind == "struct":
                lines.append(f"{part}.{which} = extractvalue {one.typed} {part}, {which}")
                part += f".{which}"
            lane = f"{each.element.typed} {part}, i32 {at}"
            lines.append(f"{whole} = insertelement {each.typed} {built[which]}, {lane}")
            built[which] = whole
    if result.kind == "struct":
        return [*lines, *_paired(result, *built)], scalar
    return [*lines, f"%result = bitcast {result.typed} {built[0]} to {result.typed}"], scalar


def _paired(pair: Type, first: str, second: str) -> list[str]:
    one, other = (each.typed for each in pair.members)
    return [
        f"%half = insertvalue {pair.typed} undef, {one} {first}, 0",
        f"%result = insertvalue {pair.typed} %half, {other} {second}, 1",
    ]


def _from_libm(base: str, result: Type, parameters: list[Type]) -> tuple[list[str], str] | None:
    number, suffix = parameters[0].typed, _LIBM_SUFFIXES.get(parameters[0].kind)
    others = {each.typed for each in (*parameters, *result.members)} - {number}
    if suffix is None or not others <= {"i32"}:
        return None
    function = f"{number} @{base}{suffix}"
    if base in _IN_LIBM:
        arguments = ", ".join(f"{each.typed} %a{at}" for at, each in enumerate(parameters))
        return [f"%result = call {function}({arguments})"], f"declare {function}({arguments})"
    if base not in ("frexp", "modf", "sincos") or len(result.members) != 2:
        return None
    second = result.members[1].typed
    if base == "sincos":
        sine, cosine = (f"{number} @{each}{suffix}" for each in ("sin", "cos"))
        lines = [f"%first = call {sine}({number} %a0)", f"%second = call {cosine}({number} %a0)"]
        declarations = f"declare {sine}({number})\ndeclare {cosine}({number})"
    else:
        lines = [
            f"%slot = alloca {second}",
            f"%first = call {function}({number} %a0, ptr %slot)",
            f"%second = load {second}, ptr %slot",
        ]
        declarations = f"declare {function}({number}, ptr)"
    return [*lines, *_paired(result, "%first", "%second")], declarations
