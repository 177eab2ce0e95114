"""Globals, their headers and operands, and edits of the text."""

import re
import subprocess

import pytest

import llvm
from iroracle_grammar.edits import Edit, code_end, edited, removal
from iroracle_grammar.errors import InputError
from iroracle_grammar.module import Module


def module(text):
    return Module(text, name="a.ll", release=22)


def test_kinds_linkage_and_comdats():
    read = module(
        """$"c d" = comdat any
        @v = external global i8   @w = internal constant [3 x i8] c"@no", comdat($"c d")
        @"a\\20b" = weak alias void (), ptr @internal ; @nor
        declare extern_weak void @d()
        define linkonce_odr void @internal() comdat { call void @d() ret void }"""
    )
    assert [
        (g.name, g.kind, g.linkage, g.is_definition, g.comdat) for g in read.globals.values()
    ] == [
        ("v", "variable", "external", False, None),
        ("w", "variable", "internal", True, "c d"),
        ("a b", "alias", "weak", True, None),
        ("d", "function", "extern_weak", False, None),
        ("internal", "function", "linkonce_odr", True, "internal"),
    ]
    uses = [[m.name for m in each.uses()] for each in read.globals.values()]
    assert uses == [[], [], ["internal"], [], ["d"]]


def test_a_header_with_everything():
    read = module(
        """declare !a !{} cc 8 noundef range(i8 0, 1) { i8, %t* } ()* @f(
          ptr addrspace(1) byval([2 x i8]) align 4 "k"="parameter", void (i8)*%p, ...
        ) addrspace(2) "k" = "own" "bare" #1 #9 section "k"
        attributes #1 = { memory(none) "\\6b"="group" "cut"= }"""
    )
    function = read.globals["@f"]
    head = function.operation
    assert head.signature.typed == "{ i8, %t* } ()* (ptr addrspace(1), void (i8)*, ...)"
    assert (head.convention, head.address_space) == ("fastcc", 2)
    assert head.arguments[0].words[0].type.typed == "[2 x i8]"
    assert [each.kind for each in function.attachments] == ["a"]
    stated = [(word.key, word.string) for word, _ in function.attributes if word.key]
    assert stated == [("k", "own"), ("bare", ""), ("k", "group"), ("cut", None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\ndeclare void @f()\ndeclare void @f()", "3: @f is defined twice"),
        ("\ndeclare void @f(what)", "2: unexpected 'what"),
        ("\ndeclare @f()", "2: unexpected '@f"),
        ("\ndefine void @f { ret void }", "2: this ends too early"),
        ("\ndefine void () { ret void }", "2: a function without a name"),
        ("\ndefine void @ () { ret void }", "2: expected a name"),
    ],
)
def test_a_broken_header_is_refused_with_its_line(text, cause):
    read = module(text)
    with pytest.raises(InputError, match=cause):
        _ = read.globals["@f"].operation


@pytest.mark.parametrize(
    ("written", "type_", "value"),
    [
        ("ptr nonnull align 4 @g", "ptr", "@g"),
        ("ptr byval(i8) dso_local_equivalent @g", "ptr", "dso_local_equivalent @g"),
        ("i8* nocapture getelementptr inbounds (i8, i8* @g)", "i8*", "getelementptr inbounds ("),
        ("i64 signext ptrtoint (ptr @g to i64)", "i64", "ptrtoint ("),
        ('target("a", i8) poison', 'target("a", i8)', "poison"),
        ("ptr blockaddress(@f,%b)", "ptr", "blockaddress(@f, %b)"),
        ('metadata !{!"a",i8 1}', "metadata", '!{!"a", i8 1}'),
        ("metadata ptr %p", "metadata", "ptr %p"),
    ],
)
def test_an_operand_is_split_into_its_type_and_value(written, type_, value):
    (function,) = module(f"define void @f() {{ call void @g({written}) ret void }}").functions
    (operand,) = next(function.instructions()).operation.arguments
    assert (operand.type.typed, str(operand.value)[: len(value)]) == (type_, value)


def test_values_without_names_are_numbered_as_llvm_does():
    text = """declare i8 @g()  declare void @h()
    define void @f(i8, i8 %named) { call i8 @g()  call void @h()  %3 = add i8 1, 1  br label %4
      add i8 1, 1  ret void }"""
    ours = [each.result for each in module(text).functions[-1].instructions()]
    opt = llvm.toolchain(22).command_line("opt")
    printed = subprocess.run(opt, input=text, capture_output=True, text=True, check=True).stdout
    assert list(filter(None, ours)) == re.findall(r"%(\d+) =", printed)


def test_a_removal_takes_a_line_only_if_nothing_else_is_on_it():
    text = 'declare void @a() "x" "y"\r\n  declare void @b() ; "note"\r\ndeclare void @c()'
    read = module(text)
    index = read.index
    spans = [each.span for each in read.globals.values()]
    edits = [removal(index, start, code_end(index, start, end)) for start, end in spans]
    assert edited(text, [*edits, Edit(0, 0, ">")]) == '>   ; "note"\r\n'
