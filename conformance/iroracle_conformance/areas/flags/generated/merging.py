"""Generated cases for the merge rules."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, permutations, product

from iroracle.flags.examples import NO_FLAGS, OTHER, module
from iroracle_conformance.areas.flags.vocabulary import (
    BEHAVIORS,
    LISTS,
    flag,
    merge_rules,
    require,
    suited,
)
from iroracle_conformance.case import Case, generated

_AGAINST_FIVE = {
    "equal": "i32 5",
    "lower": "i32 3",
    "higher": "i32 7",
    "width": "i64 5",
    "type": '!"5"',
}
WITHOUT_KEY = {"absent": module(OTHER), "empty-list": module(), "no-list": NO_FLAGS}
_DEFINITIONS = """@v = weak global i32 0
%pair = type { i32, i32 }
!7 = distinct !{!"a"}
!8 = !{!9}
!9 = !{!8, !"a"}"""
# Two values that are equal although spelt differently, or that nearly are.
_NEAR_MISSES = {
    "wrapped": ("i8 255", "i8 -1"),
    "boolean": ("i1 1", "i1 true"),
    "sign": ("i32 1", "i32 -1"),
    "zero": ("i32 0", "i32 zeroinitializer"),
    "high-bit": ("i64 1", "i64 4294967297"),
    "escape": ('!"a"', '!"\\61"'),
    "case": ('!"abi"', '!"ABI"'),
    "prefix": ('!"lp64"', '!"lp64d"'),
    "space": ('!"a"', '!"a "'),
    "empty-string": ('!""', '!"a"'),
    "after-nul": ('!"a\\00b"', '!"a\\00c"'),
    "float": ("double 0.5", "double 0x3FE0000000000000"),
    "float-zero": ("float 0.0", "float -0.0"),
    "array": ("[2 x i32] [i32 10, i32 15]", "[2 x i32] [i32 10, i32 14]"),
    "bytes": ('[2 x i8] c"ab"', "[2 x i8] [i8 97, i8 98]"),
    "same-node": ('!{!"a", !{i32 1}}', '!{!"a", !{i32 1}}'),
    "deep-node": ('!{!"a", !{i32 1}}', '!{!"a", !{i32 2}}'),
    "node-order": ('!{!"a", !"b"}', '!{!"b", !"a"}'),
    "longer-node": ('!{!"a"}', '!{!"a", !"a"}'),
    "both-null": ("null", "null"),
    "one-null": ("null", "i32 0"),
    "distinct": ("!7", "!7"),
    "cycle": ("!8", "!8"),
    "global": ("i32* @v", "i32* @v"),
}
_NUMBERS = ("i32 0", "i32 1", "i32 9", "i32 10", "i8 127", "i16 256", "i64 9", "i64 4294967296")
_NEGATIVE = ("i8 -1", "i32 -1", "i32 -2")
_LISTS = ("", "a", "b", "aa", "ab", "ba", "bc", "aba", "cbca")
# Keys that compilers emit, in case a fork treats one of them specially.
_REAL_KEYS = {
    "error": ("wchar_size", "Code Model", "EnableSplitLTOUnit", "target-abi", "min_enum_size"),
    "warning": ("Debug Info Version", "CodeView", "SDK Version", "cfguard"),
    "override": ("cf-protection-branch", "Cross-DSO CFI", "kcfi"),
    "max": ("Dwarf Version", "PIE Level", "uwtable", "frame-pointer", "openmp"),
    "min": ("PIC Level", "branch-target-enforcement", "cf-protection-return", "SmallDataLimit"),
}


def cases() -> Iterator[Case]:
    for family in (_pairs, _absences, _threes, _late_arrivals, _equality, _extremes, _lists):
        yield from family()
    for family in (_requirements, _orders, _real_keys):
        yield from family()


def _link(name: str, modules: list[str], *rules: str) -> Case:
    return generated(f"flags/{name}", "link", modules, *rules)


def _pairs() -> Iterator[Case]:
    for first, second, (relation, value) in product(BEHAVIORS, BEHAVIORS, _AGAINST_FIVE.items()):
        modules = [module(*suited(first, "i32 5")), module(*suited(second, value))]
        yield _link(f"pair/{first}+{second}/{relation}", modules, *merge_rules(first, second))


def _absences() -> Iterator[Case]:
    for behavior, value in product(BEHAVIORS, ("i32 5", "i64 5")):
        having, width = module(*suited(behavior, value)), value.split()[0]
        rule = "flags.merge.min-absent" if behavior == "min" else "flags.merge.union"
        yield _link(f"alone/{behavior}/{width}", [having], "flags.merge.union")
        for name, lacking in WITHOUT_KEY.items():
            yield _link(f"absence/{behavior}+{name}/{width}", [having, lacking], rule)
            yield _link(f"absence/{name}+{behavior}/{width}", [lacking, having], rule)
    for (first, one), (second, other) in product(WITHOUT_KEY.items(), repeat=2):
        yield _link(f"absence/{first}+{second}", [one, other], "flags.merge.union")


def _threes() -> Iterator[Case]:
    def member(kind: str, number: int) -> tuple[str, str]:
        if kind in WITHOUT_KEY:
            return kind, WITHOUT_KEY[kind]
        if kind == "require":
            return f"require{number}", module(require("k", f"i32 {number}"))
        return f"{kind}{number}", module(*suited(kind, f"i32 {number}"))

    for kinds in combinations_with_replacement([*BEHAVIORS, "absent", "no-list"], 3):
        # A requirement asks for the first flag's value, so that some orders can meet it.
        numbers = [2 if kind == "require" else n for kind, n in zip(kinds, (2, 4, 6), strict=True)]
        for order in dict.fromkeys(permutations(map(member, kinds, numbers))):
            name = "+".join(name for name, _ in order)
            yield _link(f"three/{name}", [text for _, text in order], *merge_rules(*kinds))


def _late_arrivals() -> Iterator[Case]:
    """All modules agree but one, which may stand anywhere in a longer link."""
    for behavior, count in product(BEHAVIORS, (3, 4, 6)):
        odd_ones = {
            "lower": module(*suited(behavior, "i32 3")),
            "higher": module(*suited(behavior, "i32 7")),
            "absent": WITHOUT_KEY["absent"],
        }
        for (name, odd), position in product(odd_ones.items(), sorted({0, count // 2, count - 1})):
            modules = [module(*suited(behavior, "i32 5"))] * count
            modules[position] = odd
            id = f"odd-one-out/{behavior}/{name}-at-{position}-of-{count}"
            yield _link(id, modules, *merge_rules(behavior, behavior))


def _equality() -> Iterator[Case]:
    for behavior in ("error", "warning", "override", "append-unique"):
        for name, values in _NEAR_MISSES.items():
            needs_more = values[0][1:].isdigit() or "@" in values[0]
            after = _DEFINITIONS if needs_more else ""
            modules = [module(*suited(behavior, value), after=after) for value in values]
            yield _link(f"equality/{behavior}/{name}", modules, *merge_rules(behavior, behavior))
    for name, keys in {"case": "kK", "prefix": ("k", "kk"), "empty": ("", "")}.items():
        modules = [module(flag("error", f"i32 {n}", key)) for n, key in enumerate(keys)]
        yield _link(f"equality/key/{name}", modules, "flags.merge.union")


def _extremes() -> Iterator[Case]:
    for behavior, numbers in (("max", _NUMBERS + _NEGATIVE), ("min", _NUMBERS)):
        for values in permutations(numbers, 2):
            name = "+".join(value.replace(" ", "=") for value in values)
            modules = [module(flag(behavior, value)) for value in values]
            yield _link(f"extreme/{behavior}/{name}", modules, f"flags.merge.{behavior}")


def _lists() -> Iterator[Case]:
    def holding(behavior: str, letters: str) -> str:
        return module(flag(behavior, "!{" + ", ".join(f'!"{each}"' for each in letters) + "}"))

    for behavior in LISTS:
        for lists in (*product(_LISTS, repeat=2), *product(("a", "ab", "cb"), repeat=3)):
            name = "+".join(letters or "empty" for letters in lists)
            modules = [holding(behavior, letters) for letters in lists]
            yield _link(f"list/{behavior}/{name}", modules, f"flags.merge.{behavior}")


def _requirements() -> Iterator[Case]:
    """A valid module requires its own value, and another module may change that value."""
    scalars = [name for name in BEHAVIORS if name not in ("require", *LISTS)]
    for ours, theirs, (relation, value) in product(scalars, scalars, _AGAINST_FIVE.items()):
        if theirs not in (ours, "override", "warning") or relation == "type":
            continue
        requiring = module(flag(ours, "i32 5"), require("k", "i32 5"))
        other, name = module(flag(theirs, value)), f"require/{ours}+{theirs}/{relation}"
        yield _link(f"{name}/first", [requiring, other], "flags.merge.require")
        yield _link(f"{name}/last", [other, requiring], "flags.merge.require")
    both = [flag("max", "i32 1", key) for key in "ab"] + [require(key, "i32 1") for key in "ab"]
    for key in "ab":
        modules = [module(*both), module(flag("max", "i32 2", key))]
        yield _link(f"require/one-of-two/{key}", modules, "flags.merge.require")


def _orders() -> Iterator[Case]:
    for behavior, keys in product(BEHAVIORS, ("zma", "amz", "mbz", "yb")):
        modules = [
            module(*dict.fromkeys(f for key in each for f in suited(behavior, value, key)))
            for each, value in (("zma", "i32 5"), (keys, "i32 7"))
        ]
        yield _link(f"order/{behavior}/zma+{keys}", modules, *merge_rules(behavior, behavior))
    mergeable = [name for name in BEHAVIORS if name not in ("error", "require", "override")]
    many = [
        module(*(suited(mergeable[n % 4], f"i32 {n + shift}", f"k{n}")[0] for n in numbers))
        for numbers, shift in ((range(40), 0), (range(59, 19, -1), 1))
    ]
    yield _link("order/sixty-keys", many, "flags.merge.union")


def _real_keys() -> Iterator[Case]:
    for behavior, keys in _REAL_KEYS.items():
        for key, numbers in product(keys, ((1, 2), (2, 1), (2, 2))):
            modules = [module(flag(behavior, f"i32 {number}", key)) for number in numbers]
            name = f"real-key/{key.replace(' ', '-')}/{numbers[0]}+{numbers[1]}"
            yield _link(name, modules, *merge_rules(behavior, behavior))
