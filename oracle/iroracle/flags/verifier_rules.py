"""What makes one module's flags valid."""

from collections.abc import Callable, Container, Mapping, Sequence

from iroracle.dialect import since
from iroracle.flags import points
from iroracle.flags.examples import module
from iroracle.flags.model import (
    APPEND,
    APPEND_UNIQUE,
    MAX,
    MIN,
    MIN_SINCE,
    MODULE_FLAGS,
    REQUIRE,
    Flag,
    FlagModule,
    Operands,
    has_known_behavior,
)
from iroracle.flags.specialised import entries, operands
from iroracle.rule import Complaint, Crashes, deviation, quirk, rule, verifying
from iroracle.sources import implementation
from iroracle_grammar.values import Int, Metadata, Node

VERIFIER = implementation("IR/Verifier.cpp")
PAUTHABI_KEYS = ("aarch64-elf-pauthabi-platform", "aarch64-elf-pauthabi-version")


@rule("flags.verify.arity", on=points.flag_shape, source=MODULE_FLAGS, error="number of operands")
def is_triplet(flag: Flag, release: int) -> Complaint | None:
    """A flag has exactly three operands: behaviour, key and value."""
    if len(operands(flag.node, release)) == 3:
        return None
    return Complaint("incorrect number of operands in module flag", (flag.node,))


@rule(
    "flags.verify.behavior-type",
    on=points.flag_shape,
    source=MODULE_FLAGS,
    error="behavior operand.*expected constant int",
)
def behavior_is_integer(flag: Flag, _release: int) -> Complaint | None:
    """The behaviour is a constant integer, of any width."""
    if flag.behavior is not None:
        return None
    message = "invalid behavior operand in module flag (expected constant integer)"
    return Complaint(message, flag.node.operands[:1])


@rule(
    "flags.verify.behavior-range",
    on=points.flag_shape,
    source=MODULE_FLAGS,
    error="behavior operand.*unexpected constant",
)
def behavior_is_known(flag: Flag, release: int) -> Complaint | None:
    """The behaviour is one of 1 to 7, or 8 (Min) from LLVM 15."""
    if has_known_behavior(flag, release):
        return None
    message = "invalid behavior operand in module flag (unexpected constant)"
    return Complaint(message, flag.node.operands[:1])


@rule("flags.verify.key", on=points.flag_shape, source=MODULE_FLAGS, error="invalid ID operand")
def key_is_string(flag: Flag, _release: int) -> Complaint | None:
    """The key is a metadata string, which may be empty."""
    if flag.key is not None:
        return None
    message = "invalid ID operand in module flag (expected metadata string)"
    return Complaint(message, flag.node.operands[1:2])


@rule(
    "flags.verify.max-value",
    on=points.flag_value(MAX),
    source=MODULE_FLAGS,
    error="value for 'max'",
)
def max_is_integer(flag: Flag, _release: int) -> Complaint | None:
    """The value of a Max flag is an integer."""
    if isinstance(flag.value, Int):
        return None
    message = "invalid value for 'max' module flag (expected constant integer)"
    return Complaint(message, (flag.value,))


@rule(
    "flags.verify.min-value",
    on=points.flag_value(MIN),
    source=MODULE_FLAGS,
    releases=since(MIN_SINCE),
    error="value for 'min'",
)
def min_is_natural(flag: Flag, _release: int) -> Complaint | None:
    """The value of a Min flag is an integer whose sign bit is clear, so `i1 true` is refused."""
    if isinstance(flag.value, Int) and flag.value.signed >= 0:
        return None
    message = "invalid value for 'min' module flag (expected constant non-negative integer)"
    return Complaint(message, (flag.value,))


@rule(
    "flags.verify.append-value",
    on=points.flag_value(APPEND, APPEND_UNIQUE),
    source=MODULE_FLAGS,
    error="value for 'append'",
)
def append_is_node(flag: Flag, _release: int) -> Complaint | None:
    """The value of an Append or AppendUnique flag is a node."""
    if isinstance(flag.value, Node):
        return None
    message = "invalid value for 'append'-type module flag (expected a metadata node)"
    return Complaint(message, (flag.value,))


@rule(
    "flags.verify.require-pair",
    on=points.flag_value(REQUIRE),
    source=MODULE_FLAGS,
    error="expected metadata pair",
)
def require_is_pair(flag: Flag, release: int) -> Complaint | None:
    """The value of a Require flag is a node of two operands."""
    if len(entries(flag.value, release)) == 2:
        return None
    message = "invalid value for 'require' module flag (expected metadata pair)"
    return Complaint(message, (flag.value,))


@rule(
    "flags.verify.require-key",
    on=points.flag_value(REQUIRE),
    source=MODULE_FLAGS,
    error="first value operand",
)
def require_names_key(flag: Flag, release: int) -> Complaint | None:
    """The first operand of a Require pair is a string."""
    pair = entries(flag.value, release)
    if pair and isinstance(pair[0], str):
        return None
    message = "invalid value for 'require' module flag (first value operand should be a string)"
    return Complaint(message, pair[:1])


@deviation(
    "null-crashes-verifier",
    of=(append_is_node, require_is_pair, require_names_key),
    kind="crash-on-invalid",
    reproducer=verifying(module('5, !"k", null')),
)
def null_crashes_verifier(complaint: Complaint | None, *_: object) -> Complaint | None:
    """Where the verifier expects a list, a Require pair or its key, `null` crashes it."""
    if complaint and complaint.subjects == (None,):
        raise Crashes("the verifier follows a null operand")
    return complaint


@rule(
    "flags.verify.unique-keys",
    on=points.repeated_key,
    source=MODULE_FLAGS,
    error="identifiers must be unique",
)
def key_is_new(flag: Flag, seen: Container[Metadata]) -> Complaint | None:
    """No two flags of a module share a key, not counting Require flags."""
    if flag.key not in seen:
        return None
    return Complaint("module flag identifiers must be unique (or of 'require' type)", (flag.key,))


@rule(
    "flags.verify.require-present",
    on=points.require_in_module,
    source=VERIFIER,
    error="flag is not present",
)
def required_flag_is_present(pair: Operands, seen: Mapping[Metadata, Flag]) -> Complaint | None:
    """The flag that a Require names is in the module, and is not itself a Require."""
    if pair[0] in seen:
        return None
    return Complaint("invalid requirement on flag, flag is not present in module", pair[:1])


@rule(
    "flags.verify.require-value",
    on=points.require_in_module,
    source=VERIFIER,
    error="invalid requirement.*required value",
)
def required_value_matches(pair: Operands, seen: Mapping[Metadata, Flag]) -> Complaint | None:
    """The flag that a Require names has exactly the required value, width included."""
    if pair[0] not in seen or seen[pair[0]].value == pair[1]:
        return None
    message = "invalid requirement on flag, flag does not have the required value"
    return Complaint(message, pair[:1])


@rule(
    "flags.verify.wchar-size",
    on=points.flag_with_key("wchar_size"),
    source=VERIFIER,
    error="wchar_size metadata requires",
)
def wchar_size_is_integer(flag: Flag, _module: FlagModule) -> Complaint | None:
    """The value of `wchar_size` is an integer."""
    if isinstance(flag.value, Int):
        return None
    return Complaint("wchar_size metadata requires constant integer argument")


@rule(
    "flags.verify.semantic-interposition",
    on=points.flag_with_key("SemanticInterposition"),
    source=VERIFIER,
    error="SemanticInterposition metadata",
)
def interposition_is_integer(flag: Flag, _module: FlagModule) -> Complaint | None:
    """The value of `SemanticInterposition` is an integer."""
    if isinstance(flag.value, Int):
        return None
    return Complaint("SemanticInterposition metadata requires constant integer argument")


@rule(
    "flags.verify.linker-options",
    on=points.flag_with_key("Linker Options"),
    source=VERIFIER,
    error="'Linker Options' named metadata",
)
def linker_options_have_moved(_flag: Flag, holder: FlagModule) -> Complaint | None:
    """The old `Linker Options` flag is allowed only beside `!llvm.linker.options`."""
    if holder.has_linker_options:
        return None
    return Complaint("'Linker Options' named metadata no longer supported")


@quirk(
    "require-is-checked-by-its-own-key",
    of=wchar_size_is_integer,
    on=points.require_with_key,
    kind="wrong-result",
    reproducer=verifying(module('1, !"k", i32 1', '3, !"wchar_size", !{!"k", i32 1}')),
)
def checks_require_by_key(require: Flag) -> str | None:
    """A Require may have any key, yet the rules for that key's value are applied to its pair."""
    return require.key


@rule(
    "flags.verify.pauthabi",
    on=points.all_flags(*PAUTHABI_KEYS),
    source=VERIFIER,
    releases=since(19),
    error="either both or no",
)
def pauthabi_is_whole(flags: Sequence[Flag]) -> Complaint | None:
    """Of the pauthabi platform and version, both have an integer value or neither has."""
    return _unless_both_or_neither(flags, lambda _: True)


@deviation(
    "pauthabi-minus-one-is-absent",
    of=pauthabi_is_whole,
    releases=range(19, 23),
    kind="wrong-result",
    reproducer=verifying(
        module(f'1, !"{PAUTHABI_KEYS[0]}", i32 2', f'1, !"{PAUTHABI_KEYS[1]}", i64 -1')
    ),
)
def pauthabi_minus_one(_: Complaint | None, flags: Sequence[Flag]) -> Complaint | None:
    """A pauthabi flag of `i64 -1` counts as absent."""
    return _unless_both_or_neither(flags, lambda value: value.bits != 2**64 - 1)


def _unless_both_or_neither(
    flags: Sequence[Flag], counts: Callable[[Int], bool]
) -> Complaint | None:
    own = [flag for flag in flags if flag.key in PAUTHABI_KEYS and len(flag.node.operands) == 3]
    values = {flag.key: flag.value for flag in own if isinstance(flag.value, Int)}
    if sum(map(counts, values.values())) != 1:
        return None
    return Complaint(
        "either both or no 'aarch64-elf-pauthabi-platform' and 'aarch64-elf-pauthabi-version'"
        " module flags must be present",
        place=own[0],
    )
