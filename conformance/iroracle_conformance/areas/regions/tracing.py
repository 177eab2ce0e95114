"""Makes a program with regions executable, so that it hashes what its markers are given.

A marker is a call that LLVM knows nothing about. So whatever a pass does to the shape of a region,
LangRef promises that the same markers run in the same order, with the same operands.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal
from zlib import crc32

from iroracle.regions.analysis import Analysis
from iroracle.regions.body import Body, Site
from iroracle.regions.clauses import string_in
from iroracle.regions.vocabulary import LIST_END, MARKER_PREFIXES, NON_POD, NON_POD_TAG
from iroracle_grammar.edits import Edit, edited
from iroracle_grammar.operations import Operand, Operation
from iroracle_grammar.strings import to_bytes
from iroracle_grammar.symbols import Global
from iroracle_grammar.types import TOKEN

Marks = Literal["all", "names", "none"]
"""What is hashed of the markers. `names` is all but which entry each exit belongs to."""
_ENTRY = re.compile(r"^define (?:\w+ )*void @f\(i32[^,]*(, i1[^,)]*){3}\)", re.MULTILINE)
_SUPPLIED = {"work", "rest", "die"}
# What says nothing of the result, or would let code generation assume that `@die` does not return.
_BESIDE_THE_CODE = re.compile(
    r"^(?:;|!|target |source_filename|attributes ).*\n|, ![\w.]+ !\d+| #\d+| noreturn| +;.*",
    re.MULTILINE,
)
_RUNS = "".join(
    f"  store i1 false, i1* @iroracle.dead\n  call void @f(i32 {n}, i1 {a}, i1 {b}, i1 {c})\n"
    for n, a, b, c in product((0, 3), (0, 1), (0, 1), (0, 1))
)
_DRIVER = f"""
@iroracle.hash = global i64 1
@iroracle.dead = global i1 false
define void @work(i32 %value) {{
  %old = load i64, i64* @iroracle.hash
  %wide = zext i32 %value to i64
  %scaled = mul i64 %old, 6364136223846793005
  %mixed = add i64 %scaled, %wide
  %dead = load i1, i1* @iroracle.dead
  %new = select i1 %dead, i64 %old, i64 %mixed
  store i64 %new, i64* @iroracle.hash
  ret void
}}
define void @rest() {{
  call void @work(i32 -1)
  ret void
}}
define void @die() {{
  call void @work(i32 -2)
  store i1 true, i1* @iroracle.dead
  ret void
}}
define void @iroracle.read(i32* %address) {{
  %value = load i32, i32* %address
  call void @work(i32 %value)
  ret void
}}
define i32 @iroracle.token() {{
  %hash = load i64, i64* @iroracle.hash
  %token = trunc i64 %hash to i32
  ret i32 %token
}}
define i64 @checksum() {{
{_RUNS}  %hash = load i64, i64* @iroracle.hash
  ret i64 %hash
}}
"""


def can_run(modules: Sequence[Analysis]) -> bool:
    """Whether it is a program like those of `examples.py`."""
    every = [each for analysis in modules for each in analysis.module.globals.values()]
    defined = {each.name for each in every if each.is_definition}
    needed = {each.name for each in every if not each.name.startswith("llvm.")} - defined
    has_entry = any(_ENTRY.search(each.module.index.text) for each in modules)
    return has_entry and needed <= _SUPPLIED and not defined & {*_SUPPLIED, "main", "checksum"}


def executable(modules: Sequence[Analysis], marks: Marks) -> str:
    """The modules are joined as text, so that the result owes nothing to llvm-link."""
    texts = (_traced(each, number, marks) for number, each in enumerate(modules))
    text = _BESIDE_THE_CODE.sub("", "\n".join(texts))
    # Nothing is hashed after `@die`, so it does not matter where control goes.
    return re.sub(r"^ +unreachable$", "  ret void", text, flags=re.MULTILINE) + _DRIVER


def _traced(analysis: Analysis, number: int, marks: Marks) -> str:
    module = analysis.module
    edits = [Edit(*each.span) for each in module.globals.values() if _is_left_out(each)]
    for body, _ in analysis.functions:
        for site in body.sites:
            if site.role and site.call:
                lines = _lines(body, site, site.call, marks)
                edits.append(Edit(*site.instruction.span, "".join(f"{each}\n  " for each in lines)))
    text = edited(module.index.text, edits)
    local = [re.escape(each.name) for each in module.globals.values() if each.is_local]
    pattern = rf"@({'|'.join(local)})(?![-\w$.])"
    return re.sub(pattern, rf"@m{number}.\1", text) if local else text


def _is_left_out(symbol: Global) -> bool:
    is_marker = symbol.name.startswith(MARKER_PREFIXES)
    return not symbol.is_definition and (is_marker or not symbol.name.startswith("llvm."))


def _lines(body: Body, site: Site, call: Operation, marks: Marks) -> Iterator[str]:
    """Both forms of one program give the same lines, but for the tokens."""
    if site.role == "entry":
        yield f"{call.name} = call i32 @iroracle.token()"
    stated: list[Operand | str] = list(call.arguments)
    for tag, operands in site.instruction.bundles:
        stated += [tag.removesuffix(NON_POD_TAG), *operands]
    last = None
    for each in stated if marks != "none" else ():
        name = each if isinstance(each, str) else string_in(each, body.module)
        if name not in (None, last, NON_POD, LIST_END):
            last = name
            yield _hash_of(name or "")
        elif isinstance(each, Operand) and not name and (marks == "all" or each.type != TOKEN):
            yield _observed(body, each)


def _observed(body: Body, operand: Operand) -> str:
    if operand.type.typed == "i32" or (operand.type == TOKEN and operand.local):
        return f"call void @work(i32 {operand.value})"
    target = body.module.globals.get(operand.value.text)
    is_data = operand.local or (target and target.kind == "variable")
    if operand.type.typed in ("ptr", "i32*") and is_data:
        return f"call void @iroracle.read({operand})"
    return _hash_of("" if operand.local else str(operand.value))


def _hash_of(text: str) -> str:
    return f"call void @work(i32 {crc32(to_bytes(text)) >> 1})"
