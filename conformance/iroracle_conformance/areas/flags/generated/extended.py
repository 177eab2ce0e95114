"""Generated cases for the behaviours and keys that extensions add.

Two integers that meet have one width and no sign, since plain values say nothing of either.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

from iroracle.dialect import Dialect
from iroracle.extending.model import Behavior, Key
from iroracle.extending.samples import behaviors_for, valid_values
from iroracle.flags.examples import module
from iroracle.flags.model import ERROR, NAMES, OVERRIDE
from iroracle_conformance.areas.flags.generated.merging import WITHOUT_KEY
from iroracle_conformance.areas.flags.vocabulary import BEHAVIORS, VALUES, require, suited
from iroracle_conformance.case import Case, generated
from iroracle_grammar.printer import inline
from iroracle_grammar.strings import quote

_RELATIONS = ("equal", "lower", "higher")
_AGAINST_FIVE = ("i32 5", "i32 3", "i32 7")
_WIDE = ("i64 1", f"i64 {2**32 + 2}")
_VALUES_IN_PAIRS = 7
_VALUES_IN_THREES = 4


def cases(dialect: Dialect) -> Iterator[Case]:
    added = list(dialect.added_behaviors.values())
    for behavior in added:
        yield from _against_others(behavior, added)
        yield from _of_behavior(behavior)
    for key in (key for each in dialect.extensions for key in each.keys):
        yield from _of_key(key, dialect)


def _having(behavior: int, value: str, key: str = "k") -> str:
    return module(f"{behavior}, !{quote(key)}, {value}")


def _three_values(behavior: Behavior) -> Sequence[str]:
    kind, samples, are_all = behavior.values
    return _AGAINST_FIVE if kind is int and not are_all else [*map(inline, samples * 3)][:3]


def _against_others(behavior: Behavior, added: Sequence[Behavior]) -> Iterator[Case]:
    """The report makes its merge table of these."""
    modules = {name: [module(*suited(name, v)) for v in _AGAINST_FIVE] for name in BEHAVIORS}
    for each in added:
        modules[each.name.lower()] = [_having(each.number, v) for v in _three_values(each)]
    own = behavior.name.lower()
    for first, second in (*((own, each) for each in modules), *((each, own) for each in BEHAVIORS)):
        for relation, text in zip(_RELATIONS, modules[second], strict=True):
            id = f"flags/pair/{first}+{second}/{relation}"
            yield generated(id, "link", [modules[first][0], text], behavior.rule)


def _of_behavior(behavior: Behavior) -> Iterator[Case]:
    name, number, rule = behavior.name.lower(), behavior.number, behavior.rule
    values = [inline(each) for each in behavior.values.samples]
    having = {str(at): _having(number, value) for at, value in enumerate(values)}
    members = {**having, **WITHOUT_KEY, "override": _having(OVERRIDE, values[-1])}
    members["required"] = module(f'{number}, !"k", {values[0]}', require("k", values[0]))
    if behavior.values.type is int and not behavior.values.are_all:
        members |= {"wide-0": _having(number, _WIDE[0]), "wide-1": _having(number, _WIDE[1])}

    def in_each_order(family: str, groups: Sequence[Sequence[str]]) -> Iterator[Case]:
        usable = (each for each in groups if members.keys() >= set(each))
        for order in dict.fromkeys(order for each in usable for order in permutations(each)):
            id = f"flags/extension/{name}/{family}/{'+'.join(order)}"
            yield generated(id, "link", map(members.__getitem__, order), rule)

    names = list(having)
    pairs = [*combinations(names[:_VALUES_IN_PAIRS], 2), *product("0", names)]
    yield from in_each_order("values", [*pairs, *zip(names, names, strict=True)])
    yield from in_each_order("values", [("wide-0", "wide-1")])
    yield from in_each_order("absence", ["0", *product("0", WITHOUT_KEY)])
    yield from in_each_order("require", [*product(["required"], names[:3])])
    threes = [*combinations(names[:_VALUES_IN_THREES], 3), "001"]
    others = [("0", "1", each) for each in ("absent", "no-list", "override")]
    yield from in_each_order("three", [*threes, *others])

    chain = [having[names[at % len(names)]] for at in (0, 0, 0, 1, 2, 4)]
    yield generated(f"flags/extension/{name}/six-modules", "link", chain, rule)
    several = [
        module(*(f'{number}, !"{key}", {values[at % len(values)]}' for key, at in each))
        for each in ((("a", 0), ("b", 1), ("c", 0)), (("c", 0), ("b", 2), ("a", 1)))
    ]
    yield generated(f"flags/extension/{name}/three-keys", "link", several, rule)
    checking = f"flags.verify.{name}-value"
    for kind, value in VALUES.items():
        id = f"flags/extension/{name}/type/{kind}"
        yield generated(id, "verify", [_having(number, value)], checking)
    wrong = _having(number, VALUES["string" if behavior.values.type is int else "integer"])
    yield generated(f"flags/extension/{name}/type/when-linked", "link", [wrong], checking)


def _of_key(key: Key, dialect: Dialect) -> Iterator[Case]:
    prefix, added = f"flags/extension/key/{key.rule.split('.', 2)[2]}", dialect.added_behaviors
    names = NAMES | {number: each.name for number, each in added.items()}
    kind, usual = key.values.type, (*key.behaviors, ERROR)[0]

    def case(id: str, *values: str, behavior: int = usual) -> Case:
        texts = [WITHOUT_KEY.get(each) or _having(behavior, each, key.name) for each in values]
        return generated(f"{prefix}/{id}", "link" if texts[1:] else "verify", texts, key.rule)

    values = [inline(each) for each in key.values.samples]
    yield from (case(f"value/{at}", value) for at, value in enumerate(values))
    for name in ("integer", "string", "float", "empty-node", "null"):
        if name != {int: "integer", str: "string", list: "empty-node"}[kind]:
            yield case(f"type/{name}", VALUES[name])
    for behavior in behaviors_for(key, dialect):
        name = names[behavior].lower()
        valid = list(map(inline, valid_values(key, behavior, dialect)))
        yield case(f"behavior/{name}", (*valid, *values)[0], behavior=behavior)
        for (one, first), (other, second) in product(enumerate(valid[:3]), repeat=2):
            yield case(f"link/{name}/{one}+{other}", first, second, behavior=behavior)
    for value in map(inline, valid_values(key, usual, dialect)[:1]):
        yield case("absence/first", "absent", value)
        yield case("absence/last", value, "absent")
    for at, value in enumerate(values[:_VALUES_IN_PAIRS]):
        text = _having(usual, value, key.name)
        yield generated(f"{prefix}/when-linked/{at}", "link", [text], key.rule)
