"""What the suite and the fuzzer try an extension's flags with."""

from collections.abc import Iterator

from iroracle.dialect import Dialect
from iroracle.extending.model import Key, Values
from iroracle.flags.model import APPEND, ERROR, MAX, OVERRIDE, WARNING, Flag, FlagModule
from iroracle.flags.prediction import predict
from iroracle_grammar.values import Int, Metadata, node

_SUITING = {int: (MAX,), str: (), list: (APPEND,)}


def behaviors_for(key: Key, dialect: Dialect) -> list[int]:
    """Its own, and then others that take its type, whether or not it may have them."""
    kind = key.values.type
    added = (number for number, b in dialect.added_behaviors.items() if b.values.type is kind)
    return list(dict.fromkeys((*key.behaviors, ERROR, WARNING, OVERRIDE, *_SUITING[kind], *added)))


def values_under(key: Key, behavior: int, dialect: Dialect) -> Values:
    """A behaviour that lists its examples merges no others, unless the key lists them."""
    added = dialect.added_behaviors.get(behavior)
    is_closed = added and added.values.are_all and not key.values.are_all
    return added.values if added and is_closed else key.values


def valid_values(key: Key, behavior: int, dialect: Dialect) -> list[Metadata]:
    def is_valid(value: Metadata) -> bool:
        flag = Flag.read(node((Int(32, behavior), key.name, value)), dialect)
        return predict("verify", [FlagModule("", (flag,))], dialect).outcome == "ok"

    return list(filter(is_valid, values_under(key, behavior, dialect).samples))


def valid_flags_like(flag: Flag, dialect: Dialect) -> Iterator[Flag]:
    """With its key and, if the key allows that, its behaviour."""
    own = flag.behavior or ERROR
    keys = [key for each in dialect.extensions for key in each.keys if key.name == flag.key]
    for key in keys:
        for behavior in dict.fromkeys((own, *key.behaviors)):
            values = valid_values(key, behavior, dialect)
            yield from (flag.restated(behavior, key.name, value) for value in values)
    if not keys and (added := dialect.added_behaviors.get(own)):
        yield from (flag.restated(own, flag.key or "", value) for value in added.values.samples)
