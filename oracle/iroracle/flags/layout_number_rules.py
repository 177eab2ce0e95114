"""The sizes, alignments and address spaces of a data layout."""

from iroracle.dialect import since, until
from iroracle.flags.layout_rules import DATA_LAYOUT, worded
from iroracle.flags.layouts import (
    REWRITTEN_IN,
    Component,
    Written,
    all_numbers,
    each_component,
)
from iroracle.rule import Complaint, Crashes, Rule, quirk, rule, verifying, when_broken

_OLD = until(REWRITTEN_IN - 1)


@rule(
    "flags.layout.number",
    on=each_component,
    source=DATA_LAYOUT,
    error="not a number, or does not fit|component cannot be empty",
)
def is_number(component: Component, release: int) -> Complaint | None:
    """A size, an alignment or an address space is a decimal number. From LLVM 20 the rules for each
    of those report anything but an empty one."""
    if release >= REWRITTEN_IN:
        name = component.name + " alignment" * (component.kind == "alignment")
        return None if component.text else Complaint(f"{name} component cannot be empty")
    bits = 64 if component.specifier in ("S", "F") and release >= 12 else 32
    if component.number is not None and component.number < 2**bits:
        return None
    return Complaint("not a number, or does not fit in an unsigned int")


@rule(
    "flags.layout.whole-bytes",
    on=each_component("size", "alignment"),
    source=DATA_LAYOUT,
    releases=_OLD,
    error="must be a byte width multiple",
)
def is_whole_bytes(component: Component, release: int) -> Complaint | None:
    """An alignment is a multiple of 8. Until LLVM 13, so are the sizes of a pointer and its
    index."""
    is_in_bytes = component.kind == "alignment" or (component.specifier == "p" and release <= 13)
    if is_in_bytes and (component.number or 0) % 8:
        return Complaint("number of bits must be a byte width multiple")
    return None


@rule(
    "flags.layout.address-space",
    on=each_component("address space"),
    source=DATA_LAYOUT,
    error="address space,? must be a 24|address space 0 can(not| never) be non-integral",
)
def address_space_fits(component: Component, release: int) -> Complaint | None:
    """An address space fits in 24 bits, and one that is non-integral is not 0. Before LLVM 20 the
    width of a non-integral one is not checked."""
    specifier, number = component.specifier, component.number
    if specifier == "ni" and number == 0:
        old = "Address space 0 can never be non-integral"
        return worded(release, old, "address space 0 cannot be non-integral")
    if number is not None and (number < 2**24 or (specifier == "ni" and release in _OLD)):
        return None
    bits = "24bit" if specifier == "p" and release < 17 else "24-bit"
    old = f"Invalid address space, must be a {bits} integer"
    return worded(release, old, "address space must be a 24-bit integer")


@rule(
    "flags.layout.size",
    on=each_component("size"),
    source=DATA_LAYOUT,
    error="size must be (zero|a non-zero 24)|size of 0 bytes|Invalid bit width"
    "|Zero width native|Sized aggregate",
)
def size_fits(component: Component, release: int) -> Complaint | None:
    """A size is not 0 and fits in 24 bits, but `a` has none. Before LLVM 20, `i`, `f` and `v` may
    have the size 0, and `p` and `n` a wider one."""
    specifier, size = component.specifier, component.number
    if specifier == "a":
        old = "Sized aggregate specification..."
        return None if size == 0 else worded(release, old, "size must be zero")
    if release >= REWRITTEN_IN:
        fits = size and size < 2**24
        return None if fits else Complaint(f"{component.name} must be a non-zero 24-bit integer")
    if specifier == "p":
        return None if size else Complaint(f"Invalid {component.name} of 0 bytes")
    if specifier == "n":
        return None if size else Complaint("Zero width native integer type in datalayout string")
    bits = "24bit" if release < 17 else "24-bit"
    return Complaint(f"Invalid bit width, must be a {bits} integer") if (size or 0) >> 24 else None


@rule(
    "flags.layout.alignment",
    on=each_component("alignment"),
    source=DATA_LAYOUT,
    error="alignment,? must be (non-zero|a 16|a power of)|must be >0 for non-aggregate"
    "|neither 0 nor a power",
)
def alignment_is_power_of_two(component: Component, release: int) -> Complaint | None:
    """An alignment is a power of two bytes and fits in 16 bits, but the ABI alignment of `a` may be
    0. Before LLVM 20 the limit is in bytes and only for types, and more alignments may be 0."""
    specifier, name, bits = component.specifier, component.name, component.number
    is_power = bits is not None and bits >= 8 and bits.bit_count() == 1
    if release >= REWRITTEN_IN:
        if bits is None or bits >= 2**16:
            return Complaint(f"{name} alignment must be a 16-bit integer")
        if is_power or (specifier, name, bits) == ("a", "ABI", 0):
            return None
        wanted = "a power of two times the byte width" if bits else "non-zero"
        return Complaint(f"{name} alignment must be {wanted}")
    if specifier == "p":
        return None if is_power else Complaint(f"Pointer {name} alignment must be a power of 2")
    if specifier in ("S", "F"):
        return (
            None if is_power or not bits else Complaint("Alignment is neither 0 nor a power of 2")
        )
    if not bits:
        message = "ABI alignment specification must be >0 for non-aggregate types"
        return Complaint(message) if name == "ABI" and specifier != "a" else None
    if bits // 8 >= 2**16:
        return Complaint(f"Invalid {name} alignment, must be a 16bit integer")
    return None if is_power else Complaint(f"Invalid {name} alignment, must be a power of 2")


@rule(
    "flags.layout.byte-alignment",
    on=all_numbers("i"),
    source=DATA_LAYOUT,
    releases=since(16),
    error="i8 must be (naturally|8-bit) aligned",
)
def byte_is_aligned(written: Written, numbers: dict[str, int]) -> Complaint | None:
    """The ABI alignment of `i8` is 8."""
    if numbers.get("size") != 8 or numbers.get("ABI") == 8:
        return None
    old = "Invalid ABI alignment, i8 must be naturally aligned"
    return worded(written.release, old, "i8 must be 8-bit aligned")


@rule(
    "flags.layout.preferred-alignment",
    on=all_numbers(*"pifva"),
    source=DATA_LAYOUT,
    error="preferred alignment cannot be less",
)
def preferred_is_no_less(written: Written, numbers: dict[str, int]) -> Complaint | None:
    """The preferred alignment is at least the ABI alignment."""
    if "preferred" not in numbers or max(numbers["preferred"], 8) >= numbers["ABI"]:
        return None
    fault = "alignment cannot be less than the ABI alignment"
    return worded(written.release, f"Preferred {fault}", f"preferred {fault}")


@rule(
    "flags.layout.index-size",
    on=all_numbers("p"),
    source=DATA_LAYOUT,
    releases=since(18),
    error="index (width|size) cannot be larger",
)
def index_is_no_wider(written: Written, numbers: dict[str, int]) -> Complaint | None:
    """The index of a pointer is no wider than the pointer."""
    if numbers.get("index size", 0) <= numbers.get("pointer size", 0):
        return None
    old = "Index width cannot be larger than pointer width"
    return worded(written.release, old, "index size cannot be larger than the pointer size")


def _is_about_layouts(broken: object) -> bool:
    return isinstance(broken, Rule) and broken.source == DATA_LAYOUT


@quirk(
    "bad-layout-aborts",
    of=alignment_is_power_of_two,
    on=when_broken(_is_about_layouts),
    releases=until(14),
    kind="crash-on-invalid",
    reproducer=verifying('target datalayout = "i32:24"\n'),
)
def aborts(*_: object) -> None:
    """The parser reports a fault in a data layout as a fatal error, and aborts."""
    raise Crashes("the data layout is invalid")
