"""Each law is broken by the defect of LLVM 22 that should break it, and by nothing sound."""

import pytest

import llvm
from iroracle.dialect import Dialect
from iroracle.flags.examples import NO_FLAGS, module
from iroracle_conformance.case import numbered
from iroracle_fuzz.areas.flags.breaches import check_laws
from iroracle_fuzz.areas.flags.known import explain_breach
from iroracle_toolchains.bench import Bench
from iroracle_toolchains.discovery import find_toolchain

SOUND = [
    module(f'7, !"k", i32 {n}', f'2, !"w", i32 {n}', f'5, !"l", !{{i32 {n}}}') for n in (1, 3, 2)
]


def broken(toolchain, texts):
    run = Bench(toolchain, Dialect()).run
    (breaches,) = check_laws([numbered(texts)], Dialect(), run, has_assembler=True)
    return {each.law: explain_breach(each.law, numbered(texts), Dialect()) for each in breaches}


@pytest.mark.parametrize(
    ("texts", "laws"),
    [
        (SOUND, {}),
        ([module('9, !"k", i32 1'), module('4, !"k", i32 1')], {}),
        ([module('1, !"k", !9', after="!9 = distinct !{}")], {}),
        ([module(), module('8, !"k", i32 1')], {"order": "min-ignores-flagless-module"}),
        (
            [module('2, !"k", i32 4'), module('2, !"k", i32 9'), module('7, !"k", i32 2')],
            {"order": "warning-forgets-values"},
        ),
        (
            [
                module('1, !"k", i32 1'),
                module('1, !"k", i32 2'),
                module('4, !"k", i32 3'),
                NO_FLAGS,
            ],
            {"order": "override-comes-too-late", "grouping": "override-comes-too-late"},
        ),
        (
            [module('6, !"k", !{}', '3, !"r", !{!"k", !{}}')],
            {"own-copy": "appended-list-meets-no-require"},
        ),
        (
            [module('8, !"k", i32 1000'), module('2, !"k", i8 -1')],
            {"valid-output": "min-takes-negative-warning"},
        ),
    ],
)
def test_on_real_llvm(texts, laws):
    assert broken(llvm.toolchain(22), texts) == laws


def test_a_linker_that_misreads_bitcode_matches_no_deviation(tmp_path):
    body = 'case "$2" in *.bc) exec "$REAL" -S "$2";; esac; exec "$REAL" "$@"'
    name = llvm.wrapped(tmp_path, link=body)
    (tmp_path / "bin/llvm-as").symlink_to(llvm.toolchain(22).command_line("llvm-as")[0])
    assert broken(find_toolchain(name), SOUND) == {"bitcode": None}
