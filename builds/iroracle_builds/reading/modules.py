"""Reading for a caller that stops at the first bad input."""

from collections.abc import Callable, Collection, Iterator, Sequence

from iroracle import InputError
from iroracle_builds.reading.found import Found
from iroracle_builds.reading.origin import Skipped
from iroracle_builds.reading.reader import Reader


def read_modules(
    words: Sequence[str],
    note: Callable[[str], None],
    *,
    whole_for: int | None,
    names: Collection[str] = (),
) -> Iterator[Found]:
    """Raises InputError for a damaged input, or if there is no module. See Reader."""
    skipped: list[Skipped] = []
    is_empty = True
    for each in Reader(words, whole_for=whole_for, names=names):
        if isinstance(each, Found):
            is_empty = False
            if each.remark:
                note(f"{each.origin.name}: {each.remark}")
            yield each
        elif each.is_fault:
            raise InputError(each.input, None, each.reason)
        else:
            skipped.append(each)
    last = skipped.pop() if is_empty and skipped else Skipped(words[0], "it names no file")
    for each in skipped:
        note(f"skipped {each.input}: {each.reason}")
    if is_empty:
        raise InputError(last.input, None, f"not LLVM IR: {last.reason}")
