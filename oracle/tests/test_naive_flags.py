"""The strict view against a second, naive statement of LangRef's module flags."""

import re

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import iroracle
import naive_flags
from iroracle.catalogue import RULES
from naive_flags import APPEND, APPEND_UNIQUE, ERROR, MAX, MIN, OVERRIDE, REQUIRE, WARNING
from rule_removal import without

# No negative number reaches Max, since LangRef does not say whether that is signed.
NUMBERS = [0, 1, 2]
LISTS = [(), ("a",), ("b", "a"), ("a", "a"), ("c", ("a",), "c")]
SUITED = {APPEND: LISTS, APPEND_UNIQUE: LISTS, ERROR: [1, 1, 1, "a"], OVERRIDE: [1, 1, 1, 2]}
ALONE = [[each] for each in (ERROR, WARNING, APPEND, APPEND_UNIQUE, MAX, MIN)]
MIXED = [[WARNING, MAX], [WARNING, MIN], [ERROR, OVERRIDE], [MIN, APPEND, OVERRIDE], [MAX, MIN]]
ODD = [(0, "j", 1), (9, "j", 1), (ERROR, 1, 1), (MAX, "j", "a"), (MIN, "j", -1), (APPEND, "j", 1)]
ODD += [(REQUIRE, "r", 1), (REQUIRE, "r", (1, 1)), (WARNING, "k", "a"), (ERROR, "k", 1)]
REQUIREMENTS = [(REQUIRE, own, ("k", value)) for own in "rk" for value in (0, 1, 2, ("a",))]


def flags_of(key, behaviors):
    flags = [(each, key, value) for each in behaviors for value in SUITED.get(each, NUMBERS)]
    return st.sampled_from([*flags, *flags, None])


@st.composite
def links(draw):
    """Each key mostly keeps to behaviours that can meet, so that many links succeed."""
    keys = ["k", "j"][: draw(st.integers(1, 2))]
    parts = [flags_of(key, draw(st.sampled_from(ALONE + MIXED))) for key in keys]
    parts.append(st.sampled_from([None] * 150 + REQUIREMENTS * 3 + ODD))
    modules = draw(st.lists(st.tuples(*parts), min_size=2, max_size=4))
    return [list(filter(None, each)) for each in modules]


def spelt(value):
    if isinstance(value, tuple):
        return f"!{{{', '.join(map(spelt, value))}}}"
    return f'!"{value}"' if isinstance(value, str) else f"i32 {value}"


def text_of(module):
    lines = [f"!{number} = {spelt(flag)}" for number, flag in enumerate(module)]
    listed = ", ".join(f"!{number}" for number in range(len(module)))
    return "\n".join([f"!llvm.module.flags = !{{{listed}}}", *lines]) if module else ""


def naive(modules, release=22):
    try:
        flags, warned = naive_flags.link(modules, has_min=release >= 15)
    except naive_flags.Refused:
        return "error"
    return set(map(spelt, flags)), warned


def strict(modules, release=22):
    result = iroracle.link(map(text_of, modules), llvm=release, strict=True)
    if result.outcome != "ok":
        return result.outcome
    warned = re.findall(r"flags '(\w+)'", " ".join(each.message for each in result.diagnostics))
    kept_warning = {key for key in warned if any(f'{{i32 2, !"{key}"' in f for f in result.flags)}
    return set(result.flags), kept_warning


@settings(max_examples=max(600, settings.default.max_examples))
@given(links(), st.sampled_from([22, 22, 22, 14]))
def test_the_strict_view_is_the_naive_reading(modules, release):
    assert strict(modules, release) == naive(modules, release)


@pytest.mark.parametrize("id", ["flags.merge.min-absent", "flags.merge.override-anywhere"])
def test_a_missing_rule_is_noticed(id):
    quickly = settings(max_examples=3000, derandomize=True, phases=["generate"], database=None)
    with without(RULES[id]):
        modules = find(links(), lambda each: strict(each) != naive(each), settings=quickly)
    assert strict(modules) == naive(modules)
