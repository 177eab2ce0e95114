"""Makes scenarios for module flags: mostly valid ones, and wild ones."""

from itertools import permutations, zip_longest
from operator import itemgetter

from iroracle_fuzz.area import Pick
from iroracle_fuzz.areas.flags import vocabulary as words
from iroracle_fuzz.areas.flags.scenario import Kind, Operands, Scenario, Sketch, Value
from iroracle_fuzz.areas.flags.vocabulary import Theme


def _one_in(count: int) -> tuple[bool, ...]:
    return (*[False] * (count - 1), True)


_HALF, _FOURTH, _EIGHTH, _RARELY = _one_in(2), _one_in(4), _one_in(8), _one_in(24)
_KIND_WEIGHTS: dict[Kind, int] = {"link": 180, "verify": 70, "laws": 1}
_KINDS = tuple(kind for kind, weight in _KIND_WEIGHTS.items() for _ in range(weight))
_MODULE_COUNTS = (1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 5)
_KEY_COUNTS = (1, 2, 2, 3, 3, 4, 5)
_LIST_LENGTHS = (0, 1, 1, 2, 2, 3)
_NO_FLAGS = (None, None, ())
_LISTS = (words.APPEND, words.APPEND_UNIQUE)
_CHANGES = (
    *["value", "odd value", "behavior", "require"] * 2,
    *["list", "shared value", "odd behavior", "key", "arity", "only require"],
)
_OTHER_ORDERS = [
    [itemgetter(*order) for order in list(permutations(range(count)))[1:]]
    for count in range(max(_MODULE_COUNTS) + 1)
]
_APART: dict[Value, str] = {key: key.upper() for key in words.KEYS}


def generate(pick: Pick) -> Scenario:
    kind = pick(_KINDS)
    count = 1 if kind == "verify" else pick(_MODULE_COUNTS)
    is_wild = pick(_FOURTH)
    themes = plain_themes(pick, wide=is_wild)
    has_targets = pick(_EIGHTH)
    if pick(_HALF if has_targets or kind == "verify" else _FOURTH):
        family = pick(words.FAMILIES)
        themes[-1:] = dict.fromkeys([pick(family) for _ in range(pick((1, 2, 3)))])
    modules = [
        Sketch(pick(_NO_FLAGS) if pick(_RARELY) else flags_for(pick, themes)) for _ in range(count)
    ]
    if is_wild:
        for _ in range(pick((1, 1, 2, 3))):
            position = pick(range(count))
            modules[position] = _disturbed(pick, modules[position])
    if has_targets:
        triples = pick(words.TRIPLES)
        layouts = words.DATA_LAYOUTS if pick(_FOURTH) else ("",)
        if is_wild and pick(_HALF):
            layouts = words.ODD_LAYOUTS
        modules = [Sketch(each.flags, pick(triples), pick(layouts), *each[3:]) for each in modules]
    return Scenario(kind, tuple(modules))


def plain_themes(pick: Pick, *, wide: bool = False) -> list[Theme]:
    """Keys that mean nothing to LLVM. An empty `values` stands for lists."""
    themes = []
    for key in words.KEYS[: pick(_KEY_COUNTS)]:
        mix = pick(words.MIXES)
        values: tuple[Value, ...]
        if mix[0] in _LISTS:
            values = ()
        elif mix[0] in (words.MAX, words.MIN) or mix[-1] in (words.MAX, words.MIN):
            values = words.INTEGERS if wide else words.NATURALS
        else:
            pool = words.ANY if wide else words.PLAIN
            usual = pick(pool)
            # Error and Override fail on any difference, which would hide the other keys.
            values = (*[usual] * (1 if mix == (words.WARNING,) else 9), pick(pool))
        themes.append(Theme(key, mix, values))
    return themes


def flags_for(pick: Pick, themes: list[Theme]) -> tuple[Operands, ...]:
    flags: list[Operands] = []
    for key, behaviors, values in themes:
        if pick(_EIGHTH):
            continue
        value = pick(values) if values else _list(pick, words.ENTRIES)
        flags.append((pick(behaviors), key, value))
        if pick(_RARELY):
            own_key = pick(themes).key if pick(_FOURTH) else pick(words.REQUIRE_KEYS)
            flags.append((words.REQUIRE, own_key, (key, value)))
    return tuple(reversed(flags) if pick(_FOURTH) else flags)


def _list(pick: Pick, entries: tuple[Value, ...]) -> Operands:
    return tuple([pick(entries) for _ in range(pick(_LIST_LENGTHS))])


def _disturbed(pick: Pick, sketch: Sketch) -> Sketch:
    """One change that pays no heed to validity."""
    flags = list(sketch.flags or ())
    if not flags or pick(_RARELY):
        return sketch._replace(has_debug_info=pick(_HALF), has_linker_options=pick(_HALF))
    position = pick(range(len(flags)))
    behavior, key, value = (*flags[position], "null", "null", "null")[:3]
    other = pick(flags)
    other_key, other_value = (*other, "null", "null", "null")[1:3]
    change = pick(_CHANGES)
    if change == "value":
        flags[position] = (behavior, key, pick(words.ANY))
    elif change == "odd value":
        flags[position] = (behavior, key, pick(words.ODD))
    elif change == "list":
        flags[position] = (behavior, key, _list(pick, words.ENTRIES + words.ODD))
    elif change == "shared value":
        shared = pick(words.ODD)
        flags[flags.index(other)] = (*other[:2], shared)
        flags[position] = (behavior, key, shared)
    elif change == "behavior":
        flags[position] = (pick(words.BEHAVIORS), key, value)
    elif change == "odd behavior":
        flags[position] = (pick(words.ODD_BEHAVIORS), key, value)
    elif change == "key":
        flags[position] = (
            behavior,
            pick((other_key, pick(words.KEYS), pick(words.ODD_KEYS))),
            value,
        )
    elif change == "arity":
        flags[position] = (behavior, key, value, value)[: pick((0, 1, 2, 4, 4))]
    elif change == "require":
        pair = (pick((key, key, key, pick(words.ODD_KEYS))), pick((value, pick(words.SMALL))))
        flags.insert(position, (words.REQUIRE, pick((other_key, '!"r"')), pair))
    else:
        flags[position] = (words.REQUIRE, pick((key, '!"r"')), (other_key, other_value))
    return sketch._replace(flags=tuple(flags))


def relatives(pick: Pick, scenario: Scenario) -> list[Scenario]:
    """The same modules in up to five other orders."""
    orders = _OTHER_ORDERS[len(scenario.modules)]
    start = pick(range(len(orders) - 4)) if len(orders) > 5 else 0
    return [
        Scenario("link", order(scenario.modules), order(scenario.names))
        for order in orders[start : start + 5]
    ]


def splice(pick: Pick, one: Scenario, other: Scenario) -> Scenario:
    """Both scenarios side by side in the same modules."""
    modules = []
    for ours, theirs in zip_longest(one.modules, other.modules):
        if ours and theirs:
            taken = {flag[1:2] for flag in ours.flags or ()}
            added = tuple(renamed(flag, _APART) for flag in theirs.flags or ())
            flags = (ours.flags or ()) + tuple(flag for flag in added if flag[1:2] not in taken)
            rest = (mine or yours for mine, yours in zip(ours[1:], theirs[1:], strict=True))
            ours = Sketch._make((flags or ours.flags, *rest))
        modules.append(ours or theirs)
    return Scenario(pick(("link", "verify")) if len(modules) == 1 else "link", tuple(modules))


def renamed(flag: Operands, names: dict[Value, str]) -> Operands:
    """With other names for its key, and for the key that it requires."""
    if len(flag) != 3:
        return flag
    behavior, key, value = flag
    if behavior == words.REQUIRE and isinstance(value, tuple) and value:
        value = (names.get(value[0], value[0]), *value[1:])
    return behavior, names.get(key, key), value
