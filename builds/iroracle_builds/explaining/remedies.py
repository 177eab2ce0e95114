"""What to do about a finding: which files to rebuild, and with which option."""

from collections.abc import Iterable, Sequence

from iroracle_builds.explaining.keys import about
from iroracle_builds.explaining.survey import Group, names
from iroracle_grammar.printer import inline

_MOST_NAMED = 8


def listed(files: Iterable[str]) -> str:
    *others, last = found = sorted(set(files))
    if len(found) > _MOST_NAMED:
        others, last = found[: _MOST_NAMED - 1], f"{len(found) - _MOST_NAMED + 1} more"
    return f"{', '.join(others)} and {last}" if others else last


def weight(group: Group) -> tuple[int, int, tuple[str, ...]]:
    """The heaviest group is taken to be right: the largest, then that with the most objects."""
    objects = sum(not each.origin.is_member for each in group.inputs)
    return len(group.inputs), objects, (min(each.name for each in group.inputs),)


def to_agree(key: str, groups: Sequence[Group]) -> str:
    *odd, usual = sorted(groups, key=weight)
    fix = to_match(key, odd, usual)
    if len(odd) == 1 and weight(odd[0])[:2] == weight(usual)[:2]:
        return f"{fix} Or r{to_match(key, [usual], odd[0])[1:]}"
    return fix


def to_match(key: str, odd: Sequence[Group], model: Group) -> str:
    files, example, known = listed(names(odd)), min(each.name for each in model.inputs), about(key)
    is_rust = all("rust" in each.origin.producer for group in odd for each in group.inputs)
    option = known.rustc if is_rust and known.rustc else known.clang
    flag = model.flag
    if flag and all(group.flag and group.flag.value == flag.value for group in odd):
        return f"Rebuild {files} with the compiler that built {example}."
    if flag and option == known.clang and (exact := known.option_for(flag.value)):
        return f"Rebuild {files} with {exact}."
    if option:
        return f"Rebuild {files} with {option} set as it is for {example}."
    wanted = f"is {inline(flag.value)[:40]}" if flag else "is absent"
    return f"Rebuild {files} with the compiler and options of {example}, so that {key} {wanted}."
