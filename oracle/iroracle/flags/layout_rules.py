"""The form of a data layout's specifications. The parser stops at the first fault."""

import re
from collections.abc import Sequence

from iroracle.dialect import since
from iroracle.flags.layouts import (
    POINTER_PROPERTIES_SINCE,
    REWRITTEN_IN,
    Written,
    all_numbers,
    all_specifications,
    each_specification,
)
from iroracle.rule import Complaint, rule
from iroracle.sources import langref, pull_request
from iroracle_grammar.data_layout import number_in

DATA_LAYOUT = langref("data-layout")
_FORMS = {
    "p": "p[<n>]:<size>:<abi>[:<pref>[:<idx>]]",
    **{each: f"{each}<size>:<abi>[:<pref>]" for each in "ifv"},
    "a": "a:<abi>[:<pref>]",
    "ni": "ni:<address space>[:<address space>]...",
    "m": "m:<mangling>",
    "S": "S<size>",
    "F": "F<type><abi>",
    **{each: f"{each}<address space>" for each in "PAG"},
}
_FIELDS = {"p": range(2, 5), **dict.fromkeys("ifva", range(1, 3))}


def worded(release: int, old: str, new: str) -> Complaint:
    """`...` stands for the words that end many of the old parser's messages."""
    is_old = release < REWRITTEN_IN
    return Complaint(old.replace("...", " in datalayout string") if is_old else new)


@rule(
    "flags.layout.separators",
    on=each_specification,
    source=DATA_LAYOUT,
    error="separator in datalayout|empty specification",
)
def nothing_is_empty(written: Written) -> Complaint | None:
    """A dash stands between two specifications, and a colon between two components. Before LLVM 20
    the colons after the last component that a specifier uses are not looked at."""
    parts = [written.specifier + written.head, *written.fields]
    if written.release >= REWRITTEN_IN:
        return Complaint("empty specification is not allowed") if parts == [""] else None
    unused = len(parts) if written.specifier in ("n", "ni") else 1
    used = parts[: _FIELDS[written.specifier].stop if written.specifier in _FIELDS else unused]
    if written.precedes_last_dash or (len(used) + 1 >= len(parts) > 1 and not parts[-1]):
        return Complaint("Trailing separator in datalayout string")
    return None if all(used) else Complaint("Expected token before separator in datalayout string")


@rule(
    "flags.layout.specifier", on=each_specification, source=DATA_LAYOUT, error="unknown specifier"
)
def specifier_is_known(written: Written) -> Complaint | None:
    """A specification starts with a letter that the release knows. `G` is new in LLVM 12, and
    `ve` in 23."""
    specifier = written.specifier
    if specifier in (*_FORMS, *"eEns", "ve") and (specifier != "G" or written.release >= 12):
        return None
    return worded(
        written.release, "Unknown specifier...", f"unknown specifier '{specifier or ':'}'"
    )


@rule(
    "flags.layout.form",
    on=each_specification,
    source=DATA_LAYOUT,
    error="malformed specification|Missing (size|alignment) specification"
    "|(Expected|characters after) mangling specifier",
)
def has_its_components(written: Written) -> Complaint | None:
    """A specification has the components that its specifier needs. From LLVM 20 it has no more."""
    specifier, head, fields, _, release = written
    if release < REWRITTEN_IN:
        if specifier == "m" and (head or not fields):
            fault = "Unexpected trailing characters after" if head else "Expected"
            return Complaint(f"{fault} mangling specifier in datalayout string")
        if specifier not in _FIELDS or len(fields) >= _FIELDS[specifier].start:
            return None
        if head and (number_in(head) is None or (specifier == "a" and number_in(head))):
            return None  # The old parser comes to that number first.
        missing = "size" if specifier == "p" and not fields else "alignment"
        whose = " for pointer" if specifier == "p" else ""
        return Complaint(f"Missing {missing} specification{whose} in datalayout string")
    if specifier in ("e", "E") and (head or fields):
        return Complaint("malformed specification, must be just 'e' or 'E'")
    if specifier in _FIELDS:
        fits = len(fields) in _FIELDS[specifier]
    elif specifier in ("m", "ni"):
        fits = not head and bool(":".join(fields) if specifier == "m" else fields)
    else:
        fits = specifier not in _FORMS or bool(head or fields)
    if fits:
        return None
    return Complaint(f'malformed specification, must be of the form "{_FORMS[specifier]}"')


@rule(
    "flags.layout.mangling",
    on=each_specification("m"),
    source=DATA_LAYOUT,
    error="unknown mangling",
)
def mangling_is_known(written: Written) -> Complaint | None:
    """The mangling is one of `e`, `m`, `o`, `x`, `w` and `a`, or `l` from LLVM 14."""
    mangling = ":".join(written.fields)
    if mangling in (*"emoxwa",) or (mangling == "l" and written.release >= 14):
        return None
    old = "Unknown mangling specifier..." if len(mangling) > 1 else "Unknown mangling..."
    return worded(written.release, old, "unknown mangling mode")


@rule(
    "flags.layout.function-pointer",
    on=each_specification("F"),
    source=DATA_LAYOUT,
    error="unknown function pointer alignment type",
)
def function_alignment_has_type(written: Written) -> Complaint | None:
    """`F` is followed by `i` or `n`."""
    if (letter := written.head[:1] or ":") in ("i", "n"):
        return None
    new = f"unknown function pointer alignment type '{letter}'"
    return worded(written.release, "Unknown function pointer alignment type...", new)


@rule(
    "flags.layout.null-pointer",
    on=all_numbers("p"),
    source=pull_request(183207),
    releases=since(23),
    error="only one of 'z' or 'o'",
)
def null_has_one_value(written: Written, _numbers: dict[str, int]) -> Complaint | None:
    """`z` says that a null pointer is all zeros, and `o` that it is all ones. `p` has at most one
    of them."""
    is_repeated = re.match("[ue]*[zo][ue]*[zo]", written.pointer_head[0])
    return Complaint("only one of 'z' or 'o' may be specified") if is_repeated else None


@rule(
    "flags.layout.pointer-properties",
    on=all_numbers("p"),
    source=DATA_LAYOUT,
    releases=since(POINTER_PROPERTIES_SINCE),
    error="valid pointer specification flag|cannot be unstable",
)
def properties_are_known(written: Written, numbers: dict[str, int]) -> Complaint | None:
    """`p` may be followed by `u` for unstable and `e` for external state, except in space 0.
    From LLVM 23 it may be followed by `z` or `o` in any space."""
    properties = written.pointer_head[0]
    if written.release >= 23:
        properties = re.sub("[zo]", "", properties)
    if unknown := [each for each in properties if each not in "ue"]:
        return Complaint(f"'{unknown[0]}' is not a valid pointer specification flag")
    if properties and not numbers["address space"]:
        return Complaint("address space 0 cannot be unstable or have external state")
    return None


@rule(
    "flags.layout.address-space-name",
    on=all_specifications,
    source=DATA_LAYOUT,
    releases=since(POINTER_PROPERTIES_SINCE),
    error="address space name",
)
def names_are_new(specifications: Sequence[Written]) -> Complaint | None:
    """An address space may have a name in brackets. Each is used once, and none is P, G or A."""
    used = set()
    for name in (each.pointer_head[2] for each in specifications if each.specifier == "p"):
        if name and not re.fullmatch(r"\(.+\)", name, re.DOTALL):
            return Complaint("Expected `( address space name )`")
        if name in ("(P)", "(G)", "(A)"):
            return Complaint("Cannot use predefined address space names P/G/A in data layout")
        if name and name in used:
            return Complaint(f"address space name `{name[1:-1]}` already used")
        used.add(name)
    return None
