"""What a module's attributes, types and LTO summary say of how it was built."""

from collections.abc import Iterator
from itertools import islice

from iroracle_builds.reading.bitcode.blocks import Block
from iroracle_builds.reading.origin import Summary

ELEMENTTYPE = 77
_ATTRIBUTE_LENGTHS = {0: 2, 1: 3, 5: 2, 6: 3}
_STRING_FORMS = {3: 1, 4: 2}
_POINTER_CODES = {8: "typed", 25: "opaque"}
_SUMMARY_VERSION, _SUMMARY_FLAGS = 10, 20
_TYPE_TESTS = range(11, 16)
_SPLIT, _UNIFIED = 0x8, 0x200


def attribute_kinds(groups: Block | None) -> Iterator[tuple[int, int]]:
    """The position of an argument, from 0, and the number of an attribute that it has."""
    for _, start in groups.scan() if groups else ():
        assert groups
        fields, at = groups.record(start).operands, 2
        while at + 1 < len(fields):
            for _ in range(_STRING_FORMS.get(form := fields[at], 0)):
                at = [*fields, 0].index(0, min(at + 1, len(fields)))
            if form not in _STRING_FORMS:
                yield fields[1] - 1, fields[at + 1]
            # A range has a length of its own. Only later attributes follow it.
            at += 1 if form in _STRING_FORMS else _ATTRIBUTE_LENGTHS.get(form, len(fields))


def pointers(types: Block | None) -> str | None:
    """`typed` or `opaque`, if there is any pointer type."""
    codes = (code for code, _ in types.scan()) if types else iter(())
    return next((_POINTER_CODES[code] for code in codes if code in _POINTER_CODES), None)


def summary_of(block: Block, is_thin: bool, mentions_type_tests: bool) -> Summary:
    records = block.scan()
    head = {code: block.record(at).operands for code, at in islice(records, 2)}
    (version,), (flags,) = head.get(_SUMMARY_VERSION, [0]), head.get(_SUMMARY_FLAGS, [0])
    has_type_tests = mentions_type_tests and any(code in _TYPE_TESTS for code, _ in records)
    return Summary(version, is_thin, bool(flags & _SPLIT), bool(flags & _UNIFIED), has_type_tests)
