"""Function bodies and their loops, against real opt."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import llvm
import nests
from iroracle_grammar.control_flow import ControlFlow
from iroracle_grammar.errors import InputError
from iroracle_grammar.locations import source_location
from iroracle_grammar.module import Module
from iroracle_grammar.values import Int
from iroracle_toolchains.toolchain import Invocation


def module(text):
    return Module(text, name="a.ll", release=22)


def functions(read):
    return [each for each in read.functions if each.is_definition]


def only(text):
    (function,) = functions(module(text))
    return function


def our_loops(text):
    flows = map(ControlFlow.of, functions(module(text)))
    return sorted(
        (loop.depth, loop.header, sorted(loop.latches), sorted(all_blocks(loop)))
        for flow in flows
        for root in flow.nests
        for loop in root.nest()
    )


def all_blocks(loop):
    return [block for each in loop.nest() for block in each.own_blocks]


def llvm_loops(text, release=22):
    options = ("-passes=print<loops>", "-disable-output")
    output = llvm.toolchain(release).run(Invocation("opt", [("a.ll", text)], options))
    assert output.ending == "ok", output.stderr
    found = []
    for depth, listed in re.findall(r"Loop at depth (\d+) containing: (.*)", output.stderr):
        blocks = [(a or b, marks) for a, b, marks in re.findall(BLOCK, listed)]
        latches = sorted(label for label, marks in blocks if "<latch>" in marks)
        found.append((int(depth), blocks[0][0], latches, sorted(label for label, _ in blocks)))
    return sorted(found)


BLOCK = r'%(?:"([^"]*)"|([-\w.$]+))((?:<\w+>)*)'
CPP = """
struct Guard { ~Guard(); };
int step(int);
int walk(int *a, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) {
    Guard guard;
    try {
      while (step(i)) { if (a[i] & 1) continue; do sum += step(sum); while (sum & 3); }
    } catch (int) { if (sum) break; }
    switch (a[i]) { case 1: continue; case 2: sum++; case 7: goto out; }
    __atomic_fetch_add(a, 1, __ATOMIC_RELAXED);
  }
out:
  static void *next[] = {&&again, &&done};
again:
  asm goto("" :::: out);
  goto *next[step(n)];
done:
  return sum;
}
"""
RUST = """
pub fn grid(rows: &[Vec<u32>]) -> Vec<String> {
    let mut out = Vec::new();
    for row in rows { for cell in row.iter().filter(|c| **c > 1) { out.push(cell.to_string()) } }
    out
}
"""


@pytest.mark.parametrize(
    ("release", "options"),
    [
        (15, "-O1 -Xclang -no-opaque-pointers"),
        (19, "-O0 -fno-discard-value-names -Xclang -disable-O0-optnone"),
        (22, "-O2 -g"),
        (22, "-O1 --target=x86_64-pc-windows-msvc"),
    ],
)
def test_clang_output_has_the_loops_that_opt_finds(release, options):
    text = nests.clang(release, CPP, *options.split(), language="c++")
    assert our_loops(text) == llvm_loops(text, release) != []
    for function in functions(module(text)):
        instructions = list(function.instructions(with_records=True))
        lines = re.findall(r"^  (?:  #|[^ \]])", text[slice(*function.span)], re.MULTILINE)
        assert len(instructions) == len(lines)
        for each in (each for each in instructions if not each.is_record):
            written = text[slice(*each.span)]
            assert all(str(operand.value) in written for operand in each.operation.operands)
            kinds = [attached.kind for attached in each.attachments]
            assert kinds == re.findall(r", !([\w.]+) !", written)


def test_rustc_output_has_the_loops_that_opt_finds():
    text = nests.rustc(RUST, "-O", "-g")
    assert our_loops(text) == llvm_loops(text) != []


def as_function(number, graph):
    def terminator(targets):
        cases = " ".join(f"i32 {n}, label %b{each}" for n, each in enumerate(targets[1:]))
        return f"switch i32 %x, label %b{targets[0]} [{cases}]" if targets else "ret void"

    blocks = "".join(f"b{n}: {terminator(targets)}\n" for n, targets in enumerate(graph))
    return f"define void @f{number}(i32 %x) {{\nbr label %b0\n{blocks}}}\n"


GRAPHS = st.integers(1, 9).flatmap(
    lambda n: st.lists(st.lists(st.integers(0, n - 1), max_size=3), min_size=n, max_size=n)
)


def test_any_graph_has_the_loops_that_opt_finds():
    graphs = []
    given(GRAPHS)(lambda graph: graphs.append(graph))()
    text = "".join(as_function(number, graph) for number, graph in enumerate(graphs))
    assert our_loops(text) == llvm_loops(text) != []


@given(GRAPHS)
def test_a_block_dominates_what_cannot_be_reached_without_it(graph):
    successors = {str(n): list(map(str, targets)) for n, targets in enumerate(graph)}
    flow = ControlFlow(successors)
    reached = list(filter(flow.is_reachable, successors))
    for block in reached:
        without = ControlFlow({**successors, block: []})
        for other in reached:
            is_cut_off = other == block or not without.is_reachable(other)
            assert flow.dominates(block, other) == is_cut_off


ODD = [
    'define void @"a b"(i1 %c) { "x y": br label %"\\41" A: br i1 %c, label %A, label %ret'
    " ret: ret void }",
    "define { i8 } @f(i1, { i8, i8 }, i8 %n, ...) prefix { i8 } { i8 1 } { br label %3\n"
    " %4 = add i8 1, 1 br i1 %0, label %3, label %5 ret { i8 } undef }",
    "%t = type {}\ndeclare i8 @g()\ndefine void @f(i1 %0, %t) { call i8 @g() call void @f(i1 0,"
    " %t undef) store i8 0, ptr null br label %4 br i1 %0, label %4, label %5 ret void }",
    "define i64 @f(i1 %c) {\r\nentry: ; br label %no\r\n  br label %0 /* ret: */ 0:\r\n"
    "  br i1 %c, label %0, label %add\r\nadd:\r\n"
    "  ret i64 add (i64 ptrtoint (ptr @f to i64), i64 1)"
    "\r\n  uselistorder label %0, { 1, 0 }\r\n}",
    "define void @f(i1 %c) { a: fence seq_cst %v = add i8 1, 1 br label %0\n"
    "br i1 %c, label %0, label %b b: unreachable }",
]


@pytest.mark.parametrize("text", ODD)
def test_text_as_people_write_it(text):
    assert our_loops(text) == llvm_loops(text) != []


def test_a_quoted_number_is_not_the_number():
    function = only('define void @f() { br label %"0" "0": br label %01 1: ret void }')
    assert [(b.label, b.successors) for b in function.blocks.values()] == [
        ("0", ('"0"',)),
        ('"0"', ("1",)),
        ("1", ()),
    ]


def test_calls_have_their_bundles():
    text = """define void @f(ptr %p) {
      %t = tail call token (i8, ...) @"e x"(i8 noundef 1, <2 x i8> <i8 1, i8 2>) memory(none) [
        "DIR.OMP"(), "a\\2Cb"({ i8, i8 } undef, ptr %p) ], !x !{}
      %r = invoke i8 %p() [ "deopt"(i32 1) ] to label %a unwind label %a
    a:
      call void asm "(", ""()
      call void null
      ret void }"""
    *sound, broken, _ = only(text).instructions()
    assert [each.result for each in sound] == ["t", "r", None]
    assert [each.operation.callee.name for each in sound] == ["e x", "p", None]
    assert list(map(str, sound[0].operation.arguments)) == ["i8 1", "<2 x i8> <i8 1, i8 2>"]
    assert [[(tag, *map(str, held)) for tag, held in each.bundles] for each in sound] == [
        [("DIR.OMP",), ("a,b", "{ i8, i8 } undef", "ptr %p")],
        [("deopt", "i32 1")],
        [],
    ]
    with pytest.raises(InputError, match=r"a\.ll:7: this ends too early"):
        _ = broken.operation


@pytest.mark.parametrize(
    "rest",
    [
        *("() []", '() [ "a" ]', "() [ a() ]", "() [ A.B() ]", '() [ "a"() "b"() ]'),
        *('() [ "a"(), ]', '() [ "a"(1) ]', '() [ "a"(@f) ]', '() [ "a"(i8) ]'),
        *('() [ "a"(i8 1,) ]', '() [ "a"(...) ]', '() [ "a"(i8 signext 1) ]'),
        *("(null)", "(i8)", "(, i8 1)", '() "key"=value'),
    ],
)
def test_a_malformed_call_has_the_flaw_that_llvm_names(rest):
    text = f"define void @f() {{\n  call void @f{rest}\n  ret void\n}}"
    call, _ = only(text).instructions()
    flaw = call.unchecked_operation.flaw
    assert f"error: {flaw}\n" in llvm.toolchain(22).run(Invocation("opt", [("a.ll", text)])).stderr
    with pytest.raises(InputError, match=re.escape(f"a.ll:2: {flaw}")):
        _ = call.operation


def test_each_value_has_the_type_that_llvm_gives_it():
    text = """%S = type { i8, [2 x <2 x half>] }  %A = type i16
    declare %A @g(...)
    define void @f(ptr addrspace(1) %p, <2 x i8> %v, %S %s, i1 %c) {
      %a = alloca i8, addrspace(3)  %b = load %A, ptr addrspace(1) %p
      %d = getelementptr %S, ptr addrspace(1) %p, <2 x i8> %v, <2 x i32> splat (i32 1)
      %e = cmpxchg ptr null, %A 1, i16 2 monotonic monotonic  %h = icmp eq <2 x i8> %v, %v
      %i = atomicrmw add ptr null, i8 1 monotonic  %j = extractvalue %S %s, 1, 0
      %k = insertvalue %S %s, i8 1, 0  %l = extractelement <2 x i8> %v, i8 0
      %m = shufflevector <2 x i8> %v, <2 x i8> %v, <3 x i32> undef  %n = zext i1 %c to %A
      %o = select i1 %c, %A 1, %A 2  %q = call %A (...) @g()  %r = fneg half 1.0
      store i8 1, ptr null
      ret void }"""
    *values, store, _ = only(text).instructions()
    uses = "".join(f"freeze {each.type.typed} %{each.result}\n" for each in values)
    used = text.replace("ret void", uses + "ret void")
    output = llvm.toolchain(22).run(Invocation("opt", [("a.ll", used)]))
    assert (output.ending, len(values), store.type.kind) == ("ok", 14, "void"), output.stderr
    assert "%A" not in uses


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "1: %0 has no terminator"),
        ("\na:\n  br label %b\n", "3: use of undefined label %b"),
        ("\na:\n  br label %a\na:\n  ret void\n", "4: the label %a is defined twice"),
        ("\na:\n  fence acquire\nb:\n  br label %b\n", "4: %a has no terminator"),
        ("\n  frob\n  br label %b\n", "2: expected an instruction, found 'frob'"),
        ("\n  br label % \n", "2: expected a name"),
    ],
)
def test_a_broken_body_is_refused_with_its_line(body, cause):
    with pytest.raises(InputError, match=cause):
        _ = only(f"define void @f() {{{body}}}").blocks


def test_a_function_needs_a_name():
    with pytest.raises(InputError, match="without a name"):
        _ = only("define void () { ret void }").name


def test_a_deep_nest_needs_no_recursion():
    depth = 2000
    successors = {f"in{n}": [f"in{n + 1}"] for n in range(depth)} | {f"in{depth}": [f"out{depth}"]}
    successors |= {f"out{n + 1}": [f"in{n}", f"out{n}"] for n in range(depth)} | {"out0": []}
    (root,) = ControlFlow({"entry": ["in0"], **successors}).nests
    assert [loop.depth for loop in root.nest()] == list(range(1, depth + 1))


def test_attached_nodes_keep_their_lines_and_are_read_only_on_request():
    text = """define void @f() {
      ret void, !kind !0, !kinds !0, !kind !{!{i8 1}, !DIExpression()}
    }
    !0 = distinct !{!0, !1, !2, !3, !4}
    !1 = !DILocation(line: 7, scope: !DILexicalBlock(file: !DIFile(filename: "a\\20b.c")))
    !2 = !DILocation(line: 8, column: 2, scope: null)
    !3 = !DILocation(line: 0, scope: null)
    !4 = !{i8 what}"""
    function = only(text)
    numbered, in_place = (each.node for each in function.module.nodes.attached("kind"))
    (ret,) = function.instructions()
    assert [each.kind for each in ret.attachments] == ["kind", "kinds", "kind"]
    assert (ret.attachment("kinds"), ret.attachment("kind").line) == (numbered, 2)
    assert ret.attachment("other") is function.attachment("kind") is None
    assert (numbered.line, numbered.distinct, numbered.operands[0]) == (4, True, numbered)
    assert (in_place.line, in_place.operands[0].operands) == (2, (Int(8, 1),))
    places = [source_location(each) for each in numbered.operands]
    assert [each and str(each) for each in places] == [None, "a b.c:7", "<unknown>:8:2", None, None]
    with pytest.raises(InputError, match=r"a\.ll:8: "):
        _ = numbered.operands[4].operands
