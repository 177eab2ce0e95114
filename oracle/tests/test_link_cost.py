"""Linking a module costs what that module holds. Steps are counted, since times are noisy."""

import sys

import pytest

from iroracle.api import read_modules
from iroracle.dialect import Dialect
from iroracle.flags.examples import module
from iroracle.flags.prediction import predict

INPUTS = {
    "append": lambda n: module(f'5, !"k", !{{!"{n}"}}'),
    "append-unique": lambda n: module(f'6, !"k", !{{!"{n}", !"a", !"a"}}'),
    "in-place": lambda n: module('5, !"k", !9', after=f'!9 = distinct !{{!"{n}"}}'),
    "cg-profile": lambda n: module(
        f'5, !"CG Profile", !{{!{{ptr @f{n}, null, i64 1}}}}', before=f"declare void @f{n}()"
    ),
    "min": lambda n: module(f'8, !"k{n}", i32 1') if n % 3 else "",
    "warning": lambda n: module(f'2, !"k{n}", i32 1'),
    "require": lambda n: module(f'1, !"k{n}", i32 1', f'3, !"r", !{{!"k{n}", i32 1}}'),
}


def steps(modules, dialect):
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        assert predict("link", modules, dialect).ending == "ok"
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize(
    "dialect", [Dialect(), Dialect(strict=True, proposals=frozenset({"target-id"}))]
)
@pytest.mark.parametrize("kind", INPUTS)
def test_ten_times_the_inputs_take_ten_times_the_steps(kind, dialect):
    modules = read_modules(map(INPUTS[kind], range(150)), dialect)
    predict("link", modules, dialect)
    assert steps(modules, dialect) <= 12 * steps(modules[:15], dialect)
