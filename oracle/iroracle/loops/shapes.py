"""Hinted loops of varied control flow, for the passes that should leave their hints alone.

Each loop calls `@mark` with a constant of its own, by which it is found again.
"""

from typing import NamedTuple

from iroracle.loops.examples import FIRST_MARKER, hint
from iroracle.rule import Reproducer

# In these texts `#` stands for the loop's depth, and `|` ends a line.
_BACK = "label %head#, label %out#, !llvm.loop !#"
_NEXT = "%v# = call i32 @next()"


def _switch(value: str, *cases: str) -> str:
    return f"switch i32 {value}, label %out# [{' '.join(cases)}], !llvm.loop !#"


_OTHER = "other#:|call void @work(i32 9)|br label %out#"
LATCHES = {
    "counted": f"%j# = add nuw nsw i32 %i#, 1|%c# = icmp ult i32 %j#, 20|br i1 %c#, {_BACK}",
    "opaque": f"{_NEXT}|%c# = icmp sgt i32 %v#, 0|br i1 %c#, {_BACK}",
    "either-value": f"{_NEXT}|%a# = icmp eq i32 %v#, 1|%b# = icmp eq i32 %v#, 4"
    f"|%c# = or i1 %a#, %b#|br i1 %c#, {_BACK}",
    "second-equality": f"{_NEXT}|%a# = icmp eq i32 %v#, 1|br i1 %a#, label %out#, label %last#"
    f"|last#:|%c# = icmp ne i32 %v#, 7|br i1 %c#, {_BACK}",
    "implied": f"{_NEXT}|%a# = icmp sgt i32 %v#, 9|br i1 %a#, label %last#, label %out#"
    f"|last#:|call void @work(i32 1)|%c# = icmp sgt i32 %v#, 3|br i1 %c#, {_BACK}",
    "constant": f"{_NEXT}|%a# = icmp sgt i32 %v#, 0|br i1 %a#, label %out#, label %last#"
    f"|last#:|%c# = icmp sle i32 0, 0|br i1 %c#, {_BACK}",
    "invariant": f"{_NEXT}|%a# = icmp sgt i32 %v#, 0|br i1 %a#, label %out#, label %last#"
    f"|last#:|br i1 %k, {_BACK}",
    "empty": f"{_NEXT}|%a# = icmp sgt i32 %v#, 0|br i1 %a#, label %out#, label %last#"
    "|last#:|br label %head#, !llvm.loop !#",
    "twice": f"{_NEXT}|%a# = icmp sgt i32 %v#, 9|br i1 %a#, label %head#, label %last#,"
    f" !llvm.loop !#|last#:|%w# = call i32 @next()|%c# = icmp sgt i32 %w#, 0|br i1 %c#, {_BACK}",
    "switch-of-one": f"{_NEXT}|{_switch('%v#', 'i32 1, label %head#')}",
    "switch-of-range": f"{_NEXT}|{_switch('%v#', 'i32 1, label %head#', 'i32 2, label %head#')}",
    "switch-of-masked": f"{_NEXT}|%m# = and i32 %v#, 3"
    f"|{_switch('%m#', 'i32 1, label %head#', 'i32 9, label %other#')}|{_OTHER}",
    "switch-of-select": f"{_NEXT}|%a# = icmp sgt i32 %v#, 0|%m# = select i1 %a#, i32 3, i32 9"
    f"|{_switch('%m#', 'i32 3, label %head#', 'i32 5, label %other#')}|{_OTHER}",
    "switch-of-phi": f"{_NEXT}|switch i32 %v#, label %out# [i32 1, label %p# i32 2, label %q#]"
    "|p#:|call void @work(i32 1)|br label %last#|q#:|call void @work(i32 2)|br label %last#"
    "|last#:|%m# = phi i32 [3, %p#], [5, %q#]|call void @work(i32 %m#)"
    f"|{_switch('%m#', 'i32 3, label %head#', 'i32 5, label %head#')}",
}
OUTER_LATCHES = {"after-inner": "br label %head#, !llvm.loop !#", "shared": ""}
"""The loop ends at its top. With `shared`, the inner loop's latch is its latch too."""

_STORE = "store i32 {}, i32* {}, !llvm.access.group !9"
_AT = "%at# = getelementptr i32, i32* %p, i32 %i#|%t# = icmp slt i32 %i#, %n"
BODIES = {
    "plain": "",
    "diamond": "%d# = call i32 @next()|%t# = icmp sgt i32 %d#, %n|br i1 %t#, label %x#, label %y#"
    "|x#:|call void @work(i32 1)|br label %z#|y#:|call void @work(i32 2)|br label %z#|z#:",
    "early-exit": "%d# = call i32 @next()|%t# = icmp sgt i32 %d#, %n"
    "|br i1 %t#, label %out#, label %z#|z#:",
    "invariant": "br i1 %k, label %x#, label %z#|x#:|call void @work(i32 1)|br label %z#|z#:",
    "reload": "%d# = load i32, i32* %p|call void @work(i32 %d#)",
    "empty": "",
}
"""An `empty` outer loop has nothing before its inner loop."""
PARALLEL_BODIES = {
    "either-store": f"{_AT}|br i1 %t#, label %x#, label %y#|x#:|{_STORE.format(1, '%at#')}"
    f"|br label %z#|y#:|{_STORE.format(2, '%at#')}|br label %z#|z#:",
    "optional-stores": f"{_AT}|br i1 %t#, label %x#, label %mid#|x#:|{_STORE.format(1, '%at#')}"
    "|br label %mid#|mid#:|%u# = icmp eq i32 %i#, 7|br i1 %u#, label %y#, label %z#"
    f"|y#:|{_STORE.format(2, '%at#')}|br label %z#|z#:",
    "run-of-stores": "%row# = mul i32 %i#, 4|%at# = getelementptr i32, i32* %p, i32 %row#|"
    + "|".join(
        f"%at#.{n} = getelementptr i32, i32* %at#, i32 {n}|{_STORE.format(0, f'%at#.{n}')}"
        for n in range(4)
    ),
}
"""For a loop whose latch is `counted`."""


class Shape(NamedTuple):
    latch: str = "opaque"
    body: str = "plain"
    is_marked: bool = True


def passing(name: str, *shapes: Shape) -> Reproducer:
    return Reproducer("hints", (shaped(name, *shapes),))


def shaped(name: str, *shapes: Shape) -> str:
    """A module with one nest, outermost loop first, that is to go through the pass `name`."""
    lines = ["define void @f(i32* %p, i32 %n, i1 %k) {", "entry:", "store i32 0, i32* %p"]
    lines += [*_loop(shapes, 0, "entry"), "out0:", "ret void", "}"]
    ids = [
        f"!{depth} = distinct !{{!{depth}, {_hint(each, depth)}}}"
        for depth, each in enumerate(shapes)
    ]
    return "\n".join(
        [
            f"; iroracle: through={name}",
            *(each if each[-1] in "{}:" else f"  {each}" for each in lines),
            *("declare void @mark(i32)", "declare void @work(i32)", "declare i32 @next()"),
            *ids,
            *["!9 = distinct !{}"] * any(each.body in PARALLEL_BODIES for each in shapes),
            "",
        ]
    )


def _hint(shape: Shape, depth: int) -> str:
    is_parallel = shape.body in PARALLEL_BODIES
    return hint("parallel_accesses", "!9") if is_parallel else hint("unroll.count", 4 + depth)


def _loop(shapes: tuple[Shape, ...], depth: int, entered_from: str) -> list[str]:
    latch, body, is_marked = shapes[depth]

    def own(*texts: str) -> list[str]:
        return [each.replace("#", str(depth)) for text in texts for each in text.split("|") if each]

    mark = own(f"call void @mark(i32 {FIRST_MARKER + depth})") * is_marked
    phi = f"%i# = phi i32 [0, %{entered_from}], [%j#, %tail#]" * (latch == "counted")
    lines = own("br label %head#|head#:", phi, (BODIES | PARALLEL_BODIES)[body])
    is_marked_late = body == "empty" and latch in LATCHES
    lines += [] if is_marked_late else mark
    if latch in OUTER_LATCHES:
        lines += own(_NEXT, "%c# = icmp sgt i32 %v#, 0|br i1 %c#, label %go#, label %out#|go#:")
    if depth + 1 < len(shapes):
        block = next(each[:-1] for each in reversed(lines) if each.endswith(":"))
        inner = _loop(shapes, depth + 1, block)
        follower = f"%head{depth}" if latch == "shared" else f"%tail{depth}"
        lines += [each.replace(f"%out{depth + 1}", follower) for each in inner]
    else:
        lines += own("br label %tail#")
    if latch == "shared":
        return lines
    return lines + own("tail#:") + mark * is_marked_late + own((LATCHES | OUTER_LATCHES)[latch])
