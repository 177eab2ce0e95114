"""The types of symbols in a form that compares across modules, and how two differ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from iroracle.types.elementtypes import declared_pointee
from iroracle.types.survey import Survey
from iroracle_grammar.module import Module
from iroracle_grammar.operations import Word
from iroracle_grammar.results import Bodies
from iroracle_grammar.symbols import Global
from iroracle_grammar.types import Type, opaque_pointer, pointer_to

LOCAL_LINKAGES = ("private", "internal")
_MOST_SPELT = 200


def structure(type_: Type, bodies: Bodies) -> str:
    """The type with its structs spelt out, since linking renames them. A long one is cut short."""
    budget = _MOST_SPELT

    def spelt(each: Type) -> Type:
        nonlocal budget
        budget -= 1
        if budget < 0 or (each.kind == "named" and not bodies(each.typed)):
            return Type("word", "...", "...") if budget < 0 else Type("word", "opaque", "opaque")
        if each.kind == "pointer":
            return opaque_pointer(each.size)
        each = (each.kind == "named" and bodies(each.typed)) or each
        return each.with_members([spelt(member) for member in each.members])

    return spelt(type_).opaque


def external_types(survey: Survey) -> dict[str, str]:
    """Of each symbol that has a target type and that other modules can see."""
    found = {}
    for name, each in survey.module.globals.items():
        if survey.mentions_target_type(each.header):
            spelt = structure(each.operation.value_type, survey.types.body)
            if "target(" in spelt and not each.is_local:
                found[name] = spelt
    return found


def difference(first: Global, second: Global) -> str | None:
    """The first pointee or target type on which two declarations of a symbol differ."""
    modules = first.module, second.module
    one, other = dict(_slots(first)), dict(_slots(second))
    for slot in one:
        if slot in other and not _agree(one[slot], other[slot], *modules):
            here, there = one[slot].typed[:200], other[slot].typed[:200]
            if here == there:
                pairs = zip((one[slot], other[slot]), modules, strict=True)
                here, there = (f"{here} ({_detail(*pair)})" for pair in pairs)
            files = [each.name for each in modules]
            return f"{slot} is {here} in {files[0]}, and {there} in {files[1]}"
    return None


def _slots(declared: Global) -> Iterator[tuple[str, Type]]:
    """With each declared pointee made part of its pointer."""
    module, head = declared.module, declared.operation

    def typed(type_: Type, words: Sequence[Word]) -> Type:
        with module.index.errors_in(declared.start):
            pointee = declared_pointee(words) if type_.kind == "pointer" else None
        return pointer_to(module.types.unaliased(pointee), type_.size) if pointee else type_

    if head.opcode not in ("define", "declare"):
        yield "its type", head.value_type
        return
    yield "the result", typed(head.type, head.result_words)
    for position, each in enumerate(head.arguments, 1):
        yield f"parameter {position}", typed(each.type, each.words)


def _agree(first: Type, second: Type, here: Module, there: Module) -> bool:
    """`ptr` agrees with any pointer, and an opaque struct with any struct. A difference that is
    about neither a pointee nor a target type is not ours to report."""
    pending, seen = [(first, second, False)], set()
    while pending:
        one, other, matters = pending.pop()
        if (key := (one.typed, other.typed, matters)) in seen:
            continue
        seen.add(key)
        if one.kind == other.kind == "named" and not (
            here.types.body(one.typed) and there.types.body(other.typed)
        ):
            if matters and one.typed.rstrip('.0123456789"') != other.typed.rstrip('.0123456789"'):
                return False
            continue
        one, other = (here.types.body(one.typed) or one, there.types.body(other.typed) or other)
        matters = matters or "target" in (one.kind, other.kind)
        is_pointer = one.kind == other.kind == "pointer"
        if is_pointer and one.size == other.size and not (one.members and other.members):
            continue
        if one.outline == other.outline:
            pairs = zip(one.members, other.members, strict=True)
            pending += [(a, b, matters or is_pointer) for a, b in pairs]
        elif matters or (is_pointer and one.members and other.members):
            return False
    return True


def _detail(type_: Type, module: Module) -> str:
    name = next((each for each in type_.walk() if each.kind == "named"), type_)
    return f"{name.typed} = {structure(name, module.types.body)[:200]}"
