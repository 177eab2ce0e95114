"""LangRef's "Module Flags Metadata" a second time, over all the modules of a link at once.

It shares no code with the oracle, so a fault in the oracle's drivers cannot be in both.
A module is a list of (behaviour, key, value). A value is an int, a str, or a tuple of values.

Where LangRef leaves room, this reads it as docs/oracle.md says that `--strict` does.
"""

ERROR, WARNING, REQUIRE, OVERRIDE, APPEND, APPEND_UNIQUE, MAX, MIN = range(1, 9)


class Refused(Exception):
    """The modules cannot be linked."""


def link(modules, *, has_min=True):
    """The linked flags, and the keys that give a warning. Raises Refused."""
    for module in modules:
        check_module(module, has_min)
    flags = [flag for module in modules for flag in module]
    keys = dict.fromkeys(key for behavior, key, _ in flags if behavior != REQUIRE)
    merged, warned = {}, set()
    for key in keys:
        given = [(b, value) for b, k, value in flags if k == key and b != REQUIRE]
        merged[key] = merge(given, is_everywhere=len(given) == len(modules))
        if merged[key][0] != OVERRIDE and warns(given):
            warned.add(key)

    requirements = [flag for flag in flags if flag[0] == REQUIRE]
    for _, _, (key, value) in requirements:
        if key not in merged or merged[key][1] != value:
            raise Refused(f"{key} does not have the required value")
    return {(b, key, value) for key, (b, value) in merged.items()} | set(requirements), warned


def check_module(module, has_min):
    keys = [key for behavior, key, _ in module if behavior != REQUIRE]
    if len(set(keys)) < len(keys):
        raise Refused("only a Require may repeat a key")
    for behavior, key, value in module:
        if not ERROR <= behavior <= (MIN if has_min else MAX):
            raise Refused("unknown behaviour")
        if not isinstance(key, str):
            raise Refused("a key is a string")
        if not suits(behavior, value):
            raise Refused("the value does not suit the behaviour")


def suits(behavior, value):
    if behavior == REQUIRE:
        return isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], str)
    if behavior in (APPEND, APPEND_UNIQUE):
        return isinstance(value, tuple)
    if behavior == MAX:
        return isinstance(value, int)
    if behavior == MIN:
        return isinstance(value, int) and value >= 0
    return True


def merge(given, is_everywhere):
    """The behaviour and value of one key, from those that the modules give it, in order."""
    behaviors = {behavior for behavior, _ in given}
    values = [value for _, value in given]
    if OVERRIDE in behaviors:
        return OVERRIDE, the_only(value for behavior, value in given if behavior == OVERRIDE)
    if behaviors in ({WARNING, MAX}, {WARNING, MIN}):
        behaviors.remove(WARNING)
    behavior = the_only(behaviors)
    if not all(suits(behavior, value) for value in values):
        raise Refused("a Warning holds something that Max or Min cannot take")

    if behavior == ERROR:
        return ERROR, the_only(values)
    if behavior == WARNING:
        return WARNING, values[0]
    if behavior == MAX:
        return MAX, max(values)
    if behavior == MIN:
        return MIN, min(values) if is_everywhere else 0
    entries = list(values[0])
    for entry in (entry for value in values[1:] for entry in value):
        if behavior == APPEND or entry not in entries:
            entries.append(entry)
    return behavior, tuple(entries)


def warns(given):
    """Only a key that is Warning throughout is judged. Beside Max or Min the order decides."""
    return {behavior for behavior, _ in given} == {WARNING} and len(set(given)) > 1


def the_only(items):
    first, *others = set(items)
    if others:
        raise Refused("the modules disagree")
    return first
