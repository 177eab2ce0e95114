"""Extensions through the Python API."""

import pickle

import pytest

import iroracle
from iroracle import InputError
from iroracle.extend import behavior, drop, fixed, load
from iroracle.flags.examples import NO_FLAGS, OTHER, module

IMPORT = "from iroracle.extend import *\n"
OR = '@behavior(9, "Or", of=int)\ndef merge(a, b): return a | b\n'
FUSSY = """@behavior(9, "Fussy", of=str)
def merge(a, b):
    if "bad" in (a, b): raise Refuse("it is bad")
    return a if a == b else Warn(max(a, b), "they differ")
"""
COMMON = '@behavior(9, "Common", of=list)\ndef merge(a, b): return [x for x in a if x in set(b)]\n'
ABI = """@flag("abi", of=int, behavior=["Max", 1], in_all_or_none=True)
def abi(value): return None if value in (1, 2) else "abi is 1 or 2"
"""


def replacing(rule, body, options=""):
    return f'@replace("flags.{rule}"{options})\ndef own(a, b=None): return {body}\n'


def linked(source, *flags, **options):
    """The value that is left, and the rules of the diagnostics."""
    texts = [each if each == NO_FLAGS else module(each.replace(":", ', !"k",')) for each in flags]
    result = iroracle.link(texts, extensions=[load(IMPORT + source)], **options)
    said = [
        each.rule.removeprefix("flags.") for each in result.diagnostics if each.severity != "note"
    ]
    return [result.flags[0].split(", ", 2)[2][:-1] if result.flags else result.outcome, *said]


@pytest.mark.parametrize(
    ("source", "flags", "expected"),
    [
        (OR, ["9: i32 1", "9: i32 4", OTHER, "9: i32 1"], ["i32 5"]),
        (OR, ["9: i8 1", "9: i64 256"], ["i64 257"]),
        (OR, ["9: i32 1", "4: i32 4"], ["i32 4"]),
        (OR, ["9: i32 1", "2: i32 1"], ["error", "merge.behaviors"]),
        (OR, ['9: !"a"'], ["error", "verify.or-value"]),
        (OR, ["9: i32 1", '9: !"a"'], ["undefined"]),
        (OR, ["10: i32 1"], ["error", "verify.behavior-range"]),
        (FUSSY, ['9: !"a"', '9: !"a"'], ['!"a"']),
        (FUSSY, ['9: !"a"', '9: !"b"'], ['!"b"', "merge.fussy.warning"]),
        (FUSSY, ['9: !"a"', '9: !"bad"'], ["error", "merge.fussy.conflict"]),
        (
            COMMON,
            ['9: !{!"a", i8 1, !{null}, !{!{}}}', "9: !{!{!{}}, !{null}, i8 1}"],
            ["!{i8 1, !{null}, !{!{}}}"],
        ),
        (ABI, ['7, !"abi", i32 1', '7, !"abi", i32 2'], ["i32 2"]),
        (ABI, ['7, !"abi", i32 3'], ["error", "verify.abi"]),
        (ABI, ['2, !"abi", i32 1'], ["error", "verify.abi"]),
        (ABI, ['1, !"abi", !"1"'], ["error", "verify.abi"]),
        (ABI, ['1, !"abi", i32 1', OTHER], ["error", "merge.abi.presence"]),
        (
            replacing("merge.max", "max(a, b, key=lambda each: each.signed)"),
            ["7: i8 1", "7: i32 -1"],
            ["i8 1"],
        ),
        (
            replacing("merge.max", "Refuse()"),
            ["7: i8 1", "2: i8 1"],
            ["error", "merge.max.conflict"],
        ),
        (replacing("merge.warning", "Warn(b)"), ["2: i8 1", '2: !"a"'], ['!"a"', "merge.warning"]),
        (replacing("merge.error", "a + b", ", of=int"), ["1: i8 1", "1: i8 2"], ["i8 3"]),
        (replacing("merge.error", "a + b", ", of=int"), ["1: i8 1", "1: i8 1"], ["i8 1"]),
        (
            replacing("merge.error", "a + b", ", of=int"),
            ["1: i8 1", '1: !"a"'],
            ["error", "merge.error"],
        ),
        (
            replacing("merge.append", "b + a"),
            ["5: !{i8 1}", "5: !{i8 2}"],
            ["distinct !{i8 2, i8 1}"],
        ),
        (replacing("merge.min-absent", "a"), ["8: i32 3", OTHER], ["i32 3"]),
        (
            replacing("verify.max-value", '"no"', ", of=int"),
            ["7: i8 1"],
            ["error", "verify.max-value"],
        ),
        (
            replacing("verify.max-value", "None", ", of=int"),
            ['7: !""'],
            ["error", "verify.max-value"],
        ),
        ('drop("flags.verify.min-value")', ["8: i32 -1"], ["i32 -1"]),
        ('fixed("min-ignores-flagless-module")', ["8: i32 3", NO_FLAGS], ["i32 0"]),
    ],
)
def test_a_link(source, flags, expected):
    assert linked(source, *flags) == expected


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("\nx = (", 3, "SyntaxError"),
        ("import no_such_module", 2, "ModuleNotFoundError"),
        ("raise SystemExit", 2, "SystemExit"),
        ("", None, "declares nothing"),
        (OR.replace("9", "7"), 2, "number 7 is in use, by Max"),
        (OR + OR.replace("Or", "And"), 4, "number 9 is in use, by Or"),
        (OR.replace("Or", "max"), 2, "name max is in use"),
        (OR.replace("Or", "Union"), 2, "is a stock rule"),
        (OR.replace("Or", "a/b"), 2, "one word"),
        (OR.replace("9", "-1"), 2, "an int from 9"),
        (OR.replace("int", "float"), 2, "int, str or list"),
        (OR.replace("int", "int, examples=['a']"), 2, "values of the type int"),
        (OR.replace("int", "int, gives_up='ordre'"), 2, "not 'ordre'"),
        (OR.replace("(a, b)", "(a)"), 2, "must take (first, second)"),
        ('behavior(9, "Or", of=int)(max)', 2, "a plain function"),
        (ABI + ABI, 4, "already declared at extension.py:2"),
        (ABI.replace("Max", "Or"), 2, "no behaviour 'Or'"),
        (ABI.replace('"abi"', '""'), 2, "not empty"),
        ('fixed("min-ignores-flagless")', 2, "did you mean min-ignores-flagless-module?"),
        (replacing("merge.union", "a"), 2, "dropped but not replaced"),
        (OR.replace("return", "\n    1 / 0\n    return"), 4, "merge(1, 2) raised ZeroDivision"),
        (OR.replace("a | b", "str(a)"), 2, "returned '1', but must return int"),
        (OR.replace("a | b", "None"), 2, "returned None"),
        (replacing("merge.error", "1.5"), 2, "only integers, strings and lists"),
        (replacing("merge.min-absent", "None"), 2, "must return int"),
        ('@flag("e", of=int)\ndef check(value): return True', 2, "None, or a message"),
    ],
)
def test_a_fault_names_the_file_and_line(source, line, words):
    texts = [module('9, !"k", i32 1', '8, !"m", i32 1'), module('9, !"k", i32 2')]
    texts += [module('1, !"e", i32 1'), module('1, !"e", i32 2')][: 1 + ("merge.error" in source)]
    with pytest.raises(InputError) as raised:
        iroracle.link(texts, extensions=[load(IMPORT + source)])
    assert (raised.value.file, raised.value.line) == ("extension.py", line)
    assert words in raised.value.cause


def test_two_extensions_may_not_declare_the_same():
    for first, second, words in ((OR, FUSSY, "number 9 is in use"), (ABI, ABI, "already declared")):
        both = [load(IMPORT + first, "a.py"), load(IMPORT + second, "b.py")]
        with pytest.raises(InputError, match=rf"b\.py:2: .*{words}.*a\.py"):
            iroracle.verify(module(OTHER), extensions=both)


def test_an_extension_changes_no_other_dialect():
    text, extension = module('9, !"k", i32 1'), load(IMPORT + OR)
    assert iroracle.verify(text, extensions=[pickle.loads(pickle.dumps(extension))]).outcome == "ok"
    assert iroracle.verify(text).outcome == "error"
    assert iroracle.verify(text, extensions=[load(IMPORT + FUSSY)]).outcome == "error"


def test_a_path_is_refused_with_advice():
    with pytest.raises(TypeError, match="read_extension"):
        iroracle.link([], extensions=["vendor.py"])
    with pytest.raises(TypeError, match="iroracle_builds"):
        load(b"")


def test_outside_load_a_declaration_does_nothing():
    drop("no such rule")
    fixed("no such deviation")
    assert behavior(1, "Error", of=int)(max) is max
